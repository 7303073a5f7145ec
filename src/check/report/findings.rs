//! Arranges a report as a reader meets it: numbered primary sources with the others folded in, and their passages.

use std::collections::HashSet;
use std::ops::Range;

use crate::api;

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
    /// The closest first, so that where passages overlap, the first gives the highlight.
    pub matches: Vec<Match<'a>>,
}

/// A primary source, and the documents that mostly repeat what it holds.
pub struct Group<'a> {
    pub primary: &'a api::Source,
    pub others: Vec<&'a api::Source>,
}

pub struct Match<'a> {
    pub passage: &'a api::Passage,
    pub source: &'a api::Source,
    /// Its group's place in the list, from 1.
    pub number: usize,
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
        for (number, group) in (1..).zip(&groups) {
            for (source, passage) in group.sources().flat_map(|s| s.passages.iter().map(move |passage| (s, passage))) {
                let (range, dismissed) = (within(passage.submission, text.len()), dismissed.contains(&passage.id));
                matches.push(Match { passage, source, number, rank: 0, range, repeats: None, dismissed });
            }
        }
        let is_folded = |found: &Match| !std::ptr::eq(found.source, groups[found.number - 1].primary);
        matches.sort_by_key(|found| (is_folded(found), found.passage.kind));
        fold_passages(&mut matches);
        Self { report, review, text, groups, matches }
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
}

impl<'a> Group<'a> {
    pub fn sources(&self) -> impl Iterator<Item = &'a api::Source> {
        std::iter::once(self.primary).chain(self.others.iter().copied())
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

fn counted_words(passage: &api::Passage) -> Range<usize> {
    within(passage.counted_words, usize::MAX)
}

/// For each counted word, the first number that was given for it.
#[derive(Default)]
struct Owners(Vec<Option<usize>>);

impl Owners {
    fn give(&mut self, words: Range<usize>, number: usize) {
        self.0.resize(self.0.len().max(words.end), None);
        self.0[words].iter_mut().for_each(|owner| _ = owner.get_or_insert(number));
    }

    /// The number that has the most of `words`, and how many of them have none.
    fn of(&self, words: impl Iterator<Item = usize>) -> (Option<usize>, usize) {
        let mut owners: Vec<Option<usize>> = words.map(|word| self.0.get(word).copied().flatten()).collect();
        owners.sort_unstable();
        let (free, owned) = owners.split_at(owners.partition_point(Option::is_none));
        (owned.chunk_by(|a, b| a == b).rev().max_by_key(|same| same.len()).and_then(|same| same[0]), free.len())
    }
}

/// Hides each passage whose words earlier ones show, behind the one that shows the most of them.
fn fold_passages(matches: &mut [Match]) {
    let mut shown = [Owners::default(), Owners::default()];
    for at in 0..matches.len() {
        let (words, shown) = (counted_words(matches[at].passage), &mut shown[usize::from(matches[at].dismissed)]);
        matches[at].rank = at;
        match shown.of(words.clone()) {
            (Some(first), own) if own < OWN_WORDS.min(words.len() / 2).max(1) => {
                (matches[at].repeats, matches[at].number) = (Some(matches[first].passage.id), matches[first].number);
            }
            _ => shown.give(words, at),
        }
    }
}

/// Puts each source under the primary one that holds the most of its words. With none such, it stands alone.
pub fn fold(sources: &[api::Source]) -> Vec<Group<'_>> {
    let (mut groups, mut owners) = (Vec::<Group>::new(), Owners::default());
    for source in sources {
        let words = source.passages.iter().map(counted_words);
        match (!source.primary).then(|| owners.of(words.clone().flatten()).0).flatten() {
            Some(group) => groups[group].others.push(source),
            None => {
                words.for_each(|words| owners.give(words, groups.len()));
                groups.push(Group { primary: source, others: Vec::new() });
            }
        }
    }
    groups
}
