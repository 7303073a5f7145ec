//! The files that could not be read, and the button that reads them again.

use axum::response::Response;
use maud::html;

use super::tabbed;
use crate::api;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::model::numerals::count;
use crate::server::console::layout;
use crate::server::console::links::{address, redirect};
use crate::server::console::pages::PAGE_SIZE;
use crate::server::console::visit::Visit;

const PATH: &str = "/archive/failed";

pub fn show(visit: &mut Visit) -> Result<Response> {
    let page = visit.field("page");
    let request = api::ListFailedFilesRequest { page_size: PAGE_SIZE, page_token: page.into() };
    let found = visit.corpus().list_failed_files(request, &visit.task)?;
    let pager = layout::pager(PATH, &[], page, &found.next_page_token);
    let content = html! {
        @if !visit.field("mended").is_empty() {
            p.notice.retried role="status" { "Read again. " (count(visit.number("mended")?, "file")) " left this list, and " (count(visit.number("added")?, "document")) " entered the archive." }
        }
        @if found.files.is_empty() {
            (layout::empty("No failed files", html! { "Every document that was offered could be read." }))
        } @else {
            div.listing {
                p.hint { "These files could not be read. Replace a file, or save it in another format in the same folder. Then read them again." }
                form method="post" action=(PATH) { button #retry data-busy="Reading…" { "Read again" } }
                (pager)
            }
            div.card.table.rows { table {
                thead { tr { th { "File" } th { "Why" } th.figure { "Last tried" } } }
                tbody {
                    @for file in &found.files {
                        tr {
                            td.lead.name { strong { (visible(&file.path)) } p.hint { (visible(&file.root)) } }
                            td.lead {
                                @if let Some(error) = &file.error { (wording::problem(&file.path, error)) }
                                p.hint { @if file.earlier_text_matches { "Its earlier text still matches." } @else { "Nothing can match it." } }
                            }
                            td.figure.hint { (layout::moment(file.attempt_time.as_ref())) }
                        }
                    }
                }
            } }
        }
        (pager)
    };
    tabbed(visit, PATH, content)
}

pub fn retry(visit: &mut Visit) -> Result<Response> {
    let before = visit.status()?;
    visit.corpus().retry_failed_files(api::RetryFailedFilesRequest {}, &visit.task, &|_| {})?;
    let after = visit.status()?;
    let mended = before.failed_files.saturating_sub(after.failed_files).to_string();
    let added = after.documents.saturating_sub(before.documents).to_string();
    Ok(redirect(&address(PATH, &[("mended", &mended), ("added", &added)])))
}
