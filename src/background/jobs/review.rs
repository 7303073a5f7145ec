//! Records what a reviewer made of a stored report.

use std::collections::HashSet;

use super::Jobs;
use crate::archive::store::{Changes, Deed, JobNumber, JobWriter};
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;
use crate::model::{Actor, Task, time};
use crate::{api, check};

/// Several pages of notes; reviews travel with every listing of their job.
const MAX_NOTE_CHARACTERS: usize = 10_000;
const MAX_REVIEWER_CHARACTERS: usize = 200;

impl Jobs {
    pub fn review_job(&self, request: api::ReviewJobRequest, task: &Task) -> Result<api::ReviewJobResponse> {
        task.proceed()?;
        let mut review = request.review.ok_or_else(|| Error::invalid("there is nothing to record; set review"))?;
        let (number, result) = {
            let reader = self.store.read()?;
            let number = reader.jobs().number(&request.id)?;
            (number, reader.jobs().result(number)?)
        };
        let result = result
            .ok_or_else(|| Error::new(Reason::WrongState, "the job has no report; only a done job can be reviewed"))?;
        let reports = result.reports();
        let report = reports.get(review.member as usize).ok_or_else(|| {
            Error::invalid(format!("review.member must be less than {}, the job's number of reports", reports.len()))
        })?;
        validate(&review, report)?;
        review.dismissed_passage_ids.sort_unstable();
        review.dismissed_passage_ids.dedup();
        review.similarity = check::similarity_without(report, &review.dismissed_passage_ids);
        let mut actor = task.actor().clone();
        if review.reviewer.is_empty() {
            actor.on_behalf_of.as_deref().unwrap_or_default().clone_into(&mut review.reviewer);
        }
        actor.on_behalf_of = Some(review.reviewer.as_str().into());
        self.store.change_jobs(|table| record(table, number, review, report, request.seen_revision, &actor))?;
        self.changed(number).map(|job| api::ReviewJobResponse { job: Some(job) })
    }

    /// Stores a checked submission as a deliverable, under the key that its job had or would have had.
    pub fn store_submission(
        &self,
        request: api::StoreSubmissionRequest,
        task: &Task,
    ) -> Result<api::StoreSubmissionResponse> {
        let reader = self.store.read()?;
        let number = reader.jobs().number(&request.id)?;
        if reader.jobs().job(number)?.state() != api::JobState::Done {
            return Err(Error::new(Reason::WrongState, "the job is not done; only a checked submission can be stored"));
        }
        let mut check = reader.jobs().input(number)?;
        drop(reader);
        super::submit::give_key(check.add.get_or_insert_default(), &request.id);
        // Reading the input again fails if the submission has been erased meanwhile.
        let link = |changes: &Changes, document: &api::Document| {
            changes.jobs().input(number).and_then(|_| changes.jobs().link(number, &document.id, true))
        };
        Ok(api::StoreSubmissionResponse {
            document: Some(self.corpus.store_submission(check, request.member, task, &link)?),
        })
    }
}

/// Makes a review stand, and keeps the one before.
fn record(
    table: &JobWriter,
    number: JobNumber,
    mut review: api::Review,
    report: &api::Report,
    seen: Option<u32>,
    actor: &Actor,
) -> Result<()> {
    let job = table.job(number)?;
    let before = job.reviews.iter().find(|other| other.member == review.member).cloned().unwrap_or_default();
    if seen.is_some_and(|seen| seen != before.revision) {
        let who = if before.reviewer.is_empty() { &before.caller } else { &before.reviewer };
        return Err(Error::new(
            Reason::WrongState,
            format!("{who} has reviewed this report in the meantime; look at that review, and save again"),
        ));
    }
    let now = Some(time::from_millis(time::now_millis()));
    let (judged, dismissed) =
        (review.verdict != before.verdict, review.dismissed_passage_ids != before.dismissed_passage_ids);
    (review.revision, review.update_time) = (before.revision + 1, now);
    let other = before.caller != actor.name() || before.reviewer != review.reviewer;
    let signs = judged || review.note != before.note || (other && !dismissed && review.verdict != 0);
    // A dismissal alone leaves the verdict signed as it was.
    if signs || before.verdict() == api::Verdict::Unspecified {
        (review.caller, review.verdict_time) = (actor.name().to_owned(), now.filter(|_| review.verdict != 0));
    } else {
        (review.caller, review.reviewer, review.verdict_time) =
            (before.caller, before.reviewer, before.verdict_time.or(before.update_time));
    }
    table.put_review(number, &review, report)?;
    let logged = table.log_review(number, &review)?;
    if signs {
        let verdict = review.verdict().as_str_name().trim_start_matches("VERDICT_").to_lowercase();
        table.note(actor, Deed::on_job(api::Action::Verdict, &job, verdict))?;
    }
    if dismissed {
        table.note(
            actor,
            Deed::on_job(api::Action::Dismiss, &job, count(review.dismissed_passage_ids.len(), "passage")),
        )?;
    }
    if judged { table.owe_call(number, Some(logged)) } else { Ok(()) }
}

/// The first reviews of a recheck: the passages that lie where the earlier reports' dismissals did.
pub(super) fn carried_over(
    earlier: &api::Job,
    then: &api::CheckSubmissionResponse,
    now: &api::CheckSubmissionResponse,
) -> Vec<api::Review> {
    let carry = |review: &api::Review| {
        let (old, new) = (then.reports().get(review.member as usize)?, now.reports().get(review.member as usize)?);
        let dismissed =
            old.passages().filter(|passage| review.dismissed_passage_ids.binary_search(&passage.id).is_ok());
        let spans: HashSet<_> = dismissed.filter_map(|passage| passage.submission).map(api::Span::range).collect();
        let places = check::merged(spans.iter().cloned());
        // A dismissed holder can reach over a neighbouring passage that the reviewer left to count.
        let counts = |passage: &&api::Passage| review.dismissed_passage_ids.binary_search(&passage.id).is_err();
        let left = old.passages().filter(counts).filter(|passage| check::lies_in(passage, &places));
        let left = check::merged(left.filter_map(|passage| passage.submission).map(api::Span::range));
        let is_carried = |passage: &&api::Passage| {
            passage.submission.is_some_and(|span| spans.contains(&span.range()))
                || (check::lies_in(passage, &places) && !check::lies_in(passage, &left))
        };
        let ids: Vec<u32> = new.passages().filter(is_carried).map(|passage| passage.id).collect();
        (!ids.is_empty()).then(|| api::Review {
            member: review.member,
            similarity: check::similarity_without(new, &ids),
            dismissed_passage_ids: ids,
            caller: review.caller.clone(),
            reviewer: review.reviewer.clone(),
            update_time: review.update_time,
            revision: 1,
            ..Default::default()
        })
    };
    earlier.reviews.iter().filter_map(carry).collect()
}

fn validate(review: &api::Review, report: &api::Report) -> Result<()> {
    let counted = report.sources.iter().flat_map(|source| &source.passages);
    let set_aside = report.set_aside.iter().flat_map(|aside| &aside.passages);
    let passages: HashSet<u32> = counted.chain(set_aside).map(|passage| passage.id).collect();
    let problem = if api::Verdict::try_from(review.verdict).is_err() {
        format!("review.verdict {} is not a verdict", review.verdict)
    } else if review.note.chars().count() > MAX_NOTE_CHARACTERS {
        format!("review.note is longer than {MAX_NOTE_CHARACTERS} characters; shorten it")
    } else if review.reviewer.chars().count() > MAX_REVIEWER_CHARACTERS {
        format!("review.reviewer is longer than {MAX_REVIEWER_CHARACTERS} characters; shorten it")
    } else if let Some(id) = review.dismissed_passage_ids.iter().find(|id| !passages.contains(id)) {
        format!("the report has no passage {id}; dismiss passages by their id in this job's report")
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem))
}
