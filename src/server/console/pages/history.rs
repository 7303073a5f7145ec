//! Who did what and when, newest first.

use axum::response::Response;
use maud::{Markup, html};

use super::PAGE_SIZE;
use super::naming::Named;
use crate::api;
use crate::archive::store::names::Kind;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::server::console::visit::Visit;
use crate::server::console::{layout, links};

pub fn show(visit: &mut Visit) -> Result<Response> {
    let [caller, order, page] = ["caller", "order", "page"].map(|name| visit.field(name));
    let (who, which) = (Named::of(visit, Kind::Person, caller)?, Named::of(visit, Kind::Order, order)?);
    let request = api::ListHistoryRequest {
        caller: who.id.clone(),
        order_id: which.id.clone(),
        page_size: PAGE_SIZE,
        page_token: page.into(),
        ..Default::default()
    };
    let found = visit.corpus().list_history(request, &visit.task)?;
    let pager = layout::pager("/history", &[("caller", caller), ("order", order)], page, &found.next_page_token);
    let content = html! {
        (layout::heading("History", "Who did what, newest first. The record itself holds no text and no file names."))
        form.narrowing role="search" action="/history" {
            label { "Who" input name="caller" value=(caller) data-suggest="person"; }
            label { "Order" input name="order" value=(order) data-suggest="order"; }
            button.primary { "Show" }
        }
        (who.offer(|caller| links::address("/history", &[("caller", caller), ("order", order)])))
        (which.offer(|order| links::address("/history", &[("caller", caller), ("order", order)])))
        (pager)
        @if found.entries.is_empty() {
            (layout::empty("Nothing is recorded", html! { "Verdicts, downloads, changes and erasures appear here." }))
        } @else {
            div.card.table.rows { table {
                thead { tr { th { "What" } th { "Who" } th.figure { "When" } } }
                tbody {
                    @for entry in &found.entries {
                        tr {
                            td.lead {
                                (deed(entry))
                                p.facts {
                                    (layout::parties(&entry.order_id, ""))
                                    @if !entry.job_id.is_empty() { span { (report(visit, entry)) } }
                                    @if !entry.document_id.is_empty() { span { a href=(links::document(&entry.document_id)) { "Document " (entry.document_id) } } }
                                }
                            }
                            td.name { (visible(&wording::person(&entry.on_behalf_of, &entry.caller))) }
                            td.figure.hint { (layout::moment(entry.time.as_ref())) }
                        }
                    }
                }
            } }
        }
        (pager)
    };
    visit.page("History", content)
}

fn deed(entry: &api::HistoryEntry) -> Markup {
    let verdict = api::Verdict::from_str_name(&format!("VERDICT_{}", entry.detail.to_uppercase()));
    let (name, detail) = match (entry.action(), verdict) {
        // Earlier releases recorded a note this way.
        (api::Action::Verdict, Some(api::Verdict::Unspecified)) => (wording::deed(api::Action::Note), ""),
        (api::Action::Verdict, Some(verdict)) => (wording::deed(entry.action()), wording::verdict(verdict)),
        (api::Action::Verdict, None) => ("Took a verdict back", ""),
        (action, _) => (wording::deed(action), entry.detail.as_str()),
    };
    html! { strong { (name) } @if !detail.is_empty() { ": " (visible(detail)) } }
}

/// A member of an archive is named for as long as its job is kept.
fn report(visit: &Visit, entry: &api::HistoryEntry) -> Markup {
    let Some(member) = entry.member else { return html! { a href=(links::job(&entry.job_id)) { "Report" } } };
    let reports = visit.jobs().and_then(|jobs| jobs.job(&entry.job_id)).map(|job| job.reports).unwrap_or_default();
    html! {
        a href=(links::address(&links::job(&entry.job_id), &[("member", &member.to_string())])) {
            "Report " (member + 1)
            @if let Some(report) = reports.iter().find(|report| report.member == member) { ": " (visible(&report.name)) }
        }
    }
}
