//! An order's page: its documents, whose roles can be corrected there, and its reports.

use axum::response::Response;
use maud::{Markup, html};

use super::{link, list, particulars};
use crate::api::{self, Role};
use crate::check::report::visible;
use crate::error::{Error, Result};
use crate::server::console::layout;
use crate::server::console::links::{address, redirect};
use crate::server::console::pages::{PAGE_SIZE, reports};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

const PATH: &str = "/archive/order";
const ROLES: [(Role, &str); 4] = [
    (Role::Deliverable, "Writer’s work"),
    (Role::Material, "Attached material"),
    (Role::Template, "Brief or template"),
    (Role::Unspecified, "Unknown"),
];

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (id, page) = (visit.field("id"), visit.field("page"));
    if id.is_empty() {
        return Err(Error::invalid("no order is named; search the archive for it"));
    }
    let found =
        list(visit, api::DocumentFilter { order_ids: vec![id.to_owned()], ..Default::default() }, PAGE_SIZE, page)?;
    let content = html! {
        div.actions {
            a href="/archive" { "← Archive" }
            @if visit.may(Method::ListHistory) { a.button href=(address("/history", &[("order", id)])) { "History" } }
        }
        header.heading {
            h1 { "Order " (visible(id)) }
            p.purpose { "The writer’s work and the brief do not count in a check of this order. Attached material does, as does a document whose role is unknown." }
        }
        @if !visit.field("saved").is_empty() { p.notice.good role="status" { strong { "Saved." } " A report takes the new role in when you check it again." } }
        @if found.documents.is_empty() {
            p.notice { "The archive holds no document of this order." }
        } @else {
            div.card.table.rows { table {
                thead { tr { th { "Document" } th { "Role" } } }
                tbody { @for document in &found.documents { tr { td.lead { (link(document)) (particulars(document)) } td { (role(visit, document)) } } } }
            } }
        }
        (layout::pager(PATH, &[("id", id)], page, &found.next_page_token))
        (reports::latest(visit, ("order", id))?)
    };
    visit.page(&format!("Order {id}"), content)
}

fn role(visit: &Visit, document: &api::Document) -> Markup {
    let own = document.metadata.as_ref().map(api::Metadata::role).unwrap_or_default();
    html! {
        @if visit.may(Method::UpdateDocument) {
            form.role method="post" action=(address(PATH, &[("id", visit.field("id")), ("document", &document.id)])) {
                select name="role" aria-label={ "Role of " (document.path) } {
                    @for (role, name) in ROLES { option value=(role as i32) selected[role == own] { (name) } }
                }
                button { "Save" }
            }
        } @else {
            @for (_, name) in ROLES.iter().filter(|(role, _)| *role == own) { (name) }
        }
    }
}

pub fn set_role(visit: &mut Visit) -> Result<Response> {
    let role = i32::try_from(visit.number("role")?).unwrap_or(i32::MAX);
    let mut request = api::UpdateDocumentRequest {
        id: visit.field("document").to_owned(),
        metadata: Some(api::Metadata { role, ..Default::default() }),
        update_mask: None,
    };
    request.update_mask.get_or_insert_default().paths.push("role".to_owned());
    visit.corpus().update_document(request, &visit.task)?;
    Ok(redirect(&address(PATH, &[("id", visit.field("id")), ("saved", "1")])))
}
