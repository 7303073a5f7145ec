//! Finds the runs of lines that are set in from the margin, as a block quotation is.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Line, Placed};

/// In points: a block is set in by at least the first, and a further column by more than the second.
const INSET: Range<f32> = 14.0..150.0;
/// The lines of one block start within this many points of each other.
const ALIGNED: f32 = 2.5;
/// A margin has at least one in this many of the text's bytes.
const MARGIN_SHARE: usize = 8;

pub fn find(lines: &[Placed]) -> Vec<Range<usize>> {
    let margins = margins(lines);
    let inset = |line: &Line| {
        margins.iter().rev().find(|&&margin| margin < line.left + ALIGNED).map_or(0.0, |margin| line.left - margin)
    };
    let (mut found, mut end) = (Vec::new(), 0);
    for run in lines.chunk_by(|(_, a), (_, b)| (inset(a) - inset(b)).abs() < ALIGNED) {
        let (mut block, depth) = (end..end + run.len(), inset(run[0].1));
        end = block.end;
        let Some((_, before)) = block.start.checked_sub(1).map(|at| lines[at]).filter(|_| INSET.contains(&depth))
        else {
            continue;
        };
        let right = run.iter().map(|(_, line)| line.right).fold(before.right, f32::max);
        let runs_on = |line: &Line| line.right > right - 0.2 * (right - line.left) && !is_closed(line);
        // The first line of the next paragraph is indented too.
        if lines.get(end).is_some_and(|(_, next)| {
            inset(next) < depth && (runs_on(run[run.len() - 1].1) || next.text.starts_with(char::is_lowercase))
        }) {
            block.end -= 1;
        }
        let has_wrapped = lines[block.clone()].array_windows().any(|[(_, line), _]| runs_on(line));
        if runs_on(before) && inset(before) > depth {
            // The block's own first line is set in further.
            block.start -= 1;
        } else if runs_on(before) && !before.text.ends_with(',') || !(has_wrapped || before.text.ends_with(':')) {
            // A hanging indent, or paragraphs of one line each.
            continue;
        }
        found.extend((!block.is_empty()).then_some(block));
    }
    found
}

fn is_closed(line: &Line) -> bool {
    line.text
        .trim_end_matches(|c: char| c.is_ascii_digit() || "\"'”’ ".contains(c))
        .ends_with(['.', '!', '?', ':', ')', '…'])
}

/// The left edge of each column.
fn margins(lines: &[Placed]) -> Vec<f32> {
    let mut bytes = BTreeMap::<i32, usize>::new();
    lines.iter().for_each(|(_, line)| *bytes.entry(line.left.round() as i32).or_default() += line.text.len());
    let all: usize = bytes.values().sum();
    let mut margins: Vec<f32> =
        bytes.into_iter().filter(|(_, own)| own * MARGIN_SHARE >= all).map(|(left, _)| left as f32).collect();
    margins.dedup_by(|next, kept| *next - *kept < INSET.end);
    margins
}
