//! Finds the passages that many texts hold word for word, and that a check would count.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::zones::Zones;
use crate::api;
use crate::matching::text::{Analysed, run_hashes};
use crate::model::parallel;

/// Two orders that share a passage are a copy and its source.
const FEWEST_HOLDERS: u32 = 3;
const SUGGESTED: usize = 10;
/// The longest text that can be ignored.
pub const MOST_IGNORED_WORDS: usize = 2_000;

/// `texts` are of different orders. A passage has at least `run` words, and no run of that many that a template has.
pub fn common_passages(texts: &[Analysed], templates: &[Analysed], run: usize) -> Vec<api::CommonPassage> {
    let ignored: HashSet<u64> = templates.iter().flat_map(|template| run_hashes(template.terms(), run)).collect();
    let runs = parallel::map(texts, |text| {
        let zones = Zones::new(text, &api::CheckOptions::default());
        let counts = |at: usize, hash: &u64| {
            [at, at + run - 1].map(|word| zones.reason(word)) == [None; 2] && !ignored.contains(hash)
        };
        Vec::from_iter(
            run_hashes(text.terms(), run).enumerate().map(|(at, hash)| Some(hash).filter(|hash| counts(at, hash))),
        )
    });
    // For each run, how many texts hold it, and the last that did.
    let mut holders = HashMap::<u64, (u32, usize)>::default();
    for (number, own) in runs.iter().enumerate() {
        for &hash in own.iter().flatten() {
            let (count, last) = holders.entry(hash).or_insert((1, number));
            (*count, *last) = (*count + u32::from(*last != number), number);
        }
    }
    let mut found = Vec::new();
    for (text, own) in texts.iter().zip(&runs) {
        // A run is taken out as it is met, so that its passage is suggested once.
        let counts = Vec::from_iter(
            own.iter().map(|hash| hash.and_then(|hash| holders.remove(&hash)).map_or(0, |(count, _)| count)),
        );
        let mut start = 0;
        // A passage ends where the number of its holders falls or rises by half.
        for alike in
            counts.chunk_by(|&a, &b| (a >= FEWEST_HOLDERS) == (b >= FEWEST_HOLDERS) && 2 * a.min(b) >= a.max(b))
        {
            let (words, orders) = (start..start + alike.len() + run - 1, alike.iter().copied().min().unwrap_or(0));
            start += alike.len();
            // Fewer runs are the edge of a commoner passage, with the odd word that some of its holders share.
            if orders >= FEWEST_HOLDERS && alike.len() > run / 2 && words.len() <= MOST_IGNORED_WORDS {
                found.push(api::CommonPassage { text: text.span_of(words).of(text.text()).to_owned(), orders });
            }
        }
    }
    found.sort_by_key(|passage| Reverse((passage.orders, passage.text.len())));
    found.truncate(SUGGESTED);
    found
}
