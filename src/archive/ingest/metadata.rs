//! Settles a document's metadata from its path, the flags, the manifest and updates.
//!
//! Each field remembers the rank of whoever set it, and gives way only to the same rank or a higher one.
//! So a later scan, which has no manifest, never undoes what a manifest or an operator said.

use std::path::Path;

use super::{Manifest, PathLayout, Tally};
use crate::api::{Metadata, Role};
use crate::archive::store::Record;
use crate::error::{Error, Result};
use crate::model::time;

/// Above any real id or label, and above the length of a folder's name.
const LONGEST_VALUE: usize = 1024;
const MOST_LABELS: usize = 100;

/// The numbers are stored: each is the place of the field's rank in [`Record::ranks`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Order = 0,
    Author = 1,
    Role = 2,
    Date = 3,
    Labels = 4,
}

/// Stored as two bits for each field.
#[derive(Clone, Copy)]
enum Rank {
    Inferred = 0,
    Flag = 1,
    Stated = 2,
}

impl Field {
    const ALL: [Self; 5] = [Self::Order, Self::Author, Self::Role, Self::Date, Self::Labels];

    /// The fields that an update mask names; without a mask, those that are set.
    pub fn masked(mask: &[String], metadata: &Metadata) -> Result<Vec<Self>> {
        if mask.is_empty() {
            return Ok(Self::set_in(metadata).collect());
        }
        let mut fields = Vec::new();
        for path in mask {
            match path.strip_prefix("metadata.").unwrap_or(path) {
                "*" | "metadata" => fields.extend(Self::ALL),
                "order_id" => fields.push(Self::Order),
                "author_id" => fields.push(Self::Author),
                "role" => fields.push(Self::Role),
                "date" => fields.push(Self::Date),
                "labels" => fields.push(Self::Labels),
                _ => {
                    return Err(Error::invalid(format!(
                        "update_mask names {path:?}; use order_id, author_id, role, date or labels"
                    )));
                }
            }
        }
        Ok(fields)
    }

    fn set_in(metadata: &Metadata) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|field| match field {
            Self::Order => !metadata.order_id.is_empty(),
            Self::Author => !metadata.author_id.is_empty(),
            Self::Role => metadata.role != 0,
            Self::Date => metadata.date.is_some(),
            Self::Labels => !metadata.labels.is_empty(),
        })
    }

    fn rank(self, record: &Record) -> u32 {
        record.ranks >> (2 * self as u32) & 3
    }

    fn assign(self, record: &mut Record, from: &Metadata, rank: Rank) {
        if (rank as u32) < self.rank(record) {
            return;
        }
        record.ranks = record.ranks & !(3 << (2 * self as u32)) | (rank as u32) << (2 * self as u32);
        let to = &mut record.metadata;
        match self {
            Self::Order => to.order_id.clone_from(&from.order_id),
            Self::Author => to.author_id.clone_from(&from.author_id),
            Self::Role => to.role = from.role,
            // Every document has a date, so it cannot be cleared.
            Self::Date => to.date = from.date.map(|date| time::from_millis(time::to_millis(&date))).or(to.date),
            Self::Labels => to.labels.clone_from(&from.labels),
        }
    }
}

pub fn validate_metadata(metadata: &Metadata) -> Result<()> {
    let values = [&metadata.order_id, &metadata.author_id].into_iter().chain(&metadata.labels);
    let problem = if values.into_iter().any(|value| value.len() > LONGEST_VALUE) {
        format!("an order id, author id or label is over {LONGEST_VALUE} bytes; use a shorter one")
    } else if metadata.labels.len() > MOST_LABELS {
        format!("a document can have {MOST_LABELS} labels at most")
    } else if Role::try_from(metadata.role).is_err() {
        format!("{} is not a role; use deliverable, material or template", metadata.role)
    } else if metadata.date.is_some_and(|date| {
        time::from_seconds(date.seconds).seconds != date.seconds || !(0..1_000_000_000).contains(&date.nanos)
    }) {
        "the date is not a time between the years 1 and 9999; send seconds since 1970, not milliseconds".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem))
}

/// A record after an operator has set these fields.
pub fn restate_metadata(old: &Record, metadata: &Metadata, fields: &[Field]) -> Record {
    let mut new = old.clone();
    for field in fields {
        field.assign(&mut new, metadata, Rank::Stated);
    }
    new
}

/// The role that a folder's name or a manifest's cell stands for.
pub(super) fn role_named(name: &str) -> Option<Role> {
    let name = name.to_lowercase().replace(['_', '-'], " ");
    let name = name.strip_prefix("role ").unwrap_or(&name);
    match name.strip_suffix('s').unwrap_or(name) {
        "deliverable" | "final" | "draft" => Some(Role::Deliverable),
        "material" | "attached material" | "attachment" => Some(Role::Material),
        "template" | "brief" => Some(Role::Template),
        "" | "unknown" | "unspecified" => Some(Role::Unspecified),
        _ => None,
    }
}

/// Where one scan gets metadata from.
pub(super) struct Rules<'a> {
    layout: PathLayout,
    flags: Metadata,
    flag_rank: Rank,
    manifest: Option<&'a Manifest>,
}

impl<'a> Rules<'a> {
    pub fn given(layout: PathLayout, flags: &Metadata, manifest: Option<&'a Manifest>) -> Self {
        Self { layout, flags: flags.clone(), flag_rank: Rank::Flag, manifest }
    }

    /// Flags of an earlier ingest serve new files, and override nothing that was set since.
    pub fn remembered(layout: PathLayout, flags: Metadata) -> Self {
        Self { layout, flags, flag_rank: Rank::Inferred, manifest: None }
    }

    pub fn stated(&self, root: &Path, file: &Path, member: &str) -> Option<&'a Metadata> {
        self.manifest?.row(root, file, member)
    }

    /// Labels a record. `modified` is the file's time, when that should become its date.
    pub fn apply(&self, root: &Path, file: &Path, record: &mut Record, modified: Option<i64>, tally: &mut Tally) {
        let inferred = self.layout.infer(root, file, &record.member);
        if inferred.is_none() {
            tally.misfits.get_or_insert_with(|| (0, record.path.clone())).0 += 1;
        }
        let mut inferred = inferred.unwrap_or_default();
        inferred.date = inferred.date.or(modified.map(time::from_millis));
        for field in Field::ALL {
            field.assign(record, &inferred, Rank::Inferred);
        }
        // Remembered flags take the rank of flags once they are set, so that the layout cannot undo them.
        for field in Field::set_in(&self.flags) {
            if field.rank(record) <= self.flag_rank as u32 {
                field.assign(record, &self.flags, Rank::Flag);
            }
        }
        if let Some(stated) = self.stated(root, file, &record.member) {
            Field::set_in(stated).for_each(|field| field.assign(record, stated, Rank::Stated));
        }
        if Field::Order.rank(record) == Rank::Inferred as u32 && !inferred.order_id.is_empty() {
            tally.orders.insert(inferred.order_id);
        }
    }
}
