//! Hands ready-made hashes to tantivy, which takes only strings: seven bits to an ASCII character.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

pub const STEMS: &str = "packed-stems";
pub const KEYS: &str = "packed-keys";

const STEM_CHARS: usize = 5;
const BUCKET_CHARS: usize = 3;
const CHECK_CHARS: usize = 4;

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

pub fn stems(stems: impl Iterator<Item = u32>) -> String {
    ascii(stems.map(pack::<STEM_CHARS>).collect::<Vec<_>>().into_flattened())
}

/// Sorted, because tantivy needs a term's positions in rising order.
pub fn keys(keys: &[(usize, Key)]) -> String {
    let mut sorted: Vec<u64> = keys.iter().map(|(_, key)| u64::from(key.bucket) << 32 | u64::from(key.check)).collect();
    sorted.sort_unstable();
    sorted.dedup();
    let mut bytes = Vec::with_capacity(sorted.len() * (BUCKET_CHARS + CHECK_CHARS));
    for key in sorted {
        bytes.extend(pack::<BUCKET_CHARS>((key >> 32) as u32));
        bytes.extend(pack::<CHECK_CHARS>(key as u32));
    }
    ascii(bytes)
}

fn ascii(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn register(index: &tantivy::Index) {
    let unpacker = |term_chars, position_chars| Unpacker { term_chars, position_chars, token: Token::default() };
    index.tokenizers().register(STEMS, unpacker(STEM_CHARS, 0));
    index.tokenizers().register(KEYS, unpacker(BUCKET_CHARS, CHECK_CHARS));
}

/// Reads records of a term and a position. Without position characters, records are numbered in order.
#[derive(Clone)]
struct Unpacker {
    term_chars: usize,
    position_chars: usize,
    token: Token,
}

struct Records<'a> {
    unpacker: &'a mut Unpacker,
    rest: &'a str,
}

impl Tokenizer for Unpacker {
    type TokenStream<'a> = Records<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Records<'a> {
        self.token.reset();
        Records { unpacker: self, rest: text }
    }
}

impl TokenStream for Records<'_> {
    fn advance(&mut self) -> bool {
        let Unpacker { term_chars, position_chars, token } = &mut *self.unpacker;
        let Some((record, rest)) = self.rest.split_at_checked(*term_chars + *position_chars) else { return false };
        let (term, position) = record.split_at(*term_chars);
        self.rest = rest;
        token.text.clear();
        token.text.push_str(term);
        token.position = match position {
            "" => token.position.wrapping_add(1),
            _ => position.bytes().fold(0, |value, byte| value << 7 | usize::from(byte)),
        };
        true
    }

    fn token(&self) -> &Token {
        &self.unpacker.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.unpacker.token
    }
}
