//! Finds the text and the bitmaps in Windows' vector pictures, EMF and WMF, which "Paste as picture" makes.

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use crate::extract::bytes::{u16_at, u32_at};

const PLACEABLE: &[u8] = b"\xd7\xcd\xc6\x9a";
const PLACEABLE_BYTES: usize = 22;
const WMF_HEADER_BYTES: usize = 18;
/// The options of a text record: it has a rectangle; it holds the font's glyph numbers in place of characters.
const HAS_RECTANGLE: usize = 0x6;
const GLYPH_NUMBERS: usize = 0x10;
/// A smaller bitmap is an icon or a pattern.
const LEAST_WIDTH: u32 = 200;
const LEAST_HEIGHT: u32 = 12;

#[derive(Default)]
pub struct Drawing {
    /// With a line for each line that is drawn.
    pub text: String,
    /// How many more letters are drawn in a way that does not say which they are.
    pub unknown_letters: usize,
    /// As BMP files.
    pub bitmaps: Vec<Vec<u8>>,
    /// The baseline of the last text, and where along it that ended, if the file says.
    pen: (i64, Option<i64>),
}

fn is_emf(bytes: &[u8]) -> bool {
    u32_at(bytes, 0) == Some(1) && bytes.get(40..44) == Some(b" EMF")
}

pub fn is_metafile(bytes: &[u8]) -> bool {
    is_emf(bytes) || bytes.starts_with(PLACEABLE) || matches!(bytes, [1 | 2, 0, 9, 0, 0, 1 | 3, ..])
}

/// The records, each as long as `length` says, up to the first that does not fit.
fn records(mut rest: &[u8], length: fn(&[u8]) -> Option<usize>) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || rest.split_off(..length(rest).filter(|&length| length >= 6)?))
}

impl Drawing {
    pub fn of(bytes: &[u8]) -> Self {
        let mut drawing = Self::default();
        if is_emf(bytes) {
            records(bytes, |record| u32_at(record, 4)).for_each(|record| _ = drawing.emf_record(record));
        } else {
            let start = WMF_HEADER_BYTES + if bytes.starts_with(PLACEABLE) { PLACEABLE_BYTES } else { 0 };
            let all = records(bytes.get(start..).unwrap_or_default(), |record| Some(2 * u32_at(record, 0)?));
            all.for_each(|record| _ = drawing.wmf_record(record));
        }
        drawing
    }

    /// The numbers and the offsets are those of [MS-EMF].
    fn emf_record(&mut self, record: &[u8]) -> Option<()> {
        let field = |at| u32_at(record, at);
        let part = |at| record.get(field(at)?..)?.get(..field(at + 4)?);
        let signed = |at| field(at).map(|value| i64::from(value as i32));
        match field(0)? {
            kind @ (83 | 84) => {
                let (encoding, width) = if kind == 84 { (UTF_16LE, 2) } else { (WINDOWS_1252, 1) };
                let (count, steps) = (field(44)?, field(72).filter(|&at| at > 0));
                let string = record.get(field(48)?..)?.get(..count * width)?;
                let advance = steps.and_then(|first| (0..count).map(|letter| signed(first + 4 * letter)).sum());
                match field(52)? & GLYPH_NUMBERS {
                    0 => self.write(&encoding.decode_without_bom_handling(string).0, signed(36)?, signed(40)?, advance),
                    _ => self.unknown_letters += count,
                }
            }
            80 | 81 => self.keep(part(48)?, part(56)?)?,
            76 | 77 | 114 => self.keep(part(84)?, part(92)?)?,
            _ => {}
        }
        Some(())
    }

    /// And these of [MS-WMF].
    fn wmf_record(&mut self, record: &[u8]) -> Option<()> {
        let field = |at| u16_at(record, at);
        let signed = |at| field(at).map(|value| i64::from(value as i16));
        let string = |at, count| Some(WINDOWS_1252.decode_without_bom_handling(record.get(at..at + count)?).0);
        match field(4)? {
            0x521 => {
                let end = 8 + field(6)?.next_multiple_of(2);
                self.write(&string(8, field(6)?)?, signed(end + 2)?, signed(end)?, None);
            }
            0xa32 => {
                let (count, start) = (field(10)?, if field(12)? & HAS_RECTANGLE == 0 { 14 } else { 22 });
                let advance = (0..count).map(|letter| signed(start + count.next_multiple_of(2) + 2 * letter)).sum();
                self.write(&string(start, count)?, signed(8)?, signed(6)?, advance);
            }
            kind @ (0x940 | 0xb41 | 0xf43) => {
                let bitmap = record.get(
                    if kind == 0x940 {
                        22
                    } else if kind == 0xb41 {
                        26
                    } else {
                        28
                    }..,
                )?;
                let (depth, has_masks) = (u16_at(bitmap, 14)?, u32_at(bitmap, 16)? == 3 && u32_at(bitmap, 0)? == 40);
                let colours = Some(u32_at(bitmap, 32)?).filter(|&used| used > 0 || depth > 8);
                let table = 4 * (colours.unwrap_or_else(|| 1 << depth) + if has_masks { 3 } else { 0 });
                let (header, pixels) = bitmap.split_at_checked(u32_at(bitmap, 0)? + table)?;
                self.keep(header, pixels)?;
            }
            _ => {}
        }
        Some(())
    }

    /// A word is drawn in pieces where its style changes, so only a gap of half a letter parts two words.
    fn write(&mut self, piece: &str, x: i64, y: i64, advance: Option<i64>) {
        let letter = advance.unwrap_or(0) / piece.chars().count().max(1) as i64;
        match std::mem::replace(&mut self.pen, (y, advance.map(|advance| x + advance))) {
            (baseline, _) if baseline != y => self.text.push('\n'),
            (_, Some(end)) if 2 * (x - end).abs() <= letter => {}
            _ => self.text.push(' '),
        }
        self.text.extend(piece.chars().map(|c| if c.is_control() { ' ' } else { c }));
    }

    fn keep(&mut self, header: &[u8], pixels: &[u8]) -> Option<()> {
        const FILE_HEADER_BYTES: usize = 14;
        let side = |at| u32_at(header, at).map(|pixels| (pixels as i32).unsigned_abs());
        if side(4)? >= LEAST_WIDTH && side(8)? >= LEAST_HEIGHT {
            let start = FILE_HEADER_BYTES + header.len();
            let numbers = [start + pixels.len(), 0, start].map(|number| (number as u32).to_le_bytes());
            self.bitmaps.push([b"BM", numbers.as_flattened(), header, pixels].concat());
        }
        Some(())
    }
}
