//! Compares a root with what the store knows of it, and settles everything that needs no reading.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::buried::Barred;
use super::rules::Facts;
use super::walk::Seen;
use super::{Ingester, Reread, Scan, Tally};
use crate::api::Change;
use crate::archive::store::{FileId, FileRow, Problem, Record, Stamp, StoreReader, Target};
use crate::error::{Reason, Result};

/// Keeps each transaction short enough for a single add to get through.
const FILES_A_TRANSACTION: usize = 4000;

/// A file to read.
pub(super) struct Item {
    /// The number of its scan.
    pub scan: usize,
    pub seen: Seen,
    pub file: Option<FileId>,
    /// In the OCR round: the members that waited for it.
    pub only: Option<HashSet<String>>,
    pub barred: Barred,
}

/// A change that follows from the listing alone.
enum Note {
    Gone(FileId),
    Back(FileId),
    Relabel(FileId, PathBuf),
}

impl Ingester<'_> {
    pub(super) fn plan(&self, number: usize, scan: &mut Scan, items: &mut Vec<Item>, tally: &mut Tally) -> Result<()> {
        let mut seen = Vec::new();
        for scope in &scan.scopes {
            self.walk(scan, scope, &mut seen)?;
        }
        let reader = self.store.read()?.frozen()?;
        scan.root.unavailable = seen.iter().all(|seen| seen.stamp == Stamp::UNREAD)
            && (scan.root.documents > 0 && reader.has_present_files(scan.root.id)?)
            && self.is_gone(&scan.root.path);
        if scan.root.unavailable {
            let root = scan.root.path.display();
            tally.warnings.push(format!(
                "{root} is gone or empty, as after a lost mount; its documents are kept and still match"
            ));
            return Ok(());
        }
        let mut known = HashMap::new();
        for scope in &scan.scopes {
            known.extend(reader.files(scan.root.id, scope)?.into_iter().map(|row| (row.path.clone(), row)));
        }
        // Nothing is known about what lies in a folder that cannot be listed.
        let unlisted: HashSet<PathBuf> =
            seen.iter().filter(|seen| seen.stamp == Stamp::UNREAD).map(|seen| seen.path.clone()).collect();
        let (buried, barred_orders) = (self.buried(scan, &seen, &known)?, reader.barred_orders()?);
        let mut notes = Vec::new();
        for (at, seen) in seen.into_iter().enumerate() {
            self.task.proceed()?;
            let restored = scan.restore_deleted && buried.contains_key(&at);
            let barred = Barred::by(buried.get(&at).filter(|_| !restored).into_iter().flatten());
            let is_new = !known.contains_key(&seen.path) && !scan.restore_deleted && !barred_orders.is_empty();
            if barred.whole || (is_new && barred_orders.contains(&scan.rules.order(&scan.root.path, &seen.path, ""))) {
                tally.barred(scan, &seen.path, "");
                continue;
            }
            let row = known.remove(&seen.path);
            notes.extend(row.as_ref().filter(|row| row.missing).map(|row| Note::Back(row.id)));
            let settled = match &row {
                Some(row) if row.stamp == seen.stamp && seen.stamp != Stamp::UNREAD && !restored => {
                    settle(&reader, scan, row, &mut notes, tally)?
                }
                _ => false,
            };
            if settled {
                (0..barred.members()).for_each(|_| tally.barred(scan, &seen.path, ""));
            } else {
                items.push(Item { scan: number, seen, file: row.map(|row| row.id), only: None, barred });
            }
        }
        drop(reader);
        let gone =
            known.values().filter(|row| !row.missing && !row.path.ancestors().any(|above| unlisted.contains(above)));
        notes.extend(gone.map(|row| Note::Gone(row.id)));
        notes.chunks(FILES_A_TRANSACTION).try_for_each(|notes| self.apply(scan, notes))
    }

    fn apply(&self, scan: &Scan, notes: &[Note]) -> Result<()> {
        self.task.proceed()?;
        self.store.change(self.task, |changes| {
            for note in notes {
                match note {
                    Note::Gone(file) => changes.set_missing(scan.root.id, *file, true)?,
                    Note::Back(file) => changes.set_missing(scan.root.id, *file, false)?,
                    Note::Relabel(file, path) => {
                        for old in changes.records(Target::File(*file))? {
                            let new =
                                relabelled(scan, path, &old, &|order| changes.order(order), &mut Tally::default())?;
                            changes.save(Some(&old), new)?;
                        }
                    }
                }
            }
            Ok(())
        })
    }
}

/// Counts an unchanged file as it stands in the store. False if it has to be read all the same.
fn settle(reader: &StoreReader, scan: &Scan, row: &FileRow, notes: &mut Vec<Note>, tally: &mut Tally) -> Result<bool> {
    let problems = reader.problems(row.id)?;
    let mendable = |problem: &Problem| {
        matches!(problem.error.reason, Reason::ToolMissing | Reason::FileUnreadable)
            || (problem.error.reason == Reason::TooLarge && problem.member.is_empty())
    };
    let is_due = match scan.reread {
        Reread::Nothing => false,
        Reread::Mendable => problems.iter().any(mendable),
        Reread::Failed => !problems.is_empty(),
        Reread::Everything => true,
    };
    if is_due {
        return Ok(false);
    }
    let mut stale = false;
    for old in reader.records(Target::File(row.id))? {
        let new = relabelled(scan, &row.path, &old, &|order| reader.order(order), tally)?;
        stale |= new != old;
        if !old.member_missing && !problems.iter().any(|problem| problem.member == old.member) {
            tally.count(if new.metadata == old.metadata { Change::Unchanged } else { Change::Updated });
        }
    }
    notes.extend(stale.then(|| Note::Relabel(row.id, row.path.clone())));
    for problem in &problems {
        tally.problem(scan, &row.path, problem);
    }
    Ok(true)
}

fn relabelled(scan: &Scan, file: &Path, old: &Record, facts: Facts, tally: &mut Tally) -> Result<Record> {
    let mut new = old.clone();
    let labelled = scan.rules.apply(&scan.root.path, file, &mut new, None, facts)?;
    tally.labelled(&new, labelled);
    Ok(new)
}
