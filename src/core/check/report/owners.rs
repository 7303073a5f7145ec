//! Remembers which source or passage first claimed each counted word.

use std::ops::Range;

use crate::api;

pub fn counted_words(passage: &api::Passage) -> Range<usize> {
    passage.counted_words.map_or(0..0, |span| span.start.min(span.end) as usize..span.end as usize)
}

/// For each counted word, the first number that was given for it.
#[derive(Default)]
pub struct Owners(Vec<Option<usize>>);

impl Owners {
    pub fn give(&mut self, words: Range<usize>, number: usize) {
        self.0.resize(self.0.len().max(words.end), None);
        self.0[words].iter_mut().for_each(|owner| _ = owner.get_or_insert(number));
    }

    /// The number that has the most of `words`, and how many of them have none.
    pub fn of(&self, words: impl Iterator<Item = usize>) -> (Option<usize>, usize) {
        let mut owners: Vec<Option<usize>> = words.map(|word| self.0.get(word).copied().flatten()).collect();
        owners.sort_unstable();
        let (free, owned) = owners.split_at(owners.partition_point(Option::is_none));
        (owned.chunk_by(|a, b| a == b).rev().max_by_key(|same| same.len()).and_then(|same| same[0]), free.len())
    }
}
