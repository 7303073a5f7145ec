//! Finds the paragraphs that are not English, and reads their words again in their own language.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use whatlang::Lang;

use super::chars::{Role, is_optional, role};
use super::neighbours::{Language, Row};
use super::term::Term;
use crate::model::ByteSpan;

/// A shorter paragraph, such as a heading, is judged together with the next.
const FEWEST_WORDS: usize = 12;
/// A longer one is cut at the next full stop, for texts that have lost their line breaks.
const MOST_WORDS: usize = 200;
/// The Romance languages share "a", "no", "in" and "as" with English, whose prose is half function words.
const MOST_ENGLISH_FUNCTION_WORDS: f32 = 0.3;
/// The share of words that are neither names, numbers nor English, from which a paragraph may be foreign.
const FEWEST_STRANGE_WORDS: f32 = 0.12;
/// Within an English paragraph, a sentence or a quotation is foreign from this many words and this share of such.
const FEWEST_WORDS_AMID: usize = 8;
const FEWEST_STRANGE_WORDS_AMID: f32 = 0.25;
/// A paragraph goes on in the language of the one before it if that table has this share of its words.
const SURELY_FITS: f32 = 0.93;
/// A detected language is believed if its table has this share. The detector names one for any letters.
const FITS: f32 = 0.7;
/// The detector is slow, and no surer after this many bytes.
const DETECTED_BYTES: usize = 600;
/// Stemming is slow, and words come again. This many take about 2 MB a thread.
const REMEMBERED: usize = 50_000;

thread_local! {
    static RECENT: RefCell<HashMap<(Language, u64), Term>> = RefCell::default();
}

/// Words that are not English.
#[derive(Clone)]
pub struct Foreign {
    pub words: Range<usize>,
    /// Nothing if it could not be told.
    pub lang: Option<Lang>,
}

/// A text's words, read as if they were English.
pub struct Plain<'a> {
    pub text: &'a str,
    pub spans: &'a [ByteSpan],
    pub terms: &'a [Term],
}

impl Plain<'_> {
    /// The foreign paragraphs in order, and all the terms with theirs read again. Nothing for an English text.
    pub fn read_foreign(&self) -> Option<(Vec<Foreign>, Vec<Term>)> {
        let stretches = (0..self.terms.len()).step_by(FEWEST_WORDS);
        let mut stretches = stretches.map(|start| start..self.terms.len().min(start + 2 * FEWEST_WORDS));
        // A foreign quotation shares its stretch with English function words.
        stretches.find(|words| self.shares(words).1 >= FEWEST_STRANGE_WORDS)?;
        let (mut found, mut terms) = (Vec::<Foreign>::new(), self.terms.to_vec());
        let parts = self.paragraphs().into_iter().flat_map(|paragraph| self.parts(paragraph));
        for words in parts.filter(|words| self.may_be_foreign(words)) {
            if let Some((lang, read)) = self.read(&words, found.last().and_then(|before| before.lang)) {
                terms[words.clone()].copy_from_slice(&read);
                found.push(Foreign { words, lang });
            }
        }
        (!found.is_empty()).then_some((found, terms))
    }

    fn written(&self, word: usize) -> &str {
        self.spans[word].of(self.text)
    }

    fn is_name_or_number(&self, word: usize) -> bool {
        let mut letters = self.written(word).chars();
        let first = letters.next().unwrap_or_default();
        first.is_numeric() || (first.is_uppercase() && letters.any(char::is_lowercase))
    }

    /// The shares of English function words, and of words that are neither names, numbers nor English.
    fn shares(&self, words: &Range<usize>) -> (f32, f32) {
        let function = self.terms[words.clone()].iter().filter(|term| !term.content);
        let strange = words.clone().filter(|&word| !self.terms[word].is_known() && !self.is_name_or_number(word));
        (function.count() as f32 / words.len() as f32, strange.count() as f32 / words.len() as f32)
    }

    fn may_be_foreign(&self, words: &Range<usize>) -> bool {
        let (function, strange) = self.shares(words);
        words.len() >= FEWEST_WORDS / 2 && function < MOST_ENGLISH_FUNCTION_WORDS && strange >= FEWEST_STRANGE_WORDS
    }

    fn gap_before(&self, word: usize) -> Option<&str> {
        self.text.get(self.spans[word - 1].end as usize..self.spans[word].start as usize)
    }

    /// A paragraph, cut where clearly English sentences give way to clearly foreign ones, and back.
    fn parts(&self, paragraph: Range<usize>) -> Vec<Range<usize>> {
        const BORDERS: [char; 10] = ['.', '!', '?', ':', '"', '“', '”', '„', '«', '»'];
        let ends = (paragraph.start + 1..paragraph.end)
            .filter(|&word| self.gap_before(word).is_none_or(|gap| gap.contains(BORDERS)));
        let (mut parts, mut start, mut was_foreign) = (vec![paragraph.clone()], paragraph.start, None);
        for end in ends.chain([paragraph.end]) {
            let sentence = std::mem::replace(&mut start, end)..end;
            let (function, strange) = self.shares(&sentence);
            let is_foreign = function < MOST_ENGLISH_FUNCTION_WORDS && strange >= FEWEST_STRANGE_WORDS_AMID;
            let is_english = function >= MOST_ENGLISH_FUNCTION_WORDS && strange < FEWEST_STRANGE_WORDS;
            if sentence.len() >= FEWEST_WORDS_AMID
                && (is_foreign || is_english)
                && was_foreign.replace(is_foreign) == Some(!is_foreign)
                && let Some(last) = parts.pop()
            {
                parts.extend([last.start..sentence.start, sentence.start..last.end]);
            }
        }
        parts
    }

    fn paragraphs(&self) -> Vec<Range<usize>> {
        let (mut found, mut start) = (Vec::new(), 0);
        for word in 1..self.spans.len().saturating_sub(FEWEST_WORDS - 1) {
            let gap = self.gap_before(word);
            let breaks = gap.map_or(2, |gap| gap.matches('\n').count());
            let stops = gap.is_some_and(|gap| gap.contains(['.', '!', '?', ':']));
            if word - start >= FEWEST_WORDS && (breaks > 1 || (stops && (breaks > 0 || word - start >= MOST_WORDS))) {
                found.push(std::mem::replace(&mut start, word)..word);
            }
        }
        found.push(start..self.spans.len());
        found
    }

    /// The language of a paragraph and its terms in that language, unless it is English after all.
    fn read(&self, words: &Range<usize>, before: Option<Lang>) -> Option<(Option<Lang>, Vec<Term>)> {
        let tried = |lang: Option<Lang>, least: f32| {
            let terms = self.in_language(words, Language::of(lang?)?);
            let judged =
                words.clone().zip(&terms).filter(|(word, term)| term.content && !self.is_name_or_number(*word));
            let judged: Vec<bool> = judged.map(|(_, term)| term.row != Row::NONE).collect();
            let fits = judged.iter().filter(|&&known| known).count() as f32 >= least * judged.len() as f32;
            fits.then_some((lang, terms))
        };
        tried(before, SURELY_FITS).or_else(|| {
            let text = &self.text[self.spans[words.start].start as usize..];
            let length = self.spans[words.end - 1].end.saturating_sub(self.spans[words.start].start) as usize;
            let detected = whatlang::detect(&text[..text.floor_char_boundary(length.min(DETECTED_BYTES))]);
            let lang = detected.as_ref().map(whatlang::Info::lang);
            let sure = lang.filter(|_| detected.is_some_and(|info| info.is_reliable()));
            if lang == Some(Lang::Eng) && (sure.is_some() || self.is_mostly_english(words)) {
                return None;
            }
            let untabled = sure.filter(|&lang| Language::of(lang).is_none());
            let doubtful = || tried(before.filter(|_| untabled.is_none()), FITS);
            tried(lang.filter(|&lang| lang != Lang::Eng), FITS).or_else(doubtful).or_else(|| {
                (untabled.is_some() || !self.is_mostly_english(words))
                    .then(|| (untabled, self.in_language(words, Language::OTHER)))
            })
        })
    }

    /// Notes, tables and formulas have few function words and some strange ones.
    fn is_mostly_english(&self, words: &Range<usize>) -> bool {
        let familiar = words.clone().filter(|&word| self.terms[word].is_known() || self.is_name_or_number(word));
        familiar.count() as f32 >= FITS * words.len() as f32
    }

    fn in_language(&self, words: &Range<usize>, language: Language) -> Vec<Term> {
        RECENT.with_borrow_mut(|recent| {
            if recent.len() >= REMEMBERED {
                recent.clear();
            }
            let read = |word: usize| {
                let (plain, written) = (self.terms[word], self.written(word));
                let key = (language, xxhash_rust::xxh3::xxh3_64(written.as_bytes()) ^ u64::from(plain.word));
                *recent.entry(key).or_insert_with(|| plain.in_language(language, || spelling(written)))
            };
            words.clone().map(read).collect()
        })
    }
}

/// The word in lower case, without an article that is joined to it as in "l'homme".
fn spelling(written: &str) -> String {
    let word = written.rsplit(|c| role(c) == Role::Apostrophe).next().unwrap_or(written);
    word.chars()
        .filter(|&c| role(c) != Role::Invisible && !is_optional(c))
        .nfkc()
        .flat_map(char::to_lowercase)
        .collect()
}
