//! Arithmetic on ranges of words.

use std::ops::Range;

/// The least range that holds all of `words`.
pub fn extent(words: impl Iterator<Item = usize>) -> Range<usize> {
    words
        .map(|word| word..word + 1)
        .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
        .unwrap_or(0..0)
}

/// How many words lie between two ranges.
pub fn distance(a: &Range<usize>, b: &Range<usize>) -> usize {
    a.start.max(b.start).saturating_sub(a.end.min(b.end))
}

/// The part of sorted `places` that lies in `range`.
pub fn within<'a>(places: &'a [u32], range: &Range<usize>) -> &'a [u32] {
    let places = &places[places.partition_point(|&place| (place as usize) < range.start)..];
    &places[..places.partition_point(|&place| (place as usize) < range.end)]
}
