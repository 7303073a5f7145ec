//! Describes each match as a row of named features, from which the judge's model works out a probability.
//!
//! No feature says how a text is laid out, since whoever reuses it can lay it out as they like.

mod paper;
mod sentences;
mod wording;

use std::ops::Range;

use paper::Paper;
use sentences::{Pairing, Surroundings};
use wording::{Nearness, Wording};

use super::meanings::{Meanings, Sentences};
use super::postings::Postings;
use super::tuning::*;
use super::{Alignment, Link, Match, Submission};
use crate::text::Analysed;

/// Declares a struct of features. `up` says that more of one never speaks against reuse, and `down` that it never
/// speaks for it. The model is fitted within those bounds, which keeps it sane on text unlike any that it has seen.
#[macro_export]
macro_rules! features {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $direction:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Default)]
        pub struct $name { $($(#[$doc])* pub $field: f32,)* }

        impl $name {
            pub const NAMES: &[(&str, &str)] = &[$((stringify!($field), stringify!($direction)),)*];

            pub fn values(self) -> impl Iterator<Item = f32> {
                [$(self.$field,)*].into_iter()
            }
        }
    };
}

/// One passage as the judge hears it.
#[derive(Clone)]
pub struct Likeness {
    /// The passage, or what is left of it around the writer's own additions.
    pub pieces: Vec<Match>,
    /// From the start of the first piece to the end of the last.
    pub words: Range<usize>,
    /// In the order of [`Self::names`]. Empty for a copy or a close edit, which needs no judging.
    pub features: Vec<f32>,
    /// Both sides have the same content words, as when a sentence is turned passive.
    pub is_reshuffled: bool,
    /// It would be a translation, and only names and numbers say so.
    pub rests_on_names: bool,
    /// If it crosses paragraphs, those that have evidence of their own. A rewrite may adjoin an honest retelling.
    pub paragraphs: Vec<Likeness>,
}

impl Likeness {
    /// Each feature's name and direction.
    pub fn names() -> Vec<(&'static str, &'static str)> {
        [Wording::NAMES, Nearness::NAMES, Pairing::NAMES, Surroundings::NAMES, Paper::NAMES].concat()
    }

    /// The aligner's score.
    pub fn evidence(&self) -> f32 {
        self.pieces[0].score
    }

    pub fn is_close(&self) -> bool {
        self.features.is_empty()
    }
}

/// A match, seen from both of its texts.
struct View<'a> {
    submission: &'a Submission,
    here: Sentences<'a>,
    there: Sentences<'a>,
    found: &'a Match,
    links: Vec<Link>,
}

impl View<'_> {
    /// Where in the source a word of the submission would lie, going by the links on each side of it.
    fn expected(&self, word: usize) -> usize {
        let next = self.links.partition_point(|link| link.here < word);
        let Match { here, there, .. } = self.found;
        let from = self.links[..next].last().map_or((here.start, there.start), |link| (link.here, link.there));
        let to = self.links.get(next).map_or((here.end, there.end), |link| (link.here, link.there));
        let part = ratio(word.saturating_sub(from.0), to.0.saturating_sub(from.0));
        (from.1 as f32 + part * (to.1 as f32 - from.1 as f32)) as usize
    }
}

fn ratio(part: usize, whole: usize) -> f32 {
    part as f32 / whole.max(1) as f32
}

/// The mean of values with their weights, or 0.
fn mean(weighted: impl Iterator<Item = (f32, f32)>) -> f32 {
    let (sum, all) = weighted.fold((0.0, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
    if all > 0.0 { sum / all } else { 0.0 }
}

impl Submission {
    /// Fills in an alignment's likenesses.
    pub fn describe(&self, source: &Analysed, alignment: Alignment) -> Alignment {
        Alignment { likenesses: self.likenesses(source, &alignment.matches), ..alignment }
    }

    fn likenesses(&self, source: &Analysed, matches: &[Match]) -> Vec<Likeness> {
        let other = std::cell::LazyCell::new(|| (Postings::new(source.terms(), 0), Meanings::new(source)));
        let (here, there) = (|| self.sentences(), || Sentences { text: source, roots: &other.0, meanings: &other.1 });
        let paper = std::cell::LazyCell::new(|| Paper::of(here(), there(), matches));
        let describe = |pieces: &[Match]| {
            let found = &Match::of_pieces(pieces);
            let (mut features, mut is_reshuffled, mut rests_on_names) = (Vec::new(), false, false);
            if !self.is_close(source, found) {
                let view = View { submission: self, here: here(), there: there(), found, links: found.sorted_links() };
                let wording = Wording::of(&view);
                is_reshuffled = wording.held_here.min(wording.held_there) >= RESHUFFLED_SHARE
                    && wording.plain_evidence >= RESHUFFLED_SCORE;
                rests_on_names = wording.translated > 0.0 && wording.plain_evidence < TRANSLATED_SCORE;
                features.extend(wording.values().chain(Nearness::of(&view).values()));
                features.extend(Pairing::of(&view).values().chain(Surroundings::of(&view).values()));
                features.extend(paper.values());
            }
            Likeness {
                pieces: pieces.to_vec(),
                words: found.here.clone(),
                features,
                is_reshuffled,
                rests_on_names,
                paragraphs: Vec::new(),
            }
        };
        let likeness = |pieces: &[Match]| {
            let mut whole = describe(pieces);
            let in_one = |words: &Range<usize>| self.text.paragraph_at(words.start).end >= words.end;
            if !whole.is_close() && !in_one(&whole.words) {
                let parts = pieces.iter().flat_map(|piece| self.by_paragraph(piece));
                whole.paragraphs =
                    parts.filter(|part| part.score >= FIRM_SCORE).map(|part| describe(&[part])).collect();
            }
            whole
        };
        matches.chunk_by(|a, b| a.earned == b.earned).map(likeness).collect()
    }
}
