//! Finds the cells of tables: pieces of text that stand side by side, and are read one after the other.

use std::ops::Range;

use super::Placed;
use crate::builder::is_row_heading;
use crate::model::RegionKind;

/// A taller piece is a column of the page.
const CELL_LINES: usize = 14;
/// The cells of one column share their left edge, their right edge or their middle, within this many points.
const ALIGNED: f32 = 1.5;

/// A line, and a byte of it.
pub type Spot = (usize, usize);

/// A line, or its part between two wide gaps.
struct Piece<'a> {
    text: &'a str,
    start: Spot,
    page: usize,
    left: f32,
    right: f32,
    y: f32,
    size: f32,
}

/// The cells as ranges of pieces.
type Row = Vec<Range<usize>>;

/// Each cell and each table's headings, with its start and its end.
pub fn find(lines: &[Placed]) -> Vec<(RegionKind, Spot, Spot)> {
    let pieces = pieces(lines);
    let mut rows = rows(&pieces);
    rows.retain(|row| row.len() > 2 || !is_marker(pieces[row[0].start].text));
    let is_aligned = |a: &Piece, b: &Piece| {
        [a.left - b.left, a.right - b.right, (a.left + a.right - b.left - b.right) / 2.0]
            .iter()
            .any(|apart| apart.abs() < ALIGNED)
    };
    let mut found = Vec::new();
    let mut label = |kind, own: Range<usize>| {
        let (first, last) = (&pieces[own.start], &pieces[own.end - 1]);
        found.push((kind, first.start, (last.start.0, last.start.1 + last.text.len())));
    };
    for table in rows.chunk_by(|row, next| next[0].start <= row[row.len() - 1].end + 2) {
        // One wide gap may be chance, as in a justified line.
        let has_columns = table.array_windows().any(|[row, next]| {
            row[1..]
                .iter()
                .take(8)
                .any(|a| next[1..].iter().take(8).any(|b| is_aligned(&pieces[a.start], &pieces[b.start])))
        });
        if has_columns
            || table[0].len() > 2
                && table[0].iter().all(|cell| !pieces[cell.start].text.starts_with(char::is_lowercase))
        {
            label(RegionKind::TableHead, table[0][0].start..table[0][table[0].len() - 1].end);
            let first_cells = table[1..].iter().map(|row| row[0].clone());
            let headings = first_cells.filter(|cell| cell.len() == 1 && is_row_heading(pieces[cell.start].text));
            headings.for_each(|cell| label(RegionKind::TableHead, cell));
            table.iter().flatten().for_each(|cell| label(RegionKind::TableCell, cell.clone()));
        }
    }
    found
}

fn pieces<'a>(lines: &[Placed<'a>]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::with_capacity(lines.len());
    for (number, &(page, line)) in lines.iter().enumerate() {
        let starts = [(0, line.left)].into_iter().chain(line.gaps.iter().map(|gap| (gap.at, gap.to)));
        let ends = line.gaps.iter().map(|gap| (gap.at, gap.from)).chain([(line.text.len(), line.right)]);
        pieces.extend(starts.zip(ends).map(|((from, left), (to, right))| {
            let text = line.text.get(from..to).unwrap_or_default();
            Piece { text, start: (number, from), page, left, right, y: line.y, size: line.size }
        }));
    }
    pieces
}

/// A row shows where reading moves to the right without moving down.
fn rows(pieces: &[Piece]) -> Vec<Row> {
    let is_under = |above: &Piece, below: &Piece| {
        above.page == below.page
            && (0.5..2.5).contains(&((below.y - above.y) / above.size))
            && below.left < above.right
            && above.left < below.right
    };
    let mut rows: Vec<Row> = Vec::new();
    for at in 1..pieces.len() {
        let (last, next) = (&pieces[at - 1], &pieces[at]);
        if last.page != next.page || next.left < last.right || next.y > last.y + last.size {
            continue;
        }
        let below = (at + 1..pieces.len())
            .take(CELL_LINES)
            .take_while(|&own| is_under(&pieces[own - 1], &pieces[own]) && pieces[own].left > last.right)
            .count();
        let taken = rows.last().map_or(0, |row| row[row.len() - 1].end);
        let is_beside = |own: &usize| {
            is_under(&pieces[*own], &pieces[own + 1])
                && pieces[*own].right < next.left
                && pieces[*own].y > next.y - 0.8 * next.size
        };
        let above = (taken..at - 1).rev().take(CELL_LINES).take_while(is_beside).count();
        match rows.last_mut() {
            _ if above.max(below) == CELL_LINES => {}
            Some(row) if taken == at => row.push(at..at + 1 + below),
            _ if taken > at => {}
            _ => rows.push(vec![at - 1 - above..at, at..at + 1 + below]),
        }
    }
    rows
}

/// The bullet or the number of an item in a list.
fn is_marker(text: &str) -> bool {
    let text = text.trim();
    text.chars().count() == 1
        || text.len() <= 6 && (text.ends_with(['.', ')', ']']) || !text.contains(char::is_alphabetic))
}
