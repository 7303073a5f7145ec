//! Files and archive members that failed, were skipped, or were deleted on purpose.

use rusqlite::{Row, params};

use super::{Changes, FileId, Record, RootId, StoreReader, all, execute, first, value};
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::model::time;

#[derive(Clone, Debug)]
pub struct Problem {
    pub file: FileId,
    pub member: String,
    /// As a document's path would be.
    pub path: String,
    /// Otherwise it was skipped.
    pub failed: bool,
    pub error: Error,
    pub attempted: i64,
}

impl Problem {
    /// The mark that keeps a deleted document from returning with the next scan.
    pub(super) fn deleted(file: FileId, record: &Record) -> Self {
        let error =
            Error::new(Reason::Deleted, "it was deleted on purpose; ingest with --restore-deleted to add it again");
        let (member, path) = (record.member.clone(), record.path.clone());
        Self { file, member, path, failed: false, error, attempted: time::now_millis() }
    }

    pub fn to_api(&self, root: &str) -> api::FileProblem {
        api::FileProblem {
            root: root.to_owned(),
            path: self.path.clone(),
            change: if self.failed { api::Change::Failed } else { api::Change::Skipped }.into(),
            error: Some(self.error.clone().into()),
            attempt_time: Some(time::from_millis(self.attempted)),
        }
    }
}

macro_rules! problems_where {
    ($condition:literal) => {
        concat!(
            "SELECT file, member, p.path, failed, reason, message, attempted, p.id, CAST(r.path AS TEXT) \
             FROM problems p CROSS JOIN files f ON f.id = file CROSS JOIN roots r ON r.id = f.root WHERE ",
            $condition
        )
    };
}

fn problem(row: &Row) -> Result<Problem> {
    Ok(Problem {
        file: FileId(row.get(0)?),
        member: row.get(1)?,
        path: row.get(2)?,
        failed: row.get(3)?,
        error: api::Failure { reason: row.get(4)?, message: row.get(5)? }.into(),
        attempted: row.get(6)?,
    })
}

impl StoreReader {
    pub fn problems(&self, file: FileId) -> Result<Vec<Problem>> {
        all(self.connection(), problems_where!("file = ? ORDER BY member"), [file.0], problem)
    }

    /// Why the file at a path, with or without its root, could not be read or was skipped.
    pub fn failure(&self, path: &str) -> Result<Option<Error>> {
        let sql =
            problems_where!("reason != 'DELETED' AND ? IN (p.path, CAST(r.path AS TEXT), r.path || '/' || p.path)");
        first(self.connection(), sql, [path], |row| Ok(problem(row)?.error))
    }

    /// A page of failures, each with the number that resumes the list after it.
    pub fn failures(&self, after: i64, limit: usize) -> Result<Vec<(i64, api::FileProblem)>> {
        let sql = problems_where!("failed AND p.id > ? ORDER BY p.id LIMIT ?");
        all(self.connection(), sql, params![after, limit], |row| {
            let root = String::from_utf8_lossy(row.get_ref(8)?.as_bytes().unwrap_or_default());
            Ok((row.get(7)?, problem(row)?.to_api(&root)))
        })
    }

    pub fn count_failures(&self) -> Result<u32> {
        value(self.connection(), "SELECT count(*) FROM problems WHERE failed", [])
    }

    pub fn count_missing_in(&self, root: RootId) -> Result<u32> {
        value(self.connection(), "SELECT count(*) FROM documents WHERE missing AND root = ?", [root.0])
    }
}

impl Changes<'_> {
    pub fn note_problem(&self, problem: &Problem) -> Result<()> {
        let Problem { file, member, path, failed, error, attempted } = problem;
        let sql = "INSERT OR REPLACE INTO problems VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)";
        let values = params![file.0, member, path, failed, error.reason.code(), error.message, attempted];
        execute(self.connection, sql, values).map(drop)
    }

    /// The mark on a file or member that was deleted on purpose.
    pub fn deletion(&self, file: FileId, member: &str) -> Result<Option<Problem>> {
        let sql = problems_where!("file = ? AND member = ? AND reason = 'DELETED'");
        first(self.connection, sql, params![file.0, member], problem)
    }

    /// Forgets a file's failed and skipped members, and with `deletions` its deleted ones too.
    pub fn clear_problems(&self, file: FileId, deletions: bool) -> Result<usize> {
        let sql = "DELETE FROM problems WHERE file = ? AND (? OR reason != 'DELETED')";
        execute(self.connection, sql, params![file.0, deletions])
    }
}
