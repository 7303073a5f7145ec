//! Text that a reader cannot see.

use corpusd::api::{FlagKind, RegionKind};

use super::samples::{HARBOUR, docx, line_at, odt, paragraph, pdf, pptx, run, set, wrap};
use super::{compare, extract, has_flag, hidden_words, labelled, words};
use crate::support::Prose;

const WHITE: &str = r#"<w:color w:val="FFFFFF"/>"#;

#[test]
fn padding_is_flagged_and_not_counted() {
    let padding = Prose::new(1).text(500).replace('\n', " ");
    let word = |properties| ("docx", docx(&(paragraph("", HARBOUR) + &paragraph(properties, &padding)), &[]));
    let page =
        |commands: &str| ("pdf", pdf(&[format!("{} {commands} {}", set(HARBOUR, 760), set(&padding, 690))], None));
    let web = |style| ("html", format!("<html><p>{HARBOUR}<p style='{style}'>{padding}").into_bytes());
    let open = |properties| {
        let style = format!(r#"<style:style style:name="P"><style:text-properties {properties}/></style:style>"#);
        ("odt", odt(&style, &format!(r#"<text:p>{HARBOUR}</text:p><text:p text:style-name="P">{padding}</text:p>"#)))
    };
    let files = [
        word(WHITE),
        word(r#"<w:color w:val="FDFDFD"/>"#),
        word(r#"<w:sz w:val="2"/>"#),
        word("<w:vanish/>"),
        word("<w14:textFill><w14:noFill/></w14:textFill>"),
        page("1 g"),
        page("0.1 0 0 0.1 0 0 cm"),
        page("/Clear gs"),
        page("3 Tr"),
        page("1 0 0 1 900 0 cm"),
        page("0 0 612 705 re f"),
        web("color: #fff"),
        web("font-size: 1px"),
        web("opacity: 0"),
        web("display: none"),
        web("position: absolute; left: -9999px"),
        open(r##"fo:color="#ffffff""##),
        open(r#"text:display="none""#),
    ];
    for (index, (format, file)) in files.into_iter().enumerate() {
        let report = compare("essay", file, HARBOUR);
        assert!(has_flag(&report, FlagKind::HiddenText), "{format} {index}");
        assert_eq!(report.similarity, 1.0, "{format} {index}");
    }
}

/// The DOC is `hidden.rtf` as LibreOffice saves it.
#[test]
fn doc_and_rtf_show_each_way_of_hiding() {
    for file in [&include_bytes!("files/hidden.doc")[..], include_bytes!("files/hidden.rtf")] {
        let read = extract("essay", file);
        assert_eq!(
            words(&read.text),
            words("Shown marked white tiny café Reversed celled End A note."),
            "{}",
            read.format
        );
        assert_eq!(hidden_words(&read), ["marked", "white", "tiny", "celled"], "{}", read.format);
        assert_eq!(labelled(&read, RegionKind::TableCell), ["Reversed", "celled"], "{}", read.format);
        assert_eq!(read.properties.unwrap().title, "Hidden words");
    }
}

#[test]
fn a_style_can_hide_text() {
    let styles = format!(
        r#"<w:styles><w:style w:styleId="A"><w:rPr>{WHITE}</w:rPr></w:style>
           <w:style w:styleId="B"><w:basedOn w:val="A"/></w:style></w:styles>"#
    );
    let body = paragraph("", "shown") + &paragraph(r#"<w:rStyle w:val="B"/>"#, "styled");
    assert_eq!(hidden_words(&extract("a.docx", docx(&body, &[("styles", "s.xml", styles.as_bytes())]))), ["styled"]);
    let page = "<html><style>.x { color: white } p.x.y { color: red }</style><p class=x>styled<p class='x y'>shown";
    assert_eq!(hidden_words(&extract("a.html", page)), ["styled"]);
}

#[test]
fn slides_hide_text_too() {
    let shape = |frame: &str, run: &str, text: &str| {
        format!("<p:sp><p:spPr>{frame}</p:spPr><a:p><a:r><a:rPr>{run}</a:rPr><a:t>{text}</a:t></a:r></a:p></p:sp>")
    };
    let fill = |colour| format!(r#"<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>"#);
    let outside = r#"<a:xfrm><a:off x="1000" y="0"/><a:ext cx="9" cy="9"/></a:xfrm>"#;
    let plain = shape("", &fill("FFFFFF"), "white") + &shape(outside, "", "outside");
    let dark = shape(&fill("101040"), &fill("FFFFFF"), "shown");
    assert_eq!(hidden_words(&extract("a.pptx", pptx(&[&plain, &dark]))), ["white", "outside"]);
}

#[test]
fn white_text_on_a_dark_ground_is_ordinary() {
    let cell = format!(
        r#"<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:val="clear" w:fill="1F3864"/></w:tcPr>{}</w:tc></w:tr></w:tbl>"#,
        paragraph(WHITE, "Tonnage")
    );
    let automatic = r#"<style:style style:name="P"><style:text-properties style:use-window-font-color="true"
        loext:opacity="0%"/></style:style>"#;
    for file in [
        docx(&cell, &[]),
        pdf(&[format!("0.1 g 60 690 200 30 re f 1 g {}", line_at(72, 700, "Tonnage"))], None),
        pdf(&[format!("q 0 0 9 9 re W n 0 0 612 792 re f Q {}", line_at(72, 700, "Tonnage"))], None),
        "<html><table><tr><td bgcolor=navy><font color=white>Tonnage".into(),
        "<html><link rel=stylesheet href=site.css><p style='color: white'>Tonnage".into(),
        odt(automatic, r#"<text:p text:style-name="P">Tonnage</text:p>"#),
    ] {
        let read = extract("essay", file);
        assert_eq!((read.text.as_str(), &read.flags[..]), ("Tonnage", &[][..]), "{}", read.format);
    }
}

#[test]
fn white_letters_in_place_of_spaces_are_read_as_spaces() {
    let runs: Vec<_> = HARBOUR.split(' ').map(|word| run("", word)).collect();
    let lines = wrap(HARBOUR, 70).into_iter().map(|line| line.replace(' ', ") Tj 1 g (i) Tj 0 g ("));
    for file in [
        docx(&format!("<w:p>{}</w:p>", runs.join(&run(WHITE, "i"))), &[]),
        pdf(&[lines.enumerate().map(|(row, line)| line_at(72, 700 - 15 * row, &line)).collect()], None),
    ] {
        let report = compare("essay", file, HARBOUR);
        assert!(has_flag(&report, FlagKind::HiddenText));
        assert_eq!(report.words.unwrap().matched as usize, words(HARBOUR).len());
    }
}

#[test]
fn letters_marked_hidden_inside_words_split_none() {
    let wedged =
        HARBOUR.split_inclusive("ar").map(|piece| run("", piece)).collect::<Vec<_>>().join(&run("<w:vanish/>", "q"));
    let report = compare("a.docx", docx(&format!("<w:p>{wedged}</w:p>"), &[]), HARBOUR);
    assert!(has_flag(&report, FlagKind::HiddenText));
    assert_eq!(report.words.unwrap().matched as usize, words(HARBOUR).len());
}

#[test]
fn white_quotation_marks_quote_nothing() {
    for (properties, is_quoted) in [("", true), (WHITE, false)] {
        let body = format!("<w:p>{}{}{}</w:p>", run(properties, "“"), run("", HARBOUR), run(properties, "”"));
        assert_eq!(compare("a.docx", docx(&body, &[]), HARBOUR).sources[0].passages[0].quoted, is_quoted);
    }
}
