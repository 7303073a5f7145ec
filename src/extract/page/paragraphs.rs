//! Finds where paragraphs end, from the spacing, the indents and the lengths of lines.

use super::{Line, Placed};

/// Lines whose sizes differ by more than this are not of one paragraph.
const SIZE_CHANGE: f32 = 1.13;
/// A step this much longer than the usual one is the space between paragraphs.
const WIDE_STEP: f32 = 1.25;
/// No line spacing is wider than this many times the size.
const WIDEST_SPACING: f32 = 3.0;
/// A line that fills less of its column than this was ended on purpose.
const SHORT_LINE: f32 = 0.7;
/// A full line may fall short of the edge by this share of the column.
const RAGGED: f32 = 0.15;
/// Even a newspaper's column holds more.
const SHORT_BYTES: usize = 20;
/// A column's edge and spacing are taken from this many lines on each side.
const NEIGHBOURS: usize = 5;

pub fn split<'a, 'b>(lines: &'a [Placed<'b>]) -> Vec<&'a [Placed<'b>]> {
    let (mut paragraphs, mut start) = (Vec::new(), 0);
    for end in 1..=lines.len() {
        if end == lines.len() || breaks_after(lines, end - 1) {
            paragraphs.push(&lines[start..end]);
            start = end;
        }
    }
    paragraphs
}

fn breaks_after(lines: &[Placed], index: usize) -> bool {
    let ((page, line), (next_page, next)) = (lines[index], lines[index + 1]);
    let is_closed = line.text.trim_end_matches(['"', '\'', '”', '’', ')']).ends_with(['.', '!', '?', ':', '。']);
    let size_change = (line.size / next.size).max(next.size / line.size);
    let step = step(lines[index], lines[index + 1]);
    if !is_closed && next.text.starts_with(char::is_lowercase) {
        let is_far = step.is_some_and(|step| step > line.size * WIDEST_SPACING) && line.text.len() < SHORT_BYTES;
        return is_far || size_change > SIZE_CHANGE * SIZE_CHANGE;
    }
    if size_change > SIZE_CHANGE || line.text.len() < SHORT_BYTES || next_page > page + 1 {
        return true;
    }
    let around = &lines[index.saturating_sub(NEIGHBOURS)..lines.len().min(index + NEIGHBOURS + 1)];
    // A title or a table nearby may be wider than the column, so only the nearest lines can cut a sentence.
    let witnesses = if is_closed { around } else { &lines[index.saturating_sub(1)..index + 2] };
    let column = witnesses.iter().filter(|(_, other)| overlap(line, other) && other.size < line.size * SIZE_CHANGE);
    let right = column.map(|(_, other)| other.right).fold(line.right, f32::max);
    let first_word = next.text.find(' ').unwrap_or(next.text.len()) + 2;
    let would_fit = line.right + (next.right - next.left) * first_word as f32 / next.text.len() as f32 * 1.2 < right;
    if would_fit && (is_closed || line.right - line.left < (right - line.left) * SHORT_LINE) {
        return true;
    }
    let is_indented = overlap(line, next) && next.left > line.left + line.size * 0.8;
    // In a hanging indent, as in a reference list, the indented line is short, or the next one stays in.
    let stays_in = lines.get(index + 2).is_some_and(|(_, after)| after.left > next.left - next.size * 0.3);
    if is_closed && is_indented && !stays_in && next.right > right - (right - line.left) * RAGGED {
        return true;
    }
    let steps = around.array_windows().filter_map(|[above, below]| self::step(*above, *below));
    let usual = steps.filter(|step| *step > line.size * 0.9).fold(line.size * WIDEST_SPACING, f32::min);
    step.is_some_and(|step| step > usual * WIDE_STEP)
}

/// How far down the second line lies, if the two share a page and a column.
fn step((page, line): Placed, (next_page, next): Placed) -> Option<f32> {
    (page == next_page && next.y > line.y && overlap(line, next)).then_some(next.y - line.y)
}

fn overlap(a: &Line, b: &Line) -> bool {
    a.left < b.right && b.left < a.right
}
