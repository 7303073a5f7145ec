//! Reads the tables of a Word 97 file that say where its text lies, as [MS-DOC] lays them out.

use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use crate::bytes::{u16_at, u32_at};

/// Where the file header holds the offset and length of each table.
pub const STYLE_SHEET: usize = 0xa2;
pub const CHARACTER_PAGES: usize = 0xfa;
pub const PARAGRAPH_PAGES: usize = 0x102;
const PIECE_TABLE: usize = 0x1a2;
const PAGE_BYTES: usize = 512;
const COMPRESSED: usize = 1 << 30;

/// The two streams of a document.
pub struct Streams {
    pub main: Vec<u8>,
    pub table: Vec<u8>,
}

/// One UTF-16 unit of text, and its offset in the main stream, by which formatting is found.
#[derive(Clone, Copy)]
pub struct Unit {
    pub value: u16,
    pub offset: u32,
}

/// The formatting of the text at a range of offsets: a list of property changes.
pub type Run<'a> = (Range<usize>, &'a [u8]);

impl Streams {
    pub fn table_at(&self, field: usize) -> Option<&[u8]> {
        self.table.get(u32_at(&self.main, field)?..)?.get(..u32_at(&self.main, field + 4)?)
    }

    /// The text of all the stories, in order.
    pub fn text(&self) -> Option<Vec<Unit>> {
        let mut table = self.table_at(PIECE_TABLE)?;
        while table.first() == Some(&1) {
            table = table.get(3 + u16_at(table, 1)?..)?;
        }
        let pieces = table.get(5..)?.get(..u32_at(table, 1)?)?;
        let count = pieces.len().checked_sub(4)? / 12;
        let all_bytes: Vec<u8> = (0..=u8::MAX).collect();
        let ansi: Vec<u16> = WINDOWS_1252.decode_without_bom_handling(&all_bytes).0.encode_utf16().collect();
        let mut units = Vec::new();
        for index in 0..count {
            let length = u32_at(pieces, index * 4 + 4)?.checked_sub(u32_at(pieces, index * 4)?)?;
            let place = u32_at(pieces, (count + 1) * 4 + index * 8 + 2)?;
            let (start, width) = if place & COMPRESSED == 0 { (place, 2) } else { ((place ^ COMPRESSED) / 2, 1) };
            let bytes = self.main.get(start..)?.get(..length * width)?;
            // Pieces that overlap could make a small file a huge text.
            if units.len() + length > self.main.len() {
                return None;
            }
            units.extend(bytes.chunks_exact(width).enumerate().map(|(at, unit)| Unit {
                value: u16_at(unit, 0).map_or(ansi[usize::from(unit[0])], |value| value as u16),
                offset: (start + at * width) as u32,
            }));
        }
        Some(units)
    }

    /// The runs of characters or of paragraphs, sorted. A paragraph's list starts with the number of its style.
    pub fn runs(&self, field: usize) -> Vec<Run<'_>> {
        let index = self.table_at(field).unwrap_or_default();
        let count = (index.len().saturating_sub(4) / 8).min(self.main.len() / PAGE_BYTES);
        let page = |at| self.main.get(u32_at(index, (count + 1 + at) * 4)? * PAGE_BYTES..)?.get(..PAGE_BYTES);
        let mut runs: Vec<_> = (0..count).filter_map(page).flat_map(|page| page_runs(page, field)).collect();
        runs.sort_by_key(|(range, _)| range.start);
        runs
    }
}

fn page_runs(page: &[u8], field: usize) -> impl Iterator<Item = Run<'_>> {
    let count = usize::from(page[PAGE_BYTES - 1]);
    (0..count).filter_map(move |index| {
        let entry_bytes = if field == PARAGRAPH_PAGES { 13 } else { 1 };
        let at = usize::from(*page.get((count + 1) * 4 + index * entry_bytes)?) * 2;
        let (start, length) = match (at, field, usize::from(page[at])) {
            (0, ..) => (0, 0),
            (_, PARAGRAPH_PAGES, 0) => (at + 2, usize::from(page[at + 1]) * 2),
            (_, PARAGRAPH_PAGES, words) => (at + 1, words * 2 - 1),
            (_, _, bytes) => (at + 1, bytes),
        };
        Some((u32_at(page, index * 4)?..u32_at(page, index * 4 + 4)?, page.get(start..start + length)?))
    })
}

/// The list of the run that holds `offset`.
pub fn find<'a>(runs: &[Run<'a>], offset: u32) -> &'a [u8] {
    let run = runs.get(runs.partition_point(|(range, _)| range.end <= offset as usize));
    run.filter(|(range, _)| range.contains(&(offset as usize))).map_or(&[], |(_, changes)| changes)
}

/// Each change's code and operand.
pub fn changes(mut list: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    const TABLE_DEFINITION: usize = 0xd608;
    std::iter::from_fn(move || {
        let code = u16_at(list, 0)?;
        let (start, length) = match code >> 13 {
            0 | 1 => (2, 1),
            2 | 4 | 5 => (2, 2),
            3 => (2, 4),
            7 => (2, 3),
            _ if code == TABLE_DEFINITION => (4, u16_at(list, 2)?.saturating_sub(1)),
            _ => (3, usize::from(*list.get(2)?)),
        };
        let operand;
        (operand, list) = list.get(start..)?.split_at_checked(length)?;
        Some((code, operand))
    })
}
