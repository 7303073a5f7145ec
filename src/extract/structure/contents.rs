//! Finds a table of contents, with or without page numbers, and a list of abbreviations.

use super::{Line, ends_sentence, is_titled, prose_words, word_count};
use crate::model::ByteSpan;

const TITLES: [&str; 13] = [
    "contents",
    "content",
    "table of contents",
    "table of content",
    "list of contents",
    "list of figures",
    "list of tables",
    "table of figures",
    "inhaltsverzeichnis",
    "table des matières",
    "sommaire",
    "índice",
    "содержание",
];
const ABBREVIATION_TITLES: [&str; 12] = [
    "abbreviations",
    "list of abbreviations",
    "table of abbreviations",
    "acronyms",
    "list of acronyms",
    "abbreviations and acronyms",
    "acronyms and abbreviations",
    "list of abbreviations and acronyms",
    "list of acronyms and abbreviations",
    "glossary of abbreviations",
    "abbreviations used",
    "abkürzungsverzeichnis",
];
/// A heading, or an abbreviation with its meaning, has at most this many words.
const HEADING_WORDS: usize = 14;
const ENTRY_WORDS: usize = 30;
/// The fewest numbered lines under a title, and without one, where each needs a row of dots too.
const TITLED_ENTRIES: usize = 3;
const UNTITLED_ENTRIES: usize = 4;
/// A wrapped entry, or the name of a part, has no number.
const UNNUMBERED_RUN: usize = 2;
/// In a list, at most one word in this many is of those that mark prose. In prose, about one in seven is.
const PROSE_RARITY: usize = 25;
const MOST_LINES: usize = 400;

pub fn could_be_entry(text: &str) -> bool {
    let words = word_count(text);
    match page_number(text) {
        Some(_) => words <= ENTRY_WORDS * 2,
        None => words <= ENTRY_WORDS / 3 || words <= ENTRY_WORDS && !text.ends_with('.'),
    }
}

pub fn find(lines: &[Line]) -> Vec<ByteSpan> {
    let (mut spans, mut rest) = (Vec::new(), lines);
    while let Some((first, after)) = rest.split_first() {
        let entries = if is_titled(first.text, &TITLES) {
            Some(run(after, false, TITLED_ENTRIES)).filter(|run| !run.is_empty()).unwrap_or_else(|| headings(after))
        } else if is_titled(first.text, &ABBREVIATION_TITLES) {
            abbreviations(after)
        } else if page_number(first.text).is_some_and(|number| number.has_leader) {
            run(after, true, UNTITLED_ENTRIES - 1)
        } else {
            &[]
        };
        spans.extend(entries.last().map(|last| ByteSpan::new(first.start, last.end())));
        rest = &after[entries.len()..];
    }
    spans
}

/// The entries at the start of `lines`, if there are enough. Their pages never go back, unlike a price list's.
fn run<'a>(lines: &'a [Line<'a>], needs_leader: bool, fewest: usize) -> &'a [Line<'a>] {
    let (mut count, mut end, mut page) = (0, 0, 0);
    for (index, line) in lines.iter().enumerate() {
        match page_number(line.text).filter(|number| number.has_leader || !needs_leader) {
            Some(number) if number.page >= page && word_count(line.text) <= ENTRY_WORDS => {
                (count, end, page) = (count + 1, index + 1, number.page);
            }
            None if index - end < UNNUMBERED_RUN && could_be_entry(line.text) && !ends_sentence(line.text) => {}
            _ => break,
        }
    }
    &lines[..if count >= fewest { end } else { 0 }]
}

/// The lines at the start that could each be a heading.
fn short_lines<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let is_short = |line: &&Line| {
        line.text.len() <= 10 * HEADING_WORDS && word_count(line.text) <= HEADING_WORDS && prose_words(line.text) <= 1
    };
    &lines[..lines.iter().take(MOST_LINES).take_while(is_short).count()]
}

/// Prose that is cut into short lines has more of its small words than any list.
fn unless_prose<'a>(lines: &'a [Line<'a>], fewest: usize) -> &'a [Line<'a>] {
    let words: usize = lines.iter().map(|line| word_count(line.text)).sum();
    let prose: usize = lines.iter().map(|line| prose_words(&line.text.to_lowercase())).sum();
    if lines.len() >= fewest && PROSE_RARITY * prose <= words { lines } else { &[] }
}

/// Contents without page numbers, which end where the first heading comes again.
fn headings<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let is_heading = |(at, line): &(usize, &Line)| {
        !line.text.starts_with(char::is_lowercase)
            && !line.text.ends_with(['.', ',', ';'])
            && (*at == 0 || line.text != lines[0].text)
    };
    unless_prose(&lines[..short_lines(lines).iter().enumerate().take_while(is_heading).count()], UNTITLED_ENTRIES)
}

/// Each abbreviation has its meaning on its line, or in the next cell. A few may be in lower case, such as "kg".
fn abbreviations<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let (lines, mut end) = (short_lines(lines), 0);
    for (at, line) in lines.iter().enumerate() {
        let first = line.text.split([' ', '\t', ':']).next().unwrap_or_default();
        if at > end + 2 * UNNUMBERED_RUN {
            break;
        }
        if first.len() <= 12 && first.chars().filter(|c| c.is_uppercase()).count() >= 2 || line.text.contains('\t') {
            end = lines.len().min(at + 1 + usize::from(first == line.text));
        }
    }
    unless_prose(&lines[..end], TITLED_ENTRIES)
}

struct PageNumber {
    /// Zero for the Roman numbers of front matter.
    page: u32,
    has_leader: bool,
}

fn page_number(line: &str) -> Option<PageNumber> {
    let mut title = line.trim_end_matches(|c: char| c.is_ascii_digit());
    if title.len() == line.len() {
        title = line.trim_end_matches(['i', 'v', 'x']);
    }
    let number = &line[title.len()..];
    let is_parted = title.is_empty() || title.ends_with([' ', '\t', '.', '…', '_']);
    ((1..=4).contains(&number.len()) && is_parted).then(|| PageNumber {
        page: number.parse().unwrap_or(0),
        has_leader: ["....", ". . .", "……"].iter().any(|dots| title.trim_end().ends_with(dots)),
    })
}
