//! Tells when two texts name one work, in whatever style each cites it.

use foldhash::{HashMap, HashSet};

use super::key;
use crate::model::ByteSpan;
use crate::text::citations::{Bibliography, Work, plain};
use crate::text::is_function_word;

/// So many words of a title name a work with its first author, and so many without.
const WORDS_WITH_AUTHOR: usize = 3;
const WORDS_ALONE: usize = 4;
/// In running text, a year stands within this many words of its first author.
const YEAR_REACH: usize = 12;

/// The words that tell one title from another, as they are compared.
fn telling_words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c)).map(plain);
    words.filter(|word| !word.is_empty() && !is_function_word(word))
}

fn surname(work: &Work) -> Option<String> {
    work.authors.first()?.rsplit([' ', '-']).next().map(plain)
}

/// One style gives a subtitle, and another leaves it out.
fn main_title(work: &Work) -> Vec<String> {
    telling_words(work.title.split([':', '?', '—']).next().unwrap_or_default()).take(WORDS_WITH_AUTHOR).collect()
}

/// Two entries name one work if they share a key. A case or a law has none, since every honest answer cites the same.
pub fn keys(work: &Work) -> Vec<u32> {
    if work.is_law {
        return Vec::new();
    }
    let (main, whole) = (main_title(work), Vec::from_iter(telling_words(&work.title).take(WORDS_ALONE)));
    let mut keys = Vec::from_iter((!work.doi.is_empty()).then(|| key("doi", [&work.doi])));
    keys.extend((whole.len() == WORDS_ALONE).then(|| key("title", &whole)));
    if let (Some(author), Some(first)) = (surname(work), main.first()) {
        keys.push(key("author", std::iter::once(&author).chain(&main)));
        keys.extend(work.year.map(|year| key("year", [&author, &year.to_string(), first])));
    }
    keys
}

/// One of the distinct works that a text cites.
#[derive(Clone)]
pub struct Cited {
    /// Its first entry.
    pub span: ByteSpan,
    pub work: Work,
    pub keys: Vec<u32>,
    /// Its place in the order in which the text first cites its works, if that is known.
    pub turn: Option<usize>,
}

/// A text's distinct works, in the order of their entries.
#[derive(Clone, Default)]
pub struct Works {
    pub all: Vec<Cited>,
    by_key: HashMap<u32, usize>,
}

impl Works {
    pub fn of(bibliography: &Bibliography) -> Self {
        let cited = bibliography.cited();
        // A list in the order of the alphabet says nothing of the order of citing. Notes and numbered lists do.
        let names = Vec::from_iter(bibliography.works.iter().filter_map(|listed| surname(&listed.work)));
        let is_in_turn = 4 * names.array_windows().filter(|[a, b]| a > b).count() >= names.len();
        let turns: HashMap<usize, usize> = match is_in_turn && 2 * cited.len() < bibliography.works.len() {
            true => (0..bibliography.works.len()).zip(0..).collect(),
            false => cited.into_iter().zip(0..).collect(),
        };
        let mut works = Self::default();
        for (at, listed) in bibliography.works.iter().enumerate() {
            let (keys, turn) = (keys(&listed.work), turns.get(&at).copied());
            match works.find(&keys) {
                Some(known) => works.all[known].turn = works.all[known].turn.or(turn),
                None if keys.is_empty() => {}
                None => {
                    works.by_key.extend(keys.iter().map(|&key| (key, works.all.len())));
                    works.all.push(Cited { span: listed.span, work: listed.work.clone(), keys, turn });
                }
            }
        }
        works
    }

    /// The place in `all` of the work with one of these keys.
    pub fn find(&self, keys: &[u32]) -> Option<usize> {
        keys.iter().find_map(|key| self.by_key.get(key)).copied()
    }

    /// The places of the works that a text names anywhere, even in passing: by author and year, by title or by DOI.
    pub fn named_in(&self, text: &str) -> Vec<usize> {
        let words = Vec::from_iter(telling_words(text));
        let mut phrases: HashSet<&[String]> = HashSet::default();
        (1..=WORDS_WITH_AUTHOR).for_each(|length| phrases.extend(words.windows(length)));
        let mut dated: HashSet<(&str, u16)> = HashSet::default();
        for (at, word) in words.iter().enumerate() {
            if let Some(year) = word.get(..4).and_then(|digits| digits.parse().ok()) {
                dated.extend(words[at.saturating_sub(YEAR_REACH)..at].iter().map(|name| (name.as_str(), year)));
            }
        }
        let lower = text.to_lowercase();
        let dois: HashSet<&str> = lower
            .split_whitespace()
            .filter_map(|word| Some(word[word.find("10.")?..].trim_end_matches(|c: char| !c.is_alphanumeric())))
            .collect();
        let is_named = |work: &Work| {
            let (author, title) = (Vec::from_iter(surname(work)), main_title(work));
            let has_author = phrases.contains(&author[..]);
            has_author && work.year.is_some_and(|year| dated.contains(&(author[0].as_str(), year)))
                || phrases.contains(&title[..]) && (has_author || title.len() == WORDS_WITH_AUTHOR)
                || dois.contains(work.doi.as_str())
        };
        (0..self.all.len()).filter(|&at| is_named(&self.all[at].work)).collect()
    }
}
