//! Finds the words that the two sides of a passage share, as runs that never begin or end in a gap.

use std::ops::Range;

use super::matches::within;
use crate::api;

/// The parts of `whole` outside `differences`. Places count from `offset`, where `text` begins.
pub fn shared(text: &[char], offset: usize, whole: Range<usize>, differences: &[api::Span]) -> Vec<Range<usize>> {
    let is_word = |at: &usize| at.checked_sub(offset).and_then(|at| text.get(at)).is_some_and(|c| c.is_alphanumeric());
    let first = differences.partition_point(|span| span.end as usize <= whole.start);
    let gaps = differences[first..].iter().map(|span| within(Some(*span), usize::MAX));
    let (mut runs, mut at) = (Vec::new(), whole.start);
    for gap in gaps.take_while(|gap| gap.start < whole.end).chain(std::iter::once(whole.end..whole.end)) {
        let run = at..gap.start;
        if let (Some(start), Some(last)) = (run.clone().find(is_word), run.rev().find(is_word)) {
            runs.push(start..last + 1);
        }
        at = at.max(gap.end);
    }
    runs
}

/// The submission's differing words, with neighbours joined across the spaces between them.
pub fn differing(text: &[char], passage: &api::Passage) -> Vec<Range<usize>> {
    let mut runs: Vec<_> = passage.submission_differences.iter().map(|span| within(Some(*span), text.len())).collect();
    runs.dedup_by(|next, last| {
        let joins = text.get(last.end..next.start).is_some_and(|gap| !gap.iter().any(|c| c.is_alphanumeric()));
        last.end = if joins { next.end } else { last.end };
        joins
    });
    runs
}
