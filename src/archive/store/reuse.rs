//! Each deliverable's last check against older ones, kept so that the figures on writers need no new checks.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::sql::{damaged, params};
use super::{Changes, DocumentId, StoreReader};
use crate::api::Role;
use crate::error::Result;

type Dismissals = HashMap<(String, i64), Vec<Range<usize>>>;

/// Ranges of counted words.
#[derive(Default, Serialize, Deserialize)]
pub struct Stretches {
    pub own: Vec<Range<usize>>,
    pub colleagues: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Reuse {
    pub text_hash: i64,
    pub counted: u32,
    pub complete: bool,
    /// It shares text with a document that may be the older or the younger.
    pub unclear: bool,
    pub stretches: Stretches,
}

/// A document's result, with what the figures need to know of the document.
pub struct KeptReuse {
    pub document: DocumentId,
    pub order: String,
    pub author: String,
    pub date: i64,
    pub reuse: Reuse,
}

impl Changes<'_> {
    /// Keeps a result, unless its document has changed since `updated`.
    pub fn keep_reuse(&self, id: DocumentId, updated: i64, reuse: &Reuse, sources: &[DocumentId]) -> Result<()> {
        self.connection.run("DELETE FROM reuse WHERE document = ?", params![id.0])?;
        let sql = "INSERT INTO reuse SELECT id, updated, ?, ?, ?, ?, ? FROM documents WHERE id = ? AND updated = ?";
        let Reuse { text_hash, counted, complete, unclear, stretches } = reuse;
        let stretches = postcard::to_stdvec(stretches).map_err(damaged)?;
        self.connection.run(sql, params![text_hash, counted, complete, unclear, stretches, id.0, updated])?;
        let sql = "INSERT INTO reuse_sources VALUES (?, ?) ON CONFLICT DO NOTHING";
        sources.iter().try_for_each(|source| self.connection.run(sql, params![source.0, id.0]))
    }

    /// Forgets a document's result, and those that name it as a source.
    pub(super) fn forget_reuse(&self, id: DocumentId) -> Result<()> {
        let sql = "DELETE FROM reuse WHERE document IN (SELECT document FROM reuse_sources WHERE source = ?1 UNION SELECT ?1)";
        self.connection.run(sql, params![id.0])?;
        self.connection.run("DELETE FROM reuse_sources WHERE source = ?", params![id.0])
    }

    /// Has a document checked again, since an older source of it has arrived.
    pub fn outdate_reuse(&self, id: DocumentId) -> Result<()> {
        self.connection.run("DELETE FROM reuse WHERE document = ?", params![id.0])
    }
}

impl StoreReader {
    /// The writers' documents that have no kept result.
    pub fn without_reuse(&self) -> Result<Vec<DocumentId>> {
        let sql = "SELECT id FROM documents d WHERE author_id != '' AND role <= ?
                   AND NOT EXISTS (SELECT 1 FROM reuse WHERE document = d.id) ORDER BY id";
        self.connection().all(sql, params![Role::Deliverable as i32], |row| Ok(DocumentId(row.get(0)?)))
    }

    /// The latest date of a document that has a result.
    pub fn latest_with_reuse(&self) -> Result<Option<i64>> {
        self.connection().value("SELECT max(date) FROM reuse JOIN documents ON id = document", params![])
    }

    /// The results of one writer, or with no name of all.
    pub fn reuse(&self, author: &str) -> Result<Vec<KeptReuse>> {
        let sql = format!(
            "SELECT id, order_id, author_id, date, text_hash, counted, complete, unclear, stretches
             FROM documents JOIN reuse ON id = document WHERE author_id != '' AND {}",
            if author.is_empty() { "? = ''" } else { "author_id = ?" }
        );
        self.connection().all(&sql, params![author], |row| {
            let stretches = postcard::from_bytes(row.bytes(8)?).map_err(damaged)?;
            let reuse = Reuse {
                text_hash: row.get(4)?,
                counted: row.get(5)?,
                complete: row.get(6)?,
                unclear: row.get(7)?,
                stretches,
            };
            Ok(KeptReuse {
                document: DocumentId(row.get(0)?),
                order: row.get(1)?,
                author: row.get(2)?,
                date: row.get(3)?,
                reuse,
            })
        })
    }

    /// The counted words that the latest review dismissed, by order and by the hash of the text.
    pub fn dismissals(&self) -> Result<Dismissals> {
        let sql = "SELECT order_id, text_hash, dismissed FROM job_reviews JOIN jobs ON number = job
                   WHERE length(dismissed) > 0 ORDER BY number";
        let all = self.connection().all(sql, params![], |row| {
            Ok(((row.get(0)?, row.get(1)?), postcard::from_bytes(row.bytes(2)?).map_err(damaged)?))
        });
        Ok(all?.into_iter().collect())
    }
}
