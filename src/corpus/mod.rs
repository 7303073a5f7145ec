//! The one facade over a data folder: a method for each call of the API.

mod adding;
mod admin;
mod audit;
mod checking;
mod documents;
mod duplicates;
mod erasing;
mod ingesting;
mod searching;
mod status;
mod submissions;
mod web;
mod writers;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::archive::ingest::{self, Claims};
use crate::archive::reindex::Indexer;
use crate::archive::store::{self, Store};
use crate::archive::uploads::Uploads;
use crate::check::web::Web;
use crate::config::Config;
use crate::error::{Error, Reason, Result};
use crate::extract::Extractor;
use crate::model::{Task, create_private};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Create,
    /// Fails with `NoCorpus` if the folder holds none.
    Existing,
}

pub struct Corpus {
    data: PathBuf,
    config: Config,
    extractor: Extractor,
    /// The background work keeps its jobs and schedules in the same store.
    pub store: Arc<Store>,
    pub uploads: Uploads,
    indexer: Arc<Indexer>,
    claims: Claims,
    web: Web,
    clusters: Mutex<Option<duplicates::KnownClusters>>,
    /// Last, so that it is released when everything else is closed.
    _lock: File,
}

impl Corpus {
    /// Takes the folder's lock, migrates the store, brings the index up to date, and starts a needed rebuild.
    pub fn open(data: &Path, config: Config, mode: Mode) -> Result<Arc<Self>> {
        #[cfg(feature = "failpoints")]
        arm_failpoints();
        let shared = config.store.is_shared();
        if mode == Mode::Existing
            && !shared
            && !data.join(store::FILE).try_exists().map_err(|cause| Error::storage(data, &cause))?
        {
            may_create(data, mode, shared)?;
        }
        let lock = lock(data)?;
        let data = data.canonicalize().map_err(|cause| Error::storage(data, &cause))?;
        let store = Arc::new(Store::open(&data, &config.store, &|| may_create(&data, mode, shared))?);
        ingest::upgrade(&store, &config.ingest)?;
        let indexer = Indexer::open(&data, Arc::clone(&store), &config)?;
        let extractor = Extractor::new(&config.limits);
        let web = Web::new(&config.web, &data);
        let uploads = Uploads::open(&data, &config.limits, &store);
        let (claims, clusters) = Default::default();
        Ok(Arc::new(Self { data, config, extractor, store, uploads, indexer, claims, web, clusters, _lock: lock }))
    }

    /// Finishes erasing and merging, and pauses a rebuild. Dropping the corpus does the same.
    pub fn close(&self) {
        self.indexer.close();
        // SQLite does this when its last connection closes, but background threads can keep one until the exit.
        let _ = self.store.empty_log();
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn data_dir(&self) -> &Path {
        &self.data
    }

    /// Whether checks and searches can be answered.
    pub fn ready(&self) -> bool {
        self.indexer.ready()
    }

    /// Returns once no rebuild is under way, with the error of the last one if it failed.
    pub fn wait_for_rebuild(&self, task: &Task) -> Result<()> {
        self.indexer.wait_for_rebuild(task)
    }
}

impl Drop for Corpus {
    fn drop(&mut self) {
        self.close();
    }
}

/// A new, empty store would call every copy clean, and its backups would push out the good ones.
fn may_create(data: &Path, mode: Mode, shared: bool) -> Result<()> {
    let has_backups = || std::fs::read_dir(data.join(admin::BACKUPS)).is_ok_and(|mut files| files.next().is_some());
    let (reason, message) = match (shared, Indexer::exists(data) || has_backups()) {
        (true, _) if data.join(store::FILE).exists() => (
            Reason::WrongState,
            "the database of store.url is empty; fill it with `corpusd restore` from a backup of this folder",
        ),
        (true, true) => (
            Reason::Storage,
            "this folder has served a corpus, and the database of store.url is empty; correct store.url, or run `corpusd restore BACKUP`",
        ),
        (false, true) => (
            Reason::Storage,
            "store.sqlite is gone, though an index or backups are here; put it back, or run `corpusd restore BACKUP`. To start an empty corpus, name another folder",
        ),
        _ if mode == Mode::Existing => {
            (Reason::NoCorpus, "there is no corpus here; run `corpusd ingest`, or name another folder with --data")
        }
        _ => return Ok(()),
    };
    Err(Error::new(reason, message).about(data.display()))
}

/// The kernel releases the lock when the process ends, so a crash leaves none behind.
fn lock(data: &Path) -> Result<File> {
    create_private(data)?;
    let path = data.join("lock");
    let file = File::options().create(true).append(true).open(&path).map_err(|cause| Error::storage(&path, &cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(Error::new(Reason::DataLocked, "another corpusd is using it; wait for that one, or stop it")
                .about(data.display()))
        }
        Err(TryLockError::Error(cause)) => Err(Error::storage(&path, &cause)),
    }
}

/// Arms the points that the variable FAILPOINTS names, for the life of the process.
#[cfg(feature = "failpoints")]
fn arm_failpoints() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| std::mem::forget(fail::FailScenario::setup()));
}
