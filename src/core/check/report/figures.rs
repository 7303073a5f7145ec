//! The figures that every output leads with: those of the report, less what a reviewer dismissed.

use super::cells::{Cell, Credit};
use super::matches::Match;
use crate::api::{self, MatchKind};

pub struct Figures {
    pub words: api::WordCounts,
    pub similarity: f64,
    pub similarity_unattributed: f64,
    pub breakdown: api::Breakdown,
    /// The matched words of each group of sources.
    pub by_group: Vec<u32>,
}

impl Figures {
    pub fn of(report: &api::Report, cells: &[Cell], matches: &[Match], groups: usize) -> Self {
        let (mut words, mut split) = (report.words.unwrap_or_default(), report.breakdown.unwrap_or_default());
        let mut by_group = vec![0; groups];
        for cell in cells {
            let size = cell.words.len() as u32;
            if !cell.dismissed {
                let shown = cell.shown_by.iter().map(|&rank| matches[rank].number);
                let numbers: foldhash::HashSet<usize> = shown.chain(cell.also_in.iter().copied()).collect();
                numbers.into_iter().for_each(|number| by_group[number - 1] += size);
                continue;
            }
            let kind = match cell.kind {
                MatchKind::Verbatim => &mut split.verbatim,
                MatchKind::Edited => &mut split.edited,
                MatchKind::Paraphrased | MatchKind::Unspecified => &mut split.paraphrased,
                MatchKind::Translated => &mut split.translated,
            };
            let credit = match cell.credit {
                Credit::QuotedAndCited => &mut split.quoted_and_cited,
                Credit::QuotedOnly => &mut split.quoted_only,
                Credit::CitedOnly => &mut split.cited_only,
                Credit::Unattributed => &mut split.unattributed,
            };
            for total in [kind, credit, &mut words.matched] {
                *total = total.saturating_sub(size);
            }
        }
        let [similarity, similarity_unattributed] =
            [words.matched, split.unattributed].map(|part| api::share(part, words.counted));
        Self { words, similarity, similarity_unattributed, breakdown: split, by_group }
    }

    /// How many sources still count.
    pub fn sources(&self) -> usize {
        self.by_group.iter().filter(|words| **words > 0).count()
    }

    /// The share of the checked words that the group with this number holds.
    pub fn share_of(&self, number: usize) -> f64 {
        api::share(self.by_group[number - 1], self.words.counted)
    }
}
