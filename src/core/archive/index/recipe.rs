//! Everything that shapes a generation: its schema file and the settings that it was built with.

use serde::{Deserialize, Serialize};
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use super::packed;
use crate::config::{Config, MatchSettings};
use crate::error::{Error, Reason, Result};

pub const SCHEMA_VERSION: u32 = 4;

/// The current schema and the one before it, which serves until its rebuild is done.
const SCHEMA_FILES: [&str; 2] =
    [include_str!("../../index-schema/v3.toml"), include_str!("../../index-schema/v4.toml")];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub schema_version: u32,
    pub shortest_run: u32,
    pub guaranteed_run: u32,
}

impl Recipe {
    pub fn new(schema_version: u32, settings: &MatchSettings) -> Result<Self> {
        settings.validate()?;
        SchemaFile::of(schema_version).map_err(|error| Error::new(Reason::InvalidConfig, error.message))?;
        Ok(Self { schema_version, shortest_run: settings.shortest_run, guaranteed_run: settings.guaranteed_run })
    }

    pub fn wanted(config: &Config) -> Result<Self> {
        Self::new(config.index.schema_version.unwrap_or(SCHEMA_VERSION), &config.matching)
    }

    /// Why an index built this way must be rebuilt to be as `wanted`.
    pub fn difference(&self, wanted: &Self) -> Option<String> {
        let changes = [
            ("the index schema", self.schema_version, wanted.schema_version),
            ("matching.shortest_run", self.shortest_run, wanted.shortest_run),
            ("matching.guaranteed_run", self.guaranteed_run, wanted.guaranteed_run),
        ];
        let changed = changes.iter().filter(|(_, old, new)| old != new);
        let reasons: Vec<String> =
            changed.map(|(name, old, new)| format!("{name} changed from {old} to {new}")).collect();
        (!reasons.is_empty()).then(|| reasons.join(", and "))
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

#[derive(Deserialize)]
pub(super) struct SchemaFile {
    version: u32,
    #[cfg(test)]
    pub analysis: Analysis,
    pub fields: Fields,
}

#[cfg(test)]
#[derive(Deserialize)]
pub(super) struct Analysis {
    pub digest: String,
    pub exhibits_digest: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Fields {
    pub id: FieldSpec,
    pub stems: FieldSpec,
    pub concepts: FieldSpec,
    pub exhibits: Option<FieldSpec>,
    pub pairs: FieldSpec,
    pub fingerprints: FieldSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FieldSpec {
    pub name: String,
    pub bucket_bits: u32,
    pub check_bits: u32,
    pub context_bits: u32,
}

impl SchemaFile {
    fn of(version: u32) -> Result<Self> {
        let mut files = SCHEMA_FILES.iter().filter_map(|text| toml::from_str::<Self>(text).ok());
        files.find(|file| file.version == version).ok_or_else(|| {
            let known = format!("this corpusd has schema {SCHEMA_VERSION} and also reads {}", SCHEMA_VERSION - 1);
            if version > SCHEMA_VERSION {
                Error::new(Reason::NewerData, format!("index schema {version} is too new: {known}; upgrade corpusd"))
            } else {
                Error::new(Reason::IndexUnavailable, format!("index schema {version} is too old: {known}"))
            }
        })
    }
}

/// A recipe, with the tantivy fields that its schema file describes.
pub(super) struct Layout {
    pub recipe: Recipe,
    pub file: SchemaFile,
    pub schema: Schema,
    pub id: Field,
    pub stems: Field,
    pub concepts: Field,
    /// Schema 3 has none.
    pub exhibits: Option<Field>,
    pub pairs: Field,
    pub fingerprints: Field,
}

impl Layout {
    pub fn new(recipe: Recipe) -> Result<Self> {
        let file = SchemaFile::of(recipe.schema_version)?;
        let Recipe { shortest_run, guaranteed_run, .. } = recipe;
        MatchSettings { shortest_run, guaranteed_run, ..MatchSettings::default() }.validate()?;
        let options = |tokenizer: &str, ranked: bool| {
            let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_fieldnorms(ranked);
            TextOptions::default()
                .set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqsAndPositions))
        };
        let mut builder = Schema::builder();
        let id = builder.add_u64_field(&file.fields.id.name, INDEXED | FAST);
        let stems = builder.add_text_field(&file.fields.stems.name, options(packed::STEMS, true));
        let pairs = builder.add_text_field(&file.fields.pairs.name, options(packed::KEYS, false));
        let fingerprints = builder.add_text_field(&file.fields.fingerprints.name, options(packed::KEYS, false));
        let bare = TextFieldIndexing::default().set_tokenizer(packed::STEMS).set_fieldnorms(false);
        let bare = TextOptions::default().set_indexing_options(bare);
        let concepts = builder.add_text_field(&file.fields.concepts.name, bare.clone());
        let exhibits = file.fields.exhibits.as_ref().map(|spec| builder.add_text_field(&spec.name, bare));
        Ok(Self { recipe, file, schema: builder.build(), id, stems, concepts, exhibits, pairs, fingerprints })
    }
}
