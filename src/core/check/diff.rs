//! Finds the runs of words that two versions of one text share, those that were moved too.

use std::hash::Hash;

use foldhash::HashMap;
use similar::{Algorithm, DiffOp};

/// A shorter run can be chance, such as "of the" in a paragraph that was written anew.
const FIRM: usize = 4;
/// Out of its order, a run must be this long to have been moved.
const MOVED: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub old: usize,
    pub new: usize,
    pub len: usize,
    pub moved: bool,
}

impl Run {
    pub fn is_firm(&self) -> bool {
        self.len >= FIRM
    }
}

/// The runs found so far, and the words of each version that they hold.
struct Tiling {
    runs: Vec<Run>,
    old: Vec<bool>,
    new: Vec<bool>,
}

impl Tiling {
    fn add_if_free(&mut self, run: Run) {
        let (old, new) = (&mut self.old[run.old..][..run.len], &mut self.new[run.new..][..run.len]);
        if !old.contains(&true) && !new.contains(&true) {
            old.fill(true);
            new.fill(true);
            self.runs.push(run);
        }
    }
}

/// In the order of the new version. No word is in two runs.
pub fn runs<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Run> {
    let in_order = similar::capture_diff_slices(Algorithm::Myers, old, new).into_iter().filter_map(|step| match step {
        DiffOp::Equal { old_index, new_index, len } => Some(Run { old: old_index, new: new_index, len, moved: false }),
        _ => None,
    });
    let (firm, short): (Vec<Run>, Vec<Run>) = in_order.partition(Run::is_firm);
    let mut tiling = Tiling { runs: Vec::new(), old: vec![false; old.len()], new: vec![false; new.len()] };
    firm.into_iter().for_each(|run| tiling.add_if_free(run));

    let free = old.windows(MOVED).enumerate().filter(|(at, _)| !tiling.old[*at..][..MOVED].contains(&true));
    let places: HashMap<&[T], usize> = free.rev().map(|(at, words)| (words, at)).collect();
    for (at, words) in new.windows(MOVED).enumerate() {
        let Some(&from) = places.get(words) else { continue };
        let goes_on = |&(o, n): &(usize, usize)| old[o] == new[n] && !tiling.old[o] && !tiling.new[n];
        let len = (from..old.len()).zip(at..new.len()).take_while(goes_on).count();
        if len >= MOVED {
            tiling.add_if_free(Run { old: from, new: at, len, moved: true });
        }
    }
    short.into_iter().for_each(|run| tiling.add_if_free(run));
    tiling.runs.sort_unstable_by_key(|run| run.new);
    tiling.runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_of_shuffled_paragraphs_is_found_once() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let paragraph =
                |random: &mut fastrand::Rng| Vec::from_iter((0..random.usize(6..40)).map(|_| random.u32(..)));
            let mut paragraphs = Vec::from_iter((0..random.usize(..8)).map(|_| paragraph(&mut random)));
            let old = paragraphs.concat();
            random.shuffle(&mut paragraphs);
            let new = paragraphs.concat();
            let found = Vec::from_iter(runs(&old, &new).iter().flat_map(|run| &old[run.old..][..run.len]).copied());
            assert_eq!(found, new);
        }
    }
}
