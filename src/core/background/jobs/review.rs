//! Records what a reviewer made of a stored report.

use std::collections::HashSet;

use super::Jobs;
use crate::api;
use crate::archive::store::{Changes, Deed, JobNumber, JobWriter};
use crate::check::report::{self, wording};
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;
use crate::model::{Actor, Task, time};

/// Several pages of notes; reviews travel with every listing of their job.
const MAX_NOTE_CHARACTERS: usize = 10_000;
const MAX_REVIEWER_CHARACTERS: usize = 200;
const MOST_SIGNATURES: usize = 20;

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
        review.passage_notes.retain(|note| !note.note.is_empty());
        review.passage_notes.sort_by_key(|note| note.passage_id);
        review.passage_notes.dedup_by_key(|note| note.passage_id);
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
pub(super) fn record(
    table: &JobWriter,
    number: JobNumber,
    asked: api::Review,
    report: &api::Report,
    seen: Option<u32>,
    actor: &Actor,
) -> Result<()> {
    let job = table.job(number)?;
    let before = job.review_of(asked.member).cloned().unwrap_or_default();
    if seen.is_some_and(|seen| seen != before.revision) {
        let who = wording::last_to_change(&before);
        return Err(Error::new(
            Reason::WrongState,
            format!("{who} has reviewed this report in the meantime; look at that review, and save again"),
        ));
    }
    let (now, person) = (Some(time::from_millis(time::now_millis())), wording::person(&asked.reviewer, actor.name()));
    let judged = asked.verdict != before.verdict;
    let dismissed = asked.dismissed_passage_ids != before.dismissed_passage_ids;
    let annotated = asked.passage_notes != before.passage_notes;
    let noted = annotated || asked.note != before.note || asked.writer_note != before.writer_note;
    // Whoever saves the standing verdict again adds a signature to it. Work on single passages signs nothing.
    let has_signed = person == wording::reviewer(&before) || before.also_signed_by.contains(&person);
    let seconded = !(judged || dismissed || annotated || has_signed) && asked.verdict != 0;

    let mut review = api::Review {
        member: asked.member,
        verdict: asked.verdict,
        note_author: note_author(&before, &asked.note, &person),
        note: asked.note,
        writer_note: asked.writer_note,
        passage_notes: asked.passage_notes,
        revision: before.revision + 1,
        update_time: now,
        verdict_time: before.verdict_time.or(before.update_time),
        changed_by: person.clone(),
        ..report::with_dismissals(report, &before, asked.dismissed_passage_ids)
    };
    if judged || review.verdict == 0 {
        (review.reviewer, review.caller, review.also_signed_by) = (asked.reviewer, actor.name().to_owned(), Vec::new());
        (review.verdict_time, review.verdict_similarity) =
            now.filter(|_| review.verdict != 0).zip(Some(review.similarity)).unzip();
    } else if seconded && review.also_signed_by.len() < MOST_SIGNATURES {
        review.also_signed_by.push(person);
    }
    table.put_review(number, &review, report)?;
    let logged = table.log_review(number, &review)?;
    let verdict = review.verdict().as_str_name().trim_start_matches("VERDICT_").replace("UNSPECIFIED", "withdrawn");
    let deeds = [
        (noted, api::Action::Note, String::new()),
        (judged || seconded, api::Action::Verdict, verdict.to_lowercase()),
        (dismissed, api::Action::Dismiss, count(review.dismissed_passage_ids.len(), "passage")),
    ];
    for (_, action, detail) in deeds.into_iter().filter(|(done, ..)| *done) {
        table.note(actor, Deed::on_report(action, &job, review.member, detail))?;
    }
    if judged { table.owe_call(number, Some(logged)) } else { Ok(()) }
}

/// A note stays its author's until someone changes it, and one who adds to it is named beside them.
fn note_author(before: &api::Review, note: &str, person: &str) -> String {
    let first = wording::note_author(before);
    match note {
        "" => String::new(),
        _ if before.note.is_empty() || !note.contains(&before.note) => person.to_owned(),
        _ if note == before.note || first.contains(person) || first.len() > MAX_NOTE_CHARACTERS => first,
        _ => format!("{first} and {person}"),
    }
}

fn validate(review: &api::Review, report: &api::Report) -> Result<()> {
    let counted = report.sources.iter().flat_map(|source| &source.passages);
    let set_aside = report.set_aside.iter().flat_map(|aside| &aside.passages);
    let passages: HashSet<u32> = counted.chain(set_aside).map(|passage| passage.id).collect();
    let mut named = review.dismissed_passage_ids.iter().chain(review.passage_notes.iter().map(|note| &note.passage_id));
    let for_writer = review.passage_notes.iter().map(|note| &note.note).chain([&review.writer_note]);
    let problem = if api::Verdict::try_from(review.verdict).is_err() {
        format!("review.verdict {} is not a verdict", review.verdict)
    } else if review.note.chars().count() > MAX_NOTE_CHARACTERS {
        format!("review.note is longer than {MAX_NOTE_CHARACTERS} characters; shorten it")
    } else if for_writer.map(|note| note.chars().count()).sum::<usize>() > MAX_NOTE_CHARACTERS {
        format!("the notes for the writer have over {MAX_NOTE_CHARACTERS} characters together; shorten them")
    } else if review.reviewer.chars().count() > MAX_REVIEWER_CHARACTERS {
        format!("review.reviewer is longer than {MAX_REVIEWER_CHARACTERS} characters; shorten it")
    } else if let Some(id) = named.find(|id| !passages.contains(id)) {
        format!("the report has no passage {id}; name passages by their id in this job's report")
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem))
}
