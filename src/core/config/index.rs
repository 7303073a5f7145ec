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
    /// How paths give metadata, for a root that was never given layouts of its own. The first that fits is used.
    #[serde(deserialize_with = "one_or_many")]
    pub layout: Vec<String>,
    /// Further words and phrases that give a file or folder its role. They go before the built-in ones.
    pub deliverable_names: Vec<String>,
    pub material_names: Vec<String>,
    pub template_names: Vec<String>,
    /// Off by default, since a link can lead out of the roots that remote callers may read.
    pub follow_links: bool,
}

impl Default for IngestSettings {
    fn default() -> Self {
        let (deliverable_names, material_names, template_names) = Default::default();
        Self {
            layout: vec!["{order}/**".to_owned()],
            deliverable_names,
            material_names,
            template_names,
            follow_links: false,
        }
    }
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(given: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a pattern, or a list of patterns")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Given::deserialize(given).map(|given| match given {
        Given::One(one) => vec![one],
        Given::Many(many) => many,
    })
}
