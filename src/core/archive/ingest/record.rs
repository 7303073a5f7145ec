//! Writes what was read from files into the store.

use std::collections::{HashMap, HashSet};

use super::buried::Barred;
use super::plan::Item;
use super::walk::{Refusal, Seen};
use super::{Content, Reread, Scan, Tally};
use crate::archive::index::Indexable;
use crate::archive::store::{
    Changes, Field, FileId, Marks, Problem, Rank, Record, Stamp, Target, Tombstone, name_hash,
};
use crate::error::Result;
use crate::model::{TextId, time};

/// A plain file, or one step through an archive.
pub(super) struct Piece {
    /// The number of its item.
    pub item: usize,
    pub digest: u64,
    pub part: Option<Part>,
    /// The file has been read to its end.
    pub last: bool,
}

pub(super) struct Part {
    pub member: String,
    pub modified: Option<i64>,
    pub holding: Holding,
}

/// What a file or member turned out to hold.
pub(super) enum Holding {
    Document(Box<Content>),
    Refused(Refusal),
    NeedsOcr,
}

pub(super) struct Recorder<'a> {
    scans: &'a [Scan<'a>],
    items: &'a [Item],
    tally: &'a mut Tally,
    /// The archives whose end has not come yet, by the number of their item.
    unfinished: HashMap<usize, Reading>,
    /// The files for the OCR round.
    pub waiting: Vec<Item>,
    /// The count of erasures when the batch before was recorded, or before the scan was planned.
    erasures: u64,
    barred_orders: HashSet<String>,
    /// The tombstones by place, once an erasure has overtaken the scan.
    buried: HashMap<i64, Vec<Tombstone>>,
}

/// A file that is being recorded.
struct Reading {
    file: FileId,
    /// The store has never seen it, so there is nothing to look up.
    new: bool,
    members: HashSet<String>,
    failed: Vec<String>,
    need_ocr: HashSet<String>,
}

impl<'a> Recorder<'a> {
    pub fn new(scans: &'a [Scan], items: &'a [Item], tally: &'a mut Tally, erasures: u64) -> Self {
        let (unfinished, waiting, barred_orders, buried) = Default::default();
        Self { scans, items, tally, unfinished, waiting, erasures, barred_orders, buried }
    }

    /// Gives the words of the stored texts, for the index.
    pub fn record(&mut self, changes: &mut Changes, batch: Vec<Piece>) -> Result<HashMap<TextId, Indexable>> {
        let mut words = HashMap::with_capacity(batch.len());
        changes.defer();
        self.barred_orders = changes.barred_orders()?;
        if std::mem::replace(&mut self.erasures, changes.count_erasures()?) != self.erasures {
            self.buried.clear();
            changes.tombstones()?.into_iter().for_each(|stone| self.buried.entry(stone.place).or_default().push(stone));
        }
        for piece in batch {
            let item = &self.items[piece.item];
            let scan = &self.scans[item.scan];
            let place = || name_hash(scan.absolute(&item.seen.path).as_os_str().as_encoded_bytes());
            let since = Barred::by(
                (!self.buried.is_empty()).then(place).and_then(|at| self.buried.get(&at)).into_iter().flatten(),
            );
            if since.whole {
                continue;
            }
            let piece = Piece { part: piece.part.filter(|part| !since.covers(&part.member)), ..piece };
            let marks = Marks { digest: piece.digest as i64, identity: item.seen.identity };
            // The stamp is stored last, so that a file which a crash interrupted is read again.
            let whole = piece.last && !matches!(piece.part, Some(Part { holding: Holding::NeedsOcr, .. }));
            let (mut reading, stamped) = match self.unfinished.remove(&piece.item) {
                Some(reading) => (reading, false),
                None => {
                    (begin(changes, scan, item, if whole { item.seen.stamp } else { Stamp::UNREAD }, marks)?, whole)
                }
            };
            if let Some(part) = piece.part {
                words.extend(self.keep(changes, scan, item, &mut reading, part)?);
            }
            if !piece.last {
                self.unfinished.insert(piece.item, reading);
                continue;
            }
            if !reading.new && item.only.is_none() {
                note_lost_members(changes, &reading)?;
            }
            if !reading.need_ocr.is_empty() {
                let seen = Seen { path: item.seen.path.clone(), refusal: None, ..item.seen };
                self.waiting.push(Item {
                    scan: item.scan,
                    seen,
                    file: Some(reading.file),
                    only: Some(reading.need_ocr),
                    barred: item.barred.clone(),
                });
            } else if !stamped {
                changes.save_file(reading.file, &item.seen.path, item.seen.stamp, marks)?;
            }
        }
        Ok(words)
    }

    fn keep(
        &mut self,
        changes: &mut Changes,
        scan: &Scan,
        item: &Item,
        reading: &mut Reading,
        part: Part,
    ) -> Result<Option<(TextId, Indexable)>> {
        let Part { member, modified, holding } = part;
        let (file, path) = (reading.file, scan.path_of(&item.seen.path, &member));
        let mut old = None;
        if !reading.new {
            reading.members.insert(member.clone());
            old = changes.records(Target::Member(file, &member))?.pop();
        }
        let order = (old.is_none() && !self.barred_orders.is_empty())
            .then(|| scan.rules.order(&scan.root.path, &item.seen.path, &member));
        let erased_order = order.filter(|order| self.barred_orders.contains(order));
        if let Some(order) = erased_order.as_ref().filter(|_| scan.restore_deleted) {
            changes.allow_order(order)?;
        } else if erased_order.is_some() || item.barred.covers(&member) {
            self.tally.barred(scan, &item.seen.path, &member);
            // A tombstone lets `--restore-deleted` find it, and keeps the name of a plain file out of the store.
            return if item.barred.covers(&member) { Ok(None) } else { changes.bury(file, &member).map(|()| None) };
        }
        let content = match holding {
            Holding::Document(content) => content,
            Holding::NeedsOcr => {
                reading.need_ocr.insert(member);
                return Ok(None);
            }
            // What the file held before stays, and still matches.
            Holding::Refused(Refusal { failed, error }) => {
                reading.failed.extend(failed.then(|| member.clone()));
                let problem = Problem { file, member, path, failed, error, attempted: changes.now };
                self.tally.problem(scan, &item.seen.path, &problem);
                return changes.note_problem(&problem).map(|()| None);
            }
        };
        let mut new = content.storable.record(changes, old.as_ref())?;
        (new.root, new.file, new.member, new.path) = (Some(scan.root.id), Some(file), member, path);
        new.member_missing = false;
        // Touching or copying a file must not make its text younger than the texts that copied it.
        let rewritten = old.as_ref().is_none_or(|old| old.text != new.text && scan.reread != Reread::Everything);
        let date = rewritten.then(|| modified.unwrap_or(item.seen.stamp.modified.div_euclid(1_000_000)));
        if rewritten && new.rank(Field::Date) == Rank::Inferred {
            new.first_date = new.first_date.or(new.metadata.date.as_ref().map(time::to_millis));
        }
        let labelled =
            scan.rules.apply(&scan.root.path, &item.seen.path, &mut new, date, &|order| changes.order(order))?;
        // An order's folder that was moved into another, such as "2023", is still that order's.
        if let Some(old) = old.as_ref().filter(|old| old.path != new.path && new.rank(Field::Order) == Rank::Inferred)
            && new.metadata.order_id != old.metadata.order_id
            && new.path.ends_with(&format!("/{}", old.path))
            && !old.metadata.order_id.is_empty()
        {
            (new.metadata, new.ranks) = (old.metadata.clone(), old.ranks);
            new.set_rank(Field::Order, Rank::Flag);
        }
        if let Some(written) = date {
            super::note_late_text(&mut new, written, changes)?;
        }
        // Where the file has not been saved since, only the reader has changed.
        let is_saved = |old: &&Record| rewritten || item.seen.stamp.modified.div_euclid(1_000_000) > old.updated;
        old.iter().filter(is_saved).try_for_each(|old| super::keep_earlier_version(changes, old, &new))?;
        self.tally.labelled(&new, labelled);
        let text = new.text;
        self.tally.count(changes.save(old.as_ref(), new)?.1);
        Ok(Some((text, content.words)))
    }
}

fn begin(changes: &mut Changes, scan: &Scan, item: &Item, stamp: Stamp, marks: Marks) -> Result<Reading> {
    let (root, path) = (scan.root.id, &item.seen.path);
    let known = match item.file {
        Some(file) if changes.has_file(file, root)? => Some(file),
        _ => changes.moved_file(root, item.seen.stamp, marks)?,
    };
    let file = match known {
        None => changes.add_file(root, path, stamp, marks)?,
        Some(file) => {
            if item.file != Some(file) {
                changes.set_missing(root, file, false)?;
            }
            if item.only.is_none() {
                changes.clear_problems(file)?;
            }
            changes.save_file(file, path, stamp, marks)?;
            file
        }
    };
    Ok(Reading { file, new: known.is_none(), members: HashSet::new(), failed: Vec::new(), need_ocr: HashSet::new() })
}

/// Marks as missing what an archive no longer holds, unless the part that held it could not be read.
fn note_lost_members(changes: &mut Changes, reading: &Reading) -> Result<()> {
    for old in changes.records(Target::File(reading.file))? {
        let hidden = |failed: &String| {
            failed.is_empty() || old.member.strip_prefix(failed).is_some_and(|rest| rest.starts_with('/'))
        };
        if !reading.members.contains(&old.member) && !reading.failed.iter().any(hidden) {
            changes.save(Some(&old), Record { member_missing: true, ..old.clone() })?;
        }
    }
    Ok(())
}
