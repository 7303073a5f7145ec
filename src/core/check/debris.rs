//! Finds what comes along when text is pasted from a wiki or a chatbot. It says nothing of who wrote the rest.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::api::{self, FlagKind};
use crate::matching::text::{Analysed, CodePoints};
use crate::model::ByteSpan;
use crate::model::numerals::count;

/// Only what no writer would type. Letter case does not matter, and a space stands for any white space.
const DEBRIS: [&str; 12] = [
    r"\[(citation|clarification|page|better source|full citation|verification) needed\]",
    r"\[(edit|edit source|edit \| edit source|by whom\?|according to whom\?|dead link|failed verification)\]",
    r"From Wikipedia, the free encyclopedia",
    r"as an? (AI|artificial intelligence) (language model|assistant),? I\b|As an AI language model|as a large language model,? I\b",
    r"as of my (last |latest )?(knowledge|training) (update|cut-?off)",
    r"I('m|’m| am) sorry, but (as an AI|I can('t|’t|not) (assist|help) with that)",
    r"(Certainly|Sure|Of course)[!,] here('s|’s| is) (an?|the|your) (\w+ ){0,3}(essay|paper|version|rewrite|draft)",
    r"Regenerate response|ChatGPT said:|ChatGPT can make mistakes",
    r"(:?contentReference\[)?oaicite(:\d+\](\{index=\d+\})?)?|oai_citation",
    r"(cite)?turn\d+(search|view|news|file)\d+|【\d+(:\d+)?†[\w .-]{0,60}】",
    r"\[cite_start\]|\[cite: \d+(, \d+)*\]",
    r"utm_source=(chatgpt\.com|openai|perplexity|copilot\.com)",
];

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let source = DEBRIS.join("|").replace("[\\w .-]", "[\\w\\s.-]").replace(' ', r"\s+");
    RegexBuilder::new(&source).unicode(false).case_insensitive(true).build().expect("the patterns are valid")
});

/// Debris in quotation marks is the writer's subject.
pub fn flag(text: &Analysed, points: &CodePoints) -> Option<api::Flag> {
    let found = PATTERN.find_iter(text.visible().as_bytes()).map(|found| ByteSpan::new(found.start(), found.end()));
    let unquoted = found.filter(|&span| text.quoted_words(text.words.within(span)) == 0);
    let spans: Vec<api::Span> = unquoted.map(|span| points.span(span)).collect();
    let explanation = format!(
        "Marks that come along when text is pasted from a wiki or a chatbot stand in {}. Ask where that text came from.",
        count(spans.len(), "place")
    );
    (!spans.is_empty()).then_some(api::Flag { kind: FlagKind::PasteDebris.into(), explanation, spans })
}
