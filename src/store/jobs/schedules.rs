//! What each scheduled task last did, so that a run missed during downtime is known to be owed.

use rusqlite::{Transaction, params};

use super::failure;
use crate::api;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Record {
    /// No run is owed for this time or before.
    pub settled: i64,
    pub last_run: Option<i64>,
    pub last_error: Option<api::Failure>,
}

/// A task's record. A new or changed rule owes nothing for the time before `now`.
pub fn adopt(tx: &Transaction, task: &str, rule: &str, now: i64) -> Result<Record> {
    let sql = "INSERT INTO schedules (task, rule, settled) VALUES (?1, ?2, ?3)
               ON CONFLICT DO UPDATE SET settled = iif(rule = ?2, min(settled, ?3), ?3), rule = ?2 RETURNING *";
    Ok(tx.query_row(sql, params![task, rule, now], |row| {
        Ok(Record { settled: row.get("settled")?, last_run: row.get("last_run")?, last_error: failure(row)? })
    })?)
}

pub fn save(tx: &Transaction, task: &str, record: &Record) -> Result<()> {
    let (reason, message) = record.last_error.as_ref().map(|error| (&error.reason, &error.message)).unzip();
    tx.execute(
        "UPDATE schedules SET settled = ?2, last_run = ?3, error_reason = ?4, error_message = ?5 WHERE task = ?1",
        params![task, record.settled, record.last_run, reason, message],
    )?;
    Ok(())
}

pub fn forget(tx: &Transaction, task: &str) -> Result<()> {
    tx.execute("DELETE FROM schedules WHERE task = ?1", [task])?;
    Ok(())
}
