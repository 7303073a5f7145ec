//! What a reviewer can teach corpusd from a report: that two orders are one work, and that a text is boilerplate.

use std::collections::BTreeSet;

use axum::response::Response;
use maud::{Markup, html};

use super::link;
use crate::api;
use crate::check::report::{self, visible};
use crate::error::{Error, Result};
use crate::server::console::links::{self, redirect};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

const OFFERED_ORDERS: usize = 5;

pub fn offers(visit: &Visit, job: &api::Job, report: &api::Report) -> Markup {
    let theirs = report.sources.iter().filter(|source| source.same_customer && !job.order_id.is_empty());
    let known = theirs.filter_map(|source| source.document.as_ref()?.metadata.as_ref()).filter(|known| known.is_work());
    let mut seen = BTreeSet::new();
    let orders =
        Vec::from_iter(known.map(|known| &known.order_id).filter(|order| !order.is_empty() && seen.insert(*order)));
    html! {
        @if visit.may(Method::IgnoreText) && !report.text.is_empty() { div hidden data-ignore=(link(visit, "/ignore", &[])) {} }
        @for order in orders.into_iter().take(OFFERED_ORDERS) {
            div.notice.listing.same-customer {
                p.name { a href=(links::order(order)) { "Order " (visible(order)) } " is this customer’s too. It counts, unless the two are one work." }
                @if visit.may(Method::LinkOrder) {
                    form method="post" action=(link(visit, "/link", &[("order", order)])) { button.link-order { "Link them, and check again" } }
                }
            }
        }
    }
}

pub fn link_order(visit: &mut Visit) -> Result<Response> {
    let order_id = visit.jobs()?.job(&visit.job_id())?.order_id;
    let request =
        api::LinkOrderRequest { order_id, parent_order_id: visit.field("order").to_owned(), keep_links: true };
    visit.corpus().link_order(request, &visit.task)?;
    super::recheck(visit)
}

pub fn ignore(visit: &mut Visit) -> Result<Response> {
    let (stored, id) = (visit.jobs()?.stored(&visit.job_id())?, visit.number("passage")?);
    let (report, _) = report::member(&stored, visit.number("member")?)?;
    let span = report.passages().find(|passage| passage.id == id).and_then(|passage| passage.submission);
    let place = span.ok_or_else(|| Error::invalid("the report has no such passage; open the report again"))?.range();
    let text = report.text.chars().skip(place.start).take(place.len()).collect();
    visit.corpus().ignore_text(api::IgnoreTextRequest { text }, &visit.task).map(|_| redirect("/archive/ignored"))
}
