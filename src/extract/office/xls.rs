//! Reads Excel's binary XLS: each sheet is a page, and each cell a paragraph. Text boxes follow the last sheet.

use std::io::Cursor;

use office_oxide::xls::{XlsDocument, XlsError};

use crate::Limits;
use crate::builder::Builder;
use crate::bytes::u16_at;
use crate::error::Result;
use crate::model::RegionKind;
use crate::{refusal, sniff};

/// The records that hold a text box, as [MS-XLS] numbers them.
const OBJECT: usize = 0x5d;
const TEXT_OBJECT: usize = 0x1b6;
const CONTINUE: usize = 0x3c;
/// The kind of object that is a cell's comment.
const COMMENT: usize = 0x19;

/// `records` is the file's workbook stream.
pub fn read(bytes: &[u8], records: &[u8], limits: &Limits) -> Result<Builder> {
    let book = XlsDocument::from_reader(Cursor::new(bytes)).map_err(|error| match error {
        XlsError::Encrypted | XlsError::EncryptionNotSupported(_) => refusal::locked(),
        other => refusal::corrupt(other),
    })?;
    let mut out = Builder::default();
    for sheet in &book.sheets {
        out.start_page();
        for row in &sheet.rows {
            let start = out.mark();
            for cell in row {
                out.write_paragraph(&cell.as_text_cow(), Some(RegionKind::TableCell));
                out.admit(limits)?;
            }
            out.end_row(start);
        }
    }
    text_boxes(records).into_iter().for_each(|text| out.append(Builder::unchanged(text), None));
    let pictures = book.images().iter().filter(|image| sniff::is_picture(&image.data));
    pictures.for_each(|image| out.enclose("a picture", image.data.clone()));
    if book.truncated() {
        out.part_not_read("a part of it", &refusal::corrupt("its cells end early"));
    }
    Ok(out)
}

/// A text object says how long its text is, and the records after it hold that text, each with a width of its own.
fn text_boxes(mut records: &[u8]) -> Vec<String> {
    let (mut boxes, mut is_comment, mut awaited) = (Vec::<Vec<u16>>::new(), false, 0);
    while let Some((kind, length)) = u16_at(records, 0).zip(u16_at(records, 2))
        && let Some(body) = records.split_off(..4 + length).map(|record| &record[4..])
    {
        match (kind, body, boxes.last_mut()) {
            (OBJECT, ..) => (is_comment, awaited) = (u16_at(body, 4) == Some(COMMENT), 0),
            (TEXT_OBJECT, ..) if !is_comment => {
                awaited = u16_at(body, 10).unwrap_or(0);
                boxes.push(Vec::new());
            }
            (CONTINUE, [is_wide, letters @ ..], Some(text)) => {
                let units = letters.chunks_exact(1 + usize::from(is_wide & 1)).take(awaited);
                awaited -= units.len();
                text.extend(units.map(|unit| u16::from_le_bytes([unit[0], unit.get(1).copied().unwrap_or(0)])));
            }
            _ => awaited = 0,
        }
    }
    boxes.iter().map(|text| String::from_utf16_lossy(text)).collect()
}
