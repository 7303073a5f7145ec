//! What a check knows of the submission's own work: the orders that are linked to it, and the customer's drafts.

use std::ops::Range;

use super::{Archive, Check, merged};
use crate::api::{self, MatchKind, Role, SetAsideReason};
use crate::archive::store::DocumentId;
use crate::error::Result;
use crate::matching::text::Analysed;
use crate::model::Task;
use crate::model::numerals::count;

/// Each is aligned in full. Any further one is found through the index, as a source is.
const ALIGNED_DRAFTS: usize = 20;
const MOST_LEADS: usize = 10;

impl Check {
    /// Reads the order's links and customer, and aligns the customer's drafts however little of them is left.
    pub(super) fn learn_order(&mut self, archive: &Archive, task: &Task) -> Result<()> {
        let order = archive.store.ties(&self.basis.order_id)?;
        self.basis.linked_order_ids = order.linked_order_ids;
        if self.basis.customer_id.is_empty() {
            self.basis.customer_id = order.customer_id;
        }
        if order.id.is_empty() || !self.sets_aside(SetAsideReason::CustomerDraft) {
            return Ok(());
        }
        let order_ids = self.basis.linked_order_ids.iter().cloned().chain([order.id]).collect();
        let filter = api::DocumentFilter { order_ids, roles: vec![Role::CustomerDraft.into()], ..Default::default() };
        for draft in archive.store.list(&filter, DocumentId::default(), ALIGNED_DRAFTS, task)? {
            let is_left_out = (archive.is_itself)(&draft) || self.options.exclude_document_ids.contains(&draft.id);
            if !is_left_out && let Some(text) = archive.store.extracted(&draft.id)? {
                task.proceed()?;
                let id = draft.id.clone();
                self.add_source(vec![draft], &Analysed::new(text));
                self.customer_drafts.push(id);
            }
        }
        Ok(())
    }

    /// Whether it is the submission's order, or one that is linked to it.
    pub(super) fn is_own_order(&self, order: &str) -> bool {
        !order.is_empty()
            && (order == self.basis.order_id || self.basis.linked_order_ids.iter().any(|own| own == order))
    }

    pub(super) fn is_customers_draft(&self, document: &api::Document) -> bool {
        self.sets_aside(SetAsideReason::CustomerDraft)
            && document
                .metadata
                .as_ref()
                .is_some_and(|known| known.role() == Role::CustomerDraft && self.is_own_order(&known.order_id))
    }

    /// The words that the customer wrote. What the writer put between their sentences is not among them.
    pub(super) fn customers_words(&self) -> Vec<Range<usize>> {
        let drafts = self
            .evidence
            .findings
            .iter()
            .filter(|finding| finding.holders.iter().any(|holder| self.is_customers_draft(holder)));
        let matches = drafts.flat_map(|finding| &finding.matches).filter(|found| found.enough);
        merged(matches.flat_map(|found| self.submission.close_parts(found.clone())).map(|found| found.here))
    }

    /// Says what the writer did with the customer's draft, and makes a lead of each document that shares its text.
    pub(super) fn add_draft_findings(&self, report: &mut api::Report, counted: u32) {
        let asides = report.set_aside.iter().filter(|aside| aside.reason() == SetAsideReason::CustomerDraft);
        let (own, mut others): (Vec<_>, Vec<_>) =
            asides.partition(|aside| aside.document.as_ref().is_some_and(|document| self.is_customers_draft(document)));
        if own.is_empty() && self.customer_drafts.is_empty() {
            return;
        }
        let words = |wanted: fn(MatchKind) -> bool| {
            let pairs = own.iter().flat_map(|aside| &aside.passages).flat_map(|passage| &passage.sentences);
            let spans = pairs.filter(|pair| wanted(pair.kind())).filter_map(|pair| pair.counted_words);
            super::score::union(spans.map(api::Span::range)) as u32
        };
        let (unchanged, kept) = (words(|kind| kind == MatchKind::Verbatim), words(|_| true));
        report.draft_changes =
            Some(api::DraftChanges { unchanged, changed: kept - unchanged, added: counted.saturating_sub(kept) });
        others.sort_by_cached_key(|aside| std::cmp::Reverse(super::words_in(aside.passages.iter())));
        report.leads.extend(others.into_iter().take(MOST_LEADS).map(|aside| api::Lead {
            document: aside.document.clone(),
            explanation: format!(
                "It holds {} of the customer's draft. They are not the writer's, and may not be the customer's either.",
                count(super::words_in(aside.passages.iter()), "word")
            ),
            passages: aside.passages.clone(),
            kind: api::LeadKind::CustomerDraft.into(),
            ..Default::default()
        }));
    }
}
