//! The texts that every check ignores, and the passages that a person may want to add to them.

use axum::response::Response;
use maud::html;

use super::tabbed;
use crate::api;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::{address, redirect};
use crate::server::console::pages::PAGE_SIZE;
use crate::server::console::visit::Visit;
use crate::server::service::Method;

const PATH: &str = "/archive/ignored";

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (page, may_write) = (visit.field("page"), visit.may(Method::IgnoreText));
    let request =
        api::ListIgnoredTextsRequest { page_size: PAGE_SIZE, page_token: page.into(), suggest: page.is_empty() };
    let found = visit.corpus().list_ignored_texts(request, &visit.task)?;
    let content = html! {
        p.hint { "No check counts these texts. A stored report changes only when it is checked again." }
        @if found.texts.is_empty() {
            (layout::empty("Nothing is ignored", html! { "Choose “Always ignore this text” at a report’s passage, or take a suggestion." }))
        } @else {
            ul #ignored .card.list {
                @for ignored in &found.texts {
                    li {
                        p.snippet.name dir="auto" { (visible(&ignored.text)) }
                        div.listing {
                            p.hint.name { "Added by " (visible(&wording::person(&ignored.on_behalf_of, &ignored.caller))) ", " (layout::moment(ignored.create_time.as_ref())) }
                            @if may_write {
                                form method="post" action=(address("/archive/ignored/undo", &[("id", &ignored.document_id)])) { button.undo { "Undo" } }
                            }
                        }
                    }
                }
            }
        }
        (layout::pager(PATH, &[], page, &found.next_page_token))
        @if !found.suggestions.is_empty() {
            div.section { h2 { "Passages that many orders hold" } p.hint { "They count until you say otherwise. A recycled paragraph would be here too." } }
            ul #suggested .card.list {
                @for passage in &found.suggestions {
                    li {
                        p.snippet.name dir="auto" { (visible(&passage.text)) }
                        div.listing {
                            p.hint { "In " (number(passage.orders)) " of the latest " (count(found.orders_read, "order")) }
                            @if may_write {
                                form method="post" action=(PATH) {
                                    input type="hidden" name="text" value=(passage.text);
                                    button.ignore { "Always ignore this text" }
                                }
                            }
                        }
                    }
                }
            }
        }
    };
    tabbed(visit, PATH, content)
}

pub fn add(visit: &mut Visit) -> Result<Response> {
    let request = api::IgnoreTextRequest { text: visit.field("text").replace("\r\n", "\n") };
    visit.corpus().ignore_text(request, &visit.task).map(|_| redirect(PATH))
}

pub fn undo(visit: &mut Visit) -> Result<Response> {
    let request = api::UnignoreTextRequest { document_id: visit.field("id").to_owned() };
    visit.corpus().unignore_text(request, &visit.task).map(|_| redirect(PATH))
}
