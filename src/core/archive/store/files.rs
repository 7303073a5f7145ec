//! The files under each root, as the last scan left them.

use std::path::{Path, PathBuf};

use super::paths::{bytes_of, path_from, range_below};
use super::sql::{Row, params};
use super::{Changes, FileId, RootId, StoreReader};
use crate::error::Result;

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
            return self.connection().all(sql, params![root.0], file);
        }
        let (from, to) = range_below(scope);
        // PostgreSQL's index has only the start of each path.
        let sql = "SELECT id, path, size, modified, changed, missing FROM files
                   WHERE root = ?1 AND path >= ?2 AND path < ?4 AND (path = ?2 OR path > ?3)
                   AND substr(path, 1, 2000) BETWEEN substr(?2, 1, 2000) AND substr(?4, 1, 2000)";
        self.connection().all(sql, params![root.0, bytes_of(scope), from, to], file)
    }

    /// The file, member and order of each present document whose order its path gave.
    pub fn inferred_orders(&self, root: RootId) -> Result<Vec<(PathBuf, String, String)>> {
        let sql = "SELECT f.path, member, order_id FROM files f JOIN documents d ON d.file = f.id
                   WHERE f.root = ? AND f.missing = 0 AND order_id != '' AND (ranks & 3) = 0";
        self.connection().all(sql, params![root.0], |row| Ok((path_from(row.get(0)?), row.get(1)?, row.get(2)?)))
    }

    /// Whether some file of a root was there at the last look.
    pub fn has_present_files(&self, root: RootId) -> Result<bool> {
        self.connection().value("SELECT EXISTS (SELECT 1 FROM files WHERE root = ? AND missing = 0)", params![root.0])
    }

    /// The files of a root that could not be read, or that have a member which could not.
    pub fn unread_files(&self, root: RootId) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM files WHERE id IN (SELECT file FROM problems) AND root + 0 = ?";
        self.connection().all(sql, params![root.0], |row| Ok(path_from(row.get(0)?)))
    }

    /// The files of a root that an extractor older than `version` read.
    pub fn files_read_before(&self, root: RootId, version: u32) -> Result<Vec<PathBuf>> {
        let sql =
            "SELECT path FROM files WHERE id IN (SELECT file FROM documents WHERE extractor < ?) AND root + 0 = ?";
        self.connection().all(sql, params![version, root.0], |row| Ok(path_from(row.get(0)?)))
    }
}

impl Changes<'_> {
    pub fn add_file(&self, root: RootId, path: &Path, stamp: Stamp, marks: Marks) -> Result<FileId> {
        let sql = "INSERT INTO files (root, path, size, modified, changed, digest, identity, missing)
                   VALUES (?, ?, ?, ?, ?, ?, ?, 0)";
        let (Stamp { size, modified, changed }, Marks { digest, identity }) = (stamp, marks);
        let values = params![root.0, bytes_of(path), size, modified, changed, digest, identity];
        self.connection.insert(sql, "id", values).map(FileId)
    }

    pub fn save_file(&self, id: FileId, path: &Path, stamp: Stamp, marks: Marks) -> Result<()> {
        let sql =
            "UPDATE files SET path = ?, size = ?, modified = ?, changed = ?, digest = ?, identity = ?, missing = 0
                   WHERE id = ?";
        let (Stamp { size, modified, changed }, Marks { digest, identity }) = (stamp, marks);
        self.connection.run(sql, params![bytes_of(path), size, modified, changed, digest, identity, id.0])
    }

    pub fn has_file(&self, id: FileId, root: RootId) -> Result<bool> {
        self.connection.value("SELECT EXISTS (SELECT 1 FROM files WHERE id = ? AND root = ?)", params![id.0, root.0])
    }

    /// The missing file of a root that this one was before it moved.
    ///
    /// Content and modification time must both agree: an old order's text sent in again is a second document.
    pub fn moved_file(&self, root: RootId, stamp: Stamp, marks: Marks) -> Result<Option<FileId>> {
        let sql = "SELECT id, identity FROM files
                   WHERE missing != 0 AND digest = ? AND modified = ? AND size = ? AND root + 0 = ? LIMIT 1000";
        let alike = self.connection.all(sql, params![marks.digest, stamp.modified, stamp.size, root.0], |row| {
            Ok((FileId(row.get(0)?), row.get::<Option<i64>>(1)?))
        })?;
        Ok(alike.iter().find(|(_, identity)| *identity == marks.identity).or(alike.first()).map(|(id, _)| *id))
    }

    /// Notes that a file is gone, or is back.
    pub fn set_missing(&mut self, root: RootId, id: FileId, missing: bool) -> Result<()> {
        self.connection.run("UPDATE files SET missing = ? WHERE id = ?", params![missing, id.0])?;
        let sql = "UPDATE documents SET missing = (missing & 2) | ? WHERE file = ?";
        if self.connection.execute(sql, params![missing, id.0])? > 0 {
            self.touch(Some(root), 0);
        }
        if missing {
            // Its problems go with it, so it has to be read again if it returns.
            if self.clear_problems(id)? > 0 {
                self.connection.run("UPDATE files SET changed = 0 WHERE id = ?", params![id.0])?;
            }
            self.forget_file_if_unused(id)?;
        }
        Ok(())
    }

    /// Makes the next scan read a file again, or forgets it if it is missing and nothing refers to it.
    pub fn reconsider_file(&self, id: FileId) -> Result<()> {
        self.connection.run("UPDATE files SET changed = 0 WHERE id = ?", params![id.0])?;
        self.forget_file_if_unused(id)
    }

    fn forget_file_if_unused(&self, id: FileId) -> Result<()> {
        let sql = "DELETE FROM files WHERE id = ?1 AND missing != 0
                   AND NOT EXISTS (SELECT 1 FROM documents WHERE file = ?1)
                   AND NOT EXISTS (SELECT 1 FROM problems WHERE file = ?1)";
        self.connection.run(sql, params![id.0])
    }
}
