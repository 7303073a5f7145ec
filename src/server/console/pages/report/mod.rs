//! One job's page: its progress and then its report, with the reviewer's actions around it.

pub mod files;
mod overview;
pub mod review;

use axum::response::Response;
use maud::{Markup, html};

use super::rows;
use super::selection::Selection;
use crate::api::{self, Verdict};
use crate::check::report::{self, visible, wording};
use crate::error::Result;
use crate::model::numerals::count;
use crate::server::console::layout;
use crate::server::console::links::{self, address, redirect};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

fn load(visit: &Visit) -> Result<api::GetJobResponse> {
    visit.jobs()?.get_job(api::GetJobRequest { id: visit.job_id() }, &visit.task)
}

/// An address below this report's, which keeps its member and the list that it was opened from.
fn link(visit: &Visit, action: &str, fields: &[(&str, &str)]) -> String {
    let kept = ["member", "list"].map(|name| (name, visit.field(name)));
    address(&(links::job(&visit.job_id()) + action), &[fields, &kept].concat())
}

fn back(visit: &Visit) -> Markup {
    html! { a href=(Selection::parse(visit.field("list")).address()) { "← Reports" } }
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    let stored = load(visit)?;
    let job = stored.job.clone().unwrap_or_default();
    let Some(result) = &stored.result else { return visit.page(rows::title(&job.name), overview::unfinished(&job)) };
    let is_archive = !result.members.is_empty();
    if is_archive && visit.field("member").is_empty() {
        return visit.page(&job.name, overview::members(visit, &job, result));
    }
    let member = visit.number("member")?;
    let (report, standing) = report::member(&stored, member)?;
    let verdict = standing.map(api::Review::verdict).unwrap_or_default();
    let content = html! {
        div.actions {
            (back(visit))
            @if is_archive { a.button href=(links::job(&job.id)) { "All in " (visible(&job.name)) } }
            @if report.error.is_none() {
                form #why-not method="post" action="/why" {
                    input type="hidden" name="job" value=(job.id);
                    input type="hidden" name="member" value=(member);
                    input type="hidden" name="text";
                    button title="Select a sentence first, to ask about it" { "Why not found?" }
                }
            }
            (recheck_button(&job))
            (downloads(visit))
            @if verdict == Verdict::Accepted && report.error.is_none() && visit.may(Method::StoreSubmission) {
                form method="post" action=(link(visit, "/store", &[])) { button #store { "Store in the archive" } }
            }
            button.primary[verdict == Verdict::Unspecified] type="button" popovertarget="verdict" {
                @if verdict == Verdict::Unspecified { "Record a verdict" } @else { "Change the verdict" }
            }
            @if verdict != Verdict::Unspecified { a #next .button.primary href=(link(visit, "/next", &[])) { "Next report" } }
        }
        form #verdict .card.stack popover method="post" action=(link(visit, "/verdict", &[])) aria-label="Record a verdict" {
            h2 { "Record a verdict" }
            (review::fields(&api::Review { reviewer: String::new(), ..standing.cloned().unwrap_or_default() }))
            (layout::problem())
            div.buttons {
                button type="button" popovertarget="verdict" popovertargetaction="hide" { "Close" }
                button #save { "Save" }
                button.primary name="then" value="next" { "Save and go to next" }
            }
        }
        (since_last_time(visit, &job, member, report))
        div data-reviewable=(link(visit, "/dismissed", &[])) {
            (report::article(report, &report::Options::of(Some(&job), standing, false), review::history(&stored, standing)))
        }
    };
    visit.page(rows::title(&report.name), content)
}

fn downloads(visit: &Visit) -> Markup {
    let file = |format, reader| link(visit, "/file", &[("format", format), ("for", reader)]);
    html! {
        details.menu {
            summary.button { "Download" }
            div.card {
                p.hint { "Files follow the dismissals, but not the switches that you try on this page." }
                a href=(file("html", "")) { "Web page" }
                a href=(file("docx", "")) { "Word, with comments" }
                a href=(file("csv", "")) { "Spreadsheet summary" }
                p.eyebrow { "For the writer" }
                p.hint { "Without other customers’ text and ids." }
                a href=(file("html", "writer")) { "Writer’s web page" }
                a href=(file("docx", "writer")) { "Writer’s Word file" }
            }
        }
    }
}

fn recheck_button(job: &api::Job) -> Markup {
    html! {
        form method="post" action={ (links::job(&job.id)) "/recheck" } {
            button #recheck title="Make a new report that takes in what has arrived since" { "Check again" }
        }
    }
}

fn since_last_time(visit: &Visit, job: &api::Job, member: u32, report: &api::Report) -> Markup {
    if job.recheck_of.is_empty() {
        return html! {};
    }
    let new = report::works(&report.sources).iter().filter(|work| work.is_among(&job.new_source_ids)).count();
    // The earlier job may have expired.
    let reviews =
        visit.jobs().and_then(|jobs| jobs.job(&job.recheck_of)).map(|earlier| earlier.reviews).unwrap_or_default();
    let earlier = reviews.iter().find(|review| review.member == member);
    html! {
        p.notice.rechecked {
            "Since " a href=(address(&links::job(&job.recheck_of), &[("member", visit.field("member"))])) { "the earlier report" } ": "
            @match new { 0 => "no new sources.", new => strong { (count(new, "new source")) "." } }
            @if let Some(review) = earlier {
                @if !review.dismissed_passage_ids.is_empty() { " Its dismissals were carried over." }
                @if review.verdict() != Verdict::Unspecified {
                    " Its verdict was " strong { (wording::verdict(review.verdict())) }
                    " at " (wording::percent(review.similarity)) ", by " (visible(&wording::reviewer(review))) ". "
                    span.note { (review.note) }
                }
            }
        }
    }
}

pub fn next(visit: &mut Visit) -> Result<Response> {
    Ok(redirect(&review::next(visit)?))
}

pub fn recheck(visit: &mut Visit) -> Result<Response> {
    let request = api::RecheckJobRequest { id: visit.job_id(), ..Default::default() };
    Ok(redirect(&links::job(&visit.jobs()?.recheck_job(request, &visit.task)?.job.unwrap_or_default().id)))
}

pub fn store(visit: &mut Visit) -> Result<Response> {
    let request = api::StoreSubmissionRequest { id: visit.job_id(), member: visit.number("member")? };
    let document = visit.jobs()?.store_submission(request, &visit.task)?.document.unwrap_or_default();
    Ok(redirect(&address("/archive/document", &[("id", &document.id), ("stored", "1")])))
}
