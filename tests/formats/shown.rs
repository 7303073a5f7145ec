//! What a word processor shows is what is checked.

use super::samples::{HARBOUR, docx, odt, paragraph, patched, run};
use super::{compare, extract, hidden_words, refusal};

#[test]
fn fallbacks_fields_and_overruled_formatting_are_visible_text() {
    let mark = |kind| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let field =
        format!("{}<w:r><w:instrText> MACROBUTTON None {HARBOUR}</w:instrText></w:r>{}", mark("begin"), mark("end"));
    let alternatives = format!(
        r#"<mc:AlternateContent><mc:Choice Requires="own">{}</mc:Choice><mc:Fallback>{}</mc:Fallback></mc:AlternateContent>"#,
        run("", "Never shown"),
        run("", HARBOUR)
    );
    let styles = r#"<style:style style:name="A" style:family="paragraph"/>
        <style:style style:name="A" style:family="text"><style:text-properties text:display="none"/></style:style>"#;
    for file in [
        docx(&format!("<w:p>{field}</w:p>"), &[]),
        docx(&format!("<w:p>{alternatives}</w:p>"), &[]),
        docx(&paragraph(r#"<w:color w:val="FFFFFF" w:themeColor="text1"/>"#, HARBOUR), &[]),
        docx(&paragraph(r#"<w:sz w:val="2"/><w:szCs w:val="22"/><w:cs/>"#, HARBOUR), &[]),
        odt(styles, &format!(r#"<text:p text:style-name="A">{HARBOUR}</text:p>"#)),
        format!(r"{{\rtf1 {{\field{{\*\fldinst MACROBUTTON None {HARBOUR}}}{{\fldrslt}}}}}}").into(),
    ] {
        let read = extract("a", file);
        assert_eq!((read.text.as_str(), hidden_words(&read)), (HARBOUR, vec![]));
    }
}

#[test]
fn a_white_theme_colour_hides() {
    let theme = br#"<a:clrScheme><a:accent1><a:srgbClr val="FFFFFF"/></a:accent1></a:clrScheme>"#;
    let body = paragraph("", HARBOUR) + &paragraph(r#"<w:color w:val="000000" w:themeColor="accent1"/>"#, "padding");
    assert_eq!(hidden_words(&extract("a", docx(&body, &[("theme", "theme.xml", theme)]))), ["padding"]);
}

#[test]
fn unseen_letters_inside_words_do_not_split_them() {
    for look in [r#"<w:w w:val="1"/>"#, r#"<w:color w:val="FFFFFF"/><w:sz w:val="2"/>"#] {
        let split = |word: &str| match word.split_at_checked(2).filter(|_| word.len() > 5) {
            Some((head, tail)) => run("", head) + &run(look, "x") + &run("", tail),
            None => run("", word),
        };
        let body: String = HARBOUR.split_inclusive(' ').map(split).collect();
        let report = compare("a.docx", docx(&format!("<w:p>{body}</w:p>"), &[]), HARBOUR);
        assert!(report.similarity == 1.0 && super::has_flag(&report, corpusd::api::FlagKind::HiddenText), "{look}");
    }
}

#[test]
fn two_parts_of_one_name_are_never_clean() {
    let file = docx(&paragraph("", HARBOUR), &[("a", "one.xml", b"<a/>"), ("a", "two.xml", b"<a/>")]);
    assert!(!compare("a.docx", patched(&file, b"word/two.xml", b"word/one.xml"), super::samples::ORCHARD).complete);
}

#[test]
fn a_text_file_is_shown_whole_whatever_tags_it_mentions() {
    let text = format!("<html> opens a page, and <script> a program.\n\n{HARBOUR}");
    assert_eq!(extract("a.txt", &text).text, text);
}

#[test]
fn a_shortcut_is_refused_with_what_to_ask_for() {
    for (name, content) in [
        ("a.gdoc", &br#"{"doc_id": "1abc", "email": "writer@example.org"}"#[..]),
        ("a", b"[InternetShortcut]\r\nURL=https://example.org/essay\r\n"),
        ("a.webloc", b"bplist00\xd1\x01\x02SURL\0\0\0\0\0\0\x01\x01\0\0\0"),
        ("a.txt", b"https://example.org/essay\n"),
    ] {
        assert!(refusal(name, content, "").message.contains("download the document"), "{name}");
    }
}
