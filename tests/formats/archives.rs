//! Zip, tar and gzip.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::Value;

use super::refusal;
use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, locked_pdf, paragraph, patched};
use crate::support::{Scratch, zip};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

/// Each member's name, with its text or the reason for its failure; and the standard error.
fn outcomes(archive: &[u8], settings: &str) -> (Vec<(String, String)>, String) {
    let scratch = Scratch::new();
    scratch.config(settings);
    scratch.write("all", archive);
    let output = scratch.run(&["extract", "--json", "all"]);
    let outcome = |line: Value| {
        let result = line["text"].as_str().or(line["error"]["reason"].as_str());
        (line["name"].as_str().unwrap().trim_start_matches("all/").to_owned(), result.unwrap().to_owned())
    };
    (output.lines().into_iter().map(outcome).collect(), output.stderr)
}

fn owned<const N: usize>(pairs: [(&str, &str); N]) -> Vec<(String, String)> {
    pairs.map(|(name, result)| (name.to_owned(), result.to_owned())).into()
}

#[test]
fn every_member_has_an_outcome() {
    let archive = zip(&[
        ("__MACOSX/._a.docx", b"\0\x05\x16\x07"),
        ("a.docx", &docx(&paragraph("", HARBOUR), &[])),
        ("locked.pdf", &locked_pdf()),
        ("song.mp3", &[0xff, 0xfb, 0, 0, 1, 2, 3, 0, 0, 9]),
        ("inner.zip", &zip(&[("b.txt", ORCHARD.as_bytes())])),
        ("../c.txt", GLACIER.as_bytes()),
    ]);
    let (members, listed) = outcomes(&archive, "");
    let expected =
        [("a.docx", HARBOUR), ("locked.pdf", "PASSWORD_PROTECTED"), ("inner.zip/b.txt", ORCHARD), ("c.txt", GLACIER)];
    assert_eq!(members, owned(expected));
    assert!(listed.contains("song.mp3"), "{listed}");
}

#[test]
fn a_member_that_the_zip_locks_fails_alone() {
    let mut archive = zip(&[("a.txt", HARBOUR.as_bytes()), ("b.txt", ORCHARD.as_bytes())]);
    let directory = archive.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    for flags in [6, directory + 8] {
        archive[flags] |= 1;
    }
    assert_eq!(outcomes(&archive, "").0, owned([("a.txt", "PASSWORD_PROTECTED"), ("b.txt", ORCHARD)]));
}

#[test]
fn tar_and_gzip_are_opened() {
    let bundle = tar(&[("a.txt", HARBOUR.as_bytes()), ("d/b.txt.gz", &gzip(ORCHARD.as_bytes()))]);
    for archive in [gzip(&bundle), bundle] {
        assert_eq!(outcomes(&archive, "").0, owned([("a.txt", HARBOUR), ("d/b.txt.gz/b.txt", ORCHARD)]));
    }
}

#[test]
fn two_members_of_one_name_are_both_read() {
    let (members, _) = outcomes(&tar(&[("a.txt", HARBOUR.as_bytes()), ("a.txt", ORCHARD.as_bytes())]), "");
    assert_eq!(members, owned([("a.txt", HARBOUR), ("a.txt (2)", ORCHARD)]));
    let twins = patched(&zip(&[("a.txt", HARBOUR.as_bytes()), ("b.txt", ORCHARD.as_bytes())]), b"b.txt", b"a.txt");
    assert_eq!(outcomes(&twins, "").0, members);
}

/// A 7z archive that stores one small file uncompressed.
fn seven_zip(name: &str, content: &[u8]) -> Vec<u8> {
    let number = |value: usize| (0x8000 | value as u16).to_be_bytes();
    let checksum = |bytes: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum().to_le_bytes()
    };
    let name: Vec<u8> = name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
    let (size, name_size) = (number(content.len()), number(name.len() + 1));
    let streams = [&[1, 4, 6, 0, 1, 9][..], &size, &[0, 7, 11, 1, 0, 1, 1, 0, 12], &size, &[0, 8, 0, 0]].concat();
    let header = [&streams[..], &[5, 1, 17], &name_size, &[0], &name, &[0, 0]].concat();
    let [offset, length] = [content.len(), header.len()].map(|value| (value as u64).to_le_bytes());
    let start = [&offset[..], &length, &checksum(&header)].concat();
    [&b"7z\xbc\xaf\x27\x1c\0\x04"[..], &checksum(&start), &start, content, &header].concat()
}

#[test]
fn seven_zip_is_opened_within_the_limits() {
    let packed = seven_zip("../d/a.txt", HARBOUR.as_bytes());
    assert_eq!(outcomes(&packed, "").0, owned([("d/a.txt", HARBOUR)]));
    assert_eq!(outcomes(&zip(&[("b.7z", &packed)]), "").0, owned([("b.7z/d/a.txt", HARBOUR)]));
    assert!(refusal("a.7z", &packed, "[limits]\nmax_expanded_bytes = 100").message.contains("max_expanded_bytes"));
    assert_eq!(refusal("a.7z", &packed[..packed.len() - 9], "").reason, "CORRUPT_FILE");
}

#[test]
fn an_office_file_is_never_an_archive() {
    let sheet = zip(&[("[Content_Types].xml", b"<Types/>"), ("xl/notes.txt", HARBOUR.as_bytes())]);
    let drawing = zip(&[("mimetype", b"application/vnd.oasis.opendocument.graphics"), ("a.txt", HARBOUR.as_bytes())]);
    for file in [sheet, drawing] {
        assert_eq!(refusal("a.zip", file, "").reason, "UNSUPPORTED_FORMAT");
    }
}

#[test]
fn bombs_are_refused() {
    let filler = vec![b'a'; 40 << 20];
    let small = zip(&[("a.txt", &filler[..20 << 20])]);
    let names: Vec<_> = (0..3).map(|number| format!("{number}.bin")).collect();
    for bomb in [
        zip(&[("a.txt", &filler)]),
        zip(&[("word/document.xml", &filler)]),
        zip(&names.iter().map(|name| (name.as_str(), &filler[..15 << 20])).collect::<Vec<_>>()),
        gzip(&filler),
    ] {
        let failure = refusal("bomb", bomb, "");
        assert!(failure.reason == "TOO_LARGE" && failure.message.contains("zip bomb"), "{failure:?}");
    }
    let understated = patched(&small, &(20u32 << 20).to_le_bytes(), &9u32.to_le_bytes());
    assert_eq!(refusal("bomb", understated, "").reason, "CORRUPT_FILE");
}

#[test]
fn an_endless_name_in_a_tar_is_refused() {
    let archive = gzip(&tar(&[(&"a".repeat(2 << 20), HARBOUR.as_bytes())]));
    assert_eq!(refusal("all.tgz", archive, "").reason, "CORRUPT_FILE");
}

#[test]
fn each_limit_names_its_setting() {
    let inner = zip(&[("a.txt", HARBOUR.as_bytes()), ("b.txt", ORCHARD.as_bytes())]);
    let outer = zip(&[("inner.zip", &inner)]);
    for setting in ["max_archive_members", "max_expanded_bytes", "max_archive_depth", "max_file_bytes"] {
        let failure = refusal("all.zip", &outer, &format!("[limits]\n{setting} = 1"));
        assert!(failure.reason == "TOO_LARGE" && failure.message.contains(setting), "{failure:?}");
    }
}

#[test]
fn the_names_of_members_stay_off_standard_output() {
    let scratch = Scratch::new();
    scratch.write("all.zip", zip(&[("a.txt", HARBOUR.as_bytes()), ("b.txt", ORCHARD.as_bytes())]));
    let output = scratch.ok(&["extract", "all.zip"]);
    assert_eq!(super::words(&output.stdout), super::words(&format!("{HARBOUR} {ORCHARD}")));
    assert!(output.stderr.contains("all.zip/a.txt") && output.stderr.contains("all.zip/b.txt"), "{}", output.stderr);
}

#[test]
fn a_folder_named_word_does_not_make_a_zip_a_docx() {
    let archive = zip(&[("word/document 1.txt", HARBOUR.as_bytes())]);
    assert_eq!(outcomes(&archive, "").0, owned([("word/document 1.txt", HARBOUR)]));
}
