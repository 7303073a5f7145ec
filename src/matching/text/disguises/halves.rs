//! Joins English words that were each cut in two by a space.

use std::ops::Range;

use super::{Disguise, Respelling, Stored};
use crate::model::ByteSpan;
use crate::text::lexicon::Entry;

/// This many words are judged together.
const WINDOW: usize = 24;
/// Half words are this short on average, in bytes. Prose seldom is, so little else is looked at closely.
const MEAN_BYTES: usize = 3;
/// In a disguise, this share of the pieces pair up as words.
const PAIRED_SHARE: f32 = 0.5;

pub fn find(stored: Stored) -> Vec<Respelling> {
    let is_short =
        |window: &[ByteSpan]| window.iter().map(|word| word.range().len()).sum::<usize>() <= MEAN_BYTES * window.len();
    let short: Vec<bool> = stored.spans.chunks(WINDOW).map(is_short).collect();
    let (mut found, mut start) = (Vec::new(), 0);
    for same in short.chunk_by(|a, b| a == b) {
        let words = start..stored.spans.len().min(start + same.len() * WINDOW);
        start = words.end;
        if same[0] && words.len() >= WINDOW {
            let pairs = pairs(stored, words.clone());
            if 2.0 * pairs.len() as f32 >= PAIRED_SHARE * words.len() as f32 {
                found.extend(pairs);
            }
        }
    }
    found
}

fn pairs(stored: Stored, words: Range<usize>) -> Vec<Respelling> {
    let (mut found, mut word) = (Vec::new(), words.start);
    while let Some(&[first, second]) = stored.spans[..words.end].get(word..word + 2) {
        let (head, tail) = (first.of(stored.text), second.of(stored.text));
        let is_word = stored.text.get(first.end as usize..second.start as usize) == Some(" ")
            && head.len() + tail.len() > 2
            && (stored.terms[word].content || stored.terms[word + 1].content)
            && Entry::find(&[head, tail].concat().to_ascii_lowercase()).is_some();
        if is_word {
            let mut whole = Respelling::new(Disguise::Spacing, word..word + 2);
            [first, second].into_iter().for_each(|half| whole.push_stored(stored.text, half));
            found.push(whole);
        }
        word += 1 + usize::from(is_word);
    }
    found
}
