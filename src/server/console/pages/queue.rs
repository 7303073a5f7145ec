//! The live queue: what runs, what waits and in which order, and what has just ended.

use axum::response::Response;
use maud::{Markup, html};

use super::rows::{self, Row};
use crate::api::{self, JobState};
use crate::error::Result;
use crate::model::numerals::number;
use crate::model::time;
use crate::server::console::layout;
use crate::server::console::links::{self, redirect};
use crate::server::console::visit::Visit;

/// The page is asked for every few seconds, so a long queue is not listed in full.
const SHOWN: u32 = 200;
const ENDED: u32 = 10;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let jobs = visit.jobs()?;
    let list = |states: &[JobState], page_size| {
        let states = states.iter().map(|state| *state as i32).collect();
        jobs.list_jobs(api::ListJobsRequest { states, page_size, ..Default::default() }, &visit.task)
    };
    let running = list(&[JobState::Running], SHOWN)?.jobs;
    let mut waiting = list(&[JobState::Queued], SHOWN)?;
    waiting.jobs.retain(|job| running.iter().all(|other| other.id != job.id));
    waiting.jobs.sort_by_key(|job| job.queue_position);
    let ended = list(&[JobState::Done, JobState::Failed, JobState::Cancelled], ENDED)?.jobs;
    let (queued, _) = jobs.counts();
    let content = html! {
        (layout::heading("Queue", "Checks with a near deadline go first, then small ones. This page keeps itself up to date."))
        div #live data-live {
            @if running.is_empty() && waiting.jobs.is_empty() {
                (layout::empty("Nothing is waiting", html! { "Checks appear here while they wait and run." }))
            } @else {
                div.section {
                    h2 { (running.len()) " running, " (number(queued)) " waiting" }
                    @if !waiting.next_page_token.is_empty() { span.hint { "Only the " (waiting.jobs.len()) " newest that wait are listed." } }
                }
                div.card.table.rows { table {
                    thead { tr { th { "Document" } th { "Priority" } th { "Stage" } th { "Deadline" } th { "Sent" } td {} } }
                    tbody { @for job in running.iter().chain(&waiting.jobs) { (row(job)) } }
                } }
            }
            @if !ended.is_empty() {
                div.section { h2 { "Ended lately" } a href="/reports" { "All reports" } }
                (rows::table(&rows::of(&ended), ""))
            }
        }
    };
    visit.page("Queue", content)
}

fn row(job: &api::Job) -> Markup {
    let late = job.deadline.as_ref().is_some_and(|deadline| time::to_millis(deadline) < time::now_millis());
    html! {
        tr {
            td.lead { (rows::name(&Row { job, report: None, review: None }, "")) }
            td { @match job.queue_position { 0 => strong { "Running" }, 1 => "Next", place => { "Number " (number(place)) } } }
            td { span.tag { (rows::stage(job)) } @if job.attempts > 1 { " " span.hint { "attempt " (job.attempts) } } }
            td data-label="Due" {
                @if job.deadline.is_some() { (layout::moment(job.deadline.as_ref())) } @else { span.hint { "Any time" } }
                @if late { " " span.tag.bad { "Late" } }
            }
            td.hint data-label="Sent" { (layout::moment(job.create_time.as_ref())) }
            td.figure {
                form method="post" action={ (links::job(&job.id)) "/cancel" } data-confirm="Cancel this check? It will have no report." {
                    button.link id={ "cancel-" (job.id) } { "Cancel" }
                }
            }
        }
    }
}

pub fn cancel(visit: &mut Visit) -> Result<Response> {
    visit.cancel_job(api::CancelJobRequest { id: visit.job_id() })?;
    Ok(redirect("/queue"))
}
