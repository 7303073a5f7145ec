//! Each deliverable's last check against older ones, kept so that the figures on writers need no new checks.
//!
//! Whatever could change a result drops it, and clears the sums of its writer.

use prost::Message;

use super::sql::{Connection, Params, damaged, params};
use super::{Changes, DocumentId, Record, Reuse, StoreReader, links};
use crate::api::{self, Role};
use crate::error::Result;
use crate::model::TextId;

/// Selects results.
#[derive(Clone, Copy)]
pub enum Whose<'a> {
    Author(&'a str),
    Order(&'a str),
    Document(DocumentId),
}

/// A result, and the text that it is of. That has no figures yet.
pub struct KeptReuse {
    pub text: api::TextReuse,
    pub reuse: Reuse,
}

/// A writer's sums, unless they have been cleared, and how often that has happened.
pub struct KeptWriter {
    pub author: String,
    pub changes: i64,
    pub figures: Option<api::Writer>,
}

/// `authors` is a query.
pub(super) fn clear_sums(connection: &Connection, authors: &str, values: Params) -> Result<()> {
    let sql = format!("UPDATE writer_figures SET changes = changes + 1, figures = NULL WHERE author_id IN ({authors})");
    connection.run(&sql, values)
}

/// The same for one writer, who may be new.
pub(super) fn note_writer(connection: &Connection, author: &str) -> Result<()> {
    let sql = "INSERT INTO writer_figures (author_id, changes) VALUES (?, 0)
               ON CONFLICT (author_id) DO UPDATE SET changes = writer_figures.changes + 1, figures = NULL";
    if author.is_empty() { Ok(()) } else { connection.run(sql, params![author]) }
}

impl Changes<'_> {
    /// Keeps a result, unless its document has changed since `updated`. It rests on the `sources`.
    pub fn keep_reuse(&self, id: DocumentId, updated: i64, reuse: &Reuse, sources: &[DocumentId]) -> Result<()> {
        let sql = "SELECT author_id FROM documents WHERE id = ? AND updated = ?";
        let Some(author) = self.connection.optional::<String>(sql, params![id.0, updated])? else { return Ok(()) };
        self.connection.run("DELETE FROM reuse WHERE document = ?", params![id.0])?;
        let Reuse { text_hash, counted, complete, unclear, pieces } = reuse;
        let pieces = postcard::to_stdvec(pieces).map_err(damaged)?;
        let sql = "INSERT INTO reuse VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.connection.run(sql, params![id.0, updated, text_hash, counted, complete, unclear, pieces])?;
        note_writer(self.connection, &author)?;
        let sql = "INSERT INTO reuse_sources VALUES (?, ?) ON CONFLICT DO NOTHING";
        sources.iter().try_for_each(|source| self.connection.run(sql, params![source.0, id.0]))
    }

    /// Drops the results of the documents that fit a condition.
    fn outdate(&self, condition: &str, values: Params) -> Result<()> {
        clear_sums(self.connection, &format!("SELECT author_id FROM documents WHERE {condition}"), values)?;
        let sql = format!("DELETE FROM reuse WHERE document IN (SELECT id FROM documents WHERE {condition})");
        self.connection.run(&sql, values)
    }

    /// Has a document checked again, since an older source of it has arrived.
    pub fn outdate_reuse(&self, id: DocumentId) -> Result<()> {
        self.outdate("id = ?", params![id.0])
    }

    /// The same for the documents of an order.
    pub(super) fn outdate_order(&self, order: &str) -> Result<()> {
        clear_sums(self.connection, "SELECT author_id FROM jobs WHERE order_id = ?", params![order])?;
        self.outdate("order_id = ?", params![order])
    }

    /// The same for those of the orders that are linked to it too.
    pub(super) fn outdate_work(&self, order: &str) -> Result<()> {
        links::work(self.connection, order)?.iter().try_for_each(|order| self.outdate_order(order))
    }

    /// The same for the documents that hold a new template's words, after which it is new no longer.
    pub fn outdate_holders(&self, template: DocumentId, texts: &[TextId]) -> Result<()> {
        texts.iter().try_for_each(|text| self.outdate("text = ?", params![text.0]))?;
        self.connection.run("DELETE FROM new_templates WHERE document = ?", params![template.0])
    }

    /// Drops the results that a new, changed or erased document bears on.
    pub(super) fn follow_in_reuse(&self, old: Option<&Record>, new: Option<&Record>) -> Result<()> {
        let sets_aside = |record: &Record| matches!(record.metadata.role(), Role::Template | Role::CustomerDraft);
        if old.is_none() && !new.is_some_and(sets_aside) {
            return Ok(());
        }
        if let Some(old) = old {
            self.outdate("id IN (SELECT document FROM reuse_sources WHERE source = ?)", params![old.id.0])?;
            self.connection.run("DELETE FROM reuse_sources WHERE source = ?", params![old.id.0])?;
            if self.connection.execute("DELETE FROM reuse WHERE document = ?", params![old.id.0])? > 0 {
                note_writer(self.connection, &old.metadata.author_id)?;
            }
        }
        let place = |record: &Record| (record.metadata.role, record.metadata.order_id.clone());
        let moved = old.zip(new).is_some_and(|(old, new)| place(old) != place(new));
        for record in old.into_iter().chain(new).filter(|record| moved || sets_aside(record)) {
            if !record.metadata.order_id.is_empty() {
                self.outdate_work(&record.metadata.order_id)?;
            }
        }
        let general = new.filter(|new| new.metadata.role() == Role::Template && new.metadata.order_id.is_empty());
        let sql = "INSERT INTO new_templates VALUES (?) ON CONFLICT DO NOTHING";
        general.map_or(Ok(()), |template| self.connection.run(sql, params![template.id.0]))
    }

    /// Keeps a writer's sums, unless their results have changed meanwhile. One who has no order is forgotten.
    pub fn keep_writer(&self, writer: &api::Writer, changes: i64) -> Result<()> {
        if writer.orders == 0 {
            let sql = "DELETE FROM writer_figures WHERE author_id = ? AND changes = ?";
            return self.connection.run(sql, params![writer.author_id, changes]);
        }
        let sql = "UPDATE writer_figures SET figures = ? WHERE author_id = ? AND changes = ?";
        self.connection.run(sql, params![writer.encode_to_vec(), writer.author_id, changes])
    }
}

impl StoreReader {
    /// The writers' documents that have no kept result.
    pub fn without_reuse(&self) -> Result<Vec<DocumentId>> {
        let sql = "SELECT id FROM documents d WHERE author_id != '' AND role <= 1
                   AND NOT EXISTS (SELECT 1 FROM reuse WHERE document = d.id) ORDER BY id";
        self.connection().all(sql, params![], |row| Ok(DocumentId(row.get(0)?)))
    }

    /// How many those are, with the new templates.
    pub fn count_without_reuse(&self) -> Result<u32> {
        let sql = "SELECT (SELECT count(*) FROM documents WHERE author_id != '' AND role <= 1)
                   - (SELECT count(*) FROM reuse) + (SELECT count(*) FROM new_templates WHERE EXISTS (SELECT 1 FROM reuse))";
        Ok(self.connection().value::<i64>(sql, params![])?.try_into().unwrap_or(0))
    }

    pub fn new_templates(&self) -> Result<Vec<DocumentId>> {
        self.connection().all("SELECT document FROM new_templates", params![], |row| Ok(DocumentId(row.get(0)?)))
    }

    /// The latest date of a document that has a result.
    pub fn latest_with_reuse(&self) -> Result<Option<i64>> {
        self.connection().value("SELECT max(date) FROM reuse JOIN documents ON id = document", params![])
    }

    pub fn reuse(&self, whose: Whose) -> Result<Vec<KeptReuse>> {
        let select = |condition: &str, values: Params| {
            let sql = format!(
                "SELECT id, order_id, author_id, date, text_hash, counted, complete, unclear, stretches
                 FROM documents JOIN reuse ON id = document WHERE {condition}"
            );
            self.connection().all(&sql, values, |row| {
                let text = api::TextReuse {
                    document_id: DocumentId(row.get(0)?).to_string(),
                    order_id: row.get(1)?,
                    author_id: row.get(2)?,
                    date: Some(crate::model::time::from_millis(row.get(3)?)),
                    ..Default::default()
                };
                let (text_hash, counted, complete, unclear) = (row.get(4)?, row.get(5)?, row.get(6)?, row.get(7)?);
                let pieces = postcard::from_bytes(row.bytes(8)?).map_err(damaged)?;
                Ok(KeptReuse { text, reuse: Reuse { text_hash, counted, complete, unclear, pieces } })
            })
        };
        match whose {
            Whose::Author(author) => select("author_id = ? AND author_id != ''", params![author]),
            Whose::Order(order) => select("order_id = ?", params![order]),
            Whose::Document(id) => select("id = ?", params![id.0]),
        }
    }

    pub fn writers(&self) -> Result<Vec<KeptWriter>> {
        self.connection().all(
            "SELECT author_id, changes, figures FROM writer_figures ORDER BY author_id",
            params![],
            |row| {
                let figures = row.bytes(2).ok().map(api::Writer::decode).transpose().map_err(damaged)?;
                Ok(KeptWriter { author: row.get(0)?, changes: row.get(1)?, figures })
            },
        )
    }
}
