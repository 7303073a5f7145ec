//! Accepts a job that needs no reviewer.

use super::review;
use crate::api::{self, LONG_PASSAGE, LeadKind, Verdict};
use crate::archive::store::{JobNumber, JobWriter};
use crate::error::{Reason, Result};
use crate::model::Actor;

/// Accepts all reports of a job that has just finished, or none.
pub(super) fn accept(table: &JobWriter, number: JobNumber, below: f64) -> Result<()> {
    let job = table.job(number)?;
    if !job.reports.iter().all(|summary| is_plain(summary, below)) || is_with_a_person(table, &job, below)? {
        return Ok(());
    }
    let result = table.result(number)?.unwrap_or_default();
    // Of a large archive, the job has only some summaries.
    if result.reports().len() != job.reports.len() || result.reports().iter().any(has_telling_lead) {
        return Ok(());
    }
    let rounds = table.rounds(&job.id)?.into_iter().map(|round| table.own_documents(table.number(&round.id)?));
    let own = [table.own_documents(number)?, rounds.collect::<Result<Vec<_>>>()?.concat()].concat();
    if result.reports().iter().any(|report| is_narrowed(report, &own)) {
        return Ok(());
    }
    (0..).zip(result.reports()).try_for_each(|(member, report)| {
        let carried = job.review_of(member).cloned().unwrap_or_default();
        let review = api::Review { member, verdict: Verdict::Accepted.into(), reviewer: String::new(), ..carried };
        review::record(table, number, review, report, None, &Actor::named(Actor::RULE))
    })
}

fn is_plain(report: &api::ReportSummary, below: f64) -> bool {
    report.similarity < below
        && report.complete
        && report.warnings.is_empty()
        && report.shares.as_ref().is_some_and(|shares| shares.longest_unattributed_words <= LONG_PASSAGE)
}

/// Whether a report has a lead that no score can show. One from wording is only a match that fell short.
fn has_telling_lead(report: &api::Report) -> bool {
    report.leads.iter().any(|lead| !matches!(lead.kind(), LeadKind::Wording | LeadKind::Unspecified))
}

/// Whether the request left out sources other than the job's `own` documents, or matches that the rule must see.
fn is_narrowed(report: &api::Report, own: &[String]) -> bool {
    report.basis.as_ref().and_then(|basis| basis.options.as_ref()).is_some_and(|options| {
        options.shortest_match > LONG_PASSAGE
            || options.sources.as_ref().is_some_and(|filter| *filter != api::DocumentFilter::default())
            || !options.without_libraries.is_empty()
            || !options.exclude_document_ids.iter().all(|id| own.contains(id))
    })
}

/// Whether the latest verdict on its order or its rounds went against it, or an earlier round needed a verdict and got
/// none. Only a person can tell if that has been answered.
fn is_with_a_person(table: &JobWriter, job: &api::Job, below: f64) -> Result<bool> {
    if matches!(table.last_verdict(&job.order_id)?, Verdict::Rejected | Verdict::Revise) {
        return Ok(true);
    }
    let mut id = job.follows().to_owned();
    while !id.is_empty() {
        let earlier = match table.number(&id) {
            Err(error) if error.reason == Reason::NotFound => break,
            number => table.job(number?)?,
        };
        if earlier.reviews.iter().any(|review| review.verdict() != Verdict::Unspecified) {
            return Ok(earlier
                .reviews
                .iter()
                .any(|review| matches!(review.verdict(), Verdict::Rejected | Verdict::Revise)));
        }
        if !earlier.reports.iter().all(|summary| is_plain(summary, below)) {
            return Ok(true);
        }
        earlier.follows().clone_into(&mut id);
    }
    Ok(false)
}
