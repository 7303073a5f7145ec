//! Who did what and when, newest first.

use axum::response::Response;
use maud::html;

use super::PAGE_SIZE;
use crate::api;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::server::console::visit::Visit;
use crate::server::console::{layout, links};

pub fn show(visit: &mut Visit) -> Result<Response> {
    let [caller, order, page] = ["caller", "order", "page"].map(|name| visit.field(name));
    let request = api::ListHistoryRequest {
        caller: caller.into(),
        order_id: order.into(),
        page_size: PAGE_SIZE,
        page_token: page.into(),
        ..Default::default()
    };
    let found = visit.corpus().list_history(request, &visit.task)?;
    let pager = layout::pager("/history", &[("caller", caller), ("order", order)], page, &found.next_page_token);
    let content = html! {
        (layout::heading("History", "Who did what, newest first. It holds no text and no file names."))
        form.narrowing role="search" action="/history" {
            label { "Signed in as" input name="caller" value=(caller); }
            label { "Order" input name="order" value=(order); }
            button.primary { "Show" }
        }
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
                                strong { (wording::deed(entry.action())) }
                                @if !entry.detail.is_empty() { ": " (visible(&entry.detail)) }
                                p.facts {
                                    (layout::parties(&entry.order_id, ""))
                                    @if !entry.job_id.is_empty() { span { a href=(links::job(&entry.job_id)) { "Report" } } }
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
