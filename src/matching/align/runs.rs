//! Finds the exact runs that are long enough to count by themselves.

use foldhash::HashMap;

use super::tuning::*;
use super::{Match, Submission};
use crate::matching::text::{Analysed, Term, run_hashes};

/// Where the source has a run more than once, the longest match of this many places is taken.
const MOST_PLACES: usize = 4;

/// Covers every guaranteed run of the submission that the source holds, in time linear in the two texts.
pub fn find(submission: &Submission, source: &Analysed) -> Vec<Match> {
    let length = submission.settings.guaranteed_run as usize;
    let (a, b) = (submission.text.terms(), source.terms());
    // For the first place of a run here, its places there.
    let mut places: HashMap<usize, Vec<usize>> = HashMap::default();
    let mut hashes = Vec::with_capacity(b.len());
    hashes.extend(run_hashes(b, length));
    for (there, first) in submission.runs.first_places(&hashes) {
        let theres = places.entry(first).or_default();
        theres.extend((theres.len() < MOST_PLACES).then_some(there));
    }
    let seeds =
        places.iter().flat_map(|(&first, theres)| submission.runs.repeats(first).map(move |here| (here, theres)));
    let mut seeds: Vec<(usize, &Vec<usize>)> = seeds.collect();
    seeds.sort_unstable_by_key(|&(here, _)| here);

    let (mut found, mut reached) = (Vec::new(), 0);
    for (here, theres) in seeds {
        if here + length <= reached {
            continue;
        }
        let same = |there: usize| a[here..].iter().zip(&b[there..]).take_while(|(x, y)| x.word == y.word).count();
        let Some((same, there)) = theres.iter().rev().map(|&there| (same(there), there)).max_by_key(|&(same, _)| same)
        else {
            continue;
        };
        let mut start = here.max(reached);
        let guaranteed = submission.text.as_written(here..here + same) >= length;
        let uncovered = here + same - start.min(here + same);
        while same >= length && start < here + same {
            let piece = start..submission.room_at(start).end.min(here + same);
            let there = there + (start - here);
            found.push(Match {
                there: there..there + piece.len(),
                score: score(&a[piece.clone()]),
                // What a wall leaves of a run must stand on its own evidence.
                counts: guaranteed && piece.len() >= length.min(uncovered),
                runs: vec![(piece.clone(), there)],
                links: Vec::new(),
                here: piece.clone(),
            });
            (start, reached) = (piece.end, piece.end);
        }
    }
    found
}

pub fn score(run: &[Term]) -> f32 {
    run.iter().map(|term| if term.content { term.rarity().min(RAREST) - PLACE_COST } else { NEIGHBOUR_GAIN }).sum()
}
