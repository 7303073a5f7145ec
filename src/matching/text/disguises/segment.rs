//! Cuts letters without spaces into the likeliest English words.

use crate::text::lexicon::Entry;
use crate::text::term::is_function_word;

const LONGEST_WORD: usize = 20;
/// Costs are rarities, in tenths of a nat. This one favours "into" over "in" and "to".
const WORD_COST: u32 = 10;
/// A letter of no known word costs so much that a name is the only thing spelt this way.
const STRAY_COST: u32 = 130;
/// Any letters can be cut into abbreviations, so a word of up to three letters must be this common.
const SHORT_RARITY: u8 = 115;
/// Each letter costs twenty look-ups, and prose has punctuation long before this.
const LONGEST_RUN: usize = 20_000;

#[derive(Default)]
pub struct Segments {
    /// The byte at which each word but the first starts.
    pub cuts: Vec<usize>,
    /// The letters in known words of two letters or more.
    pub known_letters: usize,
    pub function_words: usize,
}

pub fn segment(letters: &str) -> Segments {
    if !letters.is_ascii() || letters.len() > LONGEST_RUN {
        return Segments::default();
    }
    let lower = letters.to_ascii_lowercase();
    let rarity = |word: &str| {
        let rarity = Entry::find(word)?.rarity();
        let is_word = word.len() > 3 || rarity <= SHORT_RARITY && (word.len() > 1 || matches!(word, "a" | "i"));
        is_word.then_some(u32::from(rarity))
    };
    // For each end: the least cost, where the last word starts, and whether it is known.
    let mut best = vec![(0, 0, false)];
    for end in 1..=lower.len() {
        let known = |start: usize| Some((best[start].0 + rarity(&lower[start..end])? + WORD_COST, start, true));
        let stray = (best[end - 1].0 + STRAY_COST, end - 1, false);
        best.push((end.saturating_sub(LONGEST_WORD)..end).filter_map(known).fold(stray, Ord::min));
    }
    let (mut segments, mut end) = (Segments::default(), lower.len());
    while end > 0 {
        let (_, start, is_known) = best[end];
        if is_known && end - start > 1 {
            segments.known_letters += end - start;
            segments.function_words += usize::from(is_function_word(&lower[start..end]));
        }
        segments.cuts.extend((start > 0 && (is_known || best[start].2)).then_some(start));
        end = start;
    }
    segments.cuts.reverse();
    segments
}
