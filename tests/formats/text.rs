//! Plain text and Markdown, and files whose names mislead.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use corpusd::api::{CheckSubmissionRequest, File, RegionKind, check_submission_request::Content};
use unicode_normalization::UnicodeNormalization;

use super::samples::{HARBOUR, ORCHARD, docx, paragraph, wrap};
use super::{compare, extract, labelled, words};
use crate::support::{Output, Prose, Scratch, call};

const CAFE: &str = "The café’s owner wrote a naïve résumé of the “entrée” scandal — and posted it to the préfecture.";

fn encodings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{text}");
    vec![
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(text).0.into()),
    ]
}

#[test]
fn a_text_file_is_decoded_and_otherwise_unchanged() {
    let text = format!("  {CAFE}\r\n\r\n\t{HARBOUR} \n");
    for (encoding, bytes) in encodings(&text) {
        assert_eq!(extract("a.txt", bytes).text, text, "{encoding}");
    }
    let russian = "Управление порта дважды за зиму углубляло северный канал.";
    assert_eq!(extract("a.txt", encoding_rs::WINDOWS_1251.encode(russian).0).text, russian);
}

#[test]
fn wide_text_that_no_mark_explains_is_refused_and_not_misread() {
    let unmarked: Vec<u8> = HARBOUR.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf32: Vec<u8> = format!("\u{feff}{HARBOUR}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for file in [unmarked, utf32] {
        assert!(super::refusal("a.txt", file, "").message.contains("UTF-32"));
    }
}

#[test]
fn control_characters_do_not_make_text_binary() {
    let text = HARBOUR.replace(' ', "\x19");
    assert_eq!(extract("a.txt", &text).text, text);
}

#[test]
fn every_saved_form_matches_like_the_clean_file() {
    let (source, text) = (format!("{CAFE} {HARBOUR}"), format!("{ORCHARD}\n\n{CAFE} {HARBOUR}\n"));
    let clean = compare("a.txt", &text, &source).words.unwrap();
    assert_eq!(clean.matched as usize, words(&source).len() - 1, "all but the dash");
    let mut forms = encodings(&text);
    forms.push(("CRLF", text.replace('\n', "\r\n").into()));
    forms.push(("hard-wrapped", wrap(&text, 40).join("\n").into()));
    forms.push(("NFD", text.nfd().collect::<String>().into()));
    for (form, bytes) in forms {
        assert_eq!(compare("a.txt", bytes, &source).words.unwrap(), clean, "{form}");
    }
}

#[test]
fn content_tells_the_format_whatever_the_name() {
    let (word, rtf) = (docx(&paragraph("", HARBOUR), &[]), format!(r"{{\rtf1 {HARBOUR}}}").into_bytes());
    let page = format!("<!DOCTYPE html><p>{HARBOUR}").into_bytes();
    for (name, bytes, format) in [
        ("ESSAY.DOCX", &word, "docx"),
        ("essay.doc", &word, "docx"),
        ("essay.zip", &word, "docx"),
        ("essay", &word, "docx"),
        ("essay.doc", &rtf, "rtf"),
        ("essay.doc", &page, "html"),
        ("essay.pdf", &HARBOUR.into(), "txt"),
    ] {
        let read = extract(name, bytes);
        assert_eq!((read.format.as_str(), read.text.as_str()), (format, HARBOUR), "{name}");
    }
}

#[test]
fn latex_is_not_taken_for_postscript() {
    for line in [
        "%!TEX root = thesis.tex",
        "%! TeX program = xelatex",
        "%!BIB program = biber",
        "%! Author = w3",
        "%!arara: pdflatex",
    ] {
        let text = format!("{line}\n{HARBOUR}");
        assert_eq!(extract("chapter.tex", &text).text, HARBOUR);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_need_not_be_utf8() {
    let scratch = Scratch::new();
    let path = scratch.write(OsStr::from_bytes(b"r\xe9sum\xe9.docx"), docx(&paragraph("", HARBOUR), &[]));
    assert_eq!(Output::of(scratch.command(&["extract"]).arg(path)).exits(0).stdout.trim(), HARBOUR);
}

#[test]
fn markdown_keeps_its_text_and_a_link_breaks_no_match() {
    let linked = HARBOUR.replace("northern channel", "[northern channel](https://example.org/maps/north)");
    let text = format!("# Ports\n\n{linked}\n\n<!-- {ORCHARD} -->\n");
    let read = extract("a.md", &text);
    assert_eq!(read.text, text);
    assert_eq!(labelled(&read, RegionKind::Heading), ["# Ports"]);
    let counts = compare("a.md", &text, HARBOUR).words.unwrap();
    assert_eq!((counts.matched as usize, counts.counted), (words(HARBOUR).len(), counts.matched + 1));
}

#[test]
fn a_long_word_list_and_a_repeated_sentence_are_checked() {
    let mut prose = Prose::new(1);
    let list: Vec<_> = (0..100_000).map(|_| prose.word()).collect();
    for text in [list.join("\n"), "Pilots complained that the new buoys drifted in every gale.\n".repeat(50_000)] {
        let counts = compare("a.txt", &text, HARBOUR).words.unwrap();
        assert_eq!(counts.total as usize, words(&text).len());
    }
}

#[test]
fn a_docx_of_five_megabytes_is_checked_over_grpc() {
    let mut random = fastrand::Rng::with_seed(1);
    let photo: Vec<u8> = (0..5 << 20).map(|_| random.u8(..)).collect();
    let content = docx(&paragraph("", HARBOUR), &[("image", "photo.jpg", &photo)]);
    assert!(content.len() > 5 << 20);
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("source", HARBOUR);
    let file = File { name: "essay.docx".into(), content, ..Default::default() };
    let request = CheckSubmissionRequest { content: Some(Content::File(file)), ..Default::default() };
    assert_eq!(call(daemon.corpus().check_submission(request)).report.unwrap().similarity, 1.0);
}
