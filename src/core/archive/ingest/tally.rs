//! Counts what an ingest does, for its summary.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::rules::Labelled;
use super::{Scan, layout};
use crate::api::{self, Change};
use crate::archive::store::{Field, Problem, Rank, Record};
use crate::error::{Error, Reason};
use crate::model::time;

/// The rest are only counted; `corpusd failed` lists every failure.
const LISTED_PROBLEMS: usize = 1000;
const EXAMPLES: usize = 3;

/// The values of one field.
#[derive(Default)]
pub(super) struct Census {
    pub values: BTreeSet<String>,
    without: u32,
}

impl Census {
    fn add(&mut self, value: &str) {
        if value.is_empty() {
            self.without += 1;
        } else if !self.values.contains(value) {
            self.values.insert(value.to_owned());
        }
    }

    fn to_api(&self) -> Option<api::Census> {
        let examples = self.values.iter().take(EXAMPLES).cloned().collect();
        Some(api::Census { count: self.values.len() as u32, examples, documents_without: self.without })
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub counts: api::IngestSummary,
    failed: Vec<api::FileProblem>,
    skipped: Vec<api::FileProblem>,
    pub missing: u32,
    /// The order ids that the layout gave.
    inferred: HashSet<String>,
    pub orders: Census,
    authors: Census,
    customers: Census,
    roles: BTreeMap<i32, api::RoleCount>,
    /// The orders that the export has no row for.
    pub without_facts: HashSet<String>,
    /// A path whose order seems to be another than it got, and the layout that would give that one.
    pub suggestion: Option<(String, String)>,
    /// How many paths did not fit the layout, and the first of them.
    pub misfits: Option<(u32, String)>,
    pub warnings: Vec<String>,
}

impl Tally {
    pub fn labelled(&mut self, record: &Record, labelled: Labelled) {
        let api::Metadata { order_id, author_id, customer_id, role, .. } = &record.metadata;
        if !labelled.fits_layout {
            self.misfits.get_or_insert_with(|| (0, record.path.clone())).0 += 1;
        }
        if !order_id.is_empty() && record.rank(Field::Order) == Rank::Inferred {
            self.inferred.insert(order_id.clone());
            if self.suggestion.is_none() {
                self.suggestion = layout::suggestion(&record.path, order_id).map(|layout| (order_id.clone(), layout));
            }
        }
        self.without_facts.extend((!labelled.has_facts && !order_id.is_empty()).then(|| order_id.clone()));
        self.orders.add(order_id);
        self.authors.add(author_id);
        self.customers.add(customer_id);
        let counted = self.roles.entry(*role).or_insert_with(|| api::RoleCount { role: *role, ..Default::default() });
        counted.documents += 1;
        counted.examples.extend((counted.examples.len() < EXAMPLES).then(|| record.path.clone()));
    }

    /// A file or member that an erasure keeps out.
    pub fn barred(&mut self, scan: &Scan, file: &Path, member: &str) {
        scan.rules.stated(&scan.root.path, file, member);
        let message = "it, or its order, was deleted on purpose; ingest with --restore-deleted to add it";
        self.list(false, || api::FileProblem {
            root: scan.root.path.to_string_lossy().into_owned(),
            path: scan.path_of(file, member),
            change: Change::Skipped.into(),
            error: Some(Error::new(Reason::Deleted, message).into()),
            ..Default::default()
        });
    }

    pub fn count(&mut self, change: Change) {
        *match change {
            Change::Added => &mut self.counts.added,
            Change::Updated => &mut self.counts.updated,
            Change::Skipped => &mut self.counts.skipped,
            Change::Failed => &mut self.counts.failed,
            Change::Unchanged | Change::Unspecified => &mut self.counts.unchanged,
        } += 1;
    }

    pub fn problem(&mut self, scan: &Scan, file: &Path, problem: &Problem) {
        // Its manifest row did name a file, and needs no warning.
        scan.rules.stated(&scan.root.path, file, &problem.member);
        self.list(problem.failed, || problem.to_api(&scan.root.path.to_string_lossy()));
    }

    /// A problem with something that lies under no root.
    pub fn stray(&mut self, path: &str, failed: bool, error: Error) {
        self.list(failed, || api::FileProblem {
            root: String::new(),
            path: path.to_owned(),
            change: if failed { Change::Failed } else { Change::Skipped }.into(),
            error: Some(error.into()),
            attempt_time: Some(time::from_millis(time::now_millis())),
            earlier_text_matches: false,
        });
    }

    fn list(&mut self, failed: bool, problem: impl FnOnce() -> api::FileProblem) {
        self.count(if failed { Change::Failed } else { Change::Skipped });
        let list = if failed { &mut self.failed } else { &mut self.skipped };
        if list.len() < LISTED_PROBLEMS {
            list.push(problem());
        }
    }

    pub fn warn_of_misfits(&mut self, layout: &str) {
        if let Some((count, example)) = &self.misfits {
            self.warnings.push(format!(
                "paths that do not fit the layout {layout:?} took nothing from it: {count}, such as {example:?}"
            ));
        }
    }

    pub fn summary(mut self) -> api::IngestSummary {
        for list in [&mut self.failed, &mut self.skipped] {
            list.sort_by(|a, b| (&a.root, &a.path).cmp(&(&b.root, &b.path)));
        }
        self.failed.append(&mut self.skipped);
        let orders_inferred = self.inferred.len() as u32;
        api::IngestSummary {
            missing: self.missing,
            orders_inferred,
            orders: self.orders.to_api(),
            authors: self.authors.to_api(),
            customers: self.customers.to_api(),
            roles: self.roles.into_values().collect(),
            problems: self.failed,
            warnings: self.warnings,
            ..self.counts
        }
    }
}
