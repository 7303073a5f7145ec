//! What the matcher knows about one normalised word.

use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use super::lexicon::{Entry, Sense};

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

/// Hashes are the same on every run and machine, because the index stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// The hash of the normalised word.
    pub word: u32,
    /// The hash of its Snowball stem.
    pub stem: u32,
    /// The hash of the stem of its base form: "went" and "goes" have one root.
    pub root: u32,
    entry: Option<Entry>,
    rarity: u8,
    /// False for function words and lone letters.
    pub content: bool,
}

impl Term {
    pub(super) fn new(word: &str) -> Self {
        let hash = |text: &str| xxh3_64(text.as_bytes()) as u32;
        let stemmer = Stemmer::create(Algorithm::English);
        let english = word.is_ascii() && word.len() <= LONGEST_STEMMED;
        let entry = english.then(|| Entry::find(word)).flatten();
        let stem = if english { stemmer.stem(word) } else { word.into() };
        // "thoughts" must follow "thought" to "think".
        let base = entry.and_then(|entry| entry.base_form().or_else(|| Entry::find(&stem)?.base_form()));
        let lone_letter = word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic();
        Self {
            word: hash(word),
            stem: hash(&stem),
            root: base.map_or_else(|| hash(&stem), |base| hash(&stemmer.stem(base))),
            entry,
            rarity: entry.map_or_else(|| guess_rarity(word), Entry::rarity),
            content: !lone_letter && !is_function_word(word),
        }
    }

    /// -ln(p), where p is the share of running English words that have this stem.
    pub fn rarity(&self) -> f32 {
        f32::from(self.rarity) / 10.0
    }

    pub fn is_known(&self) -> bool {
        self.entry.is_some()
    }

    /// Its WordNet senses, commonest first.
    pub fn senses(&self) -> impl Iterator<Item = Sense> + use<> {
        self.entry.into_iter().flat_map(Entry::senses)
    }
}

pub(super) fn is_function_word(lower_case: &str) -> bool {
    FUNCTION_SET.contains(lower_case)
}

/// For numbers, names and other languages: short strings are the common ones everywhere.
fn guess_rarity(word: &str) -> u8 {
    let length = word.chars().count().min(8) as u8;
    if word.bytes().all(|byte| byte.is_ascii_digit()) { 50 + 10 * length.min(4) } else { 40 + 10 * length }
}
