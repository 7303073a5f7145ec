//! The list of sources with its switches, and each passage beside its source's text.

use std::fmt::Write;
use std::ops::Range;

use maud::{Markup, html};

use super::submission::characters;
use super::visible;
use crate::api;
use crate::check::report::findings::{Findings, Group, Match, bounds, colour, within};
use crate::check::report::wording;
use crate::model::numerals::count;

/// The source's text on each side of a passage. More would push the passage out of a small window.
const CONTEXT_WORDS: usize = 24;

pub fn sources(findings: &Findings) -> Markup {
    html! {
        aside.side aria-label="Sources" {
            div.card.viewer data-viewer hidden {}
            section.card.sources {
                h2 { "Sources" }
                p.hint.scripted data-prompt { "Choose a highlight, or press " kbd { "N" } ", to see its source." }
                fieldset.filters.scripted {
                    legend { "Leave out of the score" }
                    label { input type="checkbox" data-skip-quoted autocomplete="off"; " Quoted passages" }
                    label {
                        "Matches under "
                        input type="number" data-shortest min="0" max="9999" placeholder="0" autocomplete="off";
                        " words"
                    }
                    p.hint data-fixed hidden { "This report leaves out some passages, so it cannot be recounted." }
                }
                ol { @for (number, group) in (1..).zip(&findings.groups) { (source(number, group)) } }
            }
        }
    }
}

fn source(number: usize, group: &Group) -> Markup {
    let source = group.primary;
    let name = wording::document_name(source.document.as_ref());
    html! {
        li class={ "c" (colour(number)) } data-group=(number) {
            span.badge { (number) }
            div {
                button.name type="button" data-visit title="Go to its next passage" { (visible(name)) }
                (facts(source, 0))
                @if !group.others.is_empty() {
                    details {
                        summary { "Also in " (count(group.others.len(), "document")) }
                        ul { @for copy in &group.others { li { (link(copy.document.as_ref())) (facts(copy, 0)) } } }
                    }
                }
            }
            strong data-share title="The share of the checked words that this source holds" {
                (wording::percent(source.submission_share))
            }
            input.scripted type="checkbox" checked data-count autocomplete="off" title="Count this source"
                aria-label={ "Count source " (number) };
        }
    }
}

/// A document's name. A web page's is a link; the console makes the others links.
pub fn link(document: Option<&api::Document>) -> Markup {
    let name = visible(wording::document_name(document));
    let is_web = |url: &&str| url.starts_with("https://") || url.starts_with("http://");
    let stored =
        document.filter(|d| matches!(d.origin(), api::Origin::File | api::Origin::Upload) && !d.path.is_empty());
    html! {
        @if let Some(url) = document.map(|d| d.url.as_str()).filter(is_web) {
            a.name href=(url) rel="noreferrer noopener" target="_blank" { (name) }
        } @else {
            a.name data-document=[stored.map(|d| &d.id)] { (name) }
        }
    }
}

fn facts(source: &api::Source, page: u32) -> Markup {
    html! {
        p.facts {
            @for fact in wording::document_facts(source.document.as_ref()) { span { (visible(&fact)) } }
            @if page > 0 { span { "Page " (page) } }
            @for relation in wording::relations(source) { span.relation { (relation) } }
        }
    }
}

/// Every passage. The script shows one at a time beside the text; paper shows them all.
pub fn passages(findings: &Findings, for_writer: bool) -> Markup {
    html! {
        section.passages {
            h2 { "Passages" }
            @for found in findings.in_reading_order() { (passage(findings, found, for_writer)) }
            @for found in findings.matches.iter().filter(|found| found.repeats.is_some()) { (counted(found, None)) }
        }
    }
}

fn pairs(spans: impl Iterator<Item = (u32, u32)>) -> String {
    spans.fold(String::new(), |mut text, (start, end)| {
        let _ = write!(text, "{start} {end} ");
        text
    })
}

/// The element from which the script recounts a passage.
fn counted(found: &Match, content: Option<Markup>) -> Markup {
    let passage = found.passage;
    let of_kind = |kind: api::MatchKind| {
        pairs(passage.sentences.iter().filter(|pair| pair.kind() == kind).map(|pair| bounds(pair.counted_words)))
    };
    let differences = passage.submission_differences.iter().filter(|_| content.is_some());
    html! {
        section class={ "passage c" (colour(found.number)) } hidden[content.is_none()]
            data-id=(passage.id) data-rank=(found.rank) data-group=(found.number) data-kind=(passage.kind) data-repeats=[found.repeats]
            data-span={ (found.range.start) " " (found.range.end) }
            data-words=(pairs([bounds(passage.counted_words)].into_iter()))
            data-verbatim=(of_kind(api::MatchKind::Verbatim)) data-edited=(of_kind(api::MatchKind::Edited))
            data-paraphrased=(of_kind(api::MatchKind::Paraphrased))
            data-differences=(pairs(differences.map(|span| (span.start, span.end))))
            data-quoted[passage.quoted] data-cited[passage.cited] data-dismissed[found.dismissed] {
            @if let Some(content) = &content { (content) }
        }
    }
}

fn passage(findings: &Findings, found: &Match, for_writer: bool) -> Markup {
    let passage = found.passage;
    let own = findings.slice(found.range.clone());
    let content = html! {
        header {
            span.badge { (found.number) }
            div { h3 { (link(found.source.document.as_ref())) } (facts(found.source, passage.source_page)) }
        }
        p.tags {
            span.tag.when-dismissed { "Dismissed" }
            span.tag { (wording::kind(passage.kind())) ", " (count(found.words(), "word")) }
            span.tag { (wording::attribution(passage.quoted, passage.cited)) }
            @if let Some(confidence) = wording::confidence(passage.confidence()) { span.tag { (confidence) } }
            @if passage.submission_page > 0 { span.tag { "Submission page " (passage.submission_page) } }
        }
        p.explanation { (passage.explanation) }
        div.pair {
            div.own {
                h4 { "The submission says" }
                blockquote dir="auto" { (differing(own, found.range.start, 0..own.len(), &passage.submission_differences)) }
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
        @for pair in passage.sentences.iter().filter(|pair| !pair.source_text.is_empty() && !pair.word_links.is_empty()) {
            div.pair { blockquote.own dir="auto" { (pair.submission_text) } blockquote dir="auto" { (pair.source_text) } }
            p.hint { (wording::word_links(pair).join(" · ")) }
        }
    };
    counted(found, Some(content))
}

/// The source's side of a passage, within its context.
pub fn excerpt(passage: &api::Passage) -> Option<Markup> {
    let excerpt = passage.source_excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty())?;
    let text: Vec<char> = excerpt.text.chars().collect();
    let offset = excerpt.start as usize;
    let range = relative(passage.source, offset, text.len());
    let (before, after) = (text.get(..range.start)?, text.get(range.end..)?);
    let starts_word = |text: &[char], at: &usize| matches!(text.get(*at..), Some([gap, letter, ..]) if gap.is_whitespace() && !letter.is_whitespace());
    let start = (0..before.len()).rev().filter(|at| starts_word(before, at)).nth(CONTEXT_WORDS);
    let end = (0..after.len()).filter(|at| starts_word(after, at)).nth(CONTEXT_WORDS);
    Some(html! {
        blockquote dir="auto" {
            span.context {
                @if start.is_some() || offset > 0 { "… " }
                (characters(before.get(start.unwrap_or(0)..)?, false))
            }
            mark { (differing(&text, offset, range.clone(), &passage.source_differences)) }
            span.context { (characters(after.get(..end.unwrap_or(after.len()))?, false)) @if end.is_some() { " …" } }
        }
    })
}

fn relative(span: Option<api::Span>, offset: usize, length: usize) -> Range<usize> {
    let range = within(span, offset + length);
    range.start.saturating_sub(offset)..range.end.saturating_sub(offset)
}

/// `range` of a text that begins at `offset`, with the differing words marked.
fn differing(text: &[char], offset: usize, range: Range<usize>, differences: &[api::Span]) -> Markup {
    let slice = |start: usize, end: usize| characters(text.get(start..end).unwrap_or_default(), false);
    let mut at = range.start;
    html! {
        @for span in differences {
            @let next = relative(Some(*span), offset, range.end);
            @if next.start >= at && !next.is_empty() {
                (slice(std::mem::replace(&mut at, next.end), next.start))
                b.differs { (slice(next.start, next.end)) }
            }
        }
        (slice(at, range.end))
    }
}
