//! The webhook calls that are still owed. A call is owed in the transaction that ends its job.

use rusqlite::{Connection, OptionalExtension, Transaction, params};

use super::JobNumber;
use crate::error::Result;
use crate::model::time;

pub struct Owed {
    pub job: JobNumber,
    /// How many calls have failed.
    pub attempts: u32,
    pub due: i64,
}

pub(super) fn owe(tx: &Transaction, job: JobNumber) -> Result<()> {
    tx.execute("INSERT OR REPLACE INTO job_webhooks (job, due) VALUES (?1, ?2)", params![job, time::now_millis()])?;
    Ok(())
}

/// The call that is due soonest.
pub fn next(db: &Connection) -> Result<Option<Owed>> {
    let mut statement = db.prepare_cached("SELECT job, attempts, due FROM job_webhooks ORDER BY due, job LIMIT 1")?;
    Ok(statement
        .query_row([], |row| Ok(Owed { job: row.get(0)?, attempts: row.get(1)?, due: row.get(2)? }))
        .optional()?)
}

pub fn postpone(tx: &Transaction, job: JobNumber, due: i64) -> Result<()> {
    tx.execute("UPDATE job_webhooks SET attempts = attempts + 1, due = ?2 WHERE job = ?1", params![job, due])?;
    Ok(())
}

pub fn settle(tx: &Transaction, job: JobNumber) -> Result<()> {
    tx.execute("DELETE FROM job_webhooks WHERE job = ?1", [job])?;
    Ok(())
}

/// For a daemon without a webhook, so that setting one later does not replay old jobs.
pub fn settle_all(tx: &Transaction) -> Result<()> {
    tx.execute("DELETE FROM job_webhooks", [])?;
    Ok(())
}
