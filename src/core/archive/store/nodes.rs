//! The processes on a store, and the leases by which one of them at a time does a piece of work.

use std::time::Duration;

use super::Store;
use super::sql::params;
use crate::api;
use crate::error::Result;
use crate::model::time;

/// A node that has been silent for this long is no longer listed.
const FORGOTTEN_MILLIS: i64 = 7 * 86_400_000;

impl Store {
    /// How long this process keeps its work without reporting in, unless it is alone and need never report.
    pub fn lease_time(&self) -> Option<Duration> {
        self.backend.lease_time()
    }

    /// A run that last reported in before this has lost its jobs and leases.
    pub(super) fn alive_since(&self) -> i64 {
        time::now_millis() - self.lease_time().unwrap_or_default().as_millis() as i64
    }

    /// Work that this process's settings do not ask for is left to other nodes, whose settings may, for this long.
    pub fn left_to_others(&self, millis: i64) -> i64 {
        self.lease_time().map_or(0, |_| millis)
    }

    pub fn report_in(&self, name: &str, ready: bool, indexed: u64) -> Result<()> {
        self.backend.report_in(self, name, ready, indexed)
    }

    pub fn leave(&self) -> Result<()> {
        self.backend.leave(self)
    }

    /// Whether this process holds a lease, which it takes if no live one does.
    pub fn lease(&self, name: &str) -> Result<bool> {
        self.backend.lease(self, name)
    }

    pub fn release(&self, name: &str) -> Result<()> {
        self.backend.release(self, name)
    }

    /// Those that report in.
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

    /// This process included.
    pub fn count_live_nodes(&self) -> Result<u32> {
        let sql = "SELECT 1 + count(*) FROM nodes WHERE seen >= ? AND run != ?";
        self.read()?.connection().value(sql, params![self.alive_since(), self.run])
    }
}
