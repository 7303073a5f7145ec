//! The checks and verdicts of a week, or of any range of days, as a page and as CSV.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use jiff::Span;
use jiff::civil::Date;
use maud::{Markup, html};

use crate::api;
use crate::check::report::{csv_table, visible};
use crate::error::{Error, Result};
use crate::model::numerals::{count, number};
use crate::server::console::links::{self, address};
use crate::server::console::visit::Visit;
use crate::server::console::{days, layout};

const COLUMNS: [&str; 11] = [
    "from",
    "to",
    "group",
    "name",
    "checks",
    "accepted",
    "needs_revision",
    "rejected",
    "orders_decided",
    "revision_rounds",
    "median_seconds_to_verdict",
];

/// The first and the last day, and their figures. By default they are the seven up to today.
fn read(visit: &Visit) -> Result<([String; 2], api::GetActivityResponse)> {
    let day = |name: &str| {
        let typed = Some(visit.field(name)).filter(|typed| !typed.is_empty());
        typed.map(str::parse::<Date>).transpose().map_err(|_| Error::invalid("that is no day; write it as 2024-03-21"))
    };
    let last = day("to")?.unwrap_or_else(days::today);
    let first = day("from")?.unwrap_or_else(|| last.saturating_sub(Span::new().days(6)));
    let request = api::GetActivityRequest { since: days::start(first), before: days::end(last) };
    Ok(([first, last].map(|day| day.to_string()), visit.corpus().get_activity(request, &visit.task)?))
}

fn waited(activity: &api::Activity) -> String {
    match activity.median_seconds_to_verdict {
        None => "–".to_owned(),
        Some(..60) => "Under a minute".to_owned(),
        Some(seconds @ ..7_200) => count(seconds / 60, "minute"),
        Some(seconds) => count(seconds / 3_600, "hour"),
    }
}

fn rounds(activity: &api::Activity) -> String {
    match activity.orders_decided {
        0 => "–".to_owned(),
        orders => format!("{:.1}", f64::from(activity.revision_rounds) / f64::from(orders)),
    }
}

fn figures(activity: &api::Activity) -> [(&'static str, String); 6] {
    [
        ("Checks", number(activity.checks)),
        ("Accepted", number(activity.accepted)),
        ("Needs revision", number(activity.revise)),
        ("Rejected", number(activity.rejected)),
        ("Revisions per order", rounds(activity)),
        ("Time to a verdict", waited(activity)),
    ]
}

fn table(id: &str, who: &str, rows: &[api::Activity], name: impl Fn(&str) -> Markup) -> Markup {
    html! {
        div.section { h2 { "By " (who.to_lowercase()) } }
        @if rows.is_empty() { p.hint { "None in these days." } } @else {
            div.card.table.rows id=(id) { table {
                thead { tr { th { (who) } @for (label, _) in figures(&api::Activity::default()) { th.figure { (label) } } } }
                tbody {
                    @for row in rows {
                        tr {
                            td.lead.name { @if row.name.is_empty() { "Not named" } @else { (name(&row.name)) } }
                            @for (label, value) in figures(row) { td.figure data-label=(label) { (value) } }
                        }
                    }
                }
            } }
        }
    }
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    let ([from, to], found) = read(visit)?;
    let content = html! {
        (layout::heading("The week", "What was checked and decided, by writer and by reviewer."))
        form.narrowing action="/week" {
            label { "From" input type="date" name="from" value=(from); }
            label { "To" input type="date" name="to" value=(to); }
            button.primary { "Show" }
            a #csv .button href=(address("/week/file", &[("from", &from), ("to", &to)])) { "Download as CSV" }
        }
        dl.card.figures { @for (label, value) in figures(&found.total.unwrap_or_default()) { div { dt { (label) } dd { (value) } } } }
        (table("writers", "Writer", &found.writers, |name| html! { a.name href=(links::writer(name)) { (visible(name)) } }))
        (table("reviewers", "Reviewer", &found.reviewers, |name| html! { (visible(name)) }))
        p.hint {
            "Days are in UTC. Revisions are those that the accepted and rejected orders had needed. The time to a verdict "
            "is the median, from the finished report. A reviewer’s checks are those that they decided."
        }
    };
    visit.page("The week", content)
}

pub fn file(visit: &mut Visit) -> Result<Response> {
    let ([from, to], found) = read(visit)?;
    let groups = [("all", found.total.as_slice()), ("writer", &found.writers[..]), ("reviewer", &found.reviewers[..])];
    let row = |group: &str, row: &api::Activity| {
        let counts = [row.checks, row.accepted, row.revise, row.rejected, row.orders_decided, row.revision_rounds];
        let names = [from.as_str(), to.as_str(), group, row.name.as_str()].map(str::to_owned);
        let median = row.median_seconds_to_verdict.map(|seconds| seconds.to_string()).unwrap_or_default();
        Vec::from_iter(names.into_iter().chain(counts.map(|count| count.to_string())).chain([median]))
    };
    let rows = groups.into_iter().flat_map(|(group, rows)| rows.iter().map(move |one| row(group, one)));
    let name = format!("attachment; filename=\"checks-{from}-to-{to}.csv\"");
    Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()), (CONTENT_DISPOSITION, name)], csv_table(&COLUMNS, rows))
        .into_response())
}
