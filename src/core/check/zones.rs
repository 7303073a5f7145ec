//! Which of a submission's words lie where matches are set aside, and which words count.

use std::ops::Range;

pub use crate::api::merged;
use crate::api::{self, SetAsideReason};
use crate::matching::align::SHORT_CELL;
use crate::matching::text::Analysed;
use crate::model::{ByteSpan, RegionKind};

/// Cells of this many words are lines of one text, where a sentence runs on from one into the next.
const LINE_CELL: usize = 4;

#[derive(Clone)]
pub struct Zones {
    /// For each word.
    reasons: Vec<Option<SetAsideReason>>,
    /// The first word of each piece of page furniture.
    furniture: Vec<usize>,
}

impl Zones {
    pub fn new(text: &Analysed, options: &api::CheckOptions) -> Self {
        let applies = |reason: &SetAsideReason| !options.count_anyway.contains(&(*reason).into());
        let mut reasons = vec![None; text.words.len()];
        let labelled = text.extracted.layout.regions.iter().map(|region| (region.kind, text.words.within(region.span)));
        let mut labelled = Vec::from_iter(labelled);
        labelled.dedup_by(|(kind, next), (last_kind, last)| {
            let is_small = |word: &ByteSpan| word.of(text.text()).starts_with(char::is_lowercase);
            let runs_on = [*kind, *last_kind] == [RegionKind::TableCell; 2]
                && last.end == next.start
                && next.len().min(last.len()) >= LINE_CELL
                && text.words.spans().get(next.start).is_some_and(is_small);
            last.end = if runs_on { next.end } else { last.end };
            runs_on
        });
        for (kind, words) in labelled {
            let reason = match kind {
                RegionKind::References => SetAsideReason::References,
                RegionKind::CoverPage => SetAsideReason::CoverPage,
                RegionKind::Contents => SetAsideReason::Contents,
                RegionKind::TableCell if words.len() < SHORT_CELL => SetAsideReason::TableCells,
                _ => continue,
            };
            if applies(&reason) {
                reasons[words].iter_mut().filter(|word| is_counted(**word)).for_each(|word| *word = Some(reason));
            }
        }
        let body = text.words.body_len();
        reasons[body..].fill(Some(SetAsideReason::PageFurniture).filter(applies));
        let furniture = (body..reasons.len()).filter(|&word| word == body || text.paragraph_at(word).start == word);
        Self { furniture: furniture.collect(), reasons }
    }

    pub fn add_template(&mut self, matches: impl Iterator<Item = Range<usize>>) {
        for words in matches {
            self.reasons[words]
                .iter_mut()
                .filter(|word| is_counted(**word))
                .for_each(|word| *word = Some(SetAsideReason::Template));
        }
    }

    pub fn reason(&self, word: usize) -> Option<SetAsideReason> {
        self.reasons.get(word).copied().flatten()
    }

    /// The words at which one zone gives way to another.
    pub fn walls(&self) -> Vec<usize> {
        let changes = self.reasons.windows(2).zip(1..).filter(|(pair, _)| pair[0] != pair[1]);
        let mut walls: Vec<usize> = changes.map(|(_, word)| word).chain(self.furniture.iter().copied()).collect();
        walls.sort_unstable();
        walls.dedup();
        walls
    }

    /// For each word, and for the end, how many counted words come before it.
    pub fn counted_before(&self) -> Vec<u32> {
        let mut counted = 0;
        let after_each = self.reasons.iter().map(|&reason| {
            counted += u32::from(is_counted(reason));
            counted
        });
        std::iter::once(0).chain(after_each).collect()
    }
}

/// Each stretch of words that are marked.
pub fn stretches(marked: &[bool]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    marked.chunk_by(|a, b| a == b).filter_map(move |same| {
        end += same.len();
        same[0].then_some(end - same.len()..end)
    })
}

/// The parts of [`merged`] ranges that lie in `words`.
pub fn overlapping(ranges: &[Range<usize>], words: &Range<usize>) -> Vec<Range<usize>> {
    let near = ranges[ranges.partition_point(|range| range.end <= words.start)..].iter();
    let near = near.take_while(|range| range.start < words.end);
    near.map(|range| range.start.max(words.start)..range.end.min(words.end)).collect()
}

/// How many of `words` lie in [`merged`] ranges.
pub fn covered(ranges: &[Range<usize>], words: &Range<usize>) -> usize {
    overlapping(ranges, words).iter().map(Range::len).sum()
}

/// Short cells are the writer's work, though a match in them counts only as part of a copied table.
fn is_counted(reason: Option<SetAsideReason>) -> bool {
    matches!(reason, None | Some(SetAsideReason::TableCells))
}
