//! Finds the letters of an extracted text among those of its file.
//!
//! A reader joins lines, drops hyphens, and moves notes, text boxes and columns. So only letters and digits are
//! compared, and the search follows the file for as long as the two agree, and looks afresh where they part.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// This many letters in a row tell one place from most others.
const KEY: usize = 12;
/// Of the places that have the same key, this many after the current one are tried, and as many from the start.
const TRIED: usize = 32;
/// The one that agrees for longest wins, up to this many letters.
const COMPARED: usize = 2000;
/// Between two letters that were found, this many other characters of the file are spaces and punctuation.
const WIDEST_GAP: usize = 8;

/// Letters in lower case and without accents, each with the place of the character that it came from.
struct Letters {
    letters: Vec<char>,
    places: Vec<usize>,
}

impl Letters {
    fn of(characters: &[char]) -> Self {
        let plain = characters.iter().enumerate().flat_map(|(place, c)| {
            let parts = c.nfkd().filter(|part| part.is_alphanumeric() && !is_combining_mark(*part));
            parts.flat_map(char::to_lowercase).map(move |letter| (letter, place))
        });
        let (letters, places) = plain.unzip();
        Self { letters, places }
    }
}

/// For each letter of a text, its place in the text and, if it was found, in the file.
pub struct Located<'a> {
    file: &'a [char],
    letters: Vec<(usize, Option<usize>)>,
}

impl<'a> Located<'a> {
    pub fn new(text: &str, file: &'a [char]) -> Self {
        let text = Vec::from_iter(text.chars());
        let (ours, theirs) = (Letters::of(&text), Letters::of(file));
        let found = follow(&text, &ours, &theirs.letters).into_iter().map(|at| Some(theirs.places[at?]));
        Self { file, letters: ours.places.iter().copied().zip(found).collect() }
    }

    /// The runs of the file's characters that a stretch of the text was read from, in the order of the text.
    /// None if most of it is not in the file.
    pub fn runs(&self, stretch: &Range<usize>) -> Option<Vec<Range<usize>>> {
        let [start, end] =
            [stretch.start, stretch.end].map(|at| self.letters.partition_point(|(place, _)| *place < at));
        let found = self.letters.get(start..end)?.iter().filter_map(|(_, at)| *at);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for at in found.clone() {
            let is_gap = |gap: &[char]| gap.len() <= WIDEST_GAP && !gap.iter().any(|c| c.is_alphanumeric());
            match runs.last_mut() {
                Some(last) if last.end == at + 1 || self.file.get(last.end..at).is_some_and(is_gap) => {
                    last.end = at + 1
                }
                _ => runs.push(at..at + 1),
            }
        }
        (2 * found.count() >= end - start).then_some(runs)
    }
}

fn follow(text: &[char], ours: &Letters, theirs: &[char]) -> Vec<Option<usize>> {
    let key = |letters: &[char]| FixedState::default().hash_one(letters);
    let mut index = Vec::from_iter(theirs.windows(KEY).map(key).zip(0usize..));
    index.sort_unstable();
    let (mut found, mut used) = (vec![None; ours.letters.len()], vec![false; theirs.len()]);
    let (mut at, mut next) = (0, 0);
    while at < found.len() {
        let gap = |letter: usize| text.get(ours.places[letter - 1] + 1..ours.places[letter]).unwrap_or_default();
        let until = |ends: &dyn Fn(&[char]) -> bool| {
            (at + 1..found.len()).take(KEY - 1).take_while(|&letter| !ends(gap(letter))).count() + 1
        };
        let (word, line) = (until(&|gap| !gap.is_empty()), until(&|gap| gap.contains(&'\n')));
        let agreeing = |from: usize, most: usize| {
            let pairs = (at..ours.letters.len()).zip(from..theirs.len()).take(most);
            pairs.take_while(|&(here, there)| ours.letters[here] == theirs[there] && !used[there]).count()
        };
        let elsewhere = || {
            let wanted = key(ours.letters.get(at..at + KEY)?);
            let from = |place: usize| {
                let rest = index[index.partition_point(|entry| *entry < (wanted, place))..].iter();
                rest.take(TRIED).take_while(|(key, _)| *key == wanted).map(|(_, place)| *place)
            };
            let tried = from(next).chain(from(0)).map(|place| (agreeing(place, COMPARED), place));
            tried
                .filter(|(length, _)| *length >= KEY)
                .min_by_key(|(length, _)| COMPARED - length)
                .map(|(_, place)| place)
        };
        let goes_on = |letters: usize| (agreeing(next, letters) == letters).then_some(next);
        if let Some(place) = goes_on(line).or_else(elsewhere).or_else(|| goes_on(word)) {
            // The words just before a new place were too close to the jump to be looked up.
            let before = (0..at).rev().zip((0..place).rev());
            let missed = before
                .take_while(|&(here, there)| {
                    found[here].is_none() && !used[there] && ours.letters[here] == theirs[there]
                })
                .count();
            for (here, there) in (at - missed..at + word).zip(place - missed..) {
                (found[here], used[there]) = (Some(there), true);
            }
            next = place + word;
        }
        at += word;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_found_wherever_the_file_has_it() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..100 {
            let word =
                |random: &mut fastrand::Rng| String::from_iter((0..random.usize(4..9)).map(|_| random.lowercase()));
            let mut lines =
                Vec::from_iter((0..12).map(|_| Vec::from_iter((0..6).map(|_| word(&mut random))).join(" ")));
            let text = lines.join("\n");
            random.shuffle(&mut lines);
            let file = Vec::from_iter(lines.join(" 7 ").chars());
            let (located, mut start) = (Located::new(&text, &file), 0);
            for line in text.lines() {
                let runs = located.runs(&(start..start + line.len())).unwrap();
                assert_eq!(Vec::from_iter(runs.into_iter().map(|run| String::from_iter(&file[run]))), [line]);
                start += line.len() + 1;
            }
        }
    }
}
