//! What every transport shares: the corpus, its background work, and the rules for callers.

mod access;
mod callers;
mod load;
mod methods;
mod metrics;
mod peer;
mod record;

use std::sync::Arc;

pub use access::{Caller, Door};
use callers::Callers;
pub use callers::Credentials;
use load::Load;
pub use load::{Lane, Permit};
pub use methods::Method;
pub use metrics::Metrics;
use parking_lot::Mutex;
pub use peer::Peer;
pub use record::Record;
use tokio::sync::watch;

use crate::api;
use crate::background::figures::FigureKeeper;
use crate::background::jobs::Jobs;
use crate::background::libraries::Librarian;
use crate::background::schedule::Scheduler;
use crate::background::watch::Watcher;
use crate::config::{Scope, ServerSettings};
use crate::corpus::Corpus;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// Reads the settings again and, if they are sound, puts their certificate in force.
pub type Reload = Box<dyn Fn() -> Result<ServerSettings> + Send + Sync>;

pub struct Service {
    pub corpus: Arc<Corpus>,
    pub callers: Callers,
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
    librarian: Librarian,
    figures: FigureKeeper,
    reload: Reload,
    /// Why the last reload failed. The lock also keeps two reloads apart.
    reload_problem: Mutex<Option<Error>>,
}

impl Service {
    /// For one command that has the data folder to itself.
    pub fn for_command(corpus: Arc<Corpus>) -> Arc<Self> {
        Self::new(corpus, None)
    }

    /// Starts the job queue, the watcher and the schedules.
    pub fn for_daemon(corpus: Arc<Corpus>, reload: Reload) -> Result<Arc<Self>> {
        let watcher = Watcher::start(Arc::clone(&corpus), corpus.config().watch.roots.clone())?;
        let scheduler = Scheduler::start(Arc::clone(&corpus))?;
        let librarian = Librarian::start(Arc::clone(&corpus))?;
        let figures = FigureKeeper::start(Arc::clone(&corpus))?;
        let jobs = Jobs::start(Arc::clone(&corpus))?;
        Ok(Self::new(
            corpus,
            Some(Background { jobs, watcher, scheduler, librarian, figures, reload, reload_problem: Mutex::default() }),
        ))
    }

    fn new(corpus: Arc<Corpus>, background: Option<Background>) -> Arc<Self> {
        let load = Load::new(&corpus.config().server, corpus.store.most_readers() as usize);
        let callers = Callers::default();
        callers.replace(&corpus.config().server);
        Arc::new(Self {
            corpus,
            callers,
            metrics: Metrics::default(),
            background,
            load,
            stopping: watch::Sender::new(false),
        })
    }

    fn background(&self) -> Result<&Background> {
        let none = || Error::new(Reason::DaemonUnavailable, "this needs a daemon; start one with `corpusd serve`");
        self.background.as_ref().ok_or_else(none)
    }

    pub fn jobs(&self) -> Result<&Arc<Jobs>> {
        Ok(&self.background()?.jobs)
    }

    pub fn figures(&self) -> Result<&FigureKeeper> {
        Ok(&self.background()?.figures)
    }

    pub fn status(&self) -> Result<api::GetStatusResponse> {
        let mut status = self.corpus.get_status(api::GetStatusRequest {}, &Task::default())?;
        if let Some(background) = &self.background {
            background.jobs.annotate(&mut status);
            background.watcher.annotate(&mut status);
            background.scheduler.annotate(&mut status);
            let stale = |problem| format!("The settings were not reloaded, so the old ones stay in force: {problem}.");
            status.warnings.extend(background.reload_problem.lock().as_ref().map(stale));
        }
        Ok(status)
    }

    pub fn explain_match(&self, request: api::ExplainMatchRequest, task: &Task) -> Result<api::ExplainMatchResponse> {
        if request.job_id.is_empty() {
            self.corpus.explain_match(request, None, task)
        } else {
            self.jobs()?.explain_match(request, task)
        }
    }

    /// Cancelling a job that would store its submission changes the corpus as much as storing it does.
    pub fn cancel_job(
        &self,
        caller: &Caller,
        request: api::CancelJobRequest,
        task: &Task,
    ) -> Result<api::CancelJobResponse> {
        caller.needs(if self.jobs()?.will_store(&request.id)? { Scope::Write } else { Scope::Check })?;
        self.jobs()?.cancel_job(request, task)
    }

    /// The metrics in the OpenMetrics text format.
    pub fn render_metrics(&self) -> Result<String> {
        let active = self.corpus.config().server.max_calls as usize - self.load.free_calls();
        // With no store the gauges are 0, `index_ready` among them, and the alerts on calls still have their data.
        let version = env!("CARGO_PKG_VERSION").to_owned();
        self.metrics.render(&self.status().unwrap_or(api::GetStatusResponse { version, ..Default::default() }), active)
    }

    /// Puts the callers and the certificate that the settings now name in force. Calls under way go on.
    pub fn reload(&self) -> Result<()> {
        let background = self.background()?;
        let mut problem = background.reload_problem.lock();
        let outcome = (background.reload)().map(|settings| self.callers.replace(&settings));
        match &outcome {
            Ok(()) => tracing::info!("reloaded the callers and the certificate; other settings wait for a restart"),
            Err(error) => tracing::error!(%error, "the settings were not reloaded, so the old ones stay in force"),
        }
        *problem = outcome.clone().err();
        outcome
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

    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    /// Resolves once the daemon has been told to stop.
    pub async fn stopping(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }

    /// Ends the background work and closes the corpus.
    pub fn close(&self) {
        if let Some(background) = &self.background {
            background.scheduler.stop();
            background.librarian.stop();
            background.figures.stop();
            background.watcher.stop();
            background.jobs.stop();
        }
        self.corpus.close();
    }
}
