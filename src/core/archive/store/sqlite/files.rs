//! SQLite files that are copies of a store: backups, and what a restore makes of one.

use std::fs::File;
use std::io;
use std::path::Path;

use rusqlite::OpenFlags;
use rusqlite::backup::{Backup, StepResult};
use tempfile::{NamedTempFile, TempPath};

use super::connection::{failure, open};
use super::{migrate, version};
use crate::archive::store::copy;
use crate::archive::store::sql::{Connection, Engine};
use crate::error::{Error, Result};
use crate::model::Task;

/// 32 MB between looks at the task.
const PAGES_A_STEP: i32 = 1024;

pub fn read_only(path: &Path) -> Result<Box<Connection>> {
    Ok(Box::new(open(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?))
}

pub fn version_of(path: &Path) -> Result<u32> {
    version(&*read_only(path)?)
}

/// An empty database in the folder of `path`.
fn beside(path: &Path) -> Result<(TempPath, rusqlite::Connection)> {
    let folder = path.parent().unwrap_or(path);
    let partial = NamedTempFile::with_prefix_in(".partial-", folder).map_err(|cause| Error::storage(folder, &cause))?;
    let copy = open(partial.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    copy.batch("PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    Ok((partial.into_temp_path(), copy))
}

/// Copies a SQLite file as one file with no log.
pub fn copy_pages(source: &Path, path: &Path, task: &Task) -> Result<TempPath> {
    let source = open(source, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // In one transaction, or each write to the store would start the copy again.
    source.batch("BEGIN; SELECT 1 FROM counters")?;
    let (partial, mut copy) = beside(path)?;
    {
        let backup = Backup::new(&source, &mut copy).map_err(failure)?;
        while backup.step(PAGES_A_STEP).map_err(failure)? != StepResult::Done {
            task.proceed()?;
        }
    }
    drop(copy);
    open(&partial, OpenFlags::SQLITE_OPEN_READ_WRITE)?.batch("PRAGMA journal_mode = DELETE")?;
    Ok(partial)
}

/// Copies a store of any engine.
pub fn copy_rows(source: &Connection, path: &Path, task: &Task) -> Result<TempPath> {
    let (partial, file) = beside(path)?;
    let file: &Connection = &file;
    migrate(file, 0)?;
    file.batch("BEGIN")?;
    copy::rows(source, file, file, task)?;
    file.batch("COMMIT").map(|()| partial)
}

/// Gives a whole file its name, durably.
pub fn publish(partial: TempPath, path: &Path) -> Result<()> {
    let publish = || -> io::Result<()> {
        File::open(&partial)?.sync_all()?;
        partial.persist_noclobber(path)?;
        File::open(path.parent().unwrap_or(path))?.sync_all()
    };
    publish().map_err(|cause| Error::storage(path, &cause))
}
