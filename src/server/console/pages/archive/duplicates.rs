//! The clusters of near copies.

use axum::response::Response;
use maud::{Markup, html};

use super::{link, particulars, tabbed};
use crate::api;
use crate::check::report::wording;
use crate::error::Result;
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::address;
use crate::server::console::pages::PAGE_SIZE;
use crate::server::console::visit::Visit;

const PATH: &str = "/archive/duplicates";
/// A cluster's further documents are folded away.
const PREVIEW: usize = 5;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let page = visit.field("page");
    let request = api::ListDuplicatesRequest { page_size: PAGE_SIZE, page_token: page.into(), ..Default::default() };
    let found = visit.corpus().list_duplicates(request, &visit.task)?;
    let pager = layout::pager(PATH, &[], page, &found.next_page_token);
    let content = html! {
        @if found.clusters.is_empty() {
            (layout::empty("No near duplicates", html! { "Documents that are copies, or nearly copies, of each other would be grouped here." }))
        } @else {
            div.listing { p.hint { "Oldest first. In a chain of drafts, the first and the last can be far less alike than neighbours are." } (pager) }
        }
        div.clusters { @for group in &found.clusters { (cluster(group)) } }
        (pager)
    };
    tabbed(visit, PATH, content)
}

fn cluster(cluster: &api::DuplicateCluster) -> Markup {
    let (first, rest) = cluster.documents.split_at(cluster.documents.len().min(PREVIEW));
    let (size, alike) =
        (cluster.documents.len() + cluster.omitted_documents as usize, wording::percent(cluster.similarity));
    let rows = |documents: &[api::Document]| {
        html! {
            ul { @for document in documents { li {
                div { (link(document)) (particulars(document)) }
                @if document.id != cluster.id {
                    a.button.compare href=(address("/archive/compare", &[("left", &cluster.id), ("right", &document.id)]))
                        title="How it differs from the oldest" { "Compare" }
                }
            } } }
        }
    };
    html! {
        section.card {
            h2 {
                (count(size, "document")) " "
                span.tag {
                    @if cluster.exact { "Identical" } @else if size == 2 { (alike) " alike" } @else { "Each at least " (alike) " like one other" }
                }
            }
            (rows(first))
            @if !rest.is_empty() { details { summary { (number(rest.len())) " more" } (rows(rest)) } }
        }
    }
}
