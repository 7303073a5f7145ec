//! A document as the store holds it.

use std::fmt;

use super::blobs::BlobId;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(super) i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RootId(pub(super) i64);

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
    /// Its earliest date, if its text was changed later.
    pub first_date: Option<i64>,
    /// When its text was written, if that was after the delivery that the export dates.
    pub last_date: Option<i64>,
    /// Who set each field of the metadata.
    pub ranks: u32,
    pub format: Format,
    pub properties: Properties,
    pub extractor: u32,
    pub original: Option<BlobId>,
    pub file_missing: bool,
    pub member_missing: bool,
    pub created: i64,
    pub updated: i64,
    /// The document that had this text before it was replaced.
    pub version_of: Option<DocumentId>,
}

/// The numbers are stored: each is the place of the field's rank in [`Record::ranks`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Order = 0,
    Author = 1,
    Role = 2,
    Date = 3,
    Labels = 4,
    Customer = 5,
}

/// Who set a field, from the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Inferred,
    Flag,
    /// The order system's export.
    Export,
    Stated,
}

/// By the two bits that are stored for each field.
const RANKS: [Rank; 4] = [Rank::Inferred, Rank::Flag, Rank::Stated, Rank::Export];

/// The bit of [`Record::ranks`] that says that an upload's text was a writer's before its role or order was changed.
const WAS_WRITERS: u32 = 1 << 30;

impl Record {
    /// Whether its text is a writer's work. Changing its role first is no way to have an upload's text erased.
    pub fn is_writers(&self) -> bool {
        let known = &self.metadata;
        known.role() == api::Role::Deliverable
            || (known.is_work() && !known.order_id.is_empty())
            || self.ranks & WAS_WRITERS != 0
    }

    pub(super) fn follow(&mut self, old: &Self) {
        (self.id, self.created, self.updated) = (old.id, old.created, old.updated);
        if self.root.is_none() && self.text == old.text && old.is_writers() && !self.is_writers() {
            self.ranks |= WAS_WRITERS;
        }
    }

    pub fn rank(&self, field: Field) -> Rank {
        RANKS[(self.ranks >> (2 * field as u32) & 3) as usize]
    }

    pub fn set_rank(&mut self, field: Field, rank: Rank) {
        let bits = RANKS.iter().position(|&stored| stored == rank).unwrap_or(0) as u32;
        self.ranks = self.ranks & !(3 << (2 * field as u32)) | bits << (2 * field as u32);
    }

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
            first_date: None,
            last_date: None,
            ranks: 0,
            format: Format::default(),
            properties: Properties::default(),
            extractor: 0,
            original: None,
            file_missing: false,
            member_missing: false,
            created: 0,
            updated: 0,
            version_of: None,
        }
    }
}
