//! Finds the jobs that hold deleted text or names, and erases those from them.

use std::collections::{BTreeMap, HashSet};

use prost::Message;

use super::contents::{Part, submission_deleted};
use super::{JobNumber, JobWriter, RUNNING};
use crate::api::JobState;
use crate::archive::store::reviewed;
use crate::archive::store::sql::params;
use crate::error::{Reason, Result};
use crate::model::edit::{DETAILS_REMOVED, Erasure, NAME_REMOVED};

/// Whose jobs are meant.
#[derive(Clone, Copy)]
pub enum Owner {
    Order,
    Author,
    Customer,
}

impl JobWriter<'_> {
    /// An attempt stores its submission before the job records that. Should the document be deleted in between,
    /// this tells the erasure whose it was, so that the job neither keeps it nor stores it again.
    pub(in crate::archive::store) fn claim_stored_documents(&self) -> Result<()> {
        for number in self.connection.column("SELECT number FROM jobs WHERE stores_key IS NOT NULL", params![])? {
            self.own_documents(number)?.iter().try_for_each(|document| self.link(number, document, true))?;
        }
        Ok(())
    }

    /// Erases deleted documents from the jobs that quote them, or whose submission they were.
    pub(in crate::archive::store) fn erase_documents(&self, ids: &[String]) -> Result<()> {
        let mut holders = BTreeMap::<JobNumber, bool>::new();
        for id in ids {
            let sql = "INSERT INTO job_erasures SELECT number, ? FROM jobs WHERE state = ? ON CONFLICT DO NOTHING";
            self.connection.run(sql, params![id, RUNNING])?;
            self.connection.each(
                "DELETE FROM job_documents WHERE document = ? RETURNING job, own",
                params![id],
                &mut |row| {
                    *holders.entry(row.get(0)?).or_default() |= row.get::<bool>(1)?;
                    Ok(())
                },
            )?;
        }
        let sources = &ids.iter().cloned().collect();
        holders
            .into_iter()
            .try_for_each(|(number, submission)| self.erase_job(number, Erasure { sources, submission, names: false }))
    }

    /// Erases submissions that need not have been stored as documents, and gives the orders of their jobs.
    pub fn erase_all_of(&self, owner: Owner, id: &str) -> Result<Vec<String>> {
        let sql = match owner {
            Owner::Order => "SELECT number, order_id FROM jobs WHERE order_id = ?",
            Owner::Author => "SELECT number, order_id FROM jobs WHERE author_id = ?",
            Owner::Customer => "SELECT number, order_id FROM jobs WHERE customer_id = ?",
        };
        let jobs = self.connection.all(sql, params![id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let erase = |(number, order)| {
            self.erase_job(number, Erasure { sources: &HashSet::new(), submission: true, names: true })?;
            self.erase_names(number).map(|()| order)
        };
        jobs.into_iter().map(erase).collect()
    }

    /// Takes out whatever says whose a job was. Its request id stays, or a late retry would queue the text again.
    fn erase_names(&self, number: JobNumber) -> Result<()> {
        reviewed::outdate_job(self.connection, number)?;
        let sql = "UPDATE jobs SET name = ?2, order_id = '', author_id = '', customer_id = '', stores_key = NULL,
                   error_hint = '',
                   error_message = CASE WHEN error_reason != ?3 THEN ?4 ELSE error_message END WHERE number = ?1";
        self.connection.run(sql, params![number, NAME_REMOVED, Reason::Deleted.code(), DETAILS_REMOVED])?;
        self.summarise(number, &self.result(number)?.unwrap_or_default())
    }

    fn erase_job(&self, number: JobNumber, erasure: Erasure) -> Result<()> {
        if erasure.submission {
            self.erase_part(number, Part::Input)?;
            self.end(number, JobState::Failed, Some(&submission_deleted()))?;
            // Notes quote the submission.
            self.erase_notes(number)?;
        }
        let Some(result) = self.result(number)? else { return Ok(()) };
        self.put_part(number, Part::Result, &erasure.of(result).encode_to_vec())
    }
}
