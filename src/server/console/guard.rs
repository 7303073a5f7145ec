//! Keeps other web sites out: it refuses foreign Host names and cross-site posts, and sets the browser's policy.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Console;
use crate::server::sites::{UNKNOWN_HOST, is_own_host, is_same_origin};

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // Under "no-referrer" a browser would send "Origin: null" with the console's own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // Pages hold customers' text, which must not outlive a delete in a browser's cache.
    ("cache-control", "no-store"),
];

pub async fn protect(State(console): State<Arc<Console>>, request: Request, next: Next) -> Response {
    let settings = &console.service.corpus.config().server;
    let mut response = if !is_own_host(&request, settings) {
        (StatusCode::MISDIRECTED_REQUEST, UNKNOWN_HOST).into_response()
    } else if !request.method().is_safe() && !is_same_origin(&request, settings) {
        let message = "Another site sent this request. Open the console and try again there. If this is the console, \
                       behind a proxy, its operator must add the host name in your address bar to server.allowed_hosts.\n";
        (StatusCode::FORBIDDEN, message).into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        // A page that stands alone brings its own policies.
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
