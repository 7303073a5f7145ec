//! Cuts a citation or a reference into words with their punctuation, and says what each word can be.

use crate::model::time::MONTHS;

const PARTICLES: [&str; 16] =
    ["van", "von", "de", "der", "den", "del", "della", "di", "da", "dos", "du", "la", "le", "el", "ter", "bin"];
/// The small words in the name of a group, or between the names of people.
const JOINERS: [&str; 12] = ["and", "&", "of", "for", "the", "on", "in", "und", "et", "al", "y", "u.a"];
pub const QUOTES: [char; 9] = ['"', '“', '”', '„', '‘', '’', '\'', '«', '»'];

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// The punctuation before the word, the word, and the punctuation after it.
    pub before: &'a str,
    pub word: &'a str,
    pub after: &'a str,
    /// The byte at which `before` starts.
    pub start: usize,
}

/// When a work appeared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Date {
    Year(u16),
    /// "n.d.", "in press" and the like.
    Undated,
}

impl Date {
    pub fn year(self) -> Option<u16> {
        if let Self::Year(year) = self { Some(year) } else { None }
    }
}

/// Words end at white space, after a comma or semicolon and before a bracket, so that a missing space does no harm.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut found, mut at) = (Vec::<Token>::new(), 0);
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '&' | '§');
    for chunk in text.split_inclusive(char::is_whitespace) {
        let (mut rest, mut start) = (chunk.trim_end(), at);
        at += chunk.len();
        let is_address = rest.contains('/');
        while !rest.is_empty() {
            let first = rest.find(is_part).unwrap_or(rest.len());
            let cut = rest[first..].find([',', ';', '(']).map(|at| first + at).filter(|_| !is_address);
            let cut = cut.map(|at| at + usize::from(!rest[at..].starts_with('(')));
            let piece = &rest[..cut.filter(|&at| rest[at..].contains(is_part)).unwrap_or(rest.len())];
            let word = piece[first..].trim_end_matches(|c| !is_part(c));
            found.push(Token { before: &piece[..first], word, after: &piece[first + word.len()..], start });
            (rest, start) = (&rest[piece.len()..], start + piece.len());
        }
    }
    found
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.before.len() + self.word.len() + self.after.len()
    }

    /// Whether it is one of these words, which are in lower case.
    pub fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.word))
    }

    pub fn is_lower(&self) -> bool {
        self.word.starts_with(char::is_lowercase)
    }

    /// A word with a capital that is no initial. "d'Arcy" and "al-Amin" have theirs inside.
    pub fn is_name(&self) -> bool {
        let has_capital = self.word.split(['\'', '’', '-']).take(2).any(|part| part.starts_with(char::is_uppercase));
        has_capital && !self.is_initials() && !self.word.contains(|c: char| c.is_ascii_digit() || c == '/')
    }

    /// "J", "J.Q" or "J.-P".
    pub fn is_initials(&self) -> bool {
        self.word.starts_with(char::is_uppercase)
            && self
                .word
                .split(['.', '-'])
                .all(|part| part.chars().nth(1).is_none() && !part.starts_with(char::is_numeric))
    }

    /// Initials as Vancouver writes them: "JQ".
    pub fn is_run_of_initials(&self) -> bool {
        (2..=3).contains(&self.word.len()) && self.word.bytes().all(|byte| byte.is_ascii_uppercase())
    }

    pub fn is_particle(&self) -> bool {
        PARTICLES.contains(&self.word) && self.after.is_empty()
    }

    pub fn is_joiner(&self) -> bool {
        JOINERS.contains(&self.word)
    }

    pub fn is_month(&self) -> bool {
        self.word.len() >= 3
            && MONTHS.iter().any(|month| month == &self.word || self.word.len() <= 4 && month.starts_with(self.word))
    }

    /// A page, a range of pages, or a place in a play such as "3.1.56-58".
    pub fn is_number(&self) -> bool {
        let number = self.word.trim_start_matches(['p', '.']).trim_end_matches('f');
        number.starts_with(|c: char| c.is_ascii_digit())
            && number.chars().all(|c| c.is_ascii_digit() || ".:-–—".contains(c))
    }

    pub fn is_address(&self) -> bool {
        ["http", "www.", "doi:", "doi.org", "10."].iter().any(|start| self.word.starts_with(start))
            && (self.word.contains('/') || self.word.starts_with("www.") || self.after.contains("//"))
    }

    /// "2019", "2019a", "2019:45" or "1867/1976".
    pub fn year(&self) -> Option<u16> {
        let (digits, rest) = self.word.split_at_checked(4)?;
        let is_alone = matches!(rest.as_bytes(), [] | [b'a'..=b'h'] | [b':' | b'/', ..]);
        digits.parse().ok().filter(|year| is_alone && (1450..2100).contains(year))
    }

    pub fn opens_bracket(&self) -> bool {
        self.before.contains(['(', '['])
    }

    pub fn opens_quotation(&self) -> bool {
        self.before.contains(QUOTES)
    }
}

/// The date at the start of `tokens`, and how many of them it takes.
pub fn date(tokens: &[Token]) -> Option<(Date, usize)> {
    let (first, second) = (tokens.first()?, tokens.get(1));
    let is_pair = |one, other| first.is(&[one]) && second.is_some_and(|second| second.is(&[other]));
    match first.year() {
        Some(year) => Some((Date::Year(year), 1)),
        None if first.is(&["n.d", "forthcoming", "undated", "o.j", "s.f"]) => Some((Date::Undated, 1)),
        None => (is_pair("no", "date") || is_pair("in", "press") || is_pair("n", "d")).then_some((Date::Undated, 2)),
    }
}
