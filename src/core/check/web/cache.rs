//! Keeps the text of fetched pages for a while, in a folder of its own that can be removed at any time.
//!
//! A file for each address names a text by its hash, so equal pages are stored once. The cache only
//! saves requests: whatever cannot be read is fetched again, and what cannot be written is left out.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::extract;
use crate::model::{Extracted, time};

const FOLDER: &str = "web-cache";
const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

pub struct Page {
    /// Where the redirects ended.
    pub url: String,
    pub fetched: i64,
    /// Equal for pages with the same text and structure.
    pub hash: String,
    pub extracted: Extracted,
}

impl Page {
    pub fn new(url: String, extracted: Extracted) -> Self {
        let hash = digest(&postcard::to_stdvec(&extracted).unwrap_or_default());
        Self { url, fetched: time::now_millis(), hash, extracted }
    }
}

#[derive(Serialize, Deserialize)]
struct Pointer {
    url: String,
    fetched: i64,
    hash: String,
}

pub struct Cache {
    folder: PathBuf,
    lifetime: Duration,
    swept: Mutex<Option<Instant>>,
}

impl Cache {
    pub fn new(data: &Path, hours: u32) -> Self {
        Self { folder: data.join(FOLDER), lifetime: Duration::from_hours(hours.into()), swept: Mutex::default() }
    }

    /// Another version of the extractors does not find this version's pages.
    fn pointer_path(&self, url: &Url) -> PathBuf {
        self.folder.join(format!("{}.url", digest(format!("{} {url}", extract::VERSION).as_bytes())))
    }

    fn text_path(&self, hash: &str) -> PathBuf {
        self.folder.join(format!("{hash}.text"))
    }

    pub fn get(&self, url: &Url) -> Option<Page> {
        let Pointer { url, fetched, hash } = postcard::from_bytes(&fs::read(self.pointer_path(url)).ok()?).ok()?;
        if u128::try_from(time::now_millis().checked_sub(fetched)?).ok()? >= self.lifetime.as_millis() {
            return None;
        }
        let bytes = zstd::decode_all(fs::File::open(self.text_path(&hash)).ok()?).ok()?;
        let extracted = (digest(&bytes) == hash).then(|| postcard::from_bytes(&bytes))?.ok()?;
        Some(Page { url, fetched, hash, extracted })
    }

    pub fn put(&self, url: &Url, page: &Page) {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let text = postcard::to_stdvec(&page.extracted).map_err(io::Error::other)?;
            self.replace(&self.text_path(&page.hash), &zstd::bulk::compress(&text, 0)?)?;
            let pointer = Pointer { url: page.url.clone(), fetched: page.fetched, hash: page.hash.clone() };
            self.replace(&self.pointer_path(url), &postcard::to_stdvec(&pointer).map_err(io::Error::other)?)
        };
        if !self.lifetime.is_zero()
            && let Err(error) = write()
        {
            tracing::warn!(%error, "a web page could not be cached");
        }
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        Ok(file.persist(path).map(drop)?)
    }

    /// Removes the expired files, unless that was done lately.
    pub fn sweep(&self) {
        {
            let mut swept = self.swept.lock();
            if swept.is_some_and(|swept| swept.elapsed() < SWEEP_INTERVAL) {
                return;
            }
            *swept = Some(Instant::now());
        }
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age >= self.lifetime) {
                // A file that stays is tried again by the next sweep.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// The first half of a SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
