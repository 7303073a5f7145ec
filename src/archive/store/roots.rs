//! The ingested folders and archives.

use std::path::{Path, PathBuf};

use prost::Message;
use rusqlite::{Connection, params};

use super::paths::{bytes_of, path_from, range_below};
use super::{Changes, StoreReader, all, damaged, execute};
use crate::api;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RootId(pub(super) i64);

#[derive(Clone, Debug)]
pub struct Root {
    pub id: RootId,
    pub path: PathBuf,
    /// Empty unless an ingest named one.
    pub layout: String,
    /// The metadata flags of the last ingest, for the files that later scans find.
    pub defaults: api::Metadata,
    pub documents: u32,
    pub unavailable: bool,
    pub scanned: Option<i64>,
}

fn roots(connection: &Connection) -> Result<Vec<Root>> {
    let sql = "SELECT id, path, layout, defaults, documents, unavailable, scanned FROM roots ORDER BY path";
    all(connection, sql, [], |row| {
        Ok(Root {
            id: RootId(row.get(0)?),
            path: path_from(row.get(1)?),
            layout: row.get(2)?,
            defaults: api::Metadata::decode(row.get_ref(3)?.as_blob().map_err(damaged)?).map_err(damaged)?,
            documents: row.get(4)?,
            unavailable: row.get(5)?,
            scanned: row.get(6)?,
        })
    })
}

impl StoreReader {
    pub fn roots(&self) -> Result<Vec<Root>> {
        roots(self.connection())
    }
}

impl Changes<'_> {
    /// Registers a root. Roots inside it become parts of it, so that no file is ever held twice.
    pub fn add_root(&mut self, path: &Path) -> Result<Root> {
        let sql = "SELECT id, path, documents FROM roots WHERE path > ?1 AND path < ?2";
        let (from, to) = range_below(path);
        let inner = all(self.connection, sql, [from, to], |row| {
            Ok((row.get::<_, i64>(0)?, path_from(row.get(1)?), row.get::<_, i64>(2)?))
        })?;
        execute(self.connection, "INSERT INTO roots (path) VALUES (?)", [bytes_of(path)])?;
        let id = RootId(self.connection.last_insert_rowid());
        for (inner, inner_path, documents) in inner {
            let prefix = inner_path.strip_prefix(path).unwrap_or(&inner_path);
            for (table, own_root) in
                [("documents", "root = ?2"), ("problems", "file IN (SELECT id FROM files WHERE root = ?2)")]
            {
                let sql = format!(
                    "UPDATE {table} SET path = iif(member = '' AND (SELECT path FROM files WHERE id = file) = x'',
                     ?1, ?1 || '/' || path) WHERE {own_root}"
                );
                execute(self.connection, &sql, params![prefix.to_string_lossy(), inner])?;
            }
            let sql = "UPDATE files SET root = ?1, path = iif(path = x'', ?2, CAST(?2 || '/' || path AS BLOB))
                       WHERE root = ?3";
            execute(self.connection, sql, params![id.0, bytes_of(prefix), inner])?;
            execute(self.connection, "UPDATE documents SET root = ? WHERE root = ?", [id.0, inner])?;
            execute(self.connection, "DELETE FROM roots WHERE id = ?", [inner])?;
            self.touch(Some(id), documents);
            self.touch(Some(RootId(inner)), -documents);
        }
        let (layout, defaults) = Default::default();
        Ok(Root { id, path: path.to_owned(), layout, defaults, documents: 0, unavailable: false, scanned: None })
    }

    /// Stores everything about a root but its count of documents.
    pub fn save_root(&self, root: &Root) -> Result<()> {
        let sql = "UPDATE roots SET layout = ?, defaults = ?, unavailable = ?, scanned = ? WHERE id = ?";
        let values = params![root.layout, root.defaults.encode_to_vec(), root.unavailable, root.scanned, root.id.0];
        execute(self.connection, sql, values).map(drop)
    }
}
