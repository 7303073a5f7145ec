//! One job's page: its progress and then its report, with the reviewer's verdict and the downloads.

use std::collections::HashSet;

use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::reports;
use crate::api::{self, JobState, ReportFormat, Verdict};
use crate::check::report::{self, visible, wording};
use crate::error::{Error, Result};
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::{address, redirect};
use crate::server::console::visit::Visit;

const VERDICTS: [Verdict; 4] = [Verdict::Accepted, Verdict::Revise, Verdict::Rejected, Verdict::Unspecified];

fn load(visit: &Visit) -> Result<api::GetJobResponse> {
    visit.jobs()?.get_job(api::GetJobRequest { id: visit.job_id() }, &visit.task)
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    let stored = load(visit)?;
    let job = stored.job.clone().unwrap_or_default();
    let Some(result) = &stored.result else { return visit.page(reports::title(&job.name), unfinished(&job)) };
    let is_archive = !result.members.is_empty();
    if is_archive && visit.field("member").is_empty() {
        return visit.page(&job.name, members(&job, result));
    }
    let (report, review) = report::member(&stored, visit.number("member")?)?;
    let link = |action: &str, fields: &[(&str, &str)]| {
        address(&format!("{}/{action}", reports::path(&job)), &[fields, &[("member", visit.field("member"))]].concat())
    };
    let content = html! {
        div.actions {
            @if is_archive { a href=(reports::path(&job)) { "← " (visible(&job.name)) } } @else { a href="/reports" { "← Reports" } }
            (recheck_button(&job))
            details.menu {
                summary.button { "Download" }
                div.card {
                    a href=(link("file", &[("format", "html")])) { "Web page" }
                    a href=(link("file", &[("format", "docx")])) { "Word, with comments" }
                    a href=(link("file", &[("format", "csv")])) { "Spreadsheet summary" }
                    p.eyebrow { "For the writer" }
                    p.hint { "Without other customers’ text and ids." }
                    a href=(link("file", &[("format", "html"), ("for", "writer")])) { "Writer’s web page" }
                    a href=(link("file", &[("format", "docx"), ("for", "writer")])) { "Writer’s Word file" }
                }
            }
            button.primary type="button" popovertarget="verdict" { "Record a verdict" }
        }
        (verdict_form(&link("verdict", &[]), review))
        (since_last_time(&job))
        div data-reviewable=(link("dismissed", &[])) {
            (report::article(report, &report::Options { for_writer: false, review: review.cloned() }))
        }
    };
    visit.page(reports::title(&report.name), content)
}

fn recheck_button(job: &api::Job) -> Markup {
    html! {
        form method="post" action={ (reports::path(job)) "/recheck" } {
            button title="Make a new report that takes in what has arrived since" { "Check again" }
        }
    }
}

fn since_last_time(job: &api::Job) -> Markup {
    html! {
        @if !job.recheck_of.is_empty() {
            p.notice.rechecked {
                "Since " a href={ "/reports/" (job.recheck_of) } { "the earlier report" } ": "
                @match job.new_source_ids.len() { 0 => "no new sources.", new => strong { (count(new, "new source")) "." } }
            }
        }
    }
}

fn verdict_form(action: &str, review: Option<&api::Review>) -> Markup {
    let review = review.cloned().unwrap_or_default();
    html! {
        form #verdict .card.stack popover method="post" action=(action) aria-label="Record a verdict" {
            h2 { "Record a verdict" }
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
            div.buttons {
                button type="button" popovertarget="verdict" popovertargetaction="hide" { "Cancel" }
                button.primary { "Save" }
            }
        }
    }
}

fn unfinished(job: &api::Job) -> Markup {
    html! {
        header.heading {
            h1 { (visible(reports::title(&job.name))) }
            (layout::facts(&wording::order_and_author(&job.order_id, &job.author_id)))
        }
        @match job.state() {
            JobState::Failed => div.card.empty.failed {
                h2 { "Not checked" }
                @if let Some(error) = &job.error { p { (wording::problem(&job.name, error)) } }
                a.button href="/" { "Check another file" }
            },
            JobState::Cancelled => (layout::empty("Cancelled", html! { "This check was cancelled, so there is no report." })),
            _ => div #live .card.empty data-live {
                h2 role="status" { (reports::stage(job)) "…" }
                progress aria-label="Checking" {}
                p {
                    @if job.queue_position > 0 { "It is number " (number(job.queue_position)) " in the queue. " }
                    "The report will appear here. You can also leave, and find it under Reports."
                }
                form method="post" action={ (reports::path(job)) "/cancel" } { button #cancel { "Cancel" } }
            },
        }
    }
}

fn members(job: &api::Job, result: &api::CheckSubmissionResponse) -> Markup {
    let path = reports::path(job);
    let mut facts = wording::order_and_author(&job.order_id, &job.author_id);
    facts.push(count(result.members.len(), "document"));
    html! {
        div.actions {
            a href="/reports" { "← Reports" }
            (recheck_button(job))
            a.button href={ (path) "/file?format=csv" } { "Download a spreadsheet" }
        }
        (since_last_time(job))
        header.heading { h1 { (visible(&job.name)) } (layout::facts(&facts)) }
        div.card.table.rows { table {
            thead { tr { th { "Document" } th { "Result" } th { "Review" } } }
            tbody {
                @for (member, report) in (0u32..).zip(&result.members) {
                    tr {
                        td.lead {
                            a.name href={ (path) "?member=" (member) } { (visible(wording::title(&report.name))) }
                            @if let Some(error) = &report.error { p.hint { (wording::problem(&report.name, error)) } }
                        }
                        td {
                            @if wording::has_score(report) { (reports::gauge(report.similarity)) }
                            @else { span.tag.bad { (wording::score(report)) } }
                            @for flag in &report.flags { " " span.tag.warn { (wording::flag(flag.kind())) } }
                        }
                        td { @if let Some(review) = job.reviews.iter().find(|r| r.member == member) { (reports::verdict(review)) } }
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

pub fn download(visit: &mut Visit) -> Result<Response> {
    let extension = visit.field("format");
    let (format, content_type) = match extension {
        "html" => (ReportFormat::Html, "text/html; charset=utf-8"),
        "docx" => (ReportFormat::Docx, "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        "csv" => (ReportFormat::Csv, "text/csv; charset=utf-8"),
        _ => return Err(Error::invalid("format must be html, docx or csv; check the address")),
    };
    // A mistyped value must not pass the full report off as the writer's.
    let for_writer = !visit.field("for").is_empty();
    let request = api::RenderReportRequest {
        id: visit.job_id(),
        format: format.into(),
        member: visit.number("member")?,
        for_writer,
    };
    let stored = load(visit)?;
    let bytes = report::render(&stored, &request)?;
    let name = match &stored.job {
        Some(job) if format == ReportFormat::Csv => &job.name,
        _ => &report::member(&stored, request.member)?.0.name,
    };
    let kind = if for_writer { "writer-copy" } else { "report" };
    let disposition = format!("attachment; filename=\"{}-{kind}.{extension}\"", file_stem(name));
    Ok(([(CONTENT_TYPE, content_type.to_owned()), (CONTENT_DISPOSITION, disposition)], bytes).into_response())
}

/// As much of a name as is safe in a header and on any disk.
fn file_stem(name: &str) -> String {
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "similarity".to_owned() } else { words.join("-").chars().take(80).collect() }
}

/// Changes one part of a report's review, and keeps the rest as it is stored.
fn amend(visit: &Visit, change: impl FnOnce(&mut api::Review)) -> Result<api::Job> {
    let (jobs, member) = (visit.jobs()?, visit.number("member")?);
    let job = jobs.job(&visit.job_id())?;
    let stored = job.reviews.iter().find(|review| review.member == member);
    let mut review = api::Review { member, ..stored.cloned().unwrap_or_default() };
    change(&mut review);
    jobs.review_job(
        api::ReviewJobRequest { id: job.id.clone(), review: Some(review), seen_revision: None },
        &visit.task,
    )?;
    Ok(job)
}

pub fn record_verdict(visit: &mut Visit) -> Result<Response> {
    let verdict = i32::try_from(visit.number("verdict")?).unwrap_or(i32::MAX);
    let job = amend(visit, |review| {
        review.verdict = verdict;
        review.note = visit.field("note").replace("\r\n", "\n");
        review.reviewer = visit.field("reviewer").to_owned();
    })?;
    Ok(redirect(&address(&reports::path(&job), &[("member", visit.field("member"))])))
}

/// Takes only what changed, so that two reviewers with the same report open keep each other's work.
pub fn dismiss(visit: &mut Visit) -> Result<Response> {
    let ids = |name: &str| -> Result<Vec<u32>> {
        let ids = visit.field(name).split_whitespace().map(str::parse).collect::<Result<_, _>>();
        ids.map_err(|_| Error::invalid(format!("{name} must be passage ids with spaces between them")))
    };
    let (dismissed, restored) = (ids("dismiss")?, ids("restore")?);
    let restored: HashSet<u32> = restored.into_iter().collect();
    amend(visit, |review| {
        review.dismissed_passage_ids.retain(|id| !restored.contains(id));
        review.dismissed_passage_ids.extend(dismissed);
    })?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub fn recheck(visit: &mut Visit) -> Result<Response> {
    let request = api::RecheckJobRequest { id: visit.job_id(), ..Default::default() };
    Ok(redirect(&reports::path(&visit.jobs()?.recheck_job(request, &visit.task)?.job.unwrap_or_default())))
}

/// A report that a signed link opens.
pub fn shared(visit: &mut Visit) -> Result<Response> {
    Ok(axum::response::Html(visit.jobs()?.open_link(&visit.job_id(), &visit.task)?).into_response())
}
