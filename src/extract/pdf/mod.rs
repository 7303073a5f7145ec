//! Reads PDF: each page by its glyphs, or by OCR where they give no text.

mod attachments;
mod canvas;
mod covers;
mod damage;
mod fields;
mod furniture;
mod glyph;
mod glyphs;
mod layer;
mod letters;
mod lines;
mod outlines;
mod pages;
pub mod places;
pub mod postscript;
mod reader;
mod rows;
mod strings;
mod survey;
mod typography;
mod view;

use std::sync::Arc;

use hayro_syntax::object::DateTime;
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use strings::text_string;

use super::builder::Builder;
use super::ocr::Tools;
use super::page::{self, Page};
use super::{dates, refusal};
use crate::error::Result;
use crate::model::Properties;

pub fn read(bytes: Vec<u8>, tools: &mut Tools) -> Result<Builder> {
    read_with(bytes, tools, |_| {})
}

/// `amend` gets the pages before they become one text.
fn read_with(bytes: Vec<u8>, tools: &mut Tools, amend: impl FnOnce(&mut Vec<Page>)) -> Result<Builder> {
    if is_cut_off(&bytes) {
        return Err(refusal::corrupt("the PDF has no end"));
    }
    let bytes = Arc::new(bytes);
    let pdf = match Pdf::new(bytes.clone()) {
        Ok(pdf) if !pdf.pages().is_empty() => pdf,
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm)) => {
            return Err(refusal::locked());
        }
        _ => rewritten(&bytes).ok_or_else(|| refusal::corrupt("no page of the PDF could be found"))?,
    };
    let mut pages = pages::read(&pdf, tools);
    for index in damage::lost_pages(&pdf) {
        pages.insert(index.min(pages.len()), Page::damaged());
    }
    amend(&mut pages);
    let mut out = page::flow(pages);
    attachments::enclose(&pdf, &mut out);
    if attachments::is_dynamic_form(&pdf) {
        out.not_read("the form was not checked: only Adobe's viewer shows it; print it to a PDF".to_owned(), vec![]);
    }
    out.properties = properties(&pdf);
    Ok(out)
}

/// Parsers recover the first pages of a cut-off file without a word, and the rest would pass as clean.
fn is_cut_off(bytes: &[u8]) -> bool {
    let last = |needle: &[u8]| bytes.windows(needle.len()).rposition(|window| window == needle);
    last(b"startxref").or_else(|| last(b"%%EOF")).is_none_or(|end| bytes[end..].windows(6).any(|at| at == b" 0 obj"))
}

/// lopdf, the second reader, opens some files that hayro cannot, and writes them out afresh.
fn rewritten(bytes: &[u8]) -> Option<Pdf> {
    let mut fresh = Vec::new();
    lopdf::Document::load_mem(bytes).ok()?.save_to(&mut fresh).ok()?;
    Pdf::new(fresh).ok().filter(|pdf| !pdf.pages().is_empty())
}

fn properties(pdf: &Pdf) -> Properties {
    let metadata = pdf.metadata();
    let text = |field: &Option<Box<[u8]>>| field.as_deref().map(text_string).unwrap_or_default();
    let mut programs = vec![text(&metadata.creator), text(&metadata.producer)];
    programs.retain(|program| !program.is_empty());
    programs.dedup();
    Properties {
        title: text(&metadata.title),
        author: text(&metadata.author),
        created: metadata.creation_date.and_then(seconds),
        modified: metadata.modification_date.and_then(seconds),
        producer: programs.join("; "),
        ..Properties::default()
    }
}

fn seconds(time: DateTime) -> Option<i64> {
    let local = dates::from_parts(time.year, [time.month, time.day, time.hour, time.minute, time.second])?;
    let minutes = i64::from(time.utc_offset_minute) * if time.utc_offset_hour < 0 { -1 } else { 1 };
    Some(local - i64::from(time.utc_offset_hour) * 3600 - minutes * 60)
}
