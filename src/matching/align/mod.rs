//! The matcher: two analysed texts in, their shared passages out. It knows no store and no index.
//!
//! `runs` finds exact runs and `chains` finds rewrites; both give fragments. `join` gathers fragments
//! into passages, `judge` decides which count, `edges` and `cuts` settle their extent, and `pairs` grades
//! their sentences.

mod chains;
mod cuts;
mod edges;
mod join;
mod judge;
mod numbering;
mod pairs;
mod postings;
mod ranges;
mod run_table;
mod runs;
mod shared;
mod summaries;
mod synonyms;
mod tuning;

use std::ops::Range;
use std::sync::Arc;

pub use pairs::{Grade, Pair};
use postings::Postings;
use run_table::RunTable;
use shared::Shared;
use tuning::*;

use crate::api::Confidence;
use crate::config::MatchSettings;
use crate::matching::text::{Analysed, is_english, run_hashes};

/// A submission, made ready to be aligned with many sources.
#[derive(Clone)]
pub struct Submission {
    pub text: Arc<Analysed>,
    pub settings: MatchSettings,
    roots: Postings,
    /// The sum of the squares of the roots' counts.
    root_squares: usize,
    runs: RunTable,
    english: bool,
    /// For each word, whether it only numbers an item.
    numbering: Vec<bool>,
    /// The words that no passage runs across to from the word before, in order.
    walls: Vec<usize>,
}

/// A word of the submission, and its counterpart in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    here: usize,
    there: usize,
}

/// Words of the submission ("here") that came from words of the source ("there").
#[derive(Clone, Debug)]
pub struct Match {
    pub here: Range<usize>,
    pub there: Range<usize>,
    /// The evidence in nats: how much likelier this is as reuse than by chance.
    pub score: f32,
    /// The exact runs that are long enough to count by themselves: their words here, and their start there.
    runs: Vec<(Range<usize>, usize)>,
    /// The other aligned words, in the submission's order.
    links: Vec<Link>,
    /// False when the evidence falls short.
    pub counts: bool,
}

impl Submission {
    pub fn new(text: Arc<Analysed>, settings: MatchSettings) -> Self {
        let terms = text.terms();
        let roots = Postings::new(terms, 0);
        Self {
            root_squares: (0..roots.classes() as u32).map(|class| roots.places(class).len().pow(2)).sum(),
            roots,
            runs: RunTable::new(run_hashes(terms, settings.guaranteed_run as usize)),
            english: is_english(terms),
            numbering: numbering::numbering(&text),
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

    /// The passages shared with `source`, in order and without overlaps in the submission, weak ones included.
    ///
    /// Exact runs are found anywhere. Rewrites are looked for only among the words in `focus`.
    pub fn align(&self, source: &Analysed, focus: Range<usize>) -> Vec<Match> {
        let runs = runs::find(self, source);
        let shared = Shared::new(self, source, focus);
        let mut fragments = chains::find(&shared, &runs);
        if runs.is_empty()
            && fragments.iter().map(|fragment| fragment.score).sum::<f32>()
                < WEAK_SCORE.min(COUNTING_SCORE - SAME_SENTENCE_GAIN)
        {
            return Vec::new();
        }
        fragments.extend(runs);
        fragments.sort_unstable_by_key(|fragment| fragment.here.start);
        let mut matches = join::gather(&shared, fragments);
        for found in &mut matches {
            judge::weigh(&shared, found);
            edges::trim(&shared, found);
        }
        summaries::gather(&shared, &mut matches);
        matches.retain(|found| found.counts || (found.score >= WEAK_SCORE && judge::is_long_enough(self, found)));
        edges::settle(&shared, &mut matches);
        let cut = |found: Match| if found.counts { cuts::without_additions(&shared, found) } else { vec![found] };
        matches.into_iter().flat_map(cut).collect()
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
    fn exact_words(&self) -> usize {
        self.runs.iter().map(|(run, _)| run.len()).sum()
    }

    fn is_mostly_exact(&self) -> bool {
        self.exact_words() as f32 >= MOSTLY_EXACT * self.here.len() as f32
    }

    fn all_links(&self) -> impl Iterator<Item = Link> {
        let of_run =
            |(run, there): &(Range<usize>, usize)| run.clone().zip(*there..).map(|(here, there)| Link { here, there });
        self.runs.iter().flat_map(of_run).chain(self.links.iter().copied())
    }

    fn sorted_links(&self) -> Vec<Link> {
        let mut links: Vec<Link> = self.all_links().collect();
        links.sort();
        links
    }

    /// Takes in a match that follows this one in the submission.
    fn absorb(&mut self, next: Self) {
        self.here = self.here.start.min(next.here.start)..self.here.end.max(next.here.end);
        self.there = self.there.start.min(next.there.start)..self.there.end.max(next.there.end);
        self.score += next.score - JOIN_COST.min(next.score).min(self.score);
        self.counts |= next.counts;
        self.runs.extend(next.runs);
        self.links.extend(next.links);
    }

    pub fn longest_run(&self) -> usize {
        self.runs.iter().map(|(run, _)| run.len()).max().unwrap_or(0)
    }

    pub fn confidence(&self) -> Confidence {
        if !self.counts {
            Confidence::Weak
        } else if self.longest_run() >= CERTAIN_RUN {
            Confidence::Certain
        } else if self.score >= STRONG_SCORE {
            Confidence::Strong
        } else {
            Confidence::Likely
        }
    }
}
