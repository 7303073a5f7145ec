//! Reads Word's binary DOC.
//!
//! `office_oxide` opens the container and reads Word 6 and 95. It shows no colours and drops hidden
//! text, so files of Word 97 and later are read here.

mod binary;
mod formatting;
mod pictures;

use std::io::Cursor;

use binary::{CHARACTER_PAGES, PARAGRAPH_PAGES, Run, STYLE_SHEET, Streams, Unit, find};
use foldhash::HashSet;
use formatting::{Formatting, Styles};
use office_oxide::cfb::CfbReader;
use office_oxide::doc::{DocDocument, DocError};

use super::fields;
use crate::builder::Builder;
use crate::bytes::{u16_at, u32_at};
use crate::error::Result;
use crate::look::{Look, Paint};
use crate::model::RegionKind;
use crate::ocr::{Seat, Tools, read_pictures};
use crate::refusal;
use crate::structure::cites_a_work;

/// In the file header: the version, the flags, and the lengths of the stories.
const VERSION: usize = 2;
const FLAGS: usize = 0x0a;
const STORY_LENGTHS: usize = 0x4c;
/// Where it holds the tables of the marks and the starts of footnotes, and those of endnotes.
const NOTE_TABLES: [(usize, usize); 2] = [(0xaa, 0xb2), (0x20a, 0x212)];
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

/// `folder` is empty, or the path of an embedded document with a slash. `bytes` is the whole file, or empty for those.
pub fn read(file: &mut CfbReader<Cursor<&[u8]>>, folder: &str, bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let mut stream = |name: &str| match folder {
        "" => file.open_stream(name),
        _ => file.open_stream_by_path(&format!("{folder}{name}")),
    };
    let main = stream("WordDocument").map_err(refusal::corrupt)?;
    let (version, flags) =
        u16_at(&main, VERSION).zip(u16_at(&main, FLAGS)).ok_or_else(|| refusal::corrupt("no header"))?;
    if flags & ENCRYPTED != 0 {
        return Err(refusal::locked());
    }
    if version < WORD_97 {
        return read_old(bytes);
    }
    let table = stream(if flags & SECOND_TABLE == 0 { "0Table" } else { "1Table" });
    let streams = Streams { main, table: table.map_err(refusal::corrupt)? };
    stories(&streams, &stream("Data").unwrap_or_default(), tools)
        .ok_or_else(|| refusal::corrupt("its text cannot be found"))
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
    let mut formats = Formats {
        citing: HashSet::default(),
        styles: Styles::new(streams.table_at(STYLE_SHEET).unwrap_or_default()),
        characters: streams.runs(CHARACTER_PAGES),
        paragraphs: streams.runs(PARAGRAPH_PAGES),
    };
    let mut notes = Vec::new();
    for (story, (marks, starts)) in [footnotes, endnotes].into_iter().zip(NOTE_TABLES) {
        let place = |table, number: usize| u32_at(streams.table_at(table)?, 4 * number);
        // The table of marks has a place and two more bytes for each note, and then an end.
        let count = streams.table_at(marks).map_or(0, |table| table.len().saturating_sub(4) / 6);
        let mut start = 0;
        for number in 0..count.max(1) {
            let next = place(starts, number + 1).filter(|_| number + 1 < count);
            let end = next.unwrap_or(story.len()).clamp(start, story.len());
            let note = formats.story(&story[std::mem::replace(&mut start, end)..end], None);
            let mark = place(marks, number).and_then(|mark| body.get(mark)).filter(|_| cites_a_work(note.text()));
            formats.citing.extend(mark.map(|mark| mark.offset));
            notes.push(note);
        }
    }
    let mut out = formats.story(body, None);
    out.append(formats.story(text_boxes, Some(Paint::Unknown)), None);
    let shown =
        [(body, Seat::Body), (headers, Seat::Margin)].map(|(story, seat)| pictures::all(streams, data, story, seat));
    read_pictures(&mut out, shown.into_iter().flatten().collect(), pictures::image, tools);
    notes.into_iter().for_each(|note| out.append(note, Some(RegionKind::Note)));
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
    /// The offsets of the marks of notes that name a work.
    citing: HashSet<u32>,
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
            paragraph.look.indent.take_if(|_| paragraph.is_hanging);
        }
        let (mut out, mut fields, mut cell_start, mut row_start) = (Builder::default(), Vec::new(), 0, 0);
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
            if paragraph.ends_row {
                out.end_row(row_start);
            }
            if paragraph.ends_row || !paragraph.in_table {
                row_start = out.mark();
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
        let mut instruction = String::new();
        for run in units.chunk_by(|a, b| is_letter(a) && is_letter(b) && std::ptr::eq(list(a), list(b))) {
            let Formatting { look, is_deleted, .. } = self.styles.apply(list(&run[0]), paragraph);
            let in_code = fields.iter().rev().take(DEEPEST_FIELD).any(|in_code| *in_code);
            if self.citing.contains(&run[0].offset) {
                out.point_to_citation();
            }
            if matches!(run[0].value, FIELD_BEGIN | FIELD_RESULT | FIELD_END) {
                out.push(fields::shown_text(&std::mem::take(&mut instruction)).unwrap_or_default(), &look);
            }
            let text = || String::from_utf16_lossy(&run.iter().map(|unit| unit.value).collect::<Vec<_>>());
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
                _ if in_code => instruction.push_str(&text()),
                (HARD_HYPHEN, _) => out.push("-", &look),
                _ if is_letter(&run[0]) => out.push(&text(), &look),
                _ => {}
            }
        }
    }
}
