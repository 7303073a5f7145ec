//! Keeps what an RTF file declares before its text: fonts, colours, styles and properties.

use std::mem;

use encoding_rs::{Encoding, WINDOWS_1252};
use foldhash::HashMap;

use crate::dates;
use crate::look::{Paint, kind_of_style};
use crate::model::{Properties, RegionKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Fonts,
    Colours,
    Styles,
    /// The properties, outside any that is kept.
    Info,
    Title,
    Author,
    Operator,
    Generator,
    Created,
    Revised,
}

impl Table {
    pub fn opened_by(word: &str, in_info: bool) -> Option<Self> {
        Some(match word {
            "fonttbl" => Self::Fonts,
            "colortbl" => Self::Colours,
            "stylesheet" => Self::Styles,
            "info" => Self::Info,
            "generator" => Self::Generator,
            "title" if in_info => Self::Title,
            "author" if in_info => Self::Author,
            "operator" if in_info => Self::Operator,
            "creatim" => Self::Created,
            "revtim" => Self::Revised,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub struct Tables {
    pub code_page: Option<&'static Encoding>,
    pub properties: Properties,
    fonts: HashMap<i32, &'static Encoding>,
    /// Nothing stands for the automatic colour.
    colours: Vec<Option<Paint>>,
    styles: HashMap<i32, RegionKind>,
    /// The entry being read.
    number: i32,
    colour: Option<[u8; 3]>,
    time: [i32; 5],
}

impl Tables {
    pub fn encoding(&self, font: i32) -> &'static Encoding {
        self.fonts.get(&font).copied().or(self.code_page).unwrap_or(WINDOWS_1252)
    }

    pub fn colour(&self, index: i32) -> Option<Paint> {
        *self.colours.get(usize::try_from(index).ok()?)?
    }

    pub fn style(&self, number: i32) -> Option<RegionKind> {
        self.styles.get(&number).copied()
    }

    pub fn control(&mut self, table: Table, word: &str, number: i32) {
        let position = |words: &[&str]| words.iter().position(|known| *known == word);
        match (table, word) {
            (Table::Fonts, "f") | (Table::Styles, "s") => self.number = number,
            (Table::Fonts, "fcharset") => self.fonts.extend(charset(number).map(|encoding| (self.number, encoding))),
            (Table::Fonts, "cpg") => self.fonts.extend(code_page(number).map(|encoding| (self.number, encoding))),
            (Table::Colours, _) => {
                if let Some(channel) = position(&["red", "green", "blue"]) {
                    self.colour.get_or_insert_default()[channel] = number as u8;
                }
            }
            (Table::Created | Table::Revised, _) => {
                let Some(part) = position(&["yr", "mo", "dy", "hr", "min"]) else { return };
                self.time[part..].fill(0);
                self.time[part] = number;
                let [year, month, day, hour, minute] = self.time;
                let time = dates::parse(&format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}"));
                match table {
                    Table::Created => self.properties.created = time,
                    _ => self.properties.modified = time,
                }
            }
            _ => {}
        }
    }

    pub fn text(&mut self, table: Table, text: &str) {
        match table {
            Table::Colours => text.matches(';').for_each(|_| self.colours.push(self.colour.take().map(Paint::Rgb))),
            Table::Styles if text.contains(';') => {
                let number = mem::take(&mut self.number);
                self.styles.extend(kind_of_style(text.trim_matches([' ', ';'])).map(|kind| (number, kind)));
            }
            Table::Title => self.properties.title.push_str(text),
            Table::Author => self.properties.author.push_str(text),
            Table::Operator => self.properties.last_modified_by.push_str(text),
            Table::Generator => self.properties.producer.push_str(text.trim_end_matches(';')),
            _ => {}
        }
    }
}

pub fn code_page(number: i32) -> Option<&'static Encoding> {
    codepage::to_encoding_no_replacement(number.try_into().ok()?)
}

/// RTF numbers its character sets in a way of its own.
fn charset(number: i32) -> Option<&'static Encoding> {
    code_page(match number {
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
