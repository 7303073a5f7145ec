//! A job as callers see it: its summary and reviews.

use prost::Message;
use rusqlite::{OptionalExtension, params};

use super::{JobNumber, JobReader, JobWriter, QUEUED, damaged};
use crate::api;
use crate::archive::store::failure;
use crate::error::{Error, Reason, Result};
use crate::model::time;

impl JobReader<'_> {
    pub fn number(&self, id: &str) -> Result<JobNumber> {
        let found =
            self.connection.prepare_cached("SELECT number FROM jobs WHERE id = ?1")?.query_row([id], |row| row.get(0));
        found.optional()?.ok_or_else(no_such_job)
    }

    /// Everything but the stage, which only the running daemon knows.
    pub fn job(&self, number: JobNumber) -> Result<api::Job> {
        let sql = "SELECT *, iif(state = ?2, (SELECT count(*) FROM jobs AS other
                   WHERE other.state = ?2 AND (other.turn, other.number) <= (jobs.turn, jobs.number)), 0) AS position
                   FROM jobs WHERE number = ?1";
        let found = self.connection.prepare_cached(sql)?.query_row(params![number, QUEUED], |row| {
            let timestamp = |column| row.get::<_, Option<i64>>(column).map(|millis| millis.map(time::from_millis));
            Ok(api::Job {
                id: row.get("id")?,
                request_id: row.get("request_id")?,
                name: row.get("name")?,
                order_id: row.get("order_id")?,
                author_id: row.get("author_id")?,
                state: row.get("state")?,
                queue_position: row.get("position")?,
                deadline: timestamp("deadline")?,
                create_time: timestamp("created")?,
                end_time: timestamp("ended")?,
                attempts: row.get("attempts")?,
                error: failure(row)?,
                outcome: row.get("outcome")?,
                similarity: row.get("similarity")?,
                complete: row.get("complete")?,
                recheck_of: row.get("recheck_of")?,
                new_source_ids: row.get::<_, String>("new_source_ids")?.lines().map(str::to_owned).collect(),
                ..Default::default()
            })
        });
        let mut job = found.optional()?.ok_or_else(no_such_job)?;
        let mut reviews =
            self.connection.prepare_cached("SELECT review FROM job_reviews WHERE job = ?1 ORDER BY member")?;
        for bytes in reviews.query_map([number], |row| row.get::<_, Vec<u8>>(0))? {
            job.reviews.push(api::Review::decode(bytes?.as_slice()).map_err(damaged)?);
        }
        Ok(job)
    }

    /// Up to `limit` jobs older than `before` that the request selects, newest first.
    pub fn list(&self, request: &api::ListJobsRequest, before: JobNumber, limit: usize) -> Result<Vec<JobNumber>> {
        let query = request.query.trim().to_lowercase();
        // SQLite folds the case of ASCII only, so the query is compared here.
        let by_order = if request.order_id.is_empty() { "?2 = ''" } else { "order_id = ?2" };
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT number, state, name, order_id, author_id,
             ?3 <> '' AND EXISTS (SELECT 1 FROM job_reviews WHERE job = number AND instr(note, ?3))
             FROM jobs WHERE number < ?1 AND {by_order} ORDER BY number DESC"
        ))?;
        let mut rows = statement.query(params![before, request.order_id, query])?;
        let mut found = Vec::new();
        while found.len() < limit
            && let Some(row) = rows.next()?
        {
            if !request.states.is_empty() && !request.states.contains(&row.get(1)?) {
                continue;
            }
            let fields: [String; 3] = [row.get(2)?, row.get(3)?, row.get(4)?];
            if row.get(5)? || fields.iter().any(|field| field.to_lowercase().contains(&query)) {
                found.push(row.get(0)?);
            }
        }
        Ok(found)
    }

    /// The stored documents that hold a job's submission, also if it was interrupted after storing them.
    pub fn own_documents(&self, number: JobNumber) -> Result<Vec<String>> {
        let mut statement = self.connection.prepare_cached(
            "SELECT document FROM job_documents WHERE job = ?1 AND own
             UNION SELECT 'd' || documents.id FROM jobs JOIN documents ON key >= stores_key AND key < stores_key || '0'
             WHERE number = ?1 AND instr(key || '/', stores_key || '/') = 1",
        )?;
        Ok(statement.query_map([number], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}

impl JobWriter<'_> {
    pub fn put_review(&self, number: JobNumber, review: &api::Review) -> Result<()> {
        self.connection.execute(
            "INSERT OR REPLACE INTO job_reviews SELECT number, ?2, ?3, ?4 FROM jobs WHERE number = ?1",
            params![number, review.member, review.note.to_lowercase(), review.encode_to_vec()],
        )?;
        Ok(())
    }
}

fn no_such_job() -> Error {
    Error::new(Reason::NotFound, "there is no such job; check the id, and whether jobs.retention_days has passed")
}
