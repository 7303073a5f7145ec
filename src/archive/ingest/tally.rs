//! Counts what an ingest does, for its summary.

use std::collections::HashSet;
use std::path::Path;

use super::Scan;
use crate::api::{self, Change};
use crate::archive::store::Problem;
use crate::error::Error;
use crate::model::time;

/// The rest are only counted; `corpusd failed` lists every failure.
const LISTED_PROBLEMS: usize = 1000;

#[derive(Default)]
pub(super) struct Tally {
    counts: api::IngestSummary,
    failed: Vec<api::FileProblem>,
    skipped: Vec<api::FileProblem>,
    pub missing: u32,
    /// The order ids that the layout gave.
    pub orders: HashSet<String>,
    /// How many paths did not fit the layout, and the first of them.
    pub misfits: Option<(u32, String)>,
    pub warnings: Vec<String>,
}

impl Tally {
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
        let orders_inferred = self.orders.len() as u32;
        api::IngestSummary {
            missing: self.missing,
            orders_inferred,
            problems: self.failed,
            warnings: self.warnings,
            ..self.counts
        }
    }
}
