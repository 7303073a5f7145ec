//! Finds which lines make up one entry, when a PDF or the writer has wrapped it.

use super::entry::{Entry, Grade};
use super::signs::prose_words;
use super::tokens::{Token, tokens};

/// No entry has more lines.
const MOST_LINES: usize = 14;
/// A longer line was not wrapped, though a PDF's reader joins the lines that go on in lower case.
const WRAPPED_BYTES: usize = 160;
/// The end of a wrapped entry, such as its publisher, has at most this many words.
const TAIL_WORDS: usize = 8;

/// A line with something on it, trimmed.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub start: usize,
    /// A blank line, or the start of the text, comes before it.
    pub opens: bool,
    pub is_note: bool,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Most lines of prose fail on their first bytes, which spares reading them as entries.
pub fn opens_entry(line: &str) -> bool {
    let head = &line.as_bytes()[..line.len().min(80)];
    let hint = |[mark, space, next]: &[u8; 3]| match mark {
        b',' | b'.' => *space == b' ' && !next.is_ascii_lowercase() || space.is_ascii_uppercase(),
        _ => *space == b'(',
    };
    let could_open =
        |first: &Token| !first.before.is_empty() || !first.is_lower() || first.is_name() || first.is_particle();
    head.array_windows().any(hint)
        && tokens(line.split(' ').next().unwrap_or_default()).first().is_none_or(could_open)
        && Entry::opens_with(&line[..line.floor_char_boundary(2 * WRAPPED_BYTES)])
}

/// How many of the lines make up the first entry or sentence. They lie in `text`.
pub fn first_entry(text: &str, lines: &[Line]) -> usize {
    let continues = |&(index, [line, next]): &(usize, &[Line; 2])| {
        let (own, other) = (Entry::read(&text[lines[0].start..line.end()]), Entry::read(next.text));
        let words = tokens(next.text.get(..next.text.floor_char_boundary(WRAPPED_BYTES)).unwrap_or_default());
        let last = line.text.rsplit(' ').next().unwrap_or_default();
        let is_closed = last.trim_end_matches(['"', '\'', '”', '’']).ends_with(['.', '!', '/', '>'])
            || last.contains("://")
            || last.ends_with(|c: char| c.is_ascii_digit());
        let is_begun = own.opens() || own.is_numbered();
        let is_new = other.is_numbered() && (own.is_numbered() && own.is_followed_by(&other) || other.opens())
            || other.opens() && other.has_date();
        if line.is_note != next.is_note {
            return false;
        }
        if own.length() < line.end() - lines[0].start {
            // What read like an annotation was the title, if the next line says where that appeared.
            let joined = &text[lines[0].start..next.end()];
            return !next.opens && !is_new && !other.opens() && Entry::read(joined).length() == joined.len();
        }
        if last.ends_with([',', '&'])
            || last.ends_with(':') && is_begun && !next.opens
            || matches!(last, "and" | "In" | "in")
        {
            return !(next.opens && is_new);
        }
        let goes_on = words.first().is_some_and(|first| {
            first.is_lower() && !first.is_particle() && !first.is_address()
                || first.is(&["retrieved", "available", "accessed"])
                || first.is_address() && (is_begun || !next.opens)
        });
        let is_whole =
            is_closed && (!is_begun || own.grade() == Grade::Entry && (own.goes_past_title() || other.opens()));
        let is_tail = words.len() <= TAIL_WORDS && next.text.ends_with(|c: char| c == '.' || c.is_ascii_digit());
        match other.grade() {
            _ if is_new || other.opens() && (next.opens || is_whole && !is_tail) => false,
            _ if goes_on => true,
            // A hanging indent that was made with Enter and Tab.
            grade if next.opens => {
                is_begun
                    && !is_closed
                    && line.text.len() <= WRAPPED_BYTES
                    && (grade > Grade::Prose
                        || own.grade() < Grade::Entry && index == 0 && next.text.len() <= WRAPPED_BYTES)
            }
            Grade::Prose
                if is_begun && !is_whole && prose_words(next.text) == 0 && next.text.len() <= 2 * WRAPPED_BYTES =>
            {
                true
            }
            Grade::Prose => {
                !is_whole
                    && (!is_closed || !own.has_date() || index == 0)
                    && (is_begun || line.text.len() <= WRAPPED_BYTES)
            }
            Grade::Scrap => !is_whole || is_begun && is_tail,
            _ => !is_whole || is_begun && (own.is_numbered() || !other.has_date() || is_tail),
        }
    };
    1 + lines.array_windows().enumerate().take(MOST_LINES).take_while(continues).count()
}
