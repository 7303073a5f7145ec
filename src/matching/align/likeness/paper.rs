//! The features of the two texts as wholes.

use super::{mean, ratio};
use crate::align::meanings::Sentences;
use crate::align::{Match, in_order};

crate::features! {
    /// How much of the submission this source explains, and how alike the rest of the two is.
    Paper {
        words_here: down,
        words_there: down,
        /// The share of each text that lies in the matches.
        covered_here: up,
        covered_there: free,
        /// The share of the submission in matches that follow the source's order.
        followed_share: up,
        /// How many matches there are, and their score for each of their words.
        pieces: free,
        paper_density: up,
        /// The share of the source's content outside the matches, by weight, that the submission has anywhere.
        rest_held: free,
    }
}

impl Paper {
    pub(super) fn of(here: Sentences, there: Sentences, matches: &[Match]) -> Self {
        let (words_here, words_there) = (here.text.words.len(), there.text.length());
        let mut used = vec![false; there.text.words.len()];
        matches.iter().for_each(|found| used[found.there.clone()].fill(true));
        let covered: usize = matches.iter().map(|found| found.here.len()).sum();
        let passages = || matches.chunk_by(|a, b| a.earned == b.earned);
        let rest = there.roots.words.iter().map(|&(_, word)| word as usize).filter(|&word| !used[word]);
        let rest = rest.map(|word| &there.text.terms()[word]);
        let followed = in_order(&Vec::from_iter(matches));
        Self {
            words_here: words_here as f32,
            words_there: words_there as f32,
            covered_here: ratio(covered, words_here),
            covered_there: ratio(used.iter().filter(|&&used| used).count(), words_there),
            followed_share: ratio(followed.iter().map(|&at| matches[at].here.len()).sum(), words_here),
            pieces: passages().count() as f32,
            paper_density: passages().map(|pieces| pieces[0].score).sum::<f32>() / covered.max(1) as f32,
            rest_held: mean(rest.map(|term| (f32::from(here.roots.class(term.root).is_some()), term.rarity()))),
        }
    }
}
