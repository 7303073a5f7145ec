//! Where one scan gets metadata from: paths, flags, the manifest and the export.

use std::path::Path;

use super::layout::Layouts;
use super::manifest::Manifest;
use super::metadata::{apply_facts, infer_role};
use crate::api::Metadata;
use crate::archive::store::{Field, Rank, Record};
use crate::config::IngestSettings;
use crate::error::Result;
use crate::model::time;

pub(super) struct Rules<'a> {
    pub layouts: Layouts,
    pub flags: Metadata,
    /// The flags of an earlier ingest serve new files, and override nothing that was set since.
    pub remembered: bool,
    pub manifest: Option<&'a Manifest>,
    pub settings: &'a IngestSettings,
    /// Whether any export has been stored, without which no order need be looked up.
    pub exported: bool,
}

/// Looks up what the export says of an order.
pub(super) type Facts<'a> = &'a dyn Fn(&str) -> Result<Option<Metadata>>;

/// What labelling a record showed.
#[derive(Clone, Copy)]
pub(super) struct Labelled {
    pub fits_layout: bool,
    pub has_facts: bool,
}

impl<'a> Rules<'a> {
    pub fn stated(&self, root: &Path, file: &Path, member: &str) -> Option<&'a Metadata> {
        self.manifest?.row(root, file, member)
    }

    /// The order that the manifest or a flag gives this place.
    pub fn stated_order(&self, root: &Path, file: &Path, member: &str) -> Option<String> {
        let said = self.stated(root, file, member).into_iter().chain([&self.flags]);
        said.map(|said| &said.order_id).find(|order| !order.is_empty()).cloned()
    }

    /// The order that a new document at this place would get.
    pub fn order(&self, root: &Path, file: &Path, member: &str) -> String {
        let inferred = || self.layouts.infer(root, file, member).unwrap_or_default().order_id;
        self.stated_order(root, file, member).unwrap_or_else(inferred)
    }

    /// Labels a record. `modified` is the file's time, when that should become its date.
    pub fn apply(
        &self,
        root: &Path,
        file: &Path,
        record: &mut Record,
        modified: Option<i64>,
        facts: Facts,
    ) -> Result<Labelled> {
        let inferred = self.layouts.infer(root, file, &record.member);
        let fits_layout = inferred.is_some();
        let mut inferred = inferred.unwrap_or_default();
        inferred.date = inferred.date.or(modified.map(time::from_millis));
        Field::ALL.into_iter().for_each(|field| field.assign(record, &inferred, Rank::Inferred));
        // Remembered flags take the rank of flags once they are set, so that the layout cannot undo them.
        for field in Field::set_in(&self.flags) {
            if !self.remembered || record.rank(field) == Rank::Inferred {
                field.assign(record, &self.flags, Rank::Flag);
            }
        }
        if let Some(stated) = self.stated(root, file, &record.member) {
            Field::set_in(stated).for_each(|field| field.assign(record, stated, Rank::Stated));
        }
        infer_role(record, self.settings);
        let facts = if self.exported { facts(&record.metadata.order_id)? } else { None };
        apply_facts(record, facts.as_ref());
        Ok(Labelled { fits_layout, has_facts: facts.is_some() })
    }
}
