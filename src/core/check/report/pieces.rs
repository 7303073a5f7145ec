//! Cuts the submission into paragraphs, and those into pieces that each look one way throughout.

use std::collections::BTreeSet;
use std::ops::Range;

use super::findings::Findings;
use super::matches::within;
use super::shared_words::differing;
use crate::api::{FlagKind, RegionKind, SetAsideReason};

/// Lines of these lengths may have been wrapped by an editor or a page's edge.
const WRAPPED_LINE: std::ops::RangeInclusive<usize> = 40..=140;

pub struct Paragraph {
    pub heading: bool,
    /// The kind of the part that it begins in, if that part is left out of the score.
    pub uncounted: Option<RegionKind>,
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    pub range: Range<usize>,
    /// The place in `Findings::cells` of the cell that it belongs to.
    pub cell: Option<usize>,
    pub disguise: Option<FlagKind>,
    /// The kinds of the other flags that are about it.
    pub warnings: Vec<i32>,
    /// A template or brief holds it.
    pub given: bool,
}

/// What covers a stretch of text. Within a kind, the least wins.
#[derive(Clone, Copy)]
enum Layer {
    Cell { length: usize, index: usize },
    Disguise { rank: usize, index: usize },
    Uncounted { kind: RegionKind, index: usize },
    Warning { kind: i32, index: usize },
    Heading { index: usize },
    Template { index: usize },
}

/// A text with more, such as a large workbook, has its short ones joined.
const MOST_PARAGRAPHS: usize = 20_000;

/// In the order in which they take precedence.
const DISGUISES: [FlagKind; 5] = [
    FlagKind::HiddenText,
    FlagKind::UnreadableText,
    FlagKind::Homoglyphs,
    FlagKind::InvisibleCharacters,
    FlagKind::AlteredSpacing,
];

/// No piece crosses the edge of a cell, a differing word, a flagged span or a region.
pub fn paragraphs(findings: &Findings) -> Vec<Paragraph> {
    let mut events = Vec::new();
    for (range, layer) in layers(findings).into_iter().filter(|(range, _)| !range.is_empty()) {
        events.extend([(range.start, Some((layer, true))), (range.end, Some((layer, false)))]);
    }
    let shown = findings.matches.iter().filter(|found| found.repeats.is_none());
    for range in shown.flat_map(|found| differing(&findings.text, found.passage)) {
        events.extend([(range.start, None), (range.end, None)]);
    }
    events.sort_unstable_by_key(|(at, _)| *at);

    let mut events = events.into_iter().peekable();
    let mut open = Open::default();
    let mut paragraphs = Vec::new();
    for range in paragraph_ranges(&findings.text) {
        let mut paragraph = Paragraph { heading: true, uncounted: None, pieces: Vec::new() };
        let mut at = range.start;
        while at < range.end {
            while let Some((_, change)) = events.next_if(|(position, _)| *position <= at) {
                if let Some((layer, opens)) = change {
                    open.set(layer, opens);
                }
            }
            let end = events.peek().map_or(range.end, |(position, _)| range.end.min(*position));
            if at == range.start {
                paragraph.uncounted = open.uncounted.first().map(|(kind, _)| *kind);
            }
            paragraph.heading &= !open.headings.is_empty();
            paragraph.pieces.push(Piece {
                range: at..end,
                cell: open.cells.first().map(|(_, index)| *index),
                disguise: open.disguises.first().and_then(|(rank, _)| DISGUISES.get(*rank).copied()),
                warnings: open.warnings.iter().map(|(kind, _)| *kind).collect(),
                given: !open.templates.is_empty(),
            });
            at = end;
        }
        paragraphs.push(paragraph);
    }
    paragraphs
}

#[derive(Default)]
struct Open {
    cells: BTreeSet<(usize, usize)>,
    disguises: BTreeSet<(usize, usize)>,
    uncounted: BTreeSet<(RegionKind, usize)>,
    warnings: BTreeSet<(i32, usize)>,
    headings: BTreeSet<usize>,
    templates: BTreeSet<usize>,
}

impl Open {
    fn set(&mut self, layer: Layer, opens: bool) {
        fn set<T: Ord>(set: &mut BTreeSet<T>, value: T, opens: bool) {
            if opens {
                set.insert(value);
            } else {
                set.remove(&value);
            }
        }
        match layer {
            Layer::Cell { length, index } => set(&mut self.cells, (length, index), opens),
            Layer::Disguise { rank, index } => set(&mut self.disguises, (rank, index), opens),
            Layer::Uncounted { kind, index } => set(&mut self.uncounted, (kind, index), opens),
            Layer::Warning { kind, index } => set(&mut self.warnings, (kind, index), opens),
            Layer::Heading { index } => set(&mut self.headings, index, opens),
            Layer::Template { index } => set(&mut self.templates, index, opens),
        }
    }
}

fn layers(findings: &Findings) -> Vec<(Range<usize>, Layer)> {
    let length = findings.text.len();
    let mut layers = Vec::new();
    for (index, cell) in findings.cells.iter().enumerate() {
        layers.push((cell.place.start..cell.place.end.min(length), Layer::Cell { length: cell.place.len(), index }));
    }
    for flag in &findings.report.flags {
        let rank = DISGUISES.iter().position(|kind| *kind == flag.kind());
        for span in &flag.spans {
            let index = layers.len();
            let layer = rank.map_or(Layer::Warning { kind: flag.kind, index }, |rank| Layer::Disguise { rank, index });
            layers.push((within(Some(*span), length), layer));
        }
    }
    let templates = findings.report.set_aside.iter().filter(|aside| aside.reason() == SetAsideReason::Template);
    for (index, passage) in templates.flat_map(|aside| &aside.passages).enumerate() {
        layers.push((within(passage.submission, length), Layer::Template { index }));
    }
    for (index, region) in findings.report.regions.iter().enumerate() {
        let layer = match region.kind() {
            RegionKind::Heading => Layer::Heading { index },
            kind @ (RegionKind::CoverPage
            | RegionKind::Contents
            | RegionKind::PageFurniture
            | RegionKind::References) => Layer::Uncounted { kind, index },
            _ => continue,
        };
        layers.push((within(region.span, length), layer));
    }
    layers
}

/// The paragraphs without the white space around them. Hard-wrapped lines are joined.
pub fn paragraph_ranges(text: &[char]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut previous: &[char] = &[];
    let mut at = 0;
    for raw in text.split(|c| matches!(c, '\n' | '\u{c}' | '\u{2029}')) {
        let indent = raw.iter().take_while(|c| c.is_whitespace()).count();
        let end = raw.iter().rposition(|c| !c.is_whitespace()).map_or(indent, |last| last + 1);
        let line = raw.get(indent..end).unwrap_or_default();
        match ranges.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if continues(previous, line) => last.end = at + end,
            _ => ranges.push(at + indent..at + end),
        }
        previous = line;
        at += raw.len() + 1;
    }
    if ranges.len() > MOST_PARAGRAPHS {
        ranges.dedup_by(|next, last| {
            let joins = next.end - last.start <= text.len() / MOST_PARAGRAPHS * 2;
            last.end = if joins { next.end } else { last.end };
            joins
        });
    }
    ranges
}

fn continues(previous: &[char], line: &[char]) -> bool {
    let (Some(last), Some(first)) = (previous.last(), line.first()) else { return false };
    let unfinished = !matches!(last, '.' | '!' | '?' | ':' | '"' | '”' | ')');
    let listed = matches!(first, '-' | '*' | '•');
    first.is_lowercase() || (unfinished && !listed && WRAPPED_LINE.contains(&previous.len()))
}

/// The short name under which a character that takes no room, or reorders its neighbours, is shown.
/// Joiners and soft hyphens are ordinary in emoji and many scripts, so they are named only where `flagged`.
pub fn invisible_name(c: char, flagged: bool) -> Option<String> {
    let always = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        || (c.is_control() && !c.is_whitespace());
    let takes_no_room = matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200a}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{ffa0}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}');
    (always || (flagged && takes_no_room)).then(|| format!("U+{:04X}", u32::from(c)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api;

    fn paragraphs_of(text: &str) -> Vec<String> {
        let text: Vec<char> = text.chars().collect();
        paragraph_ranges(&text).into_iter().map(|range| text[range].iter().collect()).collect()
    }

    #[test]
    fn wrapped_lines_join_and_others_stay_apart() {
        let text = "Title\r\n\r\n  The harbour was dredged twice in the years before the\r\nGreat Storm.\r\nIt held.\n";
        assert_eq!(
            paragraphs_of(text),
            ["Title", "The harbour was dredged twice in the years before the\r\nGreat Storm.", "It held."]
        );
    }

    #[test]
    fn pieces_hold_all_text_once_whatever_the_spans() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let text: String =
                (0..random.usize(..80)).map(|_| random.choice(['a', 'É', '😀', ' ', '\n', '.']).unwrap()).collect();
            let mut span = || Some(api::Span { start: random.u32(..90), end: random.u32(..90) });
            let passages = (1..6)
                .map(|id| api::Passage { id, submission: span(), counted_words: span(), ..Default::default() })
                .collect();
            let sources = vec![api::Source { passages, ..Default::default() }];
            let report = api::Report { text, sources, ..Default::default() };
            let findings = Findings::of(&report, None);
            let pieces: Vec<Piece> = paragraphs(&findings).into_iter().flat_map(|p| p.pieces).collect();
            let shown: String = pieces.iter().flat_map(|piece| findings.slice(piece.range.clone())).collect();
            assert_eq!(shown.replace(char::is_whitespace, ""), report.text.replace(char::is_whitespace, ""));
        }
    }
}
