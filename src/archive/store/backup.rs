//! Copies of the store: writing one while serving, and starting a store from one. A backup is always a SQLite file.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rusqlite::OpenFlags;
use rusqlite::backup::{Backup, StepResult};
use tempfile::{NamedTempFile, TempPath};

use super::pool::{Source, sqlite};
use super::postgres::Address;
use super::sql::{Connection, params};
use super::{FILE, Store, schema, verify};
use crate::config::StoreSettings;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// 32 MB between looks at the task.
const PAGES_A_STEP: i32 = 1024;

impl Store {
    /// Writes one state of the store to a new file, and gives the number of documents in it.
    pub fn backup(&self, path: &Path, task: &Task) -> Result<u32> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::invalid("it exists already; name a new file").about(path.display()));
        }
        let partial = match &self.source {
            Source::Sqlite(own) => copy_pages(own, path, task),
            Source::Postgres(_) => copy_rows(self.read()?.frozen()?.connection(), path, task),
        };
        let partial = partial.map_err(|error| error.about(path.display()))?;
        let copy: Box<Connection> = Box::new(sqlite(&partial, OpenFlags::SQLITE_OPEN_READ_ONLY)?);
        let documents = copy.value("SELECT documents FROM counters", params![])?;
        drop(copy);
        publish(partial, path).map(|()| documents)
    }
}

/// A checked and migrated copy of a backup, which can be changed before it becomes the store.
pub struct Restored {
    pub store: Store,
    /// The backup's own version.
    pub version: u32,
    partial: TempPath,
}

impl Restored {
    /// The backup is only read.
    pub fn of(backup: &Path, data: &Path) -> Result<Self> {
        File::open(backup).map_err(|cause| Error::unreadable(backup, &cause))?;
        let prepare = || {
            let version = schema::version(&sqlite(backup, OpenFlags::SQLITE_OPEN_READ_ONLY)?)?;
            if version == 0 {
                return Err(Error::new(Reason::Storage, "it is empty"));
            }
            let partial = copy_pages(backup, &data.join(FILE), &Task::default())?;
            let copy = Source::Sqlite(partial.to_path_buf()).open()?;
            if let Some(problem) =
                verify::pages(&*copy)?.into_iter().chain(verify::texts(&*copy, &Task::default())?).next()
            {
                return Err(Error::new(Reason::Storage, problem));
            }
            drop(copy);
            let store = Store::in_file(&partial)?;
            store.write(|copy| {
                copy.batch("DELETE FROM generations; DELETE FROM nodes; DELETE FROM leases; DELETE FROM sessions")?;
                super::changes::skip_document_ids(copy)
            })?;
            Ok(Self { store, version, partial })
        };
        let named = prepare().map_err(|error| match error.reason {
            Reason::Storage => {
                let cause = error.message.split("; ").next().unwrap_or_default();
                let message = format!("not a whole corpusd backup: {cause}; name a file that `corpusd backup` wrote");
                Error::new(Reason::Corrupt, message)
            }
            _ => error,
        });
        named.map_err(|error| error.about(backup.display()))
    }

    /// Refuses a data folder or a database that holds a corpus.
    pub fn has_room(data: &Path, settings: &StoreSettings) -> Result<()> {
        if settings.is_shared() {
            return vacant(schema::version(&Address::new(settings)?.connect()?)?);
        }
        let message = "it holds a corpus already; restore into a new folder, or move this one away first";
        match data.join(FILE).metadata() {
            Ok(file) if file.len() > 0 => Err(Error::new(Reason::WrongState, message).about(data.display())),
            _ => Ok(()),
        }
    }

    pub fn install(self, data: &Path, settings: &StoreSettings) -> Result<()> {
        let Self { store, partial, .. } = self;
        if settings.is_shared() {
            let database: &Connection = &Address::new(settings)?.connect()?;
            vacant(schema::lock_postgres(database)?)?;
            schema::fill_postgres(database, store.read()?.connection())?;
            return database.batch("COMMIT");
        }
        store.empty_log()?;
        drop(store);
        for leftover in ["", "-wal", "-shm"] {
            let _ = fs::remove_file(data.join(format!("{FILE}{leftover}")));
        }
        publish(partial, &data.join(FILE))
    }
}

fn vacant(version: u32) -> Result<()> {
    let message = "the database of store.url holds a corpus already; restore into an empty one";
    if version == 0 { Ok(()) } else { Err(Error::new(Reason::WrongState, message)) }
}

/// An empty database in the folder of `path`.
fn beside(path: &Path) -> Result<(TempPath, rusqlite::Connection)> {
    let folder = path.parent().unwrap_or(path);
    let partial = NamedTempFile::with_prefix_in(".partial-", folder).map_err(|cause| Error::storage(folder, &cause))?;
    let copy = sqlite(partial.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    copy.execute_batch("PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    Ok((partial.into_temp_path(), copy))
}

/// Copies a SQLite file as one file with no log.
fn copy_pages(source: &Path, path: &Path, task: &Task) -> Result<TempPath> {
    let source = sqlite(source, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // In one transaction, or each write to the store would start the copy again.
    source.execute_batch("BEGIN; SELECT 1 FROM counters")?;
    let (partial, mut copy) = beside(path)?;
    {
        let backup = Backup::new(&source, &mut copy)?;
        while backup.step(PAGES_A_STEP)? != StepResult::Done {
            task.proceed()?;
        }
    }
    drop(copy);
    sqlite(&partial, OpenFlags::SQLITE_OPEN_READ_WRITE)?.execute_batch("PRAGMA journal_mode = DELETE")?;
    Ok(partial)
}

fn copy_rows(source: &Connection, path: &Path, task: &Task) -> Result<TempPath> {
    let (partial, copy) = beside(path)?;
    let copy: &Connection = &copy;
    schema::migrate(copy, 0)?;
    copy.batch("BEGIN; DELETE FROM counters; DELETE FROM marks")?;
    schema::tables(copy)?.iter().try_for_each(|table| table.copy(source, copy, &|| task.proceed()))?;
    copy.skip_ids("texts", "id", copy.value("SELECT last_text FROM counters", params![])?)?;
    copy.batch("COMMIT").map(|()| partial)
}

/// Gives a whole file its name, durably.
fn publish(partial: TempPath, path: &Path) -> Result<()> {
    let publish = || -> io::Result<()> {
        File::open(&partial)?.sync_all()?;
        partial.persist_noclobber(path)?;
        File::open(path.parent().unwrap_or(path))?.sync_all()
    };
    publish().map_err(|cause| Error::storage(path, &cause))
}
