//! The content words that a submission and a source have in common, and how surprising each is.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::Submission;
use super::postings::{Class, Postings, content_roots};
use super::ranges::within;
use super::tuning::*;
use crate::matching::text::{Analysed, Term};

/// Up to this many words in focus get postings of their own. A long submission's do not fit the processor's cache.
const NARROW_FOCUS: usize = 4_000;

pub struct Shared<'a> {
    pub submission: &'a Submission,
    pub source: &'a Analysed,
    pub focus: Range<usize>,
    /// The submission's roots, or only those in a narrow focus. They number the classes.
    roots: Cow<'a, Postings>,
    /// The source's words whose root is among those, in order.
    pub words: Vec<(u32, Class)>,
    /// For each class, how often the source has it.
    pub counts: Vec<u32>,
    source_roots: OnceCell<Postings>,
}

/// One of the two texts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Here,
    There,
}

impl<'a> Shared<'a> {
    pub fn new(submission: &'a Submission, source: &'a Analysed, focus: Range<usize>) -> Self {
        let roots = if focus.len() <= NARROW_FOCUS && focus.len() < submission.text.words.len() {
            Cow::Owned(Postings::new(&submission.text.terms()[focus.clone()], focus.start))
        } else {
            Cow::Borrowed(&submission.roots)
        };
        let mut counts = vec![0; roots.classes()];
        let mut words = Vec::with_capacity(source.words.len() / 3);
        for (there, root) in content_roots(source.terms()) {
            if let Some(class) = roots.class(root) {
                counts[class as usize] += 1;
                words.push((there, class));
            }
        }
        Self { submission, source, focus, roots, words, counts, source_roots: OnceCell::new() }
    }

    pub fn text(&self, side: Side) -> &'a Analysed {
        match side {
            Side::Here => &self.submission.text,
            Side::There => self.source,
        }
    }

    /// The places of a root among the submission's words in focus.
    pub fn places_here(&self, class: Class) -> &[u32] {
        let places = self.roots.places(class);
        let all_in_focus = matches!(self.roots, Cow::Owned(_)) || self.focus.len() == self.submission.text.words.len();
        if all_in_focus { places } else { within(places, &self.focus) }
    }

    /// The places of `term`'s root in the text that is not `side`.
    pub fn counterparts(&self, side: Side, term: &Term) -> &[u32] {
        let roots = || Postings::new(self.source.terms(), 0);
        match side {
            Side::Here => self.source_roots.get_or_init(roots).places_of(term.root),
            Side::There => self.submission.roots.places_of(term.root),
        }
    }

    /// -ln of the chance that a given place holds this word: its rate in English, plus its rate in these two texts.
    pub fn surprise(&self, term: &Term, class: Option<Class>) -> f32 {
        let rate = |count: usize, words: usize| count.saturating_sub(1) as f32 / (words as f32).max(SHORTEST_TEXT);
        let repeats = class.map_or(0.0, |class| {
            rate(self.places_here(class).len(), self.focus.len())
                + rate(self.counts[class as usize] as usize, self.source.words.len())
        });
        let rarity = term.rarity().min(RAREST);
        let surprise = if repeats > 0.0 { -((-rarity).exp() + REPEAT_WEIGHT * repeats).ln() } else { rarity };
        if self.submission.english { surprise } else { PLACE_COST + FOREIGN_SHARE * (surprise - PLACE_COST) }
    }

    pub fn surprise_of(&self, term: &Term) -> f32 {
        self.surprise(term, self.roots.class(term.root))
    }

    /// The share of the content words among the submission's `words` that the source has within `there`.
    pub fn share_held(&self, words: Range<usize>, there: &Range<usize>) -> f32 {
        let content = self.submission.text.terms()[words].iter().filter(|term| term.content);
        let held = content.clone().filter(|term| !within(self.counterparts(Side::Here, term), there).is_empty());
        held.count() as f32 / content.count().max(1) as f32
    }
}
