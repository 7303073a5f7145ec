//! Who did what, and when. An entry holds ids and no text, so an erasure leaves it as it is.

use super::sql::{Connection, params};
use super::{Changes, Record, Store, StoreReader};
use crate::api::{self, Action};
use crate::error::Result;
use crate::model::{Actor, Task, time};

#[derive(Default)]
pub struct Deed {
    pub action: Action,
    pub order_id: String,
    pub job_id: String,
    pub document_id: String,
    pub detail: String,
    pub member: Option<u32>,
}

impl Deed {
    pub fn new(action: Action) -> Self {
        Self { action, ..Self::default() }
    }

    pub fn on_document(action: Action, record: &Record) -> Self {
        Self { order_id: record.metadata.order_id.clone(), document_id: record.id.to_string(), ..Self::new(action) }
    }

    pub fn on_job(action: Action, job: &api::Job, detail: impl ToString) -> Self {
        Self { order_id: job.order_id.clone(), job_id: job.id.clone(), detail: detail.to_string(), ..Self::new(action) }
    }

    /// For one report of a job, which is named if the job checked an archive.
    pub fn on_report(action: Action, job: &api::Job, member: u32, detail: impl ToString) -> Self {
        Self { member: job.is_archive().then_some(member), ..Self::on_job(action, job, detail) }
    }

    pub(super) fn write(&self, connection: &Connection, actor: &Actor) -> Result<()> {
        let sql =
            "INSERT INTO history (time, caller, on_behalf_of, action, order_id, job_id, document_id, detail, member)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let (Self { action, order_id, job_id, document_id, detail, member }, now) = (self, time::now_millis());
        let behalf = actor.on_behalf_of.as_deref().unwrap_or_default();
        connection
            .run(sql, params![now, actor.name(), behalf, *action as i32, order_id, job_id, document_id, detail, member])
    }
}

impl Changes<'_> {
    pub fn note(&self, deed: Deed) -> Result<()> {
        deed.write(self.connection, self.actor)
    }
}

impl Store {
    /// For a deed that changes nothing else.
    pub fn note(&self, task: &Task, deed: Deed) -> Result<()> {
        self.write(|store| deed.write(store, task.actor()))
    }
}

impl StoreReader {
    /// Up to `limit` selected entries before a number, newest first, each with its number.
    pub fn history(
        &self,
        asked: &api::ListHistoryRequest,
        before: i64,
        limit: usize,
    ) -> Result<Vec<(i64, api::HistoryEntry)>> {
        let equal = |column: &str, number: u8, value: &str| match value {
            "" => format!("?{number} = ''"),
            _ => format!("{column} = ?{number} AND {column} != ''"),
        };
        let named = [
            "(?5 = '' OR caller = ?5 OR on_behalf_of = ?5)".to_owned(),
            equal("order_id", 6, &asked.order_id),
            equal("job_id", 7, &asked.job_id),
        ];
        let sql = format!(
            "SELECT id, time, caller, on_behalf_of, action, order_id, job_id, document_id, detail, member FROM history
             WHERE id < ?1 AND time >= ?3 AND time < ?4 AND {} ORDER BY id DESC LIMIT ?2",
            named.join(" AND ")
        );
        let since = asked.since.as_ref().map_or(i64::MIN, time::to_millis);
        let until = asked.before.as_ref().map_or(i64::MAX, time::to_millis);
        self.connection().all(
            &sql,
            params![before, limit, since, until, asked.caller, asked.order_id, asked.job_id],
            |row| {
                let entry = api::HistoryEntry {
                    time: Some(time::from_millis(row.get(1)?)),
                    caller: row.get(2)?,
                    on_behalf_of: row.get(3)?,
                    action: row.get(4)?,
                    order_id: row.get(5)?,
                    job_id: row.get(6)?,
                    document_id: row.get(7)?,
                    detail: row.get(8)?,
                    member: row.get(9)?,
                };
                Ok((row.get(0)?, entry))
            },
        )
    }
}
