//! Reads RTF.

mod tables;
mod tokens;

use std::mem;

use tables::{Table, Tables, code_page};
use tokens::{Token, Tokens};

use super::{NARROWEST_PERCENT, fields, objects};
use crate::builder::Builder;
use crate::error::Result;
use crate::length::TWIPS_PER_CM;
use crate::look::{Look, Paint};
use crate::model::RegionKind;
use crate::ocr::{Picture, Seat, Tools, read_pictures};
use crate::refusal;

/// Real files nest some tens deep.
const DEEPEST: usize = 2000;
/// Groups that hold no text of the document, and need not start with `\*`.
const NOT_TEXT: [&str; 16] = [
    "listtext",
    "pntext",
    "pntxta",
    "pntxtb",
    "nonshppict",
    "shprslt",
    "xe",
    "tc",
    "txe",
    "annotation",
    "listtable",
    "listoverridetable",
    "revtbl",
    "ftnsep",
    "ftnsepc",
    "nonesttables",
];
/// Groups that start with `\*`, and still hold text or pictures.
const HOLDS_TEXT: [&str; 8] =
    ["fldinst", "objdata", "shpinst", "shppict", "do", "footnote", "generator", "nesttableprops"];

/// Where a group's text goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Target {
    #[default]
    Story,
    Table(Table),
    Picture,
    /// A property of a floating shape, which is no text but may be its picture.
    Shape,
    /// The code of a field.
    Instruction,
    /// An embedded object, in hexadecimal.
    Object,
    Nowhere,
}

/// A story inside the body.
#[derive(Clone, Copy)]
enum Aside {
    Note,
    Furniture,
    TextBox,
}

/// What a pair of braces keeps to itself.
#[derive(Clone, Copy, Default)]
struct Group {
    target: Target,
    look: Look,
    is_deleted: bool,
    is_squeezed: bool,
    font: i32,
    /// How many stand-in characters follow a Unicode one.
    stand_ins: usize,
    kind: Option<RegionKind>,
    shading: Option<Paint>,
    in_table: bool,
    in_margin: bool,
    /// That of the paragraph and that of its first line, in twips.
    indent: [i32; 2],
    /// The ground of the story, which no reset of formatting changes.
    ground: Option<Paint>,
    /// Set only in the group that opened the story.
    opened: Option<Aside>,
}

#[derive(Default)]
struct Parser {
    tables: Tables,
    group: Group,
    outer: Vec<Group>,
    out: Builder,
    /// The stories that an aside interrupted.
    waiting: Vec<Builder>,
    notes: Vec<Builder>,
    furniture: Vec<Builder>,
    pictures: Vec<Picture<Vec<u8>>>,
    /// Text waits here until its run ends, since a character may take two bytes or two UTF-16 units.
    bytes: Vec<u8>,
    units: Vec<u16>,
    instruction: String,
    object: Vec<u8>,
    to_skip: usize,
    is_starred: bool,
    /// The shading of each cell of the row, the one being defined, and the cell being read.
    cells: Vec<Option<Paint>>,
    next_cell: Option<Paint>,
    cell: usize,
    cell_start: Option<usize>,
    row_start: Option<usize>,
    page: Option<Paint>,
    default_font: i32,
}

pub fn read(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let mut parser = Parser { group: Group { stand_ins: 1, ..Group::default() }, ..Parser::default() };
    for token in Tokens(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)) {
        parser.token(token);
        if parser.outer.len() > DEEPEST {
            return Err(refusal::corrupt("its groups are nested too deep"));
        }
    }
    if !parser.outer.is_empty() && bytes.iter().rfind(|byte| **byte > b' ') != Some(&b'}') {
        return Err(refusal::corrupt("the RTF has no end"));
    }
    while !parser.outer.is_empty() {
        parser.token(Token::Close);
    }
    let Parser { mut out, notes, furniture, pictures, tables, .. } = parser;
    read_pictures(&mut out, pictures, Some, tools);
    notes.into_iter().for_each(|note| out.append(note, Some(RegionKind::Note)));
    furniture.into_iter().for_each(|furniture| out.append_furniture(furniture));
    out.properties = tables.properties;
    Ok(out)
}

impl Parser {
    fn token(&mut self, token: Token) {
        match token {
            Token::Open => {
                self.flush();
                self.outer.push(self.group);
                (self.group.opened, self.to_skip) = (None, 0);
            }
            Token::Close => self.close(),
            _ if self.group.target == Target::Nowhere => {}
            Token::Text(hex) if self.group.target == Target::Picture => self.bytes.extend(hex),
            Token::Text(hex) if self.group.target == Target::Object => self.bytes.extend(hex),
            Token::Binary(bytes) if self.group.target == Target::Object => self.object.extend(bytes),
            Token::Binary(bytes) => self.pictures.last_mut().into_iter().for_each(|last| last.source.extend(bytes)),
            Token::Text(text) => self.text(text),
            Token::Byte(byte) => self.text(&[byte]),
            Token::Control("u", Some(unit)) => {
                if !self.bytes.is_empty() {
                    self.flush();
                }
                self.units.push(unit as u16);
                self.to_skip = self.group.stand_ins;
            }
            Token::Control("uc", count) => self.group.stand_ins = count.unwrap_or(1).clamp(0, 4) as usize,
            Token::Control("*", _) => self.is_starred = true,
            Token::Control(word, number) => {
                self.flush();
                self.to_skip = 0;
                self.control(word, number);
            }
        }
    }

    fn text(&mut self, text: &[u8]) {
        let skipped = self.to_skip.min(text.len());
        self.to_skip -= skipped;
        if skipped < text.len() && !self.units.is_empty() {
            self.flush();
        }
        self.bytes.extend(&text[skipped..]);
    }

    fn flush(&mut self) {
        let (bytes, units) = (mem::take(&mut self.bytes), mem::take(&mut self.units));
        if self.group.target == Target::Picture {
            if let Some(picture) = self.pictures.last_mut().filter(|last| last.is_large()) {
                picture.source.extend(from_hex(&bytes));
            }
            return;
        }
        if self.group.target == Target::Object {
            return self.object.extend(from_hex(&bytes));
        }
        if !bytes.is_empty() {
            self.write(&self.tables.encoding(self.group.font).decode_without_bom_handling(&bytes).0);
        }
        if !units.is_empty() {
            self.write(&String::from_utf16_lossy(&units));
        }
    }

    fn write(&mut self, text: &str) {
        let group = &self.group;
        match group.target {
            Target::Table(table) => self.tables.text(table, text),
            Target::Instruction => self.instruction.push_str(text),
            Target::Story if !group.is_deleted && !self.outer.is_empty() => {
                let cell = self.cells.get(self.cell).copied().flatten().filter(|_| group.in_table);
                if group.in_table && self.waiting.is_empty() {
                    self.cell_start.get_or_insert(self.out.mark());
                    self.row_start.get_or_insert(self.out.mark());
                }
                let ground = group.shading.or(cell).or(group.ground).or(self.page);
                let points = if group.is_squeezed { Some(0.0) } else { group.look.points };
                let indent = (group.indent[1] >= 0).then_some(group.indent[0] as f32 / 20.0);
                self.out.push(text, &Look { points, indent, ..group.look }.over(Look::on(ground)));
            }
            _ => {}
        }
    }

    fn close(&mut self) {
        self.flush();
        self.to_skip = 0;
        let Some(outer) = self.outer.pop() else { return };
        let closed = mem::replace(&mut self.group, outer);
        match closed.target {
            target if target == outer.target => {}
            Target::Instruction => {
                let instruction = mem::take(&mut self.instruction);
                self.write(fields::shown_text(&instruction).unwrap_or_default());
                fields::linked_picture(&instruction).into_iter().for_each(|address| self.out.picture_at(address));
            }
            Target::Object => objects::enclose_wrapped(&mem::take(&mut self.object), &mut self.out),
            _ => {}
        }
        if let Some(aside) = closed.opened {
            let story = mem::replace(&mut self.out, self.waiting.pop().unwrap_or_default());
            match aside {
                Aside::Note => {
                    self.out.point_to_note(story.text());
                    self.notes.push(story);
                }
                Aside::Furniture => self.furniture.push(story),
                Aside::TextBox => self.out.float(story),
            }
        }
    }

    fn control(&mut self, word: &str, number: Option<i32>) {
        let is_unknown_group = mem::take(&mut self.is_starred) && !HOLDS_TEXT.contains(&word);
        if word == "background" {
            self.page = Some(Paint::Unknown);
        }
        let in_info = self.group.target == Target::Table(Table::Info);
        if is_unknown_group || NOT_TEXT.contains(&word) {
            self.group.target = Target::Nowhere;
        } else if let Some(table) = Table::opened_by(word, in_info) {
            self.group.target = Target::Table(table);
        } else if let Some(symbol) = symbol(word) {
            self.write(symbol);
        } else {
            match self.group.target {
                Target::Table(table) => self.tables.control(table, word, number.unwrap_or(0)),
                Target::Picture => self.picture_control(word, number.unwrap_or(0) as f32),
                Target::Instruction | Target::Object => {}
                Target::Shape if word != "pict" => {}
                _ => self.story_control(word, number),
            }
        }
    }

    fn picture_control(&mut self, word: &str, number: f32) {
        let Some(picture) = self.pictures.last_mut() else { return };
        match word {
            "picwgoal" => picture.width_cm *= number / TWIPS_PER_CM,
            "pichgoal" => picture.height_cm *= number / TWIPS_PER_CM,
            "picscalex" => picture.width_cm *= number / 100.0,
            "picscaley" => picture.height_cm *= number / 100.0,
            _ => {}
        }
    }

    fn story_control(&mut self, word: &str, number: Option<i32>) {
        let (group, value, is_on) = (&mut self.group, number.unwrap_or(0), number != Some(0));
        match word {
            "ansicpg" => self.tables.code_page = code_page(value),
            "mac" => self.tables.code_page = code_page(10000),
            "deff" => (self.default_font, group.font) = (value, value),
            "f" => group.font = value,
            "plain" => {
                (group.look, group.font) = (Look::default(), self.default_font);
                (group.is_deleted, group.is_squeezed) = (false, false);
            }
            "charscalex" => group.is_squeezed = value > 0 && value as f32 <= NARROWEST_PERCENT,
            "fldinst" => group.target = Target::Instruction,
            "objdata" => group.target = Target::Object,
            "v" => group.look.marked = Some(is_on),
            "deleted" | "mvfrom" => group.is_deleted = is_on,
            "fs" => group.look.points = number.filter(|size| *size > 0).map(|half_points| half_points as f32 / 2.0),
            "cf" => group.look.colour = self.tables.colour(value),
            "highlight" | "cb" | "chcbpat" => group.look.background = self.tables.colour(value).filter(|_| is_on),
            "pard" => (group.kind, group.shading, group.in_table, group.indent) = (None, None, false, [0; 2]),
            "li" => group.indent[0] = value,
            "fi" => group.indent[1] = value,
            "super" | "sub" | "nosupersub" => group.look.raised = Some(word == "super"),
            "s" => group.kind = self.tables.style(value),
            "cbpat" => group.shading = self.tables.colour(value).or(group.shading),
            "shading" if is_on => group.shading = Some(Paint::Unknown),
            "intbl" => group.in_table = true,
            "trowd" => self.cells.clear(),
            "clcbpat" => self.next_cell = self.next_cell.or(self.tables.colour(value)),
            "clshdng" if is_on => self.next_cell = Some(Paint::Unknown),
            "cellx" => self.cells.push(self.next_cell.take()),
            "row" | "nestrow" => {
                self.cell = 0;
                self.row_start.take().into_iter().for_each(|start| self.out.end_row(start));
            }
            "par" if group.is_deleted => {}
            "par" => self.out.end_paragraph(group.kind),
            "cell" | "nestcell" => {
                self.out.end_paragraph(group.kind);
                self.cell += 1;
                if let Some(start) = self.cell_start.take() {
                    self.out.label(RegionKind::TableCell, start);
                }
            }
            "line" => self.out.line(),
            "page" | "sect" => {
                self.out.end_paragraph(group.kind);
                self.out.page_break();
            }
            "pagebb" => self.out.page_break(),
            "shpfblwtxt" if is_on => self.out.backdrop(),
            "pict" => {
                group.target = Target::Picture;
                let seat = if group.in_margin { Seat::Margin } else { self.out.seat() };
                self.pictures.push(Picture { width_cm: 1.0, height_cm: 1.0, seat, source: Vec::new() });
            }
            "sp" => group.target = Target::Shape,
            "footnote" => self.open(Aside::Note),
            "shptxt" | "dptxbxtext" => self.open(Aside::TextBox),
            "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr" | "footerf" => {
                self.open(Aside::Furniture);
            }
            _ => {}
        }
    }

    fn open(&mut self, aside: Aside) {
        if self.group.opened.is_none() && !self.outer.is_empty() {
            self.waiting.push(mem::take(&mut self.out));
            let ground = matches!(aside, Aside::TextBox).then_some(Paint::Unknown);
            let in_margin = self.group.in_margin || matches!(aside, Aside::Furniture);
            self.group = Group { opened: Some(aside), ground, in_margin, kind: None, in_table: false, ..self.group };
        }
    }
}

fn from_hex(hex: &[u8]) -> Vec<u8> {
    let digits: Vec<_> = hex.iter().filter_map(|&byte| char::from(byte).to_digit(16)).collect();
    digits.as_chunks().0.iter().map(|[high, low]| (high * 16 + low) as u8).collect()
}

fn symbol(word: &str) -> Option<&'static str> {
    Some(match word {
        "tab" => "\t",
        "~" => "\u{a0}",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "emspace" | "enspace" | "qmspace" => " ",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        "zwj" => "\u{200d}",
        "zwnj" => "\u{200c}",
        _ => return None,
    })
}
