//! Writes what was read from files into the store.

use std::collections::{HashMap, HashSet};

use super::plan::Item;
use super::walk::{Refusal, Seen};
use super::{Content, Reread, Scan, Tally};
use crate::archive::store::{Changes, FileId, Marks, Problem, Record, Stamp, Target};
use crate::error::Result;
use crate::matching::text::Words;
use crate::model::TextId;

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
    pub fn new(scans: &'a [Scan], items: &'a [Item], tally: &'a mut Tally) -> Self {
        Self { scans, items, tally, unfinished: HashMap::new(), waiting: Vec::new() }
    }

    /// Gives the words of the stored texts, for the index.
    pub fn record(&mut self, changes: &mut Changes, batch: Vec<Piece>) -> Result<HashMap<TextId, Words>> {
        let mut words = HashMap::with_capacity(batch.len());
        for piece in batch {
            let item = &self.items[piece.item];
            let scan = &self.scans[item.scan];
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
    ) -> Result<Option<(TextId, Words)>> {
        let Part { member, modified, holding } = part;
        let (file, path) = (reading.file, scan.path_of(&item.seen.path, &member));
        let mut old = None;
        if !reading.new {
            reading.members.insert(member.clone());
            if let Some(deletion) = changes.deletion(file, &member)? {
                self.tally.problem(scan, &item.seen.path, &Problem { path, ..deletion });
                return Ok(None);
            }
            old = changes.records(Target::Member(file, &member))?.pop();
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
        let mut new = content.record(changes, old.as_ref())?;
        (new.root, new.file, new.member, new.path) = (Some(scan.root.id), Some(file), member, path);
        new.member_missing = false;
        // Touching or copying a file must not make its text younger than the texts that copied it.
        let rewritten = old.as_ref().is_none_or(|old| old.text != new.text && scan.reread != Reread::Everything);
        let date = rewritten.then(|| modified.unwrap_or(item.seen.stamp.modified.div_euclid(1_000_000)));
        scan.rules.apply(&scan.root.path, &item.seen.path, &mut new, date, self.tally);
        let text = new.text;
        self.tally.count(changes.save(old.as_ref(), new)?.1);
        Ok(Some((text, content.words)))
    }
}

fn begin(changes: &mut Changes, scan: &Scan, item: &Item, stamp: Stamp, marks: Marks) -> Result<Reading> {
    let (root, path) = (scan.root.id, &item.seen.path);
    let known = match item.file {
        Some(file) => Some(file),
        None => changes.moved_file(root, item.seen.stamp, marks)?,
    };
    let file = match known {
        None => changes.add_file(root, path, stamp, marks)?,
        Some(file) => {
            if item.file.is_none() {
                changes.set_missing(root, file, false)?;
            }
            if item.only.is_none() {
                changes.clear_problems(file, scan.restore_deleted)?;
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
