//! Bounds the work and the memory of calls, and stops work that nobody waits for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::config::ServerSettings;
use crate::error::{Error, Reason, Result};
use crate::model::{Task, cores};

/// More than one, so that a long check or a wait for the disk does not hold up the short ones.
const RUNNING_PER_CORE: usize = 4;
/// Callers who follow a job. Each costs an idle thread.
const FOLLOWERS: usize = 256;
/// Readers of the metrics, which matter most when every other place is taken.
const MONITORS: usize = 8;

pub(super) struct Load {
    calls: Arc<Semaphore>,
    followers: Arc<Semaphore>,
    monitors: Arc<Semaphore>,
    shared: Arc<Shared>,
}

struct Shared {
    running: Arc<Semaphore>,
    buffered: AtomicU64,
    max_buffered: u64,
}

impl Load {
    pub fn new(settings: &ServerSettings) -> Self {
        let cores = cores();
        Self {
            calls: Arc::new(Semaphore::new(settings.max_calls as usize)),
            followers: Arc::new(Semaphore::new(FOLLOWERS)),
            monitors: Arc::new(Semaphore::new(MONITORS)),
            shared: Arc::new(Shared {
                running: Arc::new(Semaphore::new(cores * RUNNING_PER_CORE)),
                buffered: AtomicU64::new(0),
                max_buffered: settings.max_buffered_bytes,
            }),
        }
    }

    pub fn admit(&self) -> Result<Permit> {
        self.take(&self.calls)
    }

    pub fn admit_follower(&self) -> Result<Permit> {
        self.take(&self.followers)
    }

    pub fn admit_monitor(&self) -> Result<Permit> {
        self.take(&self.monitors)
    }

    pub fn admit_operator(&self) -> Permit {
        self.permit(None)
    }

    pub fn free_calls(&self) -> usize {
        self.calls.available_permits()
    }

    fn take(&self, places: &Arc<Semaphore>) -> Result<Permit> {
        let place = Arc::clone(places).try_acquire_owned().map_err(|_| overloaded())?;
        Ok(self.permit(Some(place)))
    }

    fn permit(&self, place: Option<OwnedSemaphorePermit>) -> Permit {
        Permit(Arc::new(Held { shared: Arc::clone(&self.shared), place, bytes: AtomicU64::new(0) }))
    }
}

/// One call's share of the daemon. Clones are the same share, which ends with the last of them.
#[derive(Clone)]
pub struct Permit(Arc<Held>);

struct Held {
    shared: Arc<Shared>,
    /// The operator has none, and is never refused.
    place: Option<OwnedSemaphorePermit>,
    bytes: AtomicU64,
}

impl Permit {
    /// Counts request bytes that the call now holds in memory.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        let Held { shared, place, bytes: held } = &*self.0;
        let bytes = bytes as u64;
        held.fetch_add(bytes, Ordering::Relaxed);
        if shared.buffered.fetch_add(bytes, Ordering::Relaxed) + bytes > shared.max_buffered && place.is_some() {
            // At once, or the calls that arrive with this one would all be refused too.
            self.refund();
            return Err(overloaded());
        }
        Ok(())
    }

    /// The bytes charged so far have left memory.
    pub fn refund(&self) {
        self.0.refund();
    }

    /// Runs blocking work that needs a core, when its turn comes. Dropping the future cancels the task.
    pub async fn run<T: Send + 'static>(
        &self,
        task: Task,
        work: impl FnOnce(&Task) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.0.shared.running).acquire_owned().await;
        self.run_now(task, move |task| {
            let _turn = turn;
            work(task)
        })
        .await
    }

    /// The same without waiting for a turn: for look-ups, and for work that mostly waits.
    pub async fn run_now<T: Send + 'static>(
        &self,
        task: Task,
        work: impl FnOnce(&Task) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut guard = CancelOnDrop(Some(task.clone()));
        // The thread outlives a dropped future, so it keeps the share until it really ends.
        let permit = self.clone();
        let thread = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            task.proceed()?;
            work(&task)
        });
        let outcome = thread.await;
        guard.0 = None;
        outcome.map_err(|_| Error::new(Reason::Internal, "corpusd hit a bug in this call; its log has the details"))?
    }
}

impl Held {
    fn refund(&self) {
        self.shared.buffered.fetch_sub(self.bytes.swap(0, Ordering::Relaxed), Ordering::Relaxed);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.refund();
    }
}

struct CancelOnDrop(Option<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(task) = &self.0 {
            task.cancel();
        }
    }
}

fn overloaded() -> Error {
    Error::new(Reason::Overloaded, "the daemon is at its limit of calls; try again in a moment, or queue a job")
}
