//! The work list, and the summary of a batch that has just been sent.

use axum::response::Response;
use maud::{Markup, html};

use super::selection::{Choices, OUTCOMES, SHOW, SORTS, Selection};
use super::{PAGE_SIZE, rows};
use crate::error::{Error, Result};
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::address;
use crate::server::console::visit::Visit;

/// More ids than this do not fit an address that every proxy passes on.
const BATCH: usize = 200;
const LATEST: u32 = 10;

pub fn list(visit: &mut Visit) -> Result<Response> {
    let (jobs, page) = (visit.jobs()?, visit.field("page"));
    let (selection, candidates) = Selection::parse(&visit.query).resolved(visit)?;
    let found = jobs.list_jobs(selection.request(PAGE_SIZE, page), &visit.task)?;
    let total = |show| Ok(jobs.list_jobs(selection.showing(show).request(1, ""), &visit.task)?.total_reports);
    let totals = SHOW.iter().map(|(show, _)| total(show)).collect::<Result<Vec<_>>>()?;
    let (rows, (queued, running)) = (selection.rows(&found.jobs), jobs.counts());
    let pager = layout::pager("/reports", &selection.fields(), page, &found.next_page_token);
    let content = html! {
        (layout::heading("Reports", "Every check from this console or the order system’s queue."))
        (filters(&selection))
        (candidates)
        (super::accepting::form(visit, &selection, &rows)?)
        div #live data-live[queued + running > 0] {
            nav.tabs aria-label="Verdicts" {
                @for ((show, name), total) in SHOW.iter().zip(&totals) {
                    a id={ "show-" (show) } href=(selection.showing(show).address()) aria-current=[(*show == selection.get("show")).then_some("page")] {
                        (name) " " span.tag { (number(*total)) }
                    }
                }
            }
            @if queued + running > 0 { p.notice { a href="/queue" { (count(queued + running, "check")) } " not finished yet." } }
            @if !rows.is_empty() {
                div.listing { p.hint.tally { @if !found.next_page_token.is_empty() || !page.is_empty() { "On this page, " } @else if rows.len() != found.jobs.len() { "In " (count(found.total, "check")) ", " } (rows::tally(&rows)) } (pager) }
                (rows::table_with(&rows, &selection.query(), super::accepting::tick))
            } @else {
                (nothing(&selection, total("all")?))
            }
            (pager)
        }
    };
    visit.page("Reports", content)
}

fn nothing(selection: &Selection, among_all: u32) -> Markup {
    let all =
        html! { a href=(selection.showing("all").address()) { "See " (count(among_all, "report")) " under All" } "." };
    match (selection.is_narrowed(), among_all) {
        (false, 0) => layout::empty(
            "No reports yet",
            html! { a href="/" { "Check a document" } ", and its report will be kept here." },
        ),
        (false, _) if selection.get("show") == "awaiting" => layout::empty("Nothing awaits a verdict", all),
        (_, 1..) if selection.get("show") != "all" => layout::empty("No report fits here", all),
        _ => layout::empty("No report fits", html! { "Try part of the file’s name, or fewer filters." }),
    }
}

fn filters(selection: &Selection) -> Markup {
    let choose = |label: &str, name: &str, choices: Choices| {
        html! {
            label { (label) select name=(name) {
                @for (value, text) in choices { option value=(value) selected[*value == selection.get(name)] { (text) } }
            } }
        }
    };
    html! {
        form.narrowing role="search" action="/reports" {
            input type="hidden" name="show" value=(selection.get("show"));
            label.wide { "Search" input type="search" name="q" value=(selection.get("q")) placeholder="File name, order, author or note"; }
            label { "Order" input name="order" value=(selection.get("order")) data-suggest="order"; }
            label { "Author" input name="author" value=(selection.get("author")) data-suggest="author"; }
            (choose("Result", "outcome", OUTCOMES))
            label { "Score from, %" input type="number" name="least" min="0" max="100" step="any" value=(selection.get("least")); }
            label { "Score to, %" input type="number" name="most" min="0" max="100" step="any" value=(selection.get("most")); }
            label { "Sent from" input type="date" name="from" value=(selection.get("from")); }
            label { "Sent until" input type="date" name="to" value=(selection.get("to")); }
            (choose("Sort", "sort", SORTS))
            label.inline { input type="checkbox" name="warned" checked[!selection.get("warned").is_empty()]; "With a warning" }
            button.primary { "Show" }
        }
    }
}

pub fn batch(visit: &mut Visit) -> Result<Response> {
    let ids = Vec::from_iter(visit.field("jobs").split_whitespace());
    if !(1..=BATCH).contains(&ids.len()) {
        return Err(Error::invalid("this is not the address of a batch; find its checks under Reports"));
    }
    let jobs = ids.iter().map(|id| visit.jobs()?.job(id)).collect::<Result<Vec<_>>>()?;
    let (mut rows, unfinished) = (rows::of(&jobs), jobs.iter().any(|job| job.end_time.is_none()));
    if !unfinished {
        rows.sort_by(|a, b| b.similarity().total_cmp(&a.similarity()));
    }
    let content = html! {
        div.actions { a href="/reports" { "← Reports" } a.button href="/" { "Check more" } }
        div #live data-live[unfinished] {
            header.heading { h1 { @if unfinished { "Checking the batch…" } @else { "The batch is checked" } } p.purpose.tally role="status" { (rows::tally(&rows)) } }
            (rows::table(&rows, ""))
        }
    };
    visit.page("Batch", content)
}

/// The newest reports of one order or author, for their page. `whose` is that filter of the work list.
pub fn latest(visit: &Visit, whose: (&str, &str)) -> Result<Markup> {
    let selection = Selection::parse(address("", &[whose]).trim_start_matches('?'));
    let found = visit.jobs()?.list_jobs(selection.request(LATEST, ""), &visit.task)?;
    Ok(html! {
        div.section {
            h2 { "Reports" }
            @if found.total > LATEST { a href=(selection.address()) { "All " (number(found.total)) } }
        }
        @if found.jobs.is_empty() { p.hint { "None is kept." } } @else { (rows::table(&rows::of(&found.jobs), &selection.query())) }
    })
}
