//! Ranks a report's passages, and hides those that only repeat a closer one.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::owners::{Owners, counted_words};
use super::works::Group;
use crate::api::{self, MatchKind};

/// A passage that has fewer words of its own than this only repeats those that are shown already.
const OWN_WORDS: usize = 8;

pub struct Match<'a> {
    pub passage: &'a api::Passage,
    pub source: &'a api::Source,
    /// The place in the list, from 1, of the group that it is shown under.
    pub number: usize,
    /// The group whose primary work it is from.
    pub own_group: Option<usize>,
    /// Tells its work from the report's others.
    pub work: usize,
    /// Its place among the matches.
    pub rank: usize,
    /// Where it lies in the submission, if the report has the text.
    pub range: Range<usize>,
    /// The rank of the passage that is shown in its place.
    pub repeats: Option<usize>,
    /// None of the words that it shows still counts.
    pub dismissed: bool,
}

impl Match<'_> {
    pub fn words(&self) -> u32 {
        counted_words(self.passage).len() as u32
    }

    /// Its words, weighted so that a copied sentence outranks a loose one of twice the length.
    pub fn strength(&self) -> usize {
        let weight = |kind| match kind {
            MatchKind::Verbatim => 4,
            MatchKind::Edited => 3,
            _ => 1,
        };
        let pairs = self.passage.sentences.iter();
        pairs.map(|pair| weight(pair.kind()) * within(pair.counted_words, usize::MAX).len()).sum()
    }
}

/// A span as a range that is safe in a text of `length` code points.
pub fn within(span: Option<api::Span>, length: usize) -> Range<usize> {
    let span = span.unwrap_or_default();
    let end = (span.end as usize).min(length);
    (span.start as usize).min(end)..end
}

/// The closest and then the longest first, so that where passages overlap, the first gives the highlight.
pub fn ranked<'a>(groups: &[Group<'a>], length: usize) -> Vec<Match<'a>> {
    let works = (1..).zip(groups).flat_map(|(number, group)| {
        let others = group.others.iter().map(move |work| (work, number, None));
        std::iter::once((&group.primary, number, Some(number))).chain(others)
    });
    let mut matches = Vec::new();
    for (work, (versions, number, own_group)) in works.enumerate() {
        for (source, passage) in versions.sources().flat_map(|s| s.passages.iter().map(move |passage| (s, passage))) {
            let range = within(passage.submission, length);
            matches.push(Match {
                passage,
                source,
                number,
                own_group,
                work,
                rank: 0,
                range,
                repeats: None,
                dismissed: false,
            });
        }
    }
    matches.sort_by_cached_key(|found| {
        let leads = found.source.primary || std::ptr::eq(found.source, groups[found.number - 1].primary.lead);
        let closeness = 100 * found.strength() / found.words().max(1) as usize;
        (!leads, Reverse((closeness, found.words())), found.passage.kind)
    });
    fold(&mut matches);
    matches
}

/// Hides each passage whose words earlier ones show, behind the one that shows the most of them.
///
/// Each group shows at least its closest.
fn fold(matches: &mut [Match]) {
    let (mut shown, mut met) = (Owners::default(), HashSet::new());
    for at in 0..matches.len() {
        let (words, is_closest) = (counted_words(matches[at].passage), met.insert(matches[at].number));
        matches[at].rank = at;
        match shown.of(words.clone()) {
            (Some(first), own) if !is_closest && own < OWN_WORDS.min(words.len() / 2).max(1) => {
                (matches[at].repeats, matches[at].number) = (Some(first), matches[first].number);
            }
            _ => shown.give(words, at),
        }
    }
}
