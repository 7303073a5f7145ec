//! Files and archive members that failed, or whose type is not read.

use std::path::PathBuf;

use super::paths::path_from;
use super::sql::{Connection, Row, params};
use super::{Changes, FileId, RootId, StoreReader};
use crate::api;
use crate::error::{Error, Result};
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

/// A problem, and where its file lies.
pub struct PlacedProblem {
    /// Resumes a list after it.
    pub number: i64,
    pub problem: Problem,
    pub root: PathBuf,
    pub file: PathBuf,
    earlier_text: bool,
}

impl Problem {
    pub fn to_api(&self, root: &str) -> api::FileProblem {
        api::FileProblem {
            root: root.to_owned(),
            path: self.path.clone(),
            change: if self.failed { api::Change::Failed } else { api::Change::Skipped }.into(),
            error: Some(self.error.clone().into()),
            attempt_time: Some(time::from_millis(self.attempted)),
            earlier_text_matches: false,
        }
    }
}

impl PlacedProblem {
    pub fn to_api(&self) -> api::FileProblem {
        api::FileProblem {
            earlier_text_matches: self.earlier_text,
            ..self.problem.to_api(&self.root.to_string_lossy())
        }
    }
}

fn problem(row: &Row) -> Result<Problem> {
    Ok(Problem {
        file: FileId(row.get(0)?),
        member: row.get(1)?,
        path: row.get(2)?,
        failed: row.get(3)?,
        error: api::Failure { reason: row.get(4)?, message: row.get(5)?, operator_hint: row.get(7)? }.into(),
        attempted: row.get(6)?,
    })
}

fn page(connection: &Connection, after: i64, limit: usize) -> Result<Vec<PlacedProblem>> {
    let sql = "SELECT p.file, p.member, p.path, failed, reason, message, attempted, hint, p.id, r.path, f.path,
               EXISTS (SELECT 1 FROM documents d WHERE d.file = p.file AND (p.member = '' OR d.member = p.member))
               FROM problems p JOIN files f ON f.id = p.file JOIN roots r ON r.id = f.root
               WHERE p.id > ? ORDER BY p.id LIMIT ?";
    connection.all(sql, params![after, limit], |row| {
        let (root, file) = (path_from(row.get(9)?), path_from(row.get(10)?));
        Ok(PlacedProblem { number: row.get(8)?, problem: problem(row)?, root, file, earlier_text: row.get(11)? })
    })
}

impl StoreReader {
    pub fn problems(&self, file: FileId) -> Result<Vec<Problem>> {
        let sql = "SELECT file, member, path, failed, reason, message, attempted, hint FROM problems WHERE file = ? ORDER BY member";
        self.connection().all(sql, params![file.0], problem)
    }

    pub fn failures(&self, after: i64, limit: usize) -> Result<Vec<PlacedProblem>> {
        page(self.connection(), after, limit)
    }

    pub fn count_failures(&self) -> Result<u32> {
        self.count_failures_after(0)
    }

    pub fn count_failures_after(&self, number: i64) -> Result<u32> {
        self.connection().value("SELECT count(*) FROM problems WHERE id > ?", params![number])
    }

    pub fn count_missing_in(&self, root: RootId) -> Result<u32> {
        self.connection().value("SELECT count(*) FROM documents WHERE missing != 0 AND root = ?", params![root.0])
    }
}

impl Changes<'_> {
    pub fn all_problems(&self) -> Result<Vec<PlacedProblem>> {
        page(self.connection, 0, usize::MAX)
    }

    pub fn note_problem(&self, problem: &Problem) -> Result<()> {
        let Problem { file, member, path, failed, error, attempted } = problem;
        self.clear_problem(*file, member)?;
        let sql = "INSERT INTO problems (file, member, path, failed, reason, message, attempted, hint)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.connection
            .run(sql, params![file.0, member, path, failed, error.reason.code(), error.message, attempted, error.hint])
    }

    pub(super) fn clear_problem(&self, file: FileId, member: &str) -> Result<()> {
        self.connection.run("DELETE FROM problems WHERE file = ? AND member = ?", params![file.0, member])
    }

    pub fn clear_problems(&self, file: FileId) -> Result<usize> {
        self.connection.execute("DELETE FROM problems WHERE file = ?", params![file.0])
    }
}
