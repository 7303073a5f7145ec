//! Pages that hold no readable text of their own.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use corpusd::api::{FlagKind, Outcome, Report};

use super::samples::{GLACIER, Grey, HARBOUR, ORCHARD, WORD_XML_START, docx, line_at, paragraph, pdf, set, word_xml};
use super::{compare, extract, has_flag, words};
use crate::support::{Output, Scratch, zip};

pub const SCAN: &str = "q 612 0 0 792 0 0 cm /Scan Do Q\n";
const PASTED_PAGE: &str = r#"<w:p><w:r><w:drawing><wp:inline><wp:extent cx="5760000" cy="7920000"/>
    <a:blip r:embed="page.png"/></wp:inline></w:drawing></w:r></w:p>"#;

/// A page with the harbour text, as an image file of one of Ghostscript's kinds.
pub fn photograph(device: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.write("page.pdf", pdf(&[set(HARBOUR, 600)], None));
    let arguments = ["-q", &format!("-sDEVICE={device}"), "-r200", "-dTextAlphaBits=4", "-o", "image", "page.pdf"];
    Output::of(Command::new("gs").args(arguments).current_dir(scratch.root())).exits(0);
    fs::read(scratch.path("image")).unwrap()
}

pub fn scanned_page() -> Grey {
    let (file, width, height) = (photograph("pgmraw"), 1700, 2200);
    (width, height, file[file.len() - width * height..].to_vec())
}

/// Compares a file with the harbour text, with only these programs on PATH.
pub fn compare_with_only(programs: &[&str], file: &[u8]) -> Report {
    let scratch = Scratch::new();
    scratch.write("essay", file);
    scratch.write("source.txt", HARBOUR);
    for program in programs {
        let found = env::split_paths(&env::var_os("PATH").unwrap()).map(|at| at.join(program)).find(|at| at.exists());
        symlink(found.unwrap(), scratch.path(program)).unwrap();
    }
    Output::of(scratch.command(&["compare", "--json", "essay", "source.txt"]).env("PATH", scratch.root()))
        .exits(0)
        .one()
}

#[test]
fn a_typed_cover_and_five_scans_are_never_a_clean_result() {
    let pages: Vec<_> = [set(ORCHARD, 700)].into_iter().chain(vec![SCAN.to_owned(); 5]).collect();
    let pasted = docx(&(paragraph("", ORCHARD) + &PASTED_PAGE.repeat(5)), &[("image", "page.png", b"\x89PNG\r\n")]);
    for (file, count) in [(pdf(&pages, None), "5 of 6 pages not checked"), (pasted, "5 of 5 pages not checked")] {
        let report = compare_with_only(&[], &file);
        assert_eq!((report.outcome(), report.complete), (Outcome::Incomplete, false));
        let explanation = &report.flags[0].explanation;
        assert!(explanation.contains(count) && explanation.contains("install Tesseract"), "{explanation}");
    }
}

#[test]
fn a_scan_without_tesseract_says_what_to_install() {
    for file in [pdf(&[SCAN.to_owned()], None), b"\x89PNG\r\n\x1a\n".to_vec()] {
        let scratch = Scratch::new();
        scratch.write("scan", file);
        let message = Output::of(scratch.command(&["extract", "scan"]).env("PATH", "")).exits(1).stderr;
        assert!(message.contains("no text") && message.contains("install Tesseract"), "{message}");
    }
}

#[needs(gs, tesseract)]
#[test]
fn ocr_reads_scanned_pages_with_or_without_ghostscript() {
    let file = pdf(&[set(ORCHARD, 700), SCAN.to_owned()], Some(&scanned_page()));
    for programs in [&["tesseract", "gs"][..], &["tesseract"]] {
        let report = compare_with_only(programs, &file);
        assert!(report.complete && has_flag(&report, FlagKind::Ocr), "{programs:?}");
        assert!(report.words.unwrap().matched as usize >= words(HARBOUR).len() - 2, "{programs:?}");
    }
}

#[needs(gs, tesseract)]
#[test]
fn ocr_reads_image_files_and_pasted_pages() {
    let pasted = docx(PASTED_PAGE, &[("image", "page.png", &photograph("pnggray"))]);
    for file in [photograph("jpeggray"), photograph("tiffgray"), pasted] {
        let report = compare("scan", file, HARBOUR);
        assert!(report.similarity > 0.9 && has_flag(&report, FlagKind::Ocr));
    }
}

#[needs(gs, tesseract)]
#[test]
fn a_bulk_load_reads_scans_and_skips_pictures() {
    let (scratch, picture) = (Scratch::new(), photograph("pnggray"));
    scratch.write("archive/1/scan.pdf", pdf(&[SCAN.to_owned()], Some(&scanned_page())));
    scratch.write("archive/1/photo.png", &picture);
    scratch.write("archive/2/all.zip", zip(&[("photo.png", &picture), ("essay.txt", ORCHARD.as_bytes())]));
    scratch.write("copy.txt", HARBOUR);
    scratch.ok(&["ingest", "archive"]);
    assert_eq!(scratch.status().documents, 2);
    assert_eq!(scratch.check(&["copy.txt"]).sources[0].document.as_ref().unwrap().path, "1/scan.pdf");
}

#[needs(gs)]
#[test]
fn the_ocr_layer_of_a_scan_is_no_disguise() {
    let content = format!("{SCAN}{}3 Tr {}", line_at(72, 30, "Scanned"), set(HARBOUR, 600));
    for content in [content, set(HARBOUR, 600) + SCAN] {
        let file = pdf(&[content], Some(&scanned_page()));
        assert_eq!(extract("a.pdf", &file).flags, []);
        assert!(compare_with_only(&[], &file).complete);
    }
}

#[needs(gs, tesseract)]
#[test]
fn glyphs_that_map_to_the_wrong_letters_are_flagged_or_read_by_ocr() {
    let file = pdf(&[set(&format!("{HARBOUR} {GLACIER}"), 600).replace("/F ", "/Wrong ")], None);
    let report = compare_with_only(&[], &file);
    assert!(report.outcome() == Outcome::Incomplete && has_flag(&report, FlagKind::UnreadableText));
    let report = compare("a.pdf", &file, HARBOUR);
    assert!(report.outcome() == Outcome::Matches && report.complete && has_flag(&report, FlagKind::Ocr));
}

#[test]
fn a_typed_notice_on_a_scan_does_not_make_it_clean() {
    let notice = "This copy was supplied by the library for private study only. It may not be sold, lent or passed on \
        to anybody else, and every further use needs the written permission of the publisher.";
    let report = compare_with_only(&[], &pdf(&[format!("{SCAN}{}", set(notice, 60))], None));
    assert_eq!((report.outcome(), report.complete), (Outcome::Incomplete, false));
}

#[test]
fn a_page_pasted_into_an_old_document_is_never_a_clean_result() {
    let picture = r#"<w:p><w:r><w:pict><v:shape id="s" style="width:6.3in;height:620.25pt">
        <v:imagedata r:id="page.png"/></v:shape></w:pict></w:r></w:p>"#;
    let file = docx(&(paragraph("", ORCHARD) + picture), &[("image", "page.png", b"\x89PNG\r\n")]);
    let report = compare_with_only(&[], &file);
    assert_eq!((report.outcome(), report.complete), (Outcome::Incomplete, false));
}

#[needs(gs, tesseract)]
#[test]
fn ocr_reads_a_page_pasted_into_word_xml() {
    let (typed, image) = (paragraph("", ORCHARD), BASE64_STANDARD.encode(photograph("pnggray")));
    let of_2003 = format!(
        r#"{WORD_XML_START}<w:wordDocument><w:body>{typed}<w:p><w:r><w:pict>
           <w:binData w:name="wordml://1.png">{image}</w:binData><v:shape style="width:450pt;height:620pt">
           <v:imagedata src="wordml://1.png"/></v:shape></w:pict></w:r></w:p></w:body></w:wordDocument>"#
    );
    for file in [word_xml(&(typed + PASTED_PAGE), &[("image", "page.png", &image)]), of_2003] {
        assert!(compare("a.xml", file, HARBOUR).words.unwrap().matched as usize >= words(HARBOUR).len() - 2);
    }
}

/// A flat ODT with the orchard text, a small picture, and the same picture as large as the page.
fn typed_and_pasted(anchor: &str, image: &[u8]) -> String {
    let spaces = [("office", "office"), ("text", "text"), ("draw", "drawing"), ("svg", "svg-compatible")]
        .map(|(prefix, name)| format!(r#"xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#))
        .join(" ");
    let image = BASE64_STANDARD.encode(image);
    let [small, page] = [(3, 4), (16, 22)].map(|(width, height)| {
        format!(
            r#"<text:p><draw:frame text:anchor-type="{anchor}" svg:width="{width}cm" svg:height="{height}cm">
               <draw:image><office:binary-data>{image}</office:binary-data></draw:image></draw:frame></text:p>"#
        )
    });
    format!(
        r#"<?xml version="1.0"?><office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.text">
           <office:body><office:text><text:p>{ORCHARD}</text:p>{small}{page}</office:text></office:body></office:document>"#
    )
}

#[needs(gs, soffice, tesseract)]
#[test]
fn a_pasted_page_is_read_or_flagged_in_every_format_whether_it_floats_or_not() {
    let (scratch, image) = (Scratch::new(), photograph("pnggray"));
    scratch.write("inline.fodt", typed_and_pasted("as-char", &image));
    scratch.write("floating.fodt", typed_and_pasted("paragraph", &image));
    let profile = format!("-env:UserInstallation=file://{}", scratch.path("profile").display());
    for format in ["docx", "doc", "odt", "rtf"] {
        let arguments = [&profile, "--headless", "--convert-to", format, "inline.fodt", "floating.fodt"];
        Output::of(Command::new("soffice").args(arguments).current_dir(scratch.root())).exits(0);
    }
    for format in ["fodt", "docx", "doc", "odt", "rtf"] {
        for name in [format!("inline.{format}"), format!("floating.{format}")] {
            let file = fs::read(scratch.path(&name)).unwrap();
            assert_eq!(extract(&name, &file).text.matches("harbour authority").count(), 1, "{name}");
            let report = compare_with_only(&[], &file);
            assert_eq!(report.outcome(), Outcome::Incomplete, "{name}");
            assert!(report.flags[0].explanation.contains("1 of 1 pages not checked"), "{name}");
        }
    }
}
