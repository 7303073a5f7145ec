//! Names a source document, with its order and writer. The console's script turns these names into links.

use maud::{Markup, html};

use super::visible;
use crate::api;
use crate::check::report::wording;

/// A document's name. A web page's is a link, and `place` is where the console opens any other.
pub fn link(document: Option<&api::Document>, place: Option<api::Span>) -> Markup {
    let name = visible(wording::document_name(document));
    let is_web = |url: &&str| url.starts_with("https://") || url.starts_with("http://");
    let stored = document.filter(|d| matches!(d.origin(), api::Origin::File | api::Origin::Upload));
    let stored = stored.filter(|document| !document.content_hash.is_empty());
    let place = stored.and(place).map(|span| format!("{}-{}", span.start, span.end));
    html! {
        @if let Some(url) = document.map(|d| d.url.as_str()).filter(is_web) {
            a.name href=(url) rel="noreferrer noopener" target="_blank" { (name) }
        } @else {
            a.name data-document=[stored.map(|d| &d.id)] data-version=[stored.map(|d| &d.content_hash)] data-place=[place] { (name) }
        }
    }
}

pub fn order_and_author(order: &str, author: &str) -> Markup {
    html! {
        @if !order.is_empty() { span { a data-order=(order) { "Order " (visible(order)) } } }
        @if !author.is_empty() { span { a data-writer=(author) { "Author " (visible(author)) } } }
    }
}

pub fn particulars(document: Option<&api::Document>) -> Markup {
    let (order, author) = wording::parties(document);
    html! { (order_and_author(order, author)) @for fact in wording::circumstances(document) { span.name { (visible(&fact)) } } }
}

pub fn facts(source: &api::Source, page: u32) -> Markup {
    html! {
        p.facts {
            (particulars(source.document.as_ref()))
            @if page > 0 { span { "Page " (page) } }
            @for relation in wording::relations(source) { span.relation { (relation) } }
        }
    }
}
