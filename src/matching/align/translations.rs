//! What is particular to a passage whose two sides are in different languages.

use std::ops::Range;

use super::shared::Shared;
use super::tuning::*;
use super::{Link, Match};
use crate::matching::text::{Analysed, Language, same_words};

fn language(text: &Analysed, words: &Range<usize>) -> Language {
    text.terms().get(words.start.midpoint(words.end)).map_or(Language::OTHER, |term| term.language)
}

pub fn has_english(shared: &Shared, found: &Match) -> bool {
    [language(&shared.submission.text, &found.here), language(shared.source, &found.there)].contains(&Language::ENGLISH)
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

/// Two reports of one event share its names and numbers in any language, so the other words limit the score.
pub fn most_score(shared: &Shared, found: &Match) -> f32 {
    if !shared.is_translation(found) {
        return f32::MAX;
    }
    let is_name = |link: &&Link| {
        // German gives every noun a capital, so the English side decides.
        let (text, word) = match shared.source.terms()[link.there].language {
            Language::ENGLISH => (shared.source, link.there),
            _ => (&*shared.submission.text, link.here),
        };
        !text.words.spans()[word].of(text.text()).starts_with(char::is_lowercase)
    };
    // The steps between the links are paid for in the match's own score.
    let words = found.links.iter().filter(|link| !is_name(link)).map(|link| link.gain.max(0.0));
    words.sum::<f32>() * COUNTING_SCORE / TRANSLATED_WORDS_SCORE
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
