//! The `[index]` and `[ingest]` settings.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IndexSettings {
    /// Holds the index at this schema. By default it follows the newest.
    pub schema_version: Option<u32>,
    /// How long the previous generation is kept for a rollback.
    pub rollback_hours: u32,
}

impl Default for IndexSettings {
    fn default() -> Self {
        Self { schema_version: None, rollback_hours: 24 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IngestSettings {
    /// How paths give metadata, for a root that was never given a layout of its own.
    pub layout: String,
    /// Off by default, since a link can lead out of the roots that remote callers may read.
    pub follow_links: bool,
}

impl Default for IngestSettings {
    fn default() -> Self {
        Self { layout: "{order}/**".to_owned(), follow_links: false }
    }
}
