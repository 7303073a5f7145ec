//! Lays two texts side by side.

use textwrap::WordSplitter;
use textwrap::core::display_width;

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
        let padding = " ".repeat(column.saturating_sub(display_width(left)));
        format!("{left}{padding}{DIVIDER}{right}").trim_end().to_owned()
    };
    (0..left.len().max(right.len())).map(row).collect()
}

/// Breaks between words, and inside a word that is wider than the column.
pub fn wrap(text: &str, column: usize) -> Vec<String> {
    let words: Vec<_> = text.split_whitespace().map(super::harmless).collect();
    let options = textwrap::Options::new(column).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&words.join(" "), options).into_iter().map(String::from).collect()
}
