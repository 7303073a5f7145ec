//! Aligns two drafts word by word, and finds where a stretch of the earlier one went.

use std::ops::Range;

use crate::api;
use crate::check::diff;
use crate::matching::text::{CodePoints, Term, Words, cosine};

/// With this share of its words in firm runs, a stretch is where those are.
const ANCHORED: f32 = 0.2;
/// Away from its own place, new text must be this like a stretch to be its rewording.
const ALIKE: f32 = 0.3;
/// How many stretches of new text around its place are compared with it, on each side.
const NEAR: usize = 20;
/// The most words of changed text beside a stretch that are looked at.
const REACH: usize = 500;
const FEWEST_WORDS: usize = 5;

pub struct Draft {
    /// In code points.
    spans: Vec<api::Span>,
    terms: Vec<Term>,
    opens_paragraph: Vec<bool>,
}

impl Draft {
    fn of(text: &str) -> Self {
        let (words, points) = (Words::of_text(text), CodePoints::new(text));
        let breaks = words.spans().windows(2).map(|pair| {
            let gap = text.get(pair[0].end as usize..pair[1].start as usize).unwrap_or_default();
            gap.matches('\n').count() + usize::from(gap.contains(['.', '?', '!'])) > 1
        });
        Self {
            spans: words.spans().iter().map(|span| points.span(*span)).collect(),
            terms: words.terms().to_vec(),
            opens_paragraph: [true].into_iter().chain(breaks).collect(),
        }
    }

    pub fn words_in(&self, span: Option<api::Span>) -> Range<usize> {
        let span = span.unwrap_or_default();
        let start = self.spans.partition_point(|word| word.end <= span.start);
        start..self.spans.partition_point(|word| word.start < span.end).max(start)
    }

    pub fn span_of(&self, words: &Range<usize>) -> Option<api::Span> {
        let spans = self.spans.get(words.clone())?;
        Some(api::Span { start: spans.first()?.start, end: spans.last()?.end })
    }

    /// For each word, whether it lies in one of the spans.
    pub fn mask(&self, spans: impl Iterator<Item = Option<api::Span>>) -> Vec<bool> {
        let mut mask = vec![false; self.spans.len()];
        spans.for_each(|span| mask[self.words_in(span)].fill(true));
        mask
    }
}

pub struct Drafts {
    pub old: Draft,
    pub new: Draft,
    /// For each new word, the old one that it is.
    pub was: Vec<Option<usize>>,
    /// For each old word in a firm run, the new one that it is, and whether it was moved.
    went: Vec<Option<(usize, bool)>>,
    /// The new words outside firm runs, cut at paragraphs.
    fresh: Vec<Range<usize>>,
}

impl Drafts {
    pub fn of(old: &str, new: &str) -> Self {
        let (old, new) = (Draft::of(old), Draft::of(new));
        let keys = |draft: &Draft| Vec::from_iter(draft.terms.iter().map(|term| term.word));
        let (mut was, mut went) = (vec![None; new.terms.len()], vec![None; old.terms.len()]);
        for run in diff::runs(&keys(&old), &keys(&new)) {
            for (from, to) in (run.old..).zip(run.new..).take(run.len) {
                (was[to], went[from]) = (Some(from), run.is_firm().then_some((to, run.moved)));
            }
        }
        let mut fresh: Vec<Range<usize>> = Vec::new();
        for word in (0..was.len()).filter(|&word| was[word].is_none_or(|from| went[from].is_none())) {
            match fresh.last_mut() {
                Some(last) if last.end == word && !new.opens_paragraph[word] => last.end += 1,
                _ => fresh.push(word..word + 1),
            }
        }
        Self { old, new, was, went, fresh }
    }

    /// The new words that stand for these old ones.
    pub fn place(&self, words: &Range<usize>) -> Option<Range<usize>> {
        self.around_kept_words(words).or_else(|| self.among_fresh_text(words))
    }

    fn around_kept_words(&self, words: &Range<usize>) -> Option<Range<usize>> {
        let mut kept = Vec::from_iter(words.clone().filter_map(|word| Some((self.went[word]?.0, word))));
        kept.sort_unstable();
        // A sentence that was moved far from the rest would stretch the place over other text.
        let middle = kept.get(kept.len() / 2)?.0;
        kept.retain(|(to, _)| to.abs_diff(middle) <= 2 * words.len());
        let (first, last) = (*kept.first()?, *kept.last()?);
        let fresh_at = |word: usize| {
            let own = self.fresh.get(self.fresh.partition_point(|fresh| fresh.end <= word));
            own.filter(|fresh| fresh.start <= word)
        };
        // Words that are lost at either end may have been reworded, and have grown a little.
        let [before, after] = [first.1 - words.start, words.end - last.1 - 1].map(|lost| lost * 3 / 2);
        let leading = first.0.checked_sub(1).and_then(fresh_at).filter(|_| !self.new.opens_paragraph[first.0]);
        let trailing = fresh_at(last.0 + 1).filter(|fresh| !self.new.opens_paragraph[fresh.start]);
        let start = leading.map_or(first.0, |fresh| fresh.start.max(first.0.saturating_sub(before)));
        let end = trailing.map_or(last.0 + 1, |fresh| fresh.end.min(last.0 + 1 + after));
        (kept.len() as f32 >= ANCHORED * words.len() as f32).then_some(start..end)
    }

    /// New text between the same neighbours is its rewording, unless it is more like other lost text there.
    fn among_fresh_text(&self, words: &Range<usize>) -> Option<Range<usize>> {
        let stayed = |word: usize| self.went[word].filter(|(_, moved)| !moved).map(|(to, _)| (word, to));
        let (from, gap_start) = (0..words.start).rev().find_map(stayed).map_or((0, 0), |(at, to)| (at + 1, to + 1));
        let (to, gap_end) = (words.end..self.went.len()).find_map(stayed).unwrap_or((self.went.len(), self.was.len()));
        let beside = from.max(words.start.saturating_sub(REACH))..to.min(words.end + REACH);
        let lost = beside.filter(|word| !words.contains(word) && self.went[*word].is_none());
        let lost = Vec::from_iter(lost.map(|word| self.old.terms[word]));

        let expected = gap_start + gap_end.saturating_sub(gap_start) * (words.start - from) / (to - from).max(1);
        let shortest = FEWEST_WORDS.min(words.len()).max(words.len().min(80) / 4);
        let (before, after) = self.fresh.split_at(self.fresh.partition_point(|fresh| fresh.start < expected));
        let is_long = |fresh: &&Range<usize>| fresh.len() >= shortest;
        let near = before.iter().rev().filter(is_long).take(NEAR).chain(after.iter().filter(is_long).take(NEAR));
        let judge = |fresh: &Range<usize>| {
            let like = |terms: &[Term]| cosine(terms, &self.new.terms[fresh.clone()], |_| 1.0);
            let (own, others) = (like(&self.old.terms[words.clone()]), like(&lost));
            let in_place = (gap_start..gap_end).contains(&fresh.start);
            let fits = if in_place { own >= ALIKE || 2.0 * own >= others } else { own >= ALIKE };
            fits.then(|| (fresh.clone(), own + if in_place { ALIKE } else { 0.0 }))
        };
        let fitting = Vec::from_iter(near.filter_map(judge));
        let mut place = fitting.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0.clone();
        // A passage of several paragraphs is reworded as several.
        while 3 * place.len() < 2 * words.len()
            && let Some((next, _)) = fitting.iter().find(|(next, _)| next.start == place.end || next.end == place.start)
        {
            place = place.start.min(next.start)..place.end.max(next.end);
        }
        Some(place)
    }
}
