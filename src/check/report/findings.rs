//! Arranges a report as a reader meets it: numbered primary sources with the others folded in, and their passages.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::figures::Figures;
use super::owners::{Owners, counted_words};
use super::works::{Group, fold};
use crate::api::{self, MatchKind};
use crate::check::words_in;

/// How many highlight colours there are. Later sources use them again; their numbers tell them apart.
pub const COLOURS: usize = 8;
/// A passage that has fewer words of its own than this only repeats those that are shown already.
const OWN_WORDS: usize = 8;

pub struct Findings<'a> {
    pub report: &'a api::Report,
    pub review: Option<&'a api::Review>,
    /// The submission, indexed as spans are.
    pub text: Vec<char>,
    pub groups: Vec<Group<'a>>,
    /// The closest and then the longest first, so that where passages overlap, the first gives the highlight.
    pub matches: Vec<Match<'a>>,
    pub figures: Figures,
}

pub struct Match<'a> {
    pub passage: &'a api::Passage,
    pub source: &'a api::Source,
    /// The place in the list, from 1, of the group that it is shown under.
    pub number: usize,
    /// The group whose share it adds to. A holder that only repeats another adds to none.
    pub credit: Option<usize>,
    /// Tells its work from the report's others.
    pub work: usize,
    /// Its place in `Findings::matches`.
    pub rank: usize,
    /// Where it lies in the submission, if the report has the text.
    pub range: Range<usize>,
    /// The id of the passage that is shown in its place.
    pub repeats: Option<u32>,
    pub dismissed: bool,
}

impl<'a> Findings<'a> {
    pub fn of(report: &'a api::Report, review: Option<&'a api::Review>) -> Self {
        let text: Vec<char> = report.text.chars().collect();
        let groups = fold(&report.sources);
        let dismissed: HashSet<u32> = review.iter().flat_map(|r| &r.dismissed_passage_ids).copied().collect();
        let mut matches = Vec::new();
        let works = (1..).zip(&groups).flat_map(|(number, group)| {
            let others = group.others.iter().map(move |work| (work, number, None));
            std::iter::once((&group.primary, number, Some(number))).chain(others)
        });
        for (work, (versions, number, credit)) in works.enumerate() {
            for (source, passage) in versions.sources().flat_map(|s| s.passages.iter().map(move |passage| (s, passage)))
            {
                let (range, dismissed) = (within(passage.submission, text.len()), dismissed.contains(&passage.id));
                matches.push(Match { passage, source, number, credit, work, rank: 0, range, repeats: None, dismissed });
            }
        }
        matches.sort_by_cached_key(|found| {
            let leads = found.source.primary || std::ptr::eq(found.source, groups[found.number - 1].primary.lead);
            let closeness = 100 * found.strength() / found.words().max(1) as usize;
            (!leads, Reverse((closeness, found.words())), found.passage.kind)
        });
        fold_passages(&mut matches);

        let mut credited = vec![Vec::new(); groups.len()];
        for found in matches.iter().filter(|found| !found.dismissed) {
            if let Some(number) = found.credit {
                credited[number - 1].push(found.passage);
            }
        }
        let by_group = credited.into_iter().map(|passages| words_in(passages.into_iter())).collect();
        let figures = Figures::of(report, &dismissed, by_group);
        Self { report, review, text, groups, matches, figures }
    }

    pub fn slice(&self, range: Range<usize>) -> &[char] {
        self.text.get(range).unwrap_or_default()
    }

    /// The matches that a reader steps through, in the order of the text.
    pub fn in_reading_order(&self) -> Vec<&Match<'a>> {
        let mut matches: Vec<_> = self.matches.iter().filter(|m| m.repeats.is_none()).collect();
        matches.sort_by_key(|m| bounds(m.passage.submission).0);
        matches
    }

    /// How many of the passages that a reader sees are dismissed.
    pub fn dismissals(&self) -> usize {
        self.matches.iter().filter(|found| found.dismissed && found.repeats.is_none()).count()
    }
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

/// Hides each passage whose words earlier ones show, behind the one that shows the most of them.
///
/// A passage that counts never hides behind a dismissed one, and each group shows at least its closest.
fn fold_passages(matches: &mut [Match]) {
    let (mut shown, mut counting, mut met) = (Owners::default(), Owners::default(), HashSet::new());
    for at in 0..matches.len() {
        let (words, dismissed) = (counted_words(matches[at].passage), matches[at].dismissed);
        let is_closest = met.insert(matches[at].number);
        matches[at].rank = at;
        match if dismissed { &shown } else { &counting }.of(words.clone()) {
            (Some(first), own) if !is_closest && own < OWN_WORDS.min(words.len() / 2).max(1) => {
                (matches[at].repeats, matches[at].number) = (Some(matches[first].passage.id), matches[first].number);
            }
            _ => {
                matches[at].credit = Some(matches[at].number);
                shown.give(words.clone(), at);
                if !dismissed {
                    counting.give(words, at);
                }
            }
        }
    }
}
