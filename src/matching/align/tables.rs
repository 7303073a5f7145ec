//! Finds copied tables, whose cells are too short to be evidence one by one.
//!
//! A table is read as a row of values: its words, with each number as one. Runs of values that the source has too are
//! weighed by their cells, and headings, rating scales and series weigh nothing. The source needs no labelled cells.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::tuning::PLACE_COST;
use super::{Link, Match, Submission};
use crate::exhibits::cells::Number;
use crate::model::{ByteSpan, RegionKind};
use crate::text::Analysed;

/// A cell with fewer words holds a label or a figure, not prose.
pub const SHORT_CELL: usize = 12;
/// A run starts with a cell, and has at least this many values.
const SEED: usize = 3;
/// Where the source has those values more than once, the longest run of this many places is taken.
const MOST_PLACES: usize = 8;
/// What a digit, a word and a cell are worth at most, in nats. A table's numbers are alike in size, and its words in subject.
const DIGIT_WORTH: f32 = 1.8;
const WORD_WORTH: f32 = 4.0;
const CELL_WORTH: f32 = 10.0;
/// A table is copied from this evidence, if the runs hold that share of its worth. A second row of headings holds less.
const COPIED: f32 = 10.0;
const COPIED_SHARE: f32 = 0.4;
/// From this evidence, a part of a larger table is enough.
const COPIED_PART: f32 = 45.0;
/// A column's series is looked for in tables up to this wide.
const WIDEST_ROW: usize = 12;
/// So many cells that the table has had before are a scale that each row repeats.
const REPEATED_CELLS: usize = 6;
/// The words of rating scales, ticks and calendars.
const SCALE_WORDS: &str = "strongly somewhat slightly moderately extremely completely totally highly mostly fairly \
    agree disagree neutral undecided unsure sure know satisfied dissatisfied unsatisfied satisfactory unsatisfactory \
    rarely seldom sometimes occasionally frequently usually likely unlikely possible certain rare probable important \
    unimportant poor fair good bad average excellent outstanding adequate acceptable low medium moderate high mild \
    severe minor major negligible insignificant significant critical catastrophic extreme true false pass fail merit \
    distinction applicable none na total male female daily weekly monthly day days week weeks month months year years \
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun january february march april \
    june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec";

/// A word, or a number of several words such as "1,250.5".
#[derive(Clone)]
struct Value {
    words: Range<usize>,
    number: Option<Number>,
    hash: u32,
}

#[derive(Clone)]
struct Cell {
    values: Range<usize>,
    is_short: bool,
    worth: f32,
}

/// A submission's tables.
#[derive(Clone, Default)]
pub struct Tables {
    values: Vec<Value>,
    tables: Vec<Vec<Cell>>,
    seeds: HashSet<[u32; SEED]>,
}

/// Some cells of one table, and the source's value at which they start.
struct Run<'a> {
    cells: &'a [Cell],
    there: usize,
    evidence: f32,
}

fn values(text: &Analysed) -> Vec<Value> {
    let (spans, written) = (&text.words.spans()[..text.words.body_len()], text.text());
    let is_digits = |at: usize| spans[at].of(written).bytes().all(|byte| byte.is_ascii_digit());
    let gap = |at: usize| ByteSpan { start: spans[at - 1].end, end: spans[at].start }.of(written);
    let (mut values, mut at) = (Vec::with_capacity(spans.len()), 0);
    while at < spans.len() {
        let goes_on = |&next: &usize| is_digits(next) && matches!(gap(next), "." | ",");
        let (mut end, mut number) = (at + 1, None);
        if is_digits(at) {
            end += (at + 1..spans.len()).take_while(goes_on).count();
            let before = written.get(..spans[at].start as usize).and_then(|before| before.strip_suffix('.'));
            let has_point = before.is_some_and(|before| !before.ends_with(char::is_alphanumeric));
            let span = ByteSpan { start: spans[at].start - u32::from(has_point), end: spans[end - 1].end };
            number = Number::read(span.of(written));
        }
        let words = text.terms()[at..end].iter().fold(0, |hash: u32, term| hash.rotate_left(7) ^ term.word);
        values.push(Value { words: at..end, number, hash: number.map_or(words, |number| number.0.to_bits()) });
        at = end;
    }
    values
}

fn seed(values: &[Value], at: usize) -> Option<[u32; SEED]> {
    Some(values.get(at..)?.first_chunk::<SEED>()?.each_ref().map(|value| value.hash))
}

impl Tables {
    pub fn of(text: &Analysed) -> Self {
        let of_kind = |kind| text.extracted.layout.regions.iter().filter(move |region| region.kind == kind);
        if of_kind(RegionKind::TableCell).next().is_none() {
            return Self::default();
        }
        let (values, mut is_heading) = (values(text), vec![false; text.words.len()]);
        of_kind(RegionKind::TableHead).for_each(|head| is_heading[text.words.within(head.span)].fill(true));
        let scale: HashSet<&str> = SCALE_WORDS.split_whitespace().collect();
        let worth = |value: &Value| {
            let (word, term) = (value.words.start, text.terms()[value.words.start]);
            match value.number {
                Some(number) => DIGIT_WORTH * number.digits().min(4) as f32,
                None if is_heading[word] || !term.content => 0.0,
                None if scale.contains(&*text.words.spans()[word].of(text.text()).to_lowercase()) => 0.0,
                None => (term.rarity() - PLACE_COST).clamp(0.0, WORD_WORTH),
            }
        };
        let cells = of_kind(RegionKind::TableCell).map(|cell| {
            let words = text.words.within(cell.span);
            let [start, end] =
                [words.start, words.end].map(|word| values.partition_point(|own| own.words.start < word));
            let worth = values[start..end].iter().map(worth).sum::<f32>().min(CELL_WORTH);
            Cell { values: start..end, is_short: words.len() < SHORT_CELL, worth }
        });
        let cells = Vec::from_iter(cells.filter(|cell| !cell.values.is_empty()));
        let mut tables = Vec::from_iter(cells.chunk_by(|a, b| a.values.end == b.values.start).map(<[Cell]>::to_vec));
        tables.iter_mut().for_each(|table| discount(table, &values));
        let seeds = cells.iter().filter_map(|cell| seed(&values, cell.values.start)).collect();
        Self { values, tables, seeds }
    }

    /// The longest run that starts with the first of `cells`.
    fn run<'a>(&self, cells: &'a [Cell], theirs: &[Value], places: &[usize]) -> Option<Run<'a>> {
        let own = &self.values[cells[0].values.start..cells[cells.len() - 1].values.end];
        let same = |there: usize| own.iter().zip(&theirs[there..]).take_while(|(a, b)| a.hash == b.hash).count();
        let (same, there) = places.iter().rev().map(|&there| (same(there), there)).max_by_key(|&(same, _)| same)?;
        let cells = &cells[..cells.partition_point(|cell| cell.values.end <= cells[0].values.start + same)];
        (!cells.is_empty()).then(|| Run { cells, there, evidence: cells.iter().map(|cell| cell.worth).sum() })
    }

    /// The runs of each table that the source has copied.
    fn copied(&self, theirs: &[Value]) -> Vec<Run<'_>> {
        let mut places: HashMap<[u32; SEED], Vec<usize>> = HashMap::default();
        for (there, seed) in (0..).map_while(|there| Some((there, seed(theirs, there)?))) {
            if self.seeds.contains(&seed) {
                let known = places.entry(seed).or_default();
                known.extend((known.len() < MOST_PLACES).then_some(there));
            }
        }
        let is_identical = self.values.iter().map(|own| own.hash).eq(theirs.iter().map(|own| own.hash));
        let mut copied = Vec::new();
        for table in &self.tables {
            if is_identical {
                copied.push(Run { cells: table, there: table[0].values.start, evidence: COPIED_PART });
                continue;
            }
            // Any cell could have met any place of the source, and each run must outweigh those chances.
            let chances = (table.len() as f32 * theirs.len() as f32).ln();
            let (mut runs, mut rest) = (Vec::new(), &table[..]);
            while let Some(first) = rest.first() {
                let places = seed(&self.values, first.values.start).and_then(|seed| places.get(&seed));
                let run = places.and_then(|places| self.run(rest, theirs, places));
                rest = &rest[run.as_ref().map_or(1, |run| run.cells.len())..];
                runs.extend(run.filter(|run| run.evidence > chances));
            }
            let held: f32 = runs.iter().map(|run| run.evidence).sum();
            let (evidence, all) =
                (held - chances * runs.len() as f32, table.iter().map(|cell| cell.worth).sum::<f32>());
            if evidence >= COPIED_PART || evidence >= COPIED && held >= COPIED_SHARE * all {
                copied.append(&mut runs);
            }
        }
        copied
    }
}

/// Takes away the worth of what any writer would have put in a table: a series, and what it has had before.
fn discount(table: &mut [Cell], values: &[Value]) {
    let of_cell = |cell: &Cell| &values[cell.values.clone()];
    let hash = |cell: &Cell| of_cell(cell).iter().fold(0, |hash: u32, value| hash.rotate_left(11) ^ value.hash);
    let hashes = Vec::from_iter(table.iter().map(hash));
    let numbers = Vec::from_iter(table.iter().map(|cell| of_cell(cell).iter().find_map(|value| value.number)));
    let (mut counts, mut seen) = (HashMap::<u32, usize>::default(), HashSet::default());
    hashes.iter().for_each(|&hash| *counts.entry(hash).or_default() += 1);
    let is_near = |a: f32, b: f32| (a - b).abs() <= 1e-3 * a.abs();
    for at in 0..table.len() {
        if let count @ 2.. = counts[&hashes[at]] {
            table[at].worth = table[at].worth.min((table.len() as f32 / count as f32).ln());
        }
        if hashes.get(at..at + REPEATED_CELLS).is_some_and(|cells| !seen.insert(cells)) {
            table[at..at + REPEATED_CELLS].iter_mut().for_each(|cell| cell.worth = 0.0);
        }
        for row in 1..=WIDEST_ROW {
            let column = [0, 1, 2, 3].map(|down| Some(numbers.get(at + down * row).copied()??.0));
            let [Some(a), Some(b), Some(c), last] = column else { continue };
            let goes_on = |d: f32| {
                is_near(b - a, c - b) && is_near(b - a, d - c) || is_near(b / a, c / b) && is_near(b / a, d / c)
            };
            let is_long = a != b && last.is_some_and(goes_on);
            if is_long || b - a == 1.0 && c - b == 1.0 {
                (0..3 + usize::from(is_long)).for_each(|down| table[at + down * row].worth = 0.0);
            }
        }
    }
}

impl Submission {
    /// The short cells of the tables that the source has too, in order. Longer cells are left to the rest of the aligner.
    pub(super) fn copied_tables(&self, source: &Analysed) -> Vec<Match> {
        if self.tables.tables.is_empty() {
            return Vec::new();
        }
        let (ours, theirs, mut found) = (&self.tables.values, values(source), Vec::new());
        for run in self.tables.copied(&theirs) {
            let room = |cell: &Cell| self.room_at(ours[cell.values.start].words.start);
            let parts = run.cells.chunk_by(|a, b| a.is_short == b.is_short && room(a) == room(b));
            for part in parts.filter(|part| part[0].is_short) {
                let own = &ours[part[0].values.start..part[part.len() - 1].values.end];
                let other = &theirs[run.there + part[0].values.start - run.cells[0].values.start..][..own.len()];
                found.push(self.table_match(source, own, other, run.evidence));
            }
        }
        found
    }

    fn table_match(&self, source: &Analysed, own: &[Value], other: &[Value], score: f32) -> Match {
        let words = |values: &[Value]| values[0].words.start..values[values.len() - 1].words.end;
        let (here, gain) = (words(own), score / words(own).len() as f32);
        let pairs = own.iter().zip(other).flat_map(|(own, other)| own.words.clone().zip(other.words.clone()));
        let all = Vec::from_iter(pairs.map(|(here, there)| Link { here, there, gain }));
        let is_same = |link: &Link| self.text.terms()[link.here].word == source.terms()[link.there].word;
        let (mut runs, mut links) = (Vec::new(), Vec::new());
        for exact in all.chunk_by(|a, b| (a.here + 1, a.there + 1) == (b.here, b.there) && is_same(a) && is_same(b)) {
            match exact.len() >= self.settings.guaranteed_run as usize {
                true => runs.push((exact[0].here..exact[0].here + exact.len(), exact[0].there)),
                false => links.extend(exact),
            }
        }
        Match { earned: here.clone(), here, there: words(other), score, runs, links, enough: true, is_table: true }
    }
}

/// Puts the matches of tables among the others, in the place of whatever those made of their words.
pub fn merge(tables: Vec<Match>, matches: &mut Vec<Match>) {
    if tables.is_empty() {
        return;
    }
    let outside = |found: Match| {
        let near = tables[tables.partition_point(|table| table.here.end <= found.here.start)..].iter();
        let near = near.take_while(|table| table.here.start < found.here.end);
        let holes = Vec::from_iter(
            near.map(|table| table.here.start.max(found.here.start)..table.here.end.min(found.here.end)),
        );
        if holes.is_empty() { vec![found] } else { found.without(&holes) }
    };
    *matches = std::mem::take(matches).into_iter().flat_map(outside).collect();
    matches.extend(tables);
    matches.sort_by_key(|found| found.here.start);
}
