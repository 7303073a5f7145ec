//! Cuts the matched words into cells, of which every figure, highlight and dismissal is made.
//!
//! A cell is a run of counted words that the same passages show. Each matched word lies in one cell, and each cell is
//! shown by some passage. So the words that count are the words that are highlighted, whichever cells are left out.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::matches::{Match, within};
use crate::api::{self, MatchKind};

/// How the writer credits some words. Words in several passages take the first of these that they have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Credit {
    QuotedAndCited,
    QuotedOnly,
    CitedOnly,
    Unattributed,
}

impl Credit {
    pub fn of(passage: &api::Passage) -> Self {
        match (passage.quoted, passage.cited) {
            (true, true) => Self::QuotedAndCited,
            (true, false) => Self::QuotedOnly,
            (false, true) => Self::CitedOnly,
            (false, false) => Self::Unattributed,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub words: Range<usize>,
    /// In code points.
    pub place: Range<usize>,
    /// The ranks of the passages that show it, the closest first. There is at least one.
    pub shown_by: Vec<usize>,
    /// The numbers of further groups whose own work holds it, in a passage that is not shown.
    pub also_in: Vec<usize>,
    pub kind: MatchKind,
    pub credit: Credit,
    pub dismissed: bool,
}

/// What a reviewer has ruled out.
#[derive(Default)]
pub struct Dismissal<'a> {
    pub stretches: &'a [api::Stretch],
    /// Passages whose cells are dismissed too.
    pub named: HashSet<u32>,
    /// Passages whose cells count again, unless a named one shows them.
    pub restored: HashSet<u32>,
}

/// For a counted word: where the word before it ends, and where it begins, as far as some span tells.
type Edge = [Option<usize>; 2];

fn range(span: Option<api::Span>) -> Range<usize> {
    within(span, usize::MAX)
}

/// One cell between each two neighbouring words at which anything begins or ends.
fn blank_cells(matches: &[Match], stretches: &[api::Stretch]) -> Vec<Cell> {
    let passages = matches.iter().map(|found| found.passage);
    let sentences =
        passages.clone().flat_map(|passage| &passage.sentences).map(|own| (own.counted_words, own.submission));
    let all = passages.map(|own| (own.counted_words, own.submission)).chain(sentences);
    let mut edges = BTreeMap::<usize, Edge>::new();
    for (words, place) in all.chain(stretches.iter().map(|own| (own.counted_words, own.submission))) {
        let (words, place) = (range(words), range(place));
        if !words.is_empty() {
            edges.entry(words.start).or_default()[1].get_or_insert(place.start);
            edges.entry(words.end).or_default()[0].get_or_insert(place.end);
        }
    }
    let cell = |((first, [ended, begins]), (next, [ends, next_begins])): ((&usize, &Edge), (&usize, &Edge))| Cell {
        words: *first..*next,
        place: begins.or(*ended).unwrap_or(0)..ends.or(*next_begins).unwrap_or(0),
        shown_by: Vec::new(),
        also_in: Vec::new(),
        kind: MatchKind::Translated,
        credit: Credit::Unattributed,
        dismissed: false,
    };
    edges.iter().zip(edges.iter().skip(1)).map(cell).collect()
}

fn inside(cells: &mut [Cell], words: Option<api::Span>) -> &mut [Cell] {
    let words = range(words);
    let [start, end] = [words.start, words.end].map(|word| cells.partition_point(|cell| cell.words.start < word));
    &mut cells[start..end]
}

/// In the order of the counted words.
pub fn cut(matches: &[Match], dismissal: &Dismissal) -> Vec<Cell> {
    let mut cells = blank_cells(matches, dismissal.stretches);
    let (shown, hidden): (Vec<&Match>, Vec<&Match>) = matches.iter().partition(|found| found.repeats.is_none());
    for found in shown.iter().chain(&hidden) {
        let passage = found.passage;
        for cell in inside(&mut cells, passage.counted_words) {
            // The few words that only a hidden passage holds go with the one that is shown in its place.
            if found.repeats.is_none() || cell.shown_by.is_empty() {
                cell.shown_by.push(found.repeats.unwrap_or(found.rank));
            }
            let is_known = |number: &usize| {
                cell.also_in.contains(number) || cell.shown_by.iter().any(|&rank| matches[rank].number == *number)
            };
            let further = found.own_group.filter(|number| !is_known(number));
            cell.also_in.extend(further);
            cell.credit = cell.credit.min(Credit::of(passage));
        }
        let whole = passage.sentences.is_empty().then_some((passage.counted_words, passage.kind()));
        for (words, kind) in passage.sentences.iter().map(|pair| (pair.counted_words, pair.kind())).chain(whole) {
            inside(&mut cells, words).iter_mut().for_each(|cell| cell.kind = cell.kind.min(kind));
        }
    }
    for stretch in dismissal.stretches {
        inside(&mut cells, stretch.counted_words).iter_mut().for_each(|cell| cell.dismissed = true);
    }
    for (ids, dismissed) in [(&dismissal.restored, false), (&dismissal.named, true)] {
        let is_named = |found: &Match| ids.contains(&found.passage.id);
        for found in hidden.iter().filter(|found| is_named(found)) {
            inside(&mut cells, found.passage.counted_words).iter_mut().for_each(|cell| cell.dismissed = dismissed);
        }
        let of_named = cells.iter_mut().filter(|cell| cell.shown_by.iter().any(|&rank| is_named(&matches[rank])));
        of_named.for_each(|cell| cell.dismissed = dismissed);
    }
    cells.retain(|cell| !cell.shown_by.is_empty());
    cells.dedup_by(|next, last| {
        // The punctuation inside a passage is highlighted too.
        if last.words.end == next.words.start && last.shown_by.iter().any(|rank| next.shown_by.contains(rank)) {
            last.place.end = last.place.end.max(next.place.start);
        }
        let looks = |cell: &Cell| (cell.kind, cell.credit, cell.dismissed);
        let joins = last.words.end == next.words.start
            && (looks(last), &last.shown_by, &last.also_in) == (looks(next), &next.shown_by, &next.also_in);
        if joins {
            (last.words.end, last.place.end) = (next.words.end, next.place.end);
        }
        joins
    });
    cells
}
