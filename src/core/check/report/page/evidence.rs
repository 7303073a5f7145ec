//! Each passage with its source and its evidence, and the cells that the script switches on and off.

use maud::{Markup, html};
use serde_json::json;

use super::documents::{facts, link};
use super::sides::sides;
use crate::check::report::findings::{Findings, colour};
use crate::check::report::matches::Match;
use crate::check::report::shared_words::differing;
use crate::check::report::{Options, wording};
use crate::model::numerals::count;

/// In the form that `cells.js` reads.
pub fn cells(findings: &Findings) -> String {
    let cells = findings.cells.iter().map(|cell| {
        json!([
            cell.words.start,
            cell.words.len(),
            cell.kind as u8,
            cell.credit as u8,
            cell.shown_by,
            cell.also_in,
            cell.dismissed
        ])
    });
    serde_json::Value::from_iter(cells).to_string()
}

/// Every passage. The script shows one at a time beside the text; paper shows them all.
pub fn passages(findings: &Findings, options: &Options) -> Markup {
    // For each passage, the other works that hold its words.
    let mut others = vec![foldhash::HashSet::default(); findings.matches.len()];
    for (found, rank) in findings.matches.iter().filter_map(|found| Some((found, found.repeats?))) {
        others[rank].extend(Some(found.work).filter(|work| *work != findings.matches[rank].work));
    }
    html! {
        section.passages {
            h2 { "Passages" }
            @for found in findings.in_reading_order() { (passage(findings, found, others[found.rank].len(), options)) }
        }
    }
}

fn passage(findings: &Findings, found: &Match, other_works: usize, options: &Options) -> Markup {
    let passage = found.passage;
    let differences = Vec::from_iter(differing(&findings.text, passage).into_iter().map(|run| [run.start, run.end]));
    let note = findings.note_on(found);
    html! {
        section class={ "passage c" (colour(found.number)) } data-id=(passage.id) data-rank=(found.rank)
            data-group=(found.number) data-kind=(passage.kind) data-words=(found.words())
            data-span=(json!([found.range.start, found.range.end])) data-differences=(json!(differences))
            data-dismissed[found.dismissed] {
            header {
                span.badge { (found.number) }
                div { h3 { (link(found.source.document.as_ref(), passage.source)) } (facts(found.source, passage.source_page)) }
            }
            p.tags {
                span.tag.when-dismissed { "Dismissed" }
                @if options.new_passage_ids.contains(&passage.id) { span.tag.warn.new { "New" } }
                span.tag { (wording::kind(passage.kind())) ", " (count(found.words(), "word")) }
                span.tag { (wording::attribution(passage)) }
                @if let Some(confidence) = wording::confidence(passage.confidence()) { span.tag { (confidence) } }
                @if passage.submission_page > 0 { span.tag { "Submission page " (passage.submission_page) } }
                @if other_works > 0 { span.tag { "Also in " (count(other_works, "other document")) } }
            }
            @if options.for_writer { p.advice { strong { (wording::advice(passage, found.source)) } } }
            p.explanation { (passage.explanation) }
            p.notice.for-writer hidden[note.is_none()] { strong { "Note for the writer: " } span.note { (note.unwrap_or_default()) } }
            (sides(findings, passage, options.for_writer))
        }
    }
}
