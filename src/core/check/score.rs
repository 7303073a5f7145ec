//! The figures of a report, which all follow from its passages.

use std::ops::Range;

use super::coverage::Coverage;
use super::zones::merged;
use crate::api::{self, MatchKind, share};

/// How many numbers lie in at least one of the ranges.
pub fn union(ranges: impl Iterator<Item = Range<usize>>) -> usize {
    merged(ranges).iter().map(Range::len).sum()
}

fn words(span: Option<api::Span>) -> Range<usize> {
    span.map_or(0..0, api::Span::range)
}

/// Fills in the matched words, the similarities and the breakdown.
pub fn total(report: &mut api::Report) {
    const UNMATCHED: u8 = u8::MAX;
    let counts = report.words.get_or_insert_default();
    let (mut kinds, mut attributions) =
        (vec![UNMATCHED; counts.counted as usize], vec![UNMATCHED; counts.counted as usize]);
    let mark =
        |marks: &mut [u8], span, rank: u8| marks[words(span)].iter_mut().for_each(|mark| *mark = rank.min(*mark));
    for passage in report.sources.iter().flat_map(|source| &source.passages) {
        mark(&mut attributions, passage.counted_words, 2 * u8::from(!passage.quoted) + u8::from(!passage.cited));
        for pair in &passage.sentences {
            mark(&mut kinds, pair.counted_words, pair.kind() as u8);
        }
    }
    let count = |marks: &[u8], rank: u8| marks.iter().filter(|&&mark| mark == rank).count() as u32;
    let breakdown = api::Breakdown {
        verbatim: count(&kinds, MatchKind::Verbatim as u8),
        edited: count(&kinds, MatchKind::Edited as u8),
        paraphrased: count(&kinds, MatchKind::Paraphrased as u8),
        translated: count(&kinds, MatchKind::Translated as u8),
        quoted_and_cited: count(&attributions, 0),
        quoted_only: count(&attributions, 1),
        cited_only: count(&attributions, 2),
        unattributed: count(&attributions, 3),
    };
    counts.matched = counts.counted - count(&attributions, UNMATCHED);
    report.similarity = share(counts.matched, counts.counted);
    report.similarity_unattributed = share(breakdown.unattributed, counts.counted);
    report.breakdown = Some(breakdown);
}

/// How many counted words lie in at least one of the passages.
pub fn words_in<'a>(passages: impl Iterator<Item = &'a api::Passage>) -> u32 {
    union(passages.map(|passage| words(passage.counted_words))) as u32
}

/// The report that totals the members of an archive.
pub fn roll_up(name: String, members: &[api::Report]) -> api::Report {
    let sum = |of: fn(&api::WordCounts) -> u32| members.iter().filter_map(|member| member.words.as_ref()).map(of).sum();
    let words = api::WordCounts { total: sum(|w| w.total), counted: sum(|w| w.counted), matched: sum(|w| w.matched) };
    let unattributed = members.iter().filter_map(|member| member.breakdown).map(|split| split.unattributed).sum();
    let report = api::Report {
        name,
        similarity: share(words.matched, words.counted),
        similarity_unattributed: share(unattributed, words.counted),
        words: Some(words),
        ..Default::default()
    };
    Coverage::of_members(members).close(report, words.matched > 0)
}
