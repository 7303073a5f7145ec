//! Building a new generation beside the one that serves: start, swap, cancel and roll back.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::{BULK_TEXTS, Generation, Help, Indexer};
use crate::api;
use crate::archive::index::Load;
use crate::archive::store::{GenerationRow, GenerationState, Lineage};
use crate::error::{Error, Reason, Result};
use crate::model::parallel::{no_thread, pool, yield_to_other_work};
use crate::model::{Task, cores, time};

/// A rebuild holds back if the index answered anyone this recently.
const IN_USE: Duration = Duration::from_secs(60);
/// How soon a rebuild tries again when the database is out of reach.
const RETRY: Duration = Duration::from_secs(1);
/// How long closing waits for a rebuild to save its progress. Stopping it sooner is as safe as a crash.
const PAUSE_LIMIT: Duration = Duration::from_secs(3);

pub(super) struct Rebuild {
    row: GenerationRow,
    generation: Arc<Generation>,
    stop: AtomicBool,
    done: AtomicU32,
    total: AtomicU32,
}

impl Rebuild {
    pub fn status(&self) -> api::Rebuild {
        api::Rebuild {
            generation: self.row.number,
            reason: self.row.reason.clone(),
            done: self.done.load(Relaxed),
            total: self.total.load(Relaxed),
            start_time: Some(time::from_millis(self.row.since)),
        }
    }
}

impl Indexer {
    /// Starts a rebuild, resumes an unfinished one, or joins the one under way. Gives its generation.
    pub fn start_rebuild(self: &Arc<Self>, reason: &str) -> Result<u32> {
        let _control = self.control.lock();
        {
            let state = self.state.lock();
            if let Some(rebuild) = &state.rebuild {
                return Ok(rebuild.row.number);
            }
            if state.closed {
                return Err(Error::new(Reason::DaemonUnavailable, "corpusd is stopping; try again when it is back"));
            }
        }
        let unfinished =
            self.row(GenerationState::Building)?.and_then(|row| Some((self.generation(row.number).ok()?, row)));
        let is_own = |generation: &Generation| Ok(self.store.read()?.lineage(generation.visible())?.0 == Lineage::Own);
        let (generation, row) = match unfinished.filter(|(generation, _)| *generation.index.recipe() == self.wanted) {
            Some(unfinished) if is_own(&unfinished.0) != Ok::<_, Error>(false) => unfinished,
            _ => {
                let row = self.store.begin_generation(reason)?;
                (self.create(row.number)?, row)
            }
        };
        self.sweep()?;
        let number = row.number;
        tracing::info!(generation = number, reason = row.reason, "rebuilding the index");
        let total = AtomicU32::new(self.store.read()?.counters()?.texts);
        let done = AtomicU32::new(generation.index.snapshot().texts());
        let rebuild = Arc::new(Rebuild { row, generation, stop: AtomicBool::new(false), done, total });
        let (indexer, own) = (Arc::clone(self), Arc::clone(&rebuild));
        let mut state = self.state.lock();
        thread::Builder::new().name("rebuild".to_owned()).spawn(move || indexer.run(&own)).map_err(no_thread)?;
        (state.rebuild, state.rebuild_error) = (Some(rebuild), None);
        Ok(number)
    }

    /// Goes on from the generation's last commit.
    fn attempt(&self, rebuild: &Rebuild) -> Result<()> {
        rebuild.done.store(rebuild.generation.index.snapshot().texts(), Relaxed);
        // A thread cannot regain its priority, and the swap holds locks that writes wait for.
        let filled = thread::scope(|scope| {
            let filling = thread::Builder::new().name("rebuild".to_owned()).spawn_scoped(scope, || self.fill(rebuild));
            filling
                .map_err(no_thread)?
                .join()
                .unwrap_or_else(|_| Err(Error::new(Reason::Internal, "the rebuild panicked")))
        });
        filled.and_then(|()| self.swap(rebuild))
    }

    fn run(&self, rebuild: &Arc<Rebuild>) {
        let mut result = self.attempt(rebuild);
        while let Err(error @ Error { reason: Reason::StoreUnavailable, .. }) = &result
            && !rebuild.stop.load(Relaxed)
        {
            tracing::warn!(generation = rebuild.row.number, %error, "the rebuild waits for the database");
            thread::sleep(RETRY);
            result = self.attempt(rebuild);
        }
        let mut state = self.state.lock();
        if state.rebuild.take_if(|current| Arc::ptr_eq(current, rebuild)).is_some() {
            if let Err(error) = &result {
                tracing::error!(generation = rebuild.row.number, %error, "the rebuild failed");
            }
            // The store has gone another way meanwhile, and upkeep begins a new one if no index serves.
            state.upkeep_due |= result.as_ref().is_err_and(|error| error.reason == Reason::IndexUnavailable);
            state.rebuild_error = result.err();
        } else if rebuild.stop.load(Relaxed) {
            drop(state);
            let _ = fs::remove_dir_all(self.path_of(rebuild.row.number));
        }
        self.changed.notify_all();
    }

    fn fill(&self, rebuild: &Rebuild) -> Result<()> {
        let (serving, in_use) = {
            let state = self.state.lock();
            (state.serving.is_some(), state.last_used.is_some_and(|used| used.elapsed() < IN_USE))
        };
        if serving {
            yield_to_other_work();
        }
        let (load, threads) =
            if serving && in_use { (Load::Background, cores().div_ceil(2)) } else { (Load::Bulk, cores()) };
        let (generation, pool) = (&rebuild.generation, pool(threads)?);
        generation.prepare_for(load)?;
        let mut head = self.store.read()?.position()?;
        let mut indexed = 0;
        loop {
            fail::fail_point!("rebuild-step");
            if rebuild.stop.load(Relaxed) {
                return generation.commit();
            }
            match generation.step(&self.store, head, Help { pool: Some(&pool), ..Help::default() })? {
                Some(count) => {
                    indexed += count;
                    let done = rebuild.done.fetch_add(count as u32, Relaxed) + count as u32;
                    rebuild.total.store(self.store.read()?.counters()?.texts.max(done), Relaxed);
                }
                // So few arrived during the last round that the swap can take the rest.
                None if indexed < BULK_TEXTS => return generation.rest(),
                None => (head, indexed) = (self.store.read()?.position()?, 0),
            }
        }
    }

    fn swap(&self, rebuild: &Rebuild) -> Result<()> {
        fail::fail_point!("rebuild-before-swap");
        let _control = self.control.lock();
        if rebuild.stop.load(Relaxed) {
            return Ok(());
        }
        self.serve(&rebuild.generation, "")?;
        tracing::info!(generation = rebuild.row.number, "the new index serves");
        Ok(())
    }

    /// Brings a generation up to date and serves from it. The caller holds `control`.
    fn serve(&self, generation: &Arc<Generation>, declined: &str) -> Result<()> {
        // Once while writes go on, and once more for the few that came meanwhile.
        self.replay(generation)?;
        let feeding = self.feeding.lock();
        self.replay(generation)?;
        self.store.serve_generation(generation.number, self.has_index() && self.rollback_millis > 0, declined)?;
        fail::fail_point!("rebuild-after-swap");
        let previous = {
            let mut state = self.state.lock();
            state.feed_error = None;
            state.serving.replace(Arc::clone(generation))
        };
        drop(feeding);
        // The swap has happened, so a failure to tidy up must not be reported as its failure.
        if let Err(error) = previous.map_or(Ok(()), |previous| previous.rest()).and_then(|()| self.sweep()) {
            tracing::warn!(%error, "the previous index was not closed cleanly");
        }
        Ok(())
    }

    /// Stops and discards the rebuild under way. It starts again only when asked for, or for other settings.
    pub fn cancel_rebuild(&self) -> Result<bool> {
        let _control = self.control.lock();
        if self.row(GenerationState::Building)?.is_none() {
            return Ok(false);
        }
        if !self.has_index() {
            let message = "there is no other index to serve from, so this rebuild has to finish; wait for it";
            return Err(Error::new(Reason::WrongState, message));
        }
        self.store.decline_generation(&self.settings)?;
        let mut state = self.state.lock();
        if let Some(rebuild) = state.rebuild.take() {
            rebuild.stop.store(true, Relaxed);
        }
        state.rebuild_error = None;
        drop(state);
        self.changed.notify_all();
        self.sweep().map(|()| true)
    }

    /// Serves from the previous generation again, and keeps to it across restarts.
    pub fn roll_back(&self) -> Result<()> {
        let _control = self.control.lock();
        if self.row(GenerationState::Building)?.is_some() {
            let message = "a rebuild is under way; wait for it, or stop it with `corpusd reindex --cancel`";
            return Err(Error::new(Reason::WrongState, message));
        }
        self.sweep()?;
        let Some(previous) = self.row(GenerationState::Retired)? else {
            let message = "no previous index is kept (see index.rollback_hours); restore the earlier settings and run \
                           `corpusd reindex`";
            return Err(Error::new(Reason::WrongState, message));
        };
        self.serve(&self.generation(previous.number)?, &self.settings)?;
        tracing::info!(generation = previous.number, "the previous index serves again");
        Ok(())
    }

    /// Returns once no rebuild is under way, with the error of the last one if it failed.
    pub fn wait_for_rebuild(&self, task: &Task) -> Result<()> {
        let mut state = self.state.lock();
        while state.rebuild.is_some() {
            task.proceed()?;
            self.pause(&mut state);
        }
        state.rebuild_error.clone().map_or(Ok(()), Err)
    }

    /// Stops the rebuild under way so that the next start resumes it.
    pub(super) fn pause_rebuild(&self) {
        let control = self.control.lock();
        let mut state = self.state.lock();
        let Some(rebuild) = &state.rebuild else { return };
        rebuild.stop.store(true, Relaxed);
        drop(control);
        let began = Instant::now();
        while state.rebuild.is_some() && began.elapsed() < PAUSE_LIMIT {
            self.pause(&mut state);
        }
    }
}
