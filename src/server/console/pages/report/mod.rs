//! One job's page: its progress and then its report, with the reviewer's actions around it.

pub mod files;
mod overview;
pub mod review;
mod rounds;
pub mod teaching;

use axum::response::Response;
use maud::{Markup, html};

use super::rows;
use super::selection::Selection;
use crate::api::{self, Verdict};
use crate::check::report::{self, visible};
use crate::error::Result;
use crate::server::console::layout;
use crate::server::console::links::{self, address, redirect};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

/// An address below this report's, which keeps its member and the list that it was opened from.
fn link(visit: &Visit, action: &str, fields: &[(&str, &str)]) -> String {
    let kept = ["member", "list", "place"].map(|name| (name, visit.field(name)));
    address(&(links::job(&visit.job_id()) + action), &[fields, &kept].concat())
}

fn back(visit: &Visit) -> Markup {
    html! { a href=(Selection::parse(visit.field("list")).address()) { "← Reports" } }
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    // A dismissal moves a report in a list that is sorted by score, and "next" goes on from where it stood.
    if visit.field("place").is_empty()
        && Selection::parse(visit.field("list")).request(0, "").order_by.starts_with("similarity")
    {
        let place = visit.jobs()?.page_after(&visit.job_id())?;
        visit.set_field("place", place);
    }
    let stored = visit.jobs()?.get_job(api::GetJobRequest { id: visit.job_id() }, &visit.task)?;
    let job = stored.job.clone().unwrap_or_default();
    let Some(result) = &stored.result else { return visit.page(rows::title(&job.name), overview::unfinished(&job)) };
    let is_archive = !result.members.is_empty();
    if is_archive && visit.field("member").is_empty() {
        return visit.page(&job.name, overview::members(visit, &job, result, rounds::list(&stored)));
    }
    let member = visit.number("member")?;
    let (report, standing) = report::member(&stored, member)?;
    let standing = review::or_none(standing, report, member);
    let verdict = standing.verdict();
    let notices =
        html! { (review::history(&stored, &standing)) (rounds::since_last_time(visit, &stored, member, report)?) };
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
            (revision_button(&job))
            @if report.error.is_none() { a #pages .button href=(link(visit, "/file", &[("format", "pdf")])) target="_blank" title="The marked PDF" { "See the pages" } }
            (downloads(visit))
            @if verdict == Verdict::Accepted && report.error.is_none() && visit.may(Method::StoreSubmission) {
                form method="post" action=(link(visit, "/store", &[])) { button #store { "Store in the archive" } }
            }
            button.primary[verdict == Verdict::Unspecified && job.superseded_by.is_empty()] type="button" popovertarget="verdict"
                title="Press V" aria-keyshortcuts="v" {
                @if verdict == Verdict::Unspecified { "Record a verdict" } @else { "Change the verdict" }
            }
            @if verdict != Verdict::Unspecified { a #next .button.primary href=(link(visit, "/next", &[])) { "Next report" } }
        }
        form #verdict .card.stack popover method="post" action=(link(visit, "/verdict", &[])) aria-label="Record a verdict" {
            h2 { "Record a verdict" }
            (review::fields(&standing, &standing, ""))
            (layout::problem())
            div.buttons {
                button type="button" popovertarget="verdict" popovertargetaction="hide" { "Close" }
                button #save { "Save" }
                button.primary name="then" value="next" title="Ctrl+Enter" { "Save and go to next" }
            }
        }
        (rounds::list(&stored))
        (teaching::offers(visit, &job, report))
        div data-reviewable=(link(visit, "/dismissed", &[])) data-notes=(link(visit, "/note", &[])) {
            (report::article(report, &report::Options::of(&stored, member, false), notices))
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
                a href=(file("pdf", "writer")) { "Writer’s PDF" }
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

fn revision_button(job: &api::Job) -> Markup {
    html! { a #revise .button href=(address("/", &[("revision_of", &job.id)])) title="Check the writer’s next draft against this report" { "Check the revision" } }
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
