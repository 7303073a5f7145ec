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
use crate::error::{Error, Result};
use crate::extract::Extractor;
use crate::model::Task;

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
        let page = Page::new(place.into(), extracted);
        self.cache.put(url, &page);
        Ok(page)
    }
}
