//! PDF and PostScript.

use std::process::Command;

use corpusd::api::RegionKind;

use super::samples::{GLACIER, HARBOUR, ORCHARD, line_at, patched, pdf, set, wrap};
use super::{compare, extract, labelled, words};
use crate::support::{Output, Scratch, slice};

#[test]
fn paragraphs_pages_and_properties_are_found() {
    let read = extract("a.pdf", pdf(&[set(HARBOUR, 700) + &set(ORCHARD, 620), set(GLACIER, 700)], None));
    let paragraphs: Vec<_> = read.text.split("\n\n").map(words).collect();
    assert_eq!(paragraphs, [HARBOUR, ORCHARD, GLACIER].map(words));
    assert_eq!(words(&slice(&read.text, Some(read.pages[1]))), words(GLACIER));
    let properties = read.properties.unwrap();
    assert_eq!([properties.title, properties.author, properties.producer], ["Tides", "wé", "typesetter"]);
    assert_eq!(properties.create_time.unwrap().seconds, 1_709_287_200);
}

#[test]
fn columns_are_read_one_after_the_other_however_they_are_drawn() {
    let column = |text, x| -> Vec<_> {
        wrap(text, 38).iter().enumerate().map(|(row, line)| line_at(x, 700 - 15 * row, line)).collect()
    };
    let (left, right) = (column(HARBOUR, 72), column(ORCHARD, 320));
    let rows = (0..left.len().max(right.len())).flat_map(|row| left.get(row).into_iter().chain(right.get(row)));
    for content in [left.concat() + &right.concat(), rows.cloned().collect()] {
        assert_eq!(words(&extract("a.pdf", pdf(&[content], None)).text), words(&format!("{HARBOUR} {ORCHARD}")));
    }
}

#[test]
fn a_hyphen_at_the_end_of_a_line_is_kept_only_in_a_compound() {
    let lines =
        ["The deep-water port had an inter-", "national trade and was well-", "known for its new deep-", "water quay."];
    let content = lines.iter().enumerate().map(|(row, line)| line_at(72, 700 - 15 * row, line)).collect();
    let expected = "The deep-water port had an international trade and was well-known for its new deep-water quay.";
    assert_eq!(extract("a.pdf", pdf(&[content], None)).text, expected);
}

#[test]
fn words_survive_kerning_letter_spacing_ligatures_and_overprinting() {
    let content = [
        "BT /F 12 Tf 72 700 Td [(W) 80 (ater) -280 (le) -20 (vels)] TJ ET".to_owned(),
        format!("q 3 Tc {} Q", line_at(72, 650, "SPACED TITLE")),
        line_at(72, 600, "Bold") + &line_at(72, 600, "Bold"),
        "BT /F 12 Tf 72 550 Td (of) Tj /Span <</ActualText <FEFFFB01>>> BDC (x) Tj EMC (ce) Tj ET".to_owned(),
    ];
    assert_eq!(
        words(&extract("a.pdf", pdf(&[content.join("\n")], None)).text),
        words("Water levels SPACED TITLE Bold office")
    );
}

#[test]
fn a_sentence_runs_on_past_a_footnote_a_footer_and_a_header() {
    let (before, after) = HARBOUR.split_once("ow for loaded").unwrap();
    let furniture = |number| line_at(72, 760, "Ports and their trade") + &line_at(300, 30, number);
    let note = "BT /F 9 Tf 72 70 Td (1 The figures are the port's own.) Tj ET\n";
    let first = furniture("1") + &set(ORCHARD, 200) + &set(&format!("{before}-"), 120) + note;
    let file = pdf(&[first, furniture("2") + &set(&format!("ow for loaded{after}"), 700)], None);
    let read = extract("a.pdf", &file);
    assert_eq!(labelled(&read, RegionKind::Note), ["1 The figures are the port's own."]);
    let furniture = labelled(&read, RegionKind::PageFurniture);
    assert_eq!(furniture, ["Ports and their trade", "1", "Ports and their trade", "2"]);
    let sentences: Vec<_> = read.sentences.iter().map(|span| slice(&read.text, Some(*span))).collect();
    assert!(sentences.iter().any(|text| text.starts_with("The harbour") && text.ends_with("ships.")), "{sentences:?}");
    let report = compare("a.pdf", &file, HARBOUR);
    assert_eq!((report.sources[0].passages.len(), report.words.unwrap().matched as usize), (1, words(HARBOUR).len()));
}

#[test]
fn a_turned_page_is_read() {
    let file = patched(&pdf(&[set(HARBOUR, 700)], None), b"/Type/Page/Parent", b"/Type/Page/Rotate 90/Parent");
    assert_eq!(words(&extract("a.pdf", file).text), words(HARBOUR));
}

#[needs(gs)]
#[test]
fn a_pdf_locked_only_against_editing_is_read() {
    let scratch = Scratch::new();
    scratch.write("open.pdf", pdf(&[set(HARBOUR, 700)], None));
    let lock =
        ["-q", "-sDEVICE=pdfwrite", "-sOwnerPassword=owner", "-dEncryptionR=3", "-dKeyLength=128", "-o", "a.pdf"];
    Output::of(Command::new("gs").args(lock).arg("open.pdf").current_dir(scratch.root())).exits(0);
    assert_eq!(words(&scratch.ok(&["extract", "a.pdf"]).stdout), words(HARBOUR));
}

#[needs(gs)]
#[test]
fn postscript_needs_ghostscript_and_says_so() {
    let scratch = Scratch::new();
    for header in ["%!PS", "%!", "%! drawn by hand"] {
        let page = "/Times-Roman 12 selectfont 72 700 moveto (Pilots complained.) show showpage";
        scratch.write("a.ps", format!("{header}\n{page}\n"));
        let without = Output::of(scratch.command(&["extract", "a.ps"]).env("PATH", "")).exits(1);
        assert!(without.stderr.contains("install Ghostscript"), "{}", without.stderr);
        assert_eq!(scratch.ok(&["extract", "a.ps"]).stdout.trim(), "Pilots complained.");
    }
}
