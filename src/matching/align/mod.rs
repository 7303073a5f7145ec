//! The matcher: two analysed texts in, their shared passages out. It knows no store and no index.
//!
//! `runs` finds exact runs, and `chains` finds rewrites among the `hits`; both give fragments. `join` gathers fragments
//! into passages, `weigh` sums their evidence, `edges` and `cuts` settle their extent, and `pairs` grades
//! their sentences.

mod chains;
mod cuts;
mod edges;
mod formulaic;
mod hits;
mod join;
mod pairs;
mod postings;
mod ranges;
mod rows;
mod run_table;
mod runs;
mod shared;
mod summaries;
mod trace;
mod translations;
mod tuning;
mod weigh;

use std::ops::Range;
use std::sync::Arc;

pub use pairs::{Grade, Pair};
use postings::Postings;
use rows::Rows;
use run_table::RunTable;
use shared::Shared;
pub use trace::{Mark, Trace};
use tuning::*;
pub use tuning::{CERTAIN_RUN, COUNTING_SCORE, FRAGMENT_SCORE, PLACE_COST, RAREST, STRONG_SCORE, WEAK_SCORE};

use crate::config::MatchSettings;
use crate::matching::text::{Analysed, run_hashes};

/// A submission, made ready to be aligned with many sources.
#[derive(Clone)]
pub struct Submission {
    pub text: Arc<Analysed>,
    pub settings: MatchSettings,
    roots: Postings,
    /// The sum of the squares of the roots' counts.
    root_squares: usize,
    runs: RunTable,
    /// For each of its languages that has a table, the rows that it uses.
    rows: Vec<Rows>,
    /// For each word, whether any writer would have put it there, as in a numbered list.
    formulaic: Vec<bool>,
    /// The words that no passage runs across to from the word before, in order.
    walls: Vec<usize>,
}

/// A word of the submission, and its counterpart in the source.
#[derive(Clone, Copy, Debug)]
struct Link {
    here: usize,
    there: usize,
    /// What it adds to its chain's score, after the cost of the step to the next link.
    gain: f32,
}

/// Words of the submission ("here") that came from words of the source ("there").
#[derive(Clone, Debug)]
pub struct Match {
    pub here: Range<usize>,
    pub there: Range<usize>,
    /// The evidence in nats: how much likelier this is as reuse than by chance.
    pub score: f32,
    /// The submission's words that earned the score. A piece of a longer passage keeps that passage's.
    pub earned: Range<usize>,
    /// The exact runs that are long enough to count by themselves: their words here, and their start there.
    runs: Vec<(Range<usize>, usize)>,
    /// The other aligned words, in the submission's order.
    links: Vec<Link>,
    /// Whether the evidence would be enough if these two texts were the only ones.
    pub enough: bool,
}

/// What one source has in common with the submission.
#[derive(Default)]
pub struct Alignment {
    /// The shared passages, in order and without overlaps in the submission, weak ones included.
    pub matches: Vec<Match>,
    /// Every likeness, however faint, for weighing other sources' passages against it.
    pub traces: Vec<Trace>,
    /// The roots that both have, each with the number of times that the source has it outside its passages.
    pub usage: Vec<(u32, u32)>,
}

impl Submission {
    pub fn new(text: Arc<Analysed>, settings: MatchSettings) -> Self {
        let terms = text.terms();
        let roots = Postings::new(terms, 0);
        Self {
            root_squares: (0..roots.classes() as u32).map(|class| roots.places(class).len().pow(2)).sum(),
            roots,
            runs: RunTable::new(run_hashes(terms, settings.guaranteed_run as usize)),
            rows: Rows::of(terms),
            formulaic: formulaic::formulaic(&text),
            walls: Vec::new(),
            settings,
            text,
        }
    }

    /// Keeps passages from running across the start of any of these words.
    pub fn set_walls(&mut self, walls: Vec<usize>) {
        self.walls = walls;
    }

    /// The words between the walls on each side of `word`.
    fn room_at(&self, word: usize) -> Range<usize> {
        let next = self.walls.partition_point(|&wall| wall <= word);
        let start = next.checked_sub(1).map_or(0, |wall| self.walls[wall]);
        start..self.walls.get(next).copied().unwrap_or(self.text.words.len())
    }

    /// Exact runs are found anywhere. Rewrites are looked for only within `foci`, which do not overlap.
    pub fn align(&self, source: &Analysed, foci: &[Range<usize>]) -> Alignment {
        let (runs, roots) = (runs::find(self, source), Postings::new(source.terms(), 0));
        let within = |focus: &Range<usize>| chains::find(&Shared::new(self, source, &roots, focus.clone()), &runs);
        let mut fragments: Vec<Match> = foci.iter().flat_map(within).collect();
        let shared = Shared::new(self, source, &roots, 0..self.text.words.len());
        fragments.extend(runs);
        fragments.sort_unstable_by_key(|fragment| fragment.here.start);
        let mut matches = join::gather(&shared, fragments);
        let traces = matches.iter().map(|found| Trace::of(&shared, found)).collect();
        for found in &mut matches {
            weigh::weigh(&shared, found);
            edges::trim(&shared, found);
        }
        summaries::gather(&shared, &mut matches);
        matches.retain(|found| found.enough || (found.score >= WEAK_SCORE && weigh::is_long_enough(self, found)));
        edges::settle(&shared, &mut matches);
        let cut = |found: Match| if found.enough { cuts::without_additions(&shared, found) } else { vec![found] };
        let matches: Vec<Match> = matches.into_iter().flat_map(cut).collect();
        Alignment { usage: trace::usage(&shared, &matches), matches, traces }
    }

    /// The cosine of the two texts' bags of stems, in time linear in the source.
    pub fn cosine(&self, source: &Analysed) -> f64 {
        let mut counts = foldhash::HashMap::with_capacity_and_hasher(source.words.len() / 2, Default::default());
        let (mut dot, mut squares) = (0, 0);
        for term in source.terms().iter().filter(|term| term.content) {
            let count: &mut usize = counts.entry(term.root).or_default();
            dot += self.roots.places_of(term.root).len();
            squares += 2 * *count + 1;
            *count += 1;
        }
        dot as f64 / (self.root_squares as f64 * squares as f64).sqrt().max(1.0)
    }
}

impl Match {
    pub fn exact_words(&self) -> usize {
        self.runs.iter().map(|(run, _)| run.len()).sum()
    }

    pub fn is_mostly_exact(&self) -> bool {
        self.exact_words() as f32 >= MOSTLY_EXACT * self.here.len() as f32
    }

    fn all_links(&self) -> impl Iterator<Item = Link> {
        let of_run = |(run, there): &(Range<usize>, usize)| {
            run.clone().zip(*there..).map(|(here, there)| Link { here, there, gain: 0.0 })
        };
        self.runs.iter().flat_map(of_run).chain(self.links.iter().copied())
    }

    fn sorted_links(&self) -> Vec<Link> {
        let mut links: Vec<Link> = self.all_links().collect();
        links.sort_by_key(|link| (link.here, link.there));
        links
    }

    /// Takes in a match that follows this one in the submission.
    fn absorb(&mut self, next: Self) {
        self.here = self.here.start.min(next.here.start)..self.here.end.max(next.here.end);
        self.there = self.there.start.min(next.there.start)..self.there.end.max(next.there.end);
        self.earned = self.earned.start.min(next.earned.start)..self.earned.end.max(next.earned.end);
        self.score += next.score - JOIN_COST.min(next.score).min(self.score);
        self.enough |= next.enough;
        self.runs.extend(next.runs);
        self.links.extend(next.links);
    }

    /// The submission's words in exact runs, in order.
    pub fn exact_runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs.iter().map(|(run, _)| run.clone())
    }

    pub fn longest_run(&self) -> usize {
        self.runs.iter().map(|(run, _)| run.len()).max().unwrap_or(0)
    }
}
