//! Erases all that belongs to a document, a key, an order, an author or a customer.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::unread::with_orders;
use crate::api::Action;
use crate::archive::store::{Changes, Deed, DocumentId, Erased, Owner, Record, Target};
use crate::config::IngestSettings;
use crate::error::{Error, Reason, Result};

/// The node that stored a document and the one that erased it may differ by this much on the time.
const CLOCK_SKEW_MILLIS: i64 = 60_000;

#[derive(Default)]
pub struct Receipt {
    pub documents: Vec<String>,
    /// How many of them have a file on disk.
    pub files: u32,
    pub jobs: u32,
    pub orders: BTreeSet<String>,
    /// What was named and has never been known.
    pub unknown: Vec<Erased>,
}

/// Each target comes with the time to record for it.
pub fn erase(changes: &mut Changes, targets: &[(Erased, i64)], settings: &IngestSettings) -> Result<Receipt> {
    run(Eraser { changes, receipt: Receipt::default(), unread: None, settings, repeats: false }, targets)
}

/// Does again what a store has lost of its erasures, sparing the documents that it has been given since.
pub fn erase_again(changes: &mut Changes, owed: &[(Erased, i64)], settings: &IngestSettings) -> Result<Receipt> {
    let receipt = run(Eraser { changes, receipt: Receipt::default(), unread: None, settings, repeats: true }, owed)?;
    // An order that the store has never known is still barred.
    owed.iter().try_for_each(|(erased, time)| changes.note_erasure(erased, *time)).map(|()| receipt)
}

fn run(mut eraser: Eraser, targets: &[(Erased, i64)]) -> Result<Receipt> {
    for (target, time) in targets {
        if !eraser.erase(target, *time)? {
            eraser.receipt.unknown.push(target.clone());
        }
    }
    eraser.receipt.orders.remove("");
    Ok(eraser.receipt)
}

impl Receipt {
    /// A mistyped id must not pass for an erasure.
    pub fn all_known(self) -> Result<Self> {
        let Some((kind, id)) = self.unknown.first().map(Erased::parts) else { return Ok(self) };
        Err(Error::new(
            Reason::NotFound,
            format!("no {kind} {id:?} was ever known, so nothing was deleted; check the spelling"),
        ))
    }
}

type Unread = HashMap<String, Vec<(crate::archive::store::FileId, String)>>;

struct Eraser<'a, 'b> {
    changes: &'a mut Changes<'b>,
    receipt: Receipt,
    /// The files and members that could not be read, by the order that their paths give.
    unread: Option<Unread>,
    settings: &'a IngestSettings,
    repeats: bool,
}

impl Eraser<'_, '_> {
    /// False if nothing was ever known of it.
    fn erase(&mut self, target: &Erased, time: i64) -> Result<bool> {
        let mut known = self.changes.was_erased(target)?;
        let (targets, owner) = match target {
            Erased::Document(id) => (Vec::from_iter(DocumentId::parse(id).map(Target::Id)), None),
            Erased::Key(key) => (vec![Target::Key(key), Target::MembersOfKey(key)], None),
            Erased::Order(order) => (vec![Target::Order(order)], Some(Owner::Order)),
            Erased::Author(author) => {
                known |= self.changes.forget_author(author)?;
                (vec![Target::Author(author)], Some(Owner::Author))
            }
            Erased::Customer(customer) => {
                for order in self.changes.orders_of_customer(customer)? {
                    known |= self.erase(&Erased::Order(order), time)?;
                }
                (vec![Target::Customer(customer)], Some(Owner::Customer))
            }
        };
        let records =
            targets.into_iter().map(|target| self.changes.records(target)).collect::<Result<Vec<_>>>()?.concat();
        let is_later = |record: &Record| self.repeats && record.created > time.saturating_add(CLOCK_SKEW_MILLIS);
        let records = self.changes.with_versions(records.into_iter().filter(|record| !is_later(record)).collect())?;
        self.changes.erase(&records)?;
        let mut places: Vec<_> =
            records.iter().filter_map(|record| Some((record.file?, record.member.clone()))).collect();
        self.receipt.files += places.len() as u32;
        let (kind, id) = target.parts();
        if let Erased::Order(order) = target {
            places.extend(self.unread()?.remove(order).unwrap_or_default());
            known |= self.changes.forget_order(order)?;
            // The order's own archive goes whole, name and all.
            for file in HashSet::<_>::from_iter(places.iter().map(|(file, _)| *file)) {
                if !self.changes.holds_documents(file)? && self.changes.path_holds(file, order)? {
                    self.changes.bury(file, "")?;
                }
            }
        }
        places.iter().try_for_each(|(file, member)| self.changes.bury(*file, member))?;
        let jobs = owner.map(|owner| self.changes.jobs().erase_all_of(owner, id)).transpose()?.unwrap_or_default();
        known |= !(records.is_empty() && places.is_empty() && jobs.is_empty());
        self.receipt.jobs += jobs.len() as u32;
        self.receipt.orders.extend(records.iter().map(|record| record.metadata.order_id.clone()).chain(jobs));
        self.receipt.documents.extend(records.iter().map(|record| record.id.to_string()));
        if known {
            self.record(target, &records, time)?;
            match owner {
                Some(Owner::Order) => {
                    self.changes.note(Deed { order_id: id.to_owned(), ..Deed::new(Action::Erase) })?
                }
                Some(_) => self.changes.note(Deed { detail: format!("{kind} {id}"), ..Deed::new(Action::Erase) })?,
                None => {}
            }
        }
        Ok(known)
    }

    /// Also by the documents' ids, since a backup may hold them under another key, order or writer.
    fn record(&mut self, target: &Erased, records: &[Record], time: i64) -> Result<()> {
        let by_id = records
            .iter()
            .filter(|_| !matches!(target, Erased::Document(_)))
            .map(|record| Erased::Document(record.id.to_string()));
        by_id.chain([target.clone()]).try_for_each(|erased| self.changes.note_erasure(&erased, time))
    }

    fn unread(&mut self) -> Result<&mut Unread> {
        if self.unread.is_none() {
            let mut unread = Unread::new();
            for (order, placed) in with_orders(self.changes.all_problems()?, &self.changes.roots()?, self.settings)? {
                unread.entry(order).or_default().push((placed.problem.file, placed.problem.member));
            }
            self.unread = Some(unread);
        }
        Ok(self.unread.get_or_insert_default())
    }
}
