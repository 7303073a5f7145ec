//! Saves verdicts and dismissals so that two reviewers with one report open keep each other's work.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::link;
use crate::api::{self, Verdict};
use crate::check::report::{self, visible, wording};
use crate::error::{Error, Reason, Result};
use crate::server::console::layout;
use crate::server::console::links::redirect;
use crate::server::console::pages::selection::Selection;
use crate::server::console::visit::{Visit, json};

const VERDICTS: [Verdict; 4] = [Verdict::Accepted, Verdict::Revise, Verdict::Rejected, Verdict::Unspecified];
/// A save that loses a race is tried again on what the winner left.
const ATTEMPTS: usize = 8;

/// A report that nobody has reviewed has its own score.
pub fn or_none(review: Option<&api::Review>, report: &api::Report, member: u32) -> api::Review {
    review.cloned().unwrap_or(api::Review { member, similarity: report.similarity, ..Default::default() })
}

/// The form with what is `typed` in it. It also says which review and which score the reviewer has `seen`.
pub fn fields(typed: &api::Review, seen: &api::Review, name: &str) -> Markup {
    html! {
        input type="hidden" name="seen" value=(seen.revision);
        input type="hidden" name="score" value=(seen.similarity);
        fieldset.choices aria-label="Verdict" {
            @for verdict in VERDICTS {
                label.inline {
                    input type="radio" name="verdict" value=(verdict as i32) checked[verdict == typed.verdict()] autofocus[verdict == typed.verdict()];
                    (wording::verdict(verdict))
                }
            }
        }
        label { "Note for the writer" textarea name="writer_note" rows="3" maxlength="10000" { (typed.writer_note) } }
        label {
            span {
                "Internal note"
                @if !seen.note.is_empty() && typed.note == seen.note { " " span.hint { "by " (visible(&wording::note_author(seen))) ", unless you change it" } }
            }
            textarea name="note" rows="3" maxlength="10000" { (typed.note) }
        }
        label { "Your name" input name="reviewer" maxlength="200" value=(name) autocomplete="off"; }
        p.hint { "The order system can read all of this. The writer’s copy shows the verdict and the notes for the writer." }
    }
}

/// Saves what `change` makes of the standing review. If it makes nothing, returns that review as the error.
fn amend(
    visit: &Visit,
    change: impl Fn(&api::GetJobResponse, &api::Report, &api::Review) -> Result<Option<api::Review>>,
) -> Result<std::result::Result<api::Review, api::Review>> {
    let (member, mut attempts) = (visit.number("member")?, 1..ATTEMPTS);
    loop {
        let stored = visit.jobs()?.stored(&visit.job_id())?;
        let (report, standing) = report::member(&stored, member)?;
        let standing = or_none(standing, report, member);
        let Some(review) = change(&stored, report, &standing)? else { return Ok(Err(standing)) };
        let request =
            api::ReviewJobRequest { id: visit.job_id(), review: Some(review), seen_revision: Some(standing.revision) };
        match visit.jobs()?.review_job(request, &visit.task) {
            Err(error) if error.reason == Reason::WrongState && attempts.next().is_some() => {}
            Err(error) => return Err(error),
            Ok(saved) => return Ok(Ok(saved.job.unwrap_or_default().review_of(member).cloned().unwrap_or_default())),
        }
    }
}

pub fn record_verdict(visit: &mut Visit) -> Result<Response> {
    let chosen = visit.number("verdict")?;
    let verdict = VERDICTS.into_iter().find(|verdict| *verdict as u32 == chosen);
    let typed = api::Review {
        verdict: verdict.ok_or_else(|| Error::invalid("that is not a verdict; choose one of the four"))?.into(),
        note: visit.field("note").replace("\r\n", "\n"),
        writer_note: visit.field("writer_note").replace("\r\n", "\n"),
        reviewer: visit.field("reviewer").to_owned(),
        revision: visit.number("seen")?,
        ..Default::default()
    };
    let saved = amend(visit, |stored, _, standing| {
        let was_seen = |review: &&api::Review| review.member == standing.member && review.revision == typed.revision;
        let seen = stored.earlier_reviews.iter().chain([standing]).find(was_seen).cloned().unwrap_or_default();
        // The same form sent twice is no conflict, nor is a colleague's equal verdict, whose signature stays.
        let agrees = |other: &api::Review| said(other) == said(standing);
        let stands = (agrees(&seen) || agrees(&typed)) && !has_another_score(visit, standing);
        let api::Review { verdict, note, writer_note, reviewer, .. } = typed.clone();
        Ok(stands.then(|| api::Review { verdict, note, writer_note, reviewer, ..standing.clone() }))
    })?;
    match saved {
        Err(standing) => conflict(visit, typed, &standing),
        Ok(_) if visit.field("then") == "next" => Ok(redirect(&next(visit)?)),
        Ok(_) => Ok(redirect(&link(visit, "", &[]))),
    }
}

fn said(review: &api::Review) -> (i32, &str, &str) {
    (review.verdict, &review.note, &review.writer_note)
}

/// Whether a colleague's dismissal has changed the score that the page showed.
fn has_another_score(visit: &Visit, standing: &api::Review) -> bool {
    visit.field("score").parse().is_ok_and(|score: f64| score != standing.similarity)
}

/// The form again, with what was typed. One who only wrote a note gets the other's verdict ticked.
fn conflict(visit: &Visit, typed: api::Review, standing: &api::Review) -> Result<Response> {
    let verdict = if typed.verdict == 0 { standing.verdict } else { typed.verdict };
    let (name, notes) =
        (typed.reviewer.clone(), [&standing.writer_note, &standing.note].into_iter().filter(|note| !note.is_empty()));
    let content = html! {
        form.card.stack.alone method="post" action=(link(visit, "/verdict", &[])) data-dismissed=(dismissed(standing)) {
            h1 { "Someone else has reviewed this" }
            p.notice.bad role="alert" data-error {
                "Not saved yet."
                @if has_another_score(visit, standing) {
                    " Meanwhile a colleague’s dismissals have changed the score to " (wording::percent(standing.similarity)) "."
                }
                @if said(standing) != (0, "", "") {
                    " " (visible(&wording::reviewer(standing))) " has recorded “" (wording::verdict(standing.verdict())) "”."
                    @for note in notes { " A note says: “" (visible(note)) "”" }
                    " Save again to replace that. It will stay in the report’s history."
                } @else {
                    " Save again if your verdict stands."
                }
            }
            (fields(&api::Review { verdict, ..typed }, standing, &name))
            div.buttons { a.button href=(link(visit, "", &[])) { "Back to the report" } button.primary { "Save" } }
        }
    };
    Ok((StatusCode::CONFLICT, visit.page("Record a verdict", content)?).into_response())
}

/// The next row that awaits a verdict in the list that this report was opened from, or that list after its last row.
pub fn next(visit: &Visit) -> Result<String> {
    let (jobs, id, member) = (visit.jobs()?, visit.job_id(), visit.number("member")?);
    let awaiting = Selection::parse(visit.field("list")).showing("awaiting");
    let own = [jobs.job(&id)?];
    let siblings = awaiting.showing("all").rows(&own).into_iter();
    let mut later = siblings.skip_while(|row| row.report.is_some_and(|report| report.member != member)).skip(1);
    if let Some(row) = later.find(|row| row.awaits_verdict()) {
        return Ok(row.address(&awaiting.query()));
    }
    let place = if visit.field("place").is_empty() { jobs.page_after(&id)? } else { visit.field("place").to_owned() };
    let mut others =
        jobs.list_jobs(api::ListJobsRequest { count: false, ..awaiting.request(2, &place) }, &visit.task)?.jobs;
    others.retain(|job| job.id != id);
    let rows = awaiting.rows(others.get(..1).unwrap_or_default());
    Ok(rows.first().map_or_else(|| awaiting.address(), |row| row.address(&awaiting.query())))
}

/// The dismissed words and the score without them, for the page's script.
fn dismissed(review: &api::Review) -> serde_json::Value {
    let words = review.dismissed_stretches.iter().filter_map(|stretch| stretch.counted_words);
    serde_json::json!({ "words": Vec::from_iter(words.map(|span| [span.start, span.end])), "score": review.similarity.to_string() })
}

/// Work on a passage is done in the sender's own name, and not in the one that stands under the verdict.
fn unsigned(visit: &Visit, standing: &api::Review) -> api::Review {
    api::Review { reviewer: visit.field("reviewer").to_owned(), ..standing.clone() }
}

/// Dismisses a passage's stretch, or counts it again.
pub fn dismiss(visit: &mut Visit) -> Result<Response> {
    let dismiss = visit.field("restore").is_empty();
    let id = visit.number(if dismiss { "dismiss" } else { "restore" })?;
    let (Ok(review) | Err(review)) = amend(visit, |_, report, standing| {
        let ids = report::toggled(report, &standing.dismissed_passage_ids, id, dismiss)?;
        let changes = ids != standing.dismissed_passage_ids;
        Ok(changes.then(|| api::Review { dismissed_passage_ids: ids, ..unsigned(visit, standing) }))
    })?;
    Ok(json(dismissed(&review)))
}

/// Sets the note for the writer on one passage. An empty one removes it.
pub fn note(visit: &mut Visit) -> Result<Response> {
    let (passage_id, note) = (visit.number("passage")?, visit.field("note").replace("\r\n", "\n"));
    let (Ok(review) | Err(review)) = amend(visit, |_, _, standing| {
        let mut review = unsigned(visit, standing);
        let before = review.passage_notes.extract_if(.., |own| own.passage_id == passage_id).last().unwrap_or_default();
        review.passage_notes.push(api::PassageNote { passage_id, note: note.clone() });
        Ok((before.note != note).then_some(review))
    })?;
    Ok(json(review.passage_notes.len().into()))
}

/// Every change to a report's review, newest first.
pub fn history(stored: &api::GetJobResponse, standing: &api::Review) -> Markup {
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
                            (visible(&wording::last_to_change(review))) ": "
                            @if before.verdict != review.verdict { strong { (wording::verdict(review.verdict())) } ". " }
                            @if before.also_signed_by.len() < review.also_signed_by.len() { "Gave the same verdict. " }
                            @if before.dismissed_passage_ids != review.dismissed_passage_ids {
                                "Dismissals changed the score to " (wording::percent(review.similarity)) ". "
                            }
                            @if before.passage_notes != review.passage_notes { "Changed a note on a passage. " }
                            @if before.writer_note != review.writer_note { p.note { span.hint { "For the writer: " } (review.writer_note) } }
                            @if before.note != review.note { p.note { span.hint { "Internal note: " } (review.note) } }
                        }
                    }
                }
            }
        }
    }
}
