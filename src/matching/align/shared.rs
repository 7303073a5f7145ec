//! The two texts of an alignment, where their roots occur, and how surprising each word is.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use super::Submission;
use super::postings::{Class, Postings};
use super::ranges::within;
use super::rows::Rows;
use super::tuning::*;
use crate::text::{Analysed, Term};

/// Up to this many words in focus get postings of their own. A long submission's do not fit the processor's cache.
const NARROW_FOCUS: usize = 4_000;

/// The share of running words that a root has, by its rarity in tenths of a nat.
pub static CHANCES: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|rarity| (-(rarity as f32 / 10.0).min(RAREST)).exp()));

pub struct Shared<'a> {
    pub submission: &'a Submission,
    pub source: &'a Analysed,
    pub focus: Range<usize>,
    /// The submission's roots, or only those in a narrow focus.
    pub roots_here: Cow<'a, Postings>,
    /// The same for the rows of the neighbours' tables.
    pub rows_here: Cow<'a, [Rows]>,
    pub roots_there: &'a Postings,
}

/// One of the two texts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Here,
    There,
}

impl<'a> Shared<'a> {
    pub fn new(
        submission: &'a Submission,
        source: &'a Analysed,
        roots_there: &'a Postings,
        focus: Range<usize>,
    ) -> Self {
        let (roots_here, rows_here) = if focus.len() <= NARROW_FOCUS && focus.len() < submission.text.words.len() {
            let terms = &submission.text.terms()[focus.clone()];
            (Cow::Owned(Postings::new(terms, focus.start)), Cow::Owned(Rows::of(terms)))
        } else {
            (Cow::Borrowed(&submission.roots), Cow::Borrowed(&submission.rows[..]))
        };
        Self { submission, source, focus, roots_here, rows_here, roots_there }
    }

    pub fn text(&self, side: Side) -> &'a Analysed {
        match side {
            Side::Here => &self.submission.text,
            Side::There => self.source,
        }
    }

    /// The places of a root among the submission's words in focus.
    pub fn places_here(&self, class: Class) -> &[u32] {
        let places = self.roots_here.places(class);
        let all_in_focus =
            matches!(self.roots_here, Cow::Owned(_)) || self.focus.len() == self.submission.text.words.len();
        if all_in_focus { places } else { within(places, &self.focus) }
    }

    /// The places of `term`'s root in the text that is not `side`.
    pub fn counterparts(&self, side: Side, term: &Term) -> &[u32] {
        match side {
            Side::Here => self.roots_there.places_of(term.root),
            Side::There => self.submission.roots.places_of(term.root),
        }
    }

    /// -ln of the chance that a place holds a word: its `chance` in the language, plus its rate in these two texts.
    pub fn surprise(&self, chance: f32, count_here: usize, count_there: usize) -> f32 {
        let rate = |count: usize, words: usize| count.saturating_sub(1) as f32 / (words as f32).max(SHORTEST_TEXT);
        let repeats = rate(count_here, self.focus.len()) + rate(count_there, self.source.words.len());
        -(chance + REPEAT_WEIGHT * repeats).ln()
    }

    pub fn surprise_of(&self, term: &Term) -> f32 {
        let here = self.roots_here.class(term.root).map_or(0, |class| self.places_here(class).len());
        self.surprise(CHANCES[usize::from(term.tenths())], here, self.roots_there.places_of(term.root).len())
    }

    /// The share of the content words among the submission's `words` that the source has within `there`.
    pub fn share_held(&self, words: Range<usize>, there: &Range<usize>) -> f32 {
        let content = self.submission.text.terms()[words].iter().filter(|term| term.content);
        let held = content.clone().filter(|term| !within(self.counterparts(Side::Here, term), there).is_empty());
        held.count() as f32 / content.count().max(1) as f32
    }
}
