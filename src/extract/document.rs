//! Reads one document in the current process: picks the reader, then checks and labels what it gives.

use serde::{Deserialize, Serialize};

use super::builder::Builder;
use super::enclosed::Enclosed;
use super::ocr::Tools;
use super::sniff::FileType;
use super::{
    Ocr, encoding, html, latex, links, mail, markdown, notebook, ocr, office, pdf, refusal, seven_zip, structure,
};
use crate::Limits;
use crate::error::{Error, Result};
use crate::model::{Extracted, Format, Properties};

/// A property is a line of evidence, not a place for a document.
const PROPERTY_CHARS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub file_type: FileType,
    /// The HTTP header of a fetched page, or nothing.
    pub content_type: String,
    /// The paths in the archive that the file came in, if it can link to other files.
    pub siblings: Vec<String>,
    pub ocr: Ocr,
    pub limits: Limits,
    /// The file is to be marked, and not read.
    pub marking: Option<crate::Marking>,
}

#[derive(Serialize, Deserialize)]
pub enum Reading {
    Done(Box<Extracted>),
    NeedsOcr,
    /// A 7z archive as a tar, or a file with its marks.
    Repacked(Vec<u8>),
}

impl From<Extracted> for Reading {
    fn from(extracted: Extracted) -> Self {
        Self::Done(Box::new(extracted))
    }
}

pub fn read(request: &Request, bytes: Vec<u8>, tools: &mut Tools) -> Result<Reading> {
    let limits = &request.limits;
    if request.file_type == FileType::SevenZip {
        return seven_zip::to_tar(&bytes, limits).map(Reading::Repacked);
    }
    let (format, mut builder) = build(request.file_type, bytes, &request.content_type, limits, tools)?;
    // The pictures of a fetched page are not worth OCR.
    if request.content_type.is_empty() {
        let inner = |file_type, bytes, tools: &mut Tools| build(file_type, bytes, "", limits, tools);
        Enclosed::new(limits, &inner).append_to(&mut builder, 1, tools)?;
        links::note_absent(&mut builder, &request.siblings);
    }
    if tools.put_off() {
        return Ok(Reading::NeedsOcr);
    }
    finish(format, builder, limits).map(Reading::from)
}

fn build(
    file_type: FileType,
    bytes: Vec<u8>,
    content_type: &str,
    limits: &Limits,
    tools: &mut Tools,
) -> Result<(Format, Builder)> {
    Ok(match file_type {
        FileType::Markdown => (Format::Markdown, markdown::read(&bytes)?),
        FileType::Html => (Format::Html, html::read(&bytes, content_type)?),
        FileType::WebArchive => (Format::Html, html::read_archive(&bytes)?),
        FileType::Docx => (Format::Docx, office::docx::read(&bytes, limits, tools)?),
        FileType::WordXml => (Format::Docx, office::docx::flat::read(&bytes, tools)?),
        FileType::Compound => office::compound::read(&bytes, limits, tools)?,
        FileType::Odt => office::odt::read(&bytes, limits, tools)?,
        FileType::FlatOdt => office::odt::read_flat(&bytes, tools)?,
        FileType::Rtf => (Format::Rtf, office::rtf::read(&bytes, tools)?),
        FileType::Pptx => (Format::Pptx, office::pptx::read(&bytes, limits, tools)?),
        FileType::Pdf => (Format::Pdf, pdf::read(bytes, tools)?),
        FileType::PostScript => (Format::PostScript, pdf::postscript::read(&bytes, tools)?),
        FileType::Image => (Format::Image, ocr::read_image(&bytes, tools)?),
        FileType::Mail => (Format::Mail, mail::read(&bytes)?),
        FileType::Mailbox => (Format::Mail, mail::read_mailbox(&bytes)?),
        FileType::Epub => (Format::Epub, office::epub::read(&bytes, limits)?),
        FileType::Latex => (Format::Latex, latex::read(&bytes)?),
        FileType::Notebook => (Format::Notebook, notebook::read(&bytes)?),
        FileType::Xlsx => (Format::Xlsx, office::xlsx::read(&bytes, limits)?),
        FileType::Converted(import) => office::converted::read(import, &bytes, limits, tools)?,
        FileType::SevenZip => return Err(refusal::unsupported("an archive")),
    })
}

fn finish(format: Format, builder: Builder, limits: &Limits) -> Result<Extracted> {
    let (mut extracted, hints) = builder.into_extracted(format);
    admit(&extracted.text, limits)?;
    if !extracted.text.contains(char::is_alphanumeric) {
        return Err(match extracted.layout.unread.first() {
            Some(unread) => refusal::no_text(&unread.explanation),
            None => refusal::no_text("it is blank or holds only pictures; send a file with typed text"),
        });
    }
    structure::label(&extracted.text, &hints, &mut extracted.layout.regions);
    let Properties { title, author, last_modified_by, producer, .. } = &mut extracted.properties;
    for property in [title, author, last_modified_by, producer] {
        let words: Vec<_> = property.split(|c: char| c.is_whitespace() || c.is_control()).collect();
        *property = words.join(" ").trim().chars().take(PROPERTY_CHARS).collect();
    }
    Ok(extracted)
}

pub fn text_file(bytes: &[u8], content_type: &str, limits: &Limits) -> Result<Extracted> {
    // No encoding takes over four bytes for one of UTF-8, so a huge file is refused before it is decoded.
    if bytes.len() / 4 > limits.max_text_bytes as usize {
        return Err(too_much_text(limits));
    }
    plain(encoding::decode_with(bytes, encoding::charset(content_type))?, limits)
}

/// Text that was sent as text: unchanged, with its structure labelled.
pub fn plain(text: String, limits: &Limits) -> Result<Extracted> {
    admit(&text, limits)?;
    if text.trim_start_matches(|c: char| c.is_whitespace() || c == '\0').is_empty() {
        return Err(refusal::empty());
    }
    let mut extracted = Extracted { text, ..Extracted::default() };
    let hints = structure::Hints { first_page_end: extracted.text.find('\x0c'), indented: Vec::new() };
    structure::label(&extracted.text, &hints, &mut extracted.layout.regions);
    Ok(extracted)
}

fn admit(text: &str, limits: &Limits) -> Result<()> {
    if text.len() > limits.max_text_bytes as usize { Err(too_much_text(limits)) } else { Ok(()) }
}

fn too_much_text(limits: &Limits) -> Error {
    refusal::too_large("its text is", limits.max_text_bytes.into(), "max_text_bytes")
}
