//! Tells a file's format by its content. The name only settles what content cannot.

use std::io::{Cursor, Read};

use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use super::office::Import;
use super::{encoding, openings, refusal};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Text that holds no writing, such as a table or a style sheet.
    Data,
    Document(FileType),
    Archive(Packing),
}

/// The types of file that are read in a child process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileType {
    Markdown,
    Html,
    WebArchive,
    Docx,
    WordXml,
    /// Microsoft's compound file: a DOC, XLS, PPT or Works file, an embedded object, or any Office file with a password.
    Compound,
    /// Any OpenDocument text, spreadsheet or presentation.
    Odt,
    FlatOdt,
    Rtf,
    Pptx,
    Pdf,
    PostScript,
    Image,
    Mail,
    /// Messages one after another, in the mbox format.
    Mailbox,
    Epub,
    Latex,

    Notebook,
    Xlsx,
    Converted(Import),
    /// Repacked, and not read.
    SevenZip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Zip,
    Tar,
    Gzip,
    SevenZip,
}

const IMAGES: [&[u8]; 6] = [b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"GIF87a", b"GIF89a"];
const WRAPPED_POSTSCRIPT: [&[u8]; 3] = [b"\x04%!", b"\x1b%-12345X", b"\xc5\xd0\xd3\xc6"];
const OTHER_ARCHIVES: [&[u8]; 4] = [b"Rar!\x1a", b"\xfd7zXZ", b"BZh91AY", b"\x28\xb5\x2f\xfd"];
const OPEN_DOCUMENTS: [&str; 4] =
    ["opendocument.text", "opendocument.spreadsheet", "opendocument.presentation", "sun.xml.writer"];
const HTML_OPENINGS: [&str; 12] =
    ["html", "head", "body", "meta", "title", "div", "p", "h1", "h2", "article", "table", "style"];

pub fn kind(name: &str, bytes: &[u8]) -> Result<Kind> {
    let starts = |magic: &[u8]| bytes.starts_with(magic);
    let file_type = if bytes.is_empty() {
        return Err(refusal::empty());
    } else if starts(b"PK\x03\x04") || starts(b"PK\x05\x06") {
        return zip_kind(bytes);
    } else if starts(b"\x1f\x8b\x08") {
        return Ok(Kind::Archive(Packing::Gzip));
    } else if is_tar(bytes) {
        return Ok(Kind::Archive(Packing::Tar));
    } else if starts(b"7z\xbc\xaf") {
        return Ok(Kind::Archive(Packing::SevenZip));
    } else if OTHER_ARCHIVES.into_iter().any(starts) {
        return Err(refusal::unsupported("an archive other than zip, 7z, tar or tar.gz"));
    } else if starts(b"\xd0\xcf\x11\xe0") {
        FileType::Compound
    } else if starts(b"\xffWPC") {
        FileType::Converted(Import::WordPerfect)
    } else if starts(b"HWP Document File V") {
        FileType::Converted(Import::Hwp)
    } else if starts(b"\x01\xfe") && name.to_ascii_lowercase().ends_with(".wps") {
        FileType::Converted(Import::Works)
    } else if is_pdf(bytes) {
        FileType::Pdf
    } else if is_postscript(bytes) {
        FileType::PostScript
    } else if bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start().starts_with(b"{\\rtf") {
        FileType::Rtf
    } else if is_image(bytes) {
        FileType::Image
    } else if is_metafile(bytes) {
        return Err(refusal::unsupported("an EMF or WMF picture outside a document"));
    } else {
        return text_kind(name, bytes);
    };
    Ok(Kind::Document(file_type))
}

pub fn is_image(bytes: &[u8]) -> bool {
    IMAGES.iter().any(|magic| bytes.starts_with(magic))
        || bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP")
        || bytes.starts_with(b"BM") && bytes.get(6..10) == Some(&[0; 4])
        || is_heif(bytes)
}

pub const PLACEABLE_WMF: &[u8] = b"\xd7\xcd\xc6\x9a";

pub fn is_emf(bytes: &[u8]) -> bool {
    bytes.starts_with(&[1, 0, 0, 0]) && bytes.get(40..44) == Some(b" EMF")
}

fn is_metafile(bytes: &[u8]) -> bool {
    is_emf(bytes) || bytes.starts_with(PLACEABLE_WMF) || matches!(bytes, [1 | 2, 0, 9, 0, 0, 1 | 3, ..])
}

/// Only declarations and comments may come before its first tag.
pub fn is_svg(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]);
    let mut tags = head.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!']));
    head.trim_start_matches('\u{feff}').trim_start().starts_with('<')
        && tags.next().is_some_and(|tag| tag.starts_with("svg"))
}

/// A vector picture.
pub fn is_drawing(bytes: &[u8]) -> bool {
    is_metafile(bytes) || is_svg(bytes)
}

/// A file that can be looked into when it stands in a document.
pub fn is_picture(bytes: &[u8]) -> bool {
    is_image(bytes) && !is_heif(bytes) || is_drawing(bytes)
}

/// HEIC, in which phones keep photographs.
pub fn is_heif(bytes: &[u8]) -> bool {
    matches!(bytes.get(4..12), Some(b"ftypheic" | b"ftypheix" | b"ftypheim" | b"ftypheis" | b"ftypmif1"))
}

pub fn is_tar(bytes: &[u8]) -> bool {
    matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar "))
}

/// Viewers allow junk before the header, so an object must follow to tell a PDF from an essay about PDF.
fn is_pdf(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(1024)];
    let holds = |needle: &[u8]| head.windows(needle.len()).any(|window| window == needle);
    head.starts_with(b"%PDF-") || head.contains(&b'%') && holds(b"%PDF-") && holds(b" 0 obj")
}

/// LaTeX files start with "%!" too, in a line for an editor or a build tool, such as "%!TEX program = xelatex".
fn is_postscript(bytes: &[u8]) -> bool {
    const SHOW_PAGE: &[u8] = b"showpage";
    match bytes.strip_prefix(b"%!") {
        Some(rest) => rest.starts_with(b"PS") || rest.windows(SHOW_PAGE.len()).any(|word| word == SHOW_PAGE),
        None => WRAPPED_POSTSCRIPT.iter().any(|magic| bytes.starts_with(magic)),
    }
}

fn zip_kind(bytes: &[u8]) -> Result<Kind> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(refusal::corrupt)?;
    let mut media_type = String::new();
    if let Ok(member) = zip.by_name("mimetype") {
        // A member that cannot be read names no type.
        let _ = member.take(100).read_to_string(&mut media_type);
    }
    let holds = |start: &str| zip.file_names_raw().any(|name| name.starts_with(start.as_bytes()));
    let is_ooxml = holds("[Content_Types].xml");
    // Apple's documents can be folders, and Mail and the Finder pack the folder itself.
    let own = || zip.file_names_raw().filter(|name| !name.starts_with(b"__MACOSX/"));
    let top = own().next().and_then(|name| name.split_inclusive(|&byte| byte == b'/').next());
    let top = top.filter(|top| top.ends_with(b"/") && own().all(|name| name.starts_with(top))).unwrap_or_default();
    let has = |start: &str| holds(start) || own().any(|name| name[top.len()..].starts_with(start.as_bytes()));
    let is_apple = has("Index/Document.iwa")
        || has("Index.zip") && has("Metadata/")
        || (has("index.xml") || has("index.apxl")) && (has("QuickLook/") || has("buildVersionHistory.plist"));
    let is_odf = holds("content.xml") && holds("META-INF/manifest.xml");
    if holds("word/document.xml") || is_ooxml && holds("word/") {
        Ok(Kind::Document(FileType::Docx))
    } else if holds("ppt/presentation.xml") {
        Ok(Kind::Document(FileType::Pptx))
    } else if OPEN_DOCUMENTS.iter().any(|kind| media_type.contains(kind)) {
        Ok(Kind::Document(FileType::Odt))
    } else if holds("xl/workbook.xml") {
        Ok(Kind::Document(FileType::Xlsx))
    } else if holds("META-INF/container.xml") && (media_type.contains("epub") || media_type.is_empty()) {
        Ok(Kind::Document(FileType::Epub))
    } else if is_apple && (has("Index/Slide") || has("index.apxl")) {
        Err(refusal::unsupported("a Keynote presentation"))
    } else if is_apple {
        Ok(Kind::Document(FileType::Converted(Import::Pages)))
    } else if is_ooxml || media_type.starts_with("application/") {
        Err(refusal::unsupported("a kind of office file or e-book"))
    } else if is_odf {
        Ok(Kind::Document(FileType::Odt))
    } else {
        Ok(Kind::Archive(Packing::Zip))
    }
}

fn text_kind(name: &str, bytes: &[u8]) -> Result<Kind> {
    let preview = encoding::preview(bytes);
    let head = preview.as_deref().unwrap_or_default().trim_start().to_ascii_lowercase();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default();
    if openings::is_shortcut(&extension, &head, bytes.len()) {
        return Err(refusal::shortcut());
    }
    preview.ok_or_else(refusal::binary)?;
    let is_xml = head.starts_with("<?xml");
    let headers = openings::mail_headers(bytes);
    let is_mime = headers.is_some();
    let is_encoded = |head: &str| head.contains("content-transfer-encoding:") || head.contains("boundary=");
    let file_type = match extension.as_str() {
        _ if is_xml && head.contains("progid=\"word.document\"") => FileType::WordXml,
        _ if is_xml && head.contains("<office:document ") => FileType::FlatOdt,
        _ if openings::is_mailbox(bytes) => FileType::Mailbox,
        // An editor shows all of a text file, whatever markup it mentions.
        "txt" if !is_xml && !headers.as_deref().is_some_and(is_encoded) => return Ok(Kind::Text),
        "eml" if head.split(' ').next().is_some_and(|first| first.ends_with(':')) || head.contains("from:") => {
            FileType::Mail
        }
        _ if headers.as_deref().is_some_and(openings::is_saved_page) => FileType::WebArchive,
        _ if is_mime => FileType::Mail,
        "ipynb" if head.starts_with('{') => FileType::Notebook,
        _ if head.starts_with('{') && head.contains("\"cells\"") && head.contains("\"cell_type\"") => {
            FileType::Notebook
        }
        "tex" | "latex" | "ltx" => FileType::Latex,
        _ if head.starts_with(['%', '\\']) && head.contains("\\documentclass") => FileType::Latex,
        _ if head.starts_with('<') && (head.contains("<!doctype html") || head.contains("<html")) => FileType::Html,
        "md" | "markdown" | "mdown" => FileType::Markdown,
        "html" | "htm" | "xhtml" if head.contains('<') => FileType::Html,
        "csv" | "tsv" | "json" | "css" | "js" | "svg" => return Ok(Kind::Data),
        _ if is_xml => return Ok(Kind::Data),
        _ if opens_with_html_tag(&head) => FileType::Html,
        _ => return Ok(Kind::Text),
    };
    Ok(Kind::Document(file_type))
}

fn opens_with_html_tag(head: &str) -> bool {
    head.strip_prefix('<').and_then(|tag| tag.split(['>', ' ']).next()).is_some_and(|tag| HTML_OPENINGS.contains(&tag))
}
