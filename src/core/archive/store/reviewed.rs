//! What the figures on writers and on weeks need of each standing review, so that they read no report.

use std::collections::HashMap;
use std::ops::Range;

use super::reuse::{KeptReuse, Whose, clear_sums, note_writer};
use super::reused::{Reuse, places_of};
use super::sql::{Connection, Params, damaged, params};
use super::{JobNumber, StoreReader};
use crate::api::{self, Verdict};
use crate::error::Result;
use crate::model::time;

/// The dismissed code points of each text, by its order and its hash.
pub type Dismissals = HashMap<(String, i64), Vec<Range<usize>>>;

/// A verdict that stands.
pub struct Decision {
    pub verdict: Verdict,
    pub job: JobNumber,
    pub order: String,
    pub author: String,
    pub reviewer: String,
    pub time: i64,
    /// When its report was ready.
    pub ready: i64,
}

/// `dismissed` are the counted words that the review takes out, in order.
pub(super) fn note_review(
    connection: &Connection,
    job: JobNumber,
    review: &api::Review,
    report: &api::Report,
    dismissed: &[Range<usize>],
) -> Result<()> {
    let (places, is_rejected) = (places_of(report, dismissed), review.verdict() == Verdict::Rejected);
    let places = if places.is_empty() { Vec::new() } else { postcard::to_stdvec(&places).map_err(damaged)? };
    let reuse =
        if is_rejected { postcard::to_stdvec(&Reuse::of(report, |_| true)).map_err(damaged)? } else { Vec::new() };
    let reviewer = if review.reviewer.is_empty() { &review.caller } else { &review.reviewer };
    let time = review.verdict_time.or(review.update_time).as_ref().map_or(0, time::to_millis);
    let sql = "SELECT EXISTS (SELECT 1 FROM reviewed WHERE job = ? AND length(dismissed) + length(reuse) > 0)";
    if is_rejected || !places.is_empty() || connection.value::<bool>(sql, params![job])? {
        outdate_job(connection, job)?;
    }
    connection.run("DELETE FROM reviewed WHERE job = ? AND member = ?", params![job, review.member])?;
    let values: Params = params![job, review.member, review.verdict, reviewer, time, report.text_hash(), places, reuse];
    connection.run("INSERT INTO reviewed VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
}

/// Clears the sums that a job's reviews go into.
pub(super) fn outdate_job(connection: &Connection, job: JobNumber) -> Result<()> {
    note_writer(connection, &connection.value::<String>("SELECT author_id FROM jobs WHERE number = ?", params![job])?)?;
    let authors = "SELECT d.author_id FROM jobs j JOIN documents d ON d.order_id = j.order_id WHERE number = ?";
    clear_sums(connection, authors, params![job])
}

impl StoreReader {
    /// Of each text, the latest review counts.
    pub fn dismissals(&self, whose: Whose) -> Result<Dismissals> {
        let select = |orders: &str, values: Params| {
            let sql = format!(
                "SELECT order_id, text_hash, dismissed FROM jobs JOIN reviewed ON job = number
                 WHERE order_id IN ({orders}) ORDER BY number"
            );
            self.connection().all(&sql, values, |row| {
                let places = Some(row.bytes(2)?)
                    .filter(|bytes| !bytes.is_empty())
                    .map(postcard::from_bytes::<Vec<Range<usize>>>);
                Ok((
                    (row.get::<String>(0)?, row.get::<i64>(1)?),
                    places.transpose().map_err(damaged)?.unwrap_or_default(),
                ))
            })
        };
        let all = match whose {
            Whose::Author(author) => select(
                "SELECT order_id FROM documents WHERE author_id = ?1 AND author_id != ''
                 UNION SELECT order_id FROM jobs WHERE author_id = ?1",
                params![author],
            ),
            Whose::Order(order) => select("?", params![order]),
            Whose::Document(id) => select("SELECT order_id FROM documents WHERE id = ?", params![id.0]),
        };
        Ok(all?.into_iter().collect())
    }

    /// The rejected submissions, as their reports stood, newest first.
    pub fn rejected(&self, whose: Whose) -> Result<Vec<KeptReuse>> {
        let (column, value) = match whose {
            Whose::Author(author) => ("author_id", author),
            Whose::Order(order) => ("order_id", order),
            Whose::Document(_) => return Ok(Vec::new()),
        };
        let sql = format!(
            "SELECT id, member, order_id, author_id, created, reuse FROM jobs JOIN reviewed ON job = number
             WHERE {column} = ? AND verdict = ? ORDER BY number DESC"
        );
        self.connection().all(&sql, params![value, Verdict::Rejected as i32], |row| {
            let text = api::TextReuse {
                job_id: row.get(0)?,
                member: row.get(1)?,
                order_id: row.get(2)?,
                author_id: row.get(3)?,
                date: Some(time::from_millis(row.get(4)?)),
                ..Default::default()
            };
            Ok(KeptReuse { text, reuse: postcard::from_bytes(row.bytes(5)?).map_err(damaged)? })
        })
    }

    /// The verdicts of a range of time, and every earlier one that asked for a revision, oldest first.
    pub fn decisions(&self, range: &Range<i64>) -> Result<Vec<Decision>> {
        let sql =
            "SELECT verdict, job, order_id, author_id, reviewer, time, ended FROM reviewed JOIN jobs ON number = job
                   WHERE verdict != 0 AND time < ?2 AND (time >= ?1 OR verdict = ?3) ORDER BY time";
        self.connection().all(sql, params![range.start, range.end, Verdict::Revise as i32], |row| {
            Ok(Decision {
                verdict: Verdict::try_from(row.get::<i32>(0)?).unwrap_or_default(),
                job: row.get(1)?,
                order: row.get(2)?,
                author: row.get(3)?,
                reviewer: row.get(4)?,
                time: row.get(5)?,
                ready: row.get(6)?,
            })
        })
    }

    /// For each author, the number of reports in the jobs that were sent in a range of time.
    pub fn count_reports(&self, range: &Range<i64>) -> Result<Vec<(String, u32)>> {
        let sql = "SELECT author_id, CAST(sum(report_count) AS BIGINT) FROM jobs
                   WHERE created >= ? AND created < ? AND report_count > 0 GROUP BY author_id";
        self.connection().all(sql, params![range.start, range.end], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}
