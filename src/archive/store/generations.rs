//! Which index generation serves, which is being built, and which is kept for a rollback.
//!
//! These rows are the pointer that a swap changes, so a swap is as atomic as any other transaction.

use rusqlite::params;

use super::{Store, StoreReader, all, execute, value};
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
}

impl StoreReader {
    pub fn generations(&self) -> Result<Vec<GenerationRow>> {
        all(self.connection(), "SELECT number, state, reason, since, erasures, declined FROM generations", [], |row| {
            let state = match row.get::<_, String>(1)?.as_str() {
                "building" => GenerationState::Building,
                "serving" => GenerationState::Serving,
                _ => GenerationState::Retired,
            };
            let (reason, since, erasures, declined) = (row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
            Ok(GenerationRow { number: row.get(0)?, state, reason, since, erasures, declined })
        })
    }
}

impl Store {
    /// Registers a generation to build, in place of any other unfinished one.
    pub fn begin_generation(&self, reason: &str) -> Result<GenerationRow> {
        self.write(|transaction| {
            let since = time::now_millis();
            let erasures = value(transaction, "SELECT erasures FROM counters", [])?;
            execute(transaction, "DELETE FROM generations WHERE state = 'building'", [])?;
            let sql = "INSERT INTO generations (state, reason, since, erasures) VALUES ('building', ?, ?, ?)";
            execute(transaction, sql, params![reason, since, erasures])?;
            let (number, state) = (transaction.last_insert_rowid() as u32, GenerationState::Building);
            Ok(GenerationRow { number, state, reason: reason.to_owned(), since, erasures, declined: String::new() })
        })
    }

    /// Makes a generation serve. The one that served is retired, or with `keep_previous` false forgotten.
    pub fn serve_generation(&self, number: u32, keep_previous: bool, declined: &str) -> Result<()> {
        self.write(|transaction| {
            let now = time::now_millis();
            execute(transaction, "DELETE FROM generations WHERE state = 'retired' AND number != ?", [number])?;
            if keep_previous {
                execute(
                    transaction,
                    "UPDATE generations SET state = 'retired', since = ? WHERE state = 'serving'",
                    [now],
                )?;
            } else {
                execute(transaction, "DELETE FROM generations WHERE state = 'serving'", [])?;
            }
            let sql = "UPDATE generations SET state = 'serving', since = ?, declined = ? WHERE number = ?";
            execute(transaction, sql, params![now, declined, number]).map(drop)
        })
    }

    pub fn forget_generation(&self, number: u32) -> Result<()> {
        self.write(|transaction| execute(transaction, "DELETE FROM generations WHERE number = ?", [number]).map(drop))
    }

    pub fn forget_finished_generations(&self) -> Result<()> {
        self.write(|transaction| {
            execute(transaction, "DELETE FROM generations WHERE state != 'building'", []).map(drop)
        })
    }

    /// Forgets the generation being built, and notes the settings that it was built for as declined.
    pub fn decline_generation(&self, declined: &str) -> Result<()> {
        self.write(|transaction| {
            execute(transaction, "DELETE FROM generations WHERE state = 'building'", [])?;
            execute(transaction, "UPDATE generations SET declined = ? WHERE state = 'serving'", [declined]).map(drop)
        })
    }

    pub fn note_purged(&self, number: u32, erasures: u64) -> Result<()> {
        let sql = "UPDATE generations SET erasures = ? WHERE number = ?";
        self.write(|transaction| execute(transaction, sql, params![erasures, number]).map(drop))
    }
}
