//! Saves verdicts and dismissals so that two reviewers with one report open keep each other's work.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::{link, load};
use crate::api::{self, Verdict};
use crate::check::report::{self, visible, wording};
use crate::error::{Error, Reason, Result};
use crate::server::console::layout;
use crate::server::console::links::redirect;
use crate::server::console::pages::PAGE_SIZE;
use crate::server::console::pages::selection::Selection;
use crate::server::console::visit::Visit;

const VERDICTS: [Verdict; 4] = [Verdict::Accepted, Verdict::Revise, Verdict::Rejected, Verdict::Unspecified];
/// A save that loses a race is tried again on what the winner left.
const ATTEMPTS: usize = 8;

/// The fields of the form. `review.revision` is the one that the reviewer has seen.
pub fn fields(review: &api::Review) -> Markup {
    html! {
        input type="hidden" name="seen" value=(review.revision);
        fieldset.choices aria-label="Verdict" {
            @for verdict in VERDICTS {
                label.inline {
                    input type="radio" name="verdict" value=(verdict as i32) checked[verdict == review.verdict()];
                    (wording::verdict(verdict))
                }
            }
        }
        label { "Note" textarea name="note" rows="4" maxlength="10000" { (review.note) } }
        label { "Your name" input name="reviewer" maxlength="200" value=(review.reviewer) autocomplete="name"; }
        p.hint { "The order system can read all of this. The writer’s copy shows only the verdict." }
    }
}

/// Saves what `change` makes of the standing review. If it makes nothing, returns that review as the error.
fn amend(
    visit: &Visit,
    change: impl Fn(&api::GetJobResponse, &api::Report, &api::Review) -> Result<Option<api::Review>>,
) -> Result<std::result::Result<api::Review, api::Review>> {
    let (member, mut attempts) = (visit.number("member")?, 1..ATTEMPTS);
    loop {
        let stored = load(visit)?;
        let (report, standing) = report::member(&stored, member)?;
        let standing = api::Review { member, ..standing.cloned().unwrap_or_default() };
        let Some(review) = change(&stored, report, &standing)? else { return Ok(Err(standing)) };
        let request = api::ReviewJobRequest {
            id: visit.job_id(),
            review: Some(review.clone()),
            seen_revision: Some(standing.revision),
        };
        match visit.jobs()?.review_job(request, &visit.task) {
            Err(error) if error.reason == Reason::WrongState && attempts.next().is_some() => {}
            Err(error) => return Err(error),
            Ok(_) => return Ok(Ok(review)),
        }
    }
}

pub fn record_verdict(visit: &mut Visit) -> Result<Response> {
    let chosen = visit.number("verdict")?;
    let verdict = VERDICTS.into_iter().find(|verdict| *verdict as u32 == chosen);
    let typed = api::Review {
        verdict: verdict.ok_or_else(|| Error::invalid("that is not a verdict; choose one of the four"))?.into(),
        note: visit.field("note").replace("\r\n", "\n"),
        reviewer: visit.field("reviewer").to_owned(),
        revision: visit.number("seen")?,
        ..Default::default()
    };
    let saved = amend(visit, |stored, _, standing| {
        let was_seen = |review: &&api::Review| review.member == standing.member && review.revision == typed.revision;
        let seen = stored.earlier_reviews.iter().chain([standing]).find(was_seen).cloned().unwrap_or_default();
        // Dismissals made meanwhile are kept, and so are no conflict. Nor is the same form sent twice.
        let agrees = |other: &api::Review| (other.verdict, &other.note) == (standing.verdict, &standing.note);
        let dismissed_passage_ids = standing.dismissed_passage_ids.clone();
        Ok((agrees(&seen) || agrees(&typed)).then(|| api::Review {
            member: standing.member,
            dismissed_passage_ids,
            ..typed.clone()
        }))
    })?;
    match saved {
        Err(standing) => conflict(visit, typed, &standing),
        Ok(_) if visit.field("then") == "next" => Ok(redirect(&next(visit)?)),
        Ok(_) => Ok(redirect(&link(visit, "", &[]))),
    }
}

/// The form again, with what was typed. One who only wrote a note gets the other's verdict ticked.
fn conflict(visit: &Visit, typed: api::Review, standing: &api::Review) -> Result<Response> {
    let verdict = if typed.verdict == 0 { standing.verdict } else { typed.verdict };
    let content = html! {
        form.card.stack.alone method="post" action=(link(visit, "/verdict", &[])) {
            h1 { "Someone else has reviewed this" }
            p.notice.bad role="alert" data-error {
                "Not saved yet. Meanwhile " (visible(&wording::reviewer(standing))) " recorded “" (wording::verdict(standing.verdict())) "”"
                @if standing.note.is_empty() { "." } @else { ", and wrote: “" (visible(&standing.note)) "”" }
                " Save again to replace that. It will stay in the report’s history."
            }
            (fields(&api::Review { verdict, revision: standing.revision, ..typed }))
            div.buttons { a.button href=(link(visit, "", &[])) { "Back to the report" } button.primary { "Save" } }
        }
    };
    Ok((StatusCode::CONFLICT, visit.page("Record a verdict", content)?).into_response())
}

/// The first other report that awaits a verdict in the list that this one was opened from, or else that list.
pub fn next(visit: &Visit) -> Result<String> {
    let (awaiting, here) =
        (Selection::parse(visit.field("list")).showing("awaiting"), (visit.job_id(), visit.number("member")?));
    let jobs = visit.jobs()?.list_jobs(awaiting.request(PAGE_SIZE, ""), &visit.task)?.jobs;
    let mut rows = awaiting.rows(&jobs).into_iter();
    let other = rows.find(|row| row.job.id != here.0 || row.report.is_some_and(|report| report.member != here.1));
    Ok(other.map_or_else(|| awaiting.address(), |row| row.address(&awaiting.query())))
}

/// Dismisses a passage's stretch or counts it again, and answers with every id that is now dismissed.
pub fn dismiss(visit: &mut Visit) -> Result<Response> {
    let dismiss = visit.field("restore").is_empty();
    let id = visit.number(if dismiss { "dismiss" } else { "restore" })?;
    let (Ok(review) | Err(review)) = amend(visit, |_, report, standing| {
        let ids = report::with_stretch(report, &standing.dismissed_passage_ids, id, dismiss)?;
        // The name typed with a verdict is not that of whoever dismisses later.
        let reviewer =
            if standing.note.is_empty() || standing.verdict != 0 { String::new() } else { standing.reviewer.clone() };
        Ok((ids != standing.dismissed_passage_ids).then(|| api::Review {
            dismissed_passage_ids: ids,
            reviewer,
            ..standing.clone()
        }))
    })?;
    Ok(Vec::from_iter(review.dismissed_passage_ids.iter().map(u32::to_string)).join(" ").into_response())
}

/// Every change to a report's review, newest first.
pub fn history(stored: &api::GetJobResponse, standing: Option<&api::Review>) -> Markup {
    let Some(standing) = standing else { return html! {} };
    let none = api::Review::default();
    let earlier = stored.earlier_reviews.iter().filter(|review| review.member == standing.member);
    let reviews = Vec::from_iter([&none].into_iter().chain(earlier).chain([standing]));
    html! {
        @if reviews.len() > 2 {
            details.notice.history {
                summary { "History of this review" }
                ol {
                    @for (before, review) in reviews.iter().zip(&reviews[1..]).rev() {
                        li {
                            span.hint { (layout::moment(review.update_time.as_ref())) } " "
                            @if (before.verdict, &before.note) != (review.verdict, &review.note) {
                                strong { (wording::verdict(review.verdict())) } " · " (visible(&wording::reviewer(review)))
                                p.note { (review.note) }
                            } @else if before.dismissed_passage_ids != review.dismissed_passage_ids {
                                "Dismissals changed the score to " (wording::percent(review.similarity)) "."
                            } @else {
                                "Saved with no change."
                            }
                        }
                    }
                }
            }
        }
    }
}
