//! What is kept of an alignment so that its evidence can be weighed against that of other sources.

use std::ops::Range;

use super::shared::Shared;
use super::tuning::*;
use super::{Match, Submission};
use crate::text::run_hashes;

/// What one word of the submission adds to a match's score.
#[derive(Clone, Copy)]
pub struct Mark {
    pub here: u32,
    pub gain: f32,
}

/// A stretch of the submission that a source resembles.
#[derive(Clone)]
pub struct Trace {
    pub here: Range<usize>,
    marks: Vec<Mark>,
    /// Hashes of the source's long runs of words at that place. Two sources that share one are copies there.
    pub wording: Vec<u64>,
}

impl Trace {
    pub(super) fn of(shared: &Shared, found: &Match) -> Self {
        let length = COPIED_RUN;
        let around =
            found.there.start.saturating_sub(length / 2)..shared.source.words.len().min(found.there.end + length / 2);
        let hashes = run_hashes(&shared.source.terms()[around], length);
        Self {
            here: found.here.clone(),
            marks: shared.submission.marks(found),
            // Copies agree on which hashes they keep, and a few are enough.
            wording: hashes.filter(|hash| hash % 4 == 0).collect(),
        }
    }

    pub fn marks_within(&self, words: &Range<usize>) -> impl Iterator<Item = &Mark> {
        let marks = &self.marks[self.marks.partition_point(|mark| (mark.here as usize) < words.start)..];
        marks.iter().take_while(move |mark| (mark.here as usize) < words.end)
    }

    /// The score of its best part among `words`.
    pub fn score_within(&self, words: &Range<usize>) -> f32 {
        let step = |(best, sum): (f32, f32), mark: &Mark| {
            let sum = (sum + mark.gain).max(0.0);
            (best.max(sum), sum)
        };
        self.marks_within(words).fold((0.0, 0.0), step).0
    }
}

impl Submission {
    /// The aligned words of a match, in order.
    pub fn marks(&self, found: &Match) -> Vec<Mark> {
        let exact = found.exact_runs().flatten().map(|here| (here, self.gain_in_run(here)));
        let all = exact.chain(found.links.iter().map(|link| (link.here, link.gain)));
        let mut marks: Vec<Mark> = all.map(|(here, gain)| Mark { here: here as u32, gain }).collect();
        marks.sort_by_key(|mark| mark.here);
        marks
    }
}

/// Words in a passage are left out: that many orders copied a paragraph does not make its words common.
pub(super) fn usage(shared: &Shared, matches: &[Match]) -> Vec<(u32, u32)> {
    let mut copied = vec![false; shared.source.words.len()];
    matches.iter().filter(|found| found.enough).for_each(|found| copied[found.there.clone()].fill(true));
    let of_class = (0..shared.roots_there.classes() as u32).filter_map(|class| {
        let places = shared.roots_there.places(class);
        let root = shared.source.terms()[places[0] as usize].root;
        shared.roots_here.class(root)?;
        Some((root, places.iter().filter(|&&there| !copied[there as usize]).count() as u32))
    });
    of_class.collect()
}
