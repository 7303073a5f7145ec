//! Hashes as tantivy's terms, which are strings: seven bits to an ASCII character.

/// The tokenizers that a schema names. None runs, since `segment` writes the terms itself.
pub const STEMS: &str = "packed-stems";
pub const KEYS: &str = "packed-keys";

pub const STEM_CHARS: usize = 5;
pub const BUCKET_CHARS: usize = 3;

/// A hash cut in two: the bucket is the tantivy term, and the check is kept as the term's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub bucket: u32,
    pub check: u32,
}

fn pack<const CHARS: usize>(value: u32) -> [u8; CHARS] {
    std::array::from_fn(|at| (value >> (7 * (CHARS - 1 - at))) as u8 & 0x7f)
}

pub fn bucket_term(key: Key) -> [u8; BUCKET_CHARS] {
    pack(key.bucket)
}

pub fn stem_term(stem: u32) -> [u8; STEM_CHARS] {
    pack(stem)
}
