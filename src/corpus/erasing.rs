//! Erases on request, gives the receipt, and sees that a restore erases the same again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Corpus, lock};
use crate::api;
use crate::api::delete_documents_request::Target;
use crate::archive::ingest::{self, Receipt};
use crate::archive::reindex::{self, Help};
use crate::archive::store::{Erased, Restored};
use crate::config::Config;
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;
use crate::model::{Actor, Task, time};

/// The list of erasures in each folder of backups.
const LEDGER: &str = "erasures.jsonl";
/// A receipt names this many documents, and as many orders.
const LISTED: usize = 1_000;

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Line {
    corpus: i64,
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

fn targets(request: api::DeleteDocumentsRequest) -> Result<Vec<Erased>> {
    let one = request.target.map(|target| match target {
        Target::Id(id) => Erased::Document(id),
        Target::Key(key) => Erased::Key(key),
        Target::OrderId(id) => Erased::Order(id),
        Target::AuthorId(id) => Erased::Author(id),
        Target::CustomerId(id) => Erased::Customer(id),
    });
    let lists: [_; 5] = [
        (request.ids, Erased::Document as fn(String) -> Erased),
        (request.keys, Erased::Key),
        (request.order_ids, Erased::Order),
        (request.author_ids, Erased::Author),
        (request.customer_ids, Erased::Customer),
    ];
    let all: Vec<Erased> =
        one.into_iter().chain(lists.into_iter().flat_map(|(ids, named)| ids.into_iter().map(named))).collect();
    if all.is_empty() || all.iter().any(|target| target.parts().1.is_empty()) {
        return Err(Error::invalid("name what to delete: an id, a key, an order_id, an author_id or a customer_id"));
    }
    Ok(all)
}

impl Corpus {
    pub fn delete_documents(
        &self,
        request: api::DeleteDocumentsRequest,
        task: &Task,
    ) -> Result<api::DeleteDocumentsResponse> {
        let (dry_run, now) = (request.dry_run, time::now_millis());
        let targets: Vec<_> = targets(request)?.into_iter().map(|target| (target, now)).collect();
        let mut receipt = None;
        // A dry run does all the work, and then fails its transaction.
        let done = self.store.change(task, |changes| {
            receipt = Some(ingest::erase(changes, &targets, &self.config.ingest)?.all_known()?);
            if dry_run { Err(Error::new(Reason::Cancelled, "it was a dry run")) } else { Ok(()) }
        });
        let receipt = match (done, receipt) {
            (Err(error), receipt) if !dry_run || receipt.is_none() => return Err(error),
            (_, receipt) => receipt.unwrap_or_default(),
        };
        let mut remains = self.remains(&receipt)?;
        if !dry_run {
            remains.extend(self.copy_erasures()?);
            self.after_erasing()?;
            tracing::info!(documents = receipt.documents.len(), "deleted");
        }
        Ok(api::DeleteDocumentsResponse {
            deleted: receipt.documents.len() as u32,
            jobs: receipt.jobs,
            order_ids: receipt.orders.into_iter().take(LISTED).collect(),
            document_ids: receipt.documents.into_iter().take(LISTED).collect(),
            erase_time: (!dry_run).then(|| time::from_millis(now)),
            remains,
        })
    }

    fn remains(&self, receipt: &Receipt) -> Result<Vec<String>> {
        let backups = self.store.read()?.backup_folders()?.into_iter().filter(|folder| folder.is_dir());
        let backups = backups.map(|folder| {
            format!("The older backups in {} hold the text. A restore erases it again.", folder.display())
        });
        let others = [
            (receipt.files > 0).then(|| {
                format!(
                    "The original files of {} stay where they are. Scans pass over them.",
                    count(receipt.files, "document")
                )
            }),
            self.store.is_shared().then(|| {
                "PostgreSQL keeps the text in dead rows until it uses their space again, and in its log, replicas and \
                 backups. A node that is down erases its index at its next start."
                    .to_owned()
            }),
            Some("The ids stay in the history and in the list of erasures.".to_owned()),
        ];
        Ok(backups.chain(others.into_iter().flatten()).collect())
    }

    /// Brings the list of erasures beside the backups up to date. Says where that failed.
    pub fn copy_erasures(&self) -> Result<Vec<String>> {
        let reader = self.store.read()?;
        let corpus = reader.position()?.mark.corpus;
        let lines: Vec<Line> =
            reader.erasures()?.into_iter().map(|(erased, time)| Line { corpus, time, erased }).collect();
        let folders = HashSet::<_>::from_iter(reader.backup_folders()?.into_iter().chain(self.backup_folder().ok()));
        let failed = folders.iter().filter_map(|folder| Some((folder.display(), add_to_ledger(folder, &lines).err()?)));
        let warning = |(folder, cause)| {
            format!(
                "The erasure could not be recorded in {folder} ({cause}), so a restore from there would not repeat it."
            )
        };
        Ok(failed.map(warning).collect())
    }

    /// Takes deleted text out of searches and of the store's log now, and out of the index's files soon.
    pub(super) fn after_erasing(&self) -> Result<()> {
        self.indexer.request_upkeep();
        self.indexer.publish(Help::default())?;
        self.store.empty_log().map(drop)
    }

    /// Starts a store from a backup, and gives the number of documents that later erasures took out of it again.
    ///
    /// The next [`Corpus::open`] builds its index.
    pub fn restore(backup: &Path, data: &Path, config: &Config) -> Result<usize> {
        let _lock = lock(data)?;
        Restored::has_room(data, &config.store)?;
        let restored = Restored::of(backup, data)?;
        ingest::upgrade(&restored.store, &config.ingest)?;
        let reader = restored.store.read()?;
        let (corpus, done) = (reader.position()?.mark.corpus, HashMap::<Erased, i64>::from_iter(reader.erasures()?));
        let beside = std::path::absolute(backup).ok().and_then(|path| Some(path.parent()?.to_owned()));
        let own = config.schedule.backup_folder.clone().unwrap_or_else(|| data.join(super::admin::BACKUPS));
        let mut owed = Vec::new();
        for folder in
            beside.iter().chain([&own]).chain(reader.backup_folders()?.iter().filter(|folder| folder.is_dir()))
        {
            let lines = read_ledger(folder).map_err(|cause| Error::storage(&folder.join(LEDGER), &cause))?.into_iter();
            // A backup of format 1 does not say which corpus it is of, only that its id has become negative.
            let lines = lines.filter(|line| {
                line.corpus == corpus || (restored.version == 1 && line.corpus < 0 && Some(folder) == beside.as_ref())
            });
            owed.extend(
                lines.filter(|line| done.get(&line.erased) < Some(&line.time)).map(|line| (line.erased, line.time)),
            );
        }
        drop(reader);
        owed.sort_by_key(|(_, time)| *time);
        let task = Task::default().by(Actor::named("restore"));
        let receipt = restored.store.change(&task, |changes| {
            let receipt = ingest::erase(changes, &owed, &config.ingest)?;
            // An order that came after the backup is still barred.
            owed.iter().try_for_each(|(erased, time)| changes.note_erasure(erased, *time)).map(|()| receipt)
        })?;
        // This may be a trial copy, whose erasures must not reach the backups of the corpus that still runs.
        restored.store.forget_backup_folders()?;
        restored.install(data, &config.store)?;
        let _ = fs::remove_dir_all(data.join(reindex::FOLDER));
        Ok(receipt.documents.len())
    }
}
