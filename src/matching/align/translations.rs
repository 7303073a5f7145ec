//! What is particular to a passage whose two sides are in different languages.

use std::ops::Range;

use super::Match;
use super::shared::Shared;
use super::tuning::*;
use crate::text::{Analysed, Language, same_words};

fn language(text: &Analysed, words: &Range<usize>) -> Language {
    text.terms().get(words.start.midpoint(words.end)).map_or(Language::OTHER, |term| term.language)
}

/// Whether the words in the middle of the two ranges are in languages that the tables translate. A short
/// foreign quotation is read as English, and is still a copy.
pub fn is_translation(submission: &Analysed, here: &Range<usize>, source: &Analysed, there: &Range<usize>) -> bool {
    language(submission, here).translates(language(source, there))
        && !same_words(&submission.terms()[here.clone()], &source.terms()[there.clone()])
}

impl Shared<'_> {
    pub fn is_translation(&self, found: &Match) -> bool {
        !found.is_mostly_exact() && is_translation(&self.submission.text, &found.here, self.source, &found.there)
    }
}

/// Widens a passage to whole sentences, since translators translate whole sentences.
pub fn finish_sentences(shared: &Shared, found: &mut Match, room: Range<usize>) {
    let whole = |text: &Analysed, words: &Range<usize>, room: Range<usize>| {
        let start = text.sentence_at(words.start).start.max(words.start.saturating_sub(LONGEST_STEP));
        let end = text.sentence_at(words.end - 1).end.min(words.end + LONGEST_STEP);
        start.max(room.start).min(words.start)..end.min(room.end).max(words.end)
    };
    found.here = whole(&shared.submission.text, &found.here, room);
    found.there = whole(shared.source, &found.there, 0..shared.source.words.len());
}
