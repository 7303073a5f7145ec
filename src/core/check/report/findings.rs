//! Arranges a report as a reader meets it: numbered primary sources, their passages, and the words that still count.

use std::collections::HashMap;
use std::ops::Range;

use super::cells::{self, Cell, Dismissal};
use super::figures::Figures;
use super::matches::{self, Match};
use super::works::{Group, fold};
use crate::api;

/// How many highlight colours there are. Later sources use them again; their numbers tell them apart.
pub const COLOURS: usize = 8;

pub struct Findings<'a> {
    pub report: &'a api::Report,
    pub review: Option<&'a api::Review>,
    /// The submission, indexed as spans are.
    pub text: Vec<char>,
    pub groups: Vec<Group<'a>>,
    /// By rank.
    pub matches: Vec<Match<'a>>,
    pub cells: Vec<Cell>,
    pub figures: Figures,
    /// By the rank of a passage that is shown.
    notes: HashMap<usize, &'a str>,
}

impl<'a> Findings<'a> {
    pub fn of(report: &'a api::Report, review: Option<&'a api::Review>) -> Self {
        let dismissal = review.map(|review| Dismissal {
            stretches: &review.dismissed_stretches,
            named: review.dismissed_passage_ids.iter().copied().collect(),
            ..Default::default()
        });
        let findings = Self::after(report, &dismissal.unwrap_or_default());
        let notes = review.iter().flat_map(|review| &review.passage_notes);
        let by_id: HashMap<u32, &str> = notes.map(|note| (note.passage_id, note.note.as_str())).collect();
        let placed = |found: &Match| Some((found.repeats.unwrap_or(found.rank), *by_id.get(&found.passage.id)?));
        Self { review, notes: findings.matches.iter().rev().filter_map(placed).collect(), ..findings }
    }

    pub(super) fn after(report: &'a api::Report, dismissal: &Dismissal) -> Self {
        let (text, groups) = (Vec::from_iter(report.text.chars()), fold(&report.sources));
        let mut matches = matches::ranked(&groups, text.len());
        let cells = cells::cut(&matches, dismissal);
        for dismissed in [true, false] {
            let ranks = cells.iter().filter(|cell| cell.dismissed == dismissed).flat_map(|cell| &cell.shown_by);
            ranks.for_each(|&rank| matches[rank].dismissed = dismissed);
        }
        let figures = Figures::of(report, &cells, &matches, groups.len());
        Self { report, review: None, text, groups, matches, cells, figures, notes: HashMap::new() }
    }

    pub fn slice(&self, range: Range<usize>) -> &[char] {
        self.text.get(range).unwrap_or_default()
    }

    /// The matches that a reader steps through, in the order of the text.
    pub fn in_reading_order(&self) -> Vec<&Match<'a>> {
        let mut matches: Vec<_> = self.matches.iter().filter(|m| m.repeats.is_none()).collect();
        matches.sort_by_key(|m| m.passage.submission.map(|span| span.start));
        matches
    }

    /// How many of the passages that a reader sees are dismissed.
    pub fn dismissals(&self) -> usize {
        self.matches.iter().filter(|found| found.dismissed).count()
    }

    pub fn dismissed_stretches(&self) -> Vec<api::Stretch> {
        let span = |start: usize, end: usize| Some(api::Span { start: start as u32, end: end as u32 });
        let runs = self.cells.chunk_by(|a, b| a.dismissed && b.dismissed && a.words.end == b.words.start);
        let stretch = |(first, last): (&Cell, &Cell)| api::Stretch {
            submission: span(first.place.start, last.place.end),
            counted_words: span(first.words.start, last.words.end),
        };
        runs.filter_map(|run| run.first().filter(|cell| cell.dismissed).zip(run.last())).map(stretch).collect()
    }

    /// The reviewer's note for the writer about a passage, or about one that it is shown in the place of.
    pub fn note_on(&self, found: &Match) -> Option<&'a str> {
        self.notes.get(&found.rank).copied()
    }
}

pub fn colour(number: usize) -> usize {
    number.saturating_sub(1) % COLOURS
}
