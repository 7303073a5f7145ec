//! Tells which indented text is a block quotation.

use super::{Line, ends_sentence, word_count};
use crate::model::{ByteSpan, Region, RegionKind};

/// A shorter block is a quotation only after a colon, and a far shorter one is a formula or a label.
const BLOCK_WORDS: usize = 25;
const FEWEST_WORDS: usize = 6;
/// The prose that leads up to a quotation has at least this many bytes on its last line, unless a colon ends it.
const LEAD_BYTES: usize = 60;

pub fn find(text: &str, lines: &[Line], indented: &[ByteSpan], regions: &[Region]) -> Vec<ByteSpan> {
    // Where nearly all is indented, that is the margin.
    if indented.is_empty() || 5 * indented.iter().map(|span| span.range().len()).sum::<usize>() > 4 * text.len() {
        return Vec::new();
    }
    let others = regions.iter().filter(|region| {
        !matches!(region.kind, RegionKind::PageFurniture | RegionKind::NoteMark | RegionKind::Quotation)
    });
    let others = ByteSpan::merged(others.map(|region| region.span).collect());
    let holds = |sorted: &[ByteSpan], line: &Line| ByteSpan::holding(sorted, line.start as u32).is_some();
    let is_inset = |line: &Line| holds(indented, line) && !holds(&others, line);
    let body: Vec<Line> = lines.iter().copied().filter(|line| !line.is_note).collect();
    let runs: Vec<&[Line]> = body.chunk_by(|a, b| is_inset(a) == is_inset(b)).collect();
    let mut found = Vec::new();
    for [before, block] in runs.array_windows().filter(|[_, block]| is_inset(&block[0])) {
        let lead = &before[before.len() - 1];
        let words: usize = block.iter().map(|line| word_count(line.text)).sum();
        let is_announced = lead.text.trim_end_matches(char::is_numeric).ends_with([':', ',']);
        let follows_prose = !holds(&others, lead) && (ends_sentence(lead.text) || lead.text.len() >= LEAD_BYTES);
        let is_quotation = is_announced && words >= FEWEST_WORDS || follows_prose && words >= BLOCK_WORDS;
        if is_quotation && !is_item(block[0].text) {
            // A page's notes may stand between two of its lines.
            let parts = block.chunk_by(|a, b| {
                others.partition_point(|span| (span.start as usize) < a.start)
                    == others.partition_point(|span| (span.start as usize) < b.start)
            });
            found.extend(parts.map(|part| ByteSpan::new(part[0].start, part[part.len() - 1].end())));
        }
    }
    found
}

/// "•", "2." or "(b)" and then a space.
fn is_item(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_bullet =
        first.chars().count() == 1 && !first.starts_with(|c: char| c.is_alphanumeric() || c == '…') || first == "o";
    is_bullet
        || first.len() <= 4
            && first.ends_with(['.', ')'])
            && first.contains(|c: char| c.is_ascii_digit() || first.len() <= 3 && c.is_lowercase())
}
