//! Builds the console's own addresses, and sends a browser to them.

use axum::response::{IntoResponse, Redirect, Response};
use url::form_urlencoded;

/// A path with those of the fields that are not empty.
pub fn address(path: &str, fields: &[(&str, &str)]) -> String {
    let fields = fields.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Goes to a page of the console, and never to another site.
pub fn redirect(to: &str) -> Response {
    let plain = to.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    Redirect::to(if plain && to.starts_with('/') && !to.starts_with("//") { to } else { "/" }).into_response()
}

pub fn job(id: &str) -> String {
    format!("/reports/{id}")
}

pub fn order(id: &str) -> String {
    address("/archive/order", &[("id", id)])
}

pub fn writer(id: &str) -> String {
    address("/archive/writer", &[("id", id)])
}

pub fn document(id: &str) -> String {
    address("/archive/document", &[("id", id)])
}
