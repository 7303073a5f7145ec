//! Spreadsheets, the other presentations, and the formats that need LibreOffice.

use super::samples::{HARBOUR, ORCHARD, relations};
use super::{extract, refusal};
use crate::support::{Output, Scratch, zip};

/// A compound file of one stream: a header, a table of sectors, a directory, and eight sectors of content.
pub fn compound(name: &str, content: &[u8]) -> Vec<u8> {
    const END: u32 = 0xffff_fffe;
    let mut file = vec![0; 11 * 512];
    let mut put = |at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
    let numbers = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    put(0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
    put(24, &[0x3e, 0, 3, 0, 0xfe, 0xff, 9, 0, 6, 0]);
    put(76, &[0xff; 948]);
    put(44, &numbers(&[1, 1, 0, 4096, END, 0, END, 0, 0]));
    put(512, &numbers(&[END - 1, END, 3, 4, 5, 6, 7, 8, 9, END]));
    for (at, name, kind, child, place) in [(1024, "Root Entry", 5, 1, [END, 0]), (1152, name, 2, u32::MAX, [2, 4096])] {
        put(at, &name.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        put(at + 64, &[2 * name.len() as u8 + 2, 0, kind, 1]);
        put(at + 68, &numbers(&[u32::MAX, u32::MAX, child]));
        put(at + 116, &numbers(&place));
    }
    put(1536, content);
    file
}

#[test]
fn a_workbook_is_its_cells() {
    let strings = format!("<sst><si><t>Unused</t></si><si><r><t>{HARBOUR}</t></r></si></sst>");
    let sheet = format!(r#"<row><c t="s"><v>1</v></c><c><f>1+1</f><v>2</v></c><c><is><t>{ORCHARD}</t></is></c></row>"#);
    let book = zip(&[
        ("xl/workbook.xml", br#"<sheets><sheet sheetId="1" r:id="s.xml"/></sheets>"#),
        ("xl/_rels/workbook.xml.rels", relations([("worksheet", "s.xml")]).as_bytes()),
        ("xl/sharedStrings.xml", strings.as_bytes()),
        ("xl/s.xml", sheet.as_bytes()),
    ]);
    assert_eq!(extract("a", book).text, format!("{HARBOUR}\n\n2\n\n{ORCHARD}"));
}

#[test]
fn open_document_sheets_and_slides_are_pages() {
    let cell = format!("<table:table><table:table-cell><text:p>{HARBOUR}</text:p></table:table-cell></table:table>");
    let slide = format!("<draw:page><draw:frame><text:p>{HARBOUR}</text:p></draw:frame></draw:page>");
    for (format, kind, page) in [("ods", "spreadsheet", cell), ("odp", "presentation", slide)] {
        let content = format!("<office:body><office:{kind}>{page}{page}</office:{kind}></office:body>");
        let media_type = format!("application/vnd.oasis.opendocument.{kind}");
        let read = extract("a", zip(&[("mimetype", media_type.as_bytes()), ("content.xml", content.as_bytes())]));
        assert_eq!((read.format.as_str(), read.pages.len(), read.text), (format, 2, format!("{HARBOUR}\n\n{HARBOUR}")));
    }
}

#[test]
fn a_binary_workbook_is_its_cells() {
    let record = |kind: u16, body: &[u8]| [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat();
    let opening = |kind: u8| record(0x809, &[&[0, 6, kind][..], &[0; 13]].concat());
    let label = [&[0; 6][..], &(ORCHARD.len() as u16).to_le_bytes(), &[0], ORCHARD.as_bytes()].concat();
    let sheets = record(0x85, b"\x25\0\0\0\0\0\x01\0A");
    let book = [opening(5), sheets, record(0x0a, &[]), opening(0x10), record(0x204, &label), record(0x0a, &[])];
    assert_eq!(extract("a", compound("Workbook", &book.concat())).text, ORCHARD);
}

#[test]
fn a_binary_presentation_is_its_slides() {
    let record = |version: u16, kind: u16, body: &[u8]| {
        [&version.to_le_bytes()[..], &kind.to_le_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
    };
    let text = [record(0, 0x3f3, &[0; 20]), record(0, 0xf9f, &[1, 0, 0, 0]), record(0, 0xfa8, ORCHARD.as_bytes())];
    let deck = record(0xf, 0x3e8, &record(0xf, 0xff0, &text.concat()));
    assert_eq!(extract("a", compound("PowerPoint Document", &deck)).text, ORCHARD);
}

/// A WordPerfect 5 file: a header, then the text.
fn word_perfect(text: &str) -> Vec<u8> {
    [b"\xffWPC\x10\0\0\0\x01\x0a\0\x01\0\0\0\0", text.as_bytes(), b"\n"].concat()
}

#[needs(soffice)]
#[test]
fn libreoffice_reads_what_corpusd_cannot() {
    let read = extract("a", word_perfect(HARBOUR));
    assert_eq!((read.format.as_str(), read.text.as_str()), ("wpd", HARBOUR));
    assert_eq!(refusal("a", b"\xffWPC and then nothing of the kind", "").reason, "CORRUPT_FILE");
}

#[test]
fn without_libreoffice_the_refusal_names_it() {
    let old_pages = zip(&[("index.xml", b"<sl:document/>"), ("QuickLook/Preview.txt", HARBOUR.as_bytes())]);
    for file in [word_perfect(HARBOUR), old_pages, b"HWP Document File V3.00 \x1a\x01\x02".to_vec()] {
        let scratch = Scratch::new();
        scratch.write("a", file);
        let output = Output::of(scratch.command(&["extract", "a"]).env("PATH", scratch.path("none")));
        assert!(output.exits(1).stderr.contains("install LibreOffice"));
    }
}

fn workbook(rows: &str) -> Vec<u8> {
    zip(&[
        ("xl/workbook.xml", br#"<sheets><sheet sheetId="1" r:id="s.xml"/></sheets>"#),
        ("xl/_rels/workbook.xml.rels", relations([("worksheet", "s.xml")]).as_bytes()),
        ("xl/s.xml", format!("<sheetData>{rows}</sheetData>").as_bytes()),
    ])
}

#[test]
fn excels_escapes_are_the_characters_that_they_stand_for() {
    let cell = "<row><c><is><t>one_x000D_two _x005F_x000D_ max_xy caf_x00E9_</t></is></c></row>";
    assert_eq!(extract("a", workbook(cell)).text, "one two _x000D_ max_xy café");
}

#[test]
fn a_large_sheet_gives_a_report_and_a_page_of_bounded_structure() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let row =
        |_| format!("<row>{}</row>", String::from_iter((0..10).map(|_| format!("<c><v>{}</v></c>", rng.u16(..)))));
    scratch.write("a.xlsx", workbook(&String::from_iter((0..6_000).map(row))));
    scratch.write("b.txt", HARBOUR);
    let output = scratch.run(&["compare", "a.xlsx", "b.txt", "--json", "--include-text", "--html", "a.html"]);
    assert_eq!(output.one::<corpusd::api::Report>().regions.len(), 1);
    assert!(scratch.read("a.html").matches("<p").count() < 20_000);
}

#[test]
fn a_pages_folder_in_a_zip_is_a_pages_file() {
    let scratch = Scratch::new();
    scratch
        .write("a", zip(&[("Essay.pages/Index.zip", b"x"), ("Essay.pages/Metadata/a", b"x"), ("__MACOSX/._a", b"x")]));
    assert!(scratch.run(&["extract", "a"]).exits(1).stderr.contains("an Apple Pages file"));
}
