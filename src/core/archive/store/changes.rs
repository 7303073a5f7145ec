//! One transaction's changes to documents, with the counters that let a status be read at once.

use std::collections::BTreeMap;

use super::sql::{Connection, damaged, params};
use super::{Deed, DocumentId, Lineage, Record, RootId, Store, StoreReader, Target, blobs, documents};
use crate::api::{Action, Change};
use crate::error::Result;
use crate::model::{Actor, Task, TextId, time};

pub struct Changes<'a> {
    pub(super) connection: &'a Connection,
    pub(super) actor: &'a Actor,
    pub now: i64,
    pub(super) texts: i64,
    pub(super) last_text: Option<TextId>,
    /// The net change for each root, and under `None` for uploads. Any entry raises the sequence number.
    pub(super) documents: BTreeMap<Option<RootId>, i64>,
    pub(super) erased: bool,
    deferred: bool,
    replaced: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Counters {
    /// The number of the last change to a document.
    pub sequence: u64,
    pub erasures: u64,
    pub documents: u32,
    pub texts: u32,
    /// No check may use an index that ends before this text.
    pub required_text: u64,
    pub reindexes: u64,
    /// When changes were found to be lost, until an operator acknowledges that.
    pub loss: Option<i64>,
    pub upgrade_due: bool,
}

impl Store {
    /// Runs `work` in a transaction, which is on disk when this returns and is undone by an error.
    pub fn change<T>(&self, task: &Task, work: impl FnOnce(&mut Changes) -> Result<T>) -> Result<T> {
        self.write(|connection| Changes::make(connection, task.actor(), work))
    }

    /// From here on every check must see all that is stored, deferred texts too.
    pub fn require_all(&self) -> Result<()> {
        self.write(|store| store.run("UPDATE counters SET required_text = last_text", params![]))
    }

    /// Notes that the store lacks changes which an index has seen. Their ids are not given out again.
    pub fn note_loss(&self) -> Result<()> {
        self.write(|store| self.mend(store, Lineage::Behind))
    }

    /// Puts in order a store that is not the one which this process has followed.
    pub(super) fn mend(&self, store: &Connection, lineage: Lineage) -> Result<()> {
        if lineage == Lineage::Behind {
            tracing::error!("the store lacks changes that this process or its index has seen");
            store.run("UPDATE counters SET loss = ?", params![time::now_millis()])?;
            skip_document_ids(store)?;
        }
        self.mending.get().map_or(Ok(()), |mend| Changes::make(store, &Actor::named("restore"), mend))
    }

    /// Asks every node to rebuild its index.
    pub fn ask_for_reindex(&self) -> Result<()> {
        self.write(|store| store.run("UPDATE counters SET reindexes = reindexes + 1", params![]))
    }
}

/// Moves past every id that another history of this corpus can have given out: fewer than one a microsecond.
pub(super) fn skip_document_ids(connection: &Connection) -> Result<()> {
    connection.skip_ids("documents", "id", time::now_millis().saturating_mul(1000))
}

impl Changes<'_> {
    fn make<T>(connection: &Connection, actor: &Actor, work: impl FnOnce(&mut Changes) -> Result<T>) -> Result<T> {
        let (texts, last_text, documents, erased, deferred, replaced) = Default::default();
        let now = time::now_millis();
        let mut changes = Changes { connection, actor, now, texts, last_text, documents, erased, deferred, replaced };
        let result = work(&mut changes)?;
        changes.count()?;
        fail::fail_point!("store-before-commit");
        Ok(result)
    }

    fn count(&self) -> Result<()> {
        if self.documents.is_empty() && !self.erased {
            return Ok(());
        }
        for (root, added) in self.documents.iter().filter_map(|(root, added)| Some((root.as_ref()?, added))) {
            self.connection.run("UPDATE roots SET documents = documents + ? WHERE id = ?", params![added, root.0])?;
        }
        let sql = "UPDATE counters SET sequence = sequence + 1, erasures = erasures + ?1, documents = documents + ?2,
                   texts = texts + ?3, last_text = coalesce(?4, last_text),
                   required_text = CASE WHEN ?5 != 0 THEN coalesce(?4, last_text) ELSE required_text END";
        let (documents, required) = (self.documents.values().sum::<i64>(), self.replaced || !self.deferred);
        self.connection
            .run(sql, params![self.erased, documents, self.texts, self.last_text.map(|id| id.0), required])?;
        self.connection.run("INSERT INTO marks SELECT sequence, ? FROM counters", params![fastrand::i64(..)])
    }

    pub(super) fn touch(&mut self, root: Option<RootId>, added: i64) {
        *self.documents.entry(root).or_default() += added;
    }

    /// Lets checks go on without the new texts until [`Store::require_all`], unless one replaces an older text.
    pub fn defer(&mut self) {
        self.deferred = true;
    }

    /// The number of the last change before this one.
    pub fn sequence(&self) -> Result<u64> {
        self.connection.value("SELECT sequence FROM counters", params![])
    }

    /// Stores `new` in place of `old`, and erases what only `old` held.
    pub fn save(&mut self, old: Option<&Record>, mut new: Record) -> Result<(DocumentId, Change)> {
        let Some(old) = old else {
            (new.created, new.updated) = (self.now, self.now);
            self.touch(new.root, 1);
            new.id = documents::insert(self.connection, &new)?;
            self.note(Deed::on_document(Action::Add, &new))?;
            self.follow_in_reuse(None, Some(&new))?;
            return Ok((new.id, Change::Added));
        };
        new.follow(old);
        if new == *old {
            return Ok((old.id, Change::Unchanged));
        }
        let visible = new.text != old.text || new.path != old.path || new.metadata != old.metadata;
        if visible {
            new.updated = self.now.max(old.updated + 1);
            self.note(Deed::on_document(Action::Update, &new))?;
            self.follow_in_reuse(Some(old), Some(&new))?;
        }
        if new.metadata != old.metadata {
            self.correct_versions(old, &new)?;
        }
        self.replaced |= new.text != old.text;
        documents::update(self.connection, &new)?;
        self.touch(new.root, 0);
        self.release_text(old.text)?;
        if let Some(original) = old.original.filter(|&original| Some(original) != new.original) {
            blobs::erase(self.connection, original)?;
        }
        Ok((old.id, if visible { Change::Updated } else { Change::Unchanged }))
    }

    /// Earlier versions stay in their document's order, or they would accuse it. A new text may have a new writer.
    fn correct_versions(&mut self, old: &Record, new: &Record) -> Result<()> {
        for version in self.records(Target::VersionsOf(old.id))? {
            let (mut corrected, known) = (version.clone(), new.metadata.clone());
            (corrected.metadata.order_id, corrected.metadata.customer_id) = (known.order_id, known.customer_id);
            if new.text == old.text && version.metadata.author_id == old.metadata.author_id {
                corrected.metadata.author_id = known.author_id;
            }
            self.save(Some(&version), corrected)?;
        }
        Ok(())
    }

    /// Gives a record the bytes that it was read from, so that a better extractor can read them again.
    pub fn keep_original(&mut self, record: &mut Record, bytes: &[u8]) -> Result<()> {
        record.original = Some(blobs::insert(self.connection, &blobs::compress(bytes)?)?);
        Ok(())
    }

    /// False if there was no loss to acknowledge.
    pub fn acknowledge_loss(&self) -> Result<bool> {
        let lost = self.connection.execute("UPDATE counters SET loss = NULL WHERE loss IS NOT NULL", params![])? > 0;
        if lost { self.note(Deed::new(Action::Acknowledge)).map(|()| true) } else { Ok(false) }
    }

    pub fn end_upgrade(&self) -> Result<()> {
        self.connection.run("UPDATE counters SET upgrade_due = 0", params![])
    }
}

impl StoreReader {
    pub fn counters(&self) -> Result<Counters> {
        let sql =
            "SELECT sequence, erasures, documents, texts, required_text, reindexes, loss, upgrade_due FROM counters";
        let counters = self.connection().first(sql, params![], |row| {
            Ok(Counters {
                sequence: row.get(0)?,
                erasures: row.get(1)?,
                documents: row.get(2)?,
                texts: row.get(3)?,
                required_text: row.get(4)?,
                reindexes: row.get(5)?,
                loss: row.get(6)?,
                upgrade_due: row.get(7)?,
            })
        });
        counters?.ok_or_else(|| damaged("its counters are gone"))
    }
}
