//! Finds the disguises that span several words, and gives the text as a person reads it.

mod accents;
mod halves;
mod reversal;
mod segment;
mod spacing;
mod wedges;

use std::ops::Range;

pub use accents::{added_accents, without_accents};

use super::Term;
use crate::model::{ByteSpan, Hidden};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Disguise {
    /// Spaces between letters, or none between words.
    Spacing,
    /// Stored backwards, under a character that shows it forwards.
    Reversal,
    /// Hidden letters inside a word.
    Wedges,
}

/// The body's words as they are stored.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub text: &'a str,
    pub spans: &'a [ByteSpan],
    pub terms: &'a [Term],
}

/// What a person reads in the place of some stored words.
pub struct Respelling {
    pub disguise: Disguise,
    pub words: Range<usize>,
    pub text: String,
    /// For each byte of `text`, the stored character that it stands for.
    origins: Vec<ByteSpan>,
}

impl Respelling {
    fn new(disguise: Disguise, words: Range<usize>) -> Self {
        Self { disguise, words, text: String::new(), origins: Vec::new() }
    }

    fn push(&mut self, shown: char, origin: ByteSpan) {
        self.text.push(shown);
        self.origins.resize(self.text.len(), origin);
    }

    fn push_stored(&mut self, text: &str, span: ByteSpan) {
        characters(text, span).for_each(|(c, origin)| self.push(c, origin));
    }

    /// Where a word of `text` is stored.
    pub fn origin(&self, word: ByteSpan) -> ByteSpan {
        let origins = &self.origins[word.range()];
        origins.first().zip(origins.last()).map_or(word, |(first, last)| ByteSpan { start: first.start, end: last.end })
    }
}

fn characters(text: &str, span: ByteSpan) -> impl Iterator<Item = (char, ByteSpan)> {
    let start = span.start as usize;
    span.of(text).char_indices().map(move |(at, c)| (c, ByteSpan::new(start + at, start + at + c.len_utf8())))
}

/// In order, and without overlaps.
pub fn respellings(stored: Stored, hidden: &[Hidden]) -> Vec<Respelling> {
    let mut found = reversal::find(stored);
    found.extend(wedges::find(stored, hidden));
    found.extend(spacing::find(stored));
    // The other disguises leave pieces of words too.
    if found.is_empty() {
        found = halves::find(stored);
    }
    found.sort_by_key(|respelling| respelling.words.start);
    found.dedup_by(|next, kept| next.words.start < kept.words.end);
    found
}
