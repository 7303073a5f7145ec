//! Turns byte offsets into the code point offsets that reports use.

use crate::api;
use crate::model::ByteSpan;

const BLOCK: usize = 64;

#[derive(Clone)]
pub struct CodePoints<'a> {
    bytes: &'a [u8],
    /// The code points before each block; empty for ASCII, where bytes are code points.
    before_block: Vec<u32>,
    /// If the text is pieces of a longer one: each piece's first byte here, and its first code point there.
    pieces: &'a [(u32, u32)],
}

impl<'a> CodePoints<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut before_block = Vec::new();
        if !text.is_ascii() {
            let mut total = 0;
            before_block.push(0);
            before_block.extend(text.as_bytes().chunks(BLOCK).map(|block| {
                total += count(block);
                total
            }));
        }
        Self { bytes: text.as_bytes(), before_block, pieces: &[] }
    }

    pub(super) fn in_pieces(self, pieces: &'a [(u32, u32)]) -> Self {
        Self { pieces, ..self }
    }

    pub fn offset(&self, byte: u32) -> u32 {
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.0 <= byte)].last();
        piece.map_or_else(|| self.before(byte), |&(start, first)| first + self.before(byte) - self.before(start))
    }

    fn before(&self, byte: u32) -> u32 {
        let byte = (byte as usize).min(self.bytes.len());
        match self.before_block.get(byte / BLOCK) {
            Some(before) => before + count(&self.bytes[byte - byte % BLOCK..byte]),
            None => byte as u32,
        }
    }

    pub fn span(&self, span: ByteSpan) -> api::Span {
        api::Span { start: self.offset(span.start), end: self.offset(span.end) }
    }
}

fn count(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u32::from(byte & 0xc0 != 0x80)).sum()
}
