//! Finds the words that the submission's own order held before another order did, so that the first writer is not accused.

use std::ops::Range;

use crate::api::{self, SetAsideReason};
use crate::check::Check;
use crate::check::gather::Finding;
use crate::check::zones::merged;
use crate::model::time;

/// A file's modification time says when it was last copied or saved, so only a stated date is trusted.
/// Its words came into it at some time between the two.
fn stated_dates(document: &api::Document) -> Option<(i64, i64)> {
    let dates = document.first_date.zip(document.last_date).filter(|_| document.date_stated);
    dates.map(|(first, last)| (time::to_millis(&first), time::to_millis(&last)))
}

/// What each of the order's dated deliverables holds, and since when.
pub struct Drafts(Vec<(i64, Vec<Range<usize>>)>);

impl Drafts {
    pub fn of(check: &Check) -> Self {
        let order = &check.basis.order_id;
        let is_own = |holder: &&api::Document| {
            let same_order = holder.metadata.as_ref().is_some_and(|known| known.order_id == *order && known.is_work());
            same_order && !order.is_empty() && check.is_draft(holder) && check.sets_aside(SetAsideReason::WrittenFirst)
        };
        let dated = check.evidence.findings.iter().filter_map(|finding| {
            let since = finding.holders.iter().filter(is_own).filter_map(stated_dates).map(|(_, last)| last).min()?;
            Some((since, finding.matches.iter().filter(|found| found.enough).map(|found| found.here.clone()).collect()))
        });
        Self(dated.collect())
    }

    /// The words that a draft held before every holder of this finding did. All must be other orders' work.
    pub fn before(&self, check: &Check, finding: &Finding) -> Vec<Range<usize>> {
        let date = |holder: &api::Document| {
            let other =
                holder.metadata.as_ref().is_some_and(|known| known.is_work() && known.order_id != check.basis.order_id);
            stated_dates(holder).filter(|_| other).map(|(first, _)| first)
        };
        let others = finding.holders.iter().filter(|holder| !self.0.is_empty() && !check.is_draft(holder));
        let Some(Some(earliest)) = others.map(date).min() else { return Vec::new() };
        merged(self.0.iter().filter(|(since, _)| *since < earliest).flat_map(|(_, words)| words.iter().cloned()))
    }
}
