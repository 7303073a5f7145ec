//! The link between a piece of work and whoever waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::api::Stage;
use crate::error::{Error, Reason, Result};

/// Lets a caller stop work and follow its stages. Clones share one cancellation.
#[derive(Clone, Default)]
pub struct Task {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
    observer: Option<Arc<dyn Fn(Stage) + Send + Sync>>,
    scales: Option<Arc<dyn Fn(Weight) -> Result<()> + Send + Sync>>,
    actor: Actor,
}

/// What a call has turned out to be, if it is not short.
#[derive(Clone, Copy)]
pub enum Weight {
    /// It is about to read a large file.
    LargeFile,
    /// It holds this many bytes of text, and has yet to work on them.
    Text(usize),
    /// It goes through the whole corpus.
    Corpus,
}

/// Who the history says did the work. The default is corpusd itself.
#[derive(Clone, Default)]
pub struct Actor {
    pub caller: Option<Arc<str>>,
    pub on_behalf_of: Option<Arc<str>>,
}

impl Actor {
    /// The name of background work.
    pub const DAEMON: &str = "corpusd";
    /// The name under which a job is accepted without a reviewer.
    pub const RULE: &str = "rule";

    pub fn named(caller: &str) -> Self {
        Self { caller: Some(caller.into()), on_behalf_of: None }
    }

    pub fn name(&self) -> &str {
        self.caller.as_deref().unwrap_or(Self::DAEMON)
    }
}

impl Task {
    /// The same task, ending at `deadline` unless it already ends sooner.
    pub fn until(self, deadline: Instant) -> Self {
        Self { deadline: Some(self.deadline.map_or(deadline, |own| own.min(deadline))), ..self }
    }

    pub fn observed(self, observer: impl Fn(Stage) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    pub fn weighed(self, scales: impl Fn(Weight) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { scales: Some(Arc::new(scales)), ..self }
    }

    /// Waits among calls of like weight, so that short ones never wait for it. Hold no lock and no connection here.
    pub fn weigh(&self, weight: Weight) -> Result<()> {
        self.scales.as_ref().map_or(Ok(()), |scales| scales(weight))
    }

    pub fn by(self, actor: Actor) -> Self {
        Self { actor, ..self }
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the work should stop. Long loops call it.
    pub fn proceed(&self) -> Result<()> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::new(Reason::DeadlineExceeded, "the time ran out; allow more, or queue a job"));
        }
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(Reason::Cancelled, "the work was cancelled"));
        }
        Ok(())
    }

    pub fn enter(&self, stage: Stage) -> Result<()> {
        if let Some(observer) = &self.observer {
            observer(stage);
        }
        self.proceed()
    }
}
