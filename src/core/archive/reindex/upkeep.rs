//! Background chores: erasing deleted text from files, dropping old generations, and noticing damage.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::{Generation, Help, Indexer};
use crate::archive::store::GenerationState;
use crate::error::{Reason, Result};
use crate::model::parallel::{no_thread, yield_to_other_work};
use crate::model::time;

/// Deletes come in bursts, and one merge can serve a whole burst.
const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_secs(30);
/// Checksums are read when the daemon has settled, which a short command never does, and then daily.
const FIRST_SCRUB: Duration = Duration::from_secs(25);
const SCRUB_INTERVAL: Duration = Duration::from_secs(24 * 3600);

impl Indexer {
    pub(super) fn start_upkeep(self: &Arc<Self>) -> Result<()> {
        // A crash may have come between a delete and its erasure.
        self.request_upkeep();
        let indexer = Arc::clone(self);
        thread::Builder::new().name("upkeep".to_owned()).spawn(move || indexer.keep_up()).map(drop).map_err(no_thread)
    }

    /// Has the chores done soon.
    pub fn request_upkeep(&self) {
        self.state.lock().upkeep_due = true;
        self.changed.notify_all();
    }

    fn keep_up(self: &Arc<Self>) {
        let mut next_scrub = Instant::now() + FIRST_SCRUB;
        loop {
            let mut state = self.state.lock();
            self.changed.wait_while_for(&mut state, |state| !state.closed && !state.upkeep_due, INTERVAL);
            self.changed.wait_while_for(&mut state, |state| !state.closed, DELAY);
            if state.closed {
                return;
            }
            state.upkeep_due = false;
            let lagging = state.feed_error.is_some();
            drop(state);
            if Instant::now() >= next_scrub {
                next_scrub = Instant::now() + SCRUB_INTERVAL;
                self.scrub();
            }
            if let Err(error) = self.chores(lagging) {
                tracing::warn!(%error, "upkeep of the index failed, and will be tried again");
                let mut state = self.state.lock();
                self.changed.wait_while_for(&mut state, |state| !state.closed, DELAY * 5);
            }
        }
    }

    fn chores(self: &Arc<Self>, lagging: bool) -> Result<()> {
        if lagging {
            self.publish(Help::default())?;
        }
        self.feed(Generation::rest_after_load)?;
        if !self.has_index() {
            self.start_rebuild("the index is missing or damaged")?;
        }
        if !self.erase()? {
            self.request_upkeep();
        }
        let _control = self.control.lock();
        if self.state.lock().closed { Ok(()) } else { self.sweep() }
    }

    /// Stops serving from a generation whose files fail their checksums, since it could miss a match.
    fn scrub(&self) {
        let Some(serving) = self.state.lock().serving.clone() else { return };
        let damaged = || {
            let read = || {
                yield_to_other_work();
                serving.index.verify_files().is_ok_and(|problems| !problems.is_empty())
            };
            thread::scope(|scope| {
                thread::Builder::new().spawn_scoped(scope, read).is_ok_and(|t| t.join().unwrap_or(true))
            })
        };
        // Twice, since a merge can take a file away from under the first reading.
        if damaged() && damaged() {
            tracing::error!(generation = serving.number, "the index is damaged, and will be rebuilt");
            let _control = self.control.lock();
            self.state.lock().serving.take_if(|current| Arc::ptr_eq(current, &serving));
            // Should this fail, the next start finds the damage again.
            let _ = self.store.forget_generation(serving.number);
        }
    }

    /// Takes deleted text out of the store's log and of every generation. False if a reader holds the log.
    pub(super) fn erase(&self) -> Result<bool> {
        let _erasing = self.erasing.lock();
        let erasures = self.store.read()?.counters()?.erasures;
        let mut rows = self.store.generations()?;
        rows.retain(|row| row.erasures < erasures);
        if rows.is_empty() {
            return Ok(true);
        }
        if !self.store.empty_log()? {
            return Ok(false);
        }
        for row in rows {
            let control = self.control.lock();
            match self.generation(row.number) {
                Ok(generation) => {
                    drop(control);
                    // A purge applies the newest removals, which must not pass a view that is being taken.
                    let feeding = (row.state == GenerationState::Serving).then(|| self.feeding.lock());
                    generation.purge(&self.store)?;
                    drop(feeding);
                    if row.state == GenerationState::Retired {
                        generation.rest()?;
                    }
                    self.store.note_purged(row.number, erasures)?;
                }
                // What cannot be opened cannot be purged, and is of no use.
                Err(error) if error.reason == Reason::IndexUnavailable => {
                    self.store.forget_generation(row.number).and_then(|()| self.sweep())?;
                }
                Err(error) => return Err(error),
            }
        }
        tracing::info!("deleted text has been erased from the index");
        Ok(true)
    }

    /// Drops the previous generation when its time is up, and every folder that the store does not name.
    pub(super) fn sweep(&self) -> Result<()> {
        let mut rows = self.store.generations()?;
        let now = time::now_millis();
        for expired in
            rows.extract_if(.., |row| row.state == GenerationState::Retired && row.since + self.rollback_millis <= now)
        {
            self.store.forget_generation(expired.number)?;
        }
        let named = |number: u32| rows.iter().any(|row| row.number == number);
        // Dropped outside the lock, since dropping a generation waits for its writer.
        let dropped: Vec<_> = self.state.lock().open.extract_if(.., |&number, _| !named(number)).collect();
        drop(dropped);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().and_then(|name| name.parse().ok()).is_some_and(|number| !named(number)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(())
    }
}
