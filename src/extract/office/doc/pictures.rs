//! Finds the pictures in the body and the headers of a Word 97 file, and the size at which each is shown.

use std::io::Read;
use std::iter;

use flate2::read::ZlibDecoder;
use foldhash::HashMap;

use super::binary::{CHARACTER_PAGES, Streams, Unit, changes, find};
use crate::bytes::{u16_at, u32_at};
use crate::length::TWIPS_PER_CM;
use crate::ocr::{Picture, Seat};

/// The character that stands for a picture in a line, and its property that points into the data stream.
const PICTURE: u16 = 0x01;
const LOCATION: usize = 0x6a03;
/// In the header of such a picture: its width and height, then the scale of each in thousandths.
const SIZE: usize = 28;
const SCALE: usize = 32;

/// Where the file header holds the tables of floating shapes: their places in the body and in the headers,
/// and their drawings.
const ANCHORS: usize = 0x1da;
const HEADER_ANCHORS: usize = 0x1e2;
const DRAWINGS: usize = 0x22a;
const ANCHOR_BYTES: usize = 26;
/// The records of a drawing, as [MS-ODRAW] lays them out.
const HEADER_BYTES: usize = 8;
const CONTAINER: usize = 0xf;
const STORED_PICTURE: usize = 0xf007;
const SHAPE: usize = 0xf00a;
const SHAPE_PROPERTIES: usize = 0xf00b;
const PICTURE_NUMBER: usize = 0x4104;
/// In a stored picture's record: its offset in the main stream.
const OFFSET: usize = 28;
const LARGEST_METAFILE: u64 = 256 << 20;

/// Each picture's source is the record that holds it.
pub fn all<'a>(streams: &'a Streams, data: &'a [u8], story: &[Unit], seat: Seat) -> Vec<Picture<&'a [u8]>> {
    let runs = streams.runs(CHARACTER_PAGES);
    let marks = story.iter().filter(|unit| unit.value == PICTURE);
    let mut pictures: Vec<_> = marks.filter_map(|mark| inline(find(&runs, mark.offset), data, seat)).collect();
    pictures.extend(floating(streams, seat).unwrap_or_default());
    pictures
}

/// The picture with which a record ends. EMF and WMF are compressed, after one or two ids and a header.
pub fn image(record: &[u8]) -> Option<Vec<u8>> {
    (0..record.len().min(4096)).find_map(|at| match &record[at..] {
        file @ ([0x89, b'P', b'N', ..] | [0xff, 0xd8, 0xff, ..]) => Some(file.to_vec()),
        [ids @ (0x40 | 0x50), 0x3d, 0x1a, 0xf0, rest @ ..] | [ids @ (0x60 | 0x70), 0x21, 0x1b, 0xf0, rest @ ..] => {
            let (packed, mut file) = (rest.get(if ids & 0x10 == 0 { 54 } else { 70 }..)?, Vec::new());
            ZlibDecoder::new(packed).take(LARGEST_METAFILE).read_to_end(&mut file).ok().map(|_| file)
        }
        _ => None,
    })
}

fn inline<'a>(properties: &[u8], data: &'a [u8], seat: Seat) -> Option<Picture<&'a [u8]>> {
    let (_, location) = changes(properties).find(|(code, _)| *code == LOCATION)?;
    let rest = data.get(u32_at(location, 0)?..)?;
    let record = rest.get(..u32_at(rest, 0)?)?;
    let side = |at| Some((u16_at(record, SIZE + at)? * u16_at(record, SCALE + at)?) as f32 / 1000.0 / TWIPS_PER_CM);
    Some(Picture { width_cm: side(0)?, height_cm: side(2)?, seat, source: record })
}

fn floating(streams: &Streams, seat: Seat) -> Option<Vec<Picture<&[u8]>>> {
    let anchors = if seat == Seat::Margin { HEADER_ANCHORS } else { ANCHORS };
    let (by_shape, table) = (pictures_by_shape(streams)?, streams.table_at(anchors)?);
    let count = table.len().checked_sub(4)? / (4 + ANCHOR_BYTES);
    let anchors = table.get((count + 1) * 4..)?.chunks_exact(ANCHOR_BYTES);
    // An anchor is a shape's id, then its left, top, right and bottom edges.
    let picture = |anchor| {
        let edge = |at| Some(u32_at(anchor, at)? as i32 as f32 / TWIPS_PER_CM);
        let source = *by_shape.get(&u32_at(anchor, 0)?)?;
        Some(Picture { width_cm: edge(12)? - edge(4)?, height_cm: edge(16)? - edge(8)?, seat, source })
    };
    Some(anchors.filter_map(picture).collect())
}

fn pictures_by_shape(streams: &Streams) -> Option<HashMap<usize, &[u8]>> {
    let (mut stored, mut by_shape, mut shape) = (Vec::new(), HashMap::default(), 0);
    let mut rest = streams.table_at(DRAWINGS)?;
    while let Some(drawing) = record(rest) {
        for (kind, instance, content) in atoms(drawing) {
            match kind {
                STORED_PICTURE => {
                    let elsewhere = u32_at(content, OFFSET).and_then(|offset| record(streams.main.get(offset..)?));
                    stored.push(elsewhere.unwrap_or(content));
                }
                SHAPE => shape = u32_at(content, 0)?,
                SHAPE_PROPERTIES => {
                    let named = content.chunks_exact(6).take(instance).find(|it| u16_at(it, 0) == Some(PICTURE_NUMBER));
                    let picture = named.and_then(|property| stored.get(u32_at(property, 2)?.checked_sub(1)?));
                    by_shape.extend(picture.map(|picture| (shape, *picture)));
                }
                _ => {}
            }
        }
        // A byte before each further drawing says which story it belongs to.
        rest = rest.get(drawing.len() + 1..).unwrap_or_default();
    }
    Some(by_shape)
}

/// The record at the start of `bytes`, with its header.
fn record(bytes: &[u8]) -> Option<&[u8]> {
    bytes.get(..HEADER_BYTES + u32_at(bytes, 4)?)
}

/// The kind, instance number and content of each record that holds no others, at any depth.
fn atoms(mut rest: &[u8]) -> impl Iterator<Item = (usize, usize, &[u8])> {
    iter::from_fn(move || {
        while u16_at(rest, 0)? & 0xf == CONTAINER {
            rest = rest.get(HEADER_BYTES..)?;
        }
        let atom = record(rest)?;
        rest = &rest[atom.len()..];
        Some((u16_at(atom, 2)?, u16_at(atom, 0)? >> 4, &atom[HEADER_BYTES..]))
    })
}
