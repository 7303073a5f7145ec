//! Takes deleted text and names out of stored jobs. Scores, spans and ids stay, so a verdict keeps its grounds.

use std::collections::{BTreeMap, HashSet};

use prost::Message;
use rusqlite::params;

use super::contents::Part;
use super::{JobNumber, JobWriter, RUNNING};
use crate::api::{self, FlagKind, JobState};
use crate::error::{Error, Reason, Result};

const SOURCE_DELETED: &str =
    "A source was deleted after this check, and its name and text were removed from the report.";
const SUBMISSION_DELETED: &str =
    "The submission was deleted after this check, and its text was removed from the report.";
/// An explanation can quote words, so it goes with the text.
const EXPLANATION_REMOVED: &str = "The details were removed with the deleted text.";
/// Lists and pages need some name to show.
const NAME_REMOVED: &str = "deleted submission";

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
        let deleted = ids.iter().cloned().collect();
        holders.into_iter().try_for_each(|(number, own)| self.erase_job(number, &deleted, own))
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
            self.erase_job(number, &HashSet::new(), true)?;
            self.erase_names(number)
        })
    }

    /// Takes out whatever says whose a job was. Its request id stays, or a late retry would queue the text again.
    fn erase_names(&self, number: JobNumber) -> Result<()> {
        self.connection.execute(
            "UPDATE jobs SET name = ?2, order_id = '', author_id = '', stores_key = NULL,
             error_message = iif(error_reason = ?3, error_message, iif(error_reason IS NULL, NULL, ?4)) WHERE number = ?1",
            params![number, NAME_REMOVED, Reason::Deleted.code(), EXPLANATION_REMOVED],
        )?;
        for review in self.job(number)?.reviews {
            self.put_review(number, &api::Review { note: String::new(), ..review })?;
        }
        let Some(mut result) = self.result(number)? else { return Ok(()) };
        result.skipped_members.clear();
        for report in result.report.iter_mut().chain(&mut result.members) {
            NAME_REMOVED.clone_into(&mut report.name);
            if let Some(basis) = &mut report.basis {
                (basis.order_id, basis.author_id) = Default::default();
            }
            if let Some(failure) = &mut report.error {
                EXPLANATION_REMOVED.clone_into(&mut failure.message);
            }
            // An archive's summary names its members.
            for flag in report.flags.iter_mut().filter(|flag| flag.kind() != FlagKind::TextDeleted) {
                EXPLANATION_REMOVED.clone_into(&mut flag.explanation);
            }
            let sent = matches(report).flat_map(|(document, _)| document);
            sent.filter(|document| document.origin() == api::Origin::Request).for_each(keep_only_id);
        }
        self.put_part(number, Part::Result, &result.encode_to_vec())
    }

    fn erase_job(&self, number: JobNumber, deleted: &HashSet<String>, own: bool) -> Result<()> {
        if own {
            self.erase_part(number, Part::Input)?;
            self.end(number, JobState::Failed, Some(&submission_deleted()))?;
        }
        let Some(mut result) = self.result(number)? else { return Ok(()) };
        from_sources(&mut result, deleted);
        if own {
            from_submission(&mut result);
        }
        self.put_part(number, Part::Result, &result.encode_to_vec())
    }
}

/// A path, a key and a label can all name a person, and a later delete of that person could not find them here.
fn keep_only_id(document: &mut api::Document) {
    *document = api::Document { id: std::mem::take(&mut document.id), ..Default::default() };
}

pub(super) fn submission_deleted() -> Error {
    Error::new(Reason::Deleted, "the job's submission was deleted; submit it anew to check it")
}

/// Each matched document of a report, whether it counts or is set aside, with its passages.
fn matches(report: &mut api::Report) -> impl Iterator<Item = (&mut Option<api::Document>, &mut Vec<api::Passage>)> {
    let counted = report.sources.iter_mut().map(|source| (&mut source.document, &mut source.passages));
    counted.chain(report.set_aside.iter_mut().map(|aside| (&mut aside.document, &mut aside.passages)))
}

pub(super) fn from_sources(result: &mut api::CheckSubmissionResponse, deleted: &HashSet<String>) {
    for report in result.report.iter_mut().chain(&mut result.members) {
        let mut erased = false;
        for (document, passages) in matches(report) {
            if let Some(document) = document.as_mut().filter(|document| deleted.contains(&document.id)) {
                keep_only_id(document);
                passages.iter_mut().for_each(erase_source_side);
                erased = true;
            }
        }
        if erased {
            flag(report, SOURCE_DELETED);
        }
    }
}

fn from_submission(result: &mut api::CheckSubmissionResponse) {
    result.added.iter_mut().for_each(keep_only_id);
    for report in result.report.iter_mut().chain(&mut result.members) {
        report.text.clear();
        report.regions.clear();
        report.properties = None;
        for flag in report.flags.iter_mut().filter(|flag| !flag.spans.is_empty()) {
            flag.spans.clear();
            EXPLANATION_REMOVED.clone_into(&mut flag.explanation);
        }
        // The source's side goes too: it reads like the submission, and may be another member of it.
        for passage in matches(report).flat_map(|(_, passages)| passages) {
            erase_source_side(passage);
            passage.submission_differences.clear();
            passage.sentences.iter_mut().for_each(|pair| pair.submission_text.clear());
        }
        flag(report, SUBMISSION_DELETED);
    }
}

fn erase_source_side(passage: &mut api::Passage) {
    passage.source_excerpt = None;
    passage.source_differences.clear();
    EXPLANATION_REMOVED.clone_into(&mut passage.explanation);
    passage.sentences.iter_mut().for_each(|pair| pair.source_text.clear());
}

fn flag(report: &mut api::Report, explanation: &str) {
    if !report.flags.iter().any(|flag| flag.explanation == explanation) {
        let kind = FlagKind::TextDeleted.into();
        report.flags.push(api::Flag { kind, explanation: explanation.to_owned(), spans: Vec::new() });
    }
}
