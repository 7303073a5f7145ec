//! One stored document, opened at the passage or the search hit that led to it.

use std::ops::Range;

use axum::response::Response;
use maud::html;

use super::{particulars, read};
use crate::archive::search;
use crate::check::overlapping;
use crate::check::report::{paragraph_ranges, prose, visible, wording};
use crate::error::Result;
use crate::server::console::layout;
use crate::server::console::links::address;
use crate::server::console::visit::Visit;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (document, extraction) = read(visit, visit.field("id"))?;
    let name = wording::document_name(Some(&document));
    let has_changed = !["", document.content_hash.as_str()].contains(&visit.field("version"));
    let place = place(visit.field("place"), extraction.text.chars().count()).filter(|_| !has_changed);
    let searched = search::places(&extraction.text, visit.field("q")).unwrap_or_default();
    let start = place.as_ref().map_or(0, |place| place.start);
    let places = if searched.is_empty() { Vec::from_iter(place) } else { searched };
    // A place that crosses paragraphs has a mark in each.
    let paragraphs = paragraph_ranges(&Vec::from_iter(extraction.text.chars()));
    let marks_before =
        paragraphs.iter().flat_map(|own| overlapping(&places, own)).filter(|mark| mark.end <= start).count();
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
            a href=(address("/archive", &["q", "page"].map(|name| (name, visit.field(name))))) {
                @if visit.field("q").is_empty() { "← Archive" } @else { "← Back to the search" }
            }
            (super::reuse::check_button(&document.id)) (super::reuse::check_form())
            a.button href=(address("/why", &[("document", &document.id)])) { "Why was this not found?" }
        }
        header.heading { h1 { (visible(name)) } (particulars(&document)) }
        @if !visit.field("stored").is_empty() { p.notice.good { strong { "Stored." } " Later checks are compared with it." } }
        @if has_changed { p.notice.warn { "This document has changed since the check, so the passage cannot be marked." } }
        @for flag in &extraction.flags { p.notice.warn[flag.kind().is_warning()] { strong { (wording::flag(flag.kind())) "." } " " (wording::explanation(flag)) } }
        (super::reuse::section(visit, crate::api::list_reuse_request::Subject::DocumentId(document.id.clone()))?)
        div.columns.document {
            section.card.text.stored data-open-at-mark=(marks_before) aria-label="The document’s text" { (prose(&extraction.text, &places)) }
            aside.side { dl.card {
                dt { "Stored" } dd { (layout::moment(document.create_time.as_ref())) }
                @for (label, value) in details.iter().filter(|(_, value)| !value.is_empty()) { dt { (label) } dd.name { (visible(value)) } }
            } }
        }
    };
    visit.page(name, content)
}

/// "120-180", in code points.
fn place(text: &str, length: usize) -> Option<Range<usize>> {
    let (start, end) = text.split_once('-')?;
    Some(start.parse().ok()?..end.parse::<usize>().ok()?.min(length)).filter(|place| !place.is_empty())
}
