//! The archive's pages, and the frame of tabs that its lists share.

pub mod document;
pub mod duplicates;
pub mod failed;
pub mod order;
pub mod search;
pub mod writers;

use axum::response::Response;
use maud::{Markup, html};

use crate::api;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::model::numerals::{count, number};
use crate::server::console::visit::Visit;
use crate::server::console::{layout, links};
use crate::server::service::Method;

const TABS: [(&str, &str, Method); 4] = [
    ("/archive", "Documents", Method::SearchDocuments),
    ("/archive/writers", "Writers", Method::ListWriters),
    ("/archive/duplicates", "Near duplicates", Method::ListDuplicates),
    ("/archive/failed", "Failed files", Method::ListFailedFiles),
];

fn tabbed(visit: &Visit, path: &str, content: Markup) -> Result<Response> {
    let status = visit.status()?;
    let content = html! {
        (layout::heading("Archive", &format!("What every check is compared with: {}.", count(status.documents, "document"))))
        nav.tabs aria-label="Archive" {
            @for (tab, name, method) in TABS.into_iter().filter(|tab| visit.may(tab.2)) {
                a href=(tab) aria-current=[(tab == path).then_some("page")] {
                    (name)
                    @if method == Method::ListFailedFiles && status.failed_files > 0 { " " span.tag.bad { (number(status.failed_files)) } }
                }
            }
        }
        (content)
    };
    visit.page(TABS.iter().find(|tab| tab.0 == path).map_or("Archive", |tab| tab.1), content)
}

pub fn link(document: &api::Document) -> Markup {
    html! { a.name href=(links::document(&document.id)) { (visible(wording::document_name(Some(document)))) } }
}

pub fn particulars(document: &api::Document) -> Markup {
    let (order, author) = wording::parties(Some(document));
    let mut facts = wording::circumstances(Some(document));
    facts.push(count(document.words, "word"));
    facts.extend(document.partial.then(|| "Only partly readable".to_owned()));
    facts.extend(document.missing.then(|| "Its file is gone".to_owned()));
    html! { p.facts { (layout::parties(order, author)) @for fact in facts { span { (fact) } } } }
}

fn list(visit: &Visit, filter: api::DocumentFilter, page_size: u32, page: &str) -> Result<api::ListDocumentsResponse> {
    let request = api::ListDocumentsRequest { filter: Some(filter), page_size, page_token: page.to_owned() };
    visit.corpus().list_documents(request, &visit.task)
}

/// A document with its text. The history records the reading.
fn read(visit: &Visit, id: &str) -> Result<(api::Document, api::Extraction)> {
    let request = api::GetDocumentRequest { id: id.to_owned(), include_text: true, ..Default::default() };
    let found = visit.corpus().get_document(request, &visit.task)?;
    Ok((found.document.unwrap_or_default(), found.extraction.unwrap_or_default()))
}
