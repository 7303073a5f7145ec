//! The figures that every output leads with: those of the report, less what a reviewer dismissed.

use std::collections::HashSet;

use crate::api;
use crate::check::score;

pub struct Figures {
    pub words: api::WordCounts,
    pub similarity: f64,
    pub similarity_unattributed: f64,
    pub breakdown: api::Breakdown,
    /// The matched words of each group of sources.
    pub by_group: Vec<u32>,
}

impl Figures {
    pub fn of(report: &api::Report, dismissed: &HashSet<u32>, by_group: Vec<u32>) -> Self {
        let recounted = (!dismissed.is_empty()).then(|| without(report, dismissed));
        let report = recounted.as_ref().unwrap_or(report);
        Self {
            words: report.words.unwrap_or_default(),
            similarity: report.similarity,
            similarity_unattributed: report.similarity_unattributed,
            breakdown: report.breakdown.unwrap_or_default(),
            by_group,
        }
    }

    /// How many sources still count.
    pub fn sources(&self) -> usize {
        self.by_group.iter().filter(|words| **words > 0).count()
    }

    /// The share of the checked words that the group with this number holds.
    pub fn share_of(&self, number: usize) -> f64 {
        score::share(self.by_group[number - 1], self.words.counted)
    }
}

fn without(report: &api::Report, dismissed: &HashSet<u32>) -> api::Report {
    let passages = report.passages().filter(|passage| !dismissed.contains(&passage.id)).cloned().collect();
    let sources = vec![api::Source { passages, ..Default::default() }];
    let mut rest = api::Report { words: report.words, sources, ..Default::default() };
    score::total(&mut rest);
    rest
}
