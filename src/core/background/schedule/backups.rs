//! Writes a scheduled backup, and removes the scheduled ones that are no longer kept.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::api;
use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::model::Task;

/// In UTC, so that the names sort by age. No file with another name is ever removed.
const NAME: &str = "scheduled-%Y%m%dT%H%M%SZ.sqlite";

pub fn write(corpus: &Corpus, task: &Task) -> Result<()> {
    let settings = &corpus.config().schedule;
    let folder = corpus.backup_folder()?;
    let failed = |cause: io::Error| Error::storage(&folder, &cause);
    let path = folder.join(jiff::Timestamp::now().strftime(NAME).to_string());
    corpus.backup(api::BackupRequest { path: path.to_string_lossy().into_owned() }, task)?;
    if settings.backups_kept > 0 {
        let mut older = scheduled(&folder).map_err(failed)?;
        older.retain(|other| other.file_name() != path.file_name());
        older.iter().rev().skip(settings.backups_kept as usize - 1).try_for_each(fs::remove_file).map_err(failed)?;
    }
    Ok(())
}

/// The scheduled backups in a folder, oldest first.
fn scheduled(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if jiff::civil::DateTime::strptime(NAME, entry.file_name().as_encoded_bytes()).is_ok() {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
