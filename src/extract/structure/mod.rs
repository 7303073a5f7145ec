//! Finds the cover page, declarations, contents, reference list, block quotations and headings from the text alone.
//!
//! Text under the first four labels is not counted, so every rule here leaves doubtful text unlabelled.

mod blocks;
mod contents;
mod cover;
mod declaration;
mod notes;
mod references;
pub mod wiki_marks;

use std::cmp::Reverse;
use std::sync::LazyLock;

pub use notes::{cites_a_work, takes_note};

use crate::matching::text::citations::{Line, prose_words};
use crate::model::{ByteSpan, Region, RegionKind};

const HEADING_BYTES: usize = 80;

/// What a reader knows of a text, beyond its labels.
#[derive(Default)]
pub struct Hints {
    pub first_page_end: Option<usize>,
    /// The paragraphs or lines that are set in from the margin, in order.
    pub indented: Vec<ByteSpan>,
}

/// Adds to the regions that a reader found, drops those that the text belies, and sorts them.
pub fn label(text: &str, hints: &Hints, regions: &mut Vec<Region>) {
    // Anybody can give prose the style of a contents line or of a reference.
    regions.retain(|region| match region.kind {
        RegionKind::Contents => contents::could_be_entry(region.span.of(text)),
        RegionKind::References => references::could_be_entry(region.span.of(text)),
        _ => true,
    });
    regions.sort_by_key(|region| region.span);
    let lines = lines(text, regions);
    regions.extend(notes::find(text, &lines, regions));
    if !regions.iter().any(|region| region.kind == RegionKind::Heading) {
        regions.extend(headings(&lines).map(|span| Region { kind: RegionKind::Heading, span }));
    }
    let furniture = regions.iter().filter(|region| region.kind == RegionKind::PageFurniture).map(|region| region.span);
    let furniture: Vec<ByteSpan> = furniture.collect();
    let mut add = |kind, spans: Vec<ByteSpan>| regions.extend(spans.into_iter().map(|span| Region { kind, span }));
    add(RegionKind::CoverPage, cover::find(text, &lines, hints.first_page_end).into_iter().collect());
    add(RegionKind::Contents, contents::find(&lines));
    add(RegionKind::CoverPage, declaration::find(&lines));
    add(RegionKind::References, references::find(text, &lines, &furniture));
    let blocks = blocks::find(text, &lines, &hints.indented, regions);
    regions.extend(blocks.into_iter().map(|span| Region { kind: RegionKind::Quotation, span }));
    regions.extend(wiki_marks::find(text));
    merge(text, regions);
}

/// The lines outside page furniture.
fn lines<'a>(text: &'a str, regions: &[Region]) -> Vec<Line<'a>> {
    let of_kind = |kind| regions.iter().filter(move |region| region.kind == kind).map(|region| region.span.range());
    let mut furniture = of_kind(RegionKind::PageFurniture).peekable();
    let mut notes = of_kind(RegionKind::Note).peekable();
    let separator = if text.contains('\n') { '\n' } else { '\r' };
    let (mut lines, mut next, mut opens) = (Vec::new(), 0, true);
    for raw in text.split(separator) {
        let rest = raw.trim_start();
        let (start, line) = (next + raw.len() - rest.len(), rest.trim_end());
        next += raw.len() + 1;
        while furniture.next_if(|span| span.end <= start).is_some() {}
        while notes.next_if(|span| span.end <= start).is_some() {}
        if line.is_empty() {
            opens = true;
        } else if !furniture.peek().is_some_and(|span| span.start <= start && start + line.len() <= span.end) {
            lines.push(Line {
                text: line,
                start,
                opens,
                is_note: notes.peek().is_some_and(|span| span.start <= start),
            });
            opens = false;
        }
    }
    lines
}

/// A short line on its own, with no final punctuation, before a longer one.
fn headings(lines: &[Line]) -> impl Iterator<Item = ByteSpan> {
    lines.array_windows().filter_map(|[line, next]| {
        let is_heading = line.opens
            && next.opens
            && !line.is_note
            && line.text.len() <= HEADING_BYTES
            && next.text.len() > line.text.len().max(HEADING_BYTES / 2)
            && line.text.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
            && line.text.ends_with(char::is_alphabetic)
            && !next.text.starts_with(char::is_lowercase);
        is_heading.then(|| ByteSpan::new(line.start, line.end()))
    })
}

/// Joins regions of one kind that overlap, and lists that only white space parts.
fn merge(text: &str, regions: &mut Vec<Region>) {
    regions.sort_by_key(|region| (region.kind as u8, region.span));
    regions.dedup_by(|next, kept| {
        let is_list = matches!(kept.kind, RegionKind::Contents | RegionKind::References);
        let between = ByteSpan { start: kept.span.end, end: next.span.start };
        let joins = next.kind == kept.kind
            && (next.span.start < kept.span.end || is_list && between.of(text).trim_start().is_empty());
        if joins {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        joins
    });
    regions.sort_by_key(|region| (region.span.start, Reverse(region.span.end)));
}

/// True if the line is one of `names`, give or take its number, case and decoration.
fn is_titled(line: &str, names: &[&str]) -> bool {
    const LONGEST: usize = 48;
    if line.len() > LONGEST {
        return false;
    }
    let title = line.trim_matches(|c: char| !c.is_alphabetic());
    let title = match title.split_once(['.', ' ']) {
        Some((number, rest)) if number.bytes().all(|byte| b"IVX".contains(&byte)) || number == "Chapter" => {
            rest.trim_start_matches(|c: char| !c.is_alphabetic())
        }
        _ => title,
    };
    let mut names = names.iter().filter(|name| name.len() == title.len());
    names.any(|name| title.chars().flat_map(char::to_lowercase).eq(name.chars()))
}

fn word_count(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count()
}

/// Compiles the patterns that nearly every document needs, which takes as long as reading a page.
pub fn prepare() {
    LazyLock::force(&cover::CUE_SET);
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '\'', '”', '’', ')']).ends_with(['.', '!', '?', '。'])
}
