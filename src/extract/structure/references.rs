//! Finds reference lists, with or without a title. A list ends where prose resumes.

use std::cell::LazyCell;

use super::{Line, is_titled};
use crate::matching::text::citations::{Entry, Grade, first_entry, is_rest_of_entry, opens_entry};
use crate::model::ByteSpan;

const TITLES: &[&str] = &[
    "references",
    "reference",
    "reference list",
    "references list",
    "reference page",
    "list of references",
    "references cited",
    "cited references",
    "references and notes",
    "notes and references",
    "references and bibliography",
    "bibliography and references",
    "bibliography",
    "select bibliography",
    "selected bibliography",
    "annotated bibliography",
    "works cited",
    "work cited",
    "cited works",
    "works consulted",
    "literature cited",
    "literature",
    "sources",
    "sources cited",
    "sources consulted",
    "sources used",
    "list of sources",
    "primary sources",
    "secondary sources",
    "citations",
    "further reading",
    "reading list",
    "endnotes",
    "resources",
    "works referenced",
    "table of cases",
    "table of statutes",
    "table of legislation",
    "table of authorities",
    "table of treaties",
    "table of statutory instruments",
    "list of cases",
    "list of statutes",
    "list of legislation",
    "list of authorities",
    "cases",
    "cases cited",
    "case law",
    "legislation",
    "statutes",
    "literaturverzeichnis",
    "literatur",
    "bibliographie",
    "références",
    "referencias",
    "referências",
    "bibliografía",
    "bibliografia",
    "список литературы",
];
/// The fewest unmistakable entries that make a list where there is no title.
const UNTITLED_ENTRIES: usize = 3;
/// A book has a list after each chapter. Each title costs the reading of several lines.
const MOST_TITLES: usize = 500;
/// Subheadings and pieces of wrapped entries come between entries, but never more than this many.
const SCRAP_RUN: usize = 3;
/// A list's title has a line that opens an entry within this many lines.
const FIRST_ENTRY_LINES: usize = 8;
/// An entry or two that were not understood take at most this many bytes, with the page furniture among them.
const GAP_BYTES: u32 = 1_000;

pub fn could_be_entry(text: &str) -> bool {
    let entry = Entry::read(text);
    entry.grade() >= Grade::Likely && entry.length() == text.len()
}

/// `furniture` is the page furniture, which may stand inside an entry.
pub fn find(text: &str, lines: &[Line], furniture: &[ByteSpan]) -> Vec<ByteSpan> {
    let body = LazyCell::new(|| ByteSpan::blanked(text, furniture.iter().copied()));
    let (mut spans, mut rest, mut had_title) = (Vec::<ByteSpan>::new(), lines, false);
    let mut titles = 0;
    while let Some((first, after)) = rest.split_first() {
        let titled = titles < MOST_TITLES && is_titled(first.text, TITLES);
        titles += usize::from(titled);
        if !titled && !opens_entry(first.text) {
            rest = after;
            continue;
        }
        let candidates = if titled { after } else { rest };
        let mut list = list(&body, candidates, first.is_note);
        // After a titled list a single entry is enough, as in an annotated bibliography.
        let is_list = match titled {
            true => list.entries > 0 || list.likely > 1,
            false => list.entries >= if had_title { 1 } else { UNTITLED_ENTRIES },
        };
        if let Some(opening) = list.spans.first_mut().filter(|_| is_list) {
            opening.start = first.start as u32;
            spans.append(&mut list.spans);
            had_title |= titled;
        } else if titled && starts_soon(&body, after, first.is_note) {
            // Its first entry was not understood, and lies in the gap before the second.
            spans.push(ByteSpan::new(first.start, first.end()));
            had_title = true;
        }
        rest = if list.lines > 0 && (is_list || !titled) { &candidates[list.lines..] } else { after };
    }
    spans.dedup_by(|next, kept| {
        let gap = ByteSpan { start: kept.end, end: next.start };
        let is_one_list = gap.end.saturating_sub(gap.start) <= GAP_BYTES && is_rest_of_entry(gap.of(&body));
        kept.end = if is_one_list { next.end } else { kept.end };
        is_one_list
    });
    spans
}

/// Whether several unmistakable entries follow one of the first lines.
fn starts_soon(text: &str, lines: &[Line], in_notes: bool) -> bool {
    let starts = |at: usize| opens_entry(lines[at].text) && list(text, &lines[at..], in_notes).entries > 1;
    (0..lines.len().min(FIRST_ENTRY_LINES)).any(starts)
}

#[derive(Default)]
struct List {
    /// The stretches between its annotations.
    spans: Vec<ByteSpan>,
    lines: usize,
    entries: usize,
    likely: usize,
}

/// The list at the start of `lines`, up to its last entry.
fn list(text: &str, lines: &[Line], in_notes: bool) -> List {
    let (mut list, mut seen, mut scraps, mut is_open) = (List::default(), 0, 0, false);
    while let Some(first) = lines.get(seen).filter(|first| first.is_note == in_notes) {
        seen += first_entry(text, &lines[seen..]);
        let piece = &text[first.start..lines[seen - 1].end()];
        let entry = Entry::read(piece);
        match entry.grade() {
            Grade::Prose => break,
            Grade::Scrap if scraps == SCRAP_RUN || entry.length() < piece.trim_end().len() => break,
            Grade::Scrap => {
                scraps += 1;
                continue;
            }
            Grade::Likely => list.likely += 1,
            Grade::Entry => list.entries += 1,
        }
        let span = ByteSpan::new(first.start, first.start + entry.length());
        match list.spans.last_mut() {
            Some(last) if is_open => last.end = span.end,
            _ => list.spans.push(span),
        }
        (list.lines, scraps, is_open) = (seen, 0, entry.length() == piece.trim_end().len());
    }
    list
}
