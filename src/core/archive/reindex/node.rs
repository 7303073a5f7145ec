//! What a node on a shared store does besides: it reports in, and follows what the other nodes write.

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::{BULK_TEXTS, Help, Indexer};
use crate::archive::store::{GenerationState, Lineage};
use crate::error::Result;
use crate::model::cores;
use crate::model::parallel::{no_thread, pool};

/// A check that comes sooner catches up by itself.
const FOLLOW_EVERY: Duration = Duration::from_millis(250);
/// How often a node reports in, and how many reports it may miss before it calls itself unhealthy.
const REPORT_EVERY: Duration = Duration::from_millis(500);
const MISSED_REPORTS: u32 = 6;
/// Nodes rebuild one at a time, so that the others keep their whole speed.
const REBUILD_LEASE: &str = "rebuild";

impl Indexer {
    pub(super) fn join_nodes(self: &Arc<Self>, data: &Path, lease: Duration) -> Result<()> {
        let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
        let name = format!("{}:{}", host.trim(), data.display());
        let report = move |indexer: &Arc<Self>| {
            let (asked, serving) = (Instant::now(), indexer.state.lock().serving.clone());
            let outcome =
                indexer.store.report_in(&name, indexer.ready(), serving.map_or(0, |serving| serving.visible().text));
            indexer.state.lock().in_touch_until =
                Some(if outcome.is_ok() { asked + lease.min(REPORT_EVERY * MISSED_REPORTS) } else { asked });
            outcome
        };
        report(self)?;
        self.repeat("report", REPORT_EVERY, report)?;
        let mut erasures = 0;
        self.repeat("follow", FOLLOW_EVERY, move |indexer| indexer.follow(&mut erasures))
    }

    fn repeat(
        self: &Arc<Self>,
        name: &'static str,
        pause: Duration,
        mut step: impl FnMut(&Arc<Self>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let (indexer, mut failing) = (Arc::clone(self), false);
        let run = move || {
            while indexer.changed.wait_while_for(&mut indexer.state.lock(), |state| !state.closed, pause).timed_out() {
                match (step(&indexer), failing) {
                    (Err(error), false) => tracing::warn!(%error, "this node cannot {name}"),
                    (Ok(()), true) => tracing::info!("this node can {name} again"),
                    _ => continue,
                }
                failing = !failing;
            }
        };
        thread::Builder::new().name(name.to_owned()).spawn(run).map(drop).map_err(no_thread)
    }

    fn follow(self: &Arc<Self>, erasures_seen: &mut u64) -> Result<()> {
        let (serving, rebuilding, lagging) = {
            let state = self.state.lock();
            (state.serving.clone(), state.rebuild.is_some(), state.feed_error.is_some())
        };
        let Some(serving) = serving else { return Ok(()) };
        let (at, reader) = (serving.position(), self.store.read()?);
        let (counters, (lineage, _), behind) =
            (reader.counters()?, reader.lineage(at)?, reader.count_arrivals(at.text)?);
        drop(reader);
        // A rebuild holds `control` for as long as its swap takes.
        let Some(control) = self.control.try_lock() else { return Ok(()) };
        let (row, current) = (self.row(GenerationState::Serving)?, self.state.lock().serving.clone());
        if current.is_none_or(|current| current.number != serving.number) {
            return Ok(());
        }
        if lineage != Lineage::Own || row.as_ref().is_none_or(|row| row.number != serving.number) {
            tracing::error!("the database is not the one that the index has followed, so the index will be rebuilt");
            self.state.lock().serving = None;
            self.request_upkeep();
            if lineage == Lineage::Behind {
                self.store.note_loss()?;
            }
            return self.store.forget_finished_generations().and_then(|()| self.sweep());
        }
        drop(control);
        if behind as usize >= BULK_TEXTS {
            self.absorb(Help { pool: Some(&pool(cores())?), ..Help::default() })?;
        }
        if lagging || serving.visible().text < counters.required_text {
            self.publish(Help::default())?;
        }
        if std::mem::replace(erasures_seen, counters.erasures) != counters.erasures {
            self.request_upkeep();
        }
        if rebuilding || counters.reindexes == 0 {
            return Ok(());
        }
        let owed = row.is_some_and(|row| row.reindexes < counters.reindexes);
        if !owed || self.state.lock().rebuild_error.is_some() {
            self.store.release(REBUILD_LEASE)
        } else if self.store.lease(REBUILD_LEASE)? {
            self.start_rebuild("it was asked for").map(drop)
        } else {
            Ok(())
        }
    }

    /// Starts a rebuild here. On a shared store the other nodes then follow, one at a time.
    pub fn reindex(self: &Arc<Self>) -> Result<u32> {
        if self.state.lock().rebuild.is_none() {
            self.store.lease(REBUILD_LEASE)?;
            self.store.ask_for_reindex()?;
        }
        self.start_rebuild("it was asked for")
    }
}
