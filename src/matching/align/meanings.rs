//! A text's sentences, each with its meaning once that is needed.

use std::ops::Range;
use std::sync::OnceLock;

use super::postings::Postings;
use super::shared::CHANCES;
use super::tuning::*;
use crate::text::{Analysed, Term, Vector};

pub struct Meanings {
    /// Where each sentence starts, and where the last one ends.
    starts: Vec<usize>,
    vectors: Vec<OnceLock<Box<Vector>>>,
}

impl Meanings {
    pub fn new(text: &Analysed) -> Self {
        let sentences = text.by_sentence(0..text.words.len());
        let mut starts: Vec<usize> = sentences.flat_map(|words| words.step_by(LONGEST_SENTENCE)).collect();
        let vectors = vec![OnceLock::new(); starts.len()];
        starts.push(text.words.len());
        Self { starts, vectors }
    }
}

/// One of two aligned texts, by the numbers of its sentences.
#[derive(Clone, Copy)]
pub struct Sentences<'a> {
    pub text: &'a Analysed,
    pub roots: &'a Postings,
    pub meanings: &'a Meanings,
}

impl<'a> Sentences<'a> {
    pub fn count(self) -> usize {
        self.meanings.vectors.len()
    }

    pub fn words(self, sentence: usize) -> Range<usize> {
        self.meanings.starts[sentence]..self.meanings.starts[sentence + 1]
    }

    pub fn holding(self, word: usize) -> usize {
        self.meanings.starts[..self.count()].partition_point(|&start| start <= word).saturating_sub(1)
    }

    pub fn touching(self, words: &Range<usize>) -> Range<usize> {
        self.holding(words.start)..self.holding(words.end.saturating_sub(1)) + 1
    }

    /// How much a word says about its sentence. A common word says little, and so does one that the text keeps using.
    pub fn weight(self, term: &Term) -> f32 {
        let repeats = self.roots.places_of(term.root).len().saturating_sub(1) as f32;
        let rate = repeats / (self.text.words.len() as f32).max(SHORTEST_TEXT);
        (-(CHANCES[usize::from(term.tenths())] + REPEAT_WEIGHT * rate).ln() - PLACE_COST).max(LEAST_GAIN)
    }

    pub fn meaning(self, words: Range<usize>) -> Vector {
        let content = self.text.terms()[words].iter().filter(|term| term.content);
        Vector::sum(content.map(|term| (Vector::of(term), self.weight(term))))
    }

    pub fn vector(self, sentence: usize) -> &'a Vector {
        self.meanings.vectors[sentence].get_or_init(|| Box::new(self.meaning(self.words(sentence))))
    }

    /// The one of these sentences that is nearest to a meaning, and their cosine.
    pub fn nearest(self, meaning: &Vector, among: Range<usize>) -> Option<(usize, f32)> {
        among.map(|sentence| (sentence, self.vector(sentence).cosine(meaning))).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
