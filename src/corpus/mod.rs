//! The one facade over a data folder: a method for each call of the API.

mod adding;
mod admin;
mod audit;
mod checking;
mod documents;
mod duplicates;
mod ingesting;
mod searching;
mod status;
mod submissions;
mod web;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::archive::ingest::Claims;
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
    /// Held from the search to the add of a check-then-add, so that two copies cannot pass each other.
    admission: Mutex<()>,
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
        if mode == Mode::Existing
            && !data.join(store::FILE).try_exists().map_err(|cause| Error::storage(data, &cause))?
        {
            let message = "there is no corpus here; run `corpusd ingest`, or name another folder with --data";
            return Err(Error::new(Reason::NoCorpus, message).about(data.display()));
        }
        let lock = lock(data)?;
        let data = data.canonicalize().map_err(|cause| Error::storage(data, &cause))?;
        let store = Arc::new(Store::open(&data)?);
        let indexer = Indexer::open(&data, Arc::clone(&store), &config)?;
        let extractor = Extractor::new(&config.limits);
        let web = Web::new(&config.web, &data);
        let uploads = Uploads::open(&data, &config.limits);
        let (admission, claims, clusters) = Default::default();
        let corpus =
            Self { data, config, extractor, store, uploads, indexer, claims, admission, web, clusters, _lock: lock };
        Ok(Arc::new(corpus))
    }

    /// Starts a data folder from a backup. The next [`Corpus::open`] builds its index.
    pub fn restore(backup: &Path, data: &Path) -> Result<()> {
        let _lock = lock(data)?;
        if data.join(store::FILE).exists() {
            let message = "it holds a corpus already; restore into a new folder, or move this one away first";
            return Err(Error::new(Reason::WrongState, message).about(data.display()));
        }
        store::restore(backup, data)
    }

    /// Finishes erasing and merging, and pauses a rebuild. Dropping the corpus does the same.
    pub fn close(&self) {
        self.indexer.close();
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
