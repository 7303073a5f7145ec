//! Copies of the store: writing one while serving, and starting a store from one. A backup is always a SQLite file.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use tempfile::TempPath;

use super::sql::params;
use super::sqlite::{Sqlite, files};
use super::{FILE, Site, Store, verify};
use crate::error::{Error, Reason, Result};
use crate::model::Task;

impl Store {
    /// Writes one state of the store to a new file, and gives the number of documents in it.
    pub fn backup(&self, path: &Path, task: &Task) -> Result<u32> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::invalid("it exists already; name a new file").about(path.display()));
        }
        let partial = self.backend.copy_beside(self, path, task).map_err(|error| error.about(path.display()))?;
        let documents = files::read_only(&partial)?.value("SELECT documents FROM counters", params![])?;
        files::publish(partial, path).map(|()| documents)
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
            let version = files::version_of(backup)?;
            if version == 0 {
                return Err(Error::new(Reason::Storage, "it is empty"));
            }
            let partial = files::copy_pages(backup, &data.join(FILE), &Task::default())?;
            let sound = |problem: Option<String>| problem.map_or(Ok(()), |it| Err(Error::new(Reason::Storage, it)));
            sound(files::read_only(&partial)?.damaged_pages()?.into_iter().next())?;
            // This migrates the copy of an earlier release's backup, whose texts can only then be read.
            let store = Store::on(Arc::new(Sqlite::at(partial.to_path_buf())), String::new())?;
            store.write(|copy| {
                sound(verify::texts(copy, &Task::default())?)?;
                copy.batch("DELETE FROM generations; DELETE FROM nodes; DELETE FROM leases; DELETE FROM sessions")?;
                copy.run("UPDATE counters SET branch = ?", params![fastrand::i64(..)])?;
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

    pub fn install(self, site: &Site) -> Result<()> {
        let Self { store, partial, .. } = self;
        store.empty_log()?;
        drop(store);
        site.0.install(partial)
    }
}
