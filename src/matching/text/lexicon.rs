//! The built-in table of English words: how rare each is, its base form and its WordNet senses.
//!
//! `tools/lexicon/build.py` writes the table and describes its layout. It is read in place.

use std::cmp::Ordering;

static TABLE: &[u8] = include_bytes!("../tables/lexicon.bin");
const HEADER_BYTES: usize = 8;

fn number(at: usize) -> u32 {
    TABLE.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_le_bytes(*bytes))
}

fn word_count() -> usize {
    number(0) as usize
}

fn offsets_start() -> usize {
    HEADER_BYTES + 4 * number(4) as usize
}

/// Splits off a field that starts with its count of `width`-byte items.
fn field(bytes: &'static [u8], width: usize) -> (&'static [u8], &'static [u8]) {
    bytes.split_first().and_then(|(&count, rest)| rest.split_at_checked(usize::from(count) * width)).unwrap_or_default()
}

/// One word of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry(std::num::NonZeroU32);

impl Entry {
    /// Looks up a word in lower case.
    pub fn find(word: &str) -> Option<Self> {
        let (mut low, mut high) = (0, word_count());
        while low < high {
            let middle = low.midpoint(high);
            let entry = Self::nth(middle)?;
            match entry.fields().0.cmp(word.as_bytes()) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(entry),
            }
        }
        None
    }

    fn nth(index: usize) -> Option<Self> {
        let records_start = offsets_start() + 4 * word_count();
        std::num::NonZeroU32::new(records_start as u32 + number(offsets_start() + 4 * index)).map(Self)
    }

    fn fields(self) -> (&'static [u8], &'static [u8]) {
        field(TABLE.get(self.0.get() as usize..).unwrap_or_default(), 1)
    }

    /// -10 ln(p), where p is the share of running words that have this word's stem.
    pub fn rarity(self) -> u8 {
        self.fields().1.first().copied().unwrap_or(u8::MAX)
    }

    fn base_and_senses(self) -> (&'static [u8], &'static [u8]) {
        field(self.fields().1.get(1..).unwrap_or_default(), 1)
    }

    /// "go" for "went"; nothing for a regular word.
    pub fn base_form(self) -> Option<&'static str> {
        str::from_utf8(self.base_and_senses().0).ok().filter(|base| !base.is_empty())
    }

    /// The word's commonest senses, commonest first.
    pub fn senses(self) -> impl Iterator<Item = Sense> {
        field(self.base_and_senses().1, 4).0.as_chunks().0.iter().map(|bytes| Sense(u32::from_le_bytes(*bytes)))
    }
}

/// A WordNet synset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sense(u32);

impl Sense {
    /// WordNet's deepest sense is 20 steps from its root. The bound also ends its one cycle.
    const DEEPEST: usize = 24;

    pub fn hypernym(self) -> Option<Self> {
        Some(Self(number(HEADER_BYTES + 4 * self.0 as usize))).filter(|&parent| parent != self)
    }

    /// This sense and its hypernyms, up to the root.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |sense| sense.hypernym()).take(Self::DEEPEST)
    }
}

pub fn all_words() -> impl Iterator<Item = &'static str> {
    (0..word_count()).filter_map(Entry::nth).filter_map(|entry| str::from_utf8(entry.fields().0).ok())
}
