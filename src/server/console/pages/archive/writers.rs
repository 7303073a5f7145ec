//! The writers ranked by reuse, and one writer's page with their reuse by month.

use axum::response::Response;
use maud::{Markup, html};

use super::{link, list, particulars, reuse, tabbed};
use crate::api::list_reuse_request::Subject;
use crate::api::{self, share};
use crate::archive::store::names::Kind;
use crate::background::figures::Updating;
use crate::check::report::{visible, wording};
use crate::error::{Error, Result};
use crate::model::numerals::{count, number};
use crate::server::console::layout;
use crate::server::console::links::{self, redirect};
use crate::server::console::pages::naming::Named;
use crate::server::console::pages::{PAGE_SIZE, reports, rows};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

const PATH: &str = "/archive/writers";

pub fn ranking(visit: &mut Visit) -> Result<Response> {
    let page = visit.field("page");
    let request = api::ListWritersRequest { page_size: PAGE_SIZE, page_token: page.into(), ..Default::default() };
    let found = visit.corpus().list_writers(request, &visit.task)?;
    let pager = layout::pager(PATH, &[], page, &found.next_page_token);
    let content = html! {
        (unchecked(visit, found.unchecked_documents, "")?)
        @if found.writers.is_empty() {
            (layout::empty("No figures yet", html! { "A writer appears here once their documents in the archive have been compared with older ones." }))
        } @else {
            div.listing { p.hint { "The most reused words first. An order counts once, and dismissed passages do not count." } (pager) }
            div.card.table.rows { table {
                thead { tr { th { "Writer" } th { "Reused" } th.figure { "Words from own orders" } th.figure { "Words from colleagues" } th.figure { "Orders with reuse" } } }
                tbody {
                    @for writer in &found.writers {
                        tr {
                            td.lead {
                                @if writer.author_id.is_empty() { "No writer named" }
                                @else { a.name href=(links::writer(&writer.author_id)) { (visible(&writer.author_id)) } }
                            }
                            td { (rows::gauge(share(writer.own_words + writer.colleague_words, writer.counted_words))) }
                            td.figure data-label="From own orders" { (number(writer.own_words)) }
                            td.figure data-label="From colleagues" { (number(writer.colleague_words)) }
                            td.figure data-label="Orders" { (number(writer.orders_with_reuse)) " of " (number(writer.orders)) }
                        }
                    }
                }
            } }
        }
        (pager)
    };
    tabbed(visit, PATH, content)
}

/// What the figures lack, or how far their update has come. `writer` is the one whose page this is.
fn unchecked(visit: &Visit, documents: u32, writer: &str) -> Result<Markup> {
    let state = visit.figures()?.state();
    Ok(html! {
        @if let Updating::Running(progress) = &state {
            // The whole page is loaded again once this part has gone.
            div #live .notice data-live role="status" {
                "Bringing the figures up to date: " (number(progress.done)) " of " (count(if progress.total > 0 { progress.total } else { documents }, "document")) "."
                progress max=(progress.total.max(1)) value=(progress.done) aria-label="Documents compared" {}
            }
        } @else if documents > 0 {
            @if let Updating::Failed(error) = &state { p.notice.bad { strong { "The last update failed." } " " (wording::plain(error)) } }
            div.notice.warn.listing {
                p { "Not yet in these figures, or changed since: " (count(documents, "document")) "." }
                @if visit.may(Method::UpdateWriters) {
                    form method="post" action=(links::address(PATH, &[("writer", writer)])) { button #update { "Bring them up to date" } }
                } @else {
                    p { "Your operator can bring them up to date." }
                }
            }
        }
    })
}

pub fn update(visit: &mut Visit) -> Result<Response> {
    visit.figures()?.update();
    Ok(redirect(&if visit.field("writer").is_empty() { PATH.to_owned() } else { links::writer(visit.field("writer")) }))
}

/// The writer's orders with reuse, worst first.
fn evidence(visit: &Visit, id: &str) -> Result<Markup> {
    let page = visit.field("worst");
    let found = reuse::list(visit, Subject::AuthorId(id.to_owned()), page)?;
    let further = |page: &str| links::address("/archive/writer", &[("id", id), ("worst", page)]);
    Ok(html! {
        @if !found.texts.is_empty() {
            div.section {
                h2 { "Orders with reuse" }
                nav.pager aria-label="Orders with reuse" {
                    @if !page.is_empty() { a.button href=(further("")) { "The worst" } }
                    @if !found.next_page_token.is_empty() { a.button href=(further(&found.next_page_token)) { "Further orders" } }
                }
            }
            (reuse::table(&found.texts, "Order", |text| html! {
                @if text.order_id.is_empty() { "No order named" }
                @else { a.name href=(links::order(&text.order_id)) { "Order " (visible(&text.order_id)) } }
            }))
        }
    })
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (id, page) = (visit.field("id"), visit.field("page"));
    if id.is_empty() {
        return Err(Error::invalid("no writer is named; choose one under Writers"));
    }
    let named = Named::of(visit, Kind::Author, id)?;
    let id = named.id.as_str();
    let request = api::ListWritersRequest { author_id: id.to_owned(), ..Default::default() };
    let figures = visit.corpus().list_writers(request, &visit.task)?;
    let found =
        list(visit, api::DocumentFilter { author_ids: vec![id.to_owned()], ..Default::default() }, PAGE_SIZE, page)?;
    let pager = layout::pager("/archive/writer", &[("id", id)], page, &found.next_page_token);
    let content = html! {
        div.actions { a href=(PATH) { "← Writers" } }
        header.heading { h1 { "Author " (visible(id)) } }
        (named.offer(links::writer))
        (unchecked(visit, figures.unchecked_documents, id)?)
        @if let Some(writer) = figures.writers.first() { (totals(writer)) (evidence(visit, id)?) (by_month(&writer.months)) }
        (reports::latest(visit, ("author", id))?)
        div.section { h2 { "Documents" } (pager) }
        @if found.documents.is_empty() { p.hint { "The archive holds no document of this writer." } } @else {
            ul.card.list { @for document in &found.documents { li { (link(document)) (particulars(document)) } } }
        }
        (pager)
    };
    visit.page(&format!("Author {id}"), content)
}

fn totals(writer: &api::Writer) -> Markup {
    html! {
        dl.card.figures {
            div { dt { "Orders" } dd { (number(writer.orders)) } }
            div { dt { "With reuse" } dd { (number(writer.orders_with_reuse)) } }
            div { dt { "From own orders" } dd { (wording::percent(share(writer.own_words, writer.counted_words))) } }
            div { dt { "From colleagues" } dd { (wording::percent(share(writer.colleague_words, writer.counted_words))) } }
        }
        @if writer.orders_unclear > 0 { p.notice { "In " (count(writer.orders_unclear, "order")) ", it cannot be told whose text came first. That text is in no figure." } }
        @if writer.orders_incomplete > 0 { p.notice.warn { (count(writer.orders_incomplete, "order")) " could not be checked in full." } }
    }
}

/// A table of bars, which reads as well aloud and in a narrow window. A full bar is all of a month's words.
fn by_month(months: &[api::WriterMonth]) -> Markup {
    html! {
        div.section {
            h2 { "Reuse by month" }
            p.hint.legend { span.own { "From own orders" } " " span.colleagues { "From colleagues" } }
        }
        div.card.table.months { table {
            thead { tr { th { "Month" } th { "Reused" } th.figure { "Share" } th.figure { "Orders" } } }
            tbody {
                @for month in months {
                    @let [own, colleagues] = [month.own_words, month.colleague_words].map(|words| share(words, month.counted_words));
                    tr {
                        th scope="row" { (month.month) }
                        td {
                            svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img"
                                aria-label={ (wording::percent(own)) " own, " (wording::percent(colleagues)) " from colleagues" } {
                                rect.own height="1" width=(own) {}
                                rect.colleagues height="1" x=(own) width=(colleagues) {}
                            }
                        }
                        td.figure { (wording::percent(own + colleagues)) }
                        td.figure { (number(month.orders)) }
                    }
                }
            }
        } }
    }
}
