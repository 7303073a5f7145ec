//! Tells a request that is meant for this daemon from one that another web site or a proxy has sent on.

use axum::extract::Request;
use axum::http::Version;
use axum::http::header::{HOST, ORIGIN};
use url::Host;

use crate::config::ServerSettings;

pub const UNKNOWN_HOST: &str =
    "corpusd does not answer to this host name; its operator can add it to server.allowed_hosts";

/// The host and port that the browser asked for. HTTP/2 has them in the URI.
pub fn authority<B>(request: &Request<B>) -> &str {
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

/// A proxy on this machine calls as its own user, whoever has called it. It shows by its headers, by the name that it
/// was called under, or by HTTP/1.0, which nginx speaks unless it is told otherwise.
pub fn may_be_relayed<B>(request: &Request<B>, settings: &ServerSettings) -> bool {
    const MARKS: [&str; 6] = ["forwarded", "real-ip", "client-ip", "connecting-ip", "x-original-", "x-envoy-"];
    let is_proxys = |name: &str| name == "via" || MARKS.iter().any(|mark| name.contains(mark));
    let is_this_machine = match Host::parse(split_port(authority(request)).0) {
        Ok(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Ok(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Ok(Host::Domain(name)) => [split_port(&settings.listen).0, "localhost"]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name.trim_end_matches('.'))),
        Err(_) => false,
    };
    !is_this_machine
        || request.version() == Version::HTTP_10
        || request.headers().keys().any(|name| is_proxys(name.as_str()))
}

/// Browsers send one of these two headers with every post, and a page cannot forge either.
pub fn is_same_origin(request: &Request, settings: &ServerSettings) -> bool {
    match (request.headers().get("sec-fetch-site"), request.headers().get(ORIGIN)) {
        (Some(site), _) => site == "same-origin" || site == "none",
        (None, Some(origin)) => {
            let origin = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            origin.is_some_and(|(_, page)| {
                page.eq_ignore_ascii_case(authority(request)) || is_proxys_own(page, request, settings)
            })
        }
        (None, None) => true,
    }
}

/// Over plain HTTP a browser says only where its page came from, and a proxy may have changed the Host to compare that
/// with. Without tokens no proxy is served.
fn is_proxys_own(page: &str, request: &Request, settings: &ServerSettings) -> bool {
    let ((name, port), (asked_name, asked_port)) = (split_port(page), split_port(authority(request)));
    let listed =
        settings.allowed_hosts.iter().map(|own| split_port(own)).filter(|own| own.0.eq_ignore_ascii_case(name));
    let ports = Vec::from_iter(listed.map(|own| own.1));
    let on_own_port =
        ports.is_empty() || ports.iter().any(|own| ["", if port.is_empty() { "80" } else { port }].contains(own));
    let passed_on = match asked_name.eq_ignore_ascii_case(name) {
        // The proxy has changed only the port. No browser speaks HTTP/1.0, or lets a page add this header.
        true => {
            request.version() == Version::HTTP_10
                || (asked_port.is_empty() && request.headers().contains_key("x-forwarded-for"))
        }
        // It has put the daemon's own address there, so only the settings know its name.
        false => !ports.is_empty(),
    };
    settings.has_tokens() && on_own_port && passed_on
}
