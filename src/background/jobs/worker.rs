//! Runs jobs, and decides what becomes of one that fails.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::{Jobs, RETRY_MILLIS, Running, retry_pause, review};
use crate::api::{self, Stage};
use crate::archive::store::{Attempt, DoneJob, JobWriter};
use crate::error::{Class, Error, Reason, Result};
use crate::model::{Actor, Task, time};

/// Nothing rings when a pause ends or the index comes back, so an idle worker looks this often.
const IDLE_PAUSE: Duration = Duration::from_millis(500);
/// The pause between attempts grows to five minutes.
const MAX_RETRY_MILLIS: i64 = 300_000;

/// A job that was just started.
struct Claim {
    attempt: Attempt,
    job: api::Job,
    task: Task,
}

impl Jobs {
    /// Deals with the jobs whose daemon has died, here or on another node.
    pub(super) fn recover(&self) -> Result<()> {
        let error = Error::new(Reason::Internal, "the daemon died while this job ran; see the daemon's log");
        let abandoned = self.store.abandoned_jobs()?;
        abandoned
            .into_iter()
            .try_for_each(|attempt| self.store.change_jobs(|table| self.retry_or_set_aside(table, attempt, &error)))
    }

    pub(super) fn work(self: &Arc<Self>) {
        self.repeat(|| match self.claim() {
            Ok(Some(claim)) => {
                self.attempt(&claim);
                Duration::ZERO
            }
            Ok(None) => IDLE_PAUSE,
            Err(error) => {
                tracing::warn!(%error, "no job can be started");
                10 * IDLE_PAUSE
            }
        });
    }

    fn claim(&self) -> Result<Option<Claim>> {
        let claimed = if self.corpus.ready() { self.store.begin_job()? } else { None };
        let end = Instant::now() + Duration::from_secs(self.settings().time_budget_seconds.into());
        let actor = |job: &api::Job| if job.caller.is_empty() { Actor::default() } else { Actor::named(&job.caller) };
        Ok(claimed.map(|(attempt, job)| Claim { attempt, task: Task::default().until(end).by(actor(&job)), job }))
    }

    fn attempt(self: &Arc<Self>, claim: &Claim) {
        let started = Instant::now();
        self.running
            .lock()
            .insert(claim.attempt.number, Running { task: claim.task.clone(), stage: Stage::Extracting });
        self.bell.ring();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.run(claim))).unwrap_or_else(|_| {
            Err(Error::new(Reason::Internal, "the check crashed; please report this, with the daemon's log"))
        });
        let (job, attempt, millis) = (&claim.job.id, claim.job.attempts, started.elapsed().as_millis() as u64);
        match outcome {
            Ok(()) => tracing::info!(job, attempt, millis, "job done"),
            Err(error) => {
                tracing::info!(job, attempt, millis, reason = error.reason.code(), "job attempt ended");
                // If the store cannot be written until the daemon stops, the next start recovers the job.
                while self.store.change_jobs(|table| self.settle(table, claim, &error)).is_err() && !self.stopping() {
                    thread::sleep(IDLE_PAUSE);
                }
            }
        }
        self.running.lock().remove(&claim.attempt.number);
        self.bell.ring();
    }

    fn run(self: &Arc<Self>, claim: &Claim) -> Result<()> {
        let &Claim { attempt, ref job, ref task } = claim;
        let (store, number) = (&self.store, attempt.number);
        fail::fail_point!("job-started");
        // A stop or a cancellation just after the claim found no attempt to interrupt.
        self.threads.lifetime().proceed()?;
        if !store.read()?.jobs().stands(attempt)? {
            task.cancel();
        }
        task.proceed()?;

        let mut request = store.read()?.jobs().input(number)?;
        if let Some(add) = &mut request.add {
            super::submit::give_key(add, &job.id);
            store.change_jobs(|table| table.will_store(number, &add.key))?;
        }
        let jobs = Arc::clone(self);
        let result =
            self.corpus.check_submission(request, &task.clone().observed(move |stage| jobs.enter(attempt, stage)))?;
        self.enter(attempt, Stage::Reporting);
        fail::fail_point!("job-checked");
        let earlier = self.rechecked(job, task)?;
        let then = earlier.result.unwrap_or_default();
        let reviews = review::carried_over(&earlier.job.unwrap_or_default(), &then, &result);
        let new_sources = if job.recheck_of.is_empty() { Vec::new() } else { new_sources(&then, &result) };
        let reviewed: Vec<_> = reviews
            .into_iter()
            .filter_map(|review| Some((result.reports().get(review.member as usize)?.clone(), review)))
            .collect();
        let finished = store.change_jobs(|table| {
            let finished = table.finish(attempt, done(result, new_sources))?;
            for (report, review) in reviewed.iter().filter(|_| finished) {
                table.put_review(number, review, report).and_then(|()| table.log_review(number, review))?;
            }
            Ok(finished)
        })?;
        if finished { Ok(()) } else { Err(Error::new(Reason::Cancelled, "the job has ended, or gone to another node")) }
    }

    fn enter(&self, attempt: Attempt, stage: Stage) {
        // A delete, or another node, ends an attempt in the store alone. It must not go on to store its submission.
        let stands = self.store.read().and_then(|reader| reader.jobs().stands(attempt)).unwrap_or(true);
        if let Some(running) = self.running.lock().get_mut(&attempt.number) {
            running.stage = stage;
            if !stands {
                running.task.cancel();
            }
        }
        self.bell.ring();
    }

    /// The job that this one checks again, if there is one and it is still kept.
    fn rechecked(&self, job: &api::Job, task: &Task) -> Result<api::GetJobResponse> {
        let earlier =
            (!job.recheck_of.is_empty()).then(|| self.get_job(api::GetJobRequest { id: job.recheck_of.clone() }, task));
        match earlier {
            Some(Err(error)) if error.reason == Reason::NotFound => Ok(api::GetJobResponse::default()),
            earlier => Ok(earlier.transpose()?.unwrap_or_default()),
        }
    }

    fn settle(&self, table: &JobWriter, claim: &Claim, error: &Error) -> Result<()> {
        let attempt = claim.attempt;
        match (error.reason, error.reason.class()) {
            // The daemon is stopping. A job that its caller cancelled has ended already, and stays so.
            (Reason::Cancelled, _) => table.requeue(attempt, 0, false),
            (Reason::IndexUnavailable | Reason::StoreUnavailable | Reason::DiskFull, _) => {
                table.requeue(attempt, time::now_millis() + RETRY_MILLIS, false)
            }
            (_, Class::Deadline) => {
                let seconds = self.settings().time_budget_seconds;
                let message = format!("it ran for over {seconds} s; raise jobs.time_budget_seconds and recheck it");
                self.retry_or_set_aside(table, attempt, &Error::new(error.reason, message))
            }
            (_, Class::Internal | Class::Unavailable | Class::Exhausted) => {
                self.retry_or_set_aside(table, attempt, error)
            }
            // The fault is in the submission, so another attempt would end the same way.
            _ => table.fail(attempt, error),
        }
    }

    fn retry_or_set_aside(&self, table: &JobWriter, attempt: Attempt, error: &Error) -> Result<()> {
        let attempts = attempt.count;
        if attempts < self.settings().max_attempts {
            let pause = retry_pause(attempts, MAX_RETRY_MILLIS);
            return table.requeue(attempt, time::now_millis() + pause, true);
        }
        let error = error.clone().about(format!("set aside after attempt {attempts}"));
        table.fail(attempt, &error)
    }
}

fn done(result: api::CheckSubmissionResponse, new_source_ids: Vec<String>) -> DoneJob {
    let (outcome, similarity, complete) =
        result.report.as_ref().map(|report| (report.outcome, report.similarity, report.complete)).unwrap_or_default();
    let matched = result.report.iter().chain(&result.members).flat_map(|report| {
        let counted = report.sources.iter().map(|source| &source.document);
        counted.chain(report.set_aside.iter().map(|aside| &aside.document)).flatten()
    });
    DoneJob {
        summary: api::Job { outcome, similarity, complete, new_source_ids, ..Default::default() },
        quoted: matched.map(|document| document.id.clone()).collect(),
        own: result.added.iter().map(|document| document.id.clone()).collect(),
        result,
    }
}

/// The sources that count now and did not then. A copy of one that did is not new.
fn new_sources(then: &api::CheckSubmissionResponse, now: &api::CheckSubmissionResponse) -> Vec<String> {
    fn sources(result: &api::CheckSubmissionResponse) -> impl Iterator<Item = (&api::Source, &api::Document)> {
        result
            .reports()
            .iter()
            .flat_map(|report| &report.sources)
            .filter_map(|source| Some((source, source.document.as_ref()?)))
    }
    let known: HashSet<&str> = sources(then).map(|(_, document)| document.id.as_str()).collect();
    let groups = sources(now)
        .filter(|(_, document)| known.contains(document.id.as_str()))
        .map(|(source, _)| source.duplicate_group.as_str());
    let groups: HashSet<&str> = groups.filter(|group| !group.is_empty()).collect();
    let new = sources(now).filter(|(source, document)| {
        !known.contains(document.id.as_str()) && !groups.contains(source.duplicate_group.as_str())
    });
    Vec::from_iter(std::collections::BTreeSet::from_iter(new.map(|(_, document)| document.id.clone())))
}
