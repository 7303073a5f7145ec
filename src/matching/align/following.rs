//! Passages that follow one source in its own order, and a second look at the sentences between them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::meanings::{Meanings, Sentences};
use super::postings::Postings;
use super::ranges::{distance, within};
use super::tuning::*;
use super::{Link, Match, Submission};
use crate::text::Analysed;

/// Of matches in the submission's order, the places of those that follow the source's order and have the most words.
pub fn in_order(matches: &[&Match]) -> Vec<usize> {
    // For a place in the source, the best chain that ends there: its words and its last match. The words only rise.
    let mut best: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
    let mut before = Vec::with_capacity(matches.len());
    for (at, found) in matches.iter().enumerate() {
        let place = found.there.start.midpoint(found.there.end);
        let earlier = best.range(..place).next_back().map(|(_, chain)| *chain);
        let words = earlier.map_or(0, |chain| chain.0) + found.here.len();
        before.push(earlier.map(|chain| chain.1));
        while let Some((&beaten, _)) = best.range(place..).next().filter(|(_, chain)| chain.0 <= words) {
            best.remove(&beaten);
        }
        best.entry(place).or_insert((words, at));
    }
    let last = best.values().next_back().map(|chain| chain.1);
    let mut chain = Vec::from_iter(std::iter::successors(last, |&at| before[at]));
    chain.reverse();
    chain
}

impl Submission {
    /// `counted` are a source's passages that count, in order. Adds the sentences between them that have a counterpart
    /// at the same place in the source, and makes one passage of those that then adjoin. Each passage has a value,
    /// such as its probability, and a joined one keeps that of its longest part.
    pub fn follow<T: Copy>(&self, source: &Analysed, mut counted: Vec<(Match, T)>) -> Vec<(Match, T)> {
        if counted.iter().all(|(found, _)| found.is_mostly_exact()) {
            return counted;
        }
        let (roots, meanings) = (Postings::new(source.terms(), 0), Meanings::new(source));
        let there = Sentences { text: source, roots: &roots, meanings: &meanings };
        let chain = in_order(&Vec::from_iter(counted.iter().map(|(found, _)| found)));
        let followed: usize = chain.iter().map(|&at| counted[at].0.here.len()).sum();
        let mut taken = vec![false; self.text.words.len()];
        counted.iter().for_each(|(found, _)| taken[found.here.clone()].fill(true));

        let ends = (followed as f32 >= FOLLOWED_SHARE * taken.len() as f32).then_some(None);
        let stops = Vec::from_iter(ends.into_iter().chain(chain.iter().copied().map(Some)).chain(ends));
        for step in stops.windows(2) {
            let [from, to] = [step[0], step[1]].map(|at| at.map(|at| &counted[at]));
            let gap = from.map_or(0, |from| from.0.here.end)..to.map_or(taken.len(), |to| to.0.here.start);
            let theirs = from.map_or(0, |from| from.0.there.end)..to.map_or(source.words.len(), |to| to.0.there.start);
            let Some(&(_, value)) = from.or(to).filter(|_| gap.len().max(theirs.len()) <= 2 * followed) else {
                continue;
            };
            let pieces = self.text.by_sentence(gap.clone()).filter(|words| {
                words.len() <= LONGEST_SENTENCE
                    && !taken[words.clone()].contains(&true)
                    && self.room_at(words.start).end >= words.end
            });
            let found = pieces.filter_map(|words| self.second_look(there, words, &gap, &theirs));
            counted.extend(Vec::from_iter(found.map(|found| (found, value))));
        }
        counted.sort_by_key(|(found, _)| found.here.start);
        let mut longest = 0;
        counted.dedup_by(|next, last| {
            longest = longest.max(last.0.here.len());
            let joins = self.adjoin(&last.0, &next.0);
            if joins {
                last.1 = if next.0.here.len() > longest { next.1 } else { last.1 };
                last.0.absorb(next.0.clone());
            } else {
                longest = 0;
            }
            joins
        });
        counted
    }

    /// The match of a sentence in `gap` with the source's sentence that lies about as far into `theirs`, if it has one.
    fn second_look(
        &self,
        there: Sentences,
        here: Range<usize>,
        gap: &Range<usize>,
        theirs: &Range<usize>,
    ) -> Option<Match> {
        let ours = self.sentences();
        let middle = there.holding(theirs.start + theirs.len() * (here.start - gap.start) / gap.len());
        let near = middle.saturating_sub(GAP_SENTENCES)..there.count().min(middle + GAP_SENTENCES + 1);
        // A sentence of the source that a passage has used is no counterpart for the writer's own beside it.
        let is_free =
            |sentence: &usize| theirs.contains(&there.words(*sentence).start.midpoint(there.words(*sentence).end));
        let free = near.clone().find(is_free)?..near.rev().find(is_free)? + 1;
        let (nearest, cosine) = there.nearest(&ours.meaning(here.clone()), free)?;
        let words = there.words(nearest);
        let link = |here: usize| {
            let there = *within(there.roots.places_of(self.text.terms()[here].root), &words).first()? as usize;
            Some(Link { here, there, gain: 0.0 })
        };
        (cosine >= GAP_COSINE).then(|| Match {
            links: here.clone().filter_map(link).collect(),
            earned: here.clone(),
            here,
            there: words.clone(),
            score: 0.0,
            runs: Vec::new(),
            enough: true,
            is_table: false,
        })
    }

    fn adjoin(&self, first: &Match, next: &Match) -> bool {
        first.here.end == next.here.start
            && distance(&first.there, &next.there) <= MERGE_GAP_THERE
            && self.room_at(first.here.start).contains(&next.here.start)
            && !(first.is_mostly_exact() && next.is_mostly_exact())
    }
}
