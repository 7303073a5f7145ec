//! What two passages share word for word: the stretches that are the same, and the quotations.

use std::ops::Range;

use super::tuning::*;
use super::{Match, Submission};
use crate::text::Analysed;

impl Submission {
    /// Whether a match is a copy or a close edit. That counts whatever else is known, so no model is asked.
    pub(super) fn is_close(&self, source: &Analysed, found: &Match) -> bool {
        if found.is_mostly_exact() {
            return found.enough;
        }
        let same: usize = self.same_stretches(source, found).into_iter().map(|words| self.length_as_run(words)).sum();
        same >= CLOSE_EDIT_WORDS && same as f32 >= CLOSE_EDIT_SHARE * found.here.len() as f32
    }

    /// The submission's words that are equal to the source's, in a row around an aligned word.
    pub(super) fn same_stretches(&self, source: &Analysed, found: &Match) -> Vec<Range<usize>> {
        let (a, b) = (self.text.terms(), source.terms());
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for link in found.sorted_links() {
            let free = stretches.last().map_or(found.here.start, |last| last.end)..found.here.end;
            let equal = |step: &isize| {
                let (here, there) = (link.here.wrapping_add_signed(*step), link.there.wrapping_add_signed(*step));
                free.contains(&here) && b.get(there).is_some_and(|term| term.word == a[here].word)
            };
            let on = (0..).take_while(equal).count();
            if on > 0 {
                stretches.push(link.here - (1..).map(|back| -back).take_while(equal).count()..link.here + on);
            }
        }
        stretches
    }

    /// The submission's quotations within a match that the source quotes too, in marks or with a page. Two writers who
    /// quote one work have the same words, so a quotation that was reworded came from the source.
    pub fn quoted_in_both(&self, source: &Analysed, found: &Match) -> Vec<Range<usize>> {
        let all = self.text.quotations();
        let near = all[all.partition_point(|span| self.text.words.within(*span).end <= found.here.start)..].iter();
        let near = near.map(|&span| self.text.words.within(span)).take_while(|words| words.start < found.here.end);
        let aligned = std::cell::LazyCell::new(|| (found.sorted_links(), self.same_stretches(source, found)));
        let is_shared = |words: &Range<usize>| {
            let (links, same) = &*aligned;
            let own = &links[links.partition_point(|link| link.here < words.start)..];
            let own = &own[..own.partition_point(|link| link.here < words.end)];
            let same = same[same.partition_point(|run| run.end <= words.start)..].iter();
            let same = same.take_while(|run| run.start < words.end);
            let same: usize = same.map(|run| run.end.min(words.end) - run.start.max(words.start)).sum();
            let in_marks = own.iter().filter(|link| source.quoted_words(link.there..link.there + 1) > 0).count();
            same as f32 >= CLOSE_EDIT_SHARE * words.len() as f32
                && (2 * in_marks > own.len() || own.last().is_some_and(|last| source.cites_a_page(last.there)))
        };
        let quotations = near.filter(|words| words.len() <= LONGEST_QUOTATION);
        let inside = quotations.map(|words| words.start.max(found.here.start)..words.end.min(found.here.end));
        inside.filter(is_shared).collect()
    }
}
