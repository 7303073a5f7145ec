//! Records what a reviewer made of a stored report.

use std::collections::HashSet;

use super::Jobs;
use crate::error::{Error, Reason, Result};
use crate::model::{Task, time};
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
        let reports = if result.members.is_empty() { result.report.as_slice() } else { &result.members };
        let report = reports.get(review.member as usize).ok_or_else(|| {
            Error::invalid(format!("review.member must be less than {}, the job's number of reports", reports.len()))
        })?;
        validate(&review, report)?;
        review.dismissed_passage_ids.sort_unstable();
        review.dismissed_passage_ids.dedup();
        review.similarity = check::similarity_without(report, &review.dismissed_passage_ids);
        review.update_time = Some(time::from_millis(time::now_millis()));
        self.store.change_jobs(|table| table.put_review(number, &review))?;
        self.changed(number).map(|job| api::ReviewJobResponse { job: Some(job) })
    }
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
