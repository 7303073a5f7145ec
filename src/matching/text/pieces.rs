//! A few pieces of a long text, joined so that they can be aligned in its place.

use std::ops::Range;
use std::sync::Arc;

use super::{Analysed, CodePoints, least_shingles, shingles};
use crate::model::{ByteSpan, Extracted, Hidden, Layout, Region};

/// No sentence or quotation runs across this.
const BETWEEN: &str = "\n\n";

pub struct Piece {
    pub text: String,
    /// Where it starts in the whole text.
    pub byte: u32,
    pub code_point: u32,
    /// The whole text ends with it.
    pub is_last: bool,
}

/// What is known of the text that the pieces were cut from.
pub struct Whole {
    words: usize,
    sketch: Vec<u64>,
    /// Each piece's first byte among the joined pieces, and its first code point in the whole.
    starts: Vec<(u32, u32)>,
    /// The bytes at which text was left out.
    cuts: Vec<u32>,
}

impl Whole {
    pub fn new(words: usize, sketch: Vec<u64>) -> Self {
        Self { words, sketch, starts: Vec::new(), cuts: Vec::new() }
    }
}

impl Analysed {
    /// `pieces` are in order, and `layout` is the whole text's.
    pub fn of_pieces(pieces: &[Piece], layout: &Layout, mut whole: Whole) -> Self {
        let mut joined = Extracted::default();
        let mut pages = layout.pages.iter().peekable();
        for piece in pieces {
            let (at, end) = (joined.text.len() as u32, piece.byte + piece.text.len() as u32);
            let moved = |byte: u32| at + byte.clamp(piece.byte, end) - piece.byte;
            let clipped = |span: ByteSpan| {
                (span.start < end && piece.byte < span.end)
                    .then(|| ByteSpan { start: moved(span.start), end: moved(span.end) })
            };
            let (regions, hidden) = (layout.regions.iter(), layout.hidden.iter());
            joined.layout.regions.extend(regions.filter_map(|own| Some(Region { span: clipped(own.span)?, ..*own })));
            joined.layout.hidden.extend(hidden.filter_map(|own| Some(Hidden { span: clipped(own.span)?, ..*own })));
            // The pages that were left out stay as empty ones, so that the others keep their numbers.
            joined
                .layout
                .pages
                .extend(std::iter::from_fn(|| pages.next_if(|&&page| page < end)).map(|&page| moved(page)));
            whole.starts.push((at, piece.code_point));
            whole.cuts.extend((piece.byte > 0).then_some(at).into_iter().chain((!piece.is_last).then(|| moved(end))));
            joined.text.extend([piece.text.as_str(), BETWEEN]);
        }
        Self::within(Arc::new(joined), Some(Arc::new(whole)))
    }

    /// How many words the whole text has.
    pub fn length(&self) -> usize {
        self.whole.as_ref().map_or(self.words.len(), |whole| whole.words)
    }

    /// The least shingles of the whole text.
    pub fn sketch(&self) -> Vec<u64> {
        self.whole
            .as_ref()
            .map_or_else(|| least_shingles(&shingles(&self.words)).to_vec(), |whole| whole.sketch.clone())
    }

    /// Gives places as they are in the whole text.
    pub fn code_points(&self) -> CodePoints<'_> {
        CodePoints::new(self.text()).in_pieces(self.whole.as_ref().map_or(&[], |whole| &whole.starts))
    }

    /// Whether text was left out within `margin` of these words.
    pub fn is_cut_near(&self, words: &Range<usize>, margin: usize) -> bool {
        let mut cuts = self.whole.iter().flat_map(|whole| &whole.cuts);
        let near = words.start.saturating_sub(margin)..=words.end + margin;
        cuts.any(|&cut| near.contains(&self.words.within(ByteSpan { start: cut, end: cut }).start))
    }
}
