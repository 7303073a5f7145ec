//! Finds the entry of a reference list that a citation names.
//!
//! A citation that names none is flagged, so a slip of one letter or one year still finds its entry.

use foldhash::HashMap;

use super::Listed;
use super::tokens::{Date, Token, tokens};
use crate::text::disguises::without_accents;
use crate::text::fold;
use crate::text::term::is_function_word;

/// In a shorter name, one other letter makes another name.
const MISSPELT_LETTERS: std::ops::RangeInclusive<usize> = 5..=20;
/// An older work is often cited by its first year, and listed by that of its reprint.
const CLASSIC_BEFORE: u16 = 1960;

/// A name as it is compared: in lower case, without accents or a possessive.
pub fn plain(name: &str) -> String {
    let name = ["'s", "’s"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let folded = fold(&name.replace(|c: char| !c.is_alphanumeric(), "")).0;
    without_accents(&folded).unwrap_or(folded)
}

/// The name, and its forms without one letter. Two names that differ by a slip have one of these in common.
fn slips(name: &str) -> impl Iterator<Item = String> {
    let gaps = name.char_indices().filter(|_| MISSPELT_LETTERS.contains(&name.len()));
    gaps.map(|(at, letter)| [&name[..at], &name[at + letter.len_utf8()..]].concat()).chain([name.to_owned()])
}

/// The year under which an entry stands, beside its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shelf {
    Any,
    Undated,
    Year(u16),
}

/// So many of one author's entries are tried for a citation with a wrong year.
const WORKS_TRIED: usize = 8;

pub struct Catalogue {
    shelves: HashMap<(String, Shelf), usize>,
    /// The entries of each first author, under each spelling.
    authors: HashMap<String, Vec<usize>>,
}

impl Catalogue {
    pub fn new(text: &str, works: &[Listed]) -> Self {
        let (mut shelves, mut by_author) = (HashMap::default(), HashMap::<String, Vec<usize>>::default());
        // A first author's entry comes before one that has the name elsewhere.
        for is_first in [true, false] {
            for (number, listed) in works.iter().enumerate() {
                let words = tokens(listed.span.of(text));
                let years = words
                    .iter()
                    .flat_map(|token| token.word.split(|c: char| !c.is_ascii_digit()))
                    .filter(|digits| digits.len() == 4)
                    .filter_map(|digits| digits.parse().ok());
                let undated = listed.work.year.is_none().then_some(Shelf::Undated);
                let own: Vec<Shelf> = years.take(6).map(Shelf::Year).chain(undated).chain([Shelf::Any]).collect();
                let authors = listed
                    .work
                    .authors
                    .iter()
                    .take(if is_first { 1 } else { 3 })
                    .flat_map(|name| name.split([' ', '-']).chain([&**name]));
                let mut names: Vec<String> = authors.flat_map(|name| slips(&plain(name)).collect::<Vec<_>>()).collect();
                if is_first {
                    names.sort_unstable();
                    names.dedup();
                    names.iter().for_each(|name| by_author.entry(name.clone()).or_default().push(number));
                } else {
                    // "London:" is where it was published.
                    let parts = words
                        .iter()
                        .enumerate()
                        .filter(|(at, token)| token.after != ":" || *at == 0 || !words[at - 1].after.contains('.'));
                    let parts = parts
                        .map(|(_, token)| token)
                        .flat_map(|token| token.word.split(['-', '.', '/']).chain([token.word]));
                    names.extend(parts.filter(|word| word.len() > 1).map(plain));
                    names.extend(acronyms(&words));
                }
                for (name, shelf) in names.iter().flat_map(|name| own.iter().map(move |shelf| (name, shelf))) {
                    shelves.entry((name.clone(), *shelf)).or_insert(number);
                }
            }
        }
        Self { shelves, authors: by_author }
    }

    /// The entries whose first author has one of these names.
    pub fn of_author(&self, names: &[&str]) -> impl Iterator<Item = usize> {
        let spellings = names.iter().flat_map(|name| Vec::from_iter(slips(&plain(name))));
        spellings.filter_map(|name| self.authors.get(&name)).flat_map(|works| works.iter().take(WORKS_TRIED)).copied()
    }

    pub fn find(&self, names: &[&str], date: Option<Date>) -> Option<usize> {
        let shelves = match date.and_then(Date::year) {
            Some(year @ CLASSIC_BEFORE..) => {
                vec![Shelf::Year(year), Shelf::Year(year - 1), Shelf::Year(year + 1), Shelf::Undated]
            }
            Some(year) => vec![Shelf::Year(year), Shelf::Any],
            None => vec![Shelf::Any],
        };
        let exact: Vec<String> = names
            .iter()
            .flat_map(|name| [*name].into_iter().chain(name.split('-')))
            .map(plain)
            .filter(|name| !is_function_word(name) || names.len() == 1)
            .collect();
        let spellings = exact.iter().cloned().chain(exact.iter().flat_map(|name| slips(name)));
        spellings
            .into_iter()
            .find_map(|name| shelves.iter().find_map(|&shelf| self.shelves.get(&(name.clone(), shelf)).copied()))
    }
}

/// "Centers for Disease Control and Prevention" may be cited as "CDC" or "CDCP".
fn acronyms(words: &[Token]) -> Vec<String> {
    let runs = words.split_inclusive(|token| {
        !token.after.is_empty() && !token.is_initials() || !token.is_name() && !token.is_joiner()
    });
    let of_run = |run: &[Token]| {
        let letters: Vec<char> = run
            .iter()
            .filter(|token| token.is_name() && token.word != "The")
            .filter_map(|token| token.word.chars().next())
            .take(8)
            .collect();
        (2..=letters.len()).map(move |length| plain(&letters[..length].iter().collect::<String>()))
    };
    runs.flat_map(of_run).collect()
}
