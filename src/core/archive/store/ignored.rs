//! Who had which text ignored, and the texts among which to look for more.

use super::sql::params;
use super::{Changes, DocumentId, StoreReader};
use crate::api::{self, Role};
use crate::error::Result;
use crate::model::{TextId, time};

impl Changes<'_> {
    pub fn note_ignored(&self, id: DocumentId) -> Result<()> {
        let behalf = self.actor.on_behalf_of.as_deref().unwrap_or_default();
        let sql = "INSERT INTO ignored_texts VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        self.connection.run(sql, params![id.0, self.actor.name(), behalf])
    }

    /// False if it was no ignored text.
    pub fn forget_ignored(&self, id: DocumentId) -> Result<bool> {
        Ok(self.connection.execute("DELETE FROM ignored_texts WHERE document = ?", params![id.0])? > 0)
    }
}

impl StoreReader {
    /// Newest first, and without their texts. One that has been given another role or an order is ignored no longer.
    pub fn ignored_texts(&self, before: Option<DocumentId>, limit: usize) -> Result<Vec<(api::IgnoredText, TextId)>> {
        let sql = "SELECT id, caller, on_behalf_of, created, text FROM ignored_texts JOIN documents ON id = document
                   WHERE document < ? AND role = ? AND order_id = '' ORDER BY document DESC LIMIT ?";
        let before = before.map_or(i64::MAX, |id| id.0);
        self.connection().all(sql, params![before, Role::Template as i32, limit], |row| {
            let ignored = api::IgnoredText {
                document_id: DocumentId(row.get(0)?).to_string(),
                text: String::new(),
                caller: row.get(1)?,
                on_behalf_of: row.get(2)?,
                create_time: Some(time::from_millis(row.get(3)?)),
            };
            Ok((ignored, TextId(row.get(4)?)))
        })
    }

    /// The texts of the templates that apply to every order.
    pub fn general_templates(&self) -> Result<Vec<TextId>> {
        let sql = "SELECT DISTINCT text FROM documents WHERE order_id = '' AND role = ?";
        self.connection().all(sql, params![Role::Template as i32], |row| Ok(TextId(row.get(0)?)))
    }

    /// The order, the text and the number of words of the writers' latest documents, newest first.
    pub fn latest_works(&self, limit: usize) -> Result<Vec<(String, TextId, usize)>> {
        let sql = "SELECT order_id, text, words FROM documents d JOIN texts t ON t.id = d.text
                   WHERE role <= 1 AND order_id != '' ORDER BY d.id DESC LIMIT ?";
        self.connection().all(sql, params![limit], |row| Ok((row.get(0)?, TextId(row.get(1)?), row.get(2)?)))
    }
}
