//! Ties a revision or a recheck to the round before it.

use std::collections::{BTreeSet, HashSet};

use super::Jobs;
use crate::api;
use crate::archive::store::{JobNumber, JobWriter};
use crate::check::revision::{self, Revision};
use crate::error::{Reason, Result};

/// What a job takes over from the round before it.
#[derive(Default)]
pub(super) struct Carried {
    pub new_source_ids: Vec<String>,
    reviews: Vec<(api::Review, api::Report)>,
    /// The earlier job's id, unless it has a document that this job does not answer for.
    supersedes: Option<String>,
}

impl Carried {
    pub fn record(&self, table: &JobWriter, number: JobNumber, id: &str) -> Result<()> {
        for (review, report) in &self.reviews {
            table.put_review(number, review, report).and_then(|()| table.log_review(number, review))?;
        }
        self.supersedes.as_ref().map_or(Ok(()), |earlier| table.supersede(earlier, number, id))
    }
}

impl Jobs {
    /// The nearest earlier round that has a result, if it is still kept.
    fn round_before(&self, job: &api::Job) -> Result<Option<(api::Job, api::CheckSubmissionResponse)>> {
        let mut id = job.follows().to_owned();
        while !id.is_empty() {
            match self.stored(&id) {
                Ok(api::GetJobResponse { job: Some(job), result: Some(result), .. }) => return Ok(Some((job, result))),
                Ok(failed) => id = failed.job.unwrap_or_default().follows().to_owned(),
                Err(error) if error.reason == Reason::NotFound => break,
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Follow-ups are worked out when they are asked for, so they hold nothing that an erasure would have to find.
    pub(super) fn with_rounds(&self, mut stored: api::GetJobResponse) -> Result<api::GetJobResponse> {
        let Some(job) = &stored.job else { return Ok(stored) };
        stored.rounds = self.store.read()?.jobs().rounds(&job.id)?;
        let Some(now) = &stored.result else { return Ok(stored) };
        let Some((earlier, then)) = self.round_before(job)? else { return Ok(stored) };
        for (earlier_member, member) in revision::pairs(then.reports(), now.reports()) {
            let (old, new) = (&then.reports()[earlier_member as usize], &now.reports()[member as usize]);
            let revision = Revision::of(old, earlier.review_of(earlier_member), new);
            let follow_ups = revision.follow_ups();
            let new_passages = revision.new_passages(&follow_ups).into_iter();
            stored.new_passages.extend(new_passages.map(|passage_id| api::NewPassage { member, passage_id }));
            stored.follow_ups.extend(follow_ups.into_iter().map(|own| api::FollowUp { member, earlier_member, ..own }));
        }
        Ok(api::GetJobResponse { compared_with: earlier.id, ..stored })
    }

    pub(super) fn carried_over(&self, job: &api::Job, now: &api::CheckSubmissionResponse) -> Result<Carried> {
        let Some((earlier, then)) = self.round_before(job)? else { return Ok(Carried::default()) };
        let pairs = revision::pairs(then.reports(), now.reports());
        let carry = |&(earlier_member, member): &(u32, u32)| {
            let (old, new) = (&then.reports()[earlier_member as usize], &now.reports()[member as usize]);
            let review = Revision::of(old, Some(earlier.review_of(earlier_member)?), new).carried_review()?;
            Some((api::Review { member, ..review }, new.clone()))
        };
        let answered: HashSet<u32> = pairs.iter().map(|(earlier_member, _)| *earlier_member).collect();
        let is_settled = |(member, report): (u32, &api::Report)| {
            let has_verdict = earlier.review_of(member).is_some_and(|review| review.verdict != 0);
            answered.contains(&member) || has_verdict || report.error.is_some()
        };
        let settles = !job.recheck_of.is_empty() || (0..).zip(then.reports()).all(is_settled);
        Ok(Carried {
            new_source_ids: new_sources(&then, now),
            reviews: pairs.iter().filter_map(carry).collect(),
            supersedes: settles.then(|| earlier.id.clone()),
        })
    }
}

/// The sources that count now and did not then. A copy of one that did is not new.
fn new_sources(then: &api::CheckSubmissionResponse, now: &api::CheckSubmissionResponse) -> Vec<String> {
    fn sources(result: &api::CheckSubmissionResponse) -> impl Iterator<Item = (&str, &str)> {
        let sources = result.reports().iter().flat_map(|report| &report.sources);
        sources.filter_map(|source| Some((source.document.as_ref()?.id.as_str(), source.duplicate_group.as_str())))
    }
    let known: HashSet<&str> = sources(then).map(|(id, _)| id).collect();
    let groups = sources(now).filter(|(id, group)| known.contains(id) && !group.is_empty());
    let groups: HashSet<&str> = groups.map(|(_, group)| group).collect();
    let new = sources(now).filter(|(id, group)| !known.contains(id) && !groups.contains(group));
    Vec::from_iter(BTreeSet::from_iter(new.map(|(id, _)| id.to_owned())))
}
