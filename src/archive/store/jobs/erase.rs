//! Finds the jobs that hold deleted text or names, and erases those from them.

use std::collections::{BTreeMap, HashSet};

use prost::Message;
use rusqlite::params;

use super::contents::{Part, submission_deleted};
use super::{JobNumber, JobWriter, RUNNING};
use crate::api::{self, JobState};
use crate::error::{Reason, Result};
use crate::model::edit::{DETAILS_REMOVED, Erasure, NAME_REMOVED};

impl JobWriter<'_> {
    /// Erases deleted documents from the jobs that quote them, or whose submission they were.
    pub(in crate::archive::store) fn erase_documents(&self, ids: &[String]) -> Result<()> {
        let mut note = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO job_erasures SELECT number, ?1 FROM jobs WHERE state = ?2")?;
        let mut unlink =
            self.connection.prepare_cached("DELETE FROM job_documents WHERE document = ?1 RETURNING job, own")?;
        let mut holders = BTreeMap::<JobNumber, bool>::new();
        for id in ids {
            note.execute(params![id, RUNNING])?;
            for row in unlink.query_map([id], |row| Ok((row.get(0)?, row.get::<_, bool>(1)?)))? {
                let (number, own) = row?;
                *holders.entry(number).or_default() |= own;
            }
        }
        let sources = &ids.iter().cloned().collect();
        holders
            .into_iter()
            .try_for_each(|(number, submission)| self.erase_job(number, Erasure { sources, submission, names: false }))
    }

    /// Erases the submissions of a deleted order's jobs, which need not have been stored as documents.
    pub(in crate::archive::store) fn erase_order(&self, order_id: &str) -> Result<()> {
        self.erase_submissions("SELECT number FROM jobs WHERE order_id = ?1 AND ?1 <> ''", order_id)
    }

    /// As [`Self::erase_order`], for an author.
    pub(in crate::archive::store) fn erase_author(&self, author_id: &str) -> Result<()> {
        self.erase_submissions("SELECT number FROM jobs WHERE author_id = ?1 AND ?1 <> ''", author_id)
    }

    fn erase_submissions(&self, sql: &str, value: &str) -> Result<()> {
        let numbers: Vec<JobNumber> =
            self.connection.prepare(sql)?.query_map([value], |row| row.get(0))?.collect::<Result<_, _>>()?;
        numbers.into_iter().try_for_each(|number| {
            self.erase_job(number, Erasure { sources: &HashSet::new(), submission: true, names: true })?;
            self.erase_names(number)
        })
    }

    /// Takes out whatever says whose a job was. Its request id stays, or a late retry would queue the text again.
    fn erase_names(&self, number: JobNumber) -> Result<()> {
        self.connection.execute(
            "UPDATE jobs SET name = ?2, order_id = '', author_id = '', stores_key = NULL,
             error_message = iif(error_reason = ?3, error_message, iif(error_reason IS NULL, NULL, ?4)) WHERE number = ?1",
            params![number, NAME_REMOVED, Reason::Deleted.code(), DETAILS_REMOVED],
        )?;
        for review in self.job(number)?.reviews {
            self.put_review(number, &api::Review { note: String::new(), ..review })?;
        }
        Ok(())
    }

    fn erase_job(&self, number: JobNumber, erasure: Erasure) -> Result<()> {
        if erasure.submission {
            self.erase_part(number, Part::Input)?;
            self.end(number, JobState::Failed, Some(&submission_deleted()))?;
        }
        let Some(result) = self.result(number)? else { return Ok(()) };
        self.put_part(number, Part::Result, &erasure.of(result).encode_to_vec())
    }
}
