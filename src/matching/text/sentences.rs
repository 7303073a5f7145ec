//! Cuts a text into sentences.

use super::abbreviations::{Abbreviation, abbreviation};
use super::chars::{Role, byte_set, role};
use super::term::is_function_word;
use super::visible::Visible;
use crate::model::{ByteSpan, Extracted};

/// No program wraps lines wider than this, so a longer line is a paragraph.
const WIDEST_WRAP: usize = 135;
/// How many bytes on each side of a stop can bear on it. It keeps a line without spaces linear.
const LOOK_AROUND: usize = 80;
const BULLETS: [char; 7] = ['•', '‣', '◦', '▪', '●', '■', '\u{f0b7}'];
const CLOSERS: [char; 11] = ['"', '\'', '”', '’', '»', ')', ']', '_', '*', '」', '\u{1d}'];
const OPENERS: [char; 12] = ['"', '\'', '“', '‘', '«', '„', '(', '[', '_', '*', '¿', '\u{1c}'];

/// Stops and line breaks, and the first bytes of bullets, ellipses and full-width stops.
const MAY_END: [bool; 256] = byte_set(b".!?\n\xe2\xe3\xef");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sentence {
    pub span: ByteSpan,
    pub starts_paragraph: bool,
}

/// The sentences in the order of `Words`: those of the body, and then those of the page furniture.
pub fn sentences(extracted: &Extracted) -> Vec<Sentence> {
    let visible = Visible::of(extracted);
    let mut found = Vec::new();
    split(&visible.body(), 0, &mut found);
    for span in &visible.furniture {
        split(span.of(&visible.all), span.start as usize, &mut found);
    }
    found
}

fn split(text: &str, offset: usize, found: &mut Vec<Sentence>) {
    let (mut start, mut at, mut width) = (0, 0, 0);
    for line in text.split_inclusive('\n').chain([""]) {
        if line.trim_start().is_empty() {
            Paragraph { text: &text[start..at], offset: offset + start, width, start: 0, item: None, found }.split();
            (start, width) = (at + line.len(), 0);
        }
        at += line.len();
        width = width.max(line.len());
    }
}

/// The number or letter of a list item.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Number(u32),
    Letter(u8),
}

/// Text between blank lines, while it is being split.
struct Paragraph<'a> {
    text: &'a str,
    offset: usize,
    /// The length of its longest line.
    width: usize,
    /// Where the open sentence starts.
    start: usize,
    /// The list item that the open sentence starts with.
    item: Option<Item>,
    found: &'a mut Vec<Sentence>,
}

impl Paragraph<'_> {
    fn split(mut self) {
        let (text, first) = (self.text, self.found.len());
        let mut at = self.open(0);
        let (mut line_start, mut new_paragraphs) = (0, Vec::new());
        loop {
            let in_list = self.item.is_some();
            let matters = |&byte: &u8| MAY_END[usize::from(byte)] || (in_list && byte == b' ');
            let Some(ahead) = text.as_bytes().get(at..).and_then(|rest| rest.iter().position(matters)) else { break };
            at += ahead;
            at = match text.as_bytes()[at] {
                b'.' | b'!' | b'?' => self.stop(at),
                b'\n' => {
                    let line_start = std::mem::replace(&mut line_start, at + 1);
                    if self.line_ends_sentence(line_start, at) { self.close(at) } else { at + 1 }
                }
                b' ' if self.item.is_some() && self.next_item_at(at + 1) => self.close(at),
                0xe2 | 0xe3 | 0xef => match text[at..].chars().next() {
                    Some('…') => self.stop(at),
                    Some('。' | '！' | '？') => self.close(at + 3),
                    Some(c) if BULLETS.contains(&c) => self.close(at).max(at + 3),
                    _ => at + 3,
                },
                _ => at + 1,
            };
            // Text that is not hard-wrapped has a paragraph on each line.
            if self.start > line_start && text[..self.start].trim_end_matches([' ', '\t']).ends_with('\n') {
                line_start = self.start;
                new_paragraphs.extend((self.width > WIDEST_WRAP).then_some(self.found.len()));
            }
        }
        self.close(text.len());
        for index in new_paragraphs.into_iter().chain([first]) {
            if let Some(sentence) = self.found.get_mut(index) {
                sentence.starts_paragraph = true;
            }
        }
    }

    /// Starts a sentence at or after `from`, and returns the place after its list marker.
    fn open(&mut self, from: usize) -> usize {
        let rest = self.text[from..].trim_start();
        self.start = self.text.len() - rest.len();
        let unbulleted = rest.strip_prefix(BULLETS).map_or(rest, str::trim_start);
        let marker = list_marker(unbulleted);
        self.item = marker.map(|(item, _)| item);
        self.text.len() - unbulleted.len() + marker.map_or(0, |(_, length)| length)
    }

    /// Ends the open sentence at `end`, and returns where to go on.
    fn close(&mut self, end: usize) -> usize {
        let sentence = self.text.get(self.start..end).unwrap_or_default().trim_end();
        if sentence.chars().any(char::is_alphanumeric) {
            let start = self.offset + self.start;
            self.found.push(Sentence { span: ByteSpan::new(start, start + sentence.len()), starts_paragraph: false });
        }
        self.open(end)
    }

    fn next_item_at(&self, at: usize) -> bool {
        match (self.item, list_marker(&self.text[at..])) {
            (Some(Item::Number(this)), Some((Item::Number(next), _))) => next == this + 1,
            (Some(Item::Letter(this)), Some((Item::Letter(next), _))) => next == this + 1,
            _ => false,
        }
    }

    /// Whether a line without a final stop ends its sentence, as a heading or list item does.
    fn line_ends_sentence(&self, line_start: usize, end: usize) -> bool {
        let (line, next) = (self.text[line_start.min(end)..end].trim_end(), self.text[end..].trim_start());
        let next_word = next.split(char::is_whitespace).next().unwrap_or_default();
        let wrapped = self.width <= WIDEST_WRAP && line.len() + next_word.len() + 1 >= self.width * 4 / 5;
        let dashed = next.starts_with("- ") || next.starts_with("* ");
        if (dashed || list_marker(next).is_some()) && (!wrapped || self.item.is_some() || line.ends_with(':')) {
            return true;
        }
        let last_word = line.rsplit(' ').next().unwrap_or_default();
        let unfinished = line.ends_with([',', ';', '-', '&', '.']) || is_function_word(last_word);
        !wrapped && !unfinished && next.trim_start_matches(OPENERS).starts_with(char::is_uppercase)
    }

    /// Judges the stops that start at `at`, and returns where to go on.
    fn stop(&mut self, at: usize) -> usize {
        let text = self.text;
        let mut rest = text[at..].trim_start_matches(['.', '!', '?', '…']);
        while let Some(more) = rest.strip_prefix(" .").filter(|more| !more.starts_with(char::is_alphanumeric)) {
            rest = more;
        }
        let stops = &text[at..text.len() - rest.len()];
        let rest = skip_note_marks(rest.trim_start_matches(CLOSERS));
        let (end, next) = (text.len() - rest.len(), rest.trim_start());
        let nearby = text.ceil_char_boundary(at.saturating_sub(LOOK_AROUND)).max(self.start).min(at);
        let before = text[nearby..at].rsplit(|c: char| c.is_whitespace() || OPENERS.contains(&c)).next();
        let word = before.unwrap_or_default().rsplit(['-', '—', '/']).next().unwrap_or_default();
        let dots = stops.chars().map(|c| usize::from(c == '.') + 3 * usize::from(c == '…')).sum::<usize>();

        let ends = if next.is_empty() || next.starts_with(BULLETS) {
            true
        } else if next.len() == rest.len() {
            stops == "." && is_missing_space(word, next)
        } else if !starts_sentence(next) {
            false
        } else if dots == 3 {
            // An ellipsis inside brackets or between spaces marks an omission.
            !word.is_empty() && !next.starts_with('(')
        } else if stops == "." && end == at + 1 {
            full_stop_ends(word, next)
        } else {
            !(next.starts_with('(')
                && next[1..next.floor_char_boundary(LOOK_AROUND)].split(')').next().is_some_and(is_citation))
        };
        if ends { self.close(end) } else { end }
    }
}

fn full_stop_ends(word: &str, next: &str) -> bool {
    let opened = next.trim_start_matches(OPENERS);
    let next_word = opened.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    match abbreviation(word) {
        None => true,
        Some(Abbreviation::Leading) => false,
        Some(Abbreviation::BeforeNumber) => !next.starts_with(|c: char| c.is_ascii_digit()) && word != "pp",
        Some(Abbreviation::Either) => {
            let initial = next_word.len() == 1 && opened[1..].starts_with('.');
            !initial && is_function_word(&next_word.to_lowercase())
        }
    }
}

fn starts_sentence(next: &str) -> bool {
    let first = next.chars().find(|&c| !OPENERS.contains(&c) && role(c) != Role::Invisible);
    first.is_some_and(|c| !c.is_lowercase() && !matches!(c, ',' | ';' | ':' | ')' | '&')) || list_marker(next).is_some()
}

fn is_citation(bracketed: &str) -> bool {
    bracketed.ends_with(|c: char| c.is_ascii_digit())
}

/// "ended.Then" is two sentences run together; "example.com" and "Jane.Doe@host" are not.
fn is_missing_space(word: &str, next: &str) -> bool {
    let letters = next.bytes().take_while(u8::is_ascii_alphabetic).count();
    let capitalised = letters > 1 && next.as_bytes()[0].is_ascii_uppercase() && next.as_bytes()[1].is_ascii_lowercase();
    let plain_word = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    capitalised && plain_word && next[letters..].starts_with([' ', ',']) && abbreviation(word).is_none()
}

/// Steps over "[12]" and raised digits after a stop.
fn skip_note_marks(mut rest: &str) -> &str {
    while let Some(inner) = rest.strip_prefix('[') {
        match inner.trim_start_matches(|c: char| c.is_ascii_digit() || ",-–".contains(c)).strip_prefix(']') {
            Some(after) => rest = after,
            None => break,
        }
    }
    rest.trim_start_matches(['¹', '²', '³', '⁰', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'])
}

/// The item and the length of a marker such as "2.", "2.)" or "b)" at the start of `text`.
fn list_marker(text: &str) -> Option<(Item, usize)> {
    let digits = text.bytes().take(4).take_while(u8::is_ascii_digit).count();
    let (item, label) = match (digits, *text.as_bytes().first()?) {
        (1..=2, _) => (Item::Number(text[..digits].parse().ok()?), digits),
        (0, letter @ b'a'..=b'h') => (Item::Letter(letter), 1),
        _ => return None,
    };
    let mark = [".)", ".", ")"].into_iter().find(|mark| text[label..].starts_with(mark))?;
    text[label + mark.len()..].starts_with([' ', '\t']).then_some((item, label + mark.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_text(text: &str) -> Vec<&str> {
        let mut found = Vec::new();
        split(text, 0, &mut found);
        found.iter().map(|sentence| sentence.span.of(text)).collect()
    }

    #[test]
    fn sentences_end_where_a_reader_ends_them() {
        for expected in [
            &["Dr. Vale paid $3.50 for it.", "She left."][..],
            &["See fig. 4 and pp. 10-12, e.g. Table 2.", "It is on example.org.", "Go there."],
            &["It was shown by Lee et al. (2019) in the U.K. last year.", "The rest followed.[3]", "Then it ended."],
            &["\"It rose sharply!\" (Lee 12).", "Nobody knew . . . or cared."],
            &["1. Drain the tank", "2. Close the valve"],
            &["The tide turned at noon and the boats of the\nNorthern Company came in with it, one after\nanother."],
            &["雨が降った。", "道が濡れた。"],
        ] {
            assert_eq!(split_text(&expected.join(" ")), expected);
        }
        assert_eq!(split_text("A heading\n\nNo final stop\r\n\r\nLast."), ["A heading", "No final stop", "Last."]);
        assert_eq!(
            split_text("Results\nThe yield of the second field doubled."),
            ["Results", "The yield of the second field doubled."]
        );
    }

    #[test]
    fn every_letter_of_any_text_lies_in_one_sentence() {
        let pieces = [
            "Word", "it", "I", "U.S.", "No", " ", " ", " ", ".", ". ", ". . .", "…", "?", "\n", "1. ", "b) ", "•", "“",
            "”", "(", "[1]", "É", "。",
        ];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..50_000 {
            let text: String = (0..rng.usize(..25)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
            assert_eq!(letters(&split_text(&text).concat()), letters(&text), "{text:?}");
        }
    }
}
