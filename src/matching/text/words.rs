//! Cuts a text into normalised words.

use std::ops::Range;

use whatlang::Lang;

use super::chars::{Role, SOFT_HYPHEN, byte_set, is_operator, role};
use super::disguises::{self, Disguise, Respelling, Stored};
use super::fold::{LookAlike, fold, is_function_name};
use super::foreign::{Foreign, Plain};
use super::lexicon::Entry;
use super::reading::{Break, Reading};
use super::term::Term;
use super::unspaced::{self, is_unspaced};
use super::visible::Visible;
use super::vocabulary::{Spelling, Vocabulary};
use crate::model::{ByteSpan, Extracted, Hidden};

/// Hyphenation by a word processor leaves soft hyphens in some long words, never in most words.
const SOFT_HYPHEN_SHARE: f64 = 0.35;
/// A spaced-out title or a hashtag has fewer words than this.
const FEWEST_RESPACED: usize = 10;
/// More look-ups than this do not overlap any better.
const PLAIN_AT_ONCE: usize = 64;

/// The visible words of a text: those of the body in order, and then those of the page furniture.
#[derive(Clone, Default)]
pub struct Words {
    spans: Vec<ByteSpan>,
    terms: Vec<Term>,
    body: usize,
    foreign: Vec<Foreign>,
    /// Empty unless some words are foreign.
    plain_terms: Vec<Term>,
    look_alikes: Vec<(usize, LookAlike)>,
    with_invisibles: Vec<ByteSpan>,
    with_soft_hyphens: Vec<ByteSpan>,
    /// The Latin words that have accents, each with its term without them.
    accented: Vec<(usize, Term)>,
    with_added_accents: Vec<ByteSpan>,
    /// Each place of a disguise that spans words, and how many it hid.
    respelt: Vec<(Disguise, ByteSpan, usize)>,
}

impl Words {
    pub fn of(extracted: &Extracted) -> Self {
        let visible = Visible::of(extracted);
        let body = visible.body();
        let mut words = Self::of_text(&body);
        words.undo_disguises(&body, &extracted.layout.hidden);
        for span in &visible.furniture {
            words.scan(&visible.all[..span.end as usize], span.start as usize);
        }
        let plain = Plain { text: &visible.all, spans: &words.spans, terms: &words.terms };
        if let Some((foreign, terms)) = plain.read_foreign() {
            (words.foreign, words.plain_terms) = (foreign, std::mem::replace(&mut words.terms, terms));
        }
        words
    }

    /// The words of a query or a sentence, which is too short to tell its language: all are read as English.
    pub fn of_text(text: &str) -> Self {
        let expected = text.len() / 5;
        let mut words =
            Self { spans: Vec::with_capacity(expected), terms: Vec::with_capacity(expected), ..Self::default() };
        words.scan(text, 0);
        words.body = words.len();
        words
    }

    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn spans(&self) -> &[ByteSpan] {
        &self.spans
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The terms with every word read as English, so that a word has the same one wherever it stands.
    fn plain_terms(&self) -> &[Term] {
        if self.foreign.is_empty() { &self.terms } else { &self.plain_terms }
    }

    /// The roots of the plain terms without their accents, so that a search for "cafe" finds "café".
    pub fn bare_roots(&self) -> Vec<u32> {
        let mut roots: Vec<u32> = self.plain_terms().iter().map(|term| term.root).collect();
        self.accented.iter().for_each(|(word, bare)| roots[*word] = bare.root);
        roots
    }

    /// The language in the middle of `words`, if it could be told.
    pub fn language_of(&self, words: &Range<usize>) -> Option<Lang> {
        let middle = words.start.midpoint(words.end);
        let next = self.foreign.get(self.foreign.partition_point(|foreign| foreign.words.end <= middle));
        next.filter(|foreign| foreign.words.contains(&middle)).map_or(Some(Lang::Eng), |foreign| foreign.lang)
    }

    /// Each language and the number of its words, most first.
    pub fn languages(&self) -> Vec<(Option<Lang>, usize)> {
        let mut counts = vec![(Some(Lang::Eng), self.len())];
        for Foreign { words, lang } in &self.foreign {
            counts[0].1 -= words.len();
            match counts.iter_mut().find(|(known, _)| known == lang) {
                Some((_, count)) => *count += words.len(),
                None => counts.push((*lang, words.len())),
            }
        }
        counts.retain(|(_, count)| *count > 0);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }

    /// How many words come before those of the page furniture.
    pub fn body_len(&self) -> usize {
        self.body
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

    /// The English words that are disguised with accents.
    pub fn with_added_accents(&self) -> Vec<ByteSpan> {
        self.with_added_accents.clone()
    }

    /// The places that are stored backwards and shown forwards.
    pub fn reversed(&self) -> Vec<ByteSpan> {
        self.respelt.iter().filter(|(how, ..)| *how == Disguise::Reversal).map(|&(_, span, _)| span).collect()
    }

    /// The places with spaces between letters, or none between words.
    pub fn respaced(&self) -> Vec<ByteSpan> {
        let places = self.respelt.iter().filter(|(how, ..)| *how == Disguise::Spacing);
        let is_disguise = places.clone().map(|(.., words)| words).sum::<usize>() >= FEWEST_RESPACED;
        places.filter(|_| is_disguise).map(|&(_, span, _)| span).collect()
    }

    fn undo_disguises(&mut self, text: &str, hidden: &[Hidden]) {
        let respellings = disguises::respellings(Stored { text, spans: &self.spans, terms: &self.terms }, hidden);
        if !respellings.is_empty() {
            self.respell(&respellings);
        }
        let stored = Stored { text, spans: &self.spans, terms: &self.terms };
        for (word, bare) in disguises::added_accents(stored, &self.accented) {
            self.terms[word] = bare;
            self.with_added_accents.push(self.spans[word]);
        }
    }

    fn respell(&mut self, respellings: &[Respelling]) {
        let (spans, terms) = (std::mem::take(&mut self.spans), std::mem::take(&mut self.terms));
        let (mut moved, mut respellings, mut word) = (vec![None; spans.len()], respellings.iter().peekable(), 0);
        while word < spans.len() {
            let Some(respelling) = respellings.next_if(|next| next.words.start == word) else {
                moved[word] = Some(self.len());
                self.push(spans[word].start as usize, spans[word].end as usize, terms[word]);
                word += 1;
                continue;
            };
            let shown = Self::of_text(&respelling.text);
            let place = ByteSpan { start: spans[word].start, end: spans[respelling.words.end - 1].end };
            self.respelt.push((respelling.disguise, place, shown.len()));
            self.spans.extend(shown.spans.iter().map(|&span| respelling.origin(span)));
            self.terms.extend(shown.terms);
            word = respelling.words.end;
        }
        self.body = self.len();
        self.look_alikes.retain_mut(|(word, _)| moved[*word].map(|now| *word = now).is_some());
        self.accented.retain_mut(|(word, _)| moved[*word].map(|now| *word = now).is_some());
    }

    fn push(&mut self, start: usize, end: usize, term: Term) {
        self.spans.push(ByteSpan::new(start, end));
        self.terms.push(term);
    }

    /// Plain words are first found and then looked up, some at a time, so that the look-ups wait for memory together.
    fn scan(&mut self, text: &str, mut at: usize) {
        let (vocabulary, mut plain) = (Vocabulary::shared(), Vec::with_capacity(PLAIN_AT_ONCE));
        while at < text.len() {
            at = find_plain(text.as_bytes(), at, &mut plain);
            let full = plain.len() == PLAIN_AT_ONCE;
            vocabulary.touch(plain.iter().map(|&(_, spelling)| spelling));
            for (span, spelling) in plain.drain(..) {
                match vocabulary.get(spelling) {
                    Some(term) => self.push(span.start, span.end, term),
                    None => _ = self.scan_unusual(text, span.start),
                }
            }
            if !full {
                at = self.scan_unusual(text, at);
            }
        }
    }

    /// Reads invisible characters as spaces, if they stand between English words.
    fn push_pieces(&mut self, text: &str, word: Range<usize>) -> bool {
        let pieces = text[word.clone()].split(|c| role(c) == Role::Invisible).filter(|piece| !piece.is_empty());
        let known = pieces.clone().filter(|piece| piece.len() > 1 && Entry::find(&fold(piece).0).is_some());
        let (known, all) = (known.count(), pieces.count());
        // Two pieces are as likely one rare word, such as "re" and "entering".
        if known < 3 || 3 * known < 2 * all {
            return false;
        }
        let mut at = word.start;
        for piece in text[word.clone()].split_inclusive(|c| role(c) == Role::Invisible) {
            self.scan(&text[..at + piece.len()], at);
            at += piece.len();
        }
        self.with_invisibles.push(ByteSpan::new(word.start, word.end));
        true
    }

    /// Reads whatever starts at `start` and is not a known word in plain ASCII, and returns where it ends.
    #[inline(never)]
    fn scan_unusual(&mut self, text: &str, start: usize) -> usize {
        let Some(first) = text[start..].chars().next() else { return text.len() };
        if !matches!(role(first), Role::Letter | Role::Ideograph) {
            return start + first.len_utf8();
        }
        let (mut end, apostrophe) = word_end(text, start);
        let written = &text[start..end];
        if !written.is_ascii() && written.contains(is_unspaced) {
            for word in unspaced::words(written) {
                self.push(start + word.start, start + word.end, Reading::of(&written[word], None).term);
            }
            return end;
        }
        let mut reading = Reading::of(written, apostrophe.map(|at| at - start));
        if !reading.term.is_known() && reading.broken_by.is_some() && self.push_pieces(text, start..end) {
            return end;
        }
        if reading.broken_by.is_some() && is_formula(written, &reading) {
            let mut at = start;
            for piece in written.split_inclusive(is_operator) {
                self.scan(&text[..at + piece.len()], at);
                at += piece.len();
            }
            return end;
        }
        self.accented.extend(reading.bare.map(|bare| (self.terms.len(), bare)));
        self.look_alikes.extend(reading.look_alike.map(|how| (self.terms.len(), how)));
        match reading.broken_by {
            Some(Break::SoftHyphens) => self.with_soft_hyphens.push(ByteSpan::new(start, end)),
            Some(Break::Invisibles) => self.with_invisibles.push(ByteSpan::new(start, end)),
            None => {}
        }
        if let Some((middle, second)) = reading.second {
            self.push(start, start + middle, reading.term);
            self.push(start + middle, end, second);
            return end;
        }
        if let Some((whole, whole_end)) = rejoined(text, start, end) {
            (reading, end) = (Reading::of(&whole, None), whole_end);
            self.accented.pop_if(|(word, _)| *word == self.terms.len());
        }
        self.push(start, end, reading.term);
        end
    }
}

/// Whether the invisible characters in a word are an equation's operators, and so part two symbols.
fn is_formula(written: &str, reading: &Reading) -> bool {
    let is_word = reading.term.is_known() && reading.look_alike.is_none();
    written
        .split_once(is_operator)
        .is_some_and(|(head, _)| is_function_name(head) || !is_word || head.len() == 1 && written.chars().count() == 3)
}

/// Gathers words of ASCII letters from `at`, and returns where the first other word starts, unless `found` fills before.
fn find_plain(bytes: &[u8], mut at: usize, found: &mut Vec<(Range<usize>, Spelling)>) -> usize {
    while let Some(byte) = bytes.get(at).filter(|_| found.len() < PLAIN_AT_ONCE) {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
            at += 1;
            continue;
        }
        let (spelling, length) = Spelling::leading(&bytes[at..]);
        let end = at + length;
        if length == 0 || !ends_plainly(&bytes[end..]) {
            break;
        }
        found.push((at..end, spelling));
        at = end + usize::from(bytes.get(end).is_some_and(u8::is_ascii));
    }
    at
}

/// Whether the bytes after some letters surely end the word.
#[inline]
fn ends_plainly(after: &[u8]) -> bool {
    const SEPARATORS: [bool; 256] = byte_set(b" ,.\n\r;:\"?!()[]\t_*/");
    after.first().is_none_or(|&byte| SEPARATORS[usize::from(byte)])
        || match after {
            [b'-', next, ..] => !matches!(next, b'\n' | b'\r'),
            // Dashes and curly double quotation marks.
            [0xe2, 0x80, 0x93 | 0x94 | 0x9c | 0x9d, ..] => true,
            _ => false,
        }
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
fn rejoined(text: &str, start: usize, end: usize) -> Option<(String, usize)> {
    let after = text[end..].strip_prefix(['-', '\u{2010}', SOFT_HYPHEN])?;
    let next_line = after.strip_prefix("\r\n").or_else(|| after.strip_prefix('\n'))?.trim_start_matches(' ');
    let tail = &next_line[..next_line.bytes().take_while(u8::is_ascii_lowercase).count()];
    let head = fold(&text[start..end]).0;
    let whole = format!("{head}{tail}");
    let rarity = |word: &str| Entry::find(word).map_or(u8::MAX, Entry::rarity);
    (!tail.is_empty() && rarity(&whole) < rarity(&head).max(rarity(tail)))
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
