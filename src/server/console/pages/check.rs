//! The start page: files or pasted text go in, and each becomes a job with a stored report.

use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use maud::html;

use super::naming::Named as Typed;
use super::rows;
use crate::api::{self, check_submission_request::Content};
use crate::archive::store::names::Kind;
use crate::check::report::visible;
use crate::check::{Comparison, Named};
use crate::error::{Error, Result};
use crate::extract;
use crate::model::numerals::count;
use crate::model::time;
use crate::server::console::layout;
use crate::server::console::links::{self, redirect};
use crate::server::console::visit::{Visit, json};

/// Someone is waiting at the screen, so the check goes ahead of work that is due later.
const DUE_IN_MILLIS: i64 = 5 * 60_000;
const RECENT: u32 = 5;
/// How many of an order's newest checks are searched for its last verdict.
const ROUNDS: u32 = 50;
const SURELY_LONG_ENOUGH_BYTES: usize = 4096;

pub fn form(visit: &mut Visit) -> Result<Response> {
    let status = visit.status()?;
    let request = api::ListJobsRequest { page_size: RECENT, ..Default::default() };
    let recent = visit.jobs()?.list_jobs(request, &visit.task)?.jobs;
    let limit = layout::size(visit.upload_limit() as u64);
    let purpose = match status.documents {
        0 => "See whether any of a text has been used before.".to_owned(),
        held => {
            format!("Compare it with the {} in the archive. It is not added to them.", count(held, "document"))
        }
    };
    let revised = Some(visit.field("revision_of")).filter(|id| !id.is_empty());
    let revised = revised.map(|id| visit.jobs()?.job(id)).transpose()?.unwrap_or_default();
    let title = if revised.id.is_empty() { "Check a document" } else { "Check the revision" };
    let content = html! {
        (layout::heading(title, &purpose))
        @if status.documents == 0 {
            p.notice.warn { strong { "The archive is empty," } " so nothing in it can match. Ask your operator to add the past orders." }
        }
        form #check .card.check method="post" action="/checks/text" data-limit=(visit.upload_limit()) data-limit-text=(limit) {
            label.drop {
                input #files type="file" multiple;
                strong { "Drop files here, or " span.link { "choose them" } }
                span.hint { "Word, PDF, text and more, or a zip of them, up to " (limit) " each" }
                span #progress role="status" {}
            }
            label.paste { span { "Or paste the text" } textarea name="text" rows="7" {} }
            ul #picked aria-label="Chosen files" {}
            label #revision .inline.notice hidden[revised.id.is_empty()] data-asked[!revised.id.is_empty()] {
                input type="checkbox" name="revision_of" value=(revised.id) checked[!revised.id.is_empty()];
                span {
                    "This is the revision of " strong { (visible(rows::title(&revised.name))) } ". "
                    span.hint { "The report will say what became of each passage, and keep the dismissals." }
                }
            }
            (layout::problem())
            div.particulars {
                label { span { "Order " span.hint { "optional" } } input name="order" maxlength="200" value=(revised.order_id) data-suggest="order"; span.hint { "Its own drafts will not count." } }
                label { span { "Author " span.hint { "optional" } } input name="author" maxlength="200" value=(revised.author_id) data-suggest="author"; span.hint { "Their earlier work will be marked." } }
                @if visit.corpus().config().web.provider.is_some() {
                    label.inline { input type="checkbox" name="web"; span { "Also search the web" br; span.hint { "Sends phrases to the search provider." } } }
                }
                button.primary { "Check" }
            }
        }
        @if !recent.is_empty() {
            div.section { h2 { "Recent reports" } a href="/reports" { "All reports" } }
            (rows::table(&rows::of(&recent), ""))
        }
    };
    visit.page(title, content)
}

/// The check that a delivery for this order probably revises: its latest round, if the last verdict asked for that.
pub fn revisable(visit: &mut Visit) -> Result<Response> {
    let order_id = Typed::of(visit, Kind::Order, visit.field("order"))?.id;
    let request = api::ListJobsRequest { order_id, page_size: ROUNDS, ..Default::default() };
    let jobs =
        if request.order_id.is_empty() { Vec::new() } else { visit.jobs()?.list_jobs(request, &visit.task)?.jobs };
    let verdicts = jobs.iter().flat_map(|job| job.reviews.iter().map(move |review| (job, review)));
    let last = verdicts
        .filter(|(_, review)| review.verdict != 0)
        .max_by_key(|(_, review)| review.verdict_time.as_ref().map(time::to_millis));
    let asked = last.filter(|(_, review)| review.verdict() == api::Verdict::Revise).map(|(job, _)| job);
    let latest = std::iter::successors(asked, |job| jobs.iter().find(|later| later.id == job.superseded_by)).last();
    Ok(json(latest.map(|job| serde_json::json!({ "id": job.id, "name": rows::title(&job.name) })).into()))
}

pub fn text(visit: &mut Visit) -> Result<Response> {
    if visit.field("text").is_empty() {
        return Err(Error::invalid("there is nothing to check; choose a file or paste some text"));
    }
    refuse_if_too_short(visit, visit.field("text"))?;
    Ok(redirect(&submit(visit, Content::Text(visit.field("text").to_owned()))?))
}

/// In the queue, a short paste would fail only after the form that holds it had been left.
fn refuse_if_too_short(visit: &Visit, text: &str) -> Result<()> {
    if text.len() > SURELY_LONG_ENOUGH_BYTES {
        return Ok(());
    }
    let config = visit.corpus().config();
    let pasted = Named { name: String::new(), extracted: extract::plain(text.to_owned(), &config.limits)? };
    Comparison::new(pasted, &[], &api::CheckOptions::default(), &config.matching).map(drop)
}

/// The body is the file. The answer names the report's page.
pub fn file(visit: &mut Visit) -> Result<Response> {
    let content = std::mem::take(&mut visit.body);
    let file = api::File { name: visit.field("name").to_owned(), content, ..Default::default() };
    Ok((StatusCode::CREATED, [(LOCATION, submit(visit, Content::File(file))?)]).into_response())
}

fn submit(visit: &Visit, content: Content) -> Result<String> {
    let check = api::CheckSubmissionRequest {
        content: Some(content),
        order_id: Typed::of(visit, Kind::Order, visit.field("order"))?.id,
        author_id: Typed::of(visit, Kind::Author, visit.field("author"))?.id,
        // A revision that states no options takes those of the round before.
        options: (!visit.field("web").is_empty()).then(|| api::CheckOptions { web: true, ..Default::default() }),
        ..Default::default()
    };
    let deadline = Some(time::from_millis(time::now_millis() + DUE_IN_MILLIS));
    let revision_of = visit.field("revision_of").to_owned();
    let request = api::SubmitJobRequest { check: Some(check), deadline, revision_of, ..Default::default() };
    Ok(links::job(&visit.jobs()?.submit_job(request, &visit.task)?.job.unwrap_or_default().id))
}
