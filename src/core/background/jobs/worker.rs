//! Runs jobs, and decides what becomes of one that fails.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::{Jobs, RETRY_MILLIS, Running, retry_pause, rule};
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
        // An archive of which nothing can be read fails, as a single file does.
        if let Some(failure) = result.members.iter().map(|member| member.error.clone()).collect::<Option<Vec<_>>>() {
            let is_skipped = |failure: &api::Failure| failure.reason == Reason::UnsupportedFormat.code();
            failure.into_iter().min_by_key(is_skipped).map_or(Ok(()), |failure| Err(Error::from(failure)))?;
        }
        let mut carried = self.carried_over(job, &result)?;
        let finished = store.change_jobs(|table| {
            let finished = table.finish(attempt, done(result, std::mem::take(&mut carried.new_source_ids)))?;
            if finished {
                carried.record(table, number, &job.id)?;
                self.corpus.config().review.accept_below.map_or(Ok(()), |below| rule::accept(table, number, below))?;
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
                let late = Error::new(error.reason, format!("it ran for over {seconds} s"));
                self.retry_or_set_aside(table, attempt, &late.hint("; raise jobs.time_budget_seconds and recheck it"))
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
    let matched = result.report.iter().chain(&result.members).flat_map(api::Report::documents);
    DoneJob {
        summary: api::Job { outcome, similarity, complete, new_source_ids, ..Default::default() },
        quoted: matched.map(|document| document.id.clone()).collect(),
        own: result.added.iter().map(|document| document.id.clone()).collect(),
        result,
    }
}
