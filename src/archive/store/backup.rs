//! Copies of the store: writing one while serving, and starting a data folder from one.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use tempfile::{NamedTempFile, TempPath};

use super::{FILE, Store, connect, schema, value, verify};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, time};

/// 32 MB between looks at the task.
const PAGES_A_STEP: i32 = 1024;

impl Store {
    /// Writes one state of the store to a new file, and gives the number of documents in it.
    pub fn backup(&self, path: &Path, task: &Task) -> Result<u32> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::invalid("it exists already; name a new file").about(path.display()));
        }
        // Frozen, or each write to the store would start the copy again.
        let reader = self.read()?.frozen()?;
        let partial = copy_beside(reader.connection(), path, task).map_err(|error| error.about(path.display()))?;
        publish(partial, path)?;
        Ok(reader.counters()?.documents)
    }
}

/// Makes a backup the store of a data folder that has none. The backup is only read.
pub fn restore(backup: &Path, data: &Path) -> Result<()> {
    File::open(backup).map_err(|cause| Error::unreadable(backup, &cause))?;
    let path = data.join(FILE);
    let prepare = || {
        let source = Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        if schema::version(&source)? == 0 {
            return Err(Error::new(Reason::Storage, "it is empty"));
        }
        let partial = copy_beside(&source, &path, &Task::default())?;
        let copy = connect(&partial, OpenFlags::empty())?;
        if let Some(problem) = verify::pages(&copy)?.into_iter().chain(verify::texts(&copy, &Task::default())?).next() {
            return Err(Error::new(Reason::Storage, problem));
        }
        copy.execute("DELETE FROM generations", [])?;
        // Document ids given out after the backup must not be given out again.
        let beyond = time::now_millis().saturating_mul(1000);
        let last: i64 = value(&copy, "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'", [])?;
        copy.execute("DELETE FROM sqlite_sequence WHERE name = 'documents'", [])?;
        copy.execute("INSERT INTO sqlite_sequence VALUES ('documents', ?)", [last.max(beyond)])?;
        Ok(partial)
    };
    let partial = prepare().map_err(|error| match error.reason {
        Reason::Storage => {
            let cause = error.message.split("; ").next().unwrap_or_default();
            Error::new(
                Reason::Corrupt,
                format!("not a whole corpusd backup: {cause}; name a file that `corpusd backup` wrote"),
            )
        }
        _ => error,
    });
    let partial = partial.map_err(|error| error.about(backup.display()))?;
    for leftover in ["-wal", "-shm"] {
        let _ = fs::remove_file(data.join(format!("{FILE}{leftover}")));
    }
    publish(partial, &path)
}

/// Copies a database to a temporary file in the folder of `path`, as one file with no log.
fn copy_beside(source: &Connection, path: &Path, task: &Task) -> Result<TempPath> {
    let folder = path.parent().unwrap_or(path);
    let partial = NamedTempFile::with_prefix_in(".partial-", folder).map_err(|cause| Error::storage(folder, &cause))?;
    let partial = partial.into_temp_path();
    let mut copy = connect(&partial, OpenFlags::empty())?;
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    {
        let backup = Backup::new(source, &mut copy)?;
        while backup.step(PAGES_A_STEP)? != StepResult::Done {
            task.proceed()?;
        }
    }
    drop(copy);
    connect(&partial, OpenFlags::empty())?.execute_batch("PRAGMA journal_mode = DELETE")?;
    Ok(partial)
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
