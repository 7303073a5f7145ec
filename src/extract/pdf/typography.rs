//! Puts glyphs that a typesetter took out of their line back into it: drop capitals and vertical columns.

use super::glyph::Glyph;
use crate::page::is_ideographic;

/// A drop capital is two lines high at least.
const DROP_SIZE: f32 = 1.8;
/// A page with more lone large capitals is a chart or a poster.
const MOST_DROP_CAPITALS: usize = 20;
/// Fewer characters under each other may be the cells of a table.
const COLUMN_GLYPHS: usize = 6;

/// Moves each drop capital to the start of the highest line beside it, wherever it was drawn.
pub fn join_drop_capitals(glyphs: &mut [Glyph]) {
    let mut tried = 0;
    let mut at = 0;
    while at < glyphs.len() && tried < MOST_DROP_CAPITALS {
        let capital = glyphs[at];
        at += 1;
        if !capital.letter.is_uppercase() || capital.size < 16.0 || !stands_alone(glyphs, at - 1) {
            continue;
        }
        tried += 1;
        let is_beside = |glyph: &Glyph| {
            glyph.turn == capital.turn
                && glyph.size * DROP_SIZE < capital.size
                && (capital.right - glyph.size * 0.6..capital.right + glyph.size * 1.2).contains(&glyph.left)
                && (capital.y - capital.size * 0.8..capital.y - glyph.size * 0.7)
                    .contains(&(glyph.y - glyph.size * 0.1))
        };
        let opens_line = |index: usize| {
            index
                .checked_sub(1)
                .is_none_or(|before| (glyphs[before].y - glyphs[index].y).abs() > glyphs[index].size / 2.0)
        };
        let beside = (0..glyphs.len()).filter(|&index| is_beside(&glyphs[index]) && opens_line(index));
        let Some(first) = beside.min_by(|&a, &b| glyphs[a].y.total_cmp(&glyphs[b].y)) else { continue };
        let Glyph { left, y, size, .. } = glyphs[first];
        glyphs[at - 1] = Glyph { left: left - size * 0.7, right: left, y, size, ..capital };
        if first >= at {
            glyphs[at - 1..first].rotate_left(1);
            at -= 1;
        } else {
            glyphs[first..at].rotate_right(1);
        }
    }
}

fn stands_alone(glyphs: &[Glyph], at: usize) -> bool {
    let own = &glyphs[at];
    let is_mate = |other: &Glyph| {
        other.letter.is_alphanumeric() && other.size * DROP_SIZE > own.size && (other.y - own.y).abs() < own.size / 2.0
    };
    !glyphs[at.saturating_sub(2)..at].iter().chain(glyphs[at + 1..].iter().take(2)).any(is_mate)
}

/// Chinese and Japanese may run down the page in upright characters. Each column becomes a turned row.
pub fn turn_columns(glyphs: &mut [Glyph], page_width: f32) {
    // Punctuation is shifted within its square, and Latin words lie on their side.
    let is_below = |a: &Glyph, b: &Glyph| {
        let (across, down) = (b.place[0] - a.place[0], b.place[1] - a.place[1]);
        across.abs() < a.size * 0.8 && down > across.abs().min(a.size * 0.1) && down < a.size * 2.6
    };
    let upright = |run: &[Glyph]| run.iter().filter(|glyph| glyph.turn == 0 && is_ideographic(glyph.letter)).count();
    let all = upright(glyphs);
    if all < COLUMN_GLYPHS || glyphs.chunk_by(is_below).all(|run| upright(run) < COLUMN_GLYPHS) {
        return;
    }
    let in_columns: usize = glyphs.chunk_by(is_below).map(upright).filter(|count| *count >= COLUMN_GLYPHS).sum();
    let fewest = if in_columns * 2 > all { 1 } else { COLUMN_GLYPHS };
    for column in glyphs.chunk_by_mut(is_below).filter(|run| run.len() > 1 && upright(run) >= fewest) {
        let ([x, top], bottom) = (column[0].place, column[column.len() - 1].place[1]);
        let step = (bottom - top) / (column.len() - 1) as f32;
        for (index, glyph) in column.iter_mut().enumerate() {
            let left = top + step * index as f32;
            *glyph = Glyph { left, right: left + step, y: page_width - x, turn: 1, ..*glyph };
        }
    }
}
