//! Which index generation serves, which is being built, and which is kept for a rollback.
//!
//! These rows are the pointer that a swap changes, so a swap is as atomic as any other transaction.

use super::Store;
use super::sql::params;
use crate::error::Result;
use crate::model::time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenerationState {
    Building,
    Serving,
    Retired,
}

#[derive(Clone, Debug)]
pub struct GenerationRow {
    pub number: u32,
    pub state: GenerationState,
    /// Why it was built.
    pub reason: String,
    /// When it entered its state.
    pub since: i64,
    /// Its files hold nothing of the deletes up to this one.
    pub erasures: u64,
    /// The index settings that the operator chose not to rebuild it for.
    pub declined: String,
    /// How many reindexes of every node had been asked for when it was begun.
    pub reindexes: u64,
}

impl Store {
    /// Those of this data folder.
    pub fn generations(&self) -> Result<Vec<GenerationRow>> {
        let sql = "SELECT number, state, reason, since, erasures, declined, reindexes FROM generations WHERE node = ?";
        self.read()?.connection().all(sql, params![self.node], |row| {
            let state = match row.get::<String>(1)?.as_str() {
                "building" => GenerationState::Building,
                "serving" => GenerationState::Serving,
                _ => GenerationState::Retired,
            };
            let (reason, since, erasures, declined) = (row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
            Ok(GenerationRow { number: row.get(0)?, state, reason, since, erasures, declined, reindexes: row.get(6)? })
        })
    }

    /// Registers a generation to build, in place of any other unfinished one.
    pub fn begin_generation(&self, reason: &str) -> Result<GenerationRow> {
        self.write(|store| {
            let since = time::now_millis();
            let erasures = store.value("SELECT erasures FROM counters", params![])?;
            let reindexes = store.value("SELECT reindexes FROM counters", params![])?;
            store.run("DELETE FROM generations WHERE state = 'building' AND node = ?", params![self.node])?;
            let sql = "INSERT INTO generations (state, reason, since, erasures, node, reindexes)
                       VALUES ('building', ?, ?, ?, ?, ?)";
            let number = store.insert(sql, "number", params![reason, since, erasures, self.node, reindexes])? as u32;
            let (state, reason, declined) = (GenerationState::Building, reason.to_owned(), String::new());
            Ok(GenerationRow { number, state, reason, since, erasures, declined, reindexes })
        })
    }

    /// Makes a generation serve. The one that served is retired, or with `keep_previous` false forgotten.
    pub fn serve_generation(&self, number: u32, keep_previous: bool, declined: &str) -> Result<()> {
        self.write(|store| {
            let (now, node) = (time::now_millis(), &self.node);
            let sql = "DELETE FROM generations
                       WHERE node = ? AND number != ? AND (state = 'retired' OR (state = 'serving' AND ? = 0))";
            store.run(sql, params![node, number, keep_previous])?;
            let sql = "UPDATE generations SET state = 'retired', since = ? WHERE state = 'serving' AND node = ?";
            store.run(sql, params![now, node])?;
            let sql = "UPDATE generations SET state = 'serving', since = ?1, declined = ?2,
                       reindexes = CASE WHEN ?2 = '' THEN reindexes ELSE (SELECT reindexes FROM counters) END
                       WHERE number = ?3";
            store.run(sql, params![now, declined, number])
        })
    }

    pub fn forget_generation(&self, number: u32) -> Result<()> {
        self.write(|store| store.run("DELETE FROM generations WHERE number = ?", params![number]))
    }

    pub fn forget_finished_generations(&self) -> Result<()> {
        self.write(|store| {
            store.run("DELETE FROM generations WHERE state != 'building' AND node = ?", params![self.node])
        })
    }

    /// Forgets the generation being built, and notes the settings that it was built for as declined.
    pub fn decline_generation(&self, declined: &str) -> Result<()> {
        self.write(|store| {
            store.run("DELETE FROM generations WHERE state = 'building' AND node = ?", params![self.node])?;
            let sql = "UPDATE generations SET declined = ?, reindexes = (SELECT reindexes FROM counters)
                       WHERE state = 'serving' AND node = ?";
            store.run(sql, params![declined, self.node])
        })
    }

    pub fn note_purged(&self, number: u32, erasures: u64) -> Result<()> {
        self.write(|store| store.run("UPDATE generations SET erasures = ? WHERE number = ?", params![erasures, number]))
    }
}
