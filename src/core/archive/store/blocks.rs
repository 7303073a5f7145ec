//! Long texts are stored in blocks, so that a few places of one can be read without the rest.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::blobs::{self, BlobId};
use super::sql::{Connection, damaged, params};
use crate::error::Result;
use crate::matching::text::{Analysed, CodePoints, Piece, Whole, Words};
use crate::model::{Layout, TextId};

/// A text of up to this many words is stored in one piece.
pub const LONG_WORDS: usize = 6_000;
/// Reading can start at every such word.
const STEP_WORDS: usize = 100;
/// Shorter blocks compress worse.
const BLOCK_STEPS: usize = 40;

/// Where a long text's words lie.
#[derive(Serialize, Deserialize)]
pub(super) struct Steps {
    /// The byte and the code point at which each step starts, and those at which the text ends.
    starts: Vec<(u32, u32)>,
    /// The words of the page furniture are numbered from here on, and lie anywhere.
    body_words: usize,
    words: usize,
    sketch: Vec<u64>,
}

/// The blobs of a text's blocks, or none for a short one.
pub(super) fn pack(text: &str, words: &Words, sketch: &[u64]) -> Result<Vec<Vec<u8>>> {
    if words.len() <= LONG_WORDS {
        return Ok(Vec::new());
    }
    let (points, mut reached) = (CodePoints::new(text), 0);
    let inner = words.spans()[..words.body_len()].iter().step_by(STEP_WORDS).skip(1).map(|span| {
        // Words that are stored backwards start before those that they follow.
        reached = span.start.max(reached);
        reached
    });
    let bytes = std::iter::once(0).chain(inner).chain([text.len() as u32]);
    let starts = bytes.map(|byte| (byte, points.offset(byte))).collect();
    let steps = Steps { starts, body_words: words.body_len(), words: words.len(), sketch: sketch.to_vec() };
    let blocks = (0..=(steps.starts.len() - 2) / BLOCK_STEPS).map(|block| &text.as_bytes()[steps.bytes_of(block)]);
    let head = postcard::to_stdvec(&steps).map_err(damaged)?;
    std::iter::once(&head[..]).chain(blocks).map(blobs::compress).collect()
}

pub(super) fn insert(connection: &Connection, text: TextId, blocks: &[Vec<u8>]) -> Result<()> {
    blocks.iter().enumerate().try_for_each(|(number, block)| {
        let body = blobs::insert(connection, block)?;
        connection.run("INSERT INTO blocks (text, number, body) VALUES (?, ?, ?)", params![text.0, number, body.0])
    })
}

pub(super) fn erase(connection: &Connection, text: TextId) -> Result<()> {
    let bodies = connection.column("SELECT body FROM blocks WHERE text = ?", params![text.0])?;
    bodies.into_iter().try_for_each(|body| blobs::erase(connection, BlobId(body)))?;
    connection.run("DELETE FROM blocks WHERE text = ?", params![text.0])
}

/// The blobs with these numbers.
pub(super) fn read(connection: &Connection, text: TextId, numbers: Range<usize>) -> Result<Vec<Vec<u8>>> {
    let sql = "SELECT bytes FROM blocks JOIN blobs ON blobs.id = body
               WHERE text = ? AND number >= ? AND number < ? ORDER BY number";
    connection.all(sql, params![text.0, numbers.start, numbers.end], |row| Ok(row.bytes(0)?.to_vec()))
}

/// Parts of a long text, as they were read from the store.
pub(super) struct Parts {
    steps: Steps,
    wanted: Vec<Range<usize>>,
    blocks: BTreeMap<usize, Vec<u8>>,
}

impl Steps {
    fn bytes_of(&self, block: usize) -> Range<usize> {
        let start = |block: usize| self.starts[(block * BLOCK_STEPS).min(self.starts.len() - 1)].0 as usize;
        start(block)..start(block + 1)
    }
}

fn blocks_of(steps: &Range<usize>) -> Range<usize> {
    steps.start / BLOCK_STEPS..(steps.end - 1) / BLOCK_STEPS + 1
}

impl Parts {
    /// The words within `margin` of `places`, which are in order. Nothing if only the whole text will do.
    pub fn read(connection: &Connection, text: TextId, places: &[usize], margin: usize) -> Result<Option<Self>> {
        let Some(head) = read(connection, text, 0..1)?.pop() else { return Ok(None) };
        let steps: Steps = postcard::from_bytes(&blobs::decompress(&head)?).map_err(damaged)?;
        if places.last().is_some_and(|&last| last >= steps.body_words) {
            return Ok(None);
        }
        let mut wanted: Vec<Range<usize>> = Vec::new();
        for place in places {
            let end = (place + margin).div_ceil(STEP_WORDS).min(steps.starts.len() - 1);
            match (place.saturating_sub(margin) / STEP_WORDS, wanted.last_mut()) {
                (start, Some(last)) if start <= last.end => last.end = end,
                (start, _) => wanted.push(start..end),
            }
        }
        let mut blocks = BTreeMap::<usize, _>::new();
        for Range { start, end } in wanted.iter().map(blocks_of) {
            let start = blocks.last_key_value().map_or(start, |(last, _)| start.max(last + 1));
            if start < end {
                blocks.extend((start..).zip(read(connection, text, start + 1..end + 1)?));
            }
        }
        // A block is missing if the text was erased meanwhile.
        let is_all = wanted.iter().flat_map(blocks_of).all(|block| blocks.contains_key(&block));
        Ok(is_all.then_some(Self { steps, wanted, blocks }))
    }

    pub fn words(&self) -> usize {
        self.wanted.iter().map(|steps| steps.len() * STEP_WORDS).sum()
    }

    pub fn unpack(&self, layout: &Layout) -> Result<Analysed> {
        let plain = self.blocks.iter().map(|(&block, packed)| Ok((block, blobs::decompress(packed)?)));
        let plain = plain.collect::<Result<BTreeMap<_, _>>>()?;
        let piece = |steps: &Range<usize>| {
            let ((start, code_point), (end, _)) = (self.steps.starts[steps.start], self.steps.starts[steps.end]);
            let blocks = Vec::from_iter(plain.range(blocks_of(steps)).map(|(_, bytes)| &bytes[..])).concat();
            let first = self.steps.bytes_of(blocks_of(steps).start).start;
            let bytes = blocks.get(start as usize - first..end as usize - first);
            let text = std::str::from_utf8(bytes.ok_or_else(|| damaged("a block is cut off"))?).map_err(damaged)?;
            Ok(Piece {
                text: text.to_owned(),
                byte: start,
                code_point,
                is_last: steps.end + 1 == self.steps.starts.len(),
            })
        };
        let pieces = self.wanted.iter().map(piece).collect::<Result<Vec<_>>>()?;
        Ok(Analysed::of_pieces(&pieces, layout, Whole::new(self.steps.words, self.steps.sketch.clone())))
    }
}
