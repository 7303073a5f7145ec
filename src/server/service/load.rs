//! Bounds the work and the memory of calls, and stops work that nobody waits for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::config::ServerSettings;
use crate::error::{Error, Reason, Result};
use crate::model::{Task, Weight, cores};

/// More than one, so that a wait for the disk leaves no core idle.
const SHORT_PER_CORE: usize = 4;
/// The turns for reading large files, and as many for long texts.
const LONG_PER_CORE: usize = 2;
/// About 20,000 words, or a third of a second's work.
const LONG_TEXT_BYTES: usize = 128 << 10;
/// How soon a call that waits for another turn notices that nobody waits for it.
const TICK: Duration = Duration::from_millis(50);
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
    /// Every call begins with one of these turns, and trades it for one of the next two if it proves heavy.
    short: Arc<Semaphore>,
    large_files: Arc<Semaphore>,
    long: Arc<Semaphore>,
    buffered: AtomicU64,
    max_buffered: u64,
}

impl Load {
    /// A running check holds a connection to the store, and some of `connections` are left for everything else.
    pub fn new(settings: &ServerSettings, connections: usize) -> Self {
        let turns = |per_core: usize, most: usize| Arc::new(Semaphore::new(most.min(cores() * per_core)));
        Self {
            calls: Arc::new(Semaphore::new(settings.max_calls as usize)),
            followers: Arc::new(Semaphore::new(FOLLOWERS)),
            monitors: Arc::new(Semaphore::new(MONITORS)),
            budget: Arc::new(Budget {
                short: turns(SHORT_PER_CORE, connections / 2),
                large_files: turns(LONG_PER_CORE, usize::MAX),
                long: turns(LONG_PER_CORE, connections / 4),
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
        let turn = Arc::new(Mutex::new(Arc::clone(&self.0.budget.short).acquire_owned().await.ok()));
        let (permit, waiting, held) = (self.clone(), task.clone(), Arc::downgrade(&turn));
        let scales =
            move |weight| held.upgrade().map_or(Ok(()), |turn| permit.trade(&mut turn.lock(), weight, &waiting));
        self.run_now(task.weighed(scales), move |task| {
            let _turn = turn;
            work(task)
        })
        .await
    }

    /// Gives a turn up, and waits for one that fits the weight. A call that has been long stays so.
    fn trade(&self, turn: &mut Option<OwnedSemaphorePermit>, weight: Weight, task: &Task) -> Result<()> {
        let budget = &self.0.budget;
        let (wanted, text) = match weight {
            Weight::LargeFile => (&budget.large_files, 0),
            Weight::Text(bytes) if bytes < LONG_TEXT_BYTES => (&budget.short, bytes),
            Weight::Text(bytes) => (&budget.long, bytes),
            Weight::Corpus => (&budget.long, 0),
        };
        if turn.as_ref().is_some_and(|turn| [wanted, &budget.long].iter().any(|own| Arc::ptr_eq(own, turn.semaphore())))
        {
            return Ok(());
        }
        *turn = Arc::clone(wanted).try_acquire_owned().ok();
        if turn.is_some() {
            return Ok(());
        }
        // A small file can hold much text, which now lies in memory for as long as the call waits.
        self.charge_up_to(text)?;
        let mut next = std::pin::pin!(Arc::clone(wanted).acquire_owned());
        loop {
            task.proceed()?;
            if let Ok(next) = Handle::current().block_on(async { tokio::time::timeout(TICK, &mut next).await }) {
                *turn = next.ok();
                return Ok(());
            }
        }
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
