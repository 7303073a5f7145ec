//! Groups glyphs into rows. The order of drawing is the order of reading, save where it plainly is not.
//!
//! Distances are in ems: multiples of the type size.

use super::glyph::Glyph;

/// A superscript is raised by about 0.35, and the next line lies at least 1 lower.
const SAME_ROW: f32 = 0.6;
/// Accents and kerning step back by less.
const STEP_BACK: f32 = 1.0;
/// A piece drawn later joins a row that it touches this closely.
const TOUCHING: f32 = 0.6;
const ROWS_SEARCHED: usize = 80;
/// A gutter is this wide at least, starts the second column at one place in this many rows, and has prose beside it.
const GUTTER: f32 = 0.9;
const COLUMN_ROWS: usize = 4;
const COLUMN_GLYPHS: usize = 20;

/// Never empty.
pub type Row = Vec<Glyph>;

pub fn rows(glyphs: &[Glyph]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let follows = |a: &Glyph, b: &Glyph| is_level(a, b) && b.left > a.left - a.size.max(b.size) * STEP_BACK;
    for piece in glyphs.chunk_by(follows) {
        let is_ink = |glyph: &Glyph| !glyph.letter.is_whitespace();
        let (Some(first), Some(last)) = (piece.iter().position(is_ink), piece.iter().rposition(is_ink)) else {
            continue;
        };
        let piece = &piece[first..=last];
        if rows.last().is_some_and(|last| is_overprint(last, piece)) {
            continue;
        }
        match rows.iter_mut().rev().take(ROWS_SEARCHED).find(|row| fits_into(piece, row)) {
            Some(row) => {
                row.extend(piece);
                row.sort_by(|a, b| a.left.total_cmp(&b.left));
            }
            None => rows.push(piece.to_vec()),
        }
    }
    rows
}

fn is_level(a: &Glyph, b: &Glyph) -> bool {
    a.turn == b.turn && (a.y - b.y).abs() < a.size.max(b.size) * SAME_ROW
}

/// True if the piece lies in or against the row, and on none of its letters.
fn fits_into(piece: &[Glyph], row: &[Glyph]) -> bool {
    const LONGEST_ROW: usize = 1000;
    let (first, last, reach) = (&piece[0], &piece[piece.len() - 1], row[0].size.min(piece[0].size) * TOUCHING);
    let is_free = |glyph: &Glyph| {
        let middle = (glyph.left + glyph.right) / 2.0;
        !row.iter().any(|other| other.left < middle && middle < other.right && !other.letter.is_whitespace())
    };
    is_level(&row[0], first)
        && (row[0].y - first.y).abs() < reach
        && row.len() + piece.len() < LONGEST_ROW
        && first.left < row[row.len() - 1].right + reach
        && last.right > row[0].left - reach
        && piece.iter().all(is_free)
}

/// A shadow, or bold made by printing twice.
fn is_overprint(row: &[Glyph], piece: &[Glyph]) -> bool {
    let is_same = |(a, b): (&Glyph, &Glyph)| {
        a.letter == b.letter && a.hiding.is_none() && (a.left - b.left).abs().max((a.y - b.y).abs()) < a.size * 0.2
    };
    row.len() >= piece.len() && row[row.len() - piece.len()..].iter().zip(piece).all(is_same)
}

/// The index of the first glyph after a gap that may be the gutter between two columns.
fn gutter(row: &[Glyph]) -> Option<usize> {
    let ink = || row.iter().enumerate().filter(|(_, glyph)| !glyph.letter.is_whitespace());
    let gaps = ink().zip(ink().skip(1)).map(|((_, a), (index, b))| (index, (b.left - a.right) / b.size));
    let (index, _) = gaps.filter(|(_, gap)| *gap > GUTTER).max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(index)
}

/// Some programs draw two columns row by row. Their right halves are moved after their left halves.
pub fn part_columns(rows: Vec<Row>) -> Vec<Row> {
    let gutters: Vec<_> = rows.iter().map(|row| gutter(row)).collect();
    let edge = |at: usize| Some(rows.get(at)?[gutters[at]?].left);
    let (mut cuts, mut start) = (vec![None; rows.len()], 0);
    while start < rows.len() {
        let Some(x) = edge(start) else {
            start += 1;
            continue;
        };
        let near = rows[start][0].size * 2.5;
        let keeps_to_one_side = |row: &Row| row[row.len() - 1].right < x || row[0].left > x - near;
        let goes_on = |&at: &usize| {
            rows[at][0].y > rows[at - 1][0].y
                && (edge(at).is_some_and(|other| (other - x).abs() < near) || keeps_to_one_side(&rows[at]))
        };
        let end = (start + 1..rows.len()).find(|at| !goes_on(at)).unwrap_or(rows.len());
        let is_prose = |&at: &usize| gutters[at].is_some_and(|cut| cut.min(rows[at].len() - cut) >= COLUMN_GLYPHS);
        if (start..end).filter(is_prose).count() >= COLUMN_ROWS.max((end - start) / 3) {
            for at in start..end {
                let aligned = edge(at).is_some_and(|other| (other - x).abs() < near);
                let whole = if rows[at][0].left > x - near { 0 } else { rows[at].len() };
                cuts[at] = Some((gutters[at].filter(|_| aligned).unwrap_or(whole), at + 1 == end));
            }
        }
        start = end;
    }
    let (mut ordered, mut right) = (Vec::with_capacity(rows.len()), Vec::new());
    for (mut row, cut) in rows.into_iter().zip(cuts) {
        let (cut, is_last) = cut.unwrap_or((row.len(), false));
        right.extend(Some(row.split_off(cut)).filter(|half| !half.is_empty()));
        ordered.extend(Some(row).filter(|half| !half.is_empty()));
        if is_last {
            ordered.append(&mut right);
        }
    }
    ordered
}
