//! The durable queue of checks. The store holds every job's state; this holds only what a restart may lose.

mod bell;
mod priority;
mod query;
mod review;
mod submit;
mod webhook;
mod worker;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::bell::Bell;
use crate::api::{self, JobState, Stage};
use crate::archive::store::{JobNumber, Store};
use crate::background::threads::Threads;
use crate::config::JobSettings;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::{Task, time};

/// Retention is counted in days, so an hour's delay does no harm.
const EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);
/// Expired jobs go in small transactions, so that other writes are not held up.
const EXPIRY_BATCH: usize = 200;
const DAY_MILLIS: i64 = 86_400_000;
/// The pause after a first failure of a job or a webhook call.
const RETRY_MILLIS: i64 = 1000;

pub struct Jobs {
    /// Runs the checks.
    corpus: Arc<Corpus>,
    store: Arc<Store>,
    /// Rings at every change of any job.
    bell: Bell,
    threads: Threads,
    running: Mutex<HashMap<JobNumber, Attempt>>,
    /// Why the webhook's last call failed, until one succeeds.
    webhook_problem: Mutex<Option<String>>,
}

struct Attempt {
    task: Task,
    stage: Stage,
}

impl Jobs {
    /// Takes up the jobs that the last daemon left, and starts the workers and the webhook.
    pub fn start(corpus: Arc<Corpus>) -> Result<Arc<Self>> {
        let jobs = Arc::new(Self {
            store: Arc::clone(&corpus.store),
            corpus,
            bell: Bell::default(),
            threads: Threads::default(),
            running: Mutex::default(),
            webhook_problem: Mutex::default(),
        });
        jobs.spawn_threads().inspect_err(|_| jobs.stop())?;
        Ok(jobs)
    }

    fn spawn_threads(self: &Arc<Self>) -> Result<()> {
        self.recover()?;
        for _ in 0..self.settings().workers {
            self.spawn("job", Self::work)?;
        }
        self.spawn("webhook", |jobs| jobs.call_webhooks())?;
        self.spawn("job-expiry", |jobs| jobs.expire_regularly())
    }

    fn spawn(self: &Arc<Self>, name: &str, body: fn(&Arc<Self>)) -> Result<()> {
        let jobs = Arc::clone(self);
        self.threads.spawn(name, move |_| body(&jobs))
    }

    /// Interrupts the running jobs, which wait for the next start, and ends every watch.
    pub fn stop(&self) {
        self.threads.lifetime().cancel();
        self.running.lock().values().for_each(|attempt| attempt.task.cancel());
        self.bell.ring();
        self.threads.stop();
    }

    /// How many jobs wait, and how many run.
    pub fn counts(&self) -> (u32, u32) {
        let queued = self.store.read().and_then(|reader| reader.jobs().load(JobState::Queued));
        (queued.map_or(0, |(jobs, _)| jobs), self.running.lock().len() as u32)
    }

    pub fn annotate(&self, status: &mut api::GetStatusResponse) {
        (status.queued_jobs, status.running_jobs) = self.counts();
        if self.settings().workers == 0 && status.queued_jobs > 0 {
            status.warnings.push("Jobs are waiting, but jobs.workers is 0; raise it to run them.".to_owned());
        }
        if let Some(problem) = &*self.webhook_problem.lock() {
            status.warnings.push(format!("The webhook's last call failed: {problem}. Check jobs.webhook_url."));
        }
    }

    fn settings(&self) -> &JobSettings {
        &self.corpus.config().jobs
    }

    fn stopping(&self) -> bool {
        self.threads.lifetime().proceed().is_err()
    }

    /// Runs `step` until the daemon stops. It runs again after a change, or after the pause that it returns.
    fn repeat(&self, mut step: impl FnMut() -> Duration) {
        loop {
            let heard = self.bell.rings();
            if self.stopping() {
                return;
            }
            self.bell.wait(heard, step());
        }
    }

    fn expire_regularly(&self) {
        let days = i64::from(self.settings().retention_days);
        if days == 0 {
            return;
        }
        let mut due = Instant::now();
        self.repeat(|| {
            if due <= Instant::now() {
                let before = time::now_millis() - days * DAY_MILLIS;
                match self.store.change_jobs(|table| table.expire(before, EXPIRY_BATCH)) {
                    Ok(EXPIRY_BATCH) => return Duration::ZERO,
                    Ok(_) => {}
                    Err(error) => tracing::warn!(%error, "expired jobs could not be removed"),
                }
                due = Instant::now() + EXPIRY_INTERVAL;
            }
            due.saturating_duration_since(Instant::now())
        });
    }
}

/// The milliseconds to wait after this many failures: twice as long after each, up to `longest`.
fn retry_pause(failures: u32, longest: i64) -> i64 {
    (RETRY_MILLIS << failures.saturating_sub(1).min(20)).min(longest)
}
