//! The changes of a job's state, from waiting to its end.

use std::collections::HashSet;

use prost::Message;
use rusqlite::{OptionalExtension, params};

use super::contents::Part;
use super::{JobNumber, JobReader, JobWriter, QUEUED, RUNNING};
use crate::api::{self, JobState};
use crate::error::{Error, Result};
use crate::model::edit::Erasure;
use crate::model::time;

/// A job to queue.
pub struct NewJob<'a> {
    /// Its id, request id, name, order, author, deadline and the job that it rechecks.
    pub job: &'a api::Job,
    /// An encoded `CheckSubmissionRequest`.
    pub input: &'a [u8],
    /// Equal for equal work.
    pub work: &'a [u8],
    pub turn: i64,
    /// The stored documents that hold the submission's text.
    pub own_documents: &'a [String],
}

/// What a job that is done leaves.
pub struct DoneJob {
    /// Its outcome, similarity, completeness and new sources.
    pub summary: api::Job,
    pub result: api::CheckSubmissionResponse,
    /// The ids of the documents that the result quotes, and of those that hold the submission.
    pub quoted: Vec<String>,
    pub own: Vec<String>,
}

impl JobReader<'_> {
    /// The job that a request id leads to, and the hash of its work.
    pub fn by_request(&self, request_id: &str) -> Result<Option<(JobNumber, Vec<u8>)>> {
        let sql = "SELECT number, work FROM job_requests r JOIN jobs ON number = job WHERE r.request_id = ?1";
        Ok(self.connection.query_row(sql, [request_id], |row| Ok((row.get(0)?, row.get(1)?))).optional()?)
    }

    /// How many jobs are in a state, and the size of their submissions.
    pub fn load(&self, state: JobState) -> Result<(u32, u64)> {
        let sql = "SELECT count(*), coalesce(sum(bytes), 0) FROM jobs WHERE state = ?1";
        Ok(self.connection.query_row(sql, [state as i32], |row| Ok((row.get(0)?, row.get(1)?)))?)
    }

    /// The job whose turn it is.
    ///
    /// Only one repeated attempt runs at a time. If a job brings the process down, the jobs that
    /// happened to run beside it are then not set aside with it.
    pub fn next(&self) -> Result<Option<JobNumber>> {
        let sql = "SELECT number FROM jobs WHERE state = ?1 AND not_before <= ?3
                   AND (attempts = 0 OR NOT EXISTS (SELECT 1 FROM jobs WHERE state = ?2 AND attempts > 1))
                   ORDER BY turn, number LIMIT 1";
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_row(params![QUEUED, RUNNING, time::now_millis()], |row| row.get(0))
            .optional()?)
    }

    /// The running jobs, each with its attempts.
    pub fn running(&self) -> Result<Vec<(JobNumber, u32)>> {
        let mut statement = self.connection.prepare("SELECT number, attempts FROM jobs WHERE state = ?1")?;
        Ok(statement.query_map([RUNNING], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }
}

impl JobWriter<'_> {
    pub fn insert(&self, new: &NewJob) -> Result<JobNumber> {
        let job = new.job;
        self.connection.execute(
            "INSERT INTO jobs (id, request_id, work, name, order_id, author_id, recheck_of, bytes, state, turn, deadline,
             created) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
            params![
                job.id,
                job.request_id,
                new.work,
                job.name,
                job.order_id,
                job.author_id,
                job.recheck_of,
                new.input.len(),
                QUEUED,
                new.turn,
                job.deadline.as_ref().map(time::to_millis),
                time::now_millis(),
            ],
        )?;
        let number = JobNumber(self.connection.last_insert_rowid());
        self.put_part(number, Part::Input, new.input)?;
        for document in new.own_documents {
            self.link(number, document, true)?;
        }
        self.remember_request(&job.request_id, number)?;
        Ok(number)
    }

    /// Joins a waiting job with the same work, if there is one. It takes the sooner deadline and turn.
    pub fn join(&self, new: &NewJob) -> Result<Option<JobNumber>> {
        let sql = "UPDATE jobs SET turn = min(turn, ?3), deadline = coalesce(min(deadline, ?4), deadline, ?4)
                   WHERE number = (SELECT min(number) FROM jobs WHERE work = ?1 AND state = ?2) RETURNING number";
        let deadline = new.job.deadline.as_ref().map(time::to_millis);
        let joined = self
            .connection
            .query_row(sql, params![new.work, QUEUED, new.turn, deadline], |row| row.get(0))
            .optional()?;
        if let Some(number) = joined {
            self.remember_request(&new.job.request_id, number)?;
        }
        Ok(joined)
    }

    fn remember_request(&self, request_id: &str, number: JobNumber) -> Result<()> {
        if !request_id.is_empty() {
            self.connection.execute("INSERT INTO job_requests VALUES (?1, ?2)", params![request_id, number])?;
        }
        Ok(())
    }

    fn link(&self, number: JobNumber, document: &str, own: bool) -> Result<()> {
        let sql = "INSERT INTO job_documents VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET own = max(own, ?3)";
        self.connection.prepare_cached(sql)?.execute(params![document, number, own])?;
        Ok(())
    }

    /// Starts an attempt. It is counted now, so that a crash counts too.
    pub fn begin(&self, number: JobNumber) -> Result<()> {
        self.connection.execute(
            "UPDATE jobs SET state = ?2, attempts = attempts + 1 WHERE number = ?1",
            params![number, RUNNING],
        )?;
        Ok(())
    }

    /// Notes that an attempt is about to store the submission under this key.
    pub fn will_store(&self, number: JobNumber, key: &str) -> Result<()> {
        self.connection.execute("UPDATE jobs SET stores_key = ?2 WHERE number = ?1", params![number, key])?;
        Ok(())
    }

    /// Puts a running job back. An attempt that was not the job's fault does not count.
    pub fn requeue(&self, number: JobNumber, not_before: i64, counts: bool) -> Result<()> {
        self.connection.execute(
            "UPDATE jobs SET state = ?2, not_before = ?3, attempts = attempts - ?4 WHERE number = ?1 AND state = ?5",
            params![number, QUEUED, not_before, !counts, RUNNING],
        )?;
        Ok(())
    }

    /// Ends a job and owes the webhook a call. False if the job had already ended.
    pub fn end(&self, number: JobNumber, state: JobState, error: Option<&Error>) -> Result<bool> {
        let (reason, message) = error.map(|error| (error.reason.code(), &error.message)).unzip();
        let changed = self.connection.execute(
            "UPDATE jobs SET state = ?2, ended = ?3, error_reason = ?4, error_message = ?5
             WHERE number = ?1 AND ended IS NULL",
            params![number, state as i32, time::now_millis(), reason, message],
        )?;
        if changed > 0 {
            self.connection.execute("DELETE FROM job_erasures WHERE job = ?1", [number])?;
            self.owe_call(number)?;
        }
        Ok(changed > 0)
    }

    /// Stores a result, less the text of whatever was deleted while the job ran.
    pub fn finish(&self, number: JobNumber, done: DoneJob) -> Result<()> {
        let mut statement = self.connection.prepare_cached("SELECT document FROM job_erasures WHERE job = ?1")?;
        let deleted: HashSet<String> = statement.query_map([number], |row| row.get(0))?.collect::<Result<_, _>>()?;
        if !self.end(number, JobState::Done, None)? {
            return Ok(());
        }
        done.own.iter().try_for_each(|document| self.link(number, document, true))?;
        done.quoted.iter().try_for_each(|document| self.link(number, document, false))?;
        let api::Job { outcome, similarity, complete, new_source_ids, .. } = done.summary;
        self.connection.execute(
            "UPDATE jobs SET outcome = ?2, similarity = ?3, complete = ?4, new_source_ids = ?5, stores_key = NULL
             WHERE number = ?1",
            params![number, outcome, similarity, complete, new_source_ids.join("\n")],
        )?;
        let result = Erasure { sources: &deleted, submission: false, names: false }.of(done.result);
        self.put_part(number, Part::Result, &result.encode_to_vec())
    }

    /// Removes up to `limit` jobs that ended before `time`, and returns how many.
    pub fn expire(&self, time: i64, limit: usize) -> Result<usize> {
        let mut statement = self.connection.prepare("SELECT number FROM jobs WHERE ended < ?1 LIMIT ?2")?;
        let expired: Vec<JobNumber> =
            statement.query_map(params![time, limit], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for &number in &expired {
            self.erase_part(number, Part::Input)?;
            self.erase_part(number, Part::Result)?;
            self.connection.execute("DELETE FROM jobs WHERE number = ?1", [number])?;
        }
        Ok(expired.len())
    }
}
