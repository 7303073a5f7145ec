//! Searches the archive's text, and its orders, writers and paths.

use axum::response::Response;
use maud::{Markup, html};

use super::{link, list, particulars, tabbed, unreadable};
use crate::api;
use crate::archive::store::names::Kind;
use crate::check::report::{visible, wording};
use crate::error::{Reason, Result};
use crate::model::numerals::count;
use crate::server::console::layout;
use crate::server::console::links::{self, address};
use crate::server::console::pages::{PAGE_SIZE, naming};
use crate::server::console::visit::Visit;

const HITS: u32 = 20;
/// Documents whose path fits are listed above the hits, and must not push those out of sight.
const PATHS: usize = 8;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (query, page) = (visit.field("q"), visit.field("page"));
    let named = if query.is_empty() || !page.is_empty() { None } else { named(visit, query)? };
    let results = match find(visit, query, page, named.is_some()) {
        Err(error) if error.reason == Reason::InvalidArgument => {
            layout::empty("That search cannot be run", html! { (wording::plain(&error)) })
        }
        results => results?,
    };
    let content = html! {
        form.search role="search" action="/archive" {
            input type="search" name="q" value=(query) aria-label="Search the archive" data-suggest="any"
                placeholder="Words, \"an exact phrase\", an order, a writer or a path";
            button.primary { "Search" }
        }
        @if let Some(named) = named { (named) }
        (results)
    };
    tabbed(visit, "/archive", content)
}

/// The orders, the writers, the documents and the unreadable files that go by this name.
fn named(visit: &Visit, query: &str) -> Result<Option<Markup>> {
    let ids =
        |kind| naming::candidates(visit, kind, query).map(|found| Vec::from_iter(found.all().into_iter().take(PATHS)));
    let (orders, writers, failed) = (ids(Kind::Order)?, ids(Kind::Author)?, visit.corpus().failed_files_named(query)?);
    let mut documents = Vec::from_iter(visit.corpus().store.read()?.find(query)?.into_iter().map(|found| found.0));
    if documents.is_empty() && query.contains(['/', '\\']) {
        let filter = api::DocumentFilter { path_prefix: query.replace('\\', "/"), ..Default::default() };
        documents = list(visit, filter, PATHS as u32, "")?.documents;
    }
    let is_known = !(orders.is_empty() && writers.is_empty() && documents.is_empty());
    Ok((is_known || !failed.is_empty()).then(|| {
        html! {
            @if is_known {
                ul.card.list.named {
                    @for order in &orders { li { a.name href=(links::order(order)) { "Order " (visible(order)) } } }
                    @for writer in &writers { li { a.name href=(links::writer(writer)) { "Author " (visible(writer)) } } }
                    @for document in documents.iter().take(PATHS) { li { (link(document)) (particulars(document)) } }
                }
            }
            (unreadable(&failed))
        }
    }))
}

/// The documents whose text fits a query, or all of them if there is none.
fn find(visit: &Visit, query: &str, page: &str, is_a_name: bool) -> Result<Markup> {
    let found = if query.is_empty() {
        let listed = list(visit, api::DocumentFilter::default(), PAGE_SIZE, page)?;
        let hits = listed
            .documents
            .into_iter()
            .map(|document| api::SearchHit { document: Some(document), ..Default::default() });
        api::SearchDocumentsResponse {
            hits: hits.collect(),
            next_page_token: listed.next_page_token,
            ..Default::default()
        }
    } else {
        let request =
            api::SearchDocumentsRequest { query: query.into(), page_size: HITS, page_token: page.into(), filter: None };
        visit.corpus().search_documents(request, &visit.task)?
    };
    let pager = layout::pager("/archive", &[("q", query)], page, &found.next_page_token);
    Ok(html! {
        @if !found.hits.is_empty() {
            div.listing { p.hint.tally { @if !query.is_empty() { "Found in " @if found.total_is_upper_bound { "at most " } (count(found.total_texts, "distinct text")) "." } } (pager) }
            ul.card.list { @for hit in &found.hits { li { (entry(hit, query, page)) } } }
        } @else if query.is_empty() {
            (layout::empty("The archive is empty", html! { "Ask your operator to add the past orders." }))
        } @else if !is_a_name {
            (layout::empty("No document fits", html! { "A document must hold every word. Try fewer words, or no quotation marks." }))
        }
        (pager)
    })
}

fn entry(hit: &api::SearchHit, query: &str, page: &str) -> Markup {
    let Some(document) = &hit.document else { return html! {} };
    let place = hit.place.map(|span| format!("{}-{}", span.start, span.end)).unwrap_or_default();
    let target = address("/archive/document", &[("id", &document.id), ("place", &place), ("q", query), ("page", page)]);
    let found = |at: u32| hit.highlights.iter().any(|span| (span.start..span.end).contains(&at));
    let text: Vec<(bool, char)> = (0..).zip(hit.snippet.chars()).map(|(at, c)| (found(at), c)).collect();
    html! {
        a.name href=(target) { (visible(wording::document_name(Some(document)))) }
        (particulars(document))
        @if !text.is_empty() {
            p.snippet dir="auto" {
                @for run in text.chunk_by(|a, b| a.0 == b.0) {
                    @let words: String = run.iter().map(|(_, c)| c).collect();
                    @if matches!(run, [(true, _), ..]) { mark { (words) } } @else { (words) }
                }
            }
        }
    }
}
