//! The `[web]` settings.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::Deserialize;
use url::Url;

use crate::error::{Error, Reason, Result};

const BRAVE_URL: &str = "https://api.search.brave.com";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchProvider {
    Searxng,
    Brave,
}

/// A key that must never reach a log or a report, so its `Debug` form hides it.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Credential(String);

impl Credential {
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// Naming a provider turns the web check on.
    pub provider: Option<SearchProvider>,
    /// The provider's address, without the search path. Brave has a default.
    pub provider_url: String,
    /// Brave's subscription token, or a bearer token for a SearXNG behind a gateway.
    pub api_key: Credential,
    /// The most queries for one submission, however long it is.
    pub max_queries: u32,
    /// The most pages fetched for one submission.
    pub max_pages: u32,
    /// The least time between two queries, over all checks.
    pub query_interval_ms: u32,
    /// The least time between two requests to one host, over all checks.
    pub host_interval_ms: u32,
    /// The time allowed for one query, or for one page with its redirects.
    pub timeout_seconds: u32,
    /// The size of one page after decompression.
    pub max_page_bytes: u64,
    /// How long a fetched page is kept; 0 keeps none.
    pub cache_hours: u32,
    /// A web or mail address for site owners, sent in the user agent.
    pub contact: String,
    /// Ranges that may be fetched although they are not public.
    pub allowed_addresses: Vec<IpNet>,
    /// If not empty, no other host is looked up or fetched. An entry covers its subdomains.
    pub only_hosts: Vec<String>,
}

impl Default for WebSettings {
    fn default() -> Self {
        Self {
            provider: None,
            provider_url: String::new(),
            api_key: Credential::default(),
            max_queries: 200,
            max_pages: 500,
            query_interval_ms: 1000,
            host_interval_ms: 1000,
            timeout_seconds: 20,
            max_page_bytes: 20 << 20,
            cache_hours: 7 * 24,
            contact: String::new(),
            allowed_addresses: Vec::new(),
            only_hosts: Vec::new(),
        }
    }
}

impl WebSettings {
    pub fn validate(&self) -> Result<()> {
        let fits_a_header = |value: &str| value.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
        require((1..=10_000).contains(&self.max_queries), "web.max_queries must be from 1 to 10000")?;
        require((1..=10_000).contains(&self.max_pages), "web.max_pages must be from 1 to 10000")?;
        require(self.timeout_seconds > 0, "web.timeout_seconds must be 1 or more")?;
        require(self.max_page_bytes > 0, "web.max_page_bytes must be 1 or more")?;
        require(fits_a_header(&self.contact), "web.contact must be printable ASCII")?;
        require(fits_a_header(self.api_key.reveal()), "web.api_key must be printable ASCII")?;
        let hosts_only = self.only_hosts.iter().all(|entry| is_host(entry));
        require(hosts_only, "web.only_hosts takes ASCII host names, such as example.org, with no scheme, port or *")?;
        if let Some(provider) = self.provider {
            self.url_of(provider)?;
            let has_key = provider != SearchProvider::Brave || !self.api_key.reveal().is_empty();
            require(has_key, "web.provider \"brave\" needs web.api_key")?;
        }
        Ok(())
    }

    pub fn url_of(&self, provider: SearchProvider) -> Result<Url> {
        let by_default = provider == SearchProvider::Brave && self.provider_url.is_empty();
        http_url("web.provider_url", if by_default { BRAVE_URL } else { &self.provider_url })
    }
}

/// Any other entry would match no host, and so refuse every page without a word of why.
fn is_host(entry: &str) -> bool {
    let name = entry.trim_matches(['.', '[', ']']);
    let in_a_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    name.parse::<IpAddr>().is_ok() || (!name.is_empty() && name.bytes().all(in_a_name))
}

pub(super) fn require(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(Reason::InvalidConfig, problem)) }
}

/// The message leaves the value out, since an address can hold a password.
pub(super) fn http_url(setting: &str, value: &str) -> Result<Url> {
    Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(Reason::InvalidConfig, format!("{setting} must be an address that starts with http:// or https://"))
    })
}
