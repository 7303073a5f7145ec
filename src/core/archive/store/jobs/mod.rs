//! The store's tables for jobs, their reports and reviews, and owed webhook calls.

mod contents;
mod erase;
mod listing;
mod queue;
mod records;
mod rounds;
mod webhooks;

use std::fmt;
use std::ops::Deref;

pub use erase::Owner;
pub use listing::{Sorting, search_text, summary};
pub use queue::{Attempt, DoneJob, NewJob};

use super::sql::{Column, Connection, Param, Value};
use super::{Deed, Store, StoreReader};
use crate::api::JobState;
use crate::error::{Error, Reason, Result};
use crate::model::Actor;

const QUEUED: i32 = JobState::Queued as i32;
const RUNNING: i32 = JobState::Running as i32;
const DONE: i32 = JobState::Done as i32;

/// A job's place in the order of submission. Callers only ever see its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobNumber(pub i64);

impl Param for JobNumber {
    fn value(&self) -> Value<'_> {
        self.0.value()
    }
}

impl Column for JobNumber {
    fn from(value: Value) -> Option<Self> {
        Column::from(value).map(Self)
    }
}

/// Reads jobs.
pub struct JobReader<'a> {
    connection: &'a Connection,
}

/// Reads and changes jobs within one transaction.
pub struct JobWriter<'a>(JobReader<'a>);

impl<'a> JobWriter<'a> {
    pub(super) fn new(connection: &'a Connection) -> Self {
        Self(JobReader { connection })
    }

    pub fn note(&self, actor: &Actor, deed: Deed) -> Result<()> {
        deed.write(self.connection, actor)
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
