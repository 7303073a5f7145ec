//! The changes of a job's state, from waiting to its end.

use std::collections::HashSet;

use prost::Message;

use super::contents::Part;
use super::{JobNumber, JobReader, JobWriter, QUEUED, RUNNING};
use crate::api::{self, JobState};
use crate::archive::store::sql::params;
use crate::archive::store::{Deed, Store, reviewed};
use crate::error::{Error, Result};
use crate::model::edit::Erasure;
use crate::model::{Actor, time};

/// A job to queue.
pub struct NewJob<'a> {
    /// Its id, request id, name, order, author, caller, deadline and the job that it follows.
    pub job: &'a api::Job,
    /// An encoded `CheckSubmissionRequest`.
    pub input: &'a [u8],
    /// Equal for equal work.
    pub work: &'a [u8],
    pub turn: i64,
    pub customer: &'a str,
    /// The stored documents that hold the submission's text.
    pub own_documents: &'a [String],
}

/// One start of a job. Only the latest can end it, so a node that has lost its lease changes nothing.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub number: JobNumber,
    pub count: u32,
    run: i64,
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

impl Store {
    /// Starts the job whose turn it is. The attempt is counted now, so that a crash counts too.
    pub fn begin_job(&self) -> Result<Option<(Attempt, api::Job)>> {
        if self.read()?.jobs().next()?.is_none() {
            return Ok(None);
        }
        self.change_jobs(|table| {
            let Some(number) = table.next()? else { return Ok(None) };
            table.count_queued(number, -1)?;
            let sql = "UPDATE jobs SET state = ?, attempts = attempts + 1, run = ? WHERE number = ?";
            table.connection.run(sql, params![RUNNING, self.run, number])?;
            let job = table.job(number)?;
            Ok(Some((Attempt { number, count: job.attempts, run: self.run }, job)))
        })
    }

    /// The attempts whose process has died or fallen silent.
    pub fn abandoned_jobs(&self) -> Result<Vec<Attempt>> {
        let sql = "SELECT number, attempts, run FROM jobs WHERE state = ? AND run != ?
                   AND run NOT IN (SELECT run FROM nodes WHERE seen >= ?)";
        self.read()?.connection().all(sql, params![RUNNING, self.run, self.alive_since()], |row| {
            Ok(Attempt { number: row.get(0)?, count: row.get(1)?, run: row.get(2)? })
        })
    }
}

impl JobReader<'_> {
    /// The job that a request id leads to, and the hash of its work.
    pub fn by_request(&self, request_id: &str) -> Result<Option<(JobNumber, Vec<u8>)>> {
        let sql = "SELECT number, work FROM job_requests r JOIN jobs ON number = job WHERE r.request_id = ?";
        self.connection.first(sql, params![request_id], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// How many jobs wait, and the size of their submissions.
    pub fn queued(&self) -> Result<(u32, u64)> {
        let sql = "SELECT queued_jobs, queued_bytes FROM counters";
        Ok(self.connection.first(sql, params![], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default())
    }

    pub fn any_ended_before(&self, time: i64) -> Result<bool> {
        self.connection.value("SELECT EXISTS (SELECT 1 FROM jobs WHERE ended < ?)", params![time])
    }

    pub fn count_running(&self) -> Result<u32> {
        self.connection.value("SELECT count(*) FROM jobs WHERE state = ?", params![RUNNING])
    }

    /// The job whose turn it is.
    ///
    /// Only one repeated attempt runs at a time. If a job brings the process down, the jobs that
    /// happened to run beside it are then not set aside with it.
    fn next(&self) -> Result<Option<JobNumber>> {
        let sql = "SELECT number FROM jobs WHERE state = ?1 AND not_before <= ?3
                   AND (attempts = 0 OR NOT EXISTS (SELECT 1 FROM jobs WHERE state = ?2 AND attempts > 1))
                   ORDER BY turn, number LIMIT 1";
        self.connection.optional(sql, params![QUEUED, RUNNING, time::now_millis()])
    }

    /// False once the job has ended, or has been taken from this attempt.
    pub fn stands(&self, attempt: Attempt) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM jobs WHERE number = ? AND state = ? AND attempts = ? AND run = ?)";
        self.connection.value(sql, params![attempt.number, RUNNING, attempt.count, attempt.run])
    }
}

impl JobWriter<'_> {
    pub fn insert(&self, new: &NewJob) -> Result<JobNumber> {
        let api::Job { id, request_id, name, order_id, author_id, recheck_of, revision_of, caller, deadline, .. } =
            new.job;
        let sql = "INSERT INTO jobs (id, request_id, work, name, order_id, author_id, recheck_of, bytes, state, turn,
                   deadline, created, caller, customer_id, search, revision_of, first_round)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let (bytes, deadline, now) = (new.input.len(), deadline.as_ref().map(time::to_millis), time::now_millis());
        let (NewJob { work, turn, customer, .. }, search) = (new, super::listing::search_text(new.job, None));
        let first_round = self.first_round(new.job.follows())?;
        let values = params![
            id,
            request_id,
            work,
            name,
            order_id,
            author_id,
            recheck_of,
            bytes,
            QUEUED,
            turn,
            deadline,
            now,
            caller,
            customer,
            search,
            revision_of,
            first_round
        ];
        let number = JobNumber(self.connection.insert(sql, "number", values)?);
        self.count_queued(number, 1)?;
        self.put_part(number, Part::Input, new.input)?;
        new.own_documents.iter().try_for_each(|document| self.link(number, document, true))?;
        self.remember_request(request_id, number).map(|()| number)
    }

    /// Counts a job into the queue's totals, or out of them, if it waits.
    fn count_queued(&self, number: JobNumber, sign: i64) -> Result<()> {
        let bytes = self
            .connection
            .optional("SELECT bytes FROM jobs WHERE number = ? AND state = ?", params![number, QUEUED])?;
        let sql = "UPDATE counters SET queued_jobs = queued_jobs + ?, queued_bytes = queued_bytes + ?";
        bytes.map_or(Ok(()), |bytes: i64| self.connection.run(sql, params![sign, sign * bytes]))
    }

    /// Joins a waiting job with the same work, if there is one. It takes the sooner deadline and turn.
    pub fn join(&self, new: &NewJob) -> Result<Option<JobNumber>> {
        let sql = "SELECT number, turn, deadline FROM jobs WHERE work = ? AND state + 0 = ? ORDER BY number LIMIT 1";
        let waiting = self.connection.first(sql, params![new.work, QUEUED], |row| {
            Ok((row.get(0)?, row.get::<i64>(1)?, row.get::<Option<i64>>(2)?))
        })?;
        let Some((number, turn, deadline)) = waiting else { return Ok(None) };
        let deadline = deadline.into_iter().chain(new.job.deadline.as_ref().map(time::to_millis)).min();
        self.connection.run(
            "UPDATE jobs SET turn = ?, deadline = ? WHERE number = ?",
            params![turn.min(new.turn), deadline, number],
        )?;
        self.remember_request(&new.job.request_id, number).map(|()| Some(number))
    }

    fn remember_request(&self, request_id: &str, number: JobNumber) -> Result<()> {
        if request_id.is_empty() {
            return Ok(());
        }
        self.connection.run("INSERT INTO job_requests VALUES (?, ?)", params![request_id, number])
    }

    /// Notes that a job holds a document's text: as a source, or as its `own` submission.
    pub fn link(&self, number: JobNumber, document: &str, own: bool) -> Result<()> {
        let sql = "INSERT INTO job_documents VALUES (?1, ?2, ?3)
                   ON CONFLICT (document, job) DO UPDATE SET own = job_documents.own | ?3";
        self.connection.run(sql, params![document, number, own])
    }

    /// Notes that an attempt is about to store the submission under this key.
    pub fn will_store(&self, number: JobNumber, key: &str) -> Result<()> {
        self.connection.run("UPDATE jobs SET stores_key = ? WHERE number = ?", params![key, number])
    }

    /// Puts a running job back. An attempt that was not the job's fault does not count.
    pub fn requeue(&self, attempt: Attempt, not_before: i64, counts: bool) -> Result<()> {
        if !self.stands(attempt)? {
            return Ok(());
        }
        let sql = "UPDATE jobs SET state = ?, not_before = ?, attempts = attempts - ? WHERE number = ?";
        self.connection.run(sql, params![QUEUED, not_before, !counts, attempt.number])?;
        self.count_queued(attempt.number, 1)
    }

    pub fn fail(&self, attempt: Attempt, error: &Error) -> Result<()> {
        if self.stands(attempt)? { self.end(attempt.number, JobState::Failed, Some(error)) } else { Ok(()) }
    }

    /// Ends a job, unless it has ended, and owes the webhook a call.
    pub fn end(&self, number: JobNumber, state: JobState, error: Option<&Error>) -> Result<()> {
        let (reason, message) = error.map(|error| (error.reason.code(), &error.message)).unzip();
        self.count_queued(number, -1)?;
        let hint = error.map_or("", |error| &error.hint);
        let sql = "UPDATE jobs SET state = ?, ended = ?, error_reason = ?, error_message = ?, error_hint = ?
                   WHERE number = ? AND ended IS NULL";
        if self.connection.execute(sql, params![state as i32, time::now_millis(), reason, message, hint, number])? > 0 {
            self.connection.run("DELETE FROM job_erasures WHERE job = ?", params![number])?;
            self.owe_call(number, None)?;
        }
        Ok(())
    }

    /// Stores a result, less the text of whatever was deleted while the job ran. False if the attempt came too late.
    pub fn finish(&self, attempt: Attempt, done: DoneJob) -> Result<bool> {
        if !self.stands(attempt)? {
            return Ok(false);
        }
        let number = attempt.number;
        let deleted = self.connection.column("SELECT document FROM job_erasures WHERE job = ?", params![number])?;
        self.end(number, JobState::Done, None)?;
        done.own.iter().try_for_each(|document| self.link(number, document, true))?;
        done.quoted.iter().try_for_each(|document| self.link(number, document, false))?;
        let api::Job { outcome, similarity, complete, new_source_ids, .. } = done.summary;
        let sql = "UPDATE jobs SET outcome = ?, similarity = ?, complete = ?, new_source_ids = ?, stores_key = NULL
                   WHERE number = ?";
        self.connection.run(sql, params![outcome, similarity, complete, new_source_ids.join("\n"), number])?;
        let result = Erasure { sources: &HashSet::from_iter(deleted), submission: false, names: false }.of(done.result);
        self.put_part(number, Part::Result, &result.encode_to_vec())?;
        self.summarise(number, &result).map(|()| true)
    }

    /// Removes up to `limit` jobs that ended before `time`, and returns their ids.
    pub fn expire(&self, time: i64, limit: usize) -> Result<Vec<String>> {
        let expired =
            self.connection.column("SELECT number FROM jobs WHERE ended < ? LIMIT ?", params![time, limit])?;
        let remove = |number: JobNumber| {
            let job = self.job(number)?;
            self.note(&Actor::default(), Deed::on_job(api::Action::Expire, &job, ""))?;
            reviewed::outdate_job(self.connection, number)?;
            self.erase_part(number, Part::Input)?;
            self.erase_part(number, Part::Result)?;
            for table in [
                "job_requests",
                "job_documents",
                "job_erasures",
                "job_members",
                "job_reviews",
                "job_review_log",
                "reviewed",
                "webhooks",
            ] {
                self.connection.run(&format!("DELETE FROM {table} WHERE job = ?"), params![number])?;
            }
            self.connection.run("DELETE FROM jobs WHERE number = ?", params![number]).map(|()| job.id)
        };
        expired.into_iter().map(remove).collect()
    }
}
