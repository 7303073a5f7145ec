//! Finds what stands around the body of a page: running headers and footers, page numbers and footnotes.

use super::{Line, Mark, Page, Role};

/// The share of a page's height, at the top and at the bottom, in which furniture may lie.
const MARGIN: f32 = 0.15;
/// Furniture takes at most this many rows at each end.
const ROWS: usize = 3;
/// Left and right pages may differ, so a header is looked for this many pages away.
const NEARBY_PAGES: usize = 2;
/// How far a header may move between pages, in points; scans wander.
const DRIFT: f32 = 6.0;
/// Footnotes are set at most this large, against the body.
const NOTE_SIZE: f32 = 0.93;

struct Candidate {
    line: usize,
    role: Role,
    y: f32,
    /// The letters alone, since the page number changes.
    key: String,
    is_certain: bool,
}

/// A word processor's header lies within this share of the page's height, and its body starts further in.
const HEADER_BAND: f32 = 0.082;
const HEADER_WORDS: usize = 30;

pub fn find_furniture(pages: &mut [Page]) {
    if let [only] = pages
        && !only.is_ocr
    {
        [Role::Header, Role::Footer].into_iter().for_each(|role| find_unrepeated(only, role));
    }
    let candidates: Vec<_> = pages.iter().map(candidates).collect();
    for (at, page) in pages.iter_mut().enumerate() {
        let nearby = at.saturating_sub(NEARBY_PAGES)..candidates.len().min(at + NEARBY_PAGES + 1);
        for own in &candidates[at] {
            let mut others = nearby.clone().filter(|&other| other != at).flat_map(|other| &candidates[other]);
            if own.is_certain || others.any(|other| other.key == own.key && (other.y - own.y).abs() < DRIFT) {
                page.lines[own.line].role = own.role;
            }
        }
    }
}

/// On a single page nothing repeats, so only its place shows a header: a few words that stand apart, outside the margin.
fn find_unrepeated(page: &mut Page, role: Role) {
    let height = page.height;
    let depth = |line: &Line| if role == Role::Header { line.y } else { height - line.y + 0.8 * line.size };
    let (outer, inner): (Vec<&Line>, Vec<&Line>) =
        page.with_role(Role::Body).partition(|line| depth(line) < height * HEADER_BAND);
    let Some(nearest) = inner.iter().min_by(|a, b| depth(a).total_cmp(&depth(b))) else { return };
    let is_apart = |line: &&Line| {
        depth(nearest) - depth(line) > 1.5 * line.size
            && line.size <= 1.1 * nearest.size
            && !line.text.ends_with(['.', ':'])
    };
    let words: usize = outer.iter().map(|line| line.text.split(' ').count()).sum();
    if words <= HEADER_WORDS
        && outer.iter().all(is_apart)
        && !(role == Role::Header && nearest.text.starts_with(char::is_lowercase))
    {
        let outer = page.lines.iter_mut().filter(|line| line.role == Role::Body && depth(line) < height * HEADER_BAND);
        outer.for_each(|line| line.role = role);
    }
}

fn candidates(page: &Page) -> Vec<Candidate> {
    let mut order: Vec<_> = page.lines.iter().enumerate().filter(|(_, line)| line.role == Role::Body).collect();
    order.sort_by(|(_, a), (_, b)| a.y.total_cmp(&b.y));
    let mut rows: Vec<_> = order.chunk_by(|(_, a), (_, b)| b.y - a.y < a.size / 2.0).collect();
    let mut found = Vec::new();
    for role in [Role::Header, Role::Footer] {
        let depth = |line: &Line| if role == Role::Header { line.y } else { page.height - line.y };
        let in_margin = |row: &&&[(usize, &Line)]| depth(row[0].1) < page.height * MARGIN;
        for (rank, row) in rows.iter().take(ROWS).take_while(in_margin).enumerate() {
            for &(index, line) in row.iter().take(ROWS * 2) {
                let is_certain = line.is_artifact || rank == 0 && is_page_number(&line.text);
                // A line that the body repeats too is the body's own.
                let is_repeated = || page.lines.iter().filter(|other| other.text == line.text).nth(2).is_some();
                if is_certain || !is_repeated() && !is_note_like(line, role) {
                    let key = line.text.chars().filter(|c| c.is_alphabetic()).collect();
                    found.push(Candidate { line: index, role, y: line.y, key, is_certain });
                }
            }
        }
        rows.reverse();
    }
    found
}

/// "12 Ibid." may well end two pages in a row.
fn is_note_like(line: &Line, role: Role) -> bool {
    role == Role::Footer && opens_note(line) && line.text.ends_with('.')
}

fn is_page_number(text: &str) -> bool {
    const LONGEST: usize = 20;
    let is_number = |word: &str| {
        word.len() <= 3 && word.bytes().all(|b| b.is_ascii_digit()) || word.bytes().all(|b| b"ivx".contains(&b))
    };
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    text.len() <= LONGEST
        && words.clone().any(is_number)
        && words.all(|word| is_number(word) || word.eq_ignore_ascii_case("page") || word == "of")
}

pub fn find_notes(page: &mut Page, body_size: f32) {
    if let Some(top) = small_notes(page, body_size).or_else(|| numbered_notes(page)) {
        let notes = page.lines.iter_mut().filter(|line| line.role == Role::Body && line.y >= top);
        notes.for_each(|line| line.role = Role::Note);
    }
}

/// The height of the first line that starts with a note's mark, among the small lines below all of the body.
fn small_notes(page: &Page, body_size: f32) -> Option<f32> {
    let large = page.with_role(Role::Body).filter(|line| line.size > body_size * NOTE_SIZE);
    let body_end = large.map(|line| line.y).max_by(f32::total_cmp)?;
    let below = page.with_role(Role::Body).filter(|line| line.y > body_end);
    let top = below.filter(|line| opens_note(line)).map(|line| line.y).min_by(f32::total_cmp)?;
    (top > page.height / 2.0).then_some(top)
}

/// Notes in the body's own size start at a line that opens with a raised number which was used above it.
fn numbered_notes(page: &Page) -> Option<f32> {
    let mut used = Vec::new();
    for line in page.with_role(Role::Body) {
        for (range, _) in line.marks.iter().filter(|(_, mark)| *mark == Mark::NoteNumber) {
            let number = line.text.get(range.clone());
            if range.start > 0 {
                used.push(number);
            } else if used.contains(&number) && opens_note(line) {
                // In two columns, the body goes on beside the notes.
                let is_beside =
                    |other: &Line| other.y >= line.y && (other.left > line.right || other.right < line.left);
                return (!page.with_role(Role::Body).any(is_beside)).then_some(line.y);
            }
        }
    }
    None
}

pub fn opens_note(line: &Line) -> bool {
    let rest = line.text.trim_start_matches(|c: char| c.is_ascii_digit() || "*∗†‡".contains(c));
    (1..=3).contains(&(line.text.len() - rest.len()))
        && rest.trim_start().starts_with(|c: char| c.is_alphabetic() || "\"'“‘".contains(c))
}
