//! The SQLite store: the truth about texts, documents, files, jobs and index generations.

mod backup;
mod blobs;
mod changes;
mod documents;
mod files;
mod generations;
mod jobs;
mod paths;
mod problems;
mod record;
mod roots;
mod schedules;
mod schema;
mod texts;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use backup::restore;
pub use changes::Changes;
pub use documents::{AuditPlace, Target};
pub use files::{FileId, FileRow, Marks, Stamp};
pub use generations::{GenerationRow, GenerationState};
pub use jobs::{DoneJob, JobNumber, JobReader, JobWriter, NewJob};
use parking_lot::{Mutex, MutexGuard};
pub use problems::Problem;
pub use record::{DocumentId, Record};
pub use roots::{Root, RootId};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
pub use schedules::ScheduleRecord;
pub use schema::VERSION;
pub use texts::{PackedText, Position};

use crate::api;
use crate::error::{Error, Reason, Result};

/// The store's name in the data folder.
pub const FILE: &str = "store.sqlite";
/// More readers than this are opened for a burst and closed after it.
const IDLE_READERS: usize = 16;
/// Only an outside program, such as the sqlite3 shell, can hold a lock for long.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// Emptying the log blocks writes while it waits for readers, so it gives up soon and is tried again.
const LOG_TIMEOUT: Duration = Duration::from_millis(500);

type Pool = Arc<Mutex<Vec<Connection>>>;

pub struct Store {
    path: PathBuf,
    readers: Pool,
    writer: Mutex<Connection>,
}

impl Store {
    /// Opens or creates the store of a data folder, and migrates it.
    pub fn open(data: &Path) -> Result<Self> {
        let path = data.join(FILE);
        let open = || {
            let mut connection = connect(&path, OpenFlags::SQLITE_OPEN_CREATE)?;
            schema::prepare(&mut connection)?;
            Ok(connection)
        };
        let writer = open().map_err(|error: Error| error.about(path.display()))?;
        Ok(Self { path, readers: Pool::default(), writer: Mutex::new(writer) })
    }

    pub fn read(&self) -> Result<StoreReader> {
        let idle = self.readers.lock().pop();
        let connection = match idle {
            Some(connection) => connection,
            None => {
                let connection = connect(&self.path, OpenFlags::empty())?;
                connection.pragma_update(None, "query_only", true)?;
                connection
            }
        };
        Ok(StoreReader { connection: Some(connection), pool: Arc::clone(&self.readers) })
    }

    /// Runs `work` in a transaction, which is on disk when this returns and is undone by an error.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        // A bulk ingest would otherwise take the lock again before a waiting add could.
        MutexGuard::unlock_fair(writer);
        Ok(result)
    }

    /// Empties the write-ahead log, which holds earlier forms of pages. False if a reader still needs it.
    pub fn empty_log(&self) -> Result<bool> {
        let writer = self.writer.lock();
        writer.busy_timeout(LOG_TIMEOUT)?;
        let busy = writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        writer.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!busy?)
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(96);
    Ok(connection)
}

/// A connection on loan from the pool. Each call sees the newest state, unless it is [`StoreReader::frozen`].
pub struct StoreReader {
    connection: Option<Connection>,
    pool: Pool,
}

impl StoreReader {
    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("only drop takes the connection")
    }

    /// From here on the reader sees one state of the store.
    pub fn frozen(self) -> Result<Self> {
        self.connection().execute_batch("BEGIN")?;
        self.sequence()?;
        Ok(self)
    }
}

impl Drop for StoreReader {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && (connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok())
        {
            let mut pool = self.pool.lock();
            if pool.len() < IDLE_READERS {
                pool.push(connection);
            }
        }
    }
}

/// Runs a cached statement that returns no rows.
fn execute(connection: &Connection, sql: &str, values: impl rusqlite::Params) -> Result<usize> {
    Ok(connection.prepare_cached(sql)?.execute(values)?)
}

/// Every row of a cached query.
fn all<T>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row) -> Result<T>,
) -> Result<Vec<T>> {
    connection.prepare_cached(sql)?.query_and_then(values, read)?.collect()
}

/// The first row of a cached query.
fn first<T>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row) -> Result<T>,
) -> Result<Option<T>> {
    connection.prepare_cached(sql)?.query_and_then(values, read)?.next().transpose()
}

/// The one value of a query that always has a row.
fn value<T: rusqlite::types::FromSql>(connection: &Connection, sql: &str, values: impl rusqlite::Params) -> Result<T> {
    Ok(connection.prepare_cached(sql)?.query_row(values, |row| row.get(0))?)
}

/// The error in a row's `error_reason` and `error_message`.
fn failure(row: &rusqlite::Row) -> rusqlite::Result<Option<api::Failure>> {
    let reason: Option<String> = row.get("error_reason")?;
    let message: Option<String> = row.get("error_message")?;
    Ok(reason.zip(message).map(|(reason, message)| api::Failure { reason, message }))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::Storage, format!("the store is damaged ({cause}); restore a backup with `corpusd restore`"))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let cannot_grow =
            error.sqlite_error().is_some_and(|e| e.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE);
        match error.sqlite_error_code() {
            code if cannot_grow || code == Some(ErrorCode::DiskFull) => Self::new(
                Reason::DiskFull,
                "the disk is full, and this change was not stored; free some space and try again",
            ),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(error),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                Self::new(Reason::DataLocked, "another program has locked the store; close it and try again")
            }
            _ => Self::new(
                Reason::Storage,
                format!("the store failed ({error}); check that the disk is not full and the data folder is writable"),
            ),
        }
    }
}
