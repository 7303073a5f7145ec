//! Reads Latin text under a right-to-left override in the order in which it is shown.

use super::{Disguise, Respelling, Stored, characters};
use crate::model::ByteSpan;
use crate::text::chars::is_latin;

const OVERRIDE: char = '\u{202e}';
const ENDS: [char; 3] = ['\u{202c}', '\n', OVERRIDE];

/// Words keep the order of their places, so each shown word takes the place of its mirror image.
pub fn find(Stored { text, spans, .. }: Stored) -> Vec<Respelling> {
    let respell = |(at, _): (usize, &str)| {
        let end = text[at + OVERRIDE.len_utf8()..].find(ENDS).map_or(text.len(), |to| at + OVERRIDE.len_utf8() + to);
        let before = |byte: usize| spans.partition_point(|word| (word.start as usize) < byte);
        let words = before(at)..before(end);
        let inside = spans.get(words.clone())?;
        let span = ByteSpan { start: inside.first()?.start, end: inside.last()?.end };
        span.of(text).chars().filter(|&c| is_latin(c)).nth(1)?;
        let mut respelling = Respelling::new(Disguise::Reversal, words);
        for (shown, (_, origin)) in span.of(text).chars().rev().zip(characters(text, span)) {
            respelling.push(shown, origin);
        }
        Some(respelling)
    };
    text.match_indices(OVERRIDE).filter_map(respell).collect()
}
