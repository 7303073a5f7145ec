//! The few figures of a report by which a program can decide on it.

use std::ops::Range;

/// A passage of more words than this is more than a turn of phrase.
#[doc(hidden)]
pub const LONG_PASSAGE: u32 = 25;
const SOURCES: usize = 10;

/// A part as a share of a whole, which may be empty.
#[doc(hidden)]
pub fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

/// The ranges in order, with those that touch or overlap made one.
#[doc(hidden)]
pub fn merged(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = ranges.filter(|range| !range.is_empty()).collect();
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    ranges
}

impl crate::Report {
    #[doc(hidden)]
    pub fn shares(&self) -> crate::Shares {
        let (split, counted) = (self.breakdown.unwrap_or_default(), self.words.unwrap_or_default().counted);
        let share = |words: u32| share(words, counted);
        let longest = |only_unattributed: bool| {
            let passages = self.passages().filter(|passage| !(only_unattributed && (passage.quoted || passage.cited)));
            let words = merged(passages.filter_map(|passage| passage.counted_words).map(crate::Span::range));
            words.iter().map(Range::len).max().unwrap_or(0) as u32
        };
        let primary = self.sources.iter().filter(|source| source.primary);
        crate::Shares {
            unattributed: share(split.unattributed),
            cited_only: share(split.cited_only),
            quoted_only: share(split.quoted_only),
            quoted_and_cited: share(split.quoted_and_cited),
            sources: primary.take(SOURCES).map(|source| source.submission_share).collect(),
            longest_passage_words: longest(false),
            longest_unattributed_words: longest(true),
        }
    }
}
