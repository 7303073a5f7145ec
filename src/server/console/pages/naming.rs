//! One way to name an order, a writer or a person on every page: what was typed, and what it may stand for.

use axum::response::Response;
use maud::{Markup, html};

use crate::archive::store::names::{Candidates, Kind};
use crate::check::report::visible;
use crate::error::Result;
use crate::server::console::visit::{Visit, json};
use crate::server::service::Method;

const SUGGESTIONS: usize = 10;

pub struct Named {
    /// The one known name that was meant, or else what was typed.
    pub id: String,
    /// What else may have been meant.
    others: Vec<String>,
}

pub fn candidates(visit: &Visit, kind: Kind, typed: &str) -> Result<Candidates> {
    if typed.is_empty() {
        return Ok(Candidates::default());
    }
    // An order may hold nothing but a file that could not be read.
    let failed = if kind == Kind::Order { visit.corpus().failed_files()? } else { Vec::new() };
    visit.corpus().store.read()?.candidates(kind, typed, failed.into_iter().map(|(order, _)| order).collect())
}

impl Named {
    pub fn of(visit: &Visit, kind: Kind, typed: &str) -> Result<Self> {
        if visit.corpus().store.read()?.knows(kind, typed)? {
            return Ok(Self { id: typed.to_owned(), others: Vec::new() });
        }
        let found = candidates(visit, kind, typed)?;
        Ok(match found.only() {
            Some(id) => Self { id: id.to_owned(), others: Vec::new() },
            None => Self { id: typed.to_owned(), others: found.all() },
        })
    }

    pub fn offer(&self, address: impl Fn(&str) -> String) -> Markup {
        html! {
            @if !self.others.is_empty() {
                p.notice.candidates { "By “" (visible(&self.id)) "”, do you mean " @for id in &self.others { a.button href=(address(id)) { (visible(id)) } " " } "?" }
            }
        }
    }
}

/// The names for a field's list, while someone types in it.
pub fn suggest(visit: &mut Visit) -> Result<Response> {
    let kinds: &[Kind] = match visit.field("kind") {
        "order" => &[Kind::Order],
        "author" => &[Kind::Author],
        "person" if visit.may(Method::ListHistory) => &[Kind::Person],
        _ => &[Kind::Order, Kind::Author],
    };
    let mut names = Vec::new();
    for kind in kinds {
        names.extend(candidates(visit, *kind, visit.field("q"))?.all().into_iter().take(SUGGESTIONS / kinds.len()));
    }
    Ok(json(names.into()))
}
