//! A job's page where there is no single report to show: one that has none yet, and a zip.

use maud::{Markup, html};

use super::{back, recheck_button, revision_button};
use crate::api::{self, JobState};
use crate::archive::store::summary;
use crate::check::report::{visible, wording};
use crate::model::numerals::{count, number};
use crate::server::console::pages::rows::{self, Row};
use crate::server::console::visit::Visit;
use crate::server::console::{layout, links};

pub fn unfinished(job: &api::Job) -> Markup {
    html! {
        header.heading { h1 { (visible(rows::title(&job.name))) } p.facts { (layout::parties(&job.order_id, &job.author_id)) } }
        @match job.state() {
            JobState::Failed => div.card.empty.failed {
                h2 { "Not checked" }
                @if let Some(error) = &job.error { p { (wording::problem(&job.name, error)) } }
                div.buttons { (recheck_button(job)) a.button href=(links::address("/", &[("revision_of", job.follows())])) { "Check another file" } }
            },
            JobState::Cancelled => div.card.empty {
                h2 { "Cancelled" }
                p { "This check was cancelled, so there is no report." }
                (recheck_button(job))
            },
            _ => div #live .card.empty data-live {
                h2 role="status" { (rows::stage(job)) "…" }
                progress aria-label="Checking" {}
                p {
                    @if job.queue_position > 0 { "It is number " (number(job.queue_position)) " in the queue. " }
                    "The report will appear here. You can also leave, and find it under Reports."
                }
                form method="post" action={ (links::job(&job.id)) "/cancel" } { button #cancel { "Cancel" } }
            },
        }
    }
}

pub fn members(visit: &Visit, job: &api::Job, result: &api::CheckSubmissionResponse, rounds: Markup) -> Markup {
    let path = links::job(&job.id);
    // A job may not carry the summaries of all its members, and this page lists them all.
    let summaries = Vec::from_iter((0..).zip(&result.members).map(|(member, report)| summary(report, member)));
    let review = |member| job.reviews.iter().find(|review| review.member == member);
    let rows =
        Vec::from_iter(summaries.iter().map(|report| Row { job, report: Some(report), review: review(report.member) }));
    html! {
        div.actions { (back(visit)) (recheck_button(job)) (revision_button(job)) a.button href={ (path) "/file?format=csv" } { "Download a spreadsheet" } }
        header.heading {
            h1 { (visible(&job.name)) }
            p.facts {
                (layout::parties(&job.order_id, &job.author_id))
                span.tally { (rows::tally(&rows)) }
            }
        }
        (rounds)
        div.card.table.rows { table {
            thead { tr { th { "Document" } th { "Result" } th { "Review" } } }
            tbody {
                @for row in &rows {
                    tr {
                        td.lead {
                            a.name href=(row.address(visit.field("list"))) { (visible(row.name())) }
                        }
                        td { (rows::result(row)) }
                        td { (rows::review(row)) }
                    }
                }
            }
        } }
        @if !result.skipped_members.is_empty() {
            details.notice {
                summary { "Not checked, because they are not documents: " (count(result.skipped_members.len(), "file")) }
                ul { @for name in &result.skipped_members { li.name { (visible(name)) } } }
            }
        }
    }
}
