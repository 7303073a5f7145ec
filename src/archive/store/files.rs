//! The files under each root, as the last scan left them.

use std::path::{Path, PathBuf};

use rusqlite::{Row, params};

use super::paths::{bytes_of, path_from, range_below};
use super::{Changes, RootId, StoreReader, all, execute, first, value};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub(super) i64);

/// What the file system says of a file. While it stays the same, the file is not read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: i64,
    /// Unix nanoseconds.
    pub modified: i64,
    /// The inode's change time, which catches a copy that keeps the modification time.
    pub changed: i64,
}

impl Stamp {
    /// Equal to no file's stamp, so the next scan reads the file.
    pub const UNREAD: Self = Self { size: -1, modified: 0, changed: 0 };
}

/// What a file is known by after a move.
#[derive(Clone, Copy, Debug)]
pub struct Marks {
    /// A hash of its bytes.
    pub digest: i64,
    /// Survives a rename and an edit in place, and is shared by no copy. Some file systems give none.
    pub identity: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct FileRow {
    pub id: FileId,
    /// Below the root; empty when the root itself is the file.
    pub path: PathBuf,
    pub stamp: Stamp,
    pub missing: bool,
}

fn file(row: &Row) -> Result<FileRow> {
    Ok(FileRow {
        id: FileId(row.get(0)?),
        path: path_from(row.get(1)?),
        stamp: Stamp { size: row.get(2)?, modified: row.get(3)?, changed: row.get(4)? },
        missing: row.get(5)?,
    })
}

impl StoreReader {
    /// The files at or below a path of a root; the empty path gives all of them.
    pub fn files(&self, root: RootId, scope: &Path) -> Result<Vec<FileRow>> {
        if scope.as_os_str().is_empty() {
            let sql = "SELECT id, path, size, modified, changed, missing FROM files WHERE root = ?";
            return all(self.connection(), sql, [root.0], file);
        }
        let (from, to) = range_below(scope);
        let sql = "SELECT id, path, size, modified, changed, missing FROM files
                   WHERE root = ?1 AND path >= ?2 AND path < ?4 AND (path = ?2 OR path > ?3)";
        all(self.connection(), sql, params![root.0, bytes_of(scope), from, to], file)
    }

    /// Whether some file of a root was there at the last look.
    pub fn has_present_files(&self, root: RootId) -> Result<bool> {
        value(self.connection(), "SELECT EXISTS (SELECT 1 FROM files WHERE root = ? AND NOT missing)", [root.0])
    }

    /// The files of a root that hold a failure.
    pub fn failed_files(&self, root: RootId) -> Result<Vec<PathBuf>> {
        let sql =
            "SELECT DISTINCT f.path FROM problems p CROSS JOIN files f ON f.id = p.file WHERE failed AND root = ?";
        all(self.connection(), sql, [root.0], |row| Ok(path_from(row.get(0)?)))
    }

    /// The files of a root that an extractor older than `version` read.
    pub fn files_read_before(&self, root: RootId, version: u32) -> Result<Vec<PathBuf>> {
        let sql = "SELECT DISTINCT f.path FROM documents d CROSS JOIN files f ON f.id = d.file
                   WHERE extractor < ? AND d.root = ?";
        all(self.connection(), sql, params![version, root.0], |row| Ok(path_from(row.get(0)?)))
    }
}

impl Changes<'_> {
    pub fn add_file(&self, root: RootId, path: &Path, stamp: Stamp, marks: Marks) -> Result<FileId> {
        let sql = "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)";
        let Marks { digest, identity } = marks;
        let values = params![root.0, bytes_of(path), stamp.size, stamp.modified, stamp.changed, digest, identity];
        execute(self.connection, sql, values)?;
        Ok(FileId(self.connection.last_insert_rowid()))
    }

    pub fn save_file(&self, id: FileId, path: &Path, stamp: Stamp, marks: Marks) -> Result<()> {
        let sql =
            "UPDATE files SET path = ?, size = ?, modified = ?, changed = ?, digest = ?, identity = ?, missing = 0
                   WHERE id = ?";
        let Marks { digest, identity } = marks;
        let values = params![bytes_of(path), stamp.size, stamp.modified, stamp.changed, digest, identity, id.0];
        execute(self.connection, sql, values).map(drop)
    }

    /// The missing file of a root that this one was before it moved.
    ///
    /// Content and modification time must both agree: an old order's text sent in again is a second document.
    /// Only a file with a deleted document is followed through an edit, since any other would lose its old text.
    pub fn moved_file(&self, root: RootId, stamp: Stamp, marks: Marks) -> Result<Option<FileId>> {
        let id = |row: &Row| Ok(FileId(row.get(0)?));
        let sql = "SELECT id FROM files INDEXED BY missing_files_by_identity
                   WHERE missing AND identity = ?5 AND root = ?4 AND (digest = ?1 AND modified = ?2 AND size = ?3
                   OR EXISTS (SELECT 1 FROM problems WHERE file = files.id AND reason = 'DELETED')) LIMIT 1";
        let values = params![marks.digest, stamp.modified, stamp.size, root.0, marks.identity];
        if let Some(itself) = first(self.connection, sql, values, id)? {
            return Ok(Some(itself));
        }
        let sql = "SELECT id FROM files INDEXED BY missing_files
                   WHERE missing AND digest = ? AND modified = ? AND size = ? AND root = ? LIMIT 1";
        first(self.connection, sql, params![marks.digest, stamp.modified, stamp.size, root.0], id)
    }

    /// Notes that a file is gone, or is back.
    pub fn set_missing(&mut self, root: RootId, id: FileId, missing: bool) -> Result<()> {
        execute(self.connection, "UPDATE files SET missing = ? WHERE id = ?", params![missing, id.0])?;
        let sql = "UPDATE documents SET missing = missing & 2 | ? WHERE file = ?";
        if execute(self.connection, sql, params![missing, id.0])? > 0 {
            self.touch(Some(root), 0);
        }
        if missing {
            // Its problems go with it, so it has to be read again if it returns.
            if self.clear_problems(id, false)? > 0 {
                execute(self.connection, "UPDATE files SET changed = 0 WHERE id = ?", [id.0])?;
            }
            self.forget_file_if_unused(id)?;
        }
        Ok(())
    }

    /// Makes the next scan read a file again, or forgets it if it is missing and nothing refers to it.
    pub fn reconsider_file(&self, id: FileId) -> Result<()> {
        execute(self.connection, "UPDATE files SET changed = 0 WHERE id = ?", [id.0])?;
        self.forget_file_if_unused(id)
    }

    fn forget_file_if_unused(&self, id: FileId) -> Result<()> {
        let sql = "DELETE FROM files WHERE id = ?1 AND missing
                   AND NOT EXISTS (SELECT 1 FROM documents WHERE file = ?1)
                   AND NOT EXISTS (SELECT 1 FROM problems WHERE file = ?1)";
        execute(self.connection, sql, [id.0]).map(drop)
    }
}
