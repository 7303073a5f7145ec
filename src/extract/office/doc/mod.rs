//! Reads Word's binary DOC.
//!
//! `office_oxide` opens the container and reads Word 6 and 95. It shows no colours and drops hidden
//! text, so files of Word 97 and later are read here.

mod binary;
mod formatting;
mod pictures;

use std::io::Cursor;

use binary::{CHARACTER_PAGES, PARAGRAPH_PAGES, Run, STYLE_SHEET, Streams, Unit, find, u16_at, u32_at};
use formatting::{Formatting, Styles};
use office_oxide::cfb::{CfbReader, parse_summary_information};
use office_oxide::doc::{DocDocument, DocError};

use crate::error::Result;
use crate::extract::builder::Builder;
use crate::extract::look::{Look, Paint};
use crate::extract::ocr::{Tools, read_pictures};
use crate::extract::{dates, refusal};
use crate::model::{Properties, RegionKind};

/// In the file header: the version, the flags, and the lengths of the stories.
const VERSION: usize = 2;
const FLAGS: usize = 0x0a;
const STORY_LENGTHS: usize = 0x4c;
const WORD_97: usize = 0xc0;
const ENCRYPTED: usize = 0x100;
const SECOND_TABLE: usize = 0x200;
const DEEPEST_FIELD: usize = 20;

const CELL_END: u16 = 0x07;
const SHAPE: u16 = 0x08;
const LINE_BREAK: u16 = 0x0b;
const PAGE_BREAK: u16 = 0x0c;
const PARAGRAPH_END: u16 = 0x0d;
const FIELD_BEGIN: u16 = 0x13;
const FIELD_RESULT: u16 = 0x14;
const FIELD_END: u16 = 0x15;
const HARD_HYPHEN: u16 = 0x1e;

pub fn read(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let mut file = CfbReader::new(Cursor::new(bytes)).map_err(refusal::corrupt)?;
    if file.has_root_entry("EncryptedPackage") {
        return Err(refusal::locked());
    }
    if !file.has_root_entry("WordDocument") {
        let has = |stream| file.has_root_entry(stream);
        return Err(if has("Workbook") || has("Book") {
            refusal::unsupported("a spreadsheet")
        } else if has("PowerPoint Document") {
            refusal::unsupported("a presentation in the old PPT form")
        } else if file.entries().len() <= 1 {
            refusal::corrupt("it has no directory")
        } else {
            refusal::unsupported("a kind of Microsoft file")
        });
    }
    let main = file.open_stream("WordDocument").map_err(refusal::corrupt)?;
    let (version, flags) =
        u16_at(&main, VERSION).zip(u16_at(&main, FLAGS)).ok_or_else(|| refusal::corrupt("no header"))?;
    if flags & ENCRYPTED != 0 {
        return Err(refusal::locked());
    }
    let mut out = if version < WORD_97 {
        read_old(bytes)?
    } else {
        let table = file.open_stream(if flags & SECOND_TABLE == 0 { "0Table" } else { "1Table" });
        let streams = Streams { main, table: table.map_err(refusal::corrupt)? };
        let data = file.open_stream("Data").unwrap_or_default();
        stories(&streams, &data, tools).ok_or_else(|| refusal::corrupt("its text cannot be found"))?
    };
    let summary = file.open_stream("\u{5}SummaryInformation").ok();
    if let Some(summary) = summary.and_then(|stream| parse_summary_information(&stream)) {
        out.properties = Properties {
            title: summary.title.unwrap_or_default(),
            author: summary.author.unwrap_or_default(),
            last_modified_by: summary.last_author.unwrap_or_default(),
            created: summary.created.as_deref().and_then(dates::parse),
            modified: summary.modified.as_deref().and_then(dates::parse),
            producer: String::new(),
        };
    }
    Ok(out)
}

fn read_old(bytes: &[u8]) -> Result<Builder> {
    let document = DocDocument::from_reader(Cursor::new(bytes)).map_err(|error| match error {
        DocError::Encrypted => refusal::locked(),
        other => refusal::corrupt(other),
    })?;
    let mut out = Builder::default();
    for paragraph in document.plain_text().lines() {
        out.write(paragraph, None);
        out.end_paragraph(None);
    }
    if !document.text_complete() {
        out.not_read("a part of it was not checked: it is damaged; save it again as DOCX".to_owned(), Vec::new());
    }
    Ok(out)
}

/// The whole text, with that of any scanned pages.
fn stories(streams: &Streams, data: &[u8], tools: &mut Tools) -> Option<Builder> {
    let text = streams.text()?;
    let mut rest = text.as_slice();
    let [body, footnotes, headers, _macros, _comments, endnotes, text_boxes] = std::array::from_fn(|index| {
        let story;
        (story, rest) = rest.split_at(u32_at(&streams.main, STORY_LENGTHS + index * 4).unwrap_or(0).min(rest.len()));
        story
    });
    let formats = Formats {
        styles: Styles::new(streams.table_at(STYLE_SHEET).unwrap_or_default()),
        characters: streams.runs(CHARACTER_PAGES),
        paragraphs: streams.runs(PARAGRAPH_PAGES),
    };
    let mut out = formats.story(body, None);
    out.append(formats.story(text_boxes, Some(Paint::Unknown)), None);
    read_pictures(&mut out, pictures::all(streams, data, body), pictures::image, tools);
    out.append(formats.story(footnotes, None), Some(RegionKind::Note));
    out.append(formats.story(endnotes, None), Some(RegionKind::Note));
    for header in headers.split(|unit| unit.value == PARAGRAPH_END) {
        out.append_furniture(formats.story(header, None));
    }
    Some(out)
}

/// The formatting of the whole file, by which each story is read.
struct Formats<'a> {
    styles: Styles,
    characters: Vec<Run<'a>>,
    paragraphs: Vec<Run<'a>>,
}

impl Formats<'_> {
    fn story(&self, text: &[Unit], ground: Option<Paint>) -> Builder {
        let split = text.split_inclusive(|unit| matches!(unit.value, PARAGRAPH_END | CELL_END | PAGE_BREAK));
        let formatting = |units: &[Unit]| self.styles.paragraph(find(&self.paragraphs, units[units.len() - 1].offset));
        let mut paragraphs: Vec<_> = split.map(|units| (units, formatting(units))).collect();
        // The mark at the end of a row holds the shading of its cells.
        let mut row = None;
        for (_, paragraph) in paragraphs.iter_mut().rev() {
            row = if paragraph.ends_row { paragraph.look.background } else { row };
            paragraph.look = paragraph.look.over(Look::on(row.filter(|_| paragraph.in_table).or(ground)));
        }
        let (mut out, mut fields, mut cell_start) = (Builder::default(), Vec::new(), 0);
        for (units, paragraph) in paragraphs {
            if paragraph.starts_page {
                out.page_break();
            }
            self.paragraph(units, paragraph, &mut fields, &mut out);
            // A field's code ends with its paragraph, so one left open cannot swallow the document.
            fields.fill(false);
            let ends_cell = units.last().is_some_and(|unit| unit.value == CELL_END);
            if ends_cell {
                out.label(RegionKind::TableCell, cell_start);
            }
            if ends_cell || !paragraph.in_table {
                cell_start = out.mark();
            }
        }
        out
    }

    /// `fields` says for each open field whether its code is still being read.
    fn paragraph(&self, units: &[Unit], paragraph: Formatting, fields: &mut Vec<bool>, out: &mut Builder) {
        let list = |unit: &Unit| find(&self.characters, unit.offset);
        let is_letter = |unit: &Unit| unit.value >= 0x20 || unit.value == 0x09;
        for run in units.chunk_by(|a, b| is_letter(a) && is_letter(b) && std::ptr::eq(list(a), list(b))) {
            let Formatting { look, is_deleted, .. } = self.styles.apply(list(&run[0]), paragraph);
            let in_code = fields.iter().rev().take(DEEPEST_FIELD).any(|in_code| *in_code);
            match (run[0].value, fields.last_mut()) {
                (FIELD_BEGIN, _) => fields.push(true),
                (FIELD_RESULT, Some(in_code)) => *in_code = false,
                (FIELD_END, _) => drop(fields.pop()),
                (CELL_END, _) => out.end_paragraph(paragraph.kind),
                _ if is_deleted => {}
                (PARAGRAPH_END, _) => out.end_paragraph(paragraph.kind),
                (PAGE_BREAK, _) => {
                    out.end_paragraph(paragraph.kind);
                    out.page_break();
                }
                (LINE_BREAK, _) => out.line(),
                (SHAPE, _) => out.backdrop(),
                _ if in_code => {}
                (HARD_HYPHEN, _) => out.push("-", &look),
                _ if is_letter(&run[0]) => {
                    let values: Vec<_> = run.iter().map(|unit| unit.value).collect();
                    out.push(&String::from_utf16_lossy(&values), &look);
                }
                _ => {}
            }
        }
    }
}
