//! Sets and validates the fields of a document's metadata.
//!
//! Each field remembers the rank of whoever set it, and gives way only to the same rank or a higher one.
//! So a later scan, which has no manifest, never undoes what a manifest or an operator said.

use super::roles::{in_delivery, may_be_material, role_of};
use crate::api::{Metadata, Role};
use crate::archive::store::{Changes, Field, Rank, Record, Target};
use crate::config::IngestSettings;
use crate::error::{Error, Result};
use crate::model::time;

/// Above any real id or label, and above the length of a folder's name.
const LONGEST_VALUE: usize = 1024;
const MOST_LABELS: usize = 100;

impl Field {
    pub(super) const ALL: [Self; 6] = [Self::Order, Self::Author, Self::Role, Self::Date, Self::Labels, Self::Customer];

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
                "customer_id" => fields.push(Self::Customer),
                "role" => fields.push(Self::Role),
                "date" => fields.push(Self::Date),
                "labels" => fields.push(Self::Labels),
                _ => {
                    return Err(Error::invalid(format!(
                        "update_mask names {path:?}; use order_id, author_id, customer_id, role, date or labels"
                    )));
                }
            }
        }
        Ok(fields)
    }

    pub(super) fn set_in(metadata: &Metadata) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|field| match field {
            Self::Order => !metadata.order_id.is_empty(),
            Self::Author => !metadata.author_id.is_empty(),
            Self::Customer => !metadata.customer_id.is_empty(),
            Self::Role => metadata.role != 0,
            Self::Date => metadata.date.is_some(),
            Self::Labels => !metadata.labels.is_empty(),
        })
    }

    pub(super) fn assign(self, record: &mut Record, from: &Metadata, rank: Rank) {
        if rank < record.rank(self) {
            return;
        }
        record.set_rank(self, rank);
        record.first_date.take_if(|_| self == Self::Date && rank > Rank::Inferred);
        record.last_date.take_if(|_| self == Self::Date && rank > Rank::Export);
        let to = &mut record.metadata;
        match self {
            Self::Order => to.order_id.clone_from(&from.order_id),
            Self::Author => to.author_id.clone_from(&from.author_id),
            Self::Customer => to.customer_id.clone_from(&from.customer_id),
            Self::Role => to.role = from.role,
            // Every document has a date, so it cannot be cleared.
            Self::Date => to.date = from.date.map(|date| time::from_millis(time::to_millis(&date))).or(to.date),
            Self::Labels => to.labels.clone_from(&from.labels),
        }
    }
}

pub fn validate_metadata(metadata: &Metadata) -> Result<()> {
    let values = [&metadata.order_id, &metadata.author_id, &metadata.customer_id].into_iter().chain(&metadata.labels);
    let problem = if values.into_iter().any(|value| value.len() > LONGEST_VALUE) {
        format!("an id or a label is over {LONGEST_VALUE} bytes; use a shorter one")
    } else if metadata.labels.len() > MOST_LABELS {
        format!("a document can have {MOST_LABELS} labels at most")
    } else if Role::try_from(metadata.role).is_err() {
        format!("{} is not a role; use deliverable, material, template or customer draft", metadata.role)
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

/// Gives a document with no role the one that its name says.
///
/// Where one role was given to many files, a name that says they are not the writer's wins over "deliverable".
/// But no name that a writer may have chosen sets text aside.
pub fn infer_role(record: &mut Record, settings: &IngestSettings) {
    let named = role_of(&record.path, &record.metadata.order_id, settings);
    let one_of_many = (record.root.is_some() || !record.member.is_empty()) && record.rank(Field::Role) <= Rank::Flag;
    let applies = match record.metadata.role() {
        Role::Unspecified => record.rank(Field::Role) == Rank::Inferred,
        Role::Deliverable => {
            let unclear = named == Role::Unspecified && may_be_material(&record.path, &record.metadata.order_id);
            one_of_many && (unclear || matches!(named, Role::Material | Role::Template | Role::CustomerDraft))
        }
        _ => false,
    };
    // An upload's names are its sender's, so only a lone file that names no writer can be taken for the brief.
    let is_writers = match record.root {
        Some(_) => in_delivery(&record.path, &record.metadata.order_id, settings),
        None => !record.member.is_empty() || !record.metadata.author_id.is_empty(),
    };
    let by_layout = record.root.is_some() && record.rank(Field::Role) == Rank::Inferred;
    if applies {
        record.metadata.set_role(named);
    }
    if (applies || by_layout) && is_writers && matches!(record.metadata.role(), Role::Template | Role::CustomerDraft) {
        record.metadata.set_role(Role::Material);
    }
}

/// For a new text: the export dates an order's delivery, and cannot vouch for what was written after corpusd knew the order.
pub fn note_late_text(record: &mut Record, written: i64, changes: &Changes) -> Result<()> {
    let late = record.rank(Field::Date) == Rank::Export
        && changes
            .records(Target::Order(&record.metadata.order_id))?
            .iter()
            .any(|known| known.metadata.is_work() && known.created < written.min(changes.now));
    record.last_date = late.then_some(written);
    Ok(())
}

/// Gives a document what the export says of its order. The writer and the date are not those of a reading.
pub fn apply_facts(record: &mut Record, facts: Option<&Metadata>) {
    let (is_work, none) = (record.metadata.is_work(), Metadata::default());
    for field in [Field::Author, Field::Date, Field::Labels, Field::Customer] {
        let is_set = |metadata: &Metadata| Field::set_in(metadata).any(|set| set == field);
        let sent = record.root.is_none() && record.rank(field) == Rank::Inferred && is_set(&record.metadata);
        let applies = is_work || matches!(field, Field::Labels | Field::Customer);
        match facts.filter(|facts| applies && !sent && is_set(facts)) {
            Some(facts) => field.assign(record, facts, Rank::Export),
            None if record.rank(field) == Rank::Export => {
                record.set_rank(field, Rank::Inferred);
                field.assign(record, &none, Rank::Inferred);
            }
            None => {}
        }
    }
}
