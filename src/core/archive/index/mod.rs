//! One generation of the tantivy index. It holds each distinct text once, as hashes, and no metadata.

mod candidates;
mod exhibits;
mod finished;
mod keys;
mod kin;
mod lookup;
mod packed;
mod places;
mod recipe;
mod search;
mod segment;
mod snapshot;
mod writer;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use candidates::Candidate;
use parking_lot::RwLock;
pub use places::Places;
pub use recipe::{Recipe, SCHEMA_VERSION};
pub use search::Query;
pub use segment::{Entry, Indexable};
pub use snapshot::Snapshot;
use tantivy::directory::error::{OpenReadError, OpenWriteError};
use tantivy::{Directory, IndexReader, ReloadPolicy, TantivyError};
pub use writer::{Load, Writer};

use crate::error::{Error, Reason, Result};
use crate::model::TextId;
use recipe::Layout;

const RECIPE_FILE: &str = "recipe.json";

pub struct Index {
    folder: PathBuf,
    layout: Arc<Layout>,
    index: tantivy::Index,
    reader: IndexReader,
    snapshot: RwLock<Snapshot>,
}

impl Index {
    pub fn create(folder: &Path, recipe: Recipe) -> Result<Self> {
        let layout = Layout::new(recipe)?;
        fs::create_dir_all(folder).map_err(|cause| Error::storage(folder, &cause))?;
        let index = tantivy::Index::create_in_dir(folder, layout.schema.clone()).map_err(|e| failure(folder, e))?;
        // Written past tantivy's bookkeeping, which deletes any file that it wrote and does not need.
        let plain = tantivy::directory::MmapDirectory::open(folder).map_err(|e| failure(folder, e.into()))?;
        (plain.atomic_write(Path::new(RECIPE_FILE), layout.recipe.to_json().as_bytes()))
            .and_then(|()| plain.sync_directory())
            .map_err(|cause| Error::storage(folder, &cause))?;
        Self::assemble(folder, layout, index)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Self::open_with(folder, |folder| tantivy::Index::open_in_dir(folder))
    }

    fn open_with(folder: &Path, open: impl Fn(&Path) -> tantivy::Result<tantivy::Index>) -> Result<Self> {
        let recipe = fs::read(folder.join(RECIPE_FILE)).map_err(|cause| unusable(folder, cause))?;
        let recipe: Recipe = serde_json::from_slice(&recipe).map_err(|cause| unusable(folder, cause))?;
        let layout = Layout::new(recipe).map_err(|error| match error.reason {
            Reason::NewerData => error.about(folder.display()),
            _ => unusable(folder, error),
        })?;
        // tantivy trusts its files, and panics on some kinds of damage.
        let opened = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let index = open(folder).map_err(|cause| unusable(folder, cause))?;
            if index.schema() != layout.schema {
                return Err(unusable(folder, "its fields are not those of its schema version"));
            }
            Self::assemble(folder, layout, index).map_err(|cause| unusable(folder, cause))
        }));
        opened.unwrap_or_else(|_| Err(unusable(folder, "a file is damaged")))
    }

    fn assemble(folder: &Path, layout: Layout, index: tantivy::Index) -> Result<Self> {
        let builder = index.reader_builder().reload_policy(ReloadPolicy::Manual).doc_store_cache_num_blocks(0);
        let reader: IndexReader = builder.try_into().map_err(|e| failure(folder, e))?;
        let layout = Arc::new(layout);
        let snapshot = Snapshot::new(reader.searcher(), layout.clone()).map_err(|e| failure(folder, e))?;
        Ok(Self { folder: folder.to_owned(), layout, index, reader, snapshot: RwLock::new(snapshot) })
    }

    pub fn recipe(&self) -> &Recipe {
        &self.layout.recipe
    }

    /// Analyses a text the way this generation does.
    pub fn entry(&self, id: TextId, text: &Indexable) -> Entry {
        Entry::new(&self.layout, id, text)
    }

    /// Only one writer can exist at a time.
    pub fn writer(&self, load: Load) -> Result<Writer> {
        Writer::new(&self.index, &self.folder, Arc::clone(&self.layout), load)
    }

    /// Makes the last commit visible to later snapshots.
    pub fn reload(&self) -> Result<()> {
        // Two reloads at once must not publish their snapshots in the wrong order.
        let current = self.snapshot.upgradable_read();
        self.reader.reload().map_err(|e| failure(&self.folder, e))?;
        let fresh = Snapshot::new(self.reader.searcher(), self.layout.clone()).map_err(|e| failure(&self.folder, e))?;
        *parking_lot::RwLockUpgradableReadGuard::upgrade(current) = fresh;
        Ok(())
    }

    pub fn snapshot(&self) -> Snapshot {
        self.snapshot.read().clone()
    }

    /// What the last commit was given.
    pub fn checkpoint(&self) -> Result<Option<String>> {
        Ok(self.index.load_metas().map_err(|e| failure(&self.folder, e))?.payload)
    }

    /// The same, without opening the index.
    pub fn checkpoint_in(folder: &Path) -> Option<String> {
        let meta: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("meta.json")).ok()?).ok()?;
        Some(meta.get("payload")?.as_str()?.to_owned())
    }

    /// Reads every file, and names those whose checksum is wrong.
    pub fn verify_files(&self) -> Result<Vec<String>> {
        let damaged = self.index.validate_checksum().map_err(|e| failure(&self.folder, e))?;
        Ok(damaged.iter().map(|file| format!("{} is damaged", self.folder.join(file).display())).collect())
    }
}

fn unusable(folder: &Path, cause: impl std::fmt::Display) -> Error {
    snapshot::unreadable(cause).about(folder.display())
}

fn failure(folder: &Path, error: TantivyError) -> Error {
    match &error {
        TantivyError::IoError(cause)
        | TantivyError::OpenWriteError(OpenWriteError::IoError { io_error: cause, .. })
        | TantivyError::OpenReadError(OpenReadError::IoError { io_error: cause, .. }) => Error::storage(folder, cause),
        TantivyError::DataCorruption(_) | TantivyError::OpenReadError(_) => unusable(folder, error),
        _ => Error::new(Reason::Storage, format!("{error}; check the disk's free space")).about(folder.display()),
    }
}
