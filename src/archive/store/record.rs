//! A document as the store holds it.

use std::fmt;

use super::blobs::BlobId;
use super::{FileId, RootId};
use crate::api;
use crate::model::{Format, Properties, TextId};

/// Ids grow and are never reused. Callers see them as opaque strings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DocumentId(pub(super) i64);

impl DocumentId {
    pub fn parse(id: &str) -> Option<Self> {
        id.strip_prefix('d')?.parse().ok().map(Self).filter(|parsed| parsed.to_string() == id)
    }
}

impl fmt::Display for DocumentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}", self.0)
    }
}

/// One row of the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub id: DocumentId,
    pub text: TextId,
    pub root: Option<RootId>,
    pub file: Option<FileId>,
    /// Its path in an archive; empty for a plain file.
    pub member: String,
    pub path: String,
    pub key: Option<String>,
    pub request: Option<String>,
    pub url: String,
    pub fetched: Option<i64>,
    /// Always dated, to the millisecond.
    pub metadata: api::Metadata,
    /// Who set each field of the metadata; see `ingest::metadata`.
    pub ranks: u32,
    pub format: Format,
    pub properties: Properties,
    pub extractor: u32,
    pub original: Option<BlobId>,
    pub file_missing: bool,
    pub member_missing: bool,
    pub created: i64,
    pub updated: i64,
}

impl Record {
    pub fn new(text: TextId) -> Self {
        Self {
            id: DocumentId::default(),
            text,
            root: None,
            file: None,
            member: String::new(),
            path: String::new(),
            key: None,
            request: None,
            url: String::new(),
            fetched: None,
            metadata: api::Metadata::default(),
            ranks: 0,
            format: Format::default(),
            properties: Properties::default(),
            extractor: 0,
            original: None,
            file_missing: false,
            member_missing: false,
            created: 0,
            updated: 0,
        }
    }
}
