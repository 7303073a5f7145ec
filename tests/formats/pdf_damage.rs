//! Files that are read only in part, and text that a PDF keeps outside its pages.

use std::io::Write;

use corpusd::api::{Outcome, Report};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::compare;
use super::samples::{GLACIER, HARBOUR, ORCHARD, patched, pdf, set};
use super::scans::photograph;

#[track_caller]
fn assert_unread(report: &Report, pages: &str) {
    assert!(!report.complete && report.outcome() != Outcome::NoMatches);
    assert!(report.flags.iter().any(|flag| flag.explanation.contains(pages)), "{:?}", report.flags);
}

/// Adds object 99, a stream. Readers find it by searching, since the table of objects no longer fits.
fn with_stream(file: &[u8], entries: &str, data: &[u8]) -> Vec<u8> {
    let start = format!("%PDF-1.4\n99 0 obj\n<<{entries}/Length {}>>\nstream\n", data.len());
    patched(file, b"%PDF-1.4\n", &[start.as_bytes(), data, b"\nendstream\nendobj\n"].concat())
}

fn three_pages() -> Vec<u8> {
    pdf(&[set(ORCHARD, 700), set(GLACIER, 700) + "q 300 0 0 200 0 0 cm /Scan Do Q", set(ORCHARD, 500)], None)
}

#[test]
fn a_stream_that_decodes_in_part_makes_its_page_unread() {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(set(HARBOUR, 400).as_bytes()).unwrap();
    let sound = encoder.finish().unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 0x10;
    let file = patched(&three_pages(), b"/Contents 9 0 R", b"/Contents[9 0 R 99 0 R]");
    let report = |filter, data| compare("a.pdf", with_stream(&file, &format!("/Filter/{filter}"), data), HARBOUR);
    for whole in [&sound[..], &sound[..sound.len() - 4]] {
        assert!(report("FlateDecode", whole).complete);
    }
    for (filter, data) in
        [("FlateDecode", &flipped[..]), ("FlateDecode", &sound[..90]), ("ASCIIHexDecode", b"zz"), ("Other", b"q Q")]
    {
        assert_unread(&report(filter, data), "1 of 3 pages not checked (page 2)");
    }
}

#[test]
fn a_missing_or_undecodable_object_makes_its_page_unread() {
    for (old, new) in [
        ("/Contents 9 0 R", "/Contents 77 0 R"),
        ("/Scan 3 0 R", "/Scan 77 0 R"),
        ("6 0 R 8 0 R", "6 0 R 77 0 R"),
        ("/Subtype/Image", "/Subtype/Image/Filter/DCTDecode"),
    ] {
        let file = patched(&three_pages(), old.as_bytes(), new.as_bytes());
        assert_unread(&compare("a.pdf", file, HARBOUR), "1 of 3 pages not checked (page 2)");
    }
}

#[test]
fn a_bad_token_counts_as_damage_only_if_text_follows_it() {
    let report = |rest: &str| compare("a.pdf", pdf(&[format!("{} ) {rest}", set(ORCHARD, 700))], None), HARBOUR);
    assert_unread(&report(&set(HARBOUR, 500)), "(page 1)");
    assert!(report("Q").complete);
}

#[needs(gs)]
#[test]
fn postscript_that_is_cut_off_names_the_lost_pages() {
    let page = "/Times-Roman 12 selectfont 72 700 moveto (Growers grafted old cider apples onto dwarfing stock.) show showpage";
    for (count, end, lost) in [("3", "", "(pages 2-3)"), ("(atend)", "", "(page 2)"), ("1", "mov", "(page 2)")] {
        let file = format!("%!PS-Adobe-3.0\n%%Pages: {count}\n{page}\n{end}");
        assert_unread(&compare("a.ps", file, HARBOUR), lost);
    }
}

#[needs(gs, tesseract)]
#[test]
fn a_tiff_that_is_cut_off_names_the_lost_page() {
    let mut file = photograph("tiffgray");
    let directory = u32::from_le_bytes(file[4..8].try_into().unwrap()) as usize;
    let (next, end) = (directory + 2 + 12 * usize::from(file[directory]), file.len() as u32);
    file[next..next + 4].copy_from_slice(&end.to_le_bytes());
    assert_unread(&compare("a.tif", file, HARBOUR), "1 of 2 pages not checked (page 2)");
}

#[test]
fn a_form_answer_without_a_drawing_is_read() {
    let field = format!("/Annots[<</Subtype/Widget/FT/Tx/Rect[72 100 500 300]/V({HARBOUR})>>]/Contents");
    let file = patched(&pdf(&[set(ORCHARD, 700)], None), b"/Contents", field.as_bytes());
    assert_eq!(compare("a.pdf", file, HARBOUR).outcome(), Outcome::Matches);
}

#[test]
fn an_attached_file_is_read_or_flagged() {
    let names = b"/Type/Catalog/Names<</EmbeddedFiles<</Names[(a)<</F(essay)/EF<</F 99 0 R>>>>]>>>>";
    let cover = patched(&pdf(&[set(ORCHARD, 700)], None), b"/Type/Catalog", names);
    assert_unread(&compare("a.pdf", with_stream(&cover, "", &b"\0\x01\x02\x03".repeat(50)), HARBOUR), "essay");
    for attached in [HARBOUR.as_bytes(), &pdf(&[set(HARBOUR, 700)], None)] {
        let report = compare("a.pdf", with_stream(&cover, "", attached), HARBOUR);
        assert_eq!((report.outcome(), report.complete), (Outcome::Matches, true));
    }
}
