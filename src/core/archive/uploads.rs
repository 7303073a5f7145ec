//! Files that arrive in pieces, and wait for the call that names them: on disk, or in a store that nodes share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::api;
use crate::archive::store::Store;
use crate::config::Limits;
use crate::error::{Error, Reason, Result};
use crate::model::{create_private, random_id, time};

const FOLDER: &str = "uploads";
const LIFETIME: Duration = Duration::from_secs(3600);
/// Waiting uploads may fill this many times the largest file, so that callers cannot fill the disk.
const WAITING_FILES: u64 = 32;

pub struct Uploads {
    store: Arc<Store>,
    folder: PathBuf,
    limit: u64,
}

/// Dropping it unfinished removes what has arrived.
pub struct Upload {
    store: Arc<Store>,
    file: NamedTempFile,
    folder: PathBuf,
    limit: u64,
    written: u64,
}

impl Upload {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len() as u64;
        if self.written > self.limit {
            let message = format!("the upload is over {} bytes; split it, or raise limits.max_file_bytes", self.limit);
            return Err(Error::new(Reason::TooLarge, message));
        }
        self.file.write_all(bytes).map_err(|cause| Error::storage(&self.folder, &cause))
    }

    /// Gives the upload's id, which cannot be guessed.
    pub fn finish(self) -> Result<String> {
        let id = random_id()?;
        if !self.store.share_upload(&id, self.file.path())? {
            let kept = self.file.persist(self.folder.join(&id));
            kept.map_err(|failure| Error::storage(&self.folder, &failure.error))?;
        }
        Ok(id)
    }
}

impl Uploads {
    pub fn open(data: &Path, limits: &Limits, store: &Arc<Store>) -> Self {
        let uploads = Self { store: Arc::clone(store), folder: data.join(FOLDER), limit: limits.max_file_bytes };
        uploads.expire();
        uploads
    }

    pub fn begin(&self) -> Result<Upload> {
        let (folder, limit) = (self.folder.clone(), self.limit);
        if self.expire() > limit.saturating_mul(WAITING_FILES) {
            return Err(Error::new(Reason::Overloaded, "too many uploads are waiting to expire; try again later"));
        }
        create_private(&folder)?;
        let file = NamedTempFile::new_in(&folder).map_err(|cause| Error::storage(&folder, &cause))?;
        Ok(Upload { store: Arc::clone(&self.store), file, folder, limit, written: 0 })
    }

    /// A file's content, whether it came with the call or as an upload.
    pub fn bytes_of(&self, file: api::File) -> Result<Vec<u8>> {
        if file.upload_id.is_empty() {
            return Ok(file.content);
        }
        if !file.content.is_empty() {
            return Err(Error::invalid("a file has both content and an upload_id; send one of them"));
        }
        self.expire();
        let well_formed = file.upload_id.len() == 32 && file.upload_id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let path = self.folder.join(&file.upload_id);
        let found = match well_formed && path.exists() {
            true => Some(fs::read(&path).map_err(|cause| Error::storage(&path, &cause))?),
            false => self.store.shared_upload(&file.upload_id)?,
        };
        let message = "no upload has this id, or it is over an hour old; upload the file again";
        found.ok_or_else(|| Error::new(Reason::NotFound, message))
    }

    /// Removes the uploads whose time is up, and gives the size of the others.
    pub fn expire(&self) -> u64 {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let waiting = entries.filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            let expired = metadata.modified().ok()?.elapsed().is_ok_and(|age| age > LIFETIME);
            (!expired || fs::remove_file(entry.path()).is_err()).then_some(metadata.len())
        });
        let before = time::now_millis() - LIFETIME.as_millis() as i64;
        waiting.chain(self.store.expire_uploads(before)).sum()
    }
}
