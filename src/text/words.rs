//! Cuts a text into normalised words.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;

use super::chars::{Role, SOFT_HYPHEN, is_latin, role};
use super::contractions;
use super::fold::{LookAlike, fold};
use super::lexicon::Entry;
use super::term::Term;
use super::visible::Visible;
use crate::model::{ByteSpan, Extracted};

/// Holds the vocabulary of a large archive in about 5 MB a thread.
const CACHED_WORDS: usize = 110_000;
/// Hyphenation by a word processor leaves soft hyphens in some long words, never in most words.
const SOFT_HYPHEN_SHARE: f64 = 0.35;

thread_local! {
    /// Keyed by a short ASCII word's bytes in lower case.
    static CACHE: RefCell<HashMap<[u64; 2], Term>> = RefCell::default();
}

/// The visible words of a text: those of the body in order, and then those of the page furniture.
#[derive(Default)]
pub struct Words {
    spans: Vec<ByteSpan>,
    terms: Vec<Term>,
    body: usize,
    look_alikes: Vec<(usize, LookAlike)>,
    with_invisibles: Vec<ByteSpan>,
    with_soft_hyphens: Vec<ByteSpan>,
}

impl Words {
    pub fn of(extracted: &Extracted) -> Self {
        let visible = Visible::of(extracted);
        let mut words = Self::of_text(&visible.body());
        for span in &visible.furniture {
            words.scan(&visible.all[..span.end as usize], span.start as usize);
        }
        words
    }

    pub fn of_text(text: &str) -> Self {
        let expected = text.len() / 5;
        let mut words =
            Self { spans: Vec::with_capacity(expected), terms: Vec::with_capacity(expected), ..Self::default() };
        words.scan(text, 0);
        words.body = words.len();
        words
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn spans(&self) -> &[ByteSpan] {
        &self.spans
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// How many words come before those of the page furniture.
    pub fn body_len(&self) -> usize {
        self.body
    }

    /// How many of `words` a reader would count, to whom a contraction is one word.
    pub fn as_written(&self, words: Range<usize>) -> usize {
        let second_half = |&at: &usize| !self.terms[at].content && self.spans[at - 1].end == self.spans[at].start;
        words.len() - (words.start + 1..words.end).filter(second_half).count()
    }

    /// The body's words that start within `span`.
    pub fn within(&self, span: ByteSpan) -> Range<usize> {
        let body = &self.spans[..self.body];
        let first = body.partition_point(|word| word.start < span.start);
        first..body.partition_point(|word| word.start < span.end).max(first)
    }

    /// The words that are disguised with look-alike letters.
    pub fn look_alikes(&self) -> Vec<ByteSpan> {
        let deliberate: Vec<usize> =
            self.look_alikes.iter().filter(|(_, how)| *how == LookAlike::Deliberate).map(|&(at, _)| at).collect();
        let near_deliberate = |at: usize| {
            let next = deliberate.partition_point(|&other| other + 5 < at);
            deliberate.get(next).is_some_and(|&other| other <= at + 5)
        };
        self.look_alikes.iter().filter(|(at, _)| near_deliberate(*at)).map(|&(at, _)| self.spans[at]).collect()
    }

    /// The words that are broken up by invisible characters.
    pub fn with_invisibles(&self) -> Vec<ByteSpan> {
        let mut spans = self.with_invisibles.clone();
        if self.with_soft_hyphens.len() as f64 > (SOFT_HYPHEN_SHARE * self.len() as f64).max(10.0) {
            spans.extend(&self.with_soft_hyphens);
            spans.sort_unstable();
        }
        spans
    }

    fn push(&mut self, start: usize, end: usize, term: Term) {
        self.spans.push(ByteSpan::new(start, end));
        self.terms.push(term);
    }

    fn scan(&mut self, text: &str, mut at: usize) {
        let bytes = text.as_bytes();
        CACHE.with_borrow_mut(|cache| {
            while let Some(&byte) = bytes.get(at) {
                if byte.is_ascii() && !byte.is_ascii_alphabetic() && !byte.is_ascii_digit() {
                    at += 1;
                    continue;
                }
                let (key, length) = leading_letters(&bytes[at..]);
                let end = at + length;
                if length > 0 && length < 16 && ends_plainly(&bytes[end..]) && key != CANNOT {
                    let term = cache.get(&key).copied().unwrap_or_else(|| cached(cache, &text[at..end]));
                    self.push(at, end, term);
                    at = end;
                } else {
                    at = self.scan_unusual(text, at, cache);
                }
            }
        });
    }

    /// Reads whatever starts at `start` and is not a plain ASCII word, and returns where it ends.
    fn scan_unusual(&mut self, text: &str, start: usize, cache: &mut HashMap<[u64; 2], Term>) -> usize {
        let Some(first) = text[start..].chars().next() else { return text.len() };
        if !matches!(role(first), Role::Letter | Role::Ideograph) {
            return start + first.len_utf8();
        }
        let (mut end, apostrophe) = word_end(text, start);
        self.note_invisibles(text, ByteSpan::new(start, end));
        let (mut word, look_alike) = fold(&text[start..end]);
        if let Some(how) = look_alike {
            self.look_alikes.push((self.len(), how));
        }
        let halves = match apostrophe {
            Some(at) => Some((at, fold(&text[start..at]).0, fold(&text[at..end]).0)),
            None if word == "cannot" => {
                text[start..end].char_indices().nth(3).map(|(at, _)| (start + at, "can".into(), "t".into()))
            }
            None => None,
        };
        if let Some((middle, head, tail)) = halves
            && let Some((first, second)) = contractions::expand(&head, &tail)
        {
            self.push(start, middle, cached(cache, first));
            self.push(middle, end, cached(cache, second));
            return end;
        }
        if let Some((whole, whole_end)) = rejoined(text, &word, end) {
            (word, end) = (whole, whole_end);
        }
        self.push(start, end, cached(cache, &word));
        end
    }

    /// Joiners are ordinary in Persian and Indic scripts, so only Latin words count.
    fn note_invisibles(&mut self, text: &str, span: ByteSpan) {
        let word = span.of(text);
        let mut invisibles = word.chars().filter(|&c| role(c) == Role::Invisible).peekable();
        if invisibles.peek().is_some() && word.chars().any(is_latin) {
            let soft = invisibles.all(|c| c == SOFT_HYPHEN);
            if soft { &mut self.with_soft_hyphens } else { &mut self.with_invisibles }.push(span);
        }
    }
}

const CANNOT: [u64; 2] = [u64::from_le_bytes(*b"cannot\0\0"), 0];

/// The ASCII letters at the start of `bytes`, up to 16, in lower case, and their number. Eight bytes at a time.
#[inline]
fn leading_letters(bytes: &[u8]) -> ([u64; 2], usize) {
    const ONES: u128 = u128::MAX / 255;
    let chunk = bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    });
    let lower = u128::from_le_bytes(chunk) | (ONES * 0x20);
    let low_bits = lower & (ONES * 0x7f);
    // The top bit of a byte is set by the first sum from 'a' up, and by the second from past 'z' up.
    let letters = (low_bits + ONES * (0x80 - 0x61)) & !(low_bits + ONES * (0x80 - 0x7b)) & !lower;
    let length = (!letters & (ONES * 0x80)).trailing_zeros() / 8;
    let key = lower & !u128::MAX.checked_shl(8 * length).unwrap_or(0);
    ([key as u64, (key >> 64) as u64], length as usize)
}

/// Whether the bytes after some letters surely end the word.
#[inline]
fn ends_plainly(after: &[u8]) -> bool {
    match after {
        [b' ' | b',' | b'.' | b'\n' | b'\r' | b';' | b':' | b'"' | b'?' | b'!' | b')' | b'\t', ..] | [] => true,
        [b'-', next, ..] => !matches!(next, b'\n' | b'\r'),
        // Dashes and curly double quotation marks.
        [0xe2, 0x80, 0x93 | 0x94 | 0x9c | 0x9d, ..] => true,
        _ => false,
    }
}

fn cached(cache: &mut HashMap<[u64; 2], Term>, word: &str) -> Term {
    let (key, length) = leading_letters(word.as_bytes());
    if length < word.len() {
        return Term::new(&word.to_ascii_lowercase());
    }
    if cache.len() >= CACHED_WORDS {
        cache.clear();
    }
    *cache.entry(key).or_insert_with(|| Term::new(&word.to_ascii_lowercase()))
}

/// Where the word at `start` ends, and where its last inner apostrophe stands.
fn word_end(text: &str, start: usize) -> (usize, Option<usize>) {
    let (mut end, mut apostrophe, mut pending) = (start, None, None);
    let mut ideograph = false;
    for (offset, c) in text[start..].char_indices() {
        match role(c) {
            Role::Ideograph if offset == 0 => ideograph = true,
            Role::Mark if pending.is_none() => {}
            Role::Letter if !ideograph => apostrophe = pending.take().or(apostrophe),
            Role::Apostrophe => {
                pending.get_or_insert(start + offset);
                continue;
            }
            Role::Invisible => continue,
            _ => break,
        }
        end = start + offset + c.len_utf8();
    }
    (end, apostrophe)
}

/// Joins a word that a hyphen breaks at a line's end, if the whole is commoner than one of its pieces.
fn rejoined(text: &str, head: &str, end: usize) -> Option<(String, usize)> {
    let after = text[end..].strip_prefix(['-', '\u{2010}', SOFT_HYPHEN])?;
    let next_line = after.strip_prefix("\r\n").or_else(|| after.strip_prefix('\n'))?.trim_start_matches(' ');
    let tail = &next_line[..next_line.bytes().take_while(u8::is_ascii_lowercase).count()];
    let whole = format!("{head}{tail}");
    let rarity = |word: &str| Entry::find(word).map_or(u8::MAX, Entry::rarity);
    (!tail.is_empty() && rarity(&whole) < rarity(head).max(rarity(tail)))
        .then(|| (whole, text.len() - next_line.len() + tail.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hashes(text: &str) -> Vec<u32> {
        Words::of_text(text).terms().iter().map(|term| term.word).collect()
    }

    #[test]
    fn spellings_of_one_text_give_the_same_words() {
        for (plain, other) in [
            ("the office is not closed", "THE o\u{fb03}ce isn’t closed"),
            ("we can not say", "we cannot say"),
            ("it is the ship's log", "it''s the ship\u{19}s log"),
            ("a naïve café", "a nai\u{308}ve cafe\u{301}"),
            ("a well known example", "a well\u{2011}known exam-\r\nple"),
            ("the harbour is calm", "thе harb0ur ｉｓ 𝐜𝐚𝐥𝐦"),
            ("Island ace", "Іsl\u{200b}and асе"),
        ] {
            assert_eq!(hashes(plain), hashes(other), "{other}");
        }
        assert_ne!(hashes("resume"), hashes("résumé"));
    }

    #[test]
    fn spans_slice_any_text_in_order() {
        let pieces =
            ["a", "Zed", " ", "'", "’", "-", "\n", "é", "\u{301}", "\u{200b}", "語", "0", "n't", "cannot", "😀"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..rng.usize(..30)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let words = Words::of_text(&text);
            assert!(words.spans().iter().all(|span| !span.of(&text).is_empty()), "{text:?}");
            assert!(words.spans().windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
        }
    }
}
