//! The rounds of one piece of work: a job, its revisions and its rechecks.

use super::{JobNumber, JobReader, JobWriter};
use crate::api;
use crate::archive::store::sql::params;
use crate::error::Result;

const LATEST_ROUNDS: usize = 50;

impl JobReader<'_> {
    /// The id of the first round of the job with this id; empty if there is no such job.
    pub(super) fn first_round(&self, id: &str) -> Result<String> {
        let sql = "SELECT CASE WHEN first_round = '' THEN id ELSE first_round END FROM jobs WHERE id = ?";
        Ok(self.connection.optional(sql, params![id])?.unwrap_or_default())
    }

    /// The latest verdict on any job of an order.
    pub fn last_verdict(&self, order: &str) -> Result<api::Verdict> {
        let sql = "SELECT r.verdict FROM reviewed r JOIN jobs ON number = job
                   WHERE order_id = ? AND order_id != '' AND r.verdict != 0 ORDER BY r.time DESC, job DESC LIMIT 1";
        let verdict = self.connection.optional::<i32>(sql, params![order])?;
        Ok(verdict.and_then(|verdict| verdict.try_into().ok()).unwrap_or_default())
    }

    /// Oldest first, with the job itself. None for a job that stands alone.
    pub fn rounds(&self, id: &str) -> Result<Vec<api::Job>> {
        let sql = "SELECT number FROM jobs WHERE id = ?1
                   UNION SELECT number FROM jobs WHERE first_round = ?1 AND first_round != '' ORDER BY 1 DESC LIMIT ?2";
        let mut numbers: Vec<JobNumber> = self.connection.column(sql, params![self.first_round(id)?, LATEST_ROUNDS])?;
        numbers.reverse();
        if numbers.len() > 1 { self.jobs(&numbers) } else { Ok(Vec::new()) }
    }
}

impl JobWriter<'_> {
    /// Puts a job in the place of an earlier one, and of that one's other rechecks.
    pub fn supersede(&self, earlier: &str, number: JobNumber, id: &str) -> Result<()> {
        let sql = "UPDATE jobs SET superseded_by = ?1, awaiting = 0 WHERE id = ?2
                   OR (first_round = ?3 AND first_round != '' AND recheck_of = ?2 AND superseded_by = '' AND number < ?4)";
        self.connection.run(sql, params![id, earlier, self.first_round(earlier)?, number])
    }
}
