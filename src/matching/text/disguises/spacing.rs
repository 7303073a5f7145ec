//! Reads letters with spaces between them, and words with none.

use std::ops::Range;

use super::segment::segment;
use super::{Disguise, Respelling, Stored, characters};
use crate::model::ByteSpan;
use crate::text::chars::{Role, role};
use crate::text::lexicon::Entry;

/// Fewer single letters in a row are initials, variables or answers.
const FEWEST_SPACED: usize = 12;
/// So many spaced letters, in groups and mostly small, are words in any language.
const SURELY_SPACED: usize = 60;
/// No English word in ordinary use is this long.
const SHORTEST_JOINED: usize = 24;
/// Even a few English words use this many different letters.
const FEWEST_KINDS: u32 = 8;
/// The share of letters that must fall in English words. The rest may be names.
const ENGLISH_SHARE: f32 = 0.8;

pub fn find(stored: Stored) -> Vec<Respelling> {
    let (mut found, mut word) = (Vec::new(), 0);
    let is_single = |span: &&ByteSpan| match span.end - span.start {
        2 => span.of(stored.text).chars().nth(1).is_none(),
        bytes => bytes == 1,
    };
    // Looking at one word in several is enough to meet every long run of single letters.
    while let Some(span) = stored.spans.get(word) {
        if is_single(&span) {
            let start = word - stored.spans[..word].iter().rev().take_while(is_single).count();
            word += stored.spans[word..].iter().take_while(is_single).count();
            found.extend((word - start >= FEWEST_SPACED).then(|| spaced(stored, start..word)).flatten());
        }
        word += FEWEST_SPACED;
    }
    let mut reached = 0;
    for (word, _) in stored.spans.iter().enumerate().filter(|(_, span)| span.range().len() >= SHORTEST_JOINED) {
        if word >= reached && is_joined(stored, word) {
            let words = unspaced_around(stored, word, reached);
            reached = words.end;
            found.extend(words.filter_map(|word| cut(stored, word)));
        }
    }
    found
}

fn gap<'a>(stored: Stored<'a>, word: usize) -> &'a str {
    ByteSpan { start: stored.spans[word - 1].end, end: stored.spans[word].start }.of(stored.text)
}

fn spaced(stored: Stored, letters: Range<usize>) -> Option<Respelling> {
    let mut gaps: Vec<&str> = (letters.start + 1..letters.end).map(|letter| gap(stored, letter)).collect();
    gaps.sort_unstable();
    let usual = gaps.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?[0];
    let mut respelling = Respelling::new(Disguise::Spacing, letters.clone());
    let (mut english, mut groups, mut start) = (0, 0, letters.start);
    for end in (letters.start + 1..=letters.end).filter(|&end| end == letters.end || gap(stored, end) != usual) {
        let spans = &stored.spans[std::mem::replace(&mut start, end)..end];
        let group: String = spans.iter().map(|span| span.of(stored.text)).collect();
        let is_word = group.len() < SHORTEST_JOINED && Entry::find(&group.to_lowercase()).is_some();
        let segments = if !is_word && group.len() >= FEWEST_SPACED { segment(&group) } else { Default::default() };
        english += if is_word && group.len() > 1 { group.len() } else { 0 };
        english += if segments.function_words > 0 { segments.known_letters } else { 0 };
        for (at, &span) in spans.iter().enumerate() {
            if segments.cuts.binary_search(&at).is_ok() {
                respelling.push(' ', span);
            }
            respelling.push_stored(stored.text, span);
        }
        let is_apostrophe = end < letters.end && gap(stored, end).chars().any(|c| role(c) == Role::Apostrophe);
        respelling
            .push(if is_apostrophe && gap(stored, end).len() <= 3 + 2 * usual.len() { '\'' } else { ' ' }, spans[0]);
        groups += 1;
    }
    let share = |count: usize| count as f32 / letters.len() as f32;
    let small = respelling.text.chars().filter(|c| c.is_lowercase()).count();
    let is_grouped = letters.len() >= SURELY_SPACED && (0.1..0.3).contains(&share(groups));
    (share(english) >= ENGLISH_SHARE || is_grouped && share(small) >= ENGLISH_SHARE).then_some(respelling)
}

/// Identifiers and web addresses join words too, but have capitals inside, or slashes before them.
fn is_joined(stored: Stored, word: usize) -> bool {
    let (span, text) = (stored.spans[word], stored.text);
    let (letters, before) = (span.of(text), text.get(..span.start as usize).unwrap_or_default());
    let capitals = letters.bytes().filter(u8::is_ascii_uppercase).count();
    if !letters.is_ascii() || before.ends_with(['/', '#', '@', '\\', '_']) || before.ends_with("www.") {
        return false;
    }
    // Cutting is slow, so hashes, Base64 and gene sequences are ruled out first.
    let digits = letters.bytes().filter(u8::is_ascii_digit).count();
    let kinds = letters.bytes().fold(0u32, |seen, letter| seen | 1 << (letter % 32)).count_ones();
    if kinds < FEWEST_KINDS || 4 * (digits + capitals % letters.len()) > letters.len() {
        return false;
    }
    let segments = segment(letters);
    (capitals == letters.len() || 2 * capitals <= segments.cuts.len())
        && segments.function_words >= 2.max(segments.cuts.len() / 6)
        && segments.known_letters as f32 >= ENGLISH_SHARE * letters.len() as f32
}

/// The words that only punctuation parts from `word`.
fn unspaced_around(stored: Stored, word: usize, earliest: usize) -> Range<usize> {
    let is_tight = |next: &usize| !gap(stored, *next).contains(char::is_whitespace);
    word - (earliest + 1..=word).rev().take_while(is_tight).count()
        ..word + 1 + (word + 1..stored.spans.len()).take_while(is_tight).count()
}

fn cut(stored: Stored, word: usize) -> Option<Respelling> {
    let span = stored.spans[word];
    let cuts = Some(segment(span.of(stored.text)).cuts).filter(|cuts| !cuts.is_empty())?;
    let mut respelling = Respelling::new(Disguise::Spacing, word..word + 1);
    for (at, (letter, origin)) in characters(stored.text, span).enumerate() {
        if cuts.binary_search(&at).is_ok() {
            respelling.push(' ', origin);
        }
        respelling.push(letter, origin);
    }
    Some(respelling)
}
