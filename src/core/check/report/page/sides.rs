//! The two sides of a passage. A copy stands whole in its context, and anything looser sentence beside sentence.

use maud::{Markup, html};

use super::submission::{characters, marked};
use crate::api::{self, MatchKind};
use crate::check::report::findings::Findings;
use crate::check::report::matches::within;
use crate::check::report::shared_words::shared;
use crate::check::report::wording;

/// The source's text on each side of a passage. More would push the passage out of a small window.
const CONTEXT_WORDS: usize = 24;

pub fn sides(findings: &Findings, passage: &api::Passage, for_writer: bool) -> Markup {
    let has_sentences = passage.sentences.iter().any(|pair| !pair.source_text.is_empty());
    if has_sentences && passage.kind() != MatchKind::Verbatim {
        return sentences(passage);
    }
    html! {
        div.pair {
            div.own {
                h4 { "The submission says" }
                blockquote dir="auto" { (characters(findings.slice(within(passage.submission, findings.text.len())), false)) }
            }
            div {
                h4 { "The source says" }
                @match excerpt(passage) {
                    Some(excerpt) => (excerpt),
                    None if for_writer => p.hint { "The source’s text is confidential, and is left out of this copy." },
                    None => p.hint { "The source’s text is not in this report." },
                }
            }
        }
    }
}

fn sentences(passage: &api::Passage) -> Markup {
    let side = |pair: &api::SentencePair, text: &str, span, differences: &[api::Span]| {
        let (text, whole) = (Vec::from_iter(text.chars()), within(span, usize::MAX));
        let translated = pair.kind() == MatchKind::Translated;
        let runs = if translated { Vec::new() } else { shared(&text, whole.start, whole.clone(), differences) };
        html! { blockquote dir="auto" { (marked(&text, whole.start, &runs)) } }
    };
    html! {
        div.sentences {
            h4 { "The submission says" }
            h4 { "The source says" }
            @for pair in &passage.sentences {
                (side(pair, &pair.submission_text, pair.submission, &passage.submission_differences))
                (side(pair, &pair.source_text, pair.source, &passage.source_differences))
                @if !pair.word_links.is_empty() { p.hint { (wording::word_links(pair).join(" · ")) } }
            }
        }
    }
}

/// The source's side of a passage, within its context. Only a copy is highlighted.
pub fn excerpt(passage: &api::Passage) -> Option<Markup> {
    let excerpt = passage.source_excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty())?;
    let (text, offset) = (Vec::from_iter(excerpt.text.chars()), excerpt.start as usize);
    let range = within(passage.source, offset + text.len());
    let range = range.start.saturating_sub(offset)..range.end.saturating_sub(offset);
    let (before, own, after) = (text.get(..range.start)?, text.get(range.clone())?, text.get(range.end..)?);
    let starts_word = |text: &[char], at: &usize| matches!(text.get(*at..), Some([gap, letter, ..]) if gap.is_whitespace() && !letter.is_whitespace());
    let start = (0..before.len()).rev().filter(|at| starts_word(before, at)).nth(CONTEXT_WORDS);
    let end = (0..after.len()).filter(|at| starts_word(after, at)).nth(CONTEXT_WORDS);
    Some(html! {
        blockquote dir="auto" {
            span.context {
                @if start.is_some() || offset > 0 { "… " }
                (characters(before.get(start.unwrap_or(0)..)?, false))
            }
            @if passage.kind() == MatchKind::Verbatim { mark { (characters(own, false)) } } @else { (characters(own, false)) }
            span.context { (characters(after.get(..end.unwrap_or(after.len()))?, false)) @if end.is_some() { " …" } }
        }
    })
}
