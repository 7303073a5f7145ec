//! The ingested folders and archives.

use std::path::{Path, PathBuf};

use prost::Message;

use super::paths::{bytes_of, path_from, range_below};
use super::sql::{Connection, damaged, params};
use super::{Changes, RootId, StoreReader};
use crate::api;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Root {
    pub id: RootId,
    pub path: PathBuf,
    /// One a line. Empty unless an ingest named some.
    pub layout: String,
    /// The metadata flags of the last ingest, for the files that later scans find.
    pub defaults: api::Metadata,
    pub documents: u32,
    pub unavailable: bool,
    pub scanned: Option<i64>,
}

impl Root {
    pub fn unregistered(path: &Path) -> Self {
        let (layout, defaults) = Default::default();
        Self { id: RootId(0), path: path.to_owned(), layout, defaults, documents: 0, unavailable: false, scanned: None }
    }
}

fn roots(connection: &Connection) -> Result<Vec<Root>> {
    let sql = "SELECT id, path, layout, defaults, documents, unavailable, scanned FROM roots ORDER BY path";
    connection.all(sql, params![], |row| {
        Ok(Root {
            id: RootId(row.get(0)?),
            path: path_from(row.get(1)?),
            layout: row.get(2)?,
            defaults: api::Metadata::decode(row.bytes(3)?).map_err(damaged)?,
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
    pub fn roots(&self) -> Result<Vec<Root>> {
        roots(self.connection)
    }

    /// Registers a root. Roots inside it become parts of it, so that no file is ever held twice.
    pub fn add_root(&mut self, path: &Path) -> Result<Root> {
        let (store, (from, to)) = (self.connection, range_below(path));
        let inner = store.all(
            "SELECT id, path, documents FROM roots WHERE path > ? AND path < ?",
            params![from, to],
            |row| Ok((row.get::<i64>(0)?, path_from(row.get(1)?), row.get::<i64>(2)?)),
        )?;
        let id = RootId(store.insert("INSERT INTO roots (path) VALUES (?)", "id", params![bytes_of(path)])?);
        for (inner, inner_path, documents) in inner {
            let prefix = inner_path.strip_prefix(path).unwrap_or(&inner_path);
            let sql = "SELECT id, path FROM files WHERE root = ?";
            let files = store.all(sql, params![inner], |row| Ok((row.get::<i64>(0)?, path_from(row.get(1)?))))?;
            let is_file = files.iter().any(|(_, below)| below.as_os_str().is_empty());
            for table in ["documents", "problems"] {
                let sql = format!(
                    "UPDATE {table} SET path = CASE WHEN member = '' AND ?3 != 0 THEN ?1 ELSE ?1 || '/' || path END
                     WHERE file IN (SELECT id FROM files WHERE root = ?2)"
                );
                store.run(&sql, params![&*prefix.to_string_lossy(), inner, is_file])?;
            }
            for (file, below) in files {
                let path: PathBuf = prefix.iter().chain(&below).collect();
                store.run("UPDATE files SET root = ?, path = ? WHERE id = ?", params![id.0, bytes_of(&path), file])?;
            }
            store.run("UPDATE documents SET root = ? WHERE root = ?", params![id.0, inner])?;
            store.run("DELETE FROM roots WHERE id = ?", params![inner])?;
            self.touch(Some(id), documents);
            self.touch(Some(RootId(inner)), -documents);
        }
        Ok(Root { id, ..Root::unregistered(path) })
    }

    /// Stores everything about a root but its count of documents.
    pub fn save_root(&self, root: &Root) -> Result<()> {
        let sql = "UPDATE roots SET layout = ?, defaults = ?, unavailable = ?, scanned = ? WHERE id = ?";
        self.connection
            .run(sql, params![root.layout, root.defaults.encode_to_vec(), root.unavailable, root.scanned, root.id.0])
    }
}
