//! Lays two texts side by side.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width of output that goes to a pipe or a file.
const DEFAULT_WIDTH: usize = 100;
/// Narrower columns hold too few words, and wider ones are hard to read across.
const WIDTHS: std::ops::RangeInclusive<usize> = 50..=160;
const DIVIDER: &str = " | ";

pub fn screen_width() -> usize {
    let terminal = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0));
    terminal.unwrap_or(DEFAULT_WIDTH).clamp(*WIDTHS.start(), *WIDTHS.end())
}

pub fn side_by_side(left: &str, right: &str, width: usize) -> Vec<String> {
    let column = (width - DIVIDER.len()) / 2;
    let (left, right) = (wrap(left, column), wrap(right, column));
    let row = |place: usize| {
        let [left, right] = [&left, &right].map(|lines| lines.get(place).map_or("", String::as_str));
        let padding = " ".repeat(column.saturating_sub(left.width()));
        format!("{left}{padding}{DIVIDER}{right}").trim_end().to_owned()
    };
    (0..left.len().max(right.len())).map(row).collect()
}

/// Breaks between words, and inside a word that is wider than the column.
pub fn wrap(text: &str, column: usize) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    for word in text.split_whitespace().map(super::harmless) {
        if used > 0 && used + 1 + word.width() > column {
            lines.push(std::mem::take(&mut line));
            used = 0;
        }
        for c in (used > 0).then_some(' ').into_iter().chain(word.chars()) {
            let width = c.width().unwrap_or(0);
            if used + width > column {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            line.push(c);
            used += width;
        }
    }
    lines.push(line);
    lines
}
