//! Runs jobs, and decides what becomes of one that fails.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::{Attempt, Jobs, RETRY_MILLIS, retry_pause};
use crate::api::{self, JobState, Stage};
use crate::archive::store::{DoneJob, JobNumber, JobWriter};
use crate::error::{Class, Error, Reason, Result};
use crate::model::{Task, time};

/// Nothing rings when a pause ends or the index comes back, so an idle worker looks this often.
const IDLE_PAUSE: Duration = Duration::from_millis(500);
/// The pause between attempts grows to five minutes.
const MAX_RETRY_MILLIS: i64 = 300_000;

/// A job that was just started.
struct Claim {
    number: JobNumber,
    job: api::Job,
    task: Task,
}

impl Jobs {
    /// Deals with the jobs that were running when the last daemon died.
    pub(super) fn recover(&self) -> Result<()> {
        let interrupted = self.store.read()?.jobs().running()?;
        let error = Error::new(Reason::Internal, "the daemon died while this job ran; see the daemon's log");
        for (number, attempts) in interrupted {
            self.store.change_jobs(|table| self.retry_or_set_aside(table, number, attempts, &error))?;
        }
        Ok(())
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
        let store = &self.store;
        if !self.corpus.ready() || store.read()?.jobs().next()?.is_none() {
            return Ok(None);
        }
        let claimed = store.change_jobs(|table| {
            let Some(number) = table.next()? else { return Ok(None) };
            table.begin(number)?;
            Ok(Some((number, table.job(number)?)))
        })?;
        let budget = Duration::from_secs(self.settings().time_budget_seconds.into());
        Ok(claimed.map(|(number, job)| Claim { number, job, task: Task::default().until(Instant::now() + budget) }))
    }

    fn attempt(self: &Arc<Self>, claim: &Claim) {
        let started = Instant::now();
        self.running.lock().insert(claim.number, Attempt { task: claim.task.clone(), stage: Stage::Extracting });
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
        self.running.lock().remove(&claim.number);
        self.bell.ring();
    }

    fn run(self: &Arc<Self>, claim: &Claim) -> Result<()> {
        let &Claim { number, ref job, ref task } = claim;
        let store = &self.store;
        fail::fail_point!("job-started");
        // A stop or a cancellation just after the claim found no attempt to interrupt.
        self.threads.lifetime().proceed()?;
        if self.has_ended(number)? {
            task.cancel();
        }
        task.proceed()?;

        let mut request = store.read()?.jobs().input(number)?;
        if let Some(add) = &mut request.add {
            // Without a key, a repeated attempt would store the submission twice and match it against itself.
            if add.key.is_empty() {
                add.key = format!("job-{}", job.id);
            }
            store.change_jobs(|table| table.will_store(number, &add.key))?;
        }
        let jobs = Arc::clone(self);
        let result =
            self.corpus.check_submission(request, &task.clone().observed(move |stage| jobs.enter(number, stage)))?;
        self.enter(number, Stage::Reporting);
        fail::fail_point!("job-checked");
        let new_sources = self.new_sources(&job.recheck_of, &result)?;
        store.change_jobs(|table| table.finish(number, done(result, new_sources)))
    }

    fn enter(&self, number: JobNumber, stage: Stage) {
        // A delete ends a job in the store alone. Its attempt must not go on to store the deleted submission.
        let ended = self.has_ended(number).unwrap_or_default();
        if let Some(attempt) = self.running.lock().get_mut(&number) {
            attempt.stage = stage;
            if ended {
                attempt.task.cancel();
            }
        }
        self.bell.ring();
    }

    fn has_ended(&self, number: JobNumber) -> Result<bool> {
        Ok(self.store.read()?.jobs().job(number)?.end_time.is_some())
    }

    /// The sources that count now and did not count in the rechecked job.
    fn new_sources(&self, recheck_of: &str, result: &api::CheckSubmissionResponse) -> Result<Vec<String>> {
        if recheck_of.is_empty() {
            return Ok(Vec::new());
        }
        let reader = self.store.read()?;
        let earlier = match reader.jobs().number(recheck_of) {
            Ok(number) => reader.jobs().result(number)?.unwrap_or_default(),
            Err(error) if error.reason == Reason::NotFound => api::CheckSubmissionResponse::default(),
            Err(error) => return Err(error),
        };
        Ok(source_ids(result).difference(&source_ids(&earlier)).map(|&id| id.to_owned()).collect())
    }

    fn settle(&self, table: &JobWriter, claim: &Claim, error: &Error) -> Result<()> {
        let number = claim.number;
        match (error.reason, error.reason.class()) {
            // The daemon is stopping. A job that its caller cancelled has ended already, and stays so.
            (Reason::Cancelled, _) => table.requeue(number, 0, false),
            (Reason::IndexUnavailable | Reason::DiskFull, _) => {
                table.requeue(number, time::now_millis() + RETRY_MILLIS, false)
            }
            (_, Class::Deadline) => {
                let seconds = self.settings().time_budget_seconds;
                let message = format!("it ran for over {seconds} s; raise jobs.time_budget_seconds and recheck it");
                self.retry_or_set_aside(table, number, claim.job.attempts, &Error::new(error.reason, message))
            }
            (_, Class::Internal | Class::Unavailable | Class::Exhausted) => {
                self.retry_or_set_aside(table, number, claim.job.attempts, error)
            }
            // The fault is in the submission, so another attempt would end the same way.
            _ => table.end(number, JobState::Failed, Some(error)).map(drop),
        }
    }

    fn retry_or_set_aside(&self, table: &JobWriter, number: JobNumber, attempts: u32, error: &Error) -> Result<()> {
        if attempts < self.settings().max_attempts {
            let pause = retry_pause(attempts, MAX_RETRY_MILLIS);
            return table.requeue(number, time::now_millis() + pause, true);
        }
        let error = error.clone().about(format!("set aside after attempt {attempts}"));
        table.end(number, JobState::Failed, Some(&error)).map(drop)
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

fn source_ids(result: &api::CheckSubmissionResponse) -> BTreeSet<&str> {
    let sources = result.report.iter().chain(&result.members).flat_map(|report| &report.sources);
    sources.filter_map(|source| Some(source.document.as_ref()?.id.as_str())).collect()
}
