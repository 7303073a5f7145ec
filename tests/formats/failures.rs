//! Files that cannot be read fail alone, each with its reason.

use serde_json::Value;

use super::refusal;
use super::samples::{HARBOUR, docx, locked_pdf, odt, paragraph, patched, pdf, pptx, set};
use crate::support::{Scratch, zip};

fn cut(bytes: &[u8]) -> Vec<u8> {
    bytes[..bytes.len() * 2 / 3].to_vec()
}

/// A PDF that needs far more than 128 MiB: a page draws three million glyphs.
fn hungry_pdf() -> Vec<u8> {
    pdf(&[format!("BT /F 12 Tf 72 700 Td ({}) Tj ET", "a".repeat(3_000_000))], None)
}

#[test]
fn bad_files_before_a_good_one_each_get_a_reason() {
    let (word, document) = (docx(&paragraph("", HARBOUR), &[]), pdf(&[set(HARBOUR, 700), set(HARBOUR, 700)], None));
    let locked_odt = zip(&[("content.xml", b"?"), ("META-INF/manifest.xml", b"<manifest:encryption-data/>")]);
    let files = [
        ("01-empty.docx", Vec::new(), "EMPTY"),
        ("02-blank.docx", docx("<w:p/>", &[]), "NO_TEXT"),
        ("03-locked.pdf", locked_pdf(), "PASSWORD_PROTECTED"),
        ("04-locked.odt", locked_odt, "PASSWORD_PROTECTED"),
        ("05-cut.docx", cut(&word), "CORRUPT_FILE"),
        ("06-cut.pdf", cut(&document), "CORRUPT_FILE"),
        ("07-cut.rtf", cut(format!(r"{{\rtf1 {HARBOUR}}}").as_bytes()), "CORRUPT_FILE"),
        ("08-cut.doc", cut(include_bytes!("files/hidden.doc")), "CORRUPT_FILE"),
        ("09-deep.docx", docx(&"<w:p>".repeat(100_000), &[]), "CORRUPT_FILE"),
        ("10-hungry.pdf", hungry_pdf(), "READER_FAILED"),
    ];
    let scratch = Scratch::new();
    scratch.config("[limits]\nread_memory_bytes = 134217728");
    for (name, bytes, reason) in &files {
        scratch.write(format!("archive/{name}"), bytes);
        let line: Value = scratch.run(&["extract", "--json", &format!("archive/{name}")]).exits(1).one();
        assert_eq!(line["error"]["reason"], *reason, "{name}");
    }
    scratch.write("archive/11-good.docx", word);
    let errors = scratch.run(&["ingest", "archive"]).exits(1).stderr;
    assert!(files.iter().all(|(name, ..)| errors.contains(name)) && errors.contains("password"), "{errors}");
    assert_eq!(scratch.status().documents, 1);
}

#[needs(gs)]
#[test]
fn a_reader_that_hangs_is_stopped_and_leaves_nothing_behind() {
    let scratch = Scratch::new();
    scratch.config("[limits]\nread_seconds = 1");
    scratch.write("a.ps", "%!PS\n{} loop\n");
    std::fs::create_dir(scratch.path("temporary")).unwrap();
    let output =
        crate::support::Output::of(scratch.command(&["extract", "a.ps"]).env("TMPDIR", scratch.path("temporary")));
    assert!(output.exits(1).stderr.contains("limits.read_seconds"));
    assert_eq!(scratch.path("temporary").read_dir().unwrap().count(), 0);
}

#[test]
fn too_much_text_names_its_setting() {
    for file in [HARBOUR.into(), docx(&paragraph("", HARBOUR), &[])] {
        assert!(refusal("essay", file, "[limits]\nmax_text_bytes = 100").message.contains("limits.max_text_bytes"));
    }
}

#[test]
fn a_damaged_page_is_not_checked() {
    let second = set(HARBOUR, 600);
    let (whole, broken) =
        (format!("<</Length {}>>", second.len()), format!("<</Filter/JBIG2Decode/Length {}>>", second.len()));
    let file = patched(&pdf(&[set(super::samples::ORCHARD, 700), second], None), whole.as_bytes(), broken.as_bytes());
    let report = super::compare("a.pdf", file, HARBOUR);
    assert!(!report.complete && report.flags[0].explanation.contains("1 of 2 pages"), "{:?}", report.flags);
}

#[test]
fn randomly_damaged_files_give_text_or_a_reason() {
    let seeds = [
        include_bytes!("files/hidden.doc").to_vec(),
        include_bytes!("files/hidden.rtf").to_vec(),
        pdf(&[set(HARBOUR, 700)], None),
        docx(&paragraph("", HARBOUR), &[]),
        odt("", "<text:p>Ports</text:p>"),
        pptx(&["<a:p><a:r><a:t>Ports</a:t></a:r></a:p>"]),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let damage = |number: usize| {
        let mut bytes = seeds[number % seeds.len()].clone();
        for _ in 0..random.usize(1..8) {
            let at = random.usize(8..bytes.len());
            bytes[at] = random.u8(..);
        }
        (number.to_string(), bytes)
    };
    let files: Vec<_> = (0..120).map(damage).collect();
    let scratch = Scratch::new();
    scratch.write("all.zip", zip(&files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect::<Vec<_>>()));
    let lines: Vec<Value> = scratch.run(&["extract", "--json", "all.zip"]).exits(1).lines();
    assert!(lines.iter().filter(|line| line["text"].is_string()).count() > 20);
    assert!(lines.iter().all(|line| line["text"].is_string() || line["error"]["reason"] != "INTERNAL"));
}
