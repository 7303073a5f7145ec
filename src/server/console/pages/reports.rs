//! The list of past reports, and how any list shows a job.

use axum::response::Response;
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::api::{self, JobState, Outcome, Stage, Verdict};
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::model::numerals::count;
use crate::server::console::layout;
use crate::server::console::visit::Visit;

pub fn list(visit: &mut Visit) -> Result<Response> {
    let (query, page) = (visit.field("q"), visit.field("page"));
    let request = api::ListJobsRequest {
        query: query.into(),
        page_size: PAGE_SIZE,
        page_token: page.into(),
        ..Default::default()
    };
    let found = visit.jobs()?.list_jobs(request, &visit.task)?;
    let content = html! {
        (layout::heading("Reports", "Every check from this console or the order system’s queue, newest first."))
        (layout::search_box("/reports", query, "File name, order, author or note"))
        div #live data-live[found.jobs.iter().any(|job| job.end_time.is_none())] {
            @if !found.jobs.is_empty() {
                (table(&found.jobs))
            } @else if query.is_empty() {
                (layout::empty("No reports yet", html! { a href="/" { "Check a document" } ", and its report will be kept here." }))
            } @else {
                (layout::empty("No report fits", html! { "Try part of the file’s name, or the order number alone." }))
            }
            (layout::pager("/reports", query, page, &found.next_page_token))
        }
    };
    visit.page("Reports", content)
}

pub fn path(job: &api::Job) -> String {
    format!("/reports/{}", job.id)
}

pub fn table(jobs: &[api::Job]) -> Markup {
    html! {
        div.card.table.rows { table {
            thead { tr { th { "Document" } th { "Result" } th { "Review" } th.figure { "Sent" } } }
            tbody {
                @for job in jobs {
                    tr {
                        td.lead { (name(job)) }
                        td { (result(job)) }
                        td { (reviews(job)) }
                        td.figure.hint { (layout::moment(job.create_time.as_ref())) }
                    }
                }
            }
        } }
    }
}

/// The queue calls a check of plain text "text".
pub fn title(name: &str) -> &str {
    wording::title(if name == "text" { "" } else { name })
}

pub fn name(job: &api::Job) -> Markup {
    let mut facts = wording::order_and_author(&job.order_id, &job.author_id);
    facts.extend((!job.recheck_of.is_empty()).then(|| "Checked again".to_owned()));
    html! { a.name id={ "job-" (job.id) } href=(path(job)) { (visible(title(&job.name))) } (layout::facts(&facts)) }
}

pub fn stage(job: &api::Job) -> &'static str {
    match (job.state(), job.stage()) {
        (JobState::Queued, _) => "Waiting",
        (_, Stage::Unspecified | Stage::Extracting) => "Reading the file",
        (_, Stage::Searching) => "Searching the archive",
        (_, Stage::Aligning) => "Comparing",
        (_, Stage::Web) => "Searching the web",
        (_, Stage::Reporting) => "Writing the report",
    }
}

fn result(job: &api::Job) -> Markup {
    html! {
        @match (job.state(), job.outcome()) {
            (JobState::Done, Outcome::Matches) => {
                (gauge(job.similarity))
                @if !job.complete { " " span.tag.bad { "Not all checked" } }
            }
            (JobState::Done, Outcome::NoMatches) => span.tag.good { "No matches" },
            (JobState::Done, _) => span.tag.bad { "Not all checked" },
            (JobState::Failed, _) => span.tag.bad { "Not checked" },
            (JobState::Cancelled, _) => span.tag { "Cancelled" },
            _ => span.tag { (stage(job)) "…" },
        }
    }
}

pub fn gauge(share: f64) -> Markup {
    html! {
        span.gauge {
            strong { (wording::percent(share)) }
            svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true" { rect height="1" width=(format!("{:.0}", share * 100.0)) {} }
        }
    }
}

pub fn verdict(review: &api::Review) -> Markup {
    let verdict = review.verdict();
    html! {
        span.tag.good[verdict == Verdict::Accepted].warn[verdict == Verdict::Revise].bad[verdict == Verdict::Rejected] {
            (wording::verdict(verdict))
        }
        @if !review.dismissed_passage_ids.is_empty() { " " span.hint { (wording::percent(review.similarity)) " after dismissals" } }
    }
}

fn reviews(job: &api::Job) -> Markup {
    match job.reviews.as_slice() {
        [] => html! {},
        [only] => verdict(only),
        several => html! { span.tag { (count(several.len(), "review")) } },
    }
}
