//! Each passage with its source and its evidence, and the data from which the script recounts it.

use std::fmt::Write;

use maud::{Markup, html};

use super::documents::{facts, link};
use super::sides::sides;
use crate::api;
use crate::check::report::findings::{Findings, Match, bounds, colour};
use crate::check::report::shared_words::differing;
use crate::check::report::wording;
use crate::model::numerals::count;

/// Every passage. The script shows one at a time beside the text; paper shows them all.
pub fn passages(findings: &Findings, for_writer: bool) -> Markup {
    html! {
        section.passages {
            h2 { "Passages" }
            @for found in findings.in_reading_order() { (passage(findings, found, for_writer)) }
            @for found in findings.matches.iter().filter(|found| found.repeats.is_some()) { (counted(findings, found, None)) }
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
fn counted(findings: &Findings, found: &Match, content: Option<Markup>) -> Markup {
    let passage = found.passage;
    let of_kind = |kind: api::MatchKind| {
        pairs(passage.sentences.iter().filter(|pair| pair.kind() == kind).map(|pair| bounds(pair.counted_words)))
    };
    let differences = if content.is_some() { differing(&findings.text, passage) } else { Vec::new() };
    html! {
        section class={ "passage c" (colour(found.number)) } hidden[content.is_none()]
            data-id=(passage.id) data-rank=(found.rank) data-group=(found.number) data-kind=(passage.kind)
            data-credit=[found.credit] data-repeats=[found.repeats] data-work=(found.work)
            data-span={ (found.range.start) " " (found.range.end) }
            data-words=(pairs([bounds(passage.counted_words)].into_iter()))
            data-verbatim=(of_kind(api::MatchKind::Verbatim)) data-edited=(of_kind(api::MatchKind::Edited))
            data-paraphrased=(of_kind(api::MatchKind::Paraphrased))
            data-differences=(pairs(differences.iter().map(|run| (run.start as u32, run.end as u32))))
            data-quoted[passage.quoted] data-cited[passage.cited] data-dismissed[found.dismissed] {
            @if let Some(content) = &content { (content) }
        }
    }
}

fn passage(findings: &Findings, found: &Match, for_writer: bool) -> Markup {
    let passage = found.passage;
    let content = html! {
        header {
            span.badge { (found.number) }
            div { h3 { (link(found.source.document.as_ref(), passage.source)) } (facts(found.source, passage.source_page)) }
        }
        p.tags {
            span.tag.when-dismissed { "Dismissed" }
            span.tag { (wording::kind(passage.kind())) ", " (count(found.words(), "word")) }
            span.tag { (wording::attribution(passage.quoted, passage.cited)) }
            @if let Some(confidence) = wording::confidence(passage.confidence()) { span.tag { (confidence) } }
            @if passage.submission_page > 0 { span.tag { "Submission page " (passage.submission_page) } }
        }
        p.explanation { (passage.explanation) }
        (sides(findings, found, for_writer))
    };
    counted(findings, found, Some(content))
}
