//! Checks every stored deliverable against older documents, by order and author.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rayon::prelude::*;

use super::Corpus;
use crate::archive::store::AuditPlace;
use crate::error::{Class, Error, Reason, Result};
use crate::model::parallel::pool;
use crate::model::{Task, cores, paging};
use crate::{api, check};

/// Enough to keep the cores busy, and little to lose when an audit is interrupted.
const ROWS_A_CORE: usize = 16;

impl Corpus {
    pub fn audit(
        &self,
        request: api::AuditRequest,
        task: &Task,
        emit: &(dyn Fn(api::AuditResponse) + Sync),
    ) -> Result<()> {
        let after: AuditPlace = paging::start(&request.resume_token, |token| {
            serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token).ok()?).ok()
        })?;
        let total = self.store.read()?.deliverables(&AuditPlace::default())?.len() as u32;
        if total == 0 {
            let message = "no document is a deliverable; ingest with --role deliverable, or give roles in a manifest";
            return Err(Error::new(Reason::WrongState, message));
        }
        let remaining = self.store.read()?.deliverables(&after)?;
        let mut done = total.saturating_sub(remaining.len() as u32);
        let pool = pool(cores())?;
        for ids in remaining.chunks(ROWS_A_CORE * cores()) {
            let rows: Vec<_> =
                pool.install(|| ids.par_iter().map(|id| self.audit_row(&id.to_string(), task)).collect());
            for row in rows {
                done += 1;
                if let Some(row) = row? {
                    let progress = api::Progress { stage: "auditing".to_owned(), done, total };
                    emit(api::AuditResponse { progress: Some(progress), ..row });
                }
            }
        }
        Ok(())
    }

    /// Nothing for a document that has been deleted since the audit began.
    fn audit_row(&self, id: &str, task: &Task) -> Result<Option<api::AuditResponse>> {
        task.proceed()?;
        let Some((document, _)) = self.store.read()?.document(id)? else { return Ok(None) };
        let metadata = document.metadata.clone().unwrap_or_default();
        let resume_token =
            URL_SAFE_NO_PAD.encode(serde_json::json!([metadata.order_id, metadata.author_id, id]).to_string());
        let row = api::AuditResponse { document: Some(document), resume_token, ..Default::default() };
        let report = match self.check_stored(id, true, task) {
            Ok(report) => report,
            Err(error) if error.reason == Reason::NotFound => return Ok(None),
            Err(error) if error.reason.class() == Class::Input => {
                api::Report { error: Some(error.into()), ..Default::default() }
            }
            Err(error) => return Err(error),
        };
        let words = report.words.unwrap_or_default();
        Ok(Some(api::AuditResponse {
            similarity: report.similarity,
            counted_words: words.counted,
            matched_words: words.matched,
            same_author_words: same_author_words(&report.sources),
            top_source: report.sources.into_iter().next().and_then(|source| source.document),
            complete: report.complete,
            error: report.error,
            ..row
        }))
    }
}

/// A word counts once, however many of the author's other orders hold it.
fn same_author_words(sources: &[api::Source]) -> u32 {
    let own = sources.iter().filter(|source| source.same_author && !source.same_order);
    check::words_in(own.flat_map(|source| &source.passages))
}
