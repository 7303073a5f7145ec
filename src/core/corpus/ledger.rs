//! The list of erasures beside the backups, by which a store that has gone back in time erases the same again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Corpus, admin, lock};
use crate::archive::store::{Erased, Erasures, Restored, Site, Store};
use crate::archive::{ingest, reindex};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::{Actor, Task};

/// The list's name in each folder of backups.
const LEDGER: &str = "erasures.jsonl";

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Line {
    corpus: i64,
    /// Tells the store that erased it from copies of that store. Release 2.0.0 wrote none.
    #[serde(default)]
    store: i64,
    time: i64,
    #[serde(flatten)]
    erased: Erased,
}

/// A line that a crash cut off is passed over; the store writes it again.
fn read_ledger(folder: &Path) -> io::Result<Vec<Line>> {
    match fs::read(folder.join(LEDGER)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => Ok(read?.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()),
    }
}

fn add_to_ledger(folder: &Path, lines: &[Line]) -> io::Result<()> {
    let known: HashSet<Line> = read_ledger(folder)?.into_iter().collect();
    let mut added = Vec::new();
    for line in lines.iter().filter(|line| !known.contains(line)) {
        added.push(b'\n');
        serde_json::to_writer(&mut added, line)?;
    }
    if added.is_empty() {
        return Ok(());
    }
    let mut ledger = File::options().append(true).create(true).open(folder.join(LEDGER))?;
    ledger.write_all(&added).and_then(|()| ledger.sync_all())
}

/// The listed erasures that a store lacks, oldest first.
fn owed(erasures: &Erasures, lines: impl IntoIterator<Item = Line>) -> Vec<(Erased, i64)> {
    let done = HashMap::<&Erased, i64>::from_iter(erasures.done.iter().map(|(erased, time)| (erased, *time)));
    let lacking = lines.into_iter().filter(|line| done.get(&line.erased) < Some(&line.time));
    let mut owed = Vec::from_iter(HashSet::<_>::from_iter(lacking.map(|line| (line.erased, line.time))));
    owed.sort_by_key(|(_, time)| *time);
    owed
}

/// The lines on a store's corpus. A folder that cannot be read must not keep a daemon from serving.
fn listed(erasures: &Erasures, own_folder: &Path) -> Vec<Line> {
    let folders = HashSet::<&Path>::from_iter(erasures.backup_folders.iter().map(PathBuf::as_path).chain([own_folder]));
    let read = |folder: &Path| {
        let warn = |error: &_| tracing::warn!(folder = %folder.display(), %error, "{LEDGER} cannot be read");
        read_ledger(folder).inspect_err(warn).unwrap_or_default()
    };
    folders
        .into_iter()
        .filter(|folder| folder.is_dir())
        .flat_map(read)
        .filter(|line| line.corpus == erasures.corpus)
        .collect()
}

/// Repeats what a store has lost of its own erasures. Should it prove to have gone back, it repeats all of its corpus.
pub(super) fn keep_erased(store: &Store, data: &Path, config: &Config) -> Result<()> {
    let (folder, erasures) = (admin::backup_folder(data, config), store.read()?.erasures()?);
    let own = listed(&erasures, &folder).into_iter().filter(|line| line.store == erasures.branch ^ store.address());
    let (lost, settings) = (owed(&erasures, own), config.ingest.clone());
    if !lost.is_empty() {
        tracing::error!(erasures = lost.len(), "the store has gone back in time, so later erasures are repeated");
        store.change(&restoring(), |changes| ingest::erase_again(changes, &lost, &settings))?;
    }
    store.on_going_back(move |changes| {
        let erasures = changes.erasures()?;
        ingest::erase_again(changes, &owed(&erasures, listed(&erasures, &folder)), &settings).map(drop)
    });
    Ok(())
}

fn restoring() -> Task {
    Task::default().by(Actor::named("restore"))
}

impl Corpus {
    /// Brings the list of erasures beside the backups up to date. Says where that failed.
    pub fn copy_erasures(&self) -> Result<Vec<String>> {
        let Erasures { corpus, branch, done, backup_folders } = self.store.read()?.erasures()?;
        let store = branch ^ self.store.address();
        let lines = Vec::from_iter(done.into_iter().map(|(erased, time)| Line { corpus, store, time, erased }));
        let folders = HashSet::<_>::from_iter(backup_folders.into_iter().chain(self.backup_folder().ok()));
        let failed = folders.iter().filter_map(|folder| Some((folder.display(), add_to_ledger(folder, &lines).err()?)));
        let warning = |(folder, cause)| {
            format!(
                "The erasure could not be recorded in {folder} ({cause}), so a restore from there would not repeat it."
            )
        };
        Ok(failed.map(warning).collect())
    }

    /// Starts a store from a backup, and gives the number of documents that later erasures took out of it again.
    ///
    /// A `trial` does not list its erasures beside the backups. The next [`Corpus::open`] builds the index.
    pub fn restore(backup: &Path, data: &Path, config: &Config, trial: bool) -> Result<usize> {
        let (_lock, site) = (lock(data)?, Site::of(data, &config.store)?);
        site.has_room()?;
        let restored = Restored::of(backup, data)?;
        let store = &restored.store;
        ingest::upgrade(store, &config.ingest)?;
        let beside = std::path::absolute(backup).ok().and_then(|path| path.parent()?.canonicalize().ok());
        let (own, erasures) = (admin::backup_folder(data, config), store.read()?.erasures()?);
        let mut lines = Vec::new();
        for folder in beside.iter().chain([&own]).chain(erasures.backup_folders.iter().filter(|folder| folder.is_dir()))
        {
            let all = read_ledger(folder).map_err(|cause| Error::storage(&folder.join(LEDGER), &cause))?;
            // A backup of format 1 does not say which corpus it is of, only that its id has become negative.
            let may_be_own = |line: &Line| restored.version == 1 && line.corpus < 0 && Some(folder) == beside.as_ref();
            lines.extend(all.into_iter().filter(|line| line.corpus == erasures.corpus || may_be_own(line)));
        }
        let lost = owed(&erasures, lines);
        let receipt = store.change(&restoring(), |changes| ingest::erase_again(changes, &lost, &config.ingest))?;
        match beside {
            Some(folder) if !trial => store.note_backup_folder(&folder)?,
            _ => store.forget_backup_folders()?,
        }
        restored.install(&site)?;
        let _ = fs::remove_dir_all(data.join(reindex::FOLDER));
        Ok(receipt.documents.len())
    }
}
