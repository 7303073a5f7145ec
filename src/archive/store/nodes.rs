//! The processes on a shared store, and the leases by which one of them at a time does a piece of work.
//!
//! A lease lasts as long as its holder reports in. With SQLite there is one process, which holds every lease.

use std::fs;
use std::path::Path;

use super::sql::params;
use super::{Store, schema};
use crate::api;
use crate::error::{Error, Result};
use crate::model::{random_id, time};

/// A node that has been silent for this long is no longer listed.
const FORGOTTEN_MILLIS: i64 = 7 * 86_400_000;

/// The id that a data folder has on a shared store.
pub(super) fn id_of(data: &Path) -> Result<String> {
    let path = data.join("node");
    if let Some(id) = fs::read_to_string(&path).ok().filter(|id| !id.is_empty()) {
        return Ok(id);
    }
    let id = random_id()?;
    fs::write(&path, &id).map_err(|cause| Error::storage(&path, &cause)).map(|()| id)
}

impl Store {
    /// A run that last reported in before this has lost its jobs and leases.
    pub(super) fn alive_since(&self) -> i64 {
        time::now_millis() - self.lease_millis
    }

    /// Keeps this run's leases. It takes no turn among the writes, so a long ingest cannot delay it.
    pub fn report_in(&self, name: &str, ready: bool, indexed: u64) -> Result<()> {
        let reader = self.read()?;
        schema::version(reader.connection())?;
        let sql = "INSERT INTO nodes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                   ON CONFLICT (node) DO UPDATE SET run = ?2, name = ?3, version = ?4, seen = ?5, ready = ?6, indexed = ?7";
        let (version, now) = (env!("CARGO_PKG_VERSION"), time::now_millis());
        reader.connection().run(sql, params![self.node, self.run, name, version, now, ready, indexed])
    }

    /// Gives up every lease at once.
    pub fn leave(&self) -> Result<()> {
        self.read()?.connection().run("DELETE FROM nodes WHERE run = ?", params![self.run])
    }

    pub fn nodes(&self) -> Result<Vec<api::NodeStatus>> {
        let sql = "SELECT name, version, seen, ready, (SELECT count(*) FROM texts WHERE id > indexed) FROM nodes
                   WHERE seen > ? ORDER BY name";
        self.read()?.connection().all(sql, params![time::now_millis() - FORGOTTEN_MILLIS], |row| {
            let (seen, ready): (i64, bool) = (row.get(2)?, row.get(3)?);
            let (alive, report_time) = (seen >= self.alive_since(), Some(time::from_millis(seen)));
            Ok(api::NodeStatus {
                name: row.get(0)?,
                version: row.get(1)?,
                alive,
                ready: ready && alive,
                lag: row.get(4)?,
                report_time,
            })
        })
    }

    pub fn count_live_nodes(&self) -> Result<u32> {
        self.read()?.connection().value("SELECT count(*) FROM nodes WHERE seen >= ?", params![self.alive_since()])
    }

    /// Whether this process holds a lease, which it takes if no live one does.
    pub fn lease(&self, name: &str) -> Result<bool> {
        if !self.is_shared() {
            return Ok(true);
        }
        let holder = "SELECT run FROM leases JOIN nodes USING (run) WHERE leases.name = ? AND seen >= ?";
        if let Some(run) = self.read()?.connection().optional::<i64>(holder, params![name, self.alive_since()])? {
            return Ok(run == self.run);
        }
        self.write(|store| {
            if store.optional::<i64>(holder, params![name, self.alive_since()])?.is_none() {
                let sql = "INSERT INTO leases VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET run = ?2";
                store.run(sql, params![name, self.run])?;
            }
            Ok(store.optional(holder, params![name, self.alive_since()])? == Some(self.run))
        })
    }

    pub fn release(&self, name: &str) -> Result<()> {
        let release =
            || self.read()?.connection().run("DELETE FROM leases WHERE name = ? AND run = ?", params![name, self.run]);
        if self.is_shared() { release() } else { Ok(()) }
    }
}
