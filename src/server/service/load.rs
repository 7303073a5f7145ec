//! Bounds the work and the memory of calls, and stops work that nobody waits for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::config::ServerSettings;
use crate::error::{Error, Reason, Result};
use crate::model::{Task, cores};

/// More than one, so that a long check or a wait for the disk does not hold up the short ones.
const RUNNING_PER_CORE: usize = 4;
/// The places of [`Lane::Follow`]. Each costs an idle thread.
const FOLLOWERS: usize = 256;
/// The places of [`Lane::Monitor`]: enough for a few Prometheus servers.
const MONITORS: usize = 8;

/// Each lane has places of its own, so that no kind of caller crowds out another.
#[derive(Clone, Copy)]
pub enum Lane {
    /// The calls that `server.max_calls` counts.
    Work,
    /// Callers who follow a job, and the console's light pages, which open tabs poll.
    Follow,
    /// Readers of the metrics, which matter most when every other place is taken.
    Monitor,
}

pub(super) struct Load {
    calls: Arc<Semaphore>,
    followers: Arc<Semaphore>,
    monitors: Arc<Semaphore>,
    budget: Arc<Budget>,
}

/// What all calls draw on: the turns at the cores, and the memory for requests.
struct Budget {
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
            budget: Arc::new(Budget {
                running: Arc::new(Semaphore::new(cores * RUNNING_PER_CORE)),
                buffered: AtomicU64::new(0),
                max_buffered: settings.max_buffered_bytes,
            }),
        }
    }

    /// A call in no lane is never refused.
    pub fn admit(&self, lane: Option<Lane>) -> Result<Permit> {
        let places = lane.map(|lane| match lane {
            Lane::Work => &self.calls,
            Lane::Follow => &self.followers,
            Lane::Monitor => &self.monitors,
        });
        let place =
            places.map(|places| Arc::clone(places).try_acquire_owned()).transpose().map_err(|_| overloaded())?;
        Ok(Permit(Arc::new(Held { budget: Arc::clone(&self.budget), place, bytes: AtomicU64::new(0) })))
    }

    pub fn free_calls(&self) -> usize {
        self.calls.available_permits()
    }
}

/// One call's share of the daemon. Clones are the same share, which ends with the last of them.
#[derive(Clone)]
pub struct Permit(Arc<Held>);

struct Held {
    budget: Arc<Budget>,
    /// The operator has none, and is never refused.
    place: Option<OwnedSemaphorePermit>,
    bytes: AtomicU64,
}

impl Permit {
    /// Counts request bytes that the call now holds in memory.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        let Held { budget, place, bytes: held } = &*self.0;
        let bytes = bytes as u64;
        held.fetch_add(bytes, Ordering::Relaxed);
        if budget.buffered.fetch_add(bytes, Ordering::Relaxed) + bytes > budget.max_buffered && place.is_some() {
            // At once, or the calls that arrive with this one would all be refused too.
            self.refund();
            return Err(overloaded());
        }
        Ok(())
    }

    /// Counts a request at its full size, which is more than has arrived if it came packed.
    pub fn charge_up_to(&self, bytes: usize) -> Result<()> {
        match bytes.saturating_sub(self.0.bytes.load(Ordering::Relaxed) as usize) {
            0 => Ok(()),
            more => self.charge(more),
        }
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
        let turn = Arc::clone(&self.0.budget.running).acquire_owned().await;
        self.run_now(task, move |task| {
            let _turn = turn;
            work(task)
        })
        .await
    }

    /// Runs blocking work without waiting for a turn: for look-ups, and for work that mostly waits.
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
        self.budget.buffered.fetch_sub(self.bytes.swap(0, Ordering::Relaxed), Ordering::Relaxed);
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
