//! Hashes of runs of words, and the similarity of two texts' sets of them.

use std::cmp::Ordering;

use super::{Term, Words};

/// The words in a shingle. With five, one changed word in fifty gives a similarity of about 0.8.
const SHINGLE_WORDS: usize = 5;
pub const SKETCH_SHINGLES: usize = 256;
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// The hash of each run of `length` words, in order. The same on every run and machine.
pub fn run_hashes(terms: &[Term], length: usize) -> impl Iterator<Item = u64> {
    let leaving = BASE.wrapping_pow(length as u32);
    let mut rolling = 0u64;
    terms.iter().enumerate().filter_map(move |(at, term)| {
        rolling = rolling.wrapping_mul(BASE).wrapping_add(u64::from(term.word));
        if at >= length {
            rolling = rolling.wrapping_sub(u64::from(terms[at - length].word).wrapping_mul(leaving));
        }
        let mixed = (rolling ^ (rolling >> 32)).wrapping_mul(BASE);
        (at + 1 >= length).then_some(mixed ^ (mixed >> 29))
    })
}

/// The text's distinct shingles, sorted. A text shorter than a shingle is one shingle.
pub fn shingles(words: &Words) -> Vec<u64> {
    let mut hashes: Vec<u64> = run_hashes(words.terms(), SHINGLE_WORDS.min(words.len())).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// The least of a text's shingles, which tell near copies to within about 0.03.
pub fn least_shingles(all: &[u64]) -> &[u64] {
    &all[..all.len().min(SKETCH_SHINGLES)]
}

/// The Jaccard similarity of two results of [`shingles`].
pub fn jaccard(a: &[u64], b: &[u64]) -> f64 {
    jaccard_from(a, b, 0.0)
}

/// The same, but once it is sure to be under `least`, any lower value.
pub fn jaccard_from(a: &[u64], b: &[u64], least: f64) -> f64 {
    let most_unshared = ((a.len() + b.len()) as f64 * (1.0 - least) / (1.0 + least)) as usize + 1;
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j))
        && i + j - 2 * shared <= most_unshared
    {
        let order = x.cmp(y);
        shared += usize::from(order == Ordering::Equal);
        i += usize::from(order != Ordering::Greater);
        j += usize::from(order != Ordering::Less);
    }
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stopping_early_changes_no_comparison_with_the_threshold() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let (size, kept, least) = (rng.u64(..60), rng.f64(), f64::from(rng.u8(..=10)) / 10.0);
            let [a, b] = [(); 2].map(|()| Vec::from_iter((0..size).filter(|_| rng.f64() < kept)));
            assert_eq!(jaccard_from(&a, &b, least) >= least, jaccard(&a, &b) >= least, "{a:?} {b:?} {least}");
        }
    }
}
