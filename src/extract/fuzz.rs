//! The entry points of the fuzz targets in `tools/fuzz`. Each reads in-process, and checks every span.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::document::{self, Reading, Request};
use super::ocr::{self, Tools};
use super::sniff::{self, FileType, Kind};
use super::{Ocr, Outcome, archive, seven_zip};
use crate::Limits;
use crate::model::{ByteSpan, Extracted, Task};

fn limits() -> Limits {
    Limits { ocr_seconds: 0, max_file_bytes: 1 << 20, max_expanded_bytes: 1 << 22, ..Limits::default() }
}

/// Any file but those that only other programs read. Members of an archive are unpacked and not read.
pub fn file(bytes: &[u8]) {
    if sniff::is_picture(bytes) {
        let picture = ocr::Picture { width_cm: 16.0, height_cm: 10.0, seat: ocr::Seat::Body, source: bytes.to_vec() };
        ocr::read_pictures(&mut Default::default(), vec![picture], Some, &mut Tools::new(&limits(), Ocr::Now, &|_| {}));
    }
    match sniff::kind("", bytes) {
        Ok(Kind::Text | Kind::Data) => document::text_file(bytes, "", &limits()).iter().for_each(check),
        Ok(Kind::Document(FileType::PostScript | FileType::Converted(_))) | Err(_) => {}
        Ok(Kind::Document(file_type)) => read(file_type, bytes.to_vec()),
        Ok(Kind::Archive(packing)) => {
            let (unread, task) = (|_, _: &[u8]| Ok(Outcome::NeedsOcr), Task::default());
            let readers =
                archive::Readers { member: &unread, seven_zip: &|bytes| Ok(seven_zip::to_tar(bytes, &limits())) };
            let walked = archive::walk(("", packing, bytes), &limits(), &task, readers, &mut |member| {
                assert!(!member.path.starts_with('/') && member.path.split('/').all(|part| part != ".."));
                Ok(())
            });
            assert!(walked.is_ok());
        }
    }
}

/// Markup, given to each reader of markup with no zip or checksum in the fuzzer's way.
pub fn markup(bytes: &[u8]) {
    use FileType::*;
    for file_type in [WordXml, FlatOdt, Html, Markdown, Latex, Notebook, Mail, Mailbox] {
        read(file_type, bytes.to_vec());
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let parts: [(&str, &[u8]); 9] = [
        ("ppt/presentation.xml", br#"<p><sldId r:id="s"/><sldSz cx="99" cy="99"/></p>"#),
        ("ppt/_rels/presentation.xml.rels", br#"<Relationship Id="s" Type="slide" Target="s.xml"/>"#),
        ("ppt/s.xml", bytes),
        ("xl/workbook.xml", br#"<sheet r:id="s"/>"#),
        ("xl/_rels/workbook.xml.rels", br#"<Relationship Id="s" Type="worksheet" Target="/ppt/s.xml"/>"#),
        ("xl/sharedStrings.xml", bytes),
        ("META-INF/container.xml", br#"<rootfile full-path="book.opf"/>"#),
        ("book.opf", br#"<p><item id="s" href="ppt/s.xml"/><itemref idref="s"/></p>"#),
        ("word/document.xml", bytes),
    ];
    for (name, content) in parts {
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(name, stored).expect("memory");
        zip.write_all(content).expect("memory");
    }
    let package = zip.finish().expect("memory").into_inner();
    for file_type in [Pptx, Xlsx, Epub, Docx] {
        read(file_type, package.clone());
    }
}

/// The drawing commands of a PDF, with a form feed between pages.
pub fn pdf_content(bytes: &[u8]) {
    let pages: Vec<_> = bytes.split(|&byte| byte == 0x0c).take(4).collect();
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + page * 2)).collect();
    let mut pdf = Vec::new();
    write!(pdf, "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n").expect("memory");
    let font = "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>";
    writeln!(pdf, "2 0 obj<</Type/Pages/Kids[{kids}]/MediaBox[0 0 600 800]{font}>>endobj").expect("memory");
    for (number, content) in (3..).step_by(2).zip(pages) {
        let (next, length) = (number + 1, content.len());
        writeln!(pdf, "{number} 0 obj<</Type/Page/Parent 2 0 R/Contents {next} 0 R>>endobj").expect("memory");
        writeln!(pdf, "{next} 0 obj<</Length {length}>>stream").expect("memory");
        pdf.extend([content, b"\nendstream endobj\n"].concat());
    }
    pdf.extend(b"trailer<</Root 1 0 R>>\n%%EOF");
    read(FileType::Pdf, pdf);
}

fn read(file_type: FileType, bytes: Vec<u8>) {
    let request = Request {
        file_type,
        content_type: String::new(),
        siblings: Vec::new(),
        ocr: Ocr::Now,
        limits: limits(),
        marking: None,
    };
    let mut tools = Tools::new(&request.limits, request.ocr, &|_| {});
    if let Ok(Reading::Done(extracted)) = document::read(&request, bytes, &mut tools) {
        check(&extracted);
    }
}

fn check(Extracted { text, layout, .. }: &Extracted) {
    let fits = |span: ByteSpan| text.get(span.range()).is_some();
    assert!(layout.regions.iter().all(|region| fits(region.span)));
    assert!(layout.regions.is_sorted_by_key(|region| region.span.start));
    assert!(layout.hidden.iter().all(|hidden| fits(hidden.span)));
    assert!(layout.hidden.is_sorted_by(|a, b| a.span.end <= b.span.start));
    assert!(layout.unread.iter().flat_map(|unread| &unread.garbled).all(|span| fits(*span)));
    assert!(layout.pages.is_sorted() && layout.pages.iter().all(|&start| text.is_char_boundary(start as usize)));
}
