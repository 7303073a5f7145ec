//! Erases on request, and gives the receipt.

use super::Corpus;
use crate::api;
use crate::api::delete_documents_request::Target;
use crate::archive::ingest::{self, Receipt};
use crate::archive::reindex::Help;
use crate::archive::store::Erased;
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;
use crate::model::{Task, time};

/// A receipt names this many documents, and as many orders.
const LISTED: usize = 1_000;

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
        let files = (receipt.files > 0).then(|| {
            format!(
                "The original files of {} stay where they are. Scans pass over them.",
                count(receipt.files, "document")
            )
        });
        let ids = "The ids stay in the history and in the list of erasures, and so does any passage that was made an ignored text.".to_owned();
        Ok(backups.chain(files).chain(self.store.remains()).chain([ids]).collect())
    }

    /// Takes deleted text out of searches and of the store's log now, and out of the index's files soon.
    pub(super) fn after_erasing(&self) -> Result<()> {
        self.indexer.request_upkeep();
        self.indexer.publish(Help::default())?;
        self.store.empty_log().map(drop)
    }
}
