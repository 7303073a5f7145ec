//! Reads one entry of a reference list: whether it is one, where it ends, and which work it names.

use super::authors::{Authors, authors};
use super::signs::{imprints, names_law, prose_words};
use super::tokens::{Date, QUOTES, Token, date, tokens};
use crate::text::abbreviations::abbreviation;

/// Only so much of a paragraph can be an entry. A paper by forty authors takes about this many bytes.
const ENTRY_BYTES: usize = 1200;
/// Hardly any title has more lower-case words, and most paragraphs do.
const TITLE_WORDS: usize = 28;
/// With the title of the book that it stands in.
const ENTRY_LOWER_WORDS: usize = 42;
/// A title may be a whole sentence, with this many of the words that mark prose.
const SENTENCE_TITLE_PROSE: usize = 7;
const SCRAP_WORDS: usize = 20;
/// A part of an entry with this many lower-case words, after the publisher, is the writer's own sentence.
const ANNOTATION_WORDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Prose,
    /// Short, with no sign either way.
    Scrap,
    /// An entry, if it stands in a list.
    Likely,
    Entry,
}

/// What an entry names. A part that it does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Surnames, or the whole name of a group.
    pub authors: Vec<String>,
    pub year: Option<u16>,
    pub title: String,
    /// In lower case.
    pub doi: String,
    /// Its number in a numbered list.
    pub number: Option<u32>,
    /// A case or a law.
    pub is_law: bool,
}

pub struct Entry<'a> {
    text: &'a str,
    /// Without its number and its annotation.
    tokens: Vec<Token<'a>>,
    label: Option<Token<'a>>,
    authors: Authors<'a>,
    /// The date that follows the authors.
    date: Option<Date>,
    /// The first token of the title.
    title: usize,
    is_cut: bool,
}

impl<'a> Entry<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut entry = Self::with_annotation(text);
        let annotation = entry.annotation();
        entry.is_cut = annotation.is_none() && text.len() > ENTRY_BYTES;
        entry.tokens.truncate(annotation.unwrap_or(usize::MAX));
        entry
    }

    fn with_annotation(text: &'a str) -> Self {
        let mut tokens = tokens(&text[..text.floor_char_boundary(ENTRY_BYTES)]);
        let label = take_label(&mut tokens);
        let authors = authors(&tokens);
        // "(Ed.)" or a group's "[WHO]" may come before the date.
        let is_aside = |token: &Token| {
            token.opens_bracket() && token.after.contains([')', ']']) && token.word.starts_with(char::is_alphabetic)
                || token.is(&["ed", "eds", "editor", "editors"])
        };
        let mut title = authors.length;
        title += usize::from(title > 0 && date(&tokens[title..]).is_none() && tokens.get(title).is_some_and(is_aside));
        // "(29 June 2005)" has its year last.
        let day = tokens[title..].iter().take(2).take_while(|token| token.is_month() || token.word.len() <= 2).count();
        let day = if tokens.get(title).is_some_and(Token::opens_bracket) && date(&tokens[title..]).is_none() {
            day
        } else {
            0
        };
        let date = date(&tokens[title + day..])
            .filter(|(_, length)| tokens[title].opens_bracket() || !tokens[title + length - 1].after.is_empty());
        if let Some((_, length)) = date {
            let closing = tokens[title..].iter().take(6).position(|token| token.after.contains([')', ']']));
            title += closing.filter(|_| tokens[title].opens_bracket()).map_or(length, |last| last + 1);
        }
        Self { text, tokens, label, authors, date: date.map(|(date, _)| date), title, is_cut: false }
    }

    /// How many bytes it takes, without an annotation after it.
    pub fn length(&self) -> usize {
        self.tokens.last().or(self.label.as_ref()).map_or(0, Token::end)
    }

    pub fn is_numbered(&self) -> bool {
        self.label.is_some_and(|label| !label.word.is_empty())
    }

    /// A rule in place of the authors stands for those of the entry before.
    fn repeats_authors(&self) -> bool {
        self.label.is_some_and(|label| label.word.is_empty() && label.before.matches(['-', '—', '–', '_']).count() > 1)
    }

    /// Whether it starts as entries do, and no sentence does.
    pub fn opens(&self) -> bool {
        // "Similarly, Doe (2019) argues" has a verb where the title would be.
        let has_title = || {
            self.tokens
                .get(self.title)
                .is_none_or(|first| !first.is_lower() || self.tokens[self.title - 1].after.ends_with('.'))
        };
        match self.date {
            Some(_) => has_title() && (self.authors.length > 0 || self.tokens[0].opens_bracket()),
            None => self.authors.are_formal || self.repeats_authors(),
        }
    }

    pub fn opens_with(text: &'a str) -> bool {
        Self::with_annotation(text).opens()
    }

    /// Whether `next` has the next number. A wrapped line may start with a volume or a page.
    pub fn is_followed_by(&self, next: &Self) -> bool {
        let number = |entry: &Self| entry.label.and_then(|label| label.word.parse::<u32>().ok());
        number(self).is_none_or(|own| number(next).is_some_and(|next| next.wrapping_sub(own) <= 2))
    }

    /// Whether anything follows its title.
    pub fn goes_past_title(&self) -> bool {
        self.part_end(self.title) < self.tokens.len()
    }

    pub fn has_date(&self) -> bool {
        (0..self.tokens.len()).any(|at| date(&self.tokens[at..]).is_some())
    }

    /// The token after the part that starts at `from`, which ends with a stop or an address.
    fn part_end(&self, from: usize) -> usize {
        let ends = |token: &Token| {
            token.after.contains(['.', '?', '!']) && abbreviation(token.word).is_none() || token.is_address()
        };
        self.tokens[from..].iter().position(ends).map_or(self.tokens.len(), |last| from + last + 1)
    }

    fn words(&self, tokens: &[Token]) -> &'a str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.text[first.start..last.end()])
    }

    /// The first token of a sentence that follows the work's title and says nothing of where it appeared.
    fn annotation(&self) -> Option<usize> {
        let (mut from, mut has_imprint) = (self.part_end(self.title), false);
        while from < self.tokens.len() {
            let end = self.part_end(from);
            let part = &self.tokens[from..end];
            let (lower, signs) = (part.iter().filter(|token| token.is_lower()).count(), imprints(part));
            let is_sentence =
                lower >= ANNOTATION_WORDS && 5 * lower >= 3 * part.len() && prose_words(self.words(part)) >= signs;
            // Before a publisher, a sentence may be the title or its second half.
            let is_title = || imprints(&self.tokens[end..]) > 0 && (!has_imprint || prose_words(self.words(part)) == 0);
            if is_sentence && !part[0].is_lower() && !is_title() {
                return Some(from);
            }
            (from, has_imprint) = (end, has_imprint || signs > 0);
        }
        None
    }

    pub fn grade(&self) -> Grade {
        let is_word = |token: &&Token| token.word.contains(char::is_alphabetic) && !token.is_address();
        let words = self.tokens.iter().filter(is_word).count();
        let lower = self.tokens.iter().filter(is_word).filter(|token| token.is_lower()).count();
        let (written, opens) = (self.words(&self.tokens), self.opens());
        let prose = prose_words(written);
        let cites_in_passing = self.date.is_some() && !opens && self.authors.length > 0;
        // Prose may be typed with a capital to every word.
        if self.is_cut
            || lower > ENTRY_LOWER_WORDS
            || prose_words(&written.to_lowercase()) > SENTENCE_TITLE_PROSE
            || cites_in_passing
        {
            return Grade::Prose;
        }
        let (dated, signs, is_title_like) = (self.has_date(), imprints(&self.tokens), lower * 2 <= words);
        // A sentence names a year and a journal too, but it does not set them off with full stops.
        let rest = &self.tokens[self.part_end(self.title)..];
        let has_parts = !rest.is_empty() || self.is_numbered() || self.tokens.iter().any(Token::is_address);
        let after_title = prose_words(self.words(rest));
        let is_findable = || {
            self.tokens.last().is_some_and(Token::is_address)
                || prose == 0 && is_title_like && self.tokens.iter().any(Token::opens_quotation)
        };
        match (opens, dated, signs) {
            (true, true, 2..) => Grade::Entry,
            (true, true, 1) if prose <= SENTENCE_TITLE_PROSE / 2 => Grade::Entry,
            _ if prose == 0 && is_title_like && names_law(&self.tokens) => Grade::Entry,
            (true, true, 0) | (true, false, 1..) if prose <= 1 || self.date.is_some() && after_title == 0 => {
                Grade::Likely
            }
            (false, true, 1..) | (false, false, 2..) if prose <= 1 && lower <= TITLE_WORDS && has_parts => {
                Grade::Likely
            }
            (false, true, 2..) if !rest.is_empty() && after_title == 0 && lower <= TITLE_WORDS => Grade::Likely,
            (_, true, _) | (_, _, 1..) if prose == 0 && (is_title_like || self.is_numbered()) => Grade::Likely,
            _ if self.is_numbered() && is_findable() && lower <= TITLE_WORDS => Grade::Likely,
            _ if words <= SCRAP_WORDS && (is_title_like && prose == 0 || words <= 4 || opens) => Grade::Scrap,
            _ => Grade::Prose,
        }
    }

    /// `earlier` is the work of the entry before.
    pub fn work(&self, earlier: Option<&Work>) -> Work {
        let is_law = self.date.is_none()
            && !self.authors.are_formal
            && !self.words(&self.tokens).contains(['“', '‘', '"'])
            && names_law(&self.tokens);
        let start = if is_law { 0 } else { self.title };
        let rest = &self.tokens[start..];
        // A title ends with its quotation marks, and otherwise where a comma ended the authors or a stop does.
        let by_commas = start > 0 && self.date.is_none() && self.tokens[start - 1].after.ends_with(',');
        let ends = |at: &usize| match rest[0].opens_quotation() {
            true => rest[*at].after.contains(QUOTES),
            false => {
                by_commas && rest[*at].after.contains(',')
                    || rest.get(at + 1).is_some_and(|next| next.opens_bracket() || next.is_address())
            }
        };
        let most =
            if rest.first().is_some_and(Token::opens_quotation) { rest.len() } else { self.part_end(start) - start };
        let (title, rest) = rest.split_at((0..most).find(ends).map_or(most, |last| last + 1));
        let tidy = |tokens: &[Token]| {
            let words = self.words(tokens).trim_matches(|c: char| !c.is_alphanumeric() && c != '?');
            words.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let authors = match &self.authors {
            _ if is_law => Vec::new(),
            _ if self.repeats_authors() => earlier.map(|work| work.authors.clone()).unwrap_or_default(),
            Authors { is_group: true, length, .. } => vec![tidy(&self.tokens[..*length])],
            Authors { surnames, .. } => surnames.iter().map(|&surname| surname.to_owned()).collect(),
        };
        let published = rest.split(|token| token.is(&["accessed", "retrieved", "cited"])).next().unwrap_or_default();
        let set_off = published.iter().filter(|token| token.opens_bracket()).chain(published).find_map(Token::year);
        let doi = self.tokens.iter().find_map(|token| {
            let doi = &token.word[token.word.find("10.")?..];
            let (prefix, suffix) = doi[3..].split_once('/')?;
            (prefix.len() >= 4 && prefix.bytes().all(|byte| byte.is_ascii_digit()) && suffix.len() > 3)
                .then(|| doi.to_lowercase())
        });
        Work {
            authors,
            year: self.date.map_or(set_off, Date::year),
            title: tidy(title),
            doi: doi.unwrap_or_default(),
            number: self.label.and_then(|label| label.word.parse().ok()),
            is_law,
        }
    }
}

/// Takes the number, bullet or rule with which an entry starts.
fn take_label<'a>(tokens: &mut Vec<Token<'a>>) -> Option<Token<'a>> {
    let first = *tokens.first()?;
    let digits = first.word.bytes().take_while(u8::is_ascii_digit).count();
    let is_number = digits == first.word.len() && (digits <= 3 || first.year().is_none() || first.before == "[");
    if is_number || first.before.starts_with('[') && first.after.starts_with(']') {
        return Some(tokens.remove(0));
    }
    // "3.Doe" lacks its space.
    let word = first.word[digits..]
        .strip_prefix(['.', ')', ']'])
        .filter(|word| digits > 0 && word.starts_with(char::is_alphabetic))?;
    tokens[0] = Token { before: "", word, start: first.start + first.before.len() + digits + 1, ..first };
    Some(Token { word: &first.word[..digits], after: "", ..first })
}
