//! The one seam between a store that a process has to itself, in SQLite, and one that nodes share, in PostgreSQL.
//!
//! No code outside the two implementations asks which of them it has.

use std::path::Path;
use std::time::Duration;

use tempfile::TempPath;

use super::Store;
use super::lineage::Lineage;
use super::sql::Connection;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// What decides whether an absent store is made. A new, empty one would call every copy clean.
#[derive(Clone, Copy)]
pub struct Opening {
    pub may_create: bool,
    /// The data folder has an index or backups.
    pub has_served: bool,
}

impl Opening {
    /// `lost` says what to do about a store that is gone from a folder which has served one.
    pub(super) fn allow_new(self, data: &Path, lost: &str) -> Result<()> {
        let absent = "there is no corpus here; run `corpusd ingest`, or name another folder with --data";
        let refusal = match self {
            Self { has_served: true, .. } => Error::new(Reason::Storage, lost),
            Self { may_create: false, .. } => Error::new(Reason::NoCorpus, absent),
            _ => return Ok(()),
        };
        Err(refusal.about(data.display()))
    }
}

pub(super) trait Backend: Coordination + Send + Sync {
    /// Refuses what can be refused before the data folder is made and locked.
    fn look(&self, opening: Opening) -> Result<()>;
    /// Makes or migrates the store, and gives the id that tells this data folder from others on it.
    fn prepare(&self, opening: Opening) -> Result<String>;
    /// How many connections may read at once.
    fn most_readers(&self) -> u32;
    fn connect(&self) -> Result<Box<Connection>>;
    fn connect_to_write(&self) -> Result<Box<Connection>>;

    /// Fails unless the connection leads to a whole store of this version that takes writes. Says whether that store
    /// still has every change which this process has seen.
    fn vet(&self, connection: &Connection) -> Result<Lineage>;
    /// Takes the store's present state as the one to go on from.
    fn start_over(&self);

    /// Drops earlier forms of changed rows, as far as the engine lets it. False if a reader still needs them.
    fn empty_log(&self, store: &Store) -> Result<bool>;
    /// Where erased text may still lie, in sentences for a receipt.
    fn remains(&self) -> Vec<String>;
    /// What needs an operator's attention, for the status.
    fn warnings(&self) -> Vec<String>;
    /// Tells this store from a copy of its files, where that can be told.
    fn address(&self) -> &[u8];

    /// Writes one state of the store as a SQLite file in the folder of `path`.
    fn copy_beside(&self, store: &Store, path: &Path, task: &Task) -> Result<TempPath>;
    /// Refuses if it holds a corpus.
    fn has_room(&self) -> Result<()>;
    /// Makes a SQLite file of this version the store.
    fn install(&self, file: TempPath) -> Result<()>;
}

/// How the processes on one store share out work, and pass things to each other.
pub(super) trait Coordination {
    /// How long a process keeps its work without reporting in. One that is alone need never report.
    fn lease_time(&self) -> Option<Duration>;
    /// Keeps this run's leases.
    fn report_in(&self, store: &Store, name: &str, ready: bool, indexed: u64) -> Result<()>;
    /// Gives up every lease at once.
    fn leave(&self, store: &Store) -> Result<()>;
    /// Whether this process holds a lease, which it takes if no live one does.
    fn lease(&self, store: &Store, name: &str) -> Result<bool>;
    fn release(&self, store: &Store, name: &str) -> Result<()>;

    /// Puts an upload where every node finds it. False if its file is that place already.
    fn share_upload(&self, store: &Store, id: &str, file: &Path) -> Result<bool>;
    /// Gives the size of the shared uploads that remain.
    fn expire_uploads(&self, store: &Store, before: i64) -> Result<u64>;
    /// Runs `work` on tables that every node sees and that need not last. It takes no turn among the writes.
    fn passing(&self, store: &Store, work: &mut dyn FnMut(&Connection) -> Result<()>) -> Result<()>;
}
