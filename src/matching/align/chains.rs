//! Finds rewrites: chains of shared words that lie close together in both texts, mostly in order.
//!
//! This is a local alignment over the sparse hits, with a word's gain set by its rarity.

use std::hint::select_unpredictable;

use foldhash::HashSet;

use super::hits::{self, Hit};
use super::ranges::extent;
use super::shared::Shared;
use super::tuning::*;
use super::{Link, Match};

/// Only this many recent cells of a band can precede a hit, which bounds the time on repetitive text.
const MOST_PREDECESSORS: usize = 24;
/// Wider bands hold more cells that are out of reach, and narrower ones take more loops.
const BAND_WORDS: usize = 64;
const NONE: u32 = u32::MAX;

/// The best chain that ends in a hit.
#[derive(Clone, Copy)]
struct Cell {
    hit: Hit,
    score: f32,
    peak: f32,
    before: u32,
    /// A step to a later word of the source than this is too long, or costs more than the chain has.
    last_there: u32,
}

/// The fragments outside the exact `runs`, without overlaps in the submission.
pub fn find(shared: &Shared, runs: &[Match]) -> Vec<Match> {
    let focus = &shared.focus;
    let mut taken = vec![false; focus.len()];
    for run in runs {
        let clip = |word: usize| word.clamp(focus.start, focus.end) - focus.start;
        taken[clip(run.here.start)..clip(run.here.end)].fill(true);
    }
    fragments(shared, &chain(shared, &hits::find(shared, &taken)), taken)
}

/// The cells in a stretch of the submission that a later hit could still gain from, oldest first.
#[derive(Clone, Default)]
struct Band {
    cells: [u32; MOST_PREDECESSORS],
    len: usize,
}

impl Band {
    fn push(&mut self, cell: u32) {
        if self.len == MOST_PREDECESSORS {
            self.cells.rotate_left(1);
            self.len -= 1;
        }
        self.cells[self.len] = cell;
        self.len += 1;
    }
}

/// Most hits are chance, so no branch on them can be foreseen, and the inner loop selects in place of branching.
fn chain(shared: &Shared, hits: &[Hit]) -> Vec<Cell> {
    let band_of = |here: usize| here.saturating_sub(shared.focus.start) / BAND_WORDS;
    let mut bands = vec![Band::default(); band_of(shared.focus.end + LONGEST_STEP) + 1];
    let mut cells: Vec<Cell> = Vec::with_capacity(hits.len());
    for &hit in hits {
        let here = hit.here as usize;
        let room = shared.submission.room_at(here);
        let near = here.saturating_sub(LONGEST_STEP).max(room.start)..(here + LONGEST_STEP + 1).min(room.end);
        // As integers, the bits of positive scores are in the scores' order, and those of others are less.
        let (mut best, mut before) = (f32::MIN_POSITIVE.to_bits() as i32, NONE);
        for band in bands[band_of(near.start)..=band_of(near.end - 1)].iter_mut().rev() {
            let mut kept = 0;
            for at in 0..band.len {
                let number = band.cells[at];
                let cell = &cells[number as usize];
                let alive = hit.there <= cell.last_there;
                band.cells[kept] = number;
                kept += usize::from(alive);
                let score = cell.score - step_cost(cell.hit, hit);
                let better = alive
                    & ((cell.hit.here as usize).wrapping_sub(near.start) < near.len())
                    & (cell.hit.here != hit.here)
                    & (cell.hit.there != hit.there)
                    & (score + hit.gain >= cell.peak - LONGEST_FALL)
                    & (score.to_bits() as i32 >= best);
                (best, before) = select_unpredictable(better, (score.to_bits() as i32, number), (best, before));
            }
            band.len = kept;
        }
        let score = f32::from_bits(best as u32) + hit.gain;
        let peak = cells.get(before as usize).map_or(0.0, |cell| cell.peak).max(score);
        let last_there = hit.there + ((score / SKIP_COST) as u32 + 2).min(LONGEST_STEP as u32);
        bands[band_of(here)].push(cells.len() as u32);
        cells.push(Cell { hit, score, peak, before, last_there });
    }
    cells
}

fn step_cost(from: Hit, to: Hit) -> f32 {
    let skipped = from.here.abs_diff(to.here).max(to.there - from.there) as i32 - 1;
    if skipped == 0 {
        return TERM_DISCOUNT * from.gain.min(to.gain);
    }
    SKIP_COST * skipped as f32 + TURN_COST * f32::from(u8::from(to.here < from.here))
}

/// Reads the chains back, best first. A chain stops at words that a better one has taken.
fn fragments(shared: &Shared, cells: &[Cell], mut taken: Vec<bool>) -> Vec<Match> {
    let mut ends: Vec<&Cell> =
        cells.iter().filter(|cell| cell.score >= FRAGMENT_SCORE && cell.score >= cell.peak).collect();
    ends.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (mut found, mut used, offset) = (Vec::new(), HashSet::default(), shared.focus.start);
    for end in ends {
        let free = |cell: &&Cell| !taken[cell.hit.here as usize - offset];
        let path = std::iter::successors(Some(end).filter(free), |cell| cells.get(cell.before as usize).filter(free));
        let (mut links, mut score, mut later) = (Vec::new(), 0.0, None::<Hit>);
        let (mut best, mut kept) = (0.0, 0);
        used.clear();
        for &Cell { hit, .. } in path {
            let crosses = |later: Hit| {
                taken[hit.here.min(later.here) as usize - offset..hit.here.max(later.here) as usize - offset]
                    .contains(&true)
            };
            if later.is_some_and(crosses) {
                break;
            }
            let cost = later.map_or(0.0, |later| step_cost(hit, later));
            score -= cost;
            // A chain that turns back can come to a word twice.
            if used.insert(hit.here) {
                score += hit.gain;
                links.push(Link { here: hit.here as usize, there: hit.there as usize, gain: hit.gain - cost });
            }
            if score > best {
                (best, kept) = (score, links.len());
            } else if score < best - 2.0 * LONGEST_FALL {
                break;
            }
            later = Some(hit);
        }
        if best >= FRAGMENT_SCORE {
            links.truncate(kept);
            let fragment = fragment(shared, links, best, &taken);
            taken[fragment.here.start - offset..fragment.here.end - offset].fill(true);
            found.push(fragment);
        }
    }
    found
}

/// A fragment of these links, and of the equal words that go on from its first and its last.
fn fragment(shared: &Shared, mut links: Vec<Link>, score: f32, taken: &[bool]) -> Match {
    let (a, b) = (shared.submission.text.terms(), shared.source.terms());
    links.sort_unstable_by_key(|link| link.here);
    let (first, last) = (links[0], links[links.len() - 1]);
    let room = shared.submission.room_at(first.here);
    let equal = |here: usize, there: usize| {
        let free = room.contains(&here) && taken.get(here.wrapping_sub(shared.focus.start)) == Some(&false);
        (free && b.get(there).is_some_and(|term| term.word == a[here].word)).then_some(Link { here, there, gain: 0.0 })
    };
    let mut all: Vec<Link> =
        (1..).map_while(|back| equal(first.here.wrapping_sub(back), first.there.wrapping_sub(back))).collect();
    all.reverse();
    all.extend(links);
    all.extend((1..).map_while(|on| equal(last.here + on, last.there + on)));
    let here = extent(all.iter().map(|link| link.here));
    Match {
        earned: here.clone(),
        here,
        there: extent(all.iter().map(|link| link.there)),
        score,
        runs: Vec::new(),
        links: all,
        enough: false,
        is_table: false,
    }
}
