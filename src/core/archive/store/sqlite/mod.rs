//! The store as one SQLite file in the data folder, which one process has to itself.

mod connection;
pub(super) mod files;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use connection::{BUSY_TIMEOUT, failure, open};
use parking_lot::Mutex;
use rusqlite::OpenFlags;
use tempfile::TempPath;

use super::backend::{Backend, Coordination, Opening};
use super::lineage::Lineage;
use super::paths::bytes_of;
use super::schema::{self, APPLICATION_ID, VERSION};
use super::sql::{Connection, Engine, params};
use super::{NODE_FILE, Store};
use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// More than all the threads that can read at once.
const READERS: u32 = 1024;
/// Emptying the log blocks writes while it waits for readers, so it gives up soon and is tried again.
const LOG_TIMEOUT: Duration = Duration::from_millis(500);
/// The cache holds the indexes that a bulk ingest writes at random places.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -49152;
    PRAGMA journal_size_limit = 67108864;";
const LOST: &str = "store.sqlite is gone, though an index or backups are here; put it back, or run \
                    `corpusd restore BACKUP`. To start an empty corpus, name another folder";

pub(super) struct Sqlite {
    path: PathBuf,
    /// The path with links resolved, once the file is there.
    real_path: std::sync::OnceLock<PathBuf>,
    /// The tables that need not last, in memory.
    passing: Mutex<Option<rusqlite::Connection>>,
}

impl Sqlite {
    pub fn at(path: PathBuf) -> Self {
        Self { path, real_path: Default::default(), passing: Mutex::default() }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// A node may still have the file from before it was one, which lacks all that came since.
    fn refuse_a_node(&self) -> Result<()> {
        let message = format!(
            "this folder is a node of a store in PostgreSQL, and store.url is not set here; put it in corpusd.toml, \
             or run the command while the daemon serves. If the folder has left that store, remove its file {NODE_FILE:?}"
        );
        match self.folder().join(NODE_FILE).exists() {
            true => Err(Error::new(Reason::InvalidConfig, message).about(self.folder().display())),
            false => Ok(()),
        }
    }

    fn exists(&self) -> Result<bool> {
        self.path.try_exists().map_err(|cause| Error::storage(&self.path, &cause))
    }

    /// The file appears only when it is whole, so an empty one is always a sign of loss.
    fn create(&self) -> Result<()> {
        let partial = self.path.with_extension("new");
        for leftover in [partial.clone(), self.path.with_extension("new-journal")] {
            let _ = fs::remove_file(leftover);
        }
        let connection = open(&partial, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        // A compressed essay takes about 4 KB, and a page wastes half of one on average, so pages are large.
        connection.batch("PRAGMA page_size = 32768")?;
        migrate(&connection, 0)?;
        fs::rename(&partial, &self.path).map_err(|cause| Error::storage(&self.path, &cause))
    }

    fn open_to_write(&self) -> Result<Box<Connection>> {
        let connection = self.connect()?;
        let found = version(&*connection)?;
        if found == 0 {
            let message =
                "it is empty, and its documents are gone; put the store back, or run `corpusd restore BACKUP`";
            return Err(Error::new(Reason::Storage, message));
        }
        connection.batch(SETTINGS)?;
        migrate(&*connection, found)?;
        // SQLite then refuses to grow the file, with the error that a full disk gives.
        fail::fail_point!("store-full", |_| {
            self.connect().and_then(|full| full.batch(&format!("{SETTINGS} PRAGMA max_page_count = 1")).map(|()| full))
        });
        Ok(connection)
    }

    /// Whether the file is a store that was never given anything, as the package's first start leaves it.
    pub fn is_unused(&self) -> bool {
        let sql = "SELECT sequence = 0 AND NOT EXISTS (SELECT 1 FROM jobs UNION ALL SELECT 1 FROM roots
                   UNION ALL SELECT 1 FROM orders) FROM counters";
        self.connect().and_then(|store| store.value(sql, params![])).unwrap_or(false)
    }

    pub fn remove(&self) {
        for ending in ["sqlite", "sqlite-wal", "sqlite-shm"] {
            let _ = fs::remove_file(self.path.with_extension(ending));
        }
    }
}

/// The version of a store, or 0 for an empty one. Refuses newer and foreign ones without writing to them.
fn version(connection: &Connection) -> Result<u32> {
    let number = |sql| connection.value::<i64>(sql, params![]);
    if number("PRAGMA application_id")? != i64::from(APPLICATION_ID)
        && number("SELECT count(*) FROM sqlite_schema")? > 0
    {
        return Err(schema::foreign());
    }
    schema::readable(connection.value("PRAGMA user_version", params![])?)
}

fn migrate(connection: &Connection, found: u32) -> Result<()> {
    (found + 1..=VERSION).try_for_each(|version| {
        let script = schema::for_sqlite(version..=version);
        let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}");
        connection.batch(&format!("BEGIN; {script} {marks}; COMMIT"))
    })
}

impl Backend for Sqlite {
    fn look(&self, opening: Opening) -> Result<()> {
        self.refuse_a_node()?;
        // Another process may be making it, which only the lock can tell.
        if opening.may_create || self.exists()? { Ok(()) } else { opening.allow_new(self.folder(), LOST) }
    }

    fn prepare(&self, opening: Opening) -> Result<String> {
        if !self.exists()? {
            opening.allow_new(self.folder(), LOST)?;
            self.create()?;
        }
        Ok(String::new())
    }

    fn most_readers(&self) -> u32 {
        READERS
    }

    fn connect(&self) -> Result<Box<Connection>> {
        Ok(Box::new(open(&self.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?))
    }

    fn connect_to_write(&self) -> Result<Box<Connection>> {
        self.open_to_write().map_err(|error| error.about(self.path.display()))
    }

    /// The folder's lock keeps every other corpusd out.
    fn vet(&self, _: &Connection) -> Result<Lineage> {
        Ok(Lineage::Own)
    }

    fn start_over(&self) {}

    fn empty_log(&self, store: &Store) -> Result<bool> {
        let mut writer = store.writer.lock();
        let writer = store.connected(&mut writer)?;
        let wait = |limit: Duration| writer.batch(&format!("PRAGMA busy_timeout = {}", limit.as_millis()));
        wait(LOG_TIMEOUT)?;
        let busy = writer.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", params![]);
        wait(BUSY_TIMEOUT)?;
        Ok(!busy?)
    }

    fn remains(&self) -> Vec<String> {
        Vec::new()
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    fn address(&self) -> &[u8] {
        bytes_of(self.real_path.get_or_init(|| self.path.canonicalize().unwrap_or_else(|_| self.path.clone())))
    }

    fn copy_beside(&self, _: &Store, path: &Path, task: &Task) -> Result<TempPath> {
        files::copy_pages(&self.path, path, task)
    }

    fn has_room(&self) -> Result<()> {
        self.refuse_a_node()?;
        let message = "it holds a corpus already; restore into a new folder, or move this one away first";
        match self.path.metadata() {
            Ok(file) if file.len() > 0 => Err(Error::new(Reason::WrongState, message).about(self.folder().display())),
            _ => Ok(()),
        }
    }

    fn install(&self, file: TempPath) -> Result<()> {
        self.remove();
        files::publish(file, &self.path)
    }
}

/// The one process holds every lease.
impl Coordination for Sqlite {
    fn lease_time(&self) -> Option<Duration> {
        None
    }

    fn report_in(&self, _: &Store, _: &str, _: bool, _: u64) -> Result<()> {
        Ok(())
    }

    fn leave(&self, _: &Store) -> Result<()> {
        Ok(())
    }

    fn lease(&self, _: &Store, _: &str) -> Result<bool> {
        Ok(true)
    }

    fn release(&self, _: &Store, _: &str) -> Result<()> {
        Ok(())
    }

    fn share_upload(&self, _: &Store, _: &str, _: &Path) -> Result<bool> {
        Ok(false)
    }

    fn expire_uploads(&self, _: &Store, _: i64) -> Result<u64> {
        Ok(0)
    }

    fn passing(&self, _: &Store, work: &mut dyn FnMut(&Connection) -> Result<()>) -> Result<()> {
        let mut passing = self.passing.lock();
        let new = || {
            let tables = rusqlite::Connection::open_in_memory().map_err(failure)?;
            migrate(&tables, 0).map(|()| tables)
        };
        let tables = passing.take().map_or_else(new, Ok)?;
        work(passing.insert(tables))
    }
}
