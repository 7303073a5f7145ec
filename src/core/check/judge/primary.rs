//! Picks the few sources that together explain the matched words.
//!
//! A word belongs to the sources that match it most closely. Of those, the one that explains the most words not
//! yet explained is picked first, and of several that explain about as many, the oldest. A library's texts are picked
//! before all others, since an order that holds the same words has taken them from there too.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::matching::align::{Match, Submission};

/// Holders of one passage differ by the odd chance word at its edge, so this share of the best is as good.
const AS_GOOD: f32 = 0.9;
/// No rewrite is as close as a copy.
const CLOSEST_REWRITE: f32 = 0.8;

/// Words of the submission, and how closely a source matches them, from 0 to 1.
type Claim = (Range<usize>, f32);

/// `sources` has each source's passages: those of the `public` ones, and then the others, oldest first. Returns whether
/// each is primary.
pub fn choose(submission: &Submission, sources: &[Vec<&Match>], public: usize) -> Vec<bool> {
    let claims: Vec<Vec<Claim>> =
        sources.iter().map(|own| own.iter().flat_map(|found| claims(submission, found)).collect()).collect();
    // For each word that is not yet explained, how close its closest match is.
    let mut open = vec![0.0_f32; submission.text.words.len()];
    for (words, closeness) in claims.iter().flatten() {
        open[words.clone()].iter_mut().for_each(|best| *best = best.max(*closeness));
    }
    let explains = |best: f32, closeness: f32| best > 0.0 && closeness >= AS_GOOD * best;
    let gain = |source: usize, open: &[f32]| -> usize {
        let of_claim =
            |(words, closeness): &Claim| open[words.clone()].iter().filter(|&&b| explains(b, *closeness)).count();
        claims[source].iter().map(of_claim).sum()
    };
    let mut primary = vec![false; sources.len()];
    // A few more words at the edge of a passage are no reason to read another document.
    let shortest = submission.settings.shortest_run as usize;
    for among in [public, sources.len()] {
        // A source's gain only falls, so one that was worked out earlier is an upper bound.
        let mut queue: BinaryHeap<(usize, usize)> = (0..among).map(|at| (gain(at, &open), at)).collect();
        let mut fewest = if among < sources.len() || primary.contains(&true) { shortest } else { 1 };
        while let Some((bound, source)) = queue.pop().filter(|(bound, _)| *bound >= fewest) {
            let most = gain(source, &open);
            if most < bound {
                queue.push((most, source));
                continue;
            }
            let is_as_good = |words: usize| words as f32 >= AS_GOOD * most as f32;
            let others =
                std::iter::from_fn(|| queue.peek().is_some_and(|top| is_as_good(top.0)).then(|| queue.pop())?);
            let mut alike: Vec<(usize, usize)> = others.map(|(_, at)| (gain(at, &open), at)).collect();
            alike.push((most, source));
            let oldest =
                alike.iter().filter(|(words, _)| is_as_good(*words)).map(|(_, at)| *at).min().unwrap_or(source);
            queue.extend(alike.into_iter().filter(|(_, at)| *at != oldest));
            primary[oldest] = true;
            for (words, closeness) in &claims[oldest] {
                open[words.clone()].iter_mut().filter(|best| explains(**best, *closeness)).for_each(|best| *best = 0.0);
            }
            fewest = shortest;
        }
    }
    primary
}

/// A match's words in order, as exact runs and the stretches between them.
fn claims(submission: &Submission, found: &Match) -> Vec<Claim> {
    let loosely = (found.score / submission.score_of_copy(found.here.clone())).clamp(0.01, 1.0) * CLOSEST_REWRITE;
    let (mut claims, mut at) = (Vec::new(), found.here.start);
    for run in found.exact_runs() {
        claims.extend([(at.min(run.start)..run.start, loosely), (run.clone(), 1.0)]);
        at = run.end;
    }
    claims.push((at.min(found.here.end)..found.here.end, loosely));
    claims
}
