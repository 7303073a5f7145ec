//! Unpacks bzip2 on all cores, whether the file has one stream or many.
//!
//! A stream's blocks do not depend on each other. Each starts with a mark of 48 bits, which may stand at any bit, and a
//! second mark ends the stream. So the blocks are found by their marks, and each is unpacked as a stream of its own.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use super::{Input, cut_off};
use crate::model::{cores, parallel};

const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: usize = 48;
/// A checksum follows each mark: the block's, or that of all the stream's blocks.
const CHECKSUM_BITS: usize = 32;
/// The largest block size, which every block fits.
const STREAM_HEADER: &[u8] = b"BZh9";
/// A block of 900,000 bytes that do not compress packs to less than this.
const LARGEST_BLOCK: usize = 2 << 20;
const BLOCKS_A_CORE: usize = 4;

#[derive(Clone, Copy)]
struct Mark {
    /// Its first bit in `packed`.
    at: usize,
    starts_block: bool,
}

pub struct Decoder {
    input: Input,
    packed: Vec<u8>,
    /// The last eight bytes that were read.
    window: u64,
    /// The marks of the blocks that are still packed, and the ends of their streams.
    marks: VecDeque<Mark>,
    /// Of the current stream's blocks so far, if a stream is under way.
    checksum: Option<u32>,
    plain: VecDeque<Cursor<Vec<u8>>>,
    at_once: usize,
}

impl Decoder {
    pub fn new(input: Input) -> Self {
        let (packed, window, marks, plain) = Default::default();
        Self { input, packed, window, marks, checksum: Some(0), plain, at_once: BLOCKS_A_CORE * cores() }
    }

    /// Reads on until enough blocks are whole. False at the end of the file.
    fn find_marks(&mut self) -> io::Result<bool> {
        // Two more than are unpacked: one ends the last block, and one stands in if that is no real mark.
        while self.marks.len() < self.at_once + 2 {
            let bytes = self.input.fill_buf()?;
            if bytes.is_empty() {
                return Ok(false);
            }
            for (place, &byte) in (self.packed.len() + 1..).zip(bytes) {
                self.window = self.window << 8 | u64::from(byte);
                for shift in (0..8).rev() {
                    let bits = self.window >> shift & ((1 << MARK_BITS) - 1);
                    if (bits == BLOCK_MARK || bits == END_MARK) && 8 * place >= MARK_BITS + shift {
                        self.marks
                            .push_back(Mark { at: 8 * place - shift - MARK_BITS, starts_block: bits == BLOCK_MARK });
                    }
                }
            }
            let read = bytes.len();
            self.packed.extend_from_slice(bytes);
            self.input.consume(read);
            if self.packed.len() - self.marks.back().map_or(0, |mark| mark.at / 8) > LARGEST_BLOCK {
                return Err(io::Error::other("a part of it is no bzip2"));
            }
        }
        Ok(true)
    }

    /// Unpacks the next few blocks. False once there are none.
    fn unpack(&mut self) -> io::Result<bool> {
        let more = self.find_marks()?;
        let (packed, marks) = (&self.packed, &self.marks);
        let until = |first: usize, last: usize| block(packed, marks[first].at, marks.get(last)?.at);
        let count = self.at_once.min(marks.len());
        let mut blocks = parallel::map(0..count, |at| marks[at].starts_block.then(|| until(at, at + 1)).flatten());
        let mut next = 0;
        while next < count {
            let mark = marks[next];
            let stated = bits(packed, mark.at + MARK_BITS, CHECKSUM_BITS).ok_or_else(|| cut_off("bzip2 has no end"))?;
            if mark.starts_block {
                // Packed data can look like a mark by chance, about once in 700 Wikipedias.
                let (plain, marks_used) = match blocks[next].take() {
                    Some(plain) => (plain, 1),
                    None if next + 1 == marks.len() => return Err(cut_off("its last bzip2 block has no end")),
                    None => (until(next, next + 2).ok_or_else(|| io::Error::other("a bzip2 block is wrong"))?, 2),
                };
                self.checksum = Some(self.checksum.unwrap_or(0).rotate_left(1) ^ stated as u32);
                self.plain.push_back(Cursor::new(plain));
                next += marks_used;
                continue;
            }
            if self.checksum.take().unwrap_or(0) != stated as u32 {
                return Err(io::Error::other("a bzip2 stream lacks a block"));
            }
            let next_stream = (mark.at + MARK_BITS + CHECKSUM_BITS).div_ceil(8);
            next += 1;
            match marks.get(next) {
                Some(first) if first.at == 8 * (next_stream + STREAM_HEADER.len()) => {}
                Some(_) => return Err(io::Error::other("a bzip2 stream has no start")),
                None if packed[next_stream..].starts_with(b"B") => return Err(cut_off("bzip2 has no end")),
                None => {}
            }
        }
        self.marks.drain(..next);
        let used = self.marks.front().map_or(self.packed.len(), |mark| mark.at / 8);
        self.packed.drain(..used);
        self.marks.iter_mut().for_each(|mark| mark.at -= 8 * used);
        if !more && self.marks.is_empty() && self.checksum.is_some() {
            return Err(cut_off("bzip2 has no end"));
        }
        Ok(count > 0)
    }
}

impl Read for Decoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.plain.front_mut().map(|plain| plain.read(buffer)).transpose()? {
                Some(0) if !buffer.is_empty() => _ = self.plain.pop_front(),
                Some(read) => return Ok(read),
                None if self.unpack()? => {}
                None => return Ok(0),
            }
        }
    }
}

/// Up to 56 bits from bit `at` on.
fn bits(bytes: &[u8], at: usize, count: usize) -> Option<u64> {
    let end = (at + count).div_ceil(8);
    let value = bytes.get(at / 8..end)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
    Some(value >> (8 * end - at - count) & ((1 << count) - 1))
}

/// Unpacks the block between two bits. A stream of one block has that block's checksum.
fn block(packed: &[u8], start: usize, end: usize) -> Option<Vec<u8>> {
    let (bytes, odd) = (end.checked_sub(start)? / 8, (end - start) % 8);
    let pairs = packed.get(start / 8..=start / 8 + bytes)?.windows(2);
    let mut stream = STREAM_HEADER.to_vec();
    stream.extend(pairs.map(|pair| (u16::from_be_bytes([pair[0], pair[1]]) >> (8 - start % 8)) as u8));
    let tail = [
        (bits(packed, end - odd, odd)?, odd),
        (END_MARK, MARK_BITS),
        (bits(packed, start + MARK_BITS, CHECKSUM_BITS)?, CHECKSUM_BITS),
    ];
    let (tail, length) = tail
        .into_iter()
        .fold((0, 0), |(all, length), (value, count)| (all << count | u128::from(value), length + count));
    stream.extend(&(tail << (128 - length)).to_be_bytes()[..length.div_ceil(8)]);
    let mut plain = Vec::with_capacity(1 << 20);
    bzip2::bufread::BzDecoder::new(stream.as_slice()).read_to_end(&mut plain).ok().map(|_| plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(plain: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        bzip2::bufread::BzEncoder::new(plain, bzip2::Compression::fast()).read_to_end(&mut packed).unwrap();
        packed
    }

    fn unpacked(decoder: &mut Decoder) -> io::Result<Vec<u8>> {
        let mut plain = Vec::new();
        decoder.read_to_end(&mut plain).map(|_| plain)
    }

    fn decoder(packed: &[u8]) -> Decoder {
        Decoder::new(Box::new(io::BufReader::with_capacity(5000, Cursor::new(packed.to_vec()))))
    }

    fn letters(count: usize) -> Vec<u8> {
        let mut rng = fastrand::Rng::with_seed(count as u64);
        (0..count).map(|_| rng.lowercase() as u8).collect()
    }

    #[test]
    fn streams_of_any_number_of_blocks_unpack_in_order() {
        let parts = [0, 1, 1_200_000, 0, 0, 7, 99_000, 100_001, 300, 0].map(letters);
        assert!(unpacked(&mut decoder(&parts.each_ref().map(|part| packed(part)).concat())).unwrap() == parts.concat());
    }

    #[test]
    fn a_file_that_is_cut_or_changed_anywhere_is_an_error() {
        let (first, plain) = (packed(&letters(40)), [letters(40), letters(90)].concat());
        let whole = [first.clone(), packed(&letters(90))].concat();
        for at in 4..whole.len() {
            assert_eq!(unpacked(&mut decoder(&whole[..at])).is_ok(), at == first.len(), "cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            assert!(unpacked(&mut decoder(&changed)).ok().is_none_or(|read| read == plain), "changed at {at}");
        }
    }

    #[test]
    fn data_that_looks_like_a_mark_is_no_end_of_a_block() {
        let plain = letters(250_000);
        let mut decoder = decoder(&packed(&plain));
        decoder.find_marks().unwrap();
        decoder.marks.insert(2, Mark { at: decoder.marks[1].at + 9001, starts_block: true });
        assert!(unpacked(&mut decoder).unwrap() == plain);
    }
}
