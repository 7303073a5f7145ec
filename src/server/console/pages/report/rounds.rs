//! A report among its revisions and rechecks: the way to each, and what has changed since the last.

use maud::{Markup, html};

use crate::api::{self, Verdict};
use crate::check::report::{self, visible, wording};
use crate::error::Result;
use crate::model::numerals::count;
use crate::server::console::pages::rows;
use crate::server::console::visit::Visit;
use crate::server::console::{layout, links};

pub fn list(stored: &api::GetJobResponse) -> Markup {
    let Some(job) = stored.job.as_ref().filter(|_| !stored.rounds.is_empty()) else { return html! {} };
    html! {
        nav.notice.rounds.warn[!job.superseded_by.is_empty()] aria-label="Rounds" {
            @if !job.superseded_by.is_empty() {
                strong { "Superseded. " } a href=(links::job(&job.superseded_by)) { "A later report" } " stands in this one’s place."
            }
            ol { @for round in &stored.rounds { li { (entry(round, round.id == job.id)) } } }
        }
    }
}

fn entry(round: &api::Job, is_shown: bool) -> Markup {
    let name = match round.follows() {
        "" => "First check",
        _ if round.revision_of.is_empty() => "Checked again",
        _ => "Revision",
    };
    let rows = rows::of(std::slice::from_ref(round));
    html! {
        span.facts {
            @if is_shown { strong aria-current="page" { (name) } } @else { span { a href=(links::job(&round.id)) { (name) } } }
            span { (layout::moment(round.create_time.as_ref())) }
            @match &rows[..] {
                [only] => {
                    @if only.report.is_some_and(|report| report.complete || report.similarity > 0.0) { span { (wording::percent(only.similarity())) } }
                    @if only.job.error.is_some() { span { "Not checked" } }
                    @if let Some(review) = only.review.filter(|review| review.verdict() != Verdict::Unspecified) {
                        span { strong { (wording::verdict(review.verdict())) } ", by " (visible(&wording::reviewer(review))) }
                    }
                },
                members => span { (count(members.len(), "document")) },
            }
        }
    }
}

pub fn since_last_time(
    visit: &Visit,
    stored: &api::GetJobResponse,
    member: u32,
    report: &api::Report,
) -> Result<Markup> {
    let Some(job) = stored.job.as_ref().filter(|_| !stored.compared_with.is_empty()) else { return Ok(html! {}) };
    let earlier = visit.jobs()?.stored(&stored.compared_with)?;
    let follow_ups = Vec::from_iter(stored.follow_ups.iter().filter(|follow_up| follow_up.member == member));
    let earlier_member = follow_ups.first().map_or(member, |follow_up| follow_up.earlier_member);
    // Without a follow-up, only the same place in the same archive is sure to be the same document.
    let is_paired = !follow_ups.is_empty() || !job.recheck_of.is_empty() || !job.is_archive();
    let then = report::member(&earlier, earlier_member).ok().filter(|_| is_paired);
    let sources = report::works(&report.sources).iter().filter(|work| work.is_among(&job.new_source_ids)).count();
    let (findings, new) =
        (report::Findings::of(report, None), report::Options::of(stored, member, false).new_passage_ids);
    let passages = findings.in_reading_order().iter().filter(|found| new.contains(&found.passage.id)).count();
    let has_carried = stored
        .earlier_reviews
        .iter()
        .chain(&job.reviews)
        .any(|review| review.member == member && review.revision == 1 && !review.dismissed_stretches.is_empty());
    Ok(html! {
        div.notice.rechecked {
            "Since " a href=(links::job(&stored.compared_with)) { "the earlier report" } ": "
            @if sources + passages == 0 { "nothing new." } @else { strong { (count(sources, "new source")) ", " (count(passages, "new passage")) "." } }
            @if let Some((_, Some(review))) = then {
                @if has_carried && review.similarity < then.map_or(0.0, |(report, _)| report.similarity) { " Its dismissals were carried over." }
                @if review.verdict() != Verdict::Unspecified {
                    " Its verdict was " strong { (wording::verdict(review.verdict())) }
                    " at " (wording::percent(review.similarity)) ", by " (visible(&wording::reviewer(review))) "."
                }
                @if !review.writer_note.is_empty() { p { span.hint { "The writer was told: " } span.note { (review.writer_note) } } }
                @if !review.note.is_empty() { p { span.hint { "Internal note: " } span.note { (review.note) } } }
            }
        }
        @if let Some((then, _)) = then { (report::follow_ups(then, report, &follow_ups)) }
    })
}
