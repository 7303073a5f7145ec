//! The clusters of near copies, and any two documents side by side.

use axum::response::Response;
use maud::{Markup, html};

use super::{link, particulars, read, tabbed};
use crate::check::report::{prose, shared, wording};
use crate::check::{Comparison, Named, merged};
use crate::error::Result;
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::address;
use crate::server::console::pages::PAGE_SIZE;
use crate::server::console::visit::Visit;
use crate::{api, extract};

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
                        title="Side by side with the oldest" { "Compare" }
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

pub fn compare(visit: &mut Visit) -> Result<Response> {
    let (left, right) = (read(visit, visit.field("left"))?, read(visit, visit.field("right"))?);
    let content = html! {
        div.actions { a href=(PATH) { "← Near duplicates" } }
        (layout::heading("Side by side", "The wording that the two share is highlighted."))
        div.halves { (side(visit, &left, &right.1)?) (side(visit, &right, &left.1)?) }
    };
    visit.page("Side by side", content)
}

fn side(visit: &Visit, (document, own): &(api::Document, api::Extraction), other: &api::Extraction) -> Result<Markup> {
    let config = visit.corpus().config();
    let named = |text: &str| {
        extract::plain(text.to_owned(), &config.limits).map(|extracted| Named { name: String::new(), extracted })
    };
    let options = api::CheckOptions { include_text: true, ..Default::default() };
    let report = Comparison::new(named(&own.text)?, &[], &options, &config.matching)?.with(named(&other.text)?);
    let text = Vec::from_iter(report.text.chars());
    let passages = report.passages().chain(report.set_aside.iter().flat_map(|aside| &aside.passages));
    let places = merged(passages.flat_map(|passage| {
        shared(&text, 0, passage.submission.unwrap_or_default().range(), &passage.submission_differences)
    }));
    Ok(html! {
        section.card {
            h2 { (link(document)) }
            (particulars(document))
            p.hint { strong { (wording::percent(report.similarity)) } " of its checked words match the other." }
            div.text.stored { (prose(&report.text, &places)) }
        }
    })
}
