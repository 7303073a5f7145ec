//! One generation of the index, and how it follows the store's log.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::archive::index::{Index, Indexable, Load, Recipe, Writer};
use crate::archive::store::{Lineage, Mark, Position, Store, StoreReader};
use crate::error::{Error, Reason, Result};
use crate::model::TextId;

/// How many texts are indexed between looks at locks and stop requests: a fraction of a second's work.
const STEP: u32 = 512;
/// A commit cuts a segment, so a bulk load makes few. This also bounds what is replayed after a crash.
const TEXTS_A_COMMIT: usize = 40_000;
/// A slow load still becomes searchable as it goes.
const LONGEST_UNCOMMITTED: Duration = Duration::from_secs(30);

/// Each attempt that fails has waited for every merge, so a second is rare and a third rarer.
const PURGE_ATTEMPTS: usize = 8;
/// A large writer that no load has asked for in this long gives way to a small one, which holds less in memory.
const LOAD_OVER: Duration = Duration::from_secs(20);

/// What spares a generation work while it catches up.
#[derive(Clone, Copy, Default)]
pub struct Help<'a> {
    /// The words of texts that were just stored.
    pub words: Option<&'a HashMap<TextId, Indexable>>,
    /// Without it the calling thread does all the work.
    pub pool: Option<&'a ThreadPool>,
    /// The state of the store to read, in place of the newest.
    pub frozen: Option<&'a Mutex<StoreReader>>,
}

impl Help<'_> {
    fn read<T>(&self, store: &Store, read: impl FnOnce(&StoreReader) -> Result<T>) -> Result<T> {
        match self.frozen {
            Some(reader) => read(&reader.lock()),
            None => read(&store.read()?),
        }
    }
}

pub(super) struct Generation {
    pub number: u32,
    pub index: Index,
    feed: Mutex<Feed>,
    /// How far its snapshots reach.
    visible: Mutex<Position>,
}

struct Feed {
    /// Opened by the first write, so that a command that only reads starts no threads.
    writer: Option<Writer>,
    load: Load,
    load_asked: Instant,
    fed: Position,
    committed: Position,
    uncommitted_texts: usize,
    uncommitted_since: Option<Instant>,
}

impl Generation {
    pub fn create(folder: &Path, number: u32, recipe: Recipe) -> Result<Self> {
        Ok(Self::at(number, Index::create(folder, recipe)?, Position::default()))
    }

    pub fn open(folder: &Path, number: u32, store: &Store) -> Result<Self> {
        let index = Index::open(folder)?;
        let at = index.checkpoint()?.map_or(Some(Position::default()), |checkpoint| parse(&checkpoint));
        match at {
            Some(at) if store.read()?.lineage(at)?.0 == Lineage::Own => Ok(Self::at(number, index, at)),
            _ => Err(diverged()),
        }
    }

    fn at(number: u32, index: Index, at: Position) -> Self {
        let (writer, load, load_asked) = (None, Load::Trickle, Instant::now());
        let feed =
            Feed { writer, load, load_asked, fed: at, committed: at, uncommitted_texts: 0, uncommitted_since: None };
        Self { number, index, feed: Mutex::new(feed), visible: Mutex::new(at) }
    }

    pub fn visible(&self) -> Position {
        *self.visible.lock()
    }

    /// How far it has been fed, committed or not.
    pub fn position(&self) -> Position {
        self.feed.lock().fed
    }

    /// Indexes the next few arrivals up to `head`, and applies all removals. Gives the number indexed, or
    /// `None` when nothing was left to do.
    pub fn step(&self, store: &Store, head: Position, help: Help) -> Result<Option<usize>> {
        self.with_feed(|feed| {
            if feed.fed.text >= head.text && feed.fed.removal >= head.removal && feed.fed.mark >= head.mark {
                return Ok(None);
            }
            let arrivals = help.read(store, |reader| reader.arrivals(feed.fed, head, STEP))?;
            let writer = feed.writer(&self.index)?;
            let add = |&id: &TextId| match help.words.and_then(|words| words.get(&id)) {
                Some(words) => writer.add(self.index.entry(id, words)),
                None => {
                    // A text that is gone by now has its removal later in the log.
                    let text = help.read(store, |reader| reader.text(id))?;
                    text.map_or(Ok(()), |text| writer.add(self.index.entry(id, &Indexable::of(&text))))
                }
            };
            match help.pool {
                Some(pool) => pool.install(|| arrivals.par_iter().try_for_each(add))?,
                None => arrivals.iter().try_for_each(add)?,
            }
            let reached = arrivals.last().filter(|_| arrivals.len() == STEP as usize).map_or(head.text, |last| last.0);
            help.read(store, |reader| feed.remove(&self.index, reader, head))?;
            feed.fed.text = feed.fed.text.max(reached);
            feed.uncommitted_texts += arrivals.len();
            let waiting = feed.uncommitted_since.get_or_insert_with(Instant::now).elapsed();
            if feed.uncommitted_texts >= TEXTS_A_COMMIT || waiting >= LONGEST_UNCOMMITTED {
                feed.commit(&self.index)?;
            }
            Ok(Some(arrivals.len()))
        })
    }

    /// Feeds it everything that the store holds now.
    pub fn catch_up(&self, store: &Store, help: Help) -> Result<()> {
        let head = help.read(store, StoreReader::position)?;
        while self.step(store, head, help)?.is_some() {}
        Ok(())
    }

    /// Makes what was fed durable and searchable.
    pub fn commit(&self) -> Result<()> {
        self.with_feed(|feed| feed.commit(&self.index))
    }

    /// Rewrites the files that still hold removed texts.
    pub fn purge(&self, store: &Store) -> Result<()> {
        self.with_feed(|feed| {
            let reader = store.read()?;
            feed.remove(&self.index, &reader, reader.position()?)?;
            drop(reader);
            feed.commit(&self.index)?;
            for _ in 0..PURGE_ATTEMPTS {
                if feed.writer(&self.index)?.purge().is_ok() {
                    break;
                }
                // A merge that was under way has the segment, so wait for it. Any other failure shows below.
                feed.rest(&self.index)?;
            }
            // The old files can go only once the snapshot has let go of them.
            self.index.reload()?;
            feed.writer(&self.index)?.purge()
        })
    }

    /// Sizes the writer for a load. The calling thread starts its threads, which take on its priority.
    pub fn prepare_for(&self, load: Load) -> Result<()> {
        self.with_feed(|feed| {
            if feed.load != load {
                feed.rest(&self.index)?;
                feed.load = load;
            }
            feed.load_asked = Instant::now();
            feed.writer(&self.index).map(drop)
        })
    }

    /// Commits, waits for merges and closes the writer.
    pub fn rest(&self) -> Result<()> {
        self.with_feed(|feed| {
            feed.load = Load::Trickle;
            feed.rest(&self.index)
        })
    }

    pub fn rest_after_load(&self) -> Result<()> {
        let feed = self.feed.lock();
        let over = feed.load != Load::Trickle && feed.load_asked.elapsed() > LOAD_OVER;
        drop(feed);
        if over { self.rest() } else { Ok(()) }
    }

    /// After a failure nobody knows what the writer holds, so feeding starts again from the last commit.
    fn with_feed<T>(&self, work: impl FnOnce(&mut Feed) -> Result<T>) -> Result<T> {
        let mut feed = self.feed.lock();
        let result = work(&mut feed);
        if result.is_err() {
            feed.writer = None;
            let on_disk = self.index.checkpoint().ok().flatten().and_then(|checkpoint| parse(&checkpoint));
            feed.committed = on_disk.unwrap_or(feed.committed);
            (feed.fed, feed.uncommitted_texts, feed.uncommitted_since) = (feed.committed, 0, None);
            if self.index.reload().is_err() {
                return result;
            }
        }
        *self.visible.lock() = feed.committed;
        result
    }
}

impl Feed {
    fn writer(&mut self, index: &Index) -> Result<&mut Writer> {
        let writer = self.writer.take().map_or_else(|| index.writer(self.load), Ok)?;
        Ok(self.writer.insert(writer))
    }

    /// Also takes on the mark of `head`, which must not hide that the store has gone another way since the last one.
    fn remove(&mut self, index: &Index, store: &StoreReader, head: Position) -> Result<()> {
        if store.lineage(self.fed)?.0 != Lineage::Own {
            return Err(diverged());
        }
        for id in store.removals(self.fed, head)? {
            self.writer(index)?.remove(id);
        }
        (self.fed.removal, self.fed.mark) = (self.fed.removal.max(head.removal), self.fed.mark.max(head.mark));
        Ok(())
    }

    fn commit(&mut self, index: &Index) -> Result<()> {
        if self.fed == self.committed {
            return Ok(());
        }
        fail::fail_point!("index-before-commit");
        let Position { text, removal, mark: Mark { sequence, corpus, random } } = self.fed;
        let checkpoint = format!("{text} {removal} {sequence} {corpus} {random}");
        self.writer(index)?.commit(&checkpoint)?;
        (self.committed, self.uncommitted_texts, self.uncommitted_since) = (self.fed, 0, None);
        index.reload()
    }

    fn rest(&mut self, index: &Index) -> Result<()> {
        self.commit(index)?;
        self.writer.take().map_or(Ok(()), |writer| writer.finish().and_then(|()| index.reload()))
    }
}

/// An index that release 1.0.0 last wrote has no mark.
pub(super) fn parse(checkpoint: &str) -> Option<Position> {
    let numbers: Vec<i64> = checkpoint.split(' ').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let (&[text, removal], rest) = numbers.split_first_chunk()?;
    let mark = rest.first_chunk().map(|&[sequence, corpus, random]| Mark { sequence: sequence as u64, corpus, random });
    Some(Position { text: text as u64, removal: removal as u64, mark: mark.unwrap_or_default() })
}

/// The hint after "try again".
pub(super) const WHEN_READY: &str = " when `corpusd status` shows it ready";

pub(super) fn diverged() -> Error {
    let message = "the index was built from another state of the store, and is being rebuilt; try again";
    Error::new(Reason::IndexUnavailable, message).hint(WHEN_READY)
}
