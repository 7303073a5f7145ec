//! Tells accents that were added to English words from those of other languages and of loan words.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Stored;
use crate::text::Term;
use crate::text::chars::is_latin;
use crate::text::vocabulary::Vocabulary;

/// Accented words further apart than this are judged apart.
const REACH: usize = 12;
/// So many are judged together, so that a foreign paragraph does not excuse the one next to it.
const JUDGED_AT_ONCE: usize = 24;
/// A disguise puts accents on at least this many ordinary words.
const FEWEST_TELLING: usize = 3;
/// One word in 100,000. Rarer entries of the English table include many French and Spanish words.
const ORDINARY_RARITY: u8 = 115;
/// Vietnamese syllables spell many short English words, and hardly any of this length.
const TELLING_LETTERS: usize = 5;
/// Without its accents, English has at least these shares of known words and of function words.
const KNOWN_SHARE: f32 = 0.85;
const FUNCTION_SHARE: f32 = 0.25;
const LOAN_WORDS: &str = "attache cafe cliche cooperate coordinate creme debris debut decor detente elite entree \
    expose facade fiance hotel melee naive premiere protege reelect regime resume role";

/// A Latin word in lower case, without its accents. Nothing if it has none.
pub fn without_accents(word: &str) -> Option<String> {
    if word.is_ascii() || !word.starts_with(is_latin) {
        return None;
    }
    let plain = |c| match c {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        'ŧ' => 't',
        'ı' => 'i',
        _ => c,
    };
    Some(word.nfd().filter(|&c| !is_combining_mark(c)).map(plain).collect()).filter(|bare| bare != word)
}

/// Those of the `accented` words, each with its bare term, whose accents are a disguise.
pub fn added_accents(stored: Stored, accented: &[(usize, Term)]) -> Vec<(usize, Term)> {
    let accented = &accented[..accented.partition_point(|(word, _)| *word < stored.spans.len())];
    let near = accented.chunk_by(|a, b| b.0 - a.0 <= REACH);
    let groups = near.flat_map(|near| near.chunks(near.len().div_ceil(near.len().div_ceil(JUDGED_AT_ONCE))));
    groups.filter(|group| is_disguised(stored, group)).flatten().copied().collect()
}

fn is_disguised(Stored { text, spans, terms }: Stored, group: &[(usize, Term)]) -> bool {
    let [(first, _), .., (last, _)] = *group else { return false };
    let letters = |word: usize| spans[word].of(text).chars().filter(|&c| !is_combining_mark(c));
    let read = |word: usize| group.binary_search_by_key(&word, |(at, _)| *at).map_or(terms[word], |at| group[at].1);
    let share = |holds: &dyn Fn(usize) -> bool| {
        (first..=last).filter(|&word| holds(word)).count() as f32 / (last + 1 - first) as f32
    };
    let is_name = |word: usize| letters(word).next().is_some_and(|c| !c.is_lowercase());
    let is_telling = |&&(word, bare): &&(usize, Term)| {
        bare.is_known()
            && bare.tenths() <= ORDINARY_RARITY
            && !is_name(word)
            && letters(word).count() >= TELLING_LETTERS
            && LOAN_WORDS.split(' ').all(|loan| Vocabulary::shared().term(loan).root != bare.root)
    };
    share(&|word| !read(word).content && letters(word).nth(1).is_some()) >= FUNCTION_SHARE
        && share(&|word| read(word).is_known() || is_name(word)) >= KNOWN_SHARE
        && group.iter().filter(is_telling).count() >= FEWEST_TELLING.max(group.len() / 6)
}
