//! What the matcher knows about one normalised word.

use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use super::lexicon::{Entry, Sense};
use super::neighbours::{Language, Row, Table};

/// Words that hold a sentence together and say nothing about its subject.
const FUNCTION_WORDS: &str = "a about above across after again against all almost along already also although always am \
    among an and another any anyone anything are around as at be because been before being below between both but by \
    can could did do does doing done down during each either else even ever every few for from further had has have \
    having he her here hers herself him himself his how however i if in indeed into is it its itself just least less \
    many may me might more most mr mrs much must my myself neither never no nor not now of off often on once one only \
    onto or other others our ours ourselves out over own per perhaps quite rather s same shall she should since so \
    some something still such t than that the thee their theirs them themselves then there therefore these they this \
    those thou though through thus thy to too toward towards under unless until up upon us very was we well were what \
    whatever when where whereas whether which while who whom whose why will with within without would yes yet you \
    your yours yourself";

static FUNCTION_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| FUNCTION_WORDS.split(' ').collect());

/// Longer strings are not words, and the stemmer is slow on them.
const LONGEST_STEMMED: usize = 40;

/// In other languages than English, a root commoner than this, one word in 1,200, is taken for a function word.
const FUNCTION_RARITY: u8 = 71;
/// In a language without a table common words look rare, so rarity beyond the commonest word's counts for this share.
const UNTABLED_SHARE: f32 = 0.55;
const COMMONEST_RARITY: u8 = 33;

/// Hashes are the same on every run and machine, because the index stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// The hash of the normalised word.
    pub word: u32,
    /// The hash of the stem of its base form: "went" and "goes" have one root.
    pub root: u32,
    entry: Option<Entry>,
    pub language: Language,
    /// The root's place in its language's table.
    pub row: Row,
    rarity: u8,
    /// False for function words and lone letters.
    pub content: bool,
}

impl Term {
    pub(super) fn new(word: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let english = word.is_ascii() && word.len() <= LONGEST_STEMMED;
        let entry = english.then(|| Entry::find(word)).flatten();
        let stem = if english { stemmer.stem(word) } else { word.into() };
        // "thoughts" must follow "thought" to "think".
        let base = entry.and_then(|entry| entry.base_form().or_else(|| Entry::find(&stem)?.base_form()));
        let lone_letter = word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic();
        let root = base.map_or_else(|| hash(&stem), |base| hash(&stemmer.stem(base)));
        Self {
            word: hash(word),
            language: Language::ENGLISH,
            root,
            row: Table::english().row(root),
            entry,
            rarity: entry.map_or_else(|| guess_rarity(word), Entry::rarity),
            content: !lone_letter && !is_function_word(word),
        }
    }

    /// The same word in a paragraph of another language. `spelling` gives it in lower case.
    pub(super) fn in_language(self, language: Language, spelling: impl FnOnce() -> String) -> Self {
        let foreign = Self { language, entry: None, row: Row::NONE, ..self };
        let Some(table) = language.table() else {
            let beyond = f32::from(self.rarity.saturating_sub(COMMONEST_RARITY));
            return Self { rarity: COMMONEST_RARITY + (UNTABLED_SHARE * beyond) as u8, ..foreign };
        };
        let word = spelling();
        let root = hash(&if word.len() <= 2 * LONGEST_STEMMED {
            Stemmer::create(table.stemmer).stem(&word)
        } else {
            word.as_str().into()
        });
        let lone_letter = word.chars().nth(1).is_none() && word.starts_with(char::is_alphabetic);
        match table.row(root) {
            // A name or a number keeps the root that it has in an English text.
            Row::NONE if word.is_ascii() => Self { content: !lone_letter, ..foreign },
            Row::NONE => Self { root, content: !lone_letter, rarity: guess_rarity(&word), ..foreign },
            row => {
                let rarity = table.rarity(row);
                Self { root, row, rarity, content: !lone_letter && rarity > FUNCTION_RARITY, ..foreign }
            }
        }
    }

    /// The English roots that it stands for, nearest first, each with its rarity: its own, or its translations.
    pub fn concepts(&self) -> impl Iterator<Item = (u32, f32)> + use<> {
        let (english, row) = (Table::english(), self.row);
        let list = self.language.neighbours_in(Language::ENGLISH).filter(|_| self.language != Language::ENGLISH);
        let mut rows = list.into_iter().flat_map(move |list| list.of(row)).peekable();
        let own = rows.peek().is_none().then_some((self.root, self.rarity()));
        rows.map(|row| (english.root(row), f32::from(english.rarity(row)) / 10.0)).chain(own)
    }

    /// -ln(p), where p is the share of its language's running words that have this stem.
    pub fn rarity(&self) -> f32 {
        f32::from(self.rarity) / 10.0
    }

    /// The rarity in tenths of a nat.
    pub fn tenths(&self) -> u8 {
        self.rarity
    }

    pub fn is_known(&self) -> bool {
        self.entry.is_some()
    }

    /// Its WordNet senses, commonest first.
    pub fn senses(&self) -> impl Iterator<Item = Sense> + use<> {
        self.entry.into_iter().flat_map(Entry::senses)
    }
}

pub fn same_words(a: &[Term], b: &[Term]) -> bool {
    a.iter().map(|term| term.word).eq(b.iter().map(|term| term.word))
}

fn hash(text: &str) -> u32 {
    xxh3_64(text.as_bytes()) as u32
}

pub fn is_function_word(lower_case: &str) -> bool {
    FUNCTION_SET.contains(lower_case)
}

/// For numbers, names and other languages: short strings are the common ones everywhere.
fn guess_rarity(word: &str) -> u8 {
    let length = word.chars().count().min(8) as u8;
    if word.bytes().all(|byte| byte.is_ascii_digit()) { 50 + 10 * length.min(4) } else { 40 + 10 * length }
}
