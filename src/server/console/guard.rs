//! Keeps other web sites out: it refuses foreign Host names and cross-site posts, and sets the browser's policy.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::Host;

use super::Console;
use crate::config::ServerSettings;

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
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
    let authority = authority(&request).to_owned();
    let mut response = if !is_own_host(&authority, &console.service.corpus.config().server) {
        let message = "corpusd does not answer to this host name. Its operator can add it to server.allowed_hosts.\n";
        (StatusCode::MISDIRECTED_REQUEST, message).into_response()
    } else if !request.method().is_safe() && !is_same_origin(request.headers(), &authority) {
        (StatusCode::FORBIDDEN, "Another site sent this request. Open the console and try again there.\n")
            .into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The host and port that the browser asked for. HTTP/2 has them in the URI.
pub fn authority(request: &Request) -> &str {
    let header = || request.headers().get(HOST)?.to_str().ok();
    request.uri().authority().map(|authority| authority.as_str()).or_else(header).unwrap_or_default()
}

pub fn split_port(authority: &str) -> (&str, &str) {
    authority.rsplit_once(':').filter(|(_, port)| port.bytes().all(|b| b.is_ascii_digit())).unwrap_or((authority, ""))
}

/// Another site can point its own name at this machine, but it cannot be a bare address or "localhost".
fn is_own_host(authority: &str, settings: &ServerSettings) -> bool {
    match Host::parse(split_port(authority).0) {
        Ok(Host::Ipv4(_) | Host::Ipv6(_)) => true,
        Ok(Host::Domain(name)) => {
            let configured = settings.allowed_hosts.iter().chain([&settings.listen]).map(|own| split_port(own).0);
            configured.chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name.trim_end_matches('.')))
        }
        Err(_) => false,
    }
}

/// Browsers send one of these two headers with every post, and a page cannot forge either.
fn is_same_origin(headers: &HeaderMap, authority: &str) -> bool {
    match (headers.get("sec-fetch-site"), headers.get(ORIGIN)) {
        (Some(site), _) => site == "same-origin" || site == "none",
        (None, Some(origin)) => {
            let origin = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            origin.is_some_and(|(_, host)| host.eq_ignore_ascii_case(authority))
        }
        (None, None) => true,
    }
}
