//! The store: the truth about texts, documents, files, jobs and index generations, in SQLite or PostgreSQL.

mod backup;
mod blobs;
mod changes;
mod documents;
mod erasures;
mod files;
mod generations;
mod history;
mod jobs;
mod nodes;
mod orders;
mod paths;
mod pool;
mod postgres;
mod problems;
mod record;
mod reuse;
mod roots;
mod schedules;
mod schema;
mod shared;
mod sql;
mod texts;
mod verify;

use std::path::Path;
use std::time::Duration;

pub use backup::Restored;
pub use changes::Changes;
pub use documents::{AuditPlace, Target};
pub use erasures::{Erased, Tombstone, name_hash};
pub use files::{FileRow, Marks, Stamp};
pub use generations::{GenerationRow, GenerationState};
pub use history::Deed;
pub use jobs::{Attempt, DoneJob, JobNumber, JobReader, JobWriter, NewJob, Owner, Sorting};
use parking_lot::{Mutex, MutexGuard};
use pool::{BUSY_TIMEOUT, Loan, Pool, Source};
pub use problems::Problem;
pub use record::{DocumentId, Field, FileId, Rank, Record, RootId};
pub use reuse::{Reuse, Stretches};
pub use roots::Root;
pub use schedules::ScheduleRecord;
pub use schema::VERSION;
use sql::{Connection, params};
pub use texts::{Mark, PackedText, Position};

use crate::config::StoreSettings;
use crate::error::{Error, Reason, Result};

/// The store's name in the data folder.
pub const FILE: &str = "store.sqlite";
/// More than all the threads that can read at once.
const SQLITE_READERS: u32 = 1024;
/// Emptying the log blocks writes while it waits for readers, so it gives up soon and is tried again.
const LOG_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Store {
    source: Source,
    readers: Pool,
    writer: Mutex<Box<Connection>>,
    /// Tells this data folder from the others on a shared store. Empty for SQLite.
    node: String,
    /// Tells this process from earlier ones.
    run: i64,
    lease_millis: i64,
}

impl Store {
    /// Opens and migrates the store. One that is absent is made, unless `may_create` refuses.
    pub fn open(data: &Path, settings: &StoreSettings, may_create: &dyn Fn() -> Result<()>) -> Result<Self> {
        if settings.is_shared() {
            let source = Source::Postgres(postgres::Address::new(settings)?.into());
            schema::prepare_postgres(&*source.open()?, may_create)?;
            return Self::on(source, settings, nodes::id_of(data)?);
        }
        let path = data.join(FILE);
        if !path.try_exists().map_err(|cause| Error::storage(&path, &cause))? {
            may_create()?;
            schema::create_sqlite(&path)?;
        }
        Self::in_file(&path).map_err(|error| error.about(path.display()))
    }

    fn in_file(path: &Path) -> Result<Self> {
        let settings = StoreSettings { max_connections: SQLITE_READERS, ..StoreSettings::default() };
        Self::on(Source::Sqlite(path.to_owned()), &settings, String::new())
    }

    fn on(source: Source, settings: &StoreSettings, node: String) -> Result<Self> {
        let lease_millis = i64::from(settings.lease_seconds) * 1000;
        let writer = Mutex::new(schema::writer(&source, lease_millis)?);
        let readers = Pool::new(source.clone(), settings.max_connections);
        Ok(Self { source, readers, writer, node, run: fastrand::i64(1..), lease_millis })
    }

    /// Whether other processes may use it too.
    pub fn is_shared(&self) -> bool {
        matches!(self.source, Source::Postgres(_))
    }

    pub fn read(&self) -> Result<StoreReader> {
        Ok(StoreReader { loan: self.readers.lend()?, frozen: false })
    }

    /// Runs `work` in a transaction, which is on disk when this returns and is undone by an error.
    ///
    /// Writes take turns on every engine. So ids are committed in their order, and a follower of the log skips none.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let begin = if self.is_shared() { "BEGIN; SELECT 1 FROM counters FOR UPDATE" } else { "BEGIN IMMEDIATE" };
        if let Err(error) = writer.batch(begin) {
            if error.reason != Reason::StoreUnavailable {
                let _ = writer.batch("ROLLBACK");
                return Err(error);
            }
            *writer = schema::writer(&self.source, self.lease_millis)?;
            writer.batch(begin)?;
        }
        let undo = Undo(&**writer);
        if self.is_shared() {
            // A newer node may have migrated it meanwhile.
            schema::version(undo.0)?;
        }
        let result = work(undo.0)?;
        writer.batch("COMMIT")?;
        std::mem::forget(undo);
        // A bulk ingest would otherwise take the lock again before a waiting add could.
        MutexGuard::unlock_fair(writer);
        Ok(result)
    }

    /// Empties SQLite's write-ahead log, which holds earlier forms of pages. False if a reader still needs it.
    pub fn empty_log(&self) -> Result<bool> {
        if self.is_shared() {
            return Ok(true);
        }
        let writer = self.writer.lock();
        let wait = |limit: Duration| writer.batch(&format!("PRAGMA busy_timeout = {}", limit.as_millis()));
        wait(LOG_TIMEOUT)?;
        let busy = writer.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", params![]);
        wait(BUSY_TIMEOUT)?;
        Ok(!busy?)
    }
}

/// Rolls a transaction back, also after a panic.
struct Undo<'a>(&'a Connection);

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        let _ = self.0.batch("ROLLBACK");
    }
}

/// A connection on loan from the pool. Each call sees the newest state, unless it is [`StoreReader::frozen`].
pub struct StoreReader {
    loan: Loan,
    frozen: bool,
}

impl StoreReader {
    fn connection(&self) -> &Connection {
        &**self.loan
    }

    /// From here on the reader sees one state of the store.
    pub fn frozen(mut self) -> Result<Self> {
        self.frozen = true;
        self.connection().batch(match self.connection().is_sqlite() {
            true => "BEGIN; SELECT 1 FROM counters",
            false => "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 FROM counters",
        })?;
        Ok(self)
    }
}

impl Drop for StoreReader {
    fn drop(&mut self) {
        if self.frozen {
            let _ = self.connection().batch("ROLLBACK");
        }
    }
}
