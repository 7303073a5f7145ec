//! Citations in footnotes are references, and cite the words before their marks.

use corpusd::api::{Outcome, RegionKind};

use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, odt, paragraph, run};
use super::{compare, extract, labelled};

const BOOK: &str = "Nora Whitlock, A History of the Northern Ports (Leeds: Quayside Press, 1987), 112-14.";

/// A file of each format, in which `note` is attached to `text`.
fn with_note(text: &str, note: &str) -> [(&'static str, Vec<u8>); 5] {
    let body = format!(r#"<w:p>{}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>"#, run("", text));
    let notes = format!(r#"<w:footnotes><w:footnote w:id="2">{}</w:footnote></w:footnotes>"#, paragraph("", note));
    let inline = format!("<text:note><text:note-body><text:p>{note}</text:p></text:note-body></text:note>");
    [
        ("a.docx", docx(&body, &[("footnotes", "notes.xml", notes.as_bytes())])),
        ("a.odt", odt("", &format!("<text:p>{text}{inline}</text:p>"))),
        ("a.rtf", format!(r"{{\rtf1 {text}{{\footnote {note}}}\par}}").into()),
        ("a.tex", format!(r"{text}\footnote{{{note}}}").into()),
        ("a.md", format!("{text}[^1]\n\n[^1]: {note}\n").into()),
    ]
}

#[test]
fn a_note_cites_its_quotation_only_if_it_names_a_work() {
    for (note, is_cited) in [(BOOK, true), ("Ibid., 40.", true), ("The weather was poor that year.", false)] {
        // Markdown's own mark, a number in brackets, reads as a citation.
        for (name, file) in
            with_note(&format!("\"{HARBOUR}\""), note).into_iter().filter(|(name, _)| is_cited || *name != "a.md")
        {
            let report = compare(name, file, HARBOUR);
            assert_eq!(report.sources[0].passages[0].cited, is_cited, "{name}: {note}");
        }
    }
}

#[test]
fn shared_citations_do_not_count_and_prose_in_a_note_does() {
    for (name, file) in with_note(ORCHARD, BOOK) {
        assert_eq!(compare(name, file, &format!("{HARBOUR} {BOOK}")).outcome(), Outcome::NoMatches, "{name}");
    }
    for (name, file) in with_note(ORCHARD, &format!("{BOOK} {GLACIER}")) {
        assert_eq!(compare(name, file, GLACIER).sources.len(), 1, "{name}");
    }
}

#[test]
fn law_and_history_styles_are_references() {
    for citation in [
        "Harlow v Eastern Docks Ltd [1932] AC 562 (HL) 580.",
        "See Marsh v. Tolland, 347 U.S. 483, 495 (1954); Harbours Act 1964, s 14.",
        "Ian Roe, ‘Pilots and the Law That Made Them’ (2005) 68 MLR 120, 125.",
        "Whitlock, Northern Ports, 77.",
        "Whitlock (n 3) 45.",
    ] {
        let read = extract("a.txt", format!("{ORCHARD}\n\nNotes\n\n1. {citation}\n\n2. {GLACIER}"));
        assert_eq!(labelled(&read, RegionKind::References), [format!("1. {citation}")]);
    }
}
