//! What a caller leaves on one node and must find on any other: sign-ins, uploads, and the key that signs links.

use std::path::Path;

use super::Store;
use super::sql::params;
use crate::error::Result;
use crate::model::time;

impl Store {
    pub fn secret(&self) -> Result<Vec<u8>> {
        self.read()?.connection().value("SELECT secret FROM counters", params![])
    }

    pub fn begin_session(&self, id: &[u8], token: &[u8], expires: i64) -> Result<()> {
        self.write(|store| {
            store.run("DELETE FROM sessions WHERE expires < ?", params![time::now_millis()])?;
            store.run("INSERT INTO sessions VALUES (?, ?, ?)", params![id, token, expires])
        })
    }

    pub fn session(&self, id: &[u8]) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT token FROM sessions WHERE id = ? AND expires > ?";
        self.read()?.connection().optional(sql, params![id, time::now_millis()])
    }

    pub fn end_session(&self, id: &[u8]) -> Result<()> {
        self.write(|store| store.run("DELETE FROM sessions WHERE id = ?", params![id]))
    }

    /// Puts an upload where every node finds it. False if its file is that place already.
    pub fn share_upload(&self, id: &str, file: &Path) -> Result<bool> {
        self.backend.share_upload(self, id, file)
    }

    pub fn shared_upload(&self, id: &str) -> Result<Option<Vec<u8>>> {
        self.read()?.connection().optional("SELECT bytes FROM uploads WHERE id = ?", params![id])
    }

    /// Gives the size of the shared uploads that remain.
    pub fn expire_uploads(&self, before: i64) -> Result<u64> {
        self.backend.expire_uploads(self, before)
    }
}
