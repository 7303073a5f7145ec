//! An order's links to others, as its page shows and changes them.

use axum::response::Response;
use maud::{Markup, html};

use crate::api;
use crate::check::report::visible;
use crate::error::Result;
use crate::server::console::links::{self, address, redirect};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

pub fn section(visit: &Visit, id: &str) -> Result<Markup> {
    let order =
        visit.corpus().get_order(api::GetOrderRequest { id: id.to_owned() }, &visit.task)?.order.unwrap_or_default();
    Ok(html! {
        div.section { h2 { "Linked orders" } }
        p #linked .facts {
            @if order.linked_order_ids.is_empty() { span { "None. The deliverables of linked orders are drafts of each other." } }
            @for other in &order.linked_order_ids { span { a.name href=(links::order(other)) { "Order " (visible(other)) } } }
        }
        @if visit.may(Method::LinkOrder) {
            form #parent .narrowing method="post" action=(address("/archive/parent", &[("id", id)])) {
                label { "Parent order" input name="parent" maxlength="200" value=(order.parent_order_id); }
                button { "Save the parent" }
            }
        }
    })
}

pub fn set_parent(visit: &mut Visit) -> Result<Response> {
    let [order_id, parent_order_id] = ["id", "parent"].map(|name| visit.field(name).to_owned());
    visit.corpus().link_order(api::LinkOrderRequest { order_id, parent_order_id, keep_links: false }, &visit.task)?;
    Ok(redirect(&links::order(visit.field("id"))))
}
