//! Builds a library beside the one that answers, and then puts it in that one's place.
//!
//! One thread cuts the input into batches of records, and all cores read, pack and index each batch. Every commit of
//! the index says how far each input has been read, which is where an interrupted build goes on.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rayon::ThreadPool;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Folder;
use super::folder::absent_as_default;
use super::manifest::{INDEX, Manifest};
use super::texts::{self, Texts};
use crate::api;
use crate::archive::index::{Index, Indexable, Load, Recipe, Writer};
use crate::config::Config;
use crate::error::{Error, Reason, Result};
use crate::extract::Extractor;
use crate::extract::published::{Article, Collection, Record};
use crate::model::{Task, TextId, cores, parallel};

const BATCH_RECORDS: usize = 1_000;
const BATCH_BYTES_A_CORE: usize = 2 << 20;
/// A commit ends a segment of the index, so it waits until the writer's buffer is nearly full. Early ones come sooner.
const WORDS_A_COMMIT: u64 = 48_000_000;
const LONGEST_UNCOMMITTED: Duration = Duration::from_secs(300);

pub struct Build<'a> {
    pub folder: &'a Folder,
    pub config: &'a Config,
    /// Uses one core, for a daemon that also answers checks.
    pub in_background: bool,
    pub task: &'a Task,
    pub observer: &'a dyn Fn(Event),
}

/// What a report calls the library. By default the files say.
#[derive(Default)]
pub struct Labels {
    pub title: Option<String>,
    pub date: Option<i64>,
}

pub enum Event {
    /// An earlier build had got this many texts.
    Resumed(u64),
    /// `done` of `total` parts of the input have given this many texts.
    Advanced {
        texts: u64,
        done: u64,
        total: u64,
    },
    BadRecord(Error),
    /// The input is all read.
    Finishing,
}

/// How far one input has been read.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Part {
    /// Its path, size and time. Progress holds only for the same file.
    input: String,
    records: u64,
    finished: bool,
    texts: u64,
    words: u64,
    text_bytes: u64,
    bad_records: u64,
    title: String,
    /// That of its newest record.
    date: Option<i64>,
}

impl Build<'_> {
    /// Builds it from published files.
    pub fn add(&self, files: &[PathBuf], labels: Labels) -> Result<api::Library> {
        // A wrong name or format among the files should not show only after hours.
        let found = files.iter().map(|file| {
            let found = file.metadata().map_err(|cause| Error::unreadable(file, &cause))?;
            if !found.is_file() {
                let message = "it is no regular file; name each file of the collection, as in FOLDER/*.warc.gz";
                return Err(Error::new(Reason::FileUnreadable, message).about(file.display()));
            }
            Collection::open(file).map(|_| found)
        });
        let found = found.collect::<Result<Vec<_>>>()?;
        let _lock = self.folder.lock()?;
        let mut work =
            Work::resume(self, files.iter().zip(&found).map(|(file, found)| identity(file, found)).collect())?;
        let (extractor, total) = (Extractor::new(&self.config.limits), found.iter().map(fs::Metadata::len).sum());
        let mut before = 0;
        for (number, (file, found)) in files.iter().zip(&found).enumerate() {
            if !work.parts[number].finished {
                work.read(number, file, &extractor, (before, total))?;
            }
            before += found.len();
        }
        let title = work.parts.iter().map(|part| &part.title).find(|title| !title.is_empty());
        let title = labels.title.unwrap_or_else(|| title.unwrap_or(&self.folder.name).clone());
        let with_text = work.parts.iter().zip(&found).filter(|(part, _)| part.texts > 0);
        let dates = with_text.map(|(part, found)| part.date.unwrap_or(found.mtime()));
        let (date, bad_records) = (labels.date.or(dates.max()).unwrap_or(0), work.sum(|part| part.bad_records));
        work.finish(Manifest { title, date, bad_records, ..Manifest::default() })
    }

    /// Builds it again from its own texts.
    pub fn rebuild(&self) -> Result<api::Library> {
        let (_lock, old) = (self.folder.lock()?, self.folder.manifest()?);
        let mut work = Work::resume(self, vec![format!("texts {} {} {}", old.sealed, old.texts, old.text_bytes)])?;
        let mut articles = self.folder.articles(work.parts[0].records)?;
        loop {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while !is_full(batch.len(), bytes)
                && let Some(article) = articles.next().transpose()?
            {
                bytes += article.text.len();
                batch.push(article);
            }
            if batch.is_empty() {
                return work.finish(old);
            }
            work.add(0, batch.len(), batch)?;
            (self.observer)(Event::Advanced { texts: work.texts(), done: work.parts[0].records, total: old.texts });
        }
    }
}

fn identity(file: &Path, found: &fs::Metadata) -> String {
    let path = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    format!("{} {} {}.{}", path.display(), found.len(), found.mtime(), found.mtime_nsec())
}

fn is_full(records: usize, bytes: usize) -> bool {
    records >= BATCH_RECORDS * cores() || bytes >= BATCH_BYTES_A_CORE * cores()
}

/// An unfinished library.
struct Work<'a> {
    build: &'a Build<'a>,
    folder: PathBuf,
    pool: ThreadPool,
    index: Index,
    writer: Writer,
    texts: Texts,
    parts: Vec<Part>,
    committed_words: u64,
    committed_at: Instant,
}

impl<'a> Work<'a> {
    /// Keeps what an earlier build took from the first of these inputs, as far as they are unchanged.
    fn resume(build: &'a Build, inputs: Vec<String>) -> Result<Self> {
        let (folder, recipe) = (build.folder.unfinished(), Recipe::wanted(build.config)?);
        let earlier = Index::checkpoint_in(&folder.join(INDEX)).and_then(|json| serde_json::from_str(&json).ok());
        let mut parts: Vec<Part> = earlier.unwrap_or_default();
        let indexed: u64 = parts.iter().map(|part| part.texts).sum();
        parts.truncate(parts.iter().zip(&inputs).take_while(|(part, input)| part.input == **input).count());
        let kept: u64 = parts.iter().map(|part| part.texts).sum();
        let reopened = (kept > 0).then(|| {
            let index = Index::open(&folder.join(INDEX)).ok().filter(|index| *index.recipe() == recipe)?;
            Some((index, Texts::keep_first(&folder, kept).ok()?))
        });
        let (index, texts, stale) = match reopened.flatten() {
            Some((index, texts)) => {
                (build.observer)(Event::Resumed(kept));
                (index, texts, kept..indexed)
            }
            None => {
                parts.clear();
                let failed = |cause| Error::storage(&folder, &cause);
                absent_as_default(fs::remove_dir_all(&folder)).map_err(failed)?;
                (Index::create(&folder.join(INDEX), recipe)?, Texts::keep_first(&folder, 0).map_err(failed)?, 0..0)
            }
        };
        let writer = index.writer(if build.in_background { Load::Background } else { Load::Bulk })?;
        writer.merge_for_reading();
        stale.for_each(|text| writer.remove(TextId(text)));
        parts.extend(inputs.into_iter().skip(parts.len()).map(|input| Part { input, ..Part::default() }));
        let pool = parallel::pool(if build.in_background { 1 } else { cores() })?;
        let mut work =
            Self { build, folder, pool, index, writer, texts, parts, committed_words: 0, committed_at: Instant::now() };
        work.commit().map(|()| work)
    }

    fn sum(&self, of: impl Fn(&Part) -> u64) -> u64 {
        self.parts.iter().map(of).sum()
    }

    fn texts(&self) -> u64 {
        self.sum(|part| part.texts)
    }

    /// Reads the rest of one file. `before` of `total` bytes are in the files ahead of it.
    fn read(&mut self, part: usize, file: &Path, extractor: &Extractor, (before, total): (u64, u64)) -> Result<()> {
        let (mut collection, known) = (Collection::open(file)?, self.parts[part].records);
        let (sender, batches) = mpsc::sync_channel(1);
        let cut = move || {
            let mut seen = 0;
            loop {
                let (mut records, mut bytes) = (Vec::<Record>::new(), 0);
                while !is_full(records.len(), bytes)
                    && let Some(record) = collection.next_record()?
                {
                    bytes += record.bytes();
                    records.push(record);
                }
                let count = records.len() as u64;
                records.drain(..known.saturating_sub(seen).min(count) as usize);
                seen += count;
                if count == 0 || sender.send((records, collection.bytes_read(), collection.title().to_owned())).is_err()
                {
                    return Ok(());
                }
            }
        };
        let cut: Result<()> = std::thread::scope(|scope| {
            let cutter = std::thread::Builder::new().spawn_scoped(scope, cut).map_err(parallel::no_thread)?;
            for (records, bytes_read, title) in batches {
                self.parts[part].title = title;
                let articles = self.articles(part, file, &records, extractor)?;
                self.add(part, records.len(), articles)?;
                (self.build.observer)(Event::Advanced { texts: self.texts(), done: before + bytes_read, total });
            }
            cutter.join().map_err(|_| Error::new(Reason::Internal, "reading it failed").about(file.display()))
        })?;
        self.parts[part].finished = cut.is_ok();
        // The files ahead of a bad one need not be read again.
        cut.or_else(|error| self.commit().and(Err(error)))
    }

    fn articles(
        &mut self,
        part: usize,
        file: &Path,
        records: &[Record],
        extractor: &Extractor,
    ) -> Result<Vec<Article>> {
        let task = self.build.task;
        let read: Vec<_> =
            self.pool.install(|| records.par_iter().map(|record| record.read(extractor, task)).collect());
        task.proceed()?;
        let (part, mut articles) = (&mut self.parts[part], Vec::new());
        for (read, number) in read.into_iter().zip(part.records + 1..) {
            match read {
                Ok(article) => articles.extend(article),
                Err(error) => {
                    part.bad_records += 1;
                    let place = format!("{}, record {number}", file.display());
                    (self.build.observer)(Event::BadRecord(error.about(place)));
                }
            }
        }
        Ok(articles)
    }

    /// Adds the articles that so many more records of an input gave.
    fn add(&mut self, part: usize, records: usize, mut articles: Vec<Article>) -> Result<()> {
        self.build.task.proceed()?;
        articles.retain(|article| article.text.contains(char::is_alphanumeric));
        let (first, index, writer) = (self.texts(), &self.index, &self.writer);
        let failed = |cause| Error::storage(&self.folder, &cause);
        let own = &mut self.parts[part];
        own.records += records as u64;
        own.texts += articles.len() as u64;
        own.text_bytes += articles.iter().map(|article| article.text.len() as u64).sum::<u64>();
        own.date = own.date.max(articles.iter().filter_map(|article| article.date).max());
        let prepare = |(place, article): (usize, Article)| {
            let packed = texts::pack(&article).map_err(failed)?;
            let text = Indexable::of(&article.into_extracted());
            writer.add(index.entry(TextId(first + place as u64), &text))?;
            Ok((packed, text.words.len() as u64))
        };
        let prepared: Result<(Vec<_>, Vec<_>)> =
            self.pool.install(|| articles.into_par_iter().enumerate().map(prepare).collect());
        let (packed, words) = prepared?;
        own.words += words.iter().sum::<u64>();
        self.texts.append(&packed).map_err(failed)?;
        let uncommitted = self.sum(|part| part.words) - self.committed_words;
        if uncommitted > self.committed_words.min(WORDS_A_COMMIT) || self.committed_at.elapsed() > LONGEST_UNCOMMITTED {
            self.commit()?;
        }
        fail::fail_point!("library-batch");
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.texts.sync().map_err(|cause| Error::storage(&self.folder, &cause))?;
        let begun = self.parts.iter().take_while(|part| part.records > 0 || part.finished);
        self.writer.commit(&serde_json::json!(Vec::from_iter(begun)).to_string())?;
        (self.committed_words, self.committed_at) = (self.sum(|part| part.words), Instant::now());
        Ok(())
    }

    /// `labelled` gives the title, the date and the bad records.
    fn finish(mut self, labelled: Manifest) -> Result<api::Library> {
        let (build, texts) = (self.build, self.texts());
        if texts == 0 {
            let message =
                "the files hold no text, so nothing was changed; a dump needs articles, and a line a \"text\"";
            let _ = fs::remove_dir_all(&self.folder);
            return Err(Error::new(Reason::NoText, message).about(&build.folder.name));
        }
        (build.observer)(Event::Finishing);
        self.commit()?;
        let (words, text_bytes) = (self.sum(|part| part.words), self.sum(|part| part.text_bytes));
        self.writer.finish()?;
        self.index.finish_for_reading()?;
        let schema_version = self.index.recipe().schema_version;
        let manifest = Manifest { texts, words, text_bytes, schema_version, ..labelled }.seal(&self.folder, build.task);
        build.task.proceed()?;
        let about = manifest.map_err(|cause| Error::storage(&self.folder, &cause))?.describe(&build.folder.name);
        build.folder.publish()?;
        Ok(api::Library { state: api::LibraryState::Ready.into(), ..about })
    }
}
