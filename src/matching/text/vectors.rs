//! What a word or a sentence means, as a direction: the nearer two are in meaning, the greater their cosine.
//!
//! `tools/lexicon/vectors.py` writes the table, which has a vector for each English root.

use super::neighbours::{Language, Row};
use super::term::Term;

const DIMENSIONS: usize = 128;
/// The length of every vector but that of a text without words.
const LENGTH: f32 = 255.0;
/// A foreign word means the sum of this many of its nearest English roots.
const TRANSLATIONS: usize = 3;

static TABLE: &[u8] = include_bytes!("../tables/vectors.bin");

#[derive(Clone)]
pub struct Vector([i16; DIMENSIONS]);

impl Vector {
    pub fn of(term: &Term) -> Self {
        if term.language == Language::ENGLISH {
            return Self::of_row(term.row).unwrap_or_else(|| Self::of_name(term.root));
        }
        let rows = term.language.neighbours_in(Language::ENGLISH).into_iter().flat_map(|list| list.of(term.row));
        let mut near = rows.take(TRANSLATIONS).filter_map(Self::of_row).map(|vector| (vector, 1.0)).peekable();
        if near.peek().is_some() { Self::sum(near) } else { Self::of_name(term.root) }
    }

    fn of_row(row: Row) -> Option<Self> {
        let bytes: &[u8; DIMENSIONS] = TABLE.as_chunks().0.get(usize::from(row.0))?;
        Some(Self(std::array::from_fn(|at| i16::from(bytes[at] as i8))))
    }

    /// A root that the table lacks gets a direction of its own, and so is near only to itself.
    fn of_name(root: u32) -> Self {
        let (signs, step) = (xxhash_rust::xxh3::xxh3_128(&root.to_le_bytes()), LENGTH / (DIMENSIONS as f32).sqrt());
        Self(std::array::from_fn(|at| if signs >> at & 1 == 1 { step as i16 } else { -step as i16 }))
    }

    /// The direction of a weighted sum.
    pub fn sum(parts: impl Iterator<Item = (Self, f32)>) -> Self {
        let mut sum = [0.0; DIMENSIONS];
        for (vector, weight) in parts {
            sum.iter_mut().zip(vector.0).for_each(|(sum, value)| *sum += weight * f32::from(value));
        }
        let scale = LENGTH / sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(1.0);
        Self(sum.map(|value| (value * scale) as i16))
    }

    #[inline]
    pub fn cosine(&self, other: &Self) -> f32 {
        let dot: i32 = self.0.iter().zip(&other.0).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        dot as f32 / (LENGTH * LENGTH)
    }
}
