//! What reading a file gives: its text, and what is known about the parts of that text.
//!
//! The store keeps these values in postcard form, so a field or variant is only ever appended,
//! together with a store migration.

use serde::{Deserialize, Serialize};

use super::{ByteSpan, time};
use crate::api;

/// One document's text. A blank line separates paragraphs; a single line break may be a hard wrap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    pub text: String,
    pub layout: Layout,
    pub format: Format,
    pub properties: Properties,
    /// In the order in which the document shows them.
    pub figures: Vec<Figure>,
}

/// What is kept of a picture: a thumbnail, stretched to one size so that any two can be compared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    /// Its page in a PDF, from 1; otherwise 0.
    pub page: u32,
    /// The picture's own width and height, in pixels.
    pub size: (u32, u32),
    /// `HEIGHT` rows of `WIDTH` shades of grey, with 0 for black.
    pub shades: Vec<u8>,
}

impl Figure {
    pub const WIDTH: usize = 128;
    pub const HEIGHT: usize = 96;
}

/// The structure of a text. Each list is sorted by start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Regions of different kinds may overlap.
    pub regions: Vec<Region>,
    /// Text that a reader cannot see. It stays in the text, and the matcher reads it as white space.
    pub hidden: Vec<Hidden>,
    /// The byte at which each page starts; empty for a format without pages.
    pub pages: Vec<u32>,
    /// The pages that OCR read, from 1.
    pub ocr_pages: Vec<u32>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub kind: RegionKind,
    pub span: ByteSpan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RegionKind {
    CoverPage,
    Contents,
    Heading,
    TableCell,
    /// A page header, footer or number, or a web page's navigation or sidebar.
    PageFurniture,
    /// A block quotation. Quotation marks are read by `text`.
    Quotation,
    References,
    Note,
    /// The place that points to a note which cites a work: the raised number, or else the character before it.
    NoteMark,
    /// The headings of a table: its first row, or the first cell of a later one.
    TableHead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hidden {
    pub how: Hiding,
    pub span: ByteSpan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hiding {
    /// The colour of its background, which is mostly white.
    White,
    Tiny,
    Transparent,
    OffPage,
    Marked,
    /// Under a shape or a picture, or clipped away.
    Covered,
}

/// A part of a file that could not be read, and so is not checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    /// For a reviewer, with the next step: "5 of 6 pages not checked: they are scans; install ...".
    pub explanation: String,
    /// The text that stands for it but is not language, if there is any.
    pub garbled: Vec<ByteSpan>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Html,
    Docx,
    Doc,
    Odt,
    Rtf,
    Pptx,
    Pdf,
    PostScript,
    Image,
    Mail,
    Epub,
    Latex,
    Notebook,
    Xlsx,
    Xls,
    Ods,
    Odp,
    Ppt,
    Pages,
    WordPerfect,
    Works,
    Hwp,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Markdown => "md",
            Self::Html => "html",
            Self::Docx => "docx",
            Self::Doc => "doc",
            Self::Odt => "odt",
            Self::Rtf => "rtf",
            Self::Pptx => "pptx",
            Self::Pdf => "pdf",
            Self::PostScript => "ps",
            Self::Image => "image",
            Self::Mail => "eml",
            Self::Epub => "epub",
            Self::Latex => "tex",
            Self::Notebook => "ipynb",
            Self::Xlsx => "xlsx",
            Self::Xls => "xls",
            Self::Ods => "ods",
            Self::Odp => "odp",
            Self::Ppt => "ppt",
            Self::Pages => "pages",
            Self::WordPerfect => "wpd",
            Self::Works => "wps",
            Self::Hwp => "hwp",
        }
    }
}

/// What a file says about itself. Times are Unix seconds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Properties {
    pub title: String,
    pub author: String,
    pub last_modified_by: String,
    pub created: Option<i64>,
    pub modified: Option<i64>,
    pub producer: String,
}

impl Properties {
    /// The API's form, or nothing if the file said nothing.
    pub fn to_api(&self) -> Option<api::Properties> {
        (*self != Self::default()).then(|| api::Properties {
            title: self.title.clone(),
            author: self.author.clone(),
            last_modified_by: self.last_modified_by.clone(),
            create_time: self.created.map(time::from_seconds),
            modify_time: self.modified.map(time::from_seconds),
            producer: self.producer.clone(),
        })
    }
}
