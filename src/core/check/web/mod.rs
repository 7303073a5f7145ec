//! The web check: queries to a search provider, polite fetching, and the cache of pages.

mod address;
mod cache;
mod fetch;
mod pace;
mod provider;
mod queries;
mod robots;
mod search;
mod urls;

use std::path::Path;

pub use fetch::Download;
pub use provider::provider_of;
use url::Url;

use self::cache::{Cache, Page};
use self::fetch::Fetcher;
use self::provider::Provider;
use crate::config::WebSettings;
use crate::error::{Error, Reason, Result};
use crate::extract::Extractor;
use crate::matching::text::Words;
use crate::model::Task;

/// With fewer words, a page only says "Loading" or asks for scripts to be turned on.
const FEWEST_WORDS: usize = 8;
const FEWEST_WORDS_BESIDE_SCRIPTS: usize = 40;

/// Shared by all checks, so that rate limits and robots.txt hold across them.
pub struct Web {
    settings: WebSettings,
    provider: Provider,
    fetcher: Fetcher,
    cache: Cache,
}

impl Web {
    /// Touches neither the network nor the disk.
    pub fn new(settings: &WebSettings, data: &Path) -> Self {
        Self {
            settings: settings.clone(),
            provider: Provider::new(settings),
            fetcher: Fetcher::new(settings),
            cache: Cache::new(data, settings.cache_hours),
        }
    }

    /// Keeps the rate limits over this many nodes.
    pub fn share_with(&self, nodes: u32) {
        for pacer in [&self.provider.pacer, &self.fetcher.pacer] {
            pacer.others.store(nodes.saturating_sub(1), std::sync::atomic::Ordering::Relaxed);
        }
    }

    /// Fetches a page now, whatever the cache holds. Also gives the address as it may be shown and stored.
    pub fn download(&self, address: &str, task: &Task) -> Result<(Url, Download)> {
        let url = urls::parse(address).ok_or_else(|| {
            Error::invalid(format!(
                "url must start with http:// or https://, and have {} bytes at most",
                urls::MAX_BYTES
            ))
        })?;
        let download = self.fetcher.fetch(&url, task).map_err(|error| error.about(&url))?;
        Ok((url, download))
    }

    fn page(&self, url: &Url, extractor: &Extractor, task: &Task) -> Result<Page> {
        self.fetcher.admit(url)?;
        if let Some(page) = self.cache.get(url) {
            return Ok(page);
        }
        let Download { url: place, content_type, bytes } = self.fetcher.fetch(url, task)?;
        let extracted = extractor.read_page(place.as_str(), &content_type, &bytes, task)?;
        let has_script = || bytes.windows(7).any(|tag| tag.eq_ignore_ascii_case(b"<script"));
        let words = Words::of(&extracted).body_len();
        if words < FEWEST_WORDS || (words < FEWEST_WORDS_BESIDE_SCRIPTS && has_script()) {
            return Err(Error::new(
                Reason::NoText,
                "it has next to no text, as when a script loads that; open it in a browser",
            ));
        }
        let page = Page::new(place.into(), extracted);
        self.cache.put(url, &page);
        Ok(page)
    }
}
