//! An order's page: its documents, whose roles can be corrected there, and its reports.

use axum::response::Response;
use maud::{Markup, html};

use super::{link, list, particulars, unreadable};
use crate::api::{self, Role};
use crate::archive::store::names::Kind;
use crate::check::report::visible;
use crate::error::{Error, Result};
use crate::server::console::layout;
use crate::server::console::links::{self, address, redirect};
use crate::server::console::pages::naming::Named;
use crate::server::console::pages::{PAGE_SIZE, reports};
use crate::server::console::visit::Visit;
use crate::server::service::Method;

const PATH: &str = "/archive/order";
const ROLES: [(Role, &str); 5] = [
    (Role::Deliverable, "Writer’s work"),
    (Role::Material, "Attached material"),
    (Role::Template, "Brief or template"),
    (Role::CustomerDraft, "Customer’s draft"),
    (Role::Unspecified, "Unknown"),
];

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (id, page) = (visit.field("id"), visit.field("page"));
    if id.is_empty() {
        return Err(Error::invalid("no order is named; search the archive for it"));
    }
    let named = Named::of(visit, Kind::Order, id)?;
    let (id, failed) = (named.id.as_str(), visit.corpus().failed_files()?.into_iter());
    let failed = Vec::from_iter(failed.filter(|(order, _)| order == id).map(|(_, file)| file));
    let found =
        list(visit, api::DocumentFilter { order_ids: vec![id.to_owned()], ..Default::default() }, PAGE_SIZE, page)?;
    let content = html! {
        div.actions {
            a href="/archive" { "← Archive" }
            @if visit.may(Method::ListHistory) { a.button href=(address("/history", &[("order", id)])) { "History" } }
        }
        header.heading {
            h1 { "Order " (visible(id)) }
            p.purpose { "The writer’s work, the customer’s draft and the brief do not count in a check of this order. Attached material does, as does a document whose role is unknown." }
        }
        @if !visit.field("saved").is_empty() { p.notice.good role="status" { strong { "Saved." } " A report takes the new role in when you check it again." } }
        (named.offer(links::order))
        (unreadable(&failed))
        @if found.documents.is_empty() {
            p.notice { "The archive holds no " @if !failed.is_empty() { "readable " } "document of this order." }
        } @else {
            form.roles method="post" action=(address(PATH, &[("id", id), ("page", page)])) {
                div.card.table.rows { table {
                    thead { tr { th { "Document" } th { "Role" } th { "Check" } } }
                    tbody { @for document in &found.documents { tr { td.lead { (link(document)) (particulars(document)) } td { (role(visit, document)) } td { (super::reuse::check_button(&document.id)) } } } }
                } }
                @if visit.may(Method::UpdateDocument) { div.pager { button.primary { "Save the roles" } } }
            }
        }
        (layout::pager(PATH, &[("id", id)], page, &found.next_page_token))
        (super::reuse::section(visit, api::list_reuse_request::Subject::OrderId(id.to_owned()))?)
        (super::reuse::check_form())
        (super::ties::section(visit, id)?)
        (reports::latest(visit, ("order", id))?)
    };
    visit.page(&format!("Order {id}"), content)
}

fn role(visit: &Visit, document: &api::Document) -> Markup {
    let own = document.metadata.as_ref().map(api::Metadata::role).unwrap_or_default();
    html! {
        @if visit.may(Method::UpdateDocument) {
            input type="hidden" name={ "was-" (document.id) } value=(own as i32);
            select name={ "role-" (document.id) } aria-label={ "Role of " (document.path) } {
                @for (role, name) in ROLES { option value=(role as i32) selected[role == own] { (name) } }
            }
        } @else {
            @for (_, name) in ROLES.iter().filter(|(role, _)| *role == own) { (name) }
        }
    }
}

/// Only the rows that were changed are saved, so the others keep what a colleague or an ingest has set meanwhile.
pub fn set_roles(visit: &mut Visit) -> Result<Response> {
    for id in visit.fields_after("role-") {
        let field = format!("role-{id}");
        if visit.field(&field) == visit.field(&format!("was-{id}")) {
            continue;
        }
        let role = i32::try_from(visit.number(&field)?).unwrap_or(i32::MAX);
        let metadata = Some(api::Metadata { role, ..Default::default() });
        let mut request = api::UpdateDocumentRequest { id: id.to_owned(), metadata, update_mask: None };
        request.update_mask.get_or_insert_default().paths.push("role".to_owned());
        visit.corpus().update_document(request, &visit.task)?;
    }
    Ok(redirect(&address(PATH, &[("id", visit.field("id")), ("page", visit.field("page")), ("saved", "1")])))
}
