//! Parts of a file that hold text out of the way. Each is read, or the check says that it was not.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use corpusd::api::{Extraction, Outcome};

use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, odt, paragraph, relations, wrap};
use super::scans::compare_with_only;
use super::sheets::compound;
use super::{compare, extract};
use crate::support::{Prose, Scratch, zip};

const RUSSIAN: &str = "Управление порта дважды за зиму углубляло северный канал, потому что речной ил сделал подход \
    слишком мелким для гружёных судов.";

/// The explanations of the flags of an archive's members.
fn flags_in(members: &[(&str, &[u8])]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("all.zip", zip(members));
    let members: Vec<Extraction> = scratch.ok(&["extract", "all.zip", "--json"]).lines();
    members.into_iter().flat_map(|member| member.flags).map(|flag| flag.explanation).collect()
}

fn drawing(link: &str) -> String {
    format!(r#"<w:p><w:r><w:drawing><wp:extent cx="5400000" cy="3600000"/><a:blip {link}/></w:drawing></w:r></w:p>"#)
}

fn svg(content: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg">{content}</svg>"#)
}

#[test]
fn a_zip_must_hold_every_file_that_its_latex_takes_text_from() {
    for command in [r"\input{parts/one}", r"\include{./parts/one.tex}", r"\input parts/one ", r"\import{parts/}{one}"] {
        let main = format!(r"\documentclass{{x}}\begin{{document}}{ORCHARD}{command}\end{{document}}");
        let main = ("paper/main.tex", main.as_bytes());
        assert_eq!(flags_in(&[main, ("paper/parts/one.tex", HARBOUR.as_bytes())]), [""; 0], "{command}");
        assert!(flags_in(&[main, ("paper/parts/none.tex", HARBOUR.as_bytes())])[0].contains("one"), "{command}");
    }
    let chapter = format!(r"{HARBOUR}\input{{deeper}}");
    assert!(flags_in(&[("chapter.tex", chapter.as_bytes())])[0].starts_with("deeper was not checked"));
}

#[test]
fn a_text_that_is_little_more_than_linked_pictures_is_incomplete() {
    for (name, link) in
        [("a.html", r#"<img src="p.png">"#), ("a.md", "![](p.png)"), ("a.tex", r"\includegraphics[width=9cm]{p.png}")]
    {
        assert_eq!(compare(name, format!("{ORCHARD} {link}"), HARBOUR).outcome(), Outcome::Incomplete, "{name}");
        assert!(compare(name, format!("{} {link}", Prose::new(1).text(400)), HARBOUR).complete, "{name}");
    }
    assert!(compare("a.html", format!(r#"<p>{ORCHARD}<img width="16" src="icon.png">"#), HARBOUR).complete);
    let linked = docx(&(paragraph("", ORCHARD) + &drawing(r#"r:link="outside""#)), &[]);
    assert_eq!(compare("a.docx", linked, HARBOUR).outcome(), Outcome::Incomplete);
}

#[test]
fn a_picture_in_a_header_is_read() {
    let picture = svg(&format!("<text>{HARBOUR}</text>"));
    let header = format!("<w:hdr>{}</w:hdr>", drawing(r#"r:embed="p.svg""#));
    let links = relations([("image", "p.svg")]);
    let parts = [
        ("header", "header1.xml", header.as_bytes()),
        ("other", "_rels/header1.xml.rels", links.as_bytes()),
        ("image", "p.svg", picture.as_bytes()),
    ];
    let frame = format!(
        r#"<?xml version="1.0"?><office:document x="y"><style:master-page><style:header><draw:frame svg:width="15cm"
        svg:height="9cm"><draw:image><office:binary-data>{}</office:binary-data></draw:image></draw:frame></style:header>
        </style:master-page><office:body><text:p>{GLACIER}</text:p></office:body></office:document>"#,
        STANDARD.encode(&picture)
    );
    for file in [docx(&paragraph("", GLACIER), &parts), frame.into_bytes()] {
        assert_eq!(compare("a", file, HARBOUR).outcome(), Outcome::Matches);
    }
}

#[test]
fn letters_that_a_vector_picture_draws_as_shapes_are_flagged() {
    let outlined = |text: &str| {
        let letters = wrap(text, 70).into_iter().zip(1..).flat_map(|(line, row)| {
            let shown = line.into_bytes().into_iter().zip(0..).filter(|(letter, _)| *letter != b' ');
            shown
                .map(move |(letter, at)| format!(r##"<use href="#g{}" x="{}" y="{}"/>"##, letter % 3, 7 * at, 20 * row))
        });
        let glyphs =
            r#"<path id="g0" d="M0 0h6v-7h-6z"/><path id="g1" d="M0 0h3v-10h-3z"/><path id="g2" d="M0 0h5v-7h-5z"/>"#;
        let picture =
            svg(&format!(r#"<defs>{glyphs}</defs><g transform="scale(2)">{}</g>"#, letters.collect::<String>()));
        docx(&(paragraph("", ORCHARD) + &drawing(r#"r:embed="p.svg""#)), &[("image", "p.svg", picture.as_bytes())])
    };
    assert_eq!(compare("a.docx", outlined(HARBOUR), HARBOUR).outcome(), Outcome::Incomplete);
    assert_eq!(
        compare("a.docx", outlined("Tonnage through the northern channel"), HARBOUR).outcome(),
        Outcome::NoMatches
    );
}

#[test]
fn an_animation_is_flagged() {
    let frame = b",\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0";
    let gif =
        [&b"GIF89a\x01\0\x01\0\x80\0\0\xff\xff\xff\0\0\0"[..], frame, b"!\xf9\x04\0\0\0\0\0", frame, b";"].concat();
    let file = docx(&(paragraph("", ORCHARD) + &drawing(r#"r:embed="p.gif""#)), &[("image", "p.gif", &gif)]);
    let report = compare_with_only(&[], &file);
    assert!(!report.complete && report.flags[0].explanation.contains("animation"), "{:?}", report.flags);
}

#[test]
fn the_preview_of_a_table_is_no_picture() {
    let frame = format!(
        r#"<draw:frame svg:width="20cm" svg:height="8cm"><table:table><table:table-cell><text:p>{ORCHARD}</text:p>
        </table:table-cell></table:table><draw:image xlink:href="Pictures/preview.svm"/></draw:frame>"#
    );
    assert_eq!(compare("a.odt", odt("", &frame), HARBOUR).outcome(), Outcome::NoMatches);
}

#[test]
fn a_text_box_in_a_binary_workbook_is_read_and_a_comment_is_not() {
    let record = |kind: u16, body: &[u8]| [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat();
    let opening = |kind: u8| record(0x809, &[&[0, 6, kind][..], &[0; 13]].concat());
    let object = |kind: u8, text: &str| {
        let (narrow, wide) = text.split_at(20);
        let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
        [
            record(0x5d, &[0x15, 0, 0x12, 0, kind, 0, kind, 0]),
            record(0x1b6, &[&[0; 10][..], &(text.len() as u16).to_le_bytes(), &[0; 6]].concat()),
            record(0x3c, &[&[0], narrow.as_bytes()].concat()),
            record(0x3c, &[&[1], &wide[..]].concat()),
            record(0x3c, &[0; 16]),
        ]
        .concat()
    };
    let (sheets, end) = (record(0x85, b"\x25\0\0\0\0\0\x01\0A"), record(0x0a, &[]));
    let book = [opening(5), sheets, end.clone(), opening(0x10), object(6, HARBOUR), object(0x19, GLACIER), end];
    assert_eq!(extract("a", compound("Workbook", &book.concat())).text, HARBOUR);
}

fn message(headers: &str, content: &[u8]) -> String {
    format!(
        "From: w1@example.org\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n{GLACIER}\n--b\n\
         {headers}\nContent-Transfer-Encoding: base64\n\n{}\n--b--\n",
        STANDARD.encode(content)
    )
}

#[test]
fn a_mailbox_and_a_message_saved_as_text_are_decoded() {
    let with = |text: &str| message("Content-Disposition: attachment; filename=a.txt", text.as_bytes());
    let line = "From w1@example.org Thu Jan  1 00:00:00 2026";
    let mailbox = format!("{line}\n{}\n{line}\n{}", with(ORCHARD), with(HARBOUR));
    let saved = "X-Relay: a long way\n round\n".repeat(400) + &with(HARBOUR);
    for (name, file) in [("a.mbox", &mailbox), ("a.txt", &mailbox), ("a.txt", &saved)] {
        assert!(extract(name, file).text.ends_with(HARBOUR), "{name}");
    }
}

#[test]
fn a_text_attachment_reads_as_it_would_alone_whatever_its_label() {
    let legacy = encoding_rs::WINDOWS_1251.encode(RUSSIAN).0;
    for (charset, content) in [("", &legacy[..]), ("; charset=us-ascii", RUSSIAN.as_bytes())] {
        let headers = format!("Content-Type: text/plain{charset}\nContent-Disposition: attachment; filename=a.txt");
        assert!(extract("a.eml", message(&headers, content)).text.ends_with(RUSSIAN), "{charset}");
    }
}

#[needs(tesseract)]
#[test]
fn an_ocr_language_that_is_not_installed_is_refused_at_the_start() {
    let scratch = Scratch::new();
    scratch.config("[limits]\nocr_languages = \"eng+zzz\"");
    scratch.write("a.txt", HARBOUR);
    assert!(scratch.run(&["extract", "a.txt"]).exits(2).stderr.contains("\"zzz\", which Tesseract lacks"));
}
