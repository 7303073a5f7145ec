//! Keeps the index in step with the store, and replaces it by new generations.
//!
//! Every generation follows the store's log from a checkpoint of its own. That one mechanism serves
//! an add, the replay after a crash, a rebuild, its resumption, and a rollback.
//!
//! Locks are taken in the order `erasing`, `control`, `feeding`, a generation's own, the store's.
//! `state` is only ever held for a moment.

mod generation;
mod node;
mod rebuild;
mod upkeep;
mod verify;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use generation::Help;
use generation::{Generation, WHEN_READY, diverged};
use parking_lot::{Condvar, Mutex, MutexGuard};
use rebuild::Rebuild;

use crate::api;
use crate::archive::index::{Index, Load, Recipe, Snapshot};
use crate::archive::store::{GenerationRow, GenerationState, Lineage, Store, StoreReader};
use crate::config::Config;
use crate::error::{Error, Reason, Result};
use crate::model::parallel::pool;
use crate::model::{cores, time};

/// The folder of the generations, in the data folder.
pub const FOLDER: &str = "index";
/// From this many texts at once, threads and a larger writer repay their start.
pub const BULK_TEXTS: usize = 200;

pub struct Indexer {
    store: Arc<Store>,
    folder: PathBuf,
    wanted: Recipe,
    /// The settings behind `wanted`, as the store notes them when an operator declines a rebuild.
    settings: String,
    rollback_millis: i64,
    erasing: Mutex<()>,
    /// Held while the set of generations changes.
    control: Mutex<()>,
    /// Held while the serving generation is fed, so that a swap cannot pass a write.
    feeding: Mutex<()>,
    state: Mutex<State>,
    /// Signals changes of `state`.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// One value for each folder, since a folder can have only one writer.
    open: BTreeMap<u32, Arc<Generation>>,
    serving: Option<Arc<Generation>>,
    rebuild: Option<Arc<Rebuild>>,
    rebuild_error: Option<Error>,
    /// Why the serving generation lags behind the store.
    feed_error: Option<Error>,
    last_used: Option<Instant>,
    /// For a node that reports in: until when the last word from the database counts as fresh.
    in_touch_until: Option<Instant>,
    upkeep_due: bool,
    closed: bool,
}

impl Indexer {
    /// Opens the serving generation, replays what it lacks, and starts or resumes a rebuild if one is needed.
    pub fn open(data: &Path, store: Arc<Store>, config: &Config) -> Result<Arc<Self>> {
        let wanted = Recipe::wanted(config)?;
        let version = wanted.schema_version;
        let indexer = Arc::new(Self {
            store,
            folder: data.join(FOLDER),
            wanted,
            settings: format!("{version} {} {}", config.matching.shortest_run, config.matching.guaranteed_run),
            rollback_millis: i64::from(config.index.rollback_hours) * 3_600_000,
            erasing: Mutex::default(),
            control: Mutex::default(),
            feeding: Mutex::default(),
            state: Mutex::default(),
            changed: Condvar::new(),
        });
        indexer.notice_loss()?;
        let reason = indexer.open_serving()?;
        let mut unfinished = indexer.row(GenerationState::Building)?;
        let outdated = |row: &mut GenerationRow| {
            indexer.generation(row.number).is_ok_and(|generation| *generation.index.recipe() != indexer.wanted)
        };
        if let Some(row) = unfinished.take_if(outdated) {
            indexer.store.forget_generation(row.number)?;
        }
        indexer.sweep()?;
        if let Some(reason) = reason.or_else(|| unfinished.map(|row| row.reason))
            && let Err(error) = indexer.start_rebuild(&reason)
        {
            // A full disk must not keep the old generation from serving.
            indexer.state.lock().rebuild_error = Some(error);
        }
        if let Some(lease) = indexer.store.lease_time() {
            indexer.join_nodes(data, lease)?;
        }
        indexer.start_upkeep()?;
        Ok(indexer)
    }

    /// Whether a data folder holds any generation.
    pub fn exists(data: &Path) -> bool {
        fs::read_dir(data.join(FOLDER)).is_ok_and(|mut generations| generations.next().is_some())
    }

    /// Looks at every generation's folder, since a store that is behind may not name the newest.
    fn notice_loss(&self) -> Result<()> {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if let Some(at) = Index::checkpoint_in(&entry.path()).and_then(|checkpoint| generation::parse(&checkpoint))
                && self.store.read()?.lineage(at)?.0 == Lineage::Behind
            {
                return self.store.note_loss();
            }
        }
        Ok(())
    }

    /// Gives the reason to rebuild, if there is one.
    fn open_serving(&self) -> Result<Option<String>> {
        let Some(row) = self.row(GenerationState::Serving)? else {
            if self.store.read()?.counters()?.texts > 0 {
                return Ok(Some("there is no index".to_owned()));
            }
            let generation = self.create(self.store.begin_generation("the corpus is new")?.number)?;
            self.store.serve_generation(generation.number, false, "")?;
            self.state.lock().serving = Some(generation);
            return Ok(None);
        };
        let generation = match self.generation(row.number) {
            Ok(generation) => generation,
            Err(error) if error.reason == Reason::IndexUnavailable => {
                tracing::warn!(generation = row.number, %error, "the index cannot be opened");
                // For good: an index that is ahead of its store would look right once the store had grown.
                self.store.forget_finished_generations()?;
                return Ok(Some("the index is missing or damaged".to_owned()));
            }
            Err(error) => return Err(error),
        };
        let difference = generation.index.recipe().difference(&self.wanted);
        self.state.lock().serving = Some(Arc::clone(&generation));
        // A failure here shows in the status, and upkeep tries again.
        let _ = self.replay(&generation).inspect_err(|error| self.state.lock().feed_error = Some(error.clone()));
        Ok(difference.filter(|_| row.declined != self.settings))
    }

    /// Brings a generation up to date, however far behind it is.
    fn replay(&self, generation: &Generation) -> Result<()> {
        let behind = self.store.read()?.count_arrivals(generation.position().text)? as usize;
        let pool = (behind >= BULK_TEXTS).then(|| pool(cores())).transpose()?;
        if pool.is_some() {
            tracing::info!(generation = generation.number, texts = behind, "bringing the index up to date");
            generation.prepare_for(Load::Bulk)?;
        }
        generation.catch_up(&self.store, Help { pool: pool.as_ref(), ..Help::default() })?;
        generation.commit()
    }

    fn has_index(&self) -> bool {
        self.state.lock().serving.is_some()
    }

    /// Whether checks can be answered. It asks nothing of the store.
    pub fn ready(&self) -> bool {
        let state = self.state.lock();
        let in_touch = |until| Instant::now() < until && state.feed_error.is_none();
        state.serving.is_some() && state.in_touch_until.is_none_or(in_touch)
    }

    /// One state of the store, and an index that holds every text which has been acknowledged in it.
    pub fn view(&self) -> Result<(Snapshot, StoreReader)> {
        // In this order: an index that is the newer of the two could have lost a text, and know nothing of its successor.
        let serving = self.serving()?;
        let (visible, snapshot) = (serving.visible(), serving.index.snapshot());
        let reader = self.store.read()?.frozen()?;
        let suffices = |visible, reader: &StoreReader| match reader.lineage(visible)? {
            (Lineage::Own, required) => Ok(visible.text >= required),
            _ => Err(diverged()),
        };
        if suffices(visible, &reader)? {
            return Ok((snapshot, reader));
        }
        drop(reader);
        let mut view = None;
        let caught_up = self.feed(|serving| {
            let reader = Mutex::new(self.store.read()?.frozen()?);
            if !suffices(serving.visible(), &reader.lock())? {
                serving.catch_up(&self.store, Help { frozen: Some(&reader), ..Help::default() })?;
                serving.commit()?;
            }
            view = Some((serving.index.snapshot(), reader.into_inner()));
            Ok(())
        });
        let behind =
            |cause: String| Error::new(Reason::IndexUnavailable, format!("the index cannot catch up: {cause}"));
        caught_up.map_err(|error| behind(error.message))?;
        view.ok_or_else(|| behind("it is being rebuilt; try again".to_owned()).hint(WHEN_READY))
    }

    fn serving(&self) -> Result<Arc<Generation>> {
        let mut state = self.state.lock();
        state.last_used = Some(Instant::now());
        let Some(serving) = state.serving.clone() else {
            let unavailable = |message: &str| Error::new(Reason::IndexUnavailable, message);
            return Err(match (&state.rebuild, &state.rebuild_error) {
                (None, Some(error)) => {
                    unavailable("there is no index, and rebuilding it failed").hint(format!(": {error}"))
                }
                _ => {
                    unavailable("the index is being rebuilt, so nothing can be checked yet; try again").hint(WHEN_READY)
                }
            });
        };
        Ok(serving)
    }

    /// Makes everything in the store searchable. Calls that wait together share one commit.
    pub fn publish(&self, help: Help) -> Result<()> {
        self.feed(|serving| serving.catch_up(&self.store, help).and_then(|()| serving.commit()))?;
        self.state.lock().feed_error = None;
        Ok(())
    }

    /// Indexes a batch of an ingest. It is searchable after a later commit, or after [`Self::publish`].
    pub fn absorb(&self, help: Help) -> Result<()> {
        self.feed(|serving| {
            if help.pool.is_some() {
                serving.prepare_for(Load::Bulk)?;
            }
            serving.catch_up(&self.store, help)
        })
    }

    /// With no generation serving, the rebuild under way picks the changes up.
    fn feed(&self, work: impl FnOnce(&Generation) -> Result<()>) -> Result<()> {
        let feeding = self.feeding.lock();
        let serving = self.state.lock().serving.clone();
        let result = serving.map_or(Ok(()), |serving| work(&serving));
        MutexGuard::unlock_fair(feeding);
        result.inspect_err(|error| {
            self.state.lock().feed_error = Some(error.clone());
            self.request_upkeep();
        })
    }

    /// The state of the index, and what about it needs an operator's attention.
    pub fn status(&self) -> Result<(api::IndexStatus, Vec<String>)> {
        let retired = self.row(GenerationState::Retired)?;
        let state = self.state.lock();
        let recipe = state.serving.as_ref().map(|serving| serving.index.recipe());
        let status = api::IndexStatus {
            ready: state.serving.is_some(),
            generation: state.serving.as_ref().map_or(0, |serving| serving.number),
            schema_version: recipe.map_or(0, |recipe| recipe.schema_version),
            rebuild: state.rebuild.as_ref().map(|rebuild| rebuild.status()),
            rollback_expire_time: retired.map(|row| time::from_millis(row.since + self.rollback_millis)),
            rebuild_error: state.rebuild_error.clone().map(Into::into),
        };
        let stale = recipe.and_then(|recipe| recipe.difference(&self.wanted)).filter(|_| state.rebuild.is_none());
        let warnings = [
            (!status.ready).then(|| "there is no index yet, so checks and searches cannot be answered".to_owned()),
            stale.map(|difference| {
                format!("the index does not follow the settings ({difference}); run `corpusd reindex`")
            }),
            state.rebuild_error.as_ref().map(|error| format!("the last rebuild failed: {error}")),
            state
                .feed_error
                .as_ref()
                .map(|error| format!("the index cannot catch up, so checks may be refused: {error}")),
        ];
        Ok((status, warnings.into_iter().flatten().collect()))
    }

    /// Pauses a rebuild, finishes erasing, and waits for merges.
    pub fn close(&self) {
        if std::mem::replace(&mut self.state.lock().closed, true) {
            return;
        }
        self.changed.notify_all();
        self.pause_rebuild();
        if let Err(error) = self.erase().and(self.feed(Generation::rest)) {
            tracing::warn!(%error, "the index was not closed cleanly; the next start goes on from its last commit");
        }
        let _ = self.store.leave();
    }

    fn row(&self, state: GenerationState) -> Result<Option<GenerationRow>> {
        Ok(self.store.generations()?.into_iter().find(|row| row.state == state))
    }

    fn path_of(&self, number: u32) -> PathBuf {
        self.folder.join(number.to_string())
    }

    /// The caller holds `control`, or is still opening.
    fn generation(&self, number: u32) -> Result<Arc<Generation>> {
        if let Some(generation) = self.state.lock().open.get(&number) {
            return Ok(Arc::clone(generation));
        }
        let generation = Arc::new(Generation::open(&self.path_of(number), number, &self.store)?);
        self.state.lock().open.insert(number, Arc::clone(&generation));
        Ok(generation)
    }

    fn create(&self, number: u32) -> Result<Arc<Generation>> {
        let path = self.path_of(number);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).map_err(|cause| Error::storage(&path, &cause))?;
        let generation = Arc::new(Generation::create(&path, number, self.wanted.clone())?);
        self.state.lock().open.insert(number, Arc::clone(&generation));
        Ok(generation)
    }

    /// Waits for a change of `state`, a tenth of a second at most.
    fn pause(&self, state: &mut MutexGuard<State>) {
        self.changed.wait_for(state, Duration::from_millis(100));
    }
}
