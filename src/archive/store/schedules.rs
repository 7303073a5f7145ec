//! What each scheduled task last did, so that a run missed during downtime is known to be owed.

use rusqlite::{Row, params};

use super::{Store, execute, failure};
use crate::api;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct ScheduleRecord {
    /// No run is owed for this time or before.
    pub settled: i64,
    pub last_run: Option<i64>,
    pub last_error: Option<api::Failure>,
}

fn record(row: &Row) -> rusqlite::Result<ScheduleRecord> {
    Ok(ScheduleRecord { settled: row.get("settled")?, last_run: row.get("last_run")?, last_error: failure(row)? })
}

impl Store {
    /// A task's record. A new or changed rule owes nothing for the time before `now`.
    pub fn adopt_schedule(&self, task: &str, rule: &str, now: i64) -> Result<ScheduleRecord> {
        let sql = "INSERT INTO schedules (task, rule, settled) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET settled = iif(rule = ?2, min(settled, ?3), ?3), rule = ?2 RETURNING *";
        self.write(|transaction| Ok(transaction.query_row(sql, params![task, rule, now], record)?))
    }

    pub fn save_schedule(&self, task: &str, record: &ScheduleRecord) -> Result<()> {
        let (reason, message) = record.last_error.as_ref().map(|error| (&error.reason, &error.message)).unzip();
        let sql = "UPDATE schedules SET settled = ?, last_run = ?, error_reason = ?, error_message = ? WHERE task = ?";
        let values = params![record.settled, record.last_run, reason, message, task];
        self.write(|transaction| execute(transaction, sql, values).map(drop))
    }

    pub fn forget_schedule(&self, task: &str) -> Result<()> {
        self.write(|transaction| execute(transaction, "DELETE FROM schedules WHERE task = ?", [task]).map(drop))
    }
}
