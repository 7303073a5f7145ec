//! The webhook calls that are still owed. A call is owed in the transaction that ends its job.

use rusqlite::{OptionalExtension, params};

use super::{JobNumber, JobReader, JobWriter};
use crate::error::Result;
use crate::model::time;

pub struct OwedCall {
    pub job: JobNumber,
    /// How many calls have failed.
    pub attempts: u32,
    pub due: i64,
}

impl JobReader<'_> {
    /// The call that is due soonest.
    pub fn next_call(&self) -> Result<Option<OwedCall>> {
        let mut statement =
            self.connection.prepare_cached("SELECT job, attempts, due FROM job_webhooks ORDER BY due, job LIMIT 1")?;
        Ok(statement
            .query_row([], |row| Ok(OwedCall { job: row.get(0)?, attempts: row.get(1)?, due: row.get(2)? }))
            .optional()?)
    }
}

impl JobWriter<'_> {
    pub(super) fn owe_call(&self, job: JobNumber) -> Result<()> {
        self.connection.execute(
            "INSERT OR REPLACE INTO job_webhooks (job, due) VALUES (?1, ?2)",
            params![job, time::now_millis()],
        )?;
        Ok(())
    }

    pub fn postpone_call(&self, job: JobNumber, due: i64) -> Result<()> {
        self.connection
            .execute("UPDATE job_webhooks SET attempts = attempts + 1, due = ?2 WHERE job = ?1", params![job, due])?;
        Ok(())
    }

    pub fn settle_call(&self, job: JobNumber) -> Result<()> {
        self.connection.execute("DELETE FROM job_webhooks WHERE job = ?1", [job])?;
        Ok(())
    }

    /// For a daemon without a webhook, so that setting one later does not replay old jobs.
    pub fn settle_all_calls(&self) -> Result<()> {
        self.connection.execute("DELETE FROM job_webhooks", [])?;
        Ok(())
    }
}
