//! How any list shows checks: a row for each document, so that a zip never hides one behind the others.

use maud::{Markup, html};

use crate::api::{self, JobState, Outcome, Stage, Verdict};
use crate::check::report::{visible, wording};
use crate::model::numerals::count;
use crate::server::console::layout;
use crate::server::console::links::{self, address};

pub struct Row<'a> {
    pub job: &'a api::Job,
    /// None until the job is done.
    pub report: Option<&'a api::ReportSummary>,
    pub review: Option<&'a api::Review>,
}

pub fn of(jobs: &[api::Job]) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for job in jobs {
        rows.extend(job.reports.is_empty().then_some(Row { job, report: None, review: None }));
        for report in &job.reports {
            let review = job.reviews.iter().find(|review| review.member == report.member);
            rows.push(Row { job, report: Some(report), review });
        }
    }
    rows
}

impl Row<'_> {
    pub fn name(&self) -> &str {
        title(self.report.map_or(&self.job.name, |report| &report.name))
    }

    pub fn verdict(&self) -> Verdict {
        self.review.map(api::Review::verdict).unwrap_or_default()
    }

    pub fn awaits_verdict(&self) -> bool {
        self.report.is_some() && self.verdict() == Verdict::Unspecified && self.job.superseded_by.is_empty()
    }

    pub fn is_warned(&self) -> bool {
        self.report.is_some_and(|report| !report.complete || !report.warnings.is_empty())
    }

    /// After dismissals.
    pub fn similarity(&self) -> f64 {
        self.review.map(|review| review.similarity).or(self.report.map(|report| report.similarity)).unwrap_or(-1.0)
    }

    /// Its report's address. `list` is the query of the work list that it was opened from.
    pub fn address(&self, list: &str) -> String {
        let member =
            self.report.filter(|_| self.job.is_archive()).map(|report| report.member.to_string()).unwrap_or_default();
        address(&links::job(&self.job.id), &[("member", &member), ("list", list)])
    }
}

pub fn table(rows: &[Row], list: &str) -> Markup {
    table_with(rows, list, |_| html! {})
}

/// `lead` gives what stands before a row's name.
pub fn table_with(rows: &[Row], list: &str, lead: fn(&Row) -> Markup) -> Markup {
    html! {
        div.card.table.rows { table {
            thead { tr { th { "Document" } th { "Result" } th { "Review" } th.figure { "Sent" } } }
            tbody {
                @for row in rows {
                    tr {
                        td.lead { (lead(row)) (name(row, list)) }
                        td { (result(row)) }
                        td { (review(row)) }
                        td.figure.hint { (layout::moment(row.job.create_time.as_ref())) }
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

pub fn name(row: &Row, list: &str) -> Markup {
    let job = row.job;
    html! {
        a.name id={ "job-" (job.id) "-" (row.report.map_or(0, |report| report.member)) } href=(row.address(list)) { (visible(row.name())) }
        p.facts {
            (layout::parties(&job.order_id, &job.author_id))
            @if !job.recheck_of.is_empty() { span { "Checked again" } }
            @if !job.revision_of.is_empty() { span { "Revision" } }
        }
    }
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

/// Green only where there is nothing to look at.
pub fn result(row: &Row) -> Markup {
    let Some(report) = row.report else {
        return html! {
            @match row.job.state() {
                JobState::Failed | JobState::Done => span.tag.bad { "Not checked" },
                JobState::Cancelled => span.tag { "Cancelled" },
                _ => span.tag { (stage(row.job)) "…" },
            }
            @if let Some(error) = &row.job.error { p.hint.reason { (wording::problem(&row.job.name, error)) } }
        };
    };
    let warnings = report.warnings().filter(|kind| *kind != api::FlagKind::PagesNotChecked);
    html! {
        @match report.outcome() {
            Outcome::Matches => (gauge(row.similarity())),
            Outcome::NoMatches => span.tag.good[!row.is_warned() && report.leads == 0] { "No matches" },
            Outcome::Incomplete | Outcome::Unspecified => {},
        }
        @if !report.complete { " " span.tag.bad { @if report.outcome() == Outcome::Matches || !report.warnings.is_empty() { "Not all checked" } @else { "Not checked" } } }
        @for kind in warnings { " " span.tag.warn { (wording::flag(kind)) } }
        @if report.leads > 0 { " " span.tag.warn { (count(report.leads, "lead")) } }
        @if let Some(error) = &report.error { p.hint.reason { (wording::problem(&report.name, error)) } }
        @if row.similarity() < report.similarity { p.hint { (wording::percent(report.similarity)) " before dismissals" } }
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

pub fn review(row: &Row) -> Markup {
    let verdict = row.verdict();
    html! {
        @if let Some(review) = row.review.filter(|_| verdict != Verdict::Unspecified) {
            span.tag.good[verdict == Verdict::Accepted].warn[verdict == Verdict::Revise].bad[verdict == Verdict::Rejected] {
                (wording::verdict(verdict))
            }
            p.hint { (visible(&wording::reviewer(review))) }
        } @else if row.awaits_verdict() {
            span.hint { (wording::verdict(verdict)) }
        }
        @if !row.job.superseded_by.is_empty() { p.hint { a href=(links::job(&row.job.superseded_by)) { "Superseded" } } }
    }
}

/// "3 documents: 1 with matches, 2 with nothing to look at."
pub fn tally(rows: &[Row]) -> String {
    const KINDS: [&str; 5] =
        ["with matches", "with a warning or a lead only", "with nothing to look at", "not checked", "still to check"];
    let kind = |row: &Row| match row.report {
        Some(report) if report.outcome() == Outcome::Matches => 0,
        Some(report) if !report.complete && report.warnings.is_empty() => 3,
        Some(report) if row.is_warned() || report.leads > 0 => 1,
        Some(_) => 2,
        None if row.job.end_time.is_some() => 3,
        None => 4,
    };
    let totals = KINDS.iter().enumerate().map(|(at, name)| (rows.iter().filter(|row| kind(row) == at).count(), name));
    let parts = Vec::from_iter(totals.filter(|(total, _)| *total > 0).map(|(total, name)| format!("{total} {name}")));
    format!("{}: {}.", count(rows.len(), "document"), parts.join(", "))
}
