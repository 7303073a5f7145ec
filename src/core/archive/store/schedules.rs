//! What each scheduled task last did, so that a run missed during downtime is known to be owed.

use super::Store;
use super::sql::{Row, params};
use crate::api;
use crate::error::Result;
use crate::model::time;

#[derive(Clone, Debug)]
pub struct ScheduleRecord {
    /// No run is owed for this time or before.
    pub settled: i64,
    pub last_run: Option<i64>,
    pub last_error: Option<api::Failure>,
}

fn record(row: &Row) -> Result<ScheduleRecord> {
    Ok(ScheduleRecord { settled: row.get(0)?, last_run: row.get(1)?, last_error: row.failure(2)? })
}

impl Store {
    /// A new or changed rule owes nothing for the time before `now`.
    pub fn adopt_schedule(&self, task: &str, rule: &str, now: i64) -> Result<()> {
        let sql = "INSERT INTO schedules (task, rule, settled) VALUES (?1, ?2, ?3) ON CONFLICT (task) DO UPDATE SET rule = ?2,
                   settled = CASE WHEN schedules.rule = ?2 AND schedules.settled < ?3 THEN schedules.settled ELSE ?3 END";
        self.write(|store| store.run(sql, params![task, rule, now]))
    }

    pub fn schedule(&self, task: &str) -> Result<Option<ScheduleRecord>> {
        let sql = "SELECT settled, last_run, error_reason, error_message FROM schedules WHERE task = ?";
        self.read()?.connection().first(sql, params![task], record)
    }

    pub fn save_schedule(&self, task: &str, record: &ScheduleRecord) -> Result<()> {
        let (reason, message) = record.last_error.as_ref().map(|error| (&error.reason, &error.message)).unzip();
        let sql = "UPDATE schedules SET settled = ?, last_run = ?, error_reason = ?, error_message = ? WHERE task = ?";
        self.write(|store| store.run(sql, params![record.settled, record.last_run, reason, message, task]))
    }

    pub fn forget_schedule(&self, task: &str) -> Result<()> {
        let before = time::now_millis().saturating_sub(self.left_to_others(i64::MAX));
        self.write(|store| store.run("DELETE FROM schedules WHERE task = ? AND settled <= ?", params![task, before]))
    }
}
