//! The archive: search, one document's text, the clusters of near copies, and the files that failed.

use axum::response::Response;
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::api;
use crate::check::report::{prose, visible, wording};
use crate::error::{Reason, Result};
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::address;
use crate::server::console::visit::Visit;

const TABS: [(&str, &str); 3] =
    [("/archive", "Documents"), ("/archive/duplicates", "Near duplicates"), ("/archive/failed", "Failed files")];
const HITS: u32 = 20;
/// A cluster's further documents are folded away.
const CLUSTER_PREVIEW: usize = 5;

fn tabbed(visit: &Visit, (path, title): (&str, &str), content: Markup) -> Result<Response> {
    let status = visit.status()?;
    let content = html! {
        (layout::heading("Archive", &format!("What every check is compared with: {}.", count(status.documents, "document"))))
        nav.tabs aria-label="Archive" {
            @for tab in TABS {
                a href=(tab.0) aria-current=[(tab.0 == path).then_some("page")] {
                    (tab.1)
                    @if tab == TABS[2] && status.failed_files > 0 { " " span.tag.bad { (number(status.failed_files)) } }
                }
            }
        }
        (content)
    };
    visit.page(title, content)
}

pub fn link(document: &api::Document) -> Markup {
    html! {
        a.name href=(address("/archive/document", &[("id", &document.id)])) { (visible(wording::document_name(Some(document)))) }
    }
}

fn particulars(document: &api::Document) -> Markup {
    let mut facts = wording::document_facts(Some(document));
    facts.push(count(document.words, "word"));
    facts.extend(document.partial.then(|| "Only partly readable".to_owned()));
    facts.extend(document.missing.then(|| "Its file is gone".to_owned()));
    layout::facts(&facts)
}

pub fn search(visit: &mut Visit) -> Result<Response> {
    let (query, page) = (visit.field("q"), visit.field("page"));
    let results = match find(visit, query, page) {
        Err(error) if error.reason == Reason::InvalidArgument => {
            layout::empty("That search cannot be run", html! { (layout::sentence(&error.message)) })
        }
        results => results?,
    };
    let content = html! {
        (layout::search_box("/archive", query, "Words, \"an exact phrase\" or -a word to leave out"))
        (results)
    };
    tabbed(visit, TABS[0], content)
}

/// The documents that fit a query, or all of them if there is none.
fn find(visit: &Visit, query: &str, page: &str) -> Result<Markup> {
    let page_token = page.to_owned();
    let (hits, next) = if query.is_empty() {
        let request = api::ListDocumentsRequest { page_size: PAGE_SIZE, page_token, ..Default::default() };
        let listed = visit.corpus().list_documents(request, &visit.task)?;
        let hit = |document| api::SearchHit { document: Some(document), ..Default::default() };
        (listed.documents.into_iter().map(hit).collect(), listed.next_page_token)
    } else {
        let request = api::SearchDocumentsRequest { query: query.into(), page_size: HITS, page_token, filter: None };
        let found = visit.corpus().search_documents(request, &visit.task)?;
        (found.hits, found.next_page_token)
    };
    Ok(html! {
        @if !hits.is_empty() {
            ul.card.list {
                @for hit in &hits {
                    li {
                        @if let Some(document) = &hit.document { (link(document)) (particulars(document)) }
                        @if !hit.snippet.is_empty() { p.snippet dir="auto" { (snippet(hit)) } }
                    }
                }
            }
        } @else if query.is_empty() {
            (layout::empty("The archive is empty", html! { "Your operator can add a folder of past orders with " code { "corpusd ingest" } "." }))
        } @else {
            (layout::empty("No document fits", html! { "A document must hold every word. Try fewer words, or no quotation marks." }))
        }
        (layout::pager("/archive", query, page, &next))
    })
}

fn snippet(hit: &api::SearchHit) -> Markup {
    let found = |at: u32| hit.highlights.iter().any(|span| (span.start..span.end).contains(&at));
    let text: Vec<(bool, char)> = (0..).zip(hit.snippet.chars()).map(|(at, c)| (found(at), c)).collect();
    html! {
        @for run in text.chunk_by(|a, b| a.0 == b.0) {
            @let words: String = run.iter().map(|(_, c)| c).collect();
            @if matches!(run, [(true, _), ..]) { mark { (words) } } @else { (words) }
        }
    }
}

pub fn document(visit: &mut Visit) -> Result<Response> {
    let request = api::GetDocumentRequest { id: visit.field("id").into(), include_text: true, ..Default::default() };
    let found = visit.corpus().get_document(request, &visit.task)?;
    let (document, extraction) = (found.document.unwrap_or_default(), found.extraction.unwrap_or_default());
    let name = wording::document_name(Some(&document));
    let labels = document.metadata.as_ref().map(|metadata| metadata.labels.join(", ")).unwrap_or_default();
    let format = document.format.to_uppercase();
    let details = [
        ("Format", &format),
        ("Labels", &labels),
        ("Folder", &document.root),
        ("Key", &document.key),
        ("Id", &document.id),
    ];
    let content = html! {
        div.actions {
            a href="/archive" { "← Archive" }
            a.button href=(address("/why", &[("document", &document.id)])) { "Why was this not found?" }
        }
        header.heading { h1 { (visible(name)) } (particulars(&document)) }
        @for flag in &extraction.flags { p.notice.warn { strong { (wording::flag(flag.kind())) "." } " " (flag.explanation) } }
        div.columns.document {
            section.card.text aria-label="The document’s text" { (prose(&extraction.text)) }
            aside.side { dl.card {
                dt { "Stored" } dd { (layout::moment(document.create_time.as_ref())) }
                @for (label, value) in details.iter().filter(|(_, value)| !value.is_empty()) { dt { (label) } dd.name { (visible(value)) } }
            } }
        }
    };
    visit.page(name, content)
}

pub fn duplicates(visit: &mut Visit) -> Result<Response> {
    let page = visit.field("page");
    let request = api::ListDuplicatesRequest { page_size: PAGE_SIZE, page_token: page.into(), ..Default::default() };
    let found = visit.corpus().list_duplicates(request, &visit.task)?;
    let rows = |documents: &[api::Document]| html! { ul { @for d in documents { li { (link(d)) (particulars(d)) } } } };
    let content = html! {
        @if found.clusters.is_empty() {
            (layout::empty("No near duplicates", html! { "Documents that are copies, or nearly copies, of each other would be grouped here." }))
        }
        div.clusters {
            @for cluster in &found.clusters {
                @let (first, rest) = cluster.documents.split_at(cluster.documents.len().min(CLUSTER_PREVIEW));
                section.card {
                    h2 {
                        (count(cluster.documents.len(), "document")) " "
                        span.tag { @if cluster.exact { "Identical" } @else { (wording::percent(cluster.similarity)) " alike or more" } }
                    }
                    (rows(first))
                    @if !rest.is_empty() { details { summary { (number(rest.len())) " more" } (rows(rest)) } }
                }
            }
        }
        (layout::pager(TABS[1].0, "", page, &found.next_page_token))
    };
    tabbed(visit, TABS[1], content)
}

pub fn failed(visit: &mut Visit) -> Result<Response> {
    let page = visit.field("page");
    let request = api::ListFailedFilesRequest { page_size: PAGE_SIZE, page_token: page.into() };
    let found = visit.corpus().list_failed_files(request, &visit.task)?;
    let content = html! {
        @if found.files.is_empty() {
            (layout::empty("No failed files", html! { "Every document that was offered could be read." }))
        } @else {
            p.purpose { "These files could not be read, so nothing can match them. Replace a file, and the next scan reads it again." }
            div.card.table.rows { table {
                thead { tr { th { "File" } th { "Why" } th.figure { "Last tried" } } }
                tbody {
                    @for file in &found.files {
                        tr {
                            td.lead.name { strong { (visible(&file.path)) } p.hint { (visible(&file.root)) } }
                            td.lead { @if let Some(error) = &file.error { (layout::sentence(&error.message)) } }
                            td.figure.hint { (layout::moment(file.attempt_time.as_ref())) }
                        }
                    }
                }
            } }
        }
        (layout::pager(TABS[2].0, "", page, &found.next_page_token))
    };
    tabbed(visit, TABS[2], content)
}
