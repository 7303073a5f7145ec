//! Finds the words that the submission's own order held before another order did, so that the first writer is not accused.

use std::ops::Range;

use crate::api::{self, SetAsideReason};
use crate::check::Check;
use crate::check::gather::Finding;
use crate::check::zones::{covered, merged};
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
        let dated = check.evidence.findings.iter().filter_map(|finding| {
            let firm = finding.matches.iter().filter(|found| found.enough).map(|found| found.here.clone());
            Some((check.held_since(&finding.holders)?, firm.collect()))
        });
        Self(dated.collect())
    }

    /// The words that a draft held before every holder of this finding did.
    pub fn before(&self, check: &Check, finding: &Finding) -> Vec<Range<usize>> {
        let earliest = if self.0.is_empty() { None } else { check.earliest_of_others(finding) };
        merged(self.0.iter().filter(|(since, _)| Some(*since) < earliest).flat_map(|(_, words)| words.iter().cloned()))
    }
}

impl Check {
    /// Since when a deliverable of the submission's own order is known to have held a text.
    pub(in crate::check) fn held_since(&self, holders: &[api::Document]) -> Option<i64> {
        let is_own = |holder: &&api::Document| {
            let same_order =
                holder.metadata.as_ref().is_some_and(|known| self.is_own_order(&known.order_id) && known.is_work());
            same_order && self.is_draft(holder) && self.sets_aside(SetAsideReason::WrittenFirst)
        };
        holders.iter().filter(is_own).filter_map(stated_dates).map(|(_, last)| last).min()
    }

    /// Whether a source that is later than this date has matched words that no draft is yet known to have held first.
    pub(in crate::check) fn has_later_source(&self, date: i64) -> bool {
        let drafts = Drafts::of(self);
        self.evidence.findings.iter().filter(|finding| self.earliest_of_others(finding) > Some(date)).any(|finding| {
            let held = drafts.before(self, finding);
            finding.matches.iter().any(|found| found.enough && covered(&held, &found.here) < found.here.len())
        })
    }

    /// The earliest that a holder other than the drafts can have had its text. All must be other orders' dated work.
    fn earliest_of_others(&self, finding: &Finding) -> Option<i64> {
        let date = |holder: &api::Document| {
            let other =
                holder.metadata.as_ref().is_some_and(|known| known.is_work() && !self.is_own_order(&known.order_id));
            stated_dates(holder).filter(|_| other).map(|(first, _)| first)
        };
        finding.holders.iter().filter(|holder| !self.is_draft(holder)).map(date).min().flatten()
    }
}
