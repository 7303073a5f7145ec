//! The archive's pages, and the frame of tabs that its lists share.

pub mod compare;
pub mod document;
pub mod duplicates;
pub mod failed;
pub mod ignored;
pub mod order;
pub mod reuse;
pub mod search;
pub mod ties;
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

const TABS: [(&str, &str, Method); 5] = [
    ("/archive", "Documents", Method::SearchDocuments),
    ("/archive/writers", "Writers", Method::ListWriters),
    ("/archive/ignored", "Ignored texts", Method::ListIgnoredTexts),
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

/// Any reviewer sees these beside the documents of an order or a search, since nothing can match them.
fn unreadable(files: &[api::FileProblem]) -> Markup {
    const MOST: usize = 50;
    html! {
        @if !files.is_empty() {
            ul.card.list.unreadable {
                @for file in files.iter().take(MOST) {
                    li {
                        strong.name { (visible(&file.path)) } " " span.tag.bad { "Could not be read" }
                        p.hint {
                            @if let Some(error) = &file.error { (wording::problem(&file.path, error)) " " }
                            @if file.earlier_text_matches { "Its earlier text still matches." } @else { "Nothing can match it." }
                        }
                    }
                }
                @if files.len() > MOST { li.hint { "And " (number(files.len() - MOST)) " more." } }
            }
        }
    }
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
