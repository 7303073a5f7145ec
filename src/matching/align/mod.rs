//! The matcher: two analysed texts in, their shared passages out. It knows no store and no index.
//!
//! `runs` finds exact runs, and `chains` finds rewrites among the `hits`; both give fragments. `join` gathers fragments
//! into passages, `edges` and `cuts` settle their extent, `likeness` describes them for the judge, and `pairs` grades
//! their sentences.

mod chains;
mod close;
mod cuts;
mod edges;
mod following;
mod formulaic;
mod hits;
mod join;
mod likeness;
mod meanings;
mod pairs;
mod postings;
mod ranges;
mod rows;
mod run_table;
mod runs;
mod shared;
mod summaries;
mod tables;
mod trace;
mod translations;
mod tuning;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use following::in_order;
pub use likeness::Likeness;
use meanings::{Meanings, Sentences};
pub use pairs::{Grade, Pair};
use postings::Postings;
use rows::Rows;
use run_table::RunTable;
use shared::Shared;
pub use tables::SHORT_CELL;
use tables::Tables;
pub use trace::{Mark, Trace};
use tuning::*;
pub use tuning::{CERTAIN_RUN, FIRM_SCORE, FRAGMENT_SCORE, PLACE_COST, RAREST, SECOND_LOOK_SCORE, SHORTEST_PASSAGE};

use crate::MatchSettings;
use crate::text::{Analysed, Language, run_hashes, same_words};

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
    tables: Tables,
    /// The words that no passage runs across to from the word before, in order.
    walls: Vec<usize>,
    meanings: Arc<OnceLock<Meanings>>,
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
    /// Whether it is firm: two texts on different subjects do not share this much by chance.
    pub enough: bool,
    /// It is short cells of a table that was copied.
    pub is_table: bool,
}

/// What one source has in common with the submission.
#[derive(Default)]
pub struct Alignment {
    /// The shared passages, in order and without overlaps in the submission, weak ones included.
    pub matches: Vec<Match>,
    /// The same passages, described for the judge by [`Submission::describe`].
    pub likenesses: Vec<Likeness>,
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
            tables: Tables::of(&text),
            walls: Vec::new(),
            meanings: Arc::default(),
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
        let tables = self.copied_tables(source);
        let traces = matches.iter().chain(&tables).map(|found| Trace::of(&shared, found)).collect();
        for found in &mut matches {
            self.weigh(source, found);
            edges::trim(&shared, found);
        }
        summaries::gather(&shared, &mut matches);
        matches.retain(|found| found.enough || (found.score >= WEAK_SCORE && self.is_long_enough(found)));
        edges::settle(&shared, &mut matches);
        let cut = |found: Match| if found.enough { cuts::without_additions(&shared, found) } else { vec![found] };
        let mut matches: Vec<Match> = matches.into_iter().flat_map(cut).collect();
        tables::merge(tables, &mut matches);
        Alignment { usage: trace::usage(&shared, &matches), matches, traces, likenesses: Vec::new() }
    }

    fn weigh(&self, source: &Analysed, found: &mut Match) {
        if found.enough || !self.is_long_enough(found) {
            return;
        }
        let terms = &self.text.terms()[found.here.clone()];
        if terms[terms.len() / 2].language == Language::OTHER {
            // Nothing says which words of such a language are common, so only a close edit is evidence.
            found.score *= f32::from(found.all_links().count() as f32 >= EDITED_SHARE * terms.len() as f32);
        } else if same_words(terms, &source.terms()[found.there.clone()]) {
            found.score = found.score.max(self.score_of_copy(found.here.clone()));
        }
        found.enough = found.score >= FIRM_SCORE || self.is_close(source, found);
    }

    /// Whether the match, with the equal words beside it, is more than a run too short to count.
    fn is_long_enough(&self, found: &Match) -> bool {
        self.length_as_run(found.here.clone()) >= self.settings.shortest_run as usize
    }

    fn sentences(&self) -> Sentences<'_> {
        let meanings = self.meanings.get_or_init(|| Meanings::new(&self.text));
        Sentences { text: &self.text, roots: &self.roots, meanings }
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
    /// The passage that these pieces were cut from, without what was cut.
    fn of_pieces(pieces: &[Self]) -> Self {
        let mut whole = pieces[0].clone();
        pieces[1..].iter().for_each(|piece| whole.absorb(piece.clone()));
        Self { score: pieces[0].score, ..whole }
    }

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
