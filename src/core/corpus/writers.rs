//! Checks the writers' documents against older ones, and keeps the results for the figures.

use super::Corpus;
use super::audit::surely_before;
use crate::api;
use crate::archive::store::{DocumentId, Reuse};
use crate::error::Result;
use crate::matching::text::Words;
use crate::model::parallel::in_order;
use crate::model::{Task, cores, time};

/// How many results share a transaction.
const RESULTS_A_WRITE: usize = 64;

/// What one document's check leaves.
struct Kept {
    id: DocumentId,
    updated: i64,
    reuse: Reuse,
    sources: Vec<DocumentId>,
    /// The younger documents that it turns out to be a source of.
    outdates: Vec<DocumentId>,
}

fn ids(report: &api::Report) -> Vec<DocumentId> {
    report.sources.iter().filter_map(|source| DocumentId::parse(&source.document.as_ref()?.id)).collect()
}

/// The templates that set some of a report's words aside.
fn templates(report: &api::Report) -> impl Iterator<Item = DocumentId> {
    let holders = report.set_aside.iter().filter_map(|aside| aside.document.as_ref());
    let templates =
        holders.filter(|holder| holder.metadata.as_ref().is_some_and(|known| known.role() == api::Role::Template));
    templates.filter_map(|template| DocumentId::parse(&template.id))
}

impl Corpus {
    /// Checks the writers' documents that have no kept result.
    pub fn update_writers(&self, task: &Task, emit: &(dyn Fn(api::UpdateWritersResponse) + Sync)) -> Result<()> {
        self.take_in_templates(task)?;
        // The second round takes the documents for which the first found an older source.
        let latest = self.store.read()?.latest_with_reuse()?;
        for latest in [latest, None] {
            let (wanted, mut done) = (self.store.read()?.without_reuse()?, 0);
            let progress = |done| api::UpdateWritersResponse {
                progress: Some(api::Progress { stage: "checking".to_owned(), done, total: wanted.len() as u32 }),
            };
            wanted.first().inspect(|_| emit(progress(0)));
            for ids in wanted.chunks(RESULTS_A_WRITE) {
                let mut results = Vec::new();
                in_order(
                    ids,
                    cores(),
                    |&id| self.result_of(id, latest, task),
                    |kept| kept.map(|kept| results.extend(kept)),
                )?;
                self.store.change(task, |changes| {
                    results.iter().try_for_each(|kept| {
                        kept.outdates.iter().try_for_each(|&younger| changes.outdate_reuse(younger))?;
                        changes.keep_reuse(kept.id, kept.updated, &kept.reuse, &kept.sources)
                    })
                })?;
                done += ids.len() as u32;
                emit(progress(done));
            }
        }
        self.sum_writers("", task).map(drop)
    }

    /// Drops the results of the documents that share a run of words with a new template for all orders.
    fn take_in_templates(&self, task: &Task) -> Result<()> {
        let templates = self.store.read()?.new_templates()?;
        for template in templates {
            let (index, store) = self.indexer.view()?;
            let words = Words::of(&store.extracted(&template.to_string())?.unwrap_or_default());
            drop(store);
            let holders = Vec::from_iter(index.run_candidates(words.terms(), task)?.into_iter().map(|(text, _)| text));
            self.store.change(task, |changes| changes.outdate_holders(template, &holders))?;
        }
        Ok(())
    }

    /// `latest` is the date of the youngest document that has a result already.
    fn result_of(&self, id: DocumentId, latest: Option<i64>, task: &Task) -> Result<Option<Kept>> {
        let Some(audited) = self.check_stored(id, true, task)? else { return Ok(None) };
        let is_late = latest.is_some() && audited.document.first_date.as_ref().map(time::to_millis) <= latest;
        let younger = if is_late { self.check_stored(id, false, task)? } else { None };
        let updated = audited.document.update_time.as_ref().map_or(0, time::to_millis);
        let outdates = younger.map(|younger| ids(&younger.report)).unwrap_or_default();
        let reuse = Reuse::of(&audited.report, |source| surely_before(source, &audited.document));
        let sources = ids(&audited.report).into_iter().chain(templates(&audited.report)).collect();
        Ok(Some(Kept { id, updated, reuse, sources, outdates }))
    }
}
