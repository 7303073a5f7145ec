//! How nodes share out work through the database. A lease lasts as long as its holder reports in.

use std::path::Path;
use std::time::Duration;

use super::{Database, PATIENCE};
use crate::archive::store::Store;
use crate::archive::store::backend::{Backend, Coordination};
use crate::archive::store::sql::{Connection, params};
use crate::error::{Error, Result};
use crate::model::time;

/// A name can hold a path, and an index takes only the start of a long one. Two that start alike share a lease.
fn indexable(name: &str) -> &str {
    &name[..name.floor_char_boundary(2000)]
}

impl Coordination for Database {
    fn lease_time(&self) -> Option<Duration> {
        Some(self.lease)
    }

    /// It takes no turn among the writes, so a long ingest cannot delay it.
    fn report_in(&self, store: &Store, name: &str, ready: bool, indexed: u64) -> Result<()> {
        let (database, _) = self.heartbeat.lend(|| self.connect(), |database| self.vet(database))?;
        database.set_patience(Some(PATIENCE));
        let sql = "INSERT INTO nodes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                   ON CONFLICT (node) DO UPDATE SET run = ?2, name = ?3, version = ?4, seen = ?5, ready = ?6, indexed = ?7";
        let (version, now) = (env!("CARGO_PKG_VERSION"), time::now_millis());
        database.run(sql, params![store.node, store.run, name, version, now, ready, indexed])
    }

    fn leave(&self, store: &Store) -> Result<()> {
        store.read()?.connection().run("DELETE FROM nodes WHERE run = ?", params![store.run])
    }

    fn lease(&self, store: &Store, name: &str) -> Result<bool> {
        let (name, reader, alive_since) = (indexable(name), store.read()?, store.alive_since());
        let sql = "SELECT run FROM leases JOIN nodes USING (run) WHERE leases.name = ? AND seen >= ?";
        let holder = || reader.connection().optional::<i64>(sql, params![name, alive_since]);
        if let Some(run) = holder()? {
            return Ok(run == store.run);
        }
        // Of two that try at once, the later waits for the row, and then finds its holder alive.
        let take = "INSERT INTO leases VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET run = ?2
                    WHERE NOT EXISTS (SELECT 1 FROM nodes WHERE nodes.run = leases.run AND seen >= ?3)";
        reader.connection().run(take, params![name, store.run, alive_since])?;
        Ok(holder()? == Some(store.run))
    }

    fn release(&self, store: &Store, name: &str) -> Result<()> {
        let sql = "DELETE FROM leases WHERE name = ? AND run = ?";
        store.read()?.connection().run(sql, params![indexable(name), store.run])
    }

    fn share_upload(&self, store: &Store, id: &str, file: &Path) -> Result<bool> {
        let bytes = std::fs::read(file).map_err(|cause| Error::storage(file, &cause))?;
        let sql = "INSERT INTO uploads VALUES (?, ?, ?)";
        store.read()?.connection().run(sql, params![id, time::now_millis(), bytes]).map(|()| true)
    }

    fn expire_uploads(&self, store: &Store, before: i64) -> Result<u64> {
        let reader = store.read()?;
        reader.connection().run("DELETE FROM uploads WHERE created < ?", params![before])?;
        reader.connection().value("SELECT CAST(coalesce(sum(length(bytes)), 0) AS BIGINT) FROM uploads", params![])
    }

    fn passing(&self, store: &Store, work: &mut dyn FnMut(&Connection) -> Result<()>) -> Result<()> {
        work(store.read()?.connection())
    }
}
