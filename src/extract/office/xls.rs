//! Reads Excel's binary XLS: each sheet is a page, and each cell a paragraph.

use std::io::Cursor;

use office_oxide::xls::{XlsDocument, XlsError};

use crate::config::Limits;
use crate::error::Result;
use crate::extract::builder::Builder;
use crate::extract::{refusal, sniff};
use crate::model::RegionKind;

pub fn read(bytes: &[u8], limits: &Limits) -> Result<Builder> {
    let book = XlsDocument::from_reader(Cursor::new(bytes)).map_err(|error| match error {
        XlsError::Encrypted | XlsError::EncryptionNotSupported(_) => refusal::locked(),
        other => refusal::corrupt(other),
    })?;
    let mut out = Builder::default();
    for sheet in &book.sheets {
        out.start_page();
        for cell in sheet.rows.iter().flatten() {
            out.write_paragraph(&cell.as_text_cow(), Some(RegionKind::TableCell));
            out.admit(limits)?;
        }
    }
    let pictures = book.images().iter().filter(|image| sniff::is_picture(&image.data));
    pictures.for_each(|image| out.enclose("a picture", image.data.clone()));
    if book.truncated() {
        out.part_not_read("a part of it", &refusal::corrupt("its cells end early"));
    }
    Ok(out)
}
