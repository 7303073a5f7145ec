//! Finds the connected blots of ink in a picture. In print, a blot is a letter or a few that touch.

use super::grey::Grey;

/// Ink is told from its ground in squares of this many pixels, since a photographed page is unevenly lit.
const TILE: usize = 32;
/// Fainter marks are grain or the back of the page.
const LEAST_CONTRAST: u32 = 48;
/// Ink takes up less of its surroundings than this many hundredths. A photograph's tones are more even.
const MOST_INK: u32 = 38;

/// In pixels. The right and bottom edges lie outside.
#[derive(Clone, Copy)]
pub struct Blot {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Blot {
    pub fn width(self) -> u32 {
        self.right - self.left
    }

    pub fn height(self) -> u32 {
        self.bottom - self.top
    }

    pub fn transposed(self) -> Self {
        Self { left: self.top, top: self.left, right: self.bottom, bottom: self.right }
    }

    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Self { left, top, right: self.right.max(other.right), bottom: self.bottom.max(other.bottom) }
    }
}

/// The darkest and the lightest shade that count as ink, for each tile that has any.
fn ink_shades(picture: &Grey) -> Vec<Option<(u8, u8)>> {
    let (across, down) = (picture.width.div_ceil(TILE), picture.height.div_ceil(TILE));
    let mut tones = vec![(u8::MAX, 0u8, 0u32, 0u32); across * down];
    // Every second row tells a tile's tones well enough.
    for (y, row) in picture.pixels.chunks_exact(picture.width).enumerate().step_by(2) {
        for (piece, (low, high, sum, count)) in row.chunks(TILE).zip(&mut tones[y / TILE * across..]) {
            *low = piece.iter().copied().fold(*low, u8::min);
            *high = piece.iter().copied().fold(*high, u8::max);
            *sum += piece.iter().map(|&pixel| u32::from(pixel)).sum::<u32>();
            *count += piece.len() as u32;
        }
    }
    let shades = |tile: usize| {
        let near = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
        let around = near(tile / across, down).flat_map(|y| near(tile % across, across).map(move |x| y * across + x));
        let (low, high, sum, count) =
            around.map(|at| tones[at]).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2, a.3 + b.3))?;
        let (mean, contrast) = (sum.checked_div(count)?, u32::from(high.checked_sub(low)?));
        let middle = low.midpoint(high);
        if contrast < LEAST_CONTRAST || tones[tile].0 == tones[tile].1 {
            None
        } else if (u32::from(high) - mean) * 100 < contrast * MOST_INK {
            // Thin strokes of small print never reach the full colour of the ink.
            Some((0, middle + (contrast / 10) as u8))
        } else {
            ((mean - u32::from(low)) * 100 < contrast * MOST_INK).then_some((middle - (contrast / 10) as u8, u8::MAX))
        }
    };
    (0..tones.len()).map(shades).collect()
}

/// The stretches of ink in one row, as start and end.
fn stretches(row: &[u8], shades: &[Option<(u8, u8)>], found: &mut Vec<(u32, u32, usize)>) {
    found.clear();
    for (tile, (piece, shade)) in row.chunks(TILE).zip(shades).enumerate() {
        let Some((darkest, lightest)) = *shade else { continue };
        let is_ink = |pixel: u8| u64::from((pixel >= darkest) & (pixel <= lightest));
        let mut bits = piece.iter().enumerate().fold(0, |bits, (at, &pixel)| bits | is_ink(pixel) << at);
        while bits != 0 {
            let offset = bits.trailing_zeros();
            let length = (bits >> offset).trailing_ones();
            bits &= u64::MAX << (offset + length);
            let start = (tile * TILE) as u32 + offset;
            match found.last_mut() {
                Some((_, end, _)) if *end == start => *end += length,
                _ => found.push((start, start + length, 0)),
            }
        }
    }
}

pub fn find(picture: &Grey) -> Vec<Blot> {
    if picture.pixels.is_empty() {
        return Vec::new();
    }
    let (shades, across) = (ink_shades(picture), picture.width.div_ceil(TILE));
    // Each blot with the one that it was merged into, or itself.
    let mut blots: Vec<(Blot, usize)> = Vec::new();
    let (mut above, mut own) = (Vec::<(u32, u32, usize)>::new(), Vec::new());
    for (y, row) in picture.pixels.chunks_exact(picture.width).enumerate() {
        stretches(row, &shades[y / TILE * across..], &mut own);
        let mut first = 0;
        for (left, right, label) in &mut own {
            let stretch = Blot { left: *left, top: y as u32, right: *right, bottom: y as u32 + 1 };
            first += above[first..].iter().take_while(|(_, end, _)| end < left).count();
            let mut joined = None;
            for &(_, _, mut root) in above[first..].iter().take_while(|(start, ..)| start <= right) {
                while blots[root].1 != root {
                    blots[root].1 = blots[blots[root].1].1;
                    root = blots[root].1;
                }
                let into = *joined.get_or_insert(root);
                blots[into].0 = blots[into].0.union(blots[root].0).union(stretch);
                blots[root].1 = into;
            }
            *label = joined.unwrap_or(blots.len());
            if joined.is_none() {
                blots.push((stretch, *label));
            }
        }
        std::mem::swap(&mut above, &mut own);
    }
    blots.into_iter().enumerate().filter(|(at, (_, root))| at == root).map(|(_, (blot, _))| blot).collect()
}
