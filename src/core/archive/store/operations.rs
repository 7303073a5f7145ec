//! The messages of streaming calls, kept for callers who poll for them on any node.

use super::Store;
use super::sql::{Connection, Transaction, params};
use crate::error::{Error, Reason, Result};
use crate::model::time;

/// How long an operation's end is kept.
const KEPT_MILLIS: i64 = 3_600_000;
/// With this many ended operations kept, a new one takes the oldest one's place. Running ones count as calls.
const MOST_ENDED: u32 = 256;

pub struct OperationMessage {
    /// From 1.
    pub number: u64,
    /// It only says how far the work has come, so the next message takes its place.
    pub fleeting: bool,
    pub json: String,
}

pub struct Operation {
    pub method: String,
    pub end: Option<Result<()>>,
}

impl Store {
    fn passing<T: Default>(&self, mut work: impl FnMut(&Connection) -> Result<T>) -> Result<T> {
        let mut result = T::default();
        self.backend.passing(self, &mut |tables| work(tables).map(|done| result = done))?;
        Ok(result)
    }

    pub fn begin_operation(&self, id: &str, caller: &str, method: &str) -> Result<()> {
        let now = time::now_millis();
        self.passing(|tables| {
            let sql = "DELETE FROM operations WHERE (updated < ?1 AND (ended != 0
                           OR (run != ?2 AND run NOT IN (SELECT run FROM nodes WHERE seen >= ?1))))
                       OR (ended != 0 AND id NOT IN (SELECT id FROM operations WHERE ended != 0 ORDER BY updated DESC LIMIT ?3))
                       RETURNING id";
            for old in tables.column::<String>(sql, params![now - KEPT_MILLIS, self.run, MOST_ENDED])? {
                tables.run("DELETE FROM operation_messages WHERE operation = ?", params![old])?;
            }
            let sql = "INSERT INTO operations (id, caller, method, run, updated) VALUES (?, ?, ?, ?, ?)";
            tables.run(sql, params![id, caller, method, self.run, now])
        })
    }

    /// Adds messages, and perhaps the end. Gives the number unread, unless the operation has been cancelled.
    pub fn advance_operation(
        &self,
        id: &str,
        fresh: &[OperationMessage],
        end: Option<&Result<()>>,
    ) -> Result<Option<usize>> {
        self.passing(|tables| {
            if !fresh.is_empty() || end.is_some() {
                tables.batch("BEGIN")?;
                let transaction = Transaction(tables);
                let error = end.and_then(|end| end.as_ref().err());
                let (reason, message) = error.map(|error| (error.reason.code(), &error.message)).unzip();
                let sql =
                    "UPDATE operations SET updated = ?, ended = ?, error_reason = ?, error_message = ? WHERE id = ?";
                if tables.execute(sql, params![time::now_millis(), end.is_some(), reason, message, id])? == 0 {
                    return Ok(None);
                }
                if !fresh.is_empty() {
                    tables.run("DELETE FROM operation_messages WHERE operation = ? AND fleeting != 0", params![id])?;
                }
                for OperationMessage { number, fleeting, json } in fresh {
                    let sql = "INSERT INTO operation_messages VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
                    tables.run(sql, params![id, number, fleeting, json])?;
                }
                transaction.commit()?;
            }
            let sql = "SELECT (SELECT count(*) FROM operation_messages WHERE operation = id) FROM operations
                       WHERE id = ? AND cancelled = 0";
            tables.optional(sql, params![id])
        })
    }

    /// A caller's own operation. One whose process has gone has ended with it.
    pub fn operation(&self, id: &str, caller: &str) -> Result<Option<Operation>> {
        let sql = "SELECT method, ended, run = ? OR run IN (SELECT run FROM nodes WHERE seen >= ?), error_reason, error_message
                   FROM operations WHERE id = ? AND caller = ? AND (ended = 0 OR updated >= ?)";
        let (alive_since, kept_since) = (self.alive_since(), time::now_millis() - KEPT_MILLIS);
        self.passing(|tables| {
            tables.first(sql, params![self.run, alive_since, id, caller, kept_since], |row| {
                let orphaned = || Err(Error::new(Reason::DaemonUnavailable, "its node has stopped; start it again"));
                let end = match row.get(1)? {
                    true => Some(row.failure(3)?.map_or(Ok(()), |failure| Err(failure.into()))),
                    false => (!row.get::<bool>(2)?).then(orphaned),
                };
                Ok(Operation { method: row.get(0)?, end })
            })
        })
    }

    /// Forgets the messages up to a number, and gives the others with their numbers.
    pub fn operation_messages(&self, id: &str, after: u64) -> Result<Vec<(u64, String)>> {
        self.passing(|tables| {
            tables.run("DELETE FROM operation_messages WHERE operation = ? AND number <= ?", params![id, after])?;
            let sql = "SELECT number, json FROM operation_messages WHERE operation = ? ORDER BY number";
            tables.all(sql, params![id], |row| Ok((row.get(0)?, row.get(1)?)))
        })
    }

    pub fn cancel_operation(&self, id: &str) -> Result<()> {
        self.passing(|tables| tables.run("UPDATE operations SET cancelled = 1 WHERE id = ?", params![id]))
    }
}
