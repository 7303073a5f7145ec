//! The store's tables for jobs, their reports and reviews, owed webhook calls, and schedules.

mod contents;
mod erase;
mod queue;
mod records;
pub mod schedules;
pub mod webhooks;

pub use contents::{input, result};
pub use erase::{erase_author, erase_documents, erase_order};
pub use queue::*;
pub use records::*;
use rusqlite::{Row, ToSql, types};

use crate::api::{self, JobState};
use crate::error::{Error, Reason};

/// Part of the store's first migration.
pub const SCHEMA: &str = include_str!("schema.sql");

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

fn failure(row: &Row) -> rusqlite::Result<Option<api::Failure>> {
    let reason: Option<String> = row.get("error_reason")?;
    let message: Option<String> = row.get("error_message")?;
    Ok(reason.zip(message).map(|(reason, message)| api::Failure { reason, message }))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::Storage, format!("a stored job is damaged ({cause}); submit it again, or restore a backup"))
}
