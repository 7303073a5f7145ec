//! Finds the text and the bitmaps in vector pictures: SVG, and the EMF and WMF that "Paste as picture" makes.

use encoding_rs::{UTF_16LE, WINDOWS_1252};
use kurbo::{Point, Rect};
use scraper::Html;

use super::shapes;

use crate::bytes::{u16_at, u32_at};
use crate::{encoding, sniff};

const PLACEABLE_BYTES: usize = 22;
const WMF_HEADER_BYTES: usize = 18;
/// The options of a text record: it has a rectangle; it holds the font's glyph numbers in place of characters.
const HAS_RECTANGLE: usize = 0x6;
const GLYPH_NUMBERS: usize = 0x10;
/// Those of the short form: it has no rectangle; it has a byte for each character.
const NO_RECTANGLE: usize = 0x100;
const SMALL_CHARACTERS: usize = 0x200;
/// A smaller bitmap is an icon or a pattern.
const LEAST_WIDTH: u32 = 200;
const LEAST_HEIGHT: u32 = 12;

#[derive(Default)]
pub struct Drawing {
    /// With a line for each line that is drawn.
    pub text: String,
    /// How many more letters are drawn in a way that does not say which they are.
    pub unknown_letters: usize,
    pub bitmaps: Vec<Vec<u8>>,
    /// The bounds of its outlines, which may be letters.
    pub shapes: Vec<Rect>,
    /// The bounds of the outline that is being drawn piece by piece.
    outline: Option<Rect>,
    pub is_cut_off: bool,
    /// Where the last bitmap is drawn. One that another covers is only its mask.
    last_place: Vec<u8>,
    /// The baseline of the last text, and where along it that ended, if the file says.
    pen: (i64, Option<i64>),
}

impl Drawing {
    pub fn of(bytes: &[u8]) -> Self {
        let mut drawing = Self::default();
        if sniff::is_svg(bytes) {
            drawing.read_svg(&String::from_utf8_lossy(bytes));
        } else if sniff::is_emf(bytes) {
            drawing.read(bytes, |record| u32_at(record, 4), Self::emf_record);
        } else {
            let start = WMF_HEADER_BYTES + if bytes.starts_with(sniff::PLACEABLE_WMF) { PLACEABLE_BYTES } else { 0 };
            drawing.read(
                bytes.get(start..).unwrap_or_default(),
                |record| Some(2 * u32_at(record, 0)?),
                Self::wmf_record,
            );
        }
        drawing
    }

    fn read(&mut self, mut rest: &[u8], length: fn(&[u8]) -> Option<usize>, each: fn(&mut Self, &[u8]) -> Option<()>) {
        while let Some(length) = length(rest).filter(|&length| length >= 6 && !self.is_cut_off) {
            self.is_cut_off = rest.split_off(..length).map(|record| each(self, record)).is_none();
        }
    }

    fn read_svg(&mut self, source: &str) {
        let picture = Html::parse_fragment(source);
        self.shapes = shapes::of_svg(picture.root_element());
        for element in picture.root_element().descendent_elements() {
            match element.value().name() {
                "text" | "foreignObject"
                    if element.ancestors().all(|above| {
                        above.value().as_element().is_none_or(|above| !matches!(above.name(), "text" | "foreignObject"))
                    }) =>
                {
                    self.text.extend(element.text().flat_map(str::split_whitespace).flat_map(|word| [word, " "]));
                    self.text.push('\n');
                }
                "image" => {
                    self.bitmaps.extend(element.value().attrs().find_map(|(_, value)| encoding::inline_picture(value)))
                }
                _ => {}
            }
        }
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
            108 if field(20)? & GLYPH_NUMBERS != 0 => self.unknown_letters += field(16)?.min(record.len()),
            108 => {
                let (encoding, width) =
                    if field(20)? & SMALL_CHARACTERS == 0 { (UTF_16LE, 2) } else { (WINDOWS_1252, 1) };
                let string =
                    record.get(if field(20)? & NO_RECTANGLE == 0 { 52 } else { 36 }..)?.get(..field(16)? * width)?;
                self.write(&encoding.decode_without_bom_handling(string).0, signed(8)?, signed(12)?, None);
            }
            // Whole polygons and curves, and sets of polygons, with points of four bytes a number or of two.
            2 | 3 => self.polygons(record.get(24..28)?, 4, record.get(28..)?, 4),
            85 | 86 => self.polygons(record.get(24..28)?, 4, record.get(28..)?, 2),
            kind @ (8 | 91) => {
                let (counts, points) = record.get(32..)?.split_at_checked(4 * field(24)?)?;
                self.polygons(counts, 4, points, if kind == 8 { 4 } else { 2 });
            }
            // A path: a move, then lines and curves, until the next move or its end.
            kind @ (27 | 60) => {
                self.outline.take().into_iter().for_each(|outline| shapes::add(&mut self.shapes, outline));
                self.outline = bounds(record.get(8..16).filter(|_| kind == 27)?, 4, None);
            }
            54 => self.outline = bounds(record.get(8..16)?, 4, self.outline),
            5 | 6 => self.outline = bounds(record.get(28..)?, 4, self.outline),
            88 | 89 => self.outline = bounds(record.get(28..)?, 2, self.outline),
            80 | 81 => self.keep(part(48)?, part(56)?, record.get(8..32)?)?,
            76 | 77 | 114 => self.keep(part(84)?, part(92)?, record.get(8..32)?)?,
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
            0x324 => self.polygons(record.get(6..8)?, 2, record.get(8..)?, 2),
            0x538 => {
                let (counts, points) = record.get(8..)?.split_at_checked(2 * field(6)?)?;
                self.polygons(counts, 2, points, 2);
            }
            kind @ (0x940 | 0xb41 | 0xf43) => {
                let start = match kind {
                    0x940 => 22,
                    0xb41 => 26,
                    _ => 28,
                };
                let (place, bitmap) = record.get(start - 8..)?.split_at_checked(8)?;
                let (depth, has_masks) = (u16_at(bitmap, 14)?, u32_at(bitmap, 16)? == 3 && u32_at(bitmap, 0)? == 40);
                let colours = Some(u32_at(bitmap, 32)?).filter(|&used| used > 0 || depth > 8);
                let table = 4 * (colours.unwrap_or_else(|| 1 << depth) + if has_masks { 3 } else { 0 });
                let (header, pixels) = bitmap.split_at_checked(u32_at(bitmap, 0)? + table)?;
                self.keep(header, pixels, place)?;
            }
            _ => {}
        }
        Some(())
    }

    /// `counts` says how many of the points each polygon has. Each list comes with the bytes of one of its numbers.
    fn polygons(&mut self, counts: &[u8], count_bytes: usize, mut points: &[u8], number_bytes: usize) {
        for count in counts.chunks_exact(count_bytes).filter_map(|count| u16_at(count, 0)) {
            let outline = points.split_off(..count * 2 * number_bytes).and_then(|own| bounds(own, number_bytes, None));
            outline.into_iter().for_each(|outline| shapes::add(&mut self.shapes, outline));
        }
    }

    /// A word is drawn in pieces where its style changes, so only a gap of a quarter of a letter parts two words.
    fn write(&mut self, piece: &str, x: i64, y: i64, advance: Option<i64>) {
        let letter = advance.unwrap_or(0) / piece.chars().count().max(1) as i64;
        match std::mem::replace(&mut self.pen, (y, advance.map(|advance| x + advance))) {
            (baseline, _) if baseline != y => self.text.push('\n'),
            (_, Some(end)) if 4 * (x - end).abs() <= letter => {}
            _ => self.text.push(' '),
        }
        self.text.extend(piece.chars().map(|c| if c.is_control() { ' ' } else { c }));
    }

    fn keep(&mut self, header: &[u8], pixels: &[u8], place: &[u8]) -> Option<()> {
        const FILE_HEADER_BYTES: usize = 14;
        let side = |at| u32_at(header, at).map(|pixels| (pixels as i32).unsigned_abs());
        if side(4)? >= LEAST_WIDTH && side(8)? >= LEAST_HEIGHT {
            if std::mem::replace(&mut self.last_place, place.to_vec()) == place {
                self.bitmaps.pop();
            }
            let start = FILE_HEADER_BYTES + header.len();
            let numbers = [start + pixels.len(), 0, start].map(|number| (number as u32).to_le_bytes());
            self.bitmaps.push([b"BM", numbers.as_flattened(), header, pixels].concat());
        }
        Some(())
    }
}

/// The rectangle around `earlier` and a metafile's points.
fn bounds(points: &[u8], number_bytes: usize, earlier: Option<Rect>) -> Option<Rect> {
    let number = |bytes: &[u8]| match *bytes {
        [a, b, c, d] => f64::from(i32::from_le_bytes([a, b, c, d])),
        _ => f64::from(u16_at(bytes, 0).unwrap_or(0) as i16),
    };
    let points = points.chunks_exact(2 * number_bytes).map(|point| point.split_at(number_bytes));
    let points = points.map(|(x, y)| Point::new(number(x), number(y)));
    points.fold(earlier, |all, point| Some(all.unwrap_or(Rect::from_points(point, point)).union_pt(point)))
}
