//! The pane beside the text: the strongest passages, the dismissed ones, and the sources with their switches.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::documents::{facts, link};
use super::visible;
use crate::check::report::findings::{Findings, colour};
use crate::check::report::matches::Match;
use crate::check::report::works::{Group, Work};
use crate::check::report::{Options, wording};
use crate::model::numerals::count;

/// As many as leave the sources in view below them.
const STRONGEST: usize = 3;
/// Enough of a passage to recognise it by.
const OPENING_CHARACTERS: usize = 80;

pub fn pane(findings: &Findings, options: &Options) -> Markup {
    let unlisted = findings.report.unlisted_holders;
    html! {
        aside.side aria-label="Sources" {
            div.card.viewer data-viewer hidden {}
            (strongest(findings))
            (new_passages(findings, options))
            section.card.shortlist.scripted data-dismissals hidden { h2 { "Dismissed" } ol {} }
            section.card.sources {
                h2 { "Sources" }
                p.hint.scripted data-prompt { "Choose a highlight, or press " kbd { "N" } ", to see its source." }
                fieldset.filters.scripted {
                    legend { "Try the score without" }
                    label {
                        "Matches under "
                        input type="number" data-shortest min="0" max="9999" placeholder="0" autocomplete="off";
                        " words"
                    }
                    p.hint data-fixed hidden { "This report leaves out some passages, so it cannot be recounted." }
                }
                ol { @for (number, group) in (1..).zip(&findings.groups) { (source(findings, number, group, options)) } }
                @if unlisted > 0 { p.hint.unlisted { "Some of these words are also in " (count(unlisted, "further document")) "." } }
            }
        }
    }
}

fn strongest(findings: &Findings) -> Markup {
    let mut shown = findings.in_reading_order();
    shown.retain(|found| !found.dismissed);
    shown.sort_by_cached_key(|found| (found.passage.quoted && found.passage.cited, Reverse(found.strength())));
    html! { @if shown.len() > 1 { (shortlist(findings, "Strongest passages", &shown[..shown.len().min(STRONGEST)])) } }
}

fn new_passages(findings: &Findings, options: &Options) -> Markup {
    let mut shown = findings.in_reading_order();
    shown.retain(|found| !found.dismissed && options.new_passage_ids.contains(&found.passage.id));
    html! { @if !shown.is_empty() { (shortlist(findings, "New since the last round", &shown)) } }
}

fn shortlist(findings: &Findings, title: &str, shown: &[&Match]) -> Markup {
    html! {
        section.card.shortlist.scripted data-shortlist {
            h2 { (title) }
            ol {
                @for found in shown {
                    @let opening: String = findings.slice(found.range.clone()).iter().take(OPENING_CHARACTERS).collect();
                    li class={ "c" (colour(found.number)) } {
                        span.badge { (found.number) }
                        button type="button" data-go=(found.passage.id) {
                            strong { (wording::kind(found.passage.kind())) ", " (count(found.words(), "word")) } " "
                            (visible(&opening))
                        }
                    }
                }
            }
        }
    }
}

fn source(findings: &Findings, number: usize, group: &Group, options: &Options) -> Markup {
    let lead = group.primary.lead;
    let is_new = |work: &Work| work.is_among(&options.new_source_ids);
    let mut passages = group.primary.sources().flat_map(|source| &source.passages);
    let has_new_text = passages.any(|passage| options.new_passage_ids.contains(&passage.id));
    let new_holders = group.others.iter().filter(|work| is_new(work)).count();
    html! {
        li class={ "c" (colour(number)) } data-group=(number) {
            span.badge { (number) }
            div {
                button.name type="button" data-visit title="Go to its next passage" { (visible(wording::document_name(lead.document.as_ref()))) }
                @if is_new(&group.primary) { " " span.tag.warn.new { "New" } }
                @else if has_new_text { " " span.tag.warn.new { "New text" } }
                (facts(lead, 0))
                @if let Some(versions) = wording::versions(&group.primary) {
                    details {
                        summary { (versions) }
                        ul { @for version in group.primary.sources() { li { (link(version.document.as_ref(), None)) } } }
                    }
                }
                @if !group.others.is_empty() {
                    details {
                        summary {
                            "Also in " (count(group.others.len(), "document"))
                            @if new_holders > 0 { " " span.tag.warn.new { (new_holders) " new" } }
                        }
                        ul { @for work in &group.others { (holder(work, is_new(work))) } }
                    }
                }
            }
            strong data-share title="The share of the checked words that this source holds" {
                (wording::percent(findings.figures.share_of(number)))
            }
            label.switch.scripted title="Count this source" {
                input type="checkbox" checked data-count autocomplete="off" aria-label={ "Count source " (number) };
            }
        }
    }
}

fn holder(work: &Work, is_new: bool) -> Markup {
    html! {
        li {
            (link(work.lead.document.as_ref(), work.lead.passages.first().and_then(|passage| passage.source)))
            @if is_new { " " span.tag.warn.new { "New" } }
            @if let Some(versions) = wording::versions(work) { " " span.hint { (versions) } }
            (facts(work.lead, 0))
        }
    }
}
