//! Finds a table of contents: short lines that end in page numbers.

use super::{Line, ends_sentence, is_titled, word_count};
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
const ENTRY_WORDS: usize = 30;
/// The fewest numbered lines under a title, and without one, where each needs a row of dots too.
const TITLED_ENTRIES: usize = 3;
const UNTITLED_ENTRIES: usize = 4;
/// A wrapped entry, or the name of a part, has no number.
const UNNUMBERED_RUN: usize = 2;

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
            run(after, false, TITLED_ENTRIES)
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
