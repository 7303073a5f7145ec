//! The names of the libraries without which a check is incomplete.

use super::sql::params;
use super::{Store, StoreReader};
use crate::error::Result;

impl StoreReader {
    pub fn libraries(&self) -> Result<Vec<String>> {
        self.connection().column("SELECT name FROM libraries", params![])
    }
}

impl Store {
    /// Returns whether that is a change.
    pub fn expect_library(&self, name: &str, expected: bool) -> Result<bool> {
        self.write(|store| {
            let known: bool = store.value("SELECT EXISTS (SELECT 1 FROM libraries WHERE name = ?)", params![name])?;
            match (known, expected) {
                (false, true) => store.run("INSERT INTO libraries (name) VALUES (?)", params![name])?,
                (true, false) => store.run("DELETE FROM libraries WHERE name = ?", params![name])?,
                _ => {}
            }
            Ok(known != expected)
        })
    }
}
