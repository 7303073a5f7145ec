//! The webhook calls that are still owed. A call is owed in the transaction that ends its job or records its verdict.

use super::{JobNumber, JobReader, JobWriter};
use crate::archive::store::sql::params;
use crate::error::Result;
use crate::model::time;

pub struct OwedCall {
    pub id: i64,
    pub job: JobNumber,
    /// The logged review, if the call is for a verdict.
    pub review: Option<i64>,
    /// How many calls have failed.
    pub attempts: u32,
    pub due: i64,
}

impl JobReader<'_> {
    /// The call that is due soonest.
    pub fn next_call(&self) -> Result<Option<OwedCall>> {
        self.connection.first(
            "SELECT id, job, review, attempts, due FROM webhooks ORDER BY due, id LIMIT 1",
            params![],
            |row| {
                Ok(OwedCall {
                    id: row.get(0)?,
                    job: row.get(1)?,
                    review: row.get(2)?,
                    attempts: row.get(3)?,
                    due: row.get(4)?,
                })
            },
        )
    }
}

impl JobWriter<'_> {
    pub fn owe_call(&self, job: JobNumber, review: Option<i64>) -> Result<()> {
        let sql = "INSERT INTO webhooks (job, review, attempts, due) VALUES (?, ?, 0, ?)";
        self.connection.run(sql, params![job, review, time::now_millis()])
    }

    pub fn postpone_call(&self, id: i64, due: i64) -> Result<()> {
        self.connection.run("UPDATE webhooks SET attempts = attempts + 1, due = ? WHERE id = ?", params![due, id])
    }

    pub fn settle_call(&self, id: i64) -> Result<()> {
        self.connection.run("DELETE FROM webhooks WHERE id = ?", params![id])
    }

    /// For a daemon without a webhook, so that setting one later does not replay old jobs.
    pub fn settle_calls_before(&self, time: i64) -> Result<()> {
        self.connection.run("DELETE FROM webhooks WHERE due <= ?", params![time])
    }
}
