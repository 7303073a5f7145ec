//! The durable queue of checks. The store holds every job's state; this holds only what a restart may lose.

mod bell;
mod links;
mod priority;
mod query;
mod review;
mod rounds;
mod rule;
mod submit;
mod webhook;
mod worker;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use self::bell::Bell;
use crate::api::{self, Stage};
use crate::archive::store::{JobNumber, Store, StoreReader};
use crate::background::threads::Threads;
use crate::config::JobSettings;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::{Task, time};

/// How often uploads, jobs and the attempts of silent nodes are looked at.
const TIDY_INTERVAL: Duration = Duration::from_secs(2);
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
    running: Mutex<HashMap<JobNumber, Running>>,
    /// Why the webhook's last call failed, until one succeeds.
    webhook_problem: Mutex<Option<String>>,
}

struct Running {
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
        self.spawn("tidy", |jobs| jobs.tidy_regularly())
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
        let count = |reader: StoreReader| Ok((reader.jobs().queued()?.0, reader.jobs().count_running()?));
        self.store.read().and_then(count).unwrap_or_default()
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

    fn tidy_regularly(&self) {
        while !self.stopping() {
            self.corpus.uploads.expire();
            if let Err(error) = self.recover().and_then(|()| self.expire()) {
                tracing::debug!(%error, "the jobs could not be tidied");
            }
            std::thread::park_timeout(TIDY_INTERVAL);
        }
    }

    fn expire(&self) -> Result<()> {
        let days = self.settings().retention_days;
        let before = time::now_millis() - i64::from(days) * DAY_MILLIS;
        while days > 0 && !self.stopping() && self.store.read()?.jobs().any_ended_before(before)? {
            for job in self.store.change_jobs(|table| table.expire(before, EXPIRY_BATCH))? {
                tracing::info!(job, retention_days = days, "a job and its verdicts were removed");
            }
        }
        Ok(())
    }
}

/// The milliseconds to wait after this many failures: twice as long after each, up to `longest`.
fn retry_pause(failures: u32, longest: i64) -> i64 {
    (RETRY_MILLIS << failures.saturating_sub(1).min(20)).min(longest)
}
