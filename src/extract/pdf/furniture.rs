//! Takes out what is printed over or beside the body, and would break its sentences: watermarks and line numbers.

use std::ops::Range;

use foldhash::HashSet;

use super::glyph::Glyph;
use super::rows::Row;
use crate::model::Hiding;

/// A watermark has at most this many different words. More would let prose be set aside by its colour.
const STAMP_WORDS: usize = 12;
/// It is tiled this often, or else stands once across the page in type of that many points.
const STAMP_REPEATS: usize = 3;
const STAMP_SIZE: f32 = 30.0;
/// Fewer numbers in a margin show no pattern.
const FEWEST_NUMBERS: usize = 3;
/// A line's number stands this many ems from its text at least.
const NUMBER_GAP: f32 = 0.6;

/// Removes the page's watermarks, and gives their words.
pub fn take_watermarks(glyphs: &mut Vec<Glyph>) -> Vec<String> {
    let kinds: [fn(&Glyph) -> bool; 2] = [|glyph| glyph.is_slanted, |glyph| glyph.is_pale];
    let mut stamps = Vec::new();
    for is_kind in kinds {
        // Tiles run over the edge of the page.
        let is_stamp = |glyph: &Glyph| is_kind(glyph) && matches!(glyph.hiding, None | Some(Hiding::OffPage));
        let stamped: Vec<_> = glyphs.iter().copied().filter(is_stamp).collect();
        let is_joined = |a: &Glyph, b: &Glyph| (b.left - a.right).abs().max((b.y - a.y).abs()) < a.size * 0.4;
        let pieces = stamped.chunk_by(is_joined).flat_map(|run| run.split(|glyph| glyph.letter.is_whitespace()));
        let spelt = pieces.map(|word| word.iter().map(|glyph| glyph.letter).collect::<String>());
        let mut words: Vec<_> = spelt.filter(|word| !word.is_empty()).collect();
        let (total, mut seen) = (words.len(), HashSet::default());
        words.retain(|word| seen.insert(word.clone()));
        let is_large = stamped.iter().all(|glyph| glyph.is_slanted && glyph.size >= STAMP_SIZE);
        if (1..=STAMP_WORDS).contains(&words.len()) && (total >= words.len() * STAMP_REPEATS || is_large) {
            glyphs.retain(|glyph| !is_stamp(glyph));
            stamps.push(words.join(" "));
        }
    }
    stamps
}

/// A number at one end of a row. `edge` is its side that faces the text, and grows towards the text.
struct Number {
    row: usize,
    glyphs: Range<usize>,
    value: u32,
    edge: f32,
}

/// Removes the numbers that count the lines in either margin, and gives them.
pub fn take_line_numbers(rows: &mut Vec<Row>) -> Option<String> {
    let numbers = [true, false].into_iter().find_map(|is_left| line_numbers(rows, is_left))?;
    for number in &numbers {
        rows[number.row].drain(number.glyphs.clone());
    }
    rows.retain(|row| !row.is_empty());
    Some(numbers.iter().map(|number| number.value.to_string()).collect::<Vec<_>>().join(" "))
}

fn line_numbers(rows: &[Row], is_left: bool) -> Option<Vec<Number>> {
    let mut numbers: Vec<_> = (0..rows.len()).filter_map(|at| number(&rows[at], at, is_left)).collect();
    if numbers.len() < FEWEST_NUMBERS {
        return None;
    }
    // The numbers of a list, a table or notes are in line with the body, and those of lines stand outside it.
    let mut body: Vec<&[Glyph]> = rows.iter().map(|row| &row[..]).collect();
    for Number { row, glyphs, .. } in &numbers {
        body[*row] = if is_left { &rows[*row][glyphs.end..] } else { &rows[*row][..glyphs.start] };
    }
    body.retain(|row| row.len() > 25);
    let edges = body.iter().map(|row| if is_left { row[0].left } else { -row[row.len() - 1].right });
    let mut edges: Vec<_> = edges.collect();
    edges.sort_by(f32::total_cmp);
    let margin = *edges.get(edges.len() / 10)?;
    numbers.retain(|number| number.edge < margin);
    let steps = |step| numbers.array_windows().filter(|[a, b]| b.value == a.value + step).count();
    let regular = [1, 2, 5, 10].map(steps).into_iter().max()?;
    let running_on = body.iter().filter(|row| row[0].letter.is_lowercase()).count();
    let is_counted = numbers.len() >= FEWEST_NUMBERS && (regular + 1) * 5 >= numbers.len() * 4;
    (is_counted && running_on * 4 >= body.len()).then_some(numbers)
}

fn number(row: &[Glyph], at: usize, is_left: bool) -> Option<Number> {
    let inward = |step: usize| row.get(if is_left { step } else { row.len().checked_sub(step + 1)? });
    let digits = (0..=5).find(|&step| !inward(step).is_some_and(|glyph| glyph.letter.is_ascii_digit()))?;
    let last = inward(digits.checked_sub(1)?)?;
    let taken = (digits..).find(|&step| !inward(step).is_some_and(|glyph| glyph.letter.is_whitespace()))?;
    let gap = inward(taken).map(|text| if is_left { text.left - last.right } else { last.left - text.right });
    let glyphs = if is_left { 0..taken } else { row.len() - taken..row.len() };
    let value = row[glyphs.clone()].iter().filter_map(|glyph| glyph.letter.to_digit(10)).fold(0, |sum, d| sum * 10 + d);
    let edge = if is_left { last.right } else { -last.left };
    gap.is_none_or(|gap| gap > last.size * NUMBER_GAP).then_some(Number { row: at, glyphs, value, edge })
}
