//! Arranges a report as a reader meets it: numbered sources with their copies folded in, and their passages.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::api;
use crate::model::time;

/// How many highlight colours there are. Later sources use them again; their numbers tell them apart.
pub const COLOURS: usize = 8;

pub struct Findings<'a> {
    pub report: &'a api::Report,
    pub review: Option<&'a api::Review>,
    /// The submission, indexed as spans are.
    pub text: Vec<char>,
    pub groups: Vec<Group<'a>>,
    /// By group. Where passages overlap, the first gives the highlight.
    pub matches: Vec<Match<'a>>,
}

/// A source, and the later documents that are copies of it.
pub struct Group<'a> {
    pub oldest: &'a api::Source,
    pub copies: Vec<&'a api::Source>,
}

pub struct Match<'a> {
    pub passage: &'a api::Passage,
    pub source: &'a api::Source,
    /// Its group's place in the list, from 1.
    pub number: usize,
    /// Where it lies in the submission.
    pub range: Range<usize>,
    /// The id of the passage that shows the same stretch in an older copy of the source.
    pub repeats: Option<u32>,
    pub dismissed: bool,
}

impl<'a> Findings<'a> {
    pub fn of(report: &'a api::Report, review: Option<&'a api::Review>) -> Self {
        let text: Vec<char> = report.text.chars().collect();
        let groups = fold(&report.sources);
        let dismissed: HashSet<u32> = review.iter().flat_map(|r| &r.dismissed_passage_ids).copied().collect();
        let mut matches = Vec::new();
        for (number, group) in (1..).zip(&groups) {
            let mut shown = HashMap::new();
            for source in group.sources() {
                for passage in &source.passages {
                    let dismissed = dismissed.contains(&passage.id);
                    let first = *shown.entry((bounds(passage.submission), dismissed)).or_insert(passage.id);
                    let repeats = (first != passage.id).then_some(first);
                    let range = within(passage.submission, text.len());
                    matches.push(Match { passage, source, number, range, repeats, dismissed });
                }
            }
        }
        Self { report, review, text, groups, matches }
    }

    pub fn slice(&self, range: Range<usize>) -> &[char] {
        self.text.get(range).unwrap_or_default()
    }

    /// The matches that a reader steps through, in the order of the text.
    pub fn in_reading_order(&self) -> Vec<&Match<'a>> {
        let mut matches: Vec<_> = self.matches.iter().filter(|m| m.repeats.is_none()).collect();
        matches.sort_by_key(|m| m.range.start);
        matches
    }
}

impl<'a> Group<'a> {
    pub fn sources(&self) -> impl Iterator<Item = &'a api::Source> {
        std::iter::once(self.oldest).chain(self.copies.iter().copied())
    }
}

impl Match<'_> {
    pub fn words(&self) -> u32 {
        let (start, end) = bounds(self.passage.counted_words);
        end.saturating_sub(start)
    }
}

pub fn bounds(span: Option<api::Span>) -> (u32, u32) {
    span.map_or((0, 0), |span| (span.start, span.end))
}

/// A span as a range that is safe in a text of `length` code points.
pub fn within(span: Option<api::Span>, length: usize) -> Range<usize> {
    let (start, end) = bounds(span);
    let end = (end as usize).min(length);
    (start as usize).min(end)..end
}

pub fn colour(number: usize) -> usize {
    number.saturating_sub(1) % COLOURS
}

/// Groups near-duplicates, each group in the place of its strongest source and led by its oldest.
pub fn fold(sources: &[api::Source]) -> Vec<Group<'_>> {
    let mut members: Vec<Vec<&api::Source>> = Vec::new();
    let mut places = HashMap::new();
    for source in sources {
        let place = match source.duplicate_group.as_str() {
            "" => members.len(),
            group => *places.entry(group).or_insert(members.len()),
        };
        match members.get_mut(place) {
            Some(group) => group.push(source),
            None => members.push(vec![source]),
        }
    }
    let group = |mut sources: Vec<_>| {
        sources.sort_by_key(|source: &&api::Source| {
            let document = source.document.as_ref();
            let date = document.and_then(|d| d.metadata.as_ref()?.date.as_ref()).map_or(i64::MAX, time::to_millis);
            (document.is_none_or(|d| d.id != source.duplicate_group), date)
        });
        let (oldest, copies) = sources.split_first()?;
        Some(Group { oldest, copies: copies.to_vec() })
    };
    members.into_iter().filter_map(group).collect()
}
