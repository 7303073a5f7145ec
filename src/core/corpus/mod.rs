//! The one facade over a data folder: a method for each call of the API.

mod activity;
mod adding;
mod admin;
mod audit;
mod burden;
mod checking;
mod documents;
mod duplicates;
mod erasing;
mod ignoring;
mod ingesting;
mod ledger;
mod libraries;
mod orders;
mod recycling;
mod searching;
mod status;
mod submissions;
mod web;
mod writers;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::archive::index::Recipe;
use crate::archive::ingest::{self, Claims};
use crate::archive::reindex::Indexer;
use crate::archive::store::{Opening, Site, Store};
use crate::archive::uploads::Uploads;
use crate::check::web::Web;
use crate::config::Config;
use crate::error::{Error, Reason, Result};
use crate::extract::Extractor;
use crate::library::Shelf;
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
    pub(crate) extractor: Extractor,
    /// The background work keeps its jobs and schedules in the same store.
    pub store: Arc<Store>,
    pub uploads: Uploads,
    pub shelf: Shelf,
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
        let has_backups = std::fs::read_dir(data.join(admin::BACKUPS)).is_ok_and(|mut files| files.next().is_some());
        let opening = Opening { may_create: mode == Mode::Create, has_served: has_backups || Indexer::exists(data) };
        let site = Site::of(data, &config.store)?;
        site.look(opening)?;
        let lock = lock(data)?;
        let data = data.canonicalize().map_err(|cause| Error::storage(data, &cause))?;
        let store = Arc::new(site.open(opening)?);
        ingest::upgrade(&store, &config.ingest)?;
        ledger::keep_erased(&store, &data, &config)?;
        let indexer = Indexer::open(&data, Arc::clone(&store), &config)?;
        let extractor = Extractor::new(&config.limits);
        let web = Web::new(&config.web, &data);
        let uploads = Uploads::open(&data, &config.limits, &store);
        let shelf = Shelf::new(&data, Recipe::wanted(&config)?.schema_version);
        let (claims, clusters) = Default::default();
        Ok(Arc::new(Self {
            data,
            config,
            extractor,
            store,
            uploads,
            shelf,
            indexer,
            claims,
            web,
            clusters,
            _lock: lock,
        }))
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
