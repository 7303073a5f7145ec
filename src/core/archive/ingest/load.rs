//! Reads files on every core, while the calling thread stores and indexes what they give.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use xxhash_rust::xxh3::xxh3_64;

use super::plan::Item;
use super::queue::{Producer, Queue};
use super::record::{Holding, Part, Piece, Recorder};
use super::walk::Refusal;
use super::{Content, Ingester, Scan, Tally, distinct_name};
use crate::archive::reindex::{BULK_TEXTS, Help};
use crate::error::{Error, Reason, Result};
use crate::extract::{Ocr, Outcome};
use crate::model::cores;
use crate::model::parallel::pool;

/// What a piece takes in memory and in the store besides its text.
const PIECE_BYTES: usize = 1024;

impl Ingester<'_> {
    /// Scans wait until everything else is stored and searchable.
    pub(super) fn load(&self, scans: &[Scan], items: Vec<Item>, erasures: u64, tally: &mut Tally) -> Result<()> {
        let waiting = self.round(scans, &items, Ocr::Later, erasures, tally)?;
        self.round(scans, &waiting, Ocr::Now, erasures, tally).map(drop)
    }

    /// Gives the files that wait for OCR.
    fn round(&self, scans: &[Scan], items: &[Item], ocr: Ocr, erasures: u64, tally: &mut Tally) -> Result<Vec<Item>> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let stage = if ocr == Ocr::Now { "reading scans" } else { "reading files" };
        let (queue, next) = (Queue::new(), AtomicUsize::new(0));
        let mut recorder = Recorder::new(scans, items, tally, erasures);
        let loaded = thread::scope(|scope| {
            let batches = queue.consumer();
            for _ in 0..cores().min(items.len()) {
                let (producer, next) = (queue.producer(), &next);
                scope.spawn(move || {
                    let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    // Only the task, or a failure of the storing thread, ends a reader early. Both show below.
                    let _ = numbers
                        .map_while(|number| Some((number, items.get(number)?)))
                        .try_for_each(|(number, item)| self.read(&scans[item.scan], number, item, ocr, &producer));
                });
            }
            let (mut done, mut bulk) = (0, None);
            self.report(stage, done, items.len());
            for mut batch in batches {
                // Ids then follow the order of the paths, whichever thread was faster.
                batch.sort_by_key(|piece: &Piece| piece.item);
                done += batch.iter().filter(|piece| piece.last).count();
                let words = self.store.change(self.task, |changes| recorder.record(changes, batch))?;
                fail::fail_point!("ingest-after-batch");
                if bulk.is_none() && (words.len() >= BULK_TEXTS || items.len() >= 10 * BULK_TEXTS) {
                    bulk = Some(pool(cores())?);
                }
                self.indexer.absorb(Help { words: Some(&words), pool: bulk.as_ref(), frozen: None })?;
                self.report(stage, done, items.len());
            }
            self.task.proceed()
        });
        // What was stored before a failure has to match too.
        let published = self.indexer.publish(Help::default());
        let published = self.store.require_all().and(published);
        loaded.and(published).map(|()| recorder.waiting)
    }

    fn read(&self, scan: &Scan, number: usize, item: &Item, ocr: Ocr, producer: &Producer<Piece>) -> Result<()> {
        self.task.proceed()?;
        let send = |digest, part: Option<Part>, last| {
            let bytes = match &part {
                Some(Part { holding: Holding::Document(content), .. }) => content.bytes,
                _ => 0,
            };
            let taken = producer.push(Piece { item: number, digest, part, last }, bytes + PIECE_BYTES);
            taken.then_some(()).ok_or_else(|| Error::new(Reason::Cancelled, "the ingest has stopped"))
        };
        let path = scan.absolute(&item.seen.path);
        let loaded = match &item.seen.refusal {
            Some(refusal) => Err(refusal.clone()),
            None => self.extractor.load(&path).map_err(|mut error| {
                // A problem is listed with its path, so its message does not repeat it.
                let named = format!("{}: ", path.display());
                error.message = error.message.strip_prefix(&named).unwrap_or(&error.message).to_owned();
                Refusal { failed: true, error }
            }),
        };
        let bytes = match loaded {
            Ok(bytes) => bytes,
            Err(refusal) => {
                return send(
                    0,
                    Some(Part { member: String::new(), modified: None, holding: Holding::Refused(refusal) }),
                    true,
                );
            }
        };
        let digest = xxh3_64(&bytes);
        // A part is held back until the next one comes, so that a plain file is a single piece.
        let (mut held, mut names) = (None, HashSet::new());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.extractor.read(&name, &bytes, ocr, self.task, &mut |member| {
            let name = distinct_name(member.path, &mut names);
            if item.only.as_ref().is_some_and(|only| !only.contains(&name)) {
                return Ok(());
            }
            let holding = match member.outcome {
                Outcome::Read(extracted) => Content::new(extracted).map_or_else(
                    |error| Holding::Refused(Refusal { failed: true, error }),
                    |content| Holding::Document(content.into()),
                ),
                Outcome::NeedsOcr => Holding::NeedsOcr,
                Outcome::Skipped(error) => Holding::Refused(Refusal { failed: false, error }),
                Outcome::Failed(error) => Holding::Refused(Refusal { failed: true, error }),
            };
            let previous = held.replace(Part { member: name, modified: member.modified, holding });
            previous.map_or(Ok(()), |part| send(digest, Some(part), false))
        })?;
        send(digest, held, true)
    }
}
