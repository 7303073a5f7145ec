//! Picks the leads: documents that resemble the submission too much to ignore, and too little to count.

use std::ops::Range;

use super::verdicts::Verdicts;
use crate::check::zones::covered;
use crate::matching::align::Match;

const MOST_LEADS: usize = 3;
/// A document is a lead from this probability of its best passage.
const LEAD: f32 = 0.025;
/// It is shown with this many passages at most, of at least this probability.
const MOST_PASSAGES: usize = 5;
const SHOWN: f32 = 0.01;

/// A finding's number, and its passages to read, in order.
pub type Lead = (usize, Vec<Match>);

/// `candidates` are the sources of which nothing counts. `settled` are the words that count or are set aside.
pub fn choose<'a>(
    candidates: impl Iterator<Item = (usize, &'a [Verdicts<'a>])>,
    settled: &[Range<usize>],
) -> Vec<Lead> {
    let open = |(number, own): (usize, &'a [Verdicts<'a>])| {
        let best = own.iter().filter_map(|own| own.all().max_by(|a, b| a.probability.total_cmp(&b.probability)));
        let is_open = |words: &Range<usize>| 2 * covered(settled, words) < words.len();
        let mut best = Vec::from_iter(best.filter(|best| best.probability >= SHOWN && is_open(&best.likeness.words)));
        best.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        best.truncate(MOST_PASSAGES);
        (best.first()?.probability >= LEAD).then_some((number, best))
    };
    let mut leads = Vec::from_iter(candidates.filter_map(open));
    leads.sort_by(|a, b| b.1[0].probability.total_cmp(&a.1[0].probability));
    let lead = |(number, best): (usize, Vec<&super::verdicts::Verdict>)| {
        let mut passages = Vec::from_iter(best.iter().flat_map(|verdict| verdict.likeness.pieces.iter().cloned()));
        passages.sort_by_key(|found| found.here.start);
        (number, passages)
    };
    leads.into_iter().take(MOST_LEADS).map(lead).collect()
}
