//! The top of the page: the score and what it means, its splits, warnings, and the strip of matches.

use maud::{Markup, html};

use super::{documents, visible};
use crate::api::{self, FlagKind, MatchKind};
use crate::check::report::cells::Credit;
use crate::check::report::findings::{Findings, colour};
use crate::check::report::{draft_changes, searched, wording};
use crate::model::numerals::{count, number};

pub fn heading(findings: &Findings, for_writer: bool) -> Markup {
    let report = findings.report;
    let mut facts = Vec::new();
    facts.extend(report.words.filter(|words| words.total > 0).map(|words| count(words.total, "word")));
    facts.extend((!report.format.is_empty()).then(|| report.format.to_uppercase()));
    html! {
        header.heading {
            p.eyebrow { "Similarity report" @if for_writer { " · Writer’s copy" } }
            h1 { (visible(wording::title(&report.name))) }
            p.facts {
                @if let Some(basis) = &report.basis { (documents::order_and_author(&basis.order_id, &basis.author_id)) }
                @for fact in &facts { span { (visible(fact)) } }
            }
            @if let Some(searched) = searched(report) { p.hint data-searched { (visible(&searched)) } }
            @if let Some(changes) = draft_changes(report) { p.notice data-draft { (changes) } }
        }
    }
}

pub fn score(findings: &Findings) -> Markup {
    let report = findings.report;
    let split = findings.figures.breakdown;
    let counted = report.words.unwrap_or_default().counted;
    let row = |key: &str, label: Markup, hint: &str, words: u32| {
        html! {
            tr.none[words == 0] data-split=(key) {
                th scope="row" title=(hint) { (label) }
                td.figure data-words { (number(words)) }
                td.figure data-share { (wording::percent(api::share(words, counted))) }
            }
        }
    };
    let head = |title: &str| html! { thead { tr { th { (title) } th.figure { "Words" } th.figure { "Share" } } } };
    let kind = |kind: MatchKind| html! { span class={ "sample k" (kind as i32) } { (wording::kind(kind)) } };
    let credit = |group: Credit| {
        let (name, advice) = wording::credit(group);
        html! {
            label.credit {
                input.scripted type="checkbox" checked data-credit=(group as u8) autocomplete="off" title="Count these words";
                span { (name) span.hint { (advice) } }
            }
        }
    };
    html! {
        section.card.summary aria-label="Summary" {
            div.result {
                p.score.wordy[!wording::has_score(report)] {
                    strong data-score { (wording::score(findings)) }
                    @if wording::has_score(report) { span { "similarity" @if !report.complete { " in the part checked" } } }
                }
                p.meaning data-meaning { (wording::meaning(findings)) }
                @if !report.summary.is_empty() { p.overall { (visible(&report.summary)) } }
                @if !findings.matches.is_empty() {
                    @let dismissals = wording::dismissals(findings);
                    p.changed data-changed hidden[dismissals.is_none()] { (dismissals.unwrap_or_default()) }
                    @for switch in wording::switches(report) { p.hint { (switch) } }
                    p.hint { "Shared wording is not a verdict. Read the passages." }
                }
            }
            @if !findings.matches.is_empty() {
                table.split {
                    (head("How close"))
                    tbody {
                        (row("verbatim", kind(MatchKind::Verbatim), "The same words", split.verbatim))
                        (row("edited", kind(MatchKind::Edited), "Most words kept, in order", split.edited))
                        (row("paraphrased", kind(MatchKind::Paraphrased), "Reworded", split.paraphrased))
                        @if report.breakdown.is_some_and(|all| all.translated > 0) {
                            (row("translated", kind(MatchKind::Translated), "From another language", split.translated))
                        }
                    }
                }
                table.split {
                    (head("How credited"))
                    tbody {
                        (row("unattributed", credit(Credit::Unattributed), "Presented as the writer's own", split.unattributed))
                        (row("citedOnly", credit(Credit::CitedOnly), "A citation, but no quotation marks", split.cited_only))
                        (row("quotedOnly", credit(Credit::QuotedOnly), "Quotation marks, but no citation", split.quoted_only))
                        (row("quotedAndCited", credit(Credit::QuotedAndCited), "Quotation marks and a citation", split.quoted_and_cited))
                    }
                }
            }
        }
    }
}

fn leaves_unchecked(flag: &api::Flag) -> bool {
    use FlagKind::*;
    matches!(
        flag.kind(),
        PagesNotChecked | UnreadableText | WebNotChecked | NothingCounted | IndexOutdated | LibraryNotChecked
    )
}

pub fn notices(findings: &Findings) -> Markup {
    let report = findings.report;
    let (unchecked, others): (Vec<_>, Vec<_>) = report.flags.iter().partition(|flag| leaves_unchecked(flag));
    html! {
        @if !report.complete && report.error.is_none() && unchecked.is_empty() {
            p.notice.bad { strong { "Part of this document was not checked." } }
        }
        @for flag in unchecked.into_iter().chain(others) {
            p.notice.bad[leaves_unchecked(flag)].warn[!leaves_unchecked(flag) && flag.kind().is_warning()] {
                @let label = wording::flag(flag.kind());
                @let explanation = wording::explanation(flag);
                @match explanation.strip_prefix(label) {
                    Some(rest) => { strong { (label) } (rest) " " }
                    None => { strong { (label) "." } " " (explanation) " " }
                }
                @if !flag.spans.is_empty() && !findings.text.is_empty() { button.link.scripted type="button" data-flag=(flag.kind) { "Show in the text" } }
            }
        }
        @if let Some(languages) = wording::languages(report) {
            p.notice.warn[report.languages.iter().any(|language| !language.covered)] { (languages) }
        }
        @if let Some(unread) = wording::unread_pages(report) {
            p.notice.warn { strong { (unread) "." } " Text copied from there is not found. See the list under “About this check”." }
        }
        @if !report.leads.is_empty() {
            p.notice.warn {
                strong { (count(report.leads.len(), "lead")) "." } " Worth a look, and not in the score. "
                button.link.scripted type="button" data-leads { "Read both texts" }
            }
        }
        @if let Some(review) = findings.review.filter(|review| review.verdict != 0 || !review.note.is_empty() || !review.writer_note.is_empty()) {
            div.notice.review {
                strong { "Review: " (wording::verdict(review.verdict())) "." } " "
                span.facts { @for fact in wording::signature(review) { span { (visible(&fact)) } } }
                @if !review.writer_note.is_empty() { p.for-writer { span.hint { "For the writer: " } span.note { (review.writer_note) } } }
                @if !review.note.is_empty() {
                    p.internal { span.hint { "Internal note by " (visible(&wording::note_author(review))) ": " } span.note { (review.note) } }
                }
            }
        }
    }
}

/// Stays in view while the reader scrolls.
pub fn toolbar(findings: &Findings) -> Markup {
    let length = findings.text.len().max(1);
    // A lone sentence must show in a thesis, but thousands must not paint the strip solid.
    let narrowest = length / (10 * findings.matches.len()).max(400);
    html! {
        div.toolbar {
            strong.scripted data-score aria-hidden="true" { (wording::score(findings)) }
            svg.strip.blank[findings.text.is_empty()] viewBox={ "0 0 " (length) " 1" } preserveAspectRatio="none" role="img"
                aria-label="Where the matches lie, from the start of the document to its end" {
                // Drawn last to first, so that the highlight's source lies on top.
                @for found in findings.matches.iter().rev().filter(|found| found.repeats.is_none()) {
                    rect class={ "c" (colour(found.number)) @if found.dismissed { " dismissed" } }
                        data-passage=(found.passage.id) x=(found.range.start) height="1"
                        width=(found.range.len().max(narrowest)) {}
                }
            }
            div.stepper.scripted {
                button type="button" data-step="-1" aria-keyshortcuts="p" title="Previous passage (P)" { "Previous" }
                span data-position role="status" {}
                button type="button" data-step="1" aria-keyshortcuts="n" title="Next passage (N)" { "Next" }
            }
        }
    }
}
