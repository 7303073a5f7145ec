//! Pictures of text among typed text, scans that lie the wrong way, and text layers that lie.

use std::fs;
use std::process::Command;

use corpusd::api::{FlagKind, Outcome, Report};

use super::samples::{GLACIER, Grey, HARBOUR, ORCHARD, docx, paragraph, pdf, set, wrap};
use super::scans::{SCAN, compare_with_only, photograph, scanned_page};
use super::{compare, extract, has_flag, hidden_words, refusal, words};
use crate::support::{Output, Scratch};

const STRIP: &str = "q 612 0 0 90 0 300 cm /Scan Do Q\n";

/// The part of the scanned page that has the harbour text.
fn strip() -> Grey {
    let (width, _, pixels) = scanned_page();
    (width, 250, pixels[480 * width..730 * width].to_vec())
}

fn typed() -> String {
    set(&format!("{ORCHARD} {GLACIER} {ORCHARD}"), 720)
}

#[track_caller]
fn assert_found(report: &Report) {
    assert!(report.complete && has_flag(report, FlagKind::Ocr), "{:?}", report.flags);
    assert!(report.words.unwrap().matched as usize >= words(HARBOUR).len() - 3);
}

#[needs(gs, tesseract)]
#[test]
fn a_picture_of_a_paragraph_is_read_or_flagged() {
    let (width, height, pixels) = strip();
    let negative = (width, height, pixels.iter().map(|pixel| 255 - pixel).collect());
    let small = r#"<w:p><w:r><w:drawing><wp:inline><wp:extent cx="2160000" cy="2800000"/>
        <a:blip r:embed="a.png"/></wp:inline></w:drawing></w:r></w:p>"#;
    for file in [
        pdf(&[typed() + STRIP], Some(&strip())),
        pdf(&[typed() + STRIP], Some(&negative)),
        docx(&(paragraph("", ORCHARD) + small), &[("image", "a.png", &photograph("png16m"))]),
    ] {
        assert_found(&compare("essay", &file, HARBOUR));
        assert_eq!(compare_with_only(&[], &file).outcome(), Outcome::Incomplete);
    }
}

#[needs(gs, tesseract)]
#[test]
fn a_paragraph_drawn_as_outlines_among_typed_text_is_read_or_flagged() {
    let scratch = Scratch::new();
    let lines = |text: &str, top: usize, paint: &str| -> String {
        let line = |(row, line)| format!("72 {} moveto ({line}) {paint}\n", top - 15 * row);
        wrap(text, 80).into_iter().enumerate().map(line).collect()
    };
    let (typed, drawn) = (lines(ORCHARD, 700, "show"), lines(HARBOUR, 500, "false charpath fill"));
    scratch.write("a.ps", format!("%!PS\n/Times-Roman 12 selectfont {typed}{drawn}showpage"));
    let arguments = ["-q", "-sDEVICE=pdfwrite", "-o", "a.pdf", "a.ps"];
    Output::of(Command::new("gs").args(arguments).current_dir(scratch.root())).exits(0);
    let file = fs::read(scratch.path("a.pdf")).unwrap();
    assert_found(&compare("a.pdf", &file, HARBOUR));
    assert_eq!(compare_with_only(&[], &file).outcome(), Outcome::Incomplete);
}

#[test]
fn a_photograph_and_a_chart_raise_no_flag() {
    let mut random = fastrand::Rng::with_seed(1);
    let grain = (0..600 * 400).map(|at| (at % 600 / 5 + at / 600 / 8) as u8 + random.u8(..80)).collect();
    let bars = (0..600 * 400).map(|at| if at % 600 % 40 < 25 && at / 600 > at % 600 / 40 * 20 { 60 } else { 255 });
    for pixels in [grain, bars.collect()] {
        let pages = [typed() + "q 300 0 0 200 72 200 cm /Scan Do Q", "q 540 0 0 400 36 200 cm /Scan Do Q".to_owned()];
        let report = compare_with_only(&[], &pdf(&pages, Some(&(600, 400, pixels))));
        assert_eq!((report.outcome(), report.flags), (Outcome::NoMatches, vec![]));
    }
}

#[needs(gs, tesseract)]
#[test]
fn a_scan_is_read_whichever_way_up_it_lies() {
    for matrix in ["0 612 -792 0 700 60", "0 -612 792 0 -100 700", "-612 0 0 -792 612 792"] {
        let file = pdf(&[format!("q {matrix} cm /Scan Do Q")], Some(&scanned_page()));
        assert_found(&compare("a.pdf", file, HARBOUR));
    }
}

#[needs(gs, tesseract)]
#[test]
fn a_false_text_layer_gives_way_to_the_scan() {
    let gibberish = "ayy pUL aseyIA ay] Apoqou sIaA0d ATaleg UoJay paduieys Jaded AMopy a[sUls ".repeat(4);
    for layer in [set(ORCHARD, 600), set(GLACIER, 200), set(&gibberish, 600)] {
        let file = pdf(&[format!("{SCAN}3 Tr {layer}")], Some(&scanned_page()));
        assert_found(&compare("a.pdf", file, HARBOUR));
    }
}

#[test]
fn text_under_a_shape_or_a_picture_or_outside_its_clip_is_hidden() {
    let (seen, padding) = (set(HARBOUR, 700), set(ORCHARD, 500));
    for content in [
        format!("{seen}{padding} 1 g 60 400 500 120 re f"),
        format!("{seen}{padding} 0.5 g 0 380 m 612 380 l 600 540 l 300 560 l 10 540 l f"),
        format!("{seen}{padding} q 612 0 0 300 0 250 cm /Scan Do Q"),
        format!("{seen} 0 0 9 9 re W n {padding}"),
    ] {
        assert_eq!(hidden_words(&extract("a.pdf", pdf(&[content], None))), words(ORCHARD));
    }
    let struck = "60 502 500 3 re f 60 487 500 3 re f";
    for over in [struck, "/Clear gs 60 400 500 120 re f", "20 300 580 300 re 40 320 540 260 re f*"] {
        assert_eq!(extract("a.pdf", pdf(&[format!("{padding}{over}")], None)).flags, [], "{over}");
    }
}

#[test]
fn heic_needs_libheif_and_says_so() {
    let (scratch, header) = (Scratch::new(), b"\0\0\0\x18ftypheic\0\0\0\0mif1heic");
    scratch.write("photo.heic", header);
    let message = Output::of(scratch.command(&["extract", "photo.heic"]).env("PATH", "")).exits(1).stderr;
    assert!(message.contains("install libheif"), "{message}");
    assert!(refusal("photo.heic", header, "").message.contains("no text"));
}

fn with_picture(name: &str, picture: &[u8]) -> Vec<u8> {
    let drawing = format!(
        r#"<w:p><w:r><w:drawing><wp:inline><wp:extent cx="5400000" cy="1800000"/>
        <a:blip r:embed="{name}"/></wp:inline></w:drawing></w:r></w:p>"#
    );
    docx(&(paragraph("", ORCHARD) + &drawing), &[("image", name, picture)])
}

fn emf(records: impl IntoIterator<Item = (u32, Vec<u32>, Vec<u8>)>) -> Vec<u8> {
    let header = (1, [&[0; 8][..], &[u32::from_le_bytes(*b" EMF")]].concat(), Vec::new());
    let record = |(kind, fields, tail): (u32, Vec<u32>, Vec<u8>)| {
        let numbers = [kind, (8 + 4 * fields.len() + tail.len()) as u32].into_iter().chain(fields);
        numbers.flat_map(u32::to_le_bytes).chain(tail).collect::<Vec<u8>>()
    };
    std::iter::once(header).chain(records).flat_map(record).collect()
}

/// Each line is drawn in two pieces, which may meet inside a word.
fn emf_of_text(text: &str, options: u32) -> Vec<u8> {
    let piece = |piece: &str, x: u32, y: u32| {
        let count = piece.len() as u32;
        let fields = vec![0, 0, 0, 0, 0, 0, 0, x, y, count, 76, options, 0, 0, 0, 0, 76 + 2 * count];
        let steps = piece.bytes().flat_map(|_| 10u32.to_le_bytes());
        (84, fields, piece.encode_utf16().flat_map(u16::to_le_bytes).chain(steps).collect())
    };
    let lines = wrap(text, 70).into_iter().zip(1..);
    emf(lines.flat_map(|(line, y)| [piece(&line[..2], 0, 20 * y), piece(&line[2..], 20, 20 * y)]))
}

#[needs(gs, tesseract)]
#[test]
fn text_that_was_pasted_as_a_vector_picture_is_read_or_flagged() {
    let line = |(line, y): (String, u16)| {
        let padded = format!("{line:80}");
        let fields = [47, 0, 0xa32, 20 * y, 0, 80, 0].into_iter().flat_map(u16::to_le_bytes);
        fields.chain(padded.into_bytes()).collect::<Vec<u8>>()
    };
    let wmf =
        [1, 0, 9, 0, 0, 3].into_iter().chain([0; 12]).chain(wrap(HARBOUR, 70).into_iter().zip(1..).flat_map(line));
    for picture in [emf_of_text(HARBOUR, 0), wmf.collect()] {
        let report = compare("essay", with_picture("a.emf", &picture), HARBOUR);
        assert_eq!((report.complete, report.words.unwrap().matched as usize), (true, words(HARBOUR).len()));
    }
    let outcome = |picture: Vec<u8>| compare("essay", with_picture("a.emf", &picture), HARBOUR).outcome();
    assert_eq!(outcome(emf_of_text(HARBOUR, 0x10)), Outcome::Incomplete);
    assert_eq!(outcome(emf_of_text("Tonnes landed", 0x10)), Outcome::NoMatches);

    let (width, height, pixels) = strip();
    let rows = pixels.chunks(width).rev().flat_map(|row| row[..width / 4 * 4].iter().flat_map(|&grey| [grey; 3]));
    let rows: Vec<u8> = rows.collect();
    let places = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 40, 104, rows.len() as u32];
    let header = [40, (width / 4 * 4) as u32, height as u32, 1 | 24 << 16, 0, 0, 0, 0, 0, 0];
    let picture = emf([(81, [&places[..], &header].concat(), rows)]);
    assert_found(&compare("essay", with_picture("a.emf", &picture), HARBOUR));
}

#[test]
fn prose_in_an_svg_picture_is_read_wherever_it_stands() {
    let lines: String = wrap(HARBOUR, 70).iter().map(|line| format!("<tspan x='0' dy='20'>{line}</tspan>")).collect();
    let svg = format!("<?xml version='1.0'?><svg xmlns='http://www.w3.org/2000/svg'><text>{lines}</text></svg>");
    let address =
        format!("data:image/svg+xml;base64,{}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &svg));
    for (name, file) in [
        ("essay", with_picture("a.svg", svg.as_bytes())),
        ("essay.html", format!("<html><p>{ORCHARD}<img src='{address}'>").into_bytes()),
        ("essay.md", format!("{ORCHARD}\n\n![]({address})").into_bytes()),
    ] {
        assert_eq!(compare(name, file, HARBOUR).words.unwrap().matched as usize, words(HARBOUR).len(), "{name}");
    }
}

#[test]
fn a_picture_that_is_missing_or_damaged_leaves_the_check_incomplete() {
    let (whole, missing) = (
        emf_of_text(GLACIER, 0),
        r#"<w:drawing><wp:extent cx="5400000" cy="2000000"/><a:blip r:embed="b"/></w:drawing>"#,
    );
    let cut = with_picture("a.emf", &whole[..whole.len() - 9]);
    for file in [with_picture("a.png", &[0; 900]), cut, docx(&(paragraph("", ORCHARD) + missing), &[])] {
        assert_eq!(compare("essay", file, HARBOUR).outcome(), Outcome::Incomplete);
    }
}
