//! One transaction's changes to documents, with the counters that let a status be read at once.

use std::collections::BTreeMap;

use rusqlite::{Transaction, params};

use super::{
    DocumentId, JobWriter, Problem, Record, RootId, Store, StoreReader, Target, blobs, damaged, documents, execute,
    first, value,
};
use crate::api::Change;
use crate::error::Result;
use crate::model::time;

pub struct Changes<'a> {
    pub(super) connection: &'a Transaction<'a>,
    pub now: i64,
    pub(super) texts: i64,
    /// The net change for each root, and under `None` for uploads. Any entry raises the sequence number.
    pub(super) documents: BTreeMap<Option<RootId>, i64>,
    erased: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Counters {
    pub erasures: u64,
    pub documents: u32,
    pub texts: u32,
}

impl Store {
    /// Runs `work` in a transaction, which is on disk when this returns and is undone by an error.
    pub fn change<T>(&self, work: impl FnOnce(&mut Changes) -> Result<T>) -> Result<T> {
        self.write(|transaction| {
            let now = time::now_millis();
            let mut changes =
                Changes { connection: transaction, now, texts: 0, documents: BTreeMap::new(), erased: false };
            let result = work(&mut changes)?;
            changes.count()?;
            fail::fail_point!("store-before-commit");
            Ok(result)
        })
    }
}

impl Changes<'_> {
    fn count(&self) -> Result<()> {
        if self.documents.is_empty() && !self.erased {
            return Ok(());
        }
        for (root, added) in &self.documents {
            let sql = "UPDATE roots SET documents = documents + ? WHERE id = ?";
            execute(self.connection, sql, params![added, root.map(|root| root.0)])?;
        }
        let sql = "UPDATE counters
                   SET sequence = sequence + 1, erasures = erasures + ?, documents = documents + ?, texts = texts + ?";
        execute(self.connection, sql, params![self.erased, self.documents.values().sum::<i64>(), self.texts])?;
        Ok(())
    }

    pub(super) fn touch(&mut self, root: Option<RootId>, added: i64) {
        *self.documents.entry(root).or_default() += added;
    }

    /// Stores `new` in place of `old`, and erases what only `old` held.
    pub fn save(&mut self, old: Option<&Record>, mut new: Record) -> Result<(DocumentId, Change)> {
        let Some(old) = old else {
            (new.created, new.updated) = (self.now, self.now);
            self.touch(new.root, 1);
            return Ok((documents::insert(self.connection, &new)?, Change::Added));
        };
        (new.id, new.created, new.updated) = (old.id, old.created, old.updated);
        if new == *old {
            return Ok((old.id, Change::Unchanged));
        }
        let visible = new.text != old.text || new.path != old.path || new.metadata != old.metadata;
        if visible {
            new.updated = self.now;
        }
        documents::update(self.connection, &new)?;
        self.touch(new.root, 0);
        self.release_text(old.text)?;
        if let Some(original) = old.original.filter(|&original| Some(original) != new.original) {
            blobs::erase(self.connection, original)?;
        }
        Ok((old.id, if visible { Change::Updated } else { Change::Unchanged }))
    }

    /// Gives a record the bytes that it was read from, so that a better extractor can read them again.
    pub fn keep_original(&mut self, record: &mut Record, bytes: &[u8]) -> Result<()> {
        record.original = Some(blobs::insert(self.connection, &blobs::compress(bytes)?)?);
        Ok(())
    }

    /// Erases documents, with their texts and their traces in stored reports.
    ///
    /// With `bar_return`, scans pass over their files from now on.
    pub fn erase(&mut self, records: &[Record], bar_return: bool) -> Result<()> {
        for record in records {
            execute(self.connection, "DELETE FROM documents WHERE id = ?", [record.id.0])?;
            self.touch(record.root, -1);
            self.release_text(record.text)?;
            if let Some(original) = record.original {
                blobs::erase(self.connection, original)?;
            }
            if let Some(file) = record.file.filter(|_| bar_return) {
                self.note_problem(&Problem::deleted(file, record))?;
            }
        }
        if records.is_empty() {
            return Ok(());
        }
        self.erased = true;
        let ids: Vec<String> = records.iter().map(|record| record.id.to_string()).collect();
        JobWriter::new(self.connection).erase_documents(&ids)
    }

    /// Erases the jobs of an order or author, which hold submissions that were never stored as documents.
    pub fn erase_jobs(&mut self, target: Target) -> Result<()> {
        self.erased |= matches!(target, Target::Order(_) | Target::Author(_));
        match target {
            Target::Order(order) => JobWriter::new(self.connection).erase_order(order),
            Target::Author(author) => JobWriter::new(self.connection).erase_author(author),
            _ => Ok(()),
        }
    }
}

impl StoreReader {
    /// The number of the last change to a document.
    pub fn sequence(&self) -> Result<u64> {
        value(self.connection(), "SELECT sequence FROM counters", [])
    }

    pub fn counters(&self) -> Result<Counters> {
        first(self.connection(), "SELECT erasures, documents, texts FROM counters", [], |row| {
            Ok(Counters { erasures: row.get(0)?, documents: row.get(1)?, texts: row.get(2)? })
        })?
        .ok_or_else(|| damaged("its counters are gone"))
    }
}
