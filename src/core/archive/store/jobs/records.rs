//! A job as callers see it: its summary and reviews.

use prost::Message;

use super::{JobNumber, JobReader, JobWriter, QUEUED, damaged};
use crate::api::{self, JobState};
use crate::archive::store::documents::under_key;
use crate::archive::store::reviewed;
use crate::archive::store::sql::{Row, params};
use crate::error::{Error, Reason, Result};
use crate::model::time;

const EARLIER_REVIEWS: usize = 100;

/// A job's turn and number, which order the queue.
type Place = (i64, JobNumber);

fn review(row: &Row) -> Result<api::Review> {
    api::Review::decode(row.bytes(0)?).map_err(damaged)
}

impl JobReader<'_> {
    pub fn number(&self, id: &str) -> Result<JobNumber> {
        self.connection.optional("SELECT number FROM jobs WHERE id = ?", params![id])?.ok_or_else(no_such_job)
    }

    /// Everything but the stage, which only the node that runs it knows.
    pub fn job(&self, number: JobNumber) -> Result<api::Job> {
        self.jobs(&[number])?.pop().ok_or_else(no_such_job)
    }

    /// Without those that have expired.
    pub fn jobs(&self, numbers: &[JobNumber]) -> Result<Vec<api::Job>> {
        let mut jobs = Vec::new();
        for &number in numbers {
            jobs.extend(self.unplaced(number)?.map(|(job, turn)| (job, (turn, number))));
        }
        let mut waiting: Vec<_> = jobs.iter_mut().filter(|(job, _)| job.state() == JobState::Queued).collect();
        waiting.sort_by_key(|(_, place)| std::cmp::Reverse(*place));
        let mut later: Option<(u32, Place)> = None;
        for (job, place) in waiting {
            let position = match later {
                Some((position, later)) => position.saturating_sub(self.queued_between(*place, later)?),
                None => self.queue_position(*place)?,
            };
            (job.queue_position, later) = (position.max(1), Some((position, *place)));
        }
        Ok(jobs.into_iter().map(|(job, _)| job).collect())
    }

    /// Counted from the nearer end of the queue.
    fn queue_position(&self, place: Place) -> Result<u32> {
        let sql = "SELECT coalesce((SELECT min(turn) FROM jobs WHERE state = ?1), 0),
                   coalesce((SELECT max(turn) FROM jobs WHERE state = ?1), 0)";
        let middle = self.connection.first(sql, params![QUEUED], |row| Ok(row.get::<i64>(0)?.midpoint(row.get(1)?)))?;
        if Some(place.0) < middle {
            return self.queued_between((i64::MIN, JobNumber(0)), place);
        }
        Ok(self.queued()?.0.saturating_sub(self.queued_between(place, (i64::MAX, JobNumber(0)))?))
    }

    fn queued_between(&self, after: Place, until: Place) -> Result<u32> {
        let sql = "SELECT count(*) FROM jobs WHERE state = ?1 AND turn >= ?2 AND turn <= ?4
                   AND (turn, number) > (?2, ?3) AND (turn, number) <= (?4, ?5)";
        self.connection.value(sql, params![QUEUED, after.0, after.1, until.0, until.1])
    }

    /// A job, and its turn.
    fn unplaced(&self, number: JobNumber) -> Result<Option<(api::Job, i64)>> {
        let sql =
            "SELECT id, request_id, name, order_id, author_id, state, deadline, created, ended, attempts, error_reason,
                   error_message, outcome, similarity, complete, recheck_of, new_source_ids, caller, reports, turn,
                   revision_of, superseded_by, error_hint
                   FROM jobs WHERE number = ?";
        let mut found = self.connection.first(sql, params![number], |row| {
            let timestamp = |column| row.get::<Option<i64>>(column).map(|millis| millis.map(time::from_millis));
            let operator_hint = row.get(22)?;
            let job = api::Job {
                id: row.get(0)?,
                request_id: row.get(1)?,
                name: row.get(2)?,
                order_id: row.get(3)?,
                author_id: row.get(4)?,
                state: row.get(5)?,
                deadline: timestamp(6)?,
                create_time: timestamp(7)?,
                end_time: timestamp(8)?,
                attempts: row.get(9)?,
                error: row.failure(10)?.map(|failure| api::Failure { operator_hint, ..failure }),
                outcome: row.get(12)?,
                similarity: row.get(13)?,
                complete: row.get(14)?,
                recheck_of: row.get(15)?,
                new_source_ids: row.get::<String>(16)?.lines().map(str::to_owned).collect(),
                caller: row.get(17)?,
                revision_of: row.get(20)?,
                superseded_by: row.get(21)?,
                ..api::Job::decode(row.bytes(18)?).map_err(damaged)?
            };
            Ok((job, row.get(19)?))
        })?;
        if let Some((job, _)) = found.as_mut().filter(|(job, _)| job.state() == JobState::Done) {
            let sql = "SELECT review FROM job_reviews WHERE job = ? ORDER BY member";
            job.reviews = self.connection.all(sql, params![number], review)?;
        }
        Ok(found)
    }

    /// The reviews that no longer stand, oldest first.
    pub fn earlier_reviews(&self, number: JobNumber) -> Result<Vec<api::Review>> {
        let sql = "SELECT review FROM job_review_log WHERE job = ?1
                   AND review NOT IN (SELECT review FROM job_reviews WHERE job = ?1) ORDER BY id DESC LIMIT ?2";
        Ok(self.connection.all(sql, params![number, EARLIER_REVIEWS], review)?.into_iter().rev().collect())
    }

    pub fn logged_review(&self, id: i64) -> Result<Option<api::Review>> {
        self.connection.first("SELECT review FROM job_review_log WHERE id = ?", params![id], review)
    }

    /// Whether a job stored this document after checking it.
    pub fn stored(&self, document: &str) -> Result<bool> {
        for number in self
            .connection
            .column("SELECT job FROM job_documents WHERE document = ? AND own != 0", params![document])?
        {
            if self.input(number).is_ok_and(|check| check.add.is_some()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn customer(&self, number: JobNumber) -> Result<String> {
        self.connection.value("SELECT customer_id FROM jobs WHERE number = ?", params![number])
    }

    /// The stored documents that hold a job's submission, also if it was interrupted after storing them.
    pub fn own_documents(&self, number: JobNumber) -> Result<Vec<String>> {
        let mut own =
            self.connection.column("SELECT document FROM job_documents WHERE job = ? AND own != 0", params![number])?;
        let key: Option<String> =
            self.connection.value("SELECT stores_key FROM jobs WHERE number = ?", params![number])?;
        if let Some(key) = key {
            own.extend(under_key(self.connection, &key)?.iter().map(|record| record.id.to_string()));
        }
        own.sort();
        own.dedup();
        Ok(own)
    }
}

impl JobWriter<'_> {
    /// Makes a review of this report stand.
    pub fn put_review(&self, number: JobNumber, review: &api::Review, report: &api::Report) -> Result<()> {
        let sql = "INSERT INTO job_reviews (job, member, review) VALUES (?1, ?2, ?3)
                   ON CONFLICT (job, member) DO UPDATE SET review = ?3";
        self.connection.run(sql, params![number, review.member, review.encode_to_vec()])?;
        let dismissed = api::merged(review.dismissed_words(report).into_iter());
        reviewed::note_review(self.connection, number, review, report, &dismissed)?;
        self.relist(number, Some(review.member))
    }

    /// Keeps a review for good, and gives its id.
    pub fn log_review(&self, number: JobNumber, review: &api::Review) -> Result<i64> {
        let sql = "INSERT INTO job_review_log (job, review) VALUES (?, ?)";
        self.connection.insert(sql, "id", params![number, review.encode_to_vec()])
    }

    pub(super) fn erase_notes(&self, number: JobNumber) -> Result<()> {
        for (table, key) in [("job_reviews", "member"), ("job_review_log", "id")] {
            let sql = format!("SELECT review, {key} FROM {table} WHERE job = ?");
            for (old, id) in self.connection.all(&sql, params![number], |row| Ok((review(row)?, row.get::<i64>(1)?)))? {
                let (note, writer_note, passage_notes) = Default::default();
                let new = api::Review { note, writer_note, passage_notes, ..old }.encode_to_vec();
                self.connection.run(
                    &format!("UPDATE {table} SET review = ? WHERE job = ? AND {key} = ?"),
                    params![new, number, id],
                )?;
            }
        }
        Ok(())
    }
}

fn no_such_job() -> Error {
    Error::new(Reason::NotFound, "there is no such job; check the id")
        .hint(", and whether jobs.retention_days has passed")
}
