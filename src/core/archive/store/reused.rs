//! What is kept of a report for the figures on writers: where its sentences from other orders lie.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::api::{self, LONG_PASSAGE};

/// A sentence, or the part of one, that another order holds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    /// Its middle, in code points. Counted words would be numbered anew with each template.
    pub place: u32,
    pub words: u32,
    /// The order that holds it is the same writer's.
    pub own: bool,
    /// It lies in a passage that is more than a turn of phrase.
    pub long: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reuse {
    pub text_hash: i64,
    pub counted: u32,
    pub complete: bool,
    /// It shares text with a document that may be the older or the younger.
    pub unclear: bool,
    /// No word is in two of them.
    pub pieces: Vec<Piece>,
}

impl Reuse {
    /// Only other orders' work is reuse, and only where it `is_older`. Words that both hold are the writer's own.
    pub fn of(report: &api::Report, is_older: impl Fn(&api::Document) -> bool) -> Self {
        let counted = report.words.unwrap_or_default().counted;
        let is_work = |source: &&api::Source| {
            let metadata = source.document.as_ref().and_then(|document| document.metadata.as_ref());
            !source.same_order && metadata.is_some_and(api::Metadata::is_work)
        };
        let works = report.sources.iter().filter(is_work);
        let (mut older, unclear): (Vec<_>, Vec<_>) =
            works.partition(|source| source.document.as_ref().is_some_and(&is_older));
        older.sort_by_key(|source| !source.same_author);
        let (mut taken, mut long) = (vec![false; counted as usize], vec![false; counted as usize]);
        let words = older.iter().flat_map(|source| &source.passages).filter_map(|passage| passage.counted_words);
        for words in words.map(api::Span::range).filter(|words| words.len() > LONG_PASSAGE as usize) {
            long.get_mut(words).unwrap_or_default().fill(true);
        }
        let mut pieces = Vec::new();
        for source in older {
            for pair in source.passages.iter().flat_map(|passage| &passage.sentences) {
                let (range, span) =
                    (pair.counted_words.unwrap_or_default().range(), pair.submission.unwrap_or_default());
                let long = long.get(range.start.midpoint(range.end)) == Some(&true);
                let marks = taken.get_mut(range).unwrap_or_default();
                let words = marks.iter().filter(|taken| !**taken).count() as u32;
                marks.fill(true);
                let place = span.start.midpoint(span.end);
                pieces.extend((words > 0).then_some(Piece { place, words, own: source.same_author, long }));
            }
        }
        Self { text_hash: report.text_hash(), counted, complete: report.complete, unclear: !unclear.is_empty(), pieces }
    }
}

/// Where the sentences lie, in code points, whose middle is among the sorted `dismissed` counted words.
pub(super) fn places_of(report: &api::Report, dismissed: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_dismissed = |pair: &&api::SentencePair| {
        let words = pair.counted_words.unwrap_or_default().range();
        let middle = words.start.midpoint(words.end);
        dismissed.get(dismissed.partition_point(|gone| gone.end <= middle)).is_some_and(|gone| gone.start <= middle)
    };
    let pairs = report.passages().flat_map(|passage| &passage.sentences).filter(is_dismissed);
    api::merged(pairs.filter_map(|pair| pair.submission).map(api::Span::range))
}
