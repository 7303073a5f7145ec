//! What every transport shares: the corpus, its background work, and the rules for callers.

mod access;
mod load;
mod methods;
mod metrics;

use std::sync::Arc;

pub use access::{Caller, Door, Scope, bearer};
use load::Load;
pub use load::{Lane, Permit};
pub use methods::Method;
pub use metrics::Metrics;
use tokio::sync::watch;

use crate::api;
use crate::background::jobs::Jobs;
use crate::background::schedule::Scheduler;
use crate::background::watch::Watcher;
use crate::corpus::Corpus;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

pub struct Service {
    pub corpus: Arc<Corpus>,
    pub metrics: Metrics,
    background: Option<Background>,
    load: Load,
    stopping: watch::Sender<bool>,
}

/// The work that only a daemon does.
struct Background {
    jobs: Arc<Jobs>,
    watcher: Watcher,
    scheduler: Scheduler,
}

impl Service {
    /// For one command that has the data folder to itself.
    pub fn for_command(corpus: Arc<Corpus>) -> Arc<Self> {
        Self::new(corpus, None)
    }

    /// Starts the job queue, the watcher and the schedules.
    pub fn for_daemon(corpus: Arc<Corpus>) -> Result<Arc<Self>> {
        let watcher = Watcher::start(Arc::clone(&corpus), corpus.config().watch.roots.clone())?;
        let scheduler = Scheduler::start(Arc::clone(&corpus))?;
        let jobs = Jobs::start(Arc::clone(&corpus))?;
        Ok(Self::new(corpus, Some(Background { jobs, watcher, scheduler })))
    }

    fn new(corpus: Arc<Corpus>, background: Option<Background>) -> Arc<Self> {
        let load = Load::new(&corpus.config().server);
        Arc::new(Self { corpus, metrics: Metrics::default(), background, load, stopping: watch::Sender::new(false) })
    }

    pub fn jobs(&self) -> Result<&Arc<Jobs>> {
        let none = || Error::new(Reason::DaemonUnavailable, "jobs need a daemon; start one with `corpusd serve`");
        self.background.as_ref().map(|background| &background.jobs).ok_or_else(none)
    }

    pub fn status(&self) -> Result<api::GetStatusResponse> {
        let mut status = self.corpus.get_status(api::GetStatusRequest {}, &Task::default())?;
        if let Some(background) = &self.background {
            background.jobs.annotate(&mut status);
            background.watcher.annotate(&mut status);
            background.scheduler.annotate(&mut status);
        }
        Ok(status)
    }

    /// The metrics in the OpenMetrics text format.
    pub fn render_metrics(&self) -> Result<String> {
        let active = self.corpus.config().server.max_calls as usize - self.load.free_calls();
        self.metrics.render(&self.status()?, active)
    }

    pub fn needs_token(&self) -> bool {
        self.corpus.config().server.has_tokens()
    }

    pub fn identify(&self, token: Option<&str>) -> Result<Caller> {
        Caller::bearing(token, &self.corpus.config().server)
    }

    /// Takes a call in, or refuses it at once. Ask before reading the request's body.
    pub fn admit(&self, caller: &Caller, method: Method, lane: Lane) -> Result<Permit> {
        caller.needs(method.scope())?;
        // The command line on this machine gets through however busy the daemon is.
        self.load.admit((caller.door == Door::Network).then_some(lane))
    }

    /// For a page that needs no token.
    pub fn admit_stranger(&self) -> Result<Permit> {
        self.load.admit(Some(Lane::Follow))
    }

    pub fn begin_stopping(&self) {
        self.stopping.send_replace(true);
    }

    /// Resolves once the daemon has been told to stop.
    pub async fn stopping(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }

    /// Ends the background work and closes the corpus.
    pub fn close(&self) {
        if let Some(background) = &self.background {
            background.scheduler.stop();
            background.watcher.stop();
            background.jobs.stop();
        }
        self.corpus.close();
    }
}
