//! The store's tables for jobs, their reports and reviews, and owed webhook calls.

mod contents;
mod erase;
mod queue;
mod records;
mod webhooks;

use std::fmt;
use std::ops::Deref;

pub use queue::{DoneJob, NewJob};
use rusqlite::{Connection, ToSql, Transaction, types};

use super::{Store, StoreReader};
use crate::api::JobState;
use crate::error::{Error, Reason, Result};

const QUEUED: i32 = JobState::Queued as i32;
const RUNNING: i32 = JobState::Running as i32;

/// A job's place in the order of submission. Callers only ever see its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobNumber(pub i64);

impl ToSql for JobNumber {
    fn to_sql(&self, assign: types::Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl types::FromSql for JobNumber {
    fn column_result(value: types::ValueRef<'_>) -> types::FromSqlResult<Self> {
        i64::column_result(value).map(Self)
    }
}

/// Reads jobs.
pub struct JobReader<'a> {
    connection: &'a Connection,
}

/// Reads and changes jobs within one transaction.
pub struct JobWriter<'a>(JobReader<'a>);

impl<'a> JobWriter<'a> {
    pub(super) fn new(transaction: &'a Transaction) -> Self {
        Self(JobReader { connection: transaction })
    }
}

impl<'a> Deref for JobWriter<'a> {
    type Target = JobReader<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl StoreReader {
    pub fn jobs(&self) -> JobReader<'_> {
        JobReader { connection: self.connection() }
    }
}

impl Store {
    /// Runs `work` in a transaction, which is on disk when this returns and is undone by an error.
    pub fn change_jobs<T>(&self, work: impl FnOnce(&JobWriter) -> Result<T>) -> Result<T> {
        self.write(|transaction| work(&JobWriter::new(transaction)))
    }
}

fn damaged(cause: impl fmt::Display) -> Error {
    Error::new(Reason::Storage, format!("a stored job is damaged ({cause}); submit it again, or restore a backup"))
}
