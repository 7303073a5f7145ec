//! Tells a request that another web site made a browser send from one that is meant for this daemon.

use axum::extract::Request;
use axum::http::header::{HOST, ORIGIN};
use url::Host;

use crate::config::ServerSettings;

pub const UNKNOWN_HOST: &str =
    "corpusd does not answer to this host name; its operator can add it to server.allowed_hosts";

/// The host and port that the browser asked for. HTTP/2 has them in the URI.
pub fn authority(request: &Request) -> &str {
    let header = || request.headers().get(HOST)?.to_str().ok();
    request.uri().authority().map(|authority| authority.as_str()).or_else(header).unwrap_or_default()
}

pub fn split_port(authority: &str) -> (&str, &str) {
    authority.rsplit_once(':').filter(|(_, port)| port.bytes().all(|b| b.is_ascii_digit())).unwrap_or((authority, ""))
}

/// Another site can point its own name at this machine, but it cannot be a bare address or "localhost".
pub fn is_own_host(request: &Request, settings: &ServerSettings) -> bool {
    match Host::parse(split_port(authority(request)).0) {
        Ok(Host::Ipv4(_) | Host::Ipv6(_)) => true,
        Ok(Host::Domain(name)) => {
            let configured = settings.allowed_hosts.iter().chain([&settings.listen]).map(|own| split_port(own).0);
            configured.chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name.trim_end_matches('.')))
        }
        Err(_) => false,
    }
}

/// Browsers send one of these two headers with every post, and a page cannot forge either.
pub fn is_same_origin(request: &Request) -> bool {
    match (request.headers().get("sec-fetch-site"), request.headers().get(ORIGIN)) {
        (Some(site), _) => site == "same-origin" || site == "none",
        (None, Some(origin)) => {
            let origin = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            origin.is_some_and(|(_, host)| host.eq_ignore_ascii_case(authority(request)))
        }
        (None, None) => true,
    }
}
