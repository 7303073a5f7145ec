//! DOCX, DOC, ODT, RTF and PPTX.

use std::process::Command;

use corpusd::api::{RegionKind, Report};

use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, odt, paragraph, pptx, run, word_xml};
use super::{compare, extract, labelled, words};
use crate::support::{Prose, Scratch, slice, zip};

#[test]
fn insertions_text_boxes_and_notes_match_once_and_deletions_not_at_all() {
    let deleted = Prose::new(1).paragraph(3);
    let text_box = format!("<w:txbxContent>{}</w:txbxContent>", paragraph("", ORCHARD));
    let body = format!(
        r#"<w:p><w:ins>{}</w:ins><w:del><w:r><w:delText>{deleted}</w:delText></w:r></w:del><w:moveFrom>{}</w:moveFrom>
           <w:r><mc:AlternateContent><mc:Choice><w:drawing>{text_box}</w:drawing></mc:Choice>
           <mc:Fallback><w:pict>{text_box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>
           <w:r><w:footnoteReference w:id="1"/></w:r></w:p>"#,
        run("", HARBOUR),
        run("", &deleted),
    );
    let notes = format!(r#"<w:footnotes><w:footnote w:id="1">{}</w:footnote></w:footnotes>"#, paragraph("", GLACIER));
    let file = docx(&body, &[("footnotes", "notes.xml", notes.as_bytes())]);
    let expected = [HARBOUR, ORCHARD, GLACIER].join("\n\n");
    let read = extract("a.docx", &file);
    assert_eq!((&read.text, labelled(&read, RegionKind::Note)), (&expected, vec![GLACIER.to_owned()]));
    let counts = compare("a.docx", &file, &format!("{expected}\n\n{deleted}")).words.unwrap();
    assert_eq!((counts.matched as usize, counts.total), (words(&expected).len(), counts.matched));
}

#[test]
fn docx_gives_field_results_controls_and_merged_files() {
    let field = |kind| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let body = format!(
        r#"<w:p>{}<w:r><w:instrText>CITATION x</w:instrText></w:r>{}{}{}</w:p>
           <w:sdt><w:sdtPr><w:alias w:val="no"/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>
           <w:altChunk r:id="more.html"/>"#,
        field("begin"),
        field("separate"),
        run("", "(Ports &amp; Tides, 2020)"),
        field("end"),
        paragraph("", "In a control."),
    );
    let header = format!("<w:hdr>{}</w:hdr>", paragraph("", "Running head"));
    let parts: [(_, _, &[u8]); 2] =
        [("aFChunk", "more.html", b"<html><p>Merged <b>in</b>."), ("header", "top.xml", header.as_bytes())];
    let read = extract("a.docx", docx(&body, &parts));
    assert_eq!(read.text, "(Ports & Tides, 2020)\n\nIn a control.\n\nMerged in.\n\nRunning head");
    assert_eq!(labelled(&read, RegionKind::PageFurniture), ["Running head"]);
}

#[test]
fn a_merged_file_that_cannot_be_read_leaves_the_check_incomplete() {
    let body = format!(r#"{}<w:altChunk r:id="more.rtf"/>"#, paragraph("", HARBOUR));
    assert!(!compare("a.docx", docx(&body, &[("aFChunk", "more.rtf", br"{\rtf1 cut of")]), ORCHARD).complete);
}

#[test]
fn word_xml_gives_its_diagrams_and_flags_a_merged_file() {
    let diagram = format!("<dgm:dataModel><a:p><a:r><a:t>{HARBOUR}</a:t></a:r></a:p></dgm:dataModel>");
    let parts = [("diagramData", "data.xml", diagram.as_str()), ("aFChunk", "more.rtf", "")];
    let drawing = r#"<w:p><w:r><w:drawing><dgm:relIds r:dm="data.xml"/></w:drawing></w:r></w:p>"#;
    let report = compare("a.xml", word_xml(drawing, &parts), HARBOUR);
    assert!(report.complete && report.similarity == 1.0);
    assert!(
        !compare("a.xml", word_xml(&format!(r#"{drawing}<w:altChunk r:id="more.rtf"/>"#), &parts), HARBOUR).complete
    );
}

#[test]
fn docx_properties_are_kept() {
    let document = format!("<w:document><w:body>{}</w:body></w:document>", paragraph("", HARBOUR));
    let core =
        "<p><dc:title>Tides</dc:title><dc:creator>w17</dc:creator><t:created>2024-03-01T10:00:00Z</t:created></p>";
    let file = zip(&[("word/document.xml", document.as_bytes()), ("docProps/core.xml", core.as_bytes())]);
    let properties = extract("a.docx", file).properties.unwrap();
    assert_eq!((properties.title.as_str(), properties.author.as_str()), ("Tides", "w17"));
    assert_eq!(properties.create_time.unwrap().seconds, 1_709_287_200);
}

#[test]
fn odt_gives_notes_and_frames_after_the_body() {
    let body = r#"<text:tracked-changes><text:deletion><text:p>Gone.</text:p></text:deletion></text:tracked-changes>
        <text:h>Ports</text:h><text:p>One<text:note><text:note-citation>1</text:note-citation><text:note-body>
        <text:p>A note.</text:p></text:note-body></text:note><text:s/>sentence<draw:frame><svg:desc>Alt</svg:desc>
        <draw:text-box><text:p>A box.</text:p></draw:text-box></draw:frame>.<office:annotation>Why?</office:annotation></text:p>"#;
    let read = extract("a.odt", odt("", body));
    assert_eq!(read.text, "Ports\n\nOne sentence.\n\nA box.\n\nA note.");
    assert_eq!(labelled(&read, RegionKind::Heading), ["Ports"]);
}

#[test]
fn rtf_follows_code_pages_and_unicode_escapes() {
    let rtf = concat!(
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Mincho;}}",
        r"{\info{\author w17}}caf\'e9 {\f1\'ef\'ee\'f0\'f2} {\f2\'8d\'60} \u8364? \u-10179?\u-8704? \{x\}",
        r"{\deleted gone}{\*\unknown no}{\field{\*\fldinst HYPERLINK x}{\fldrslt  link}}{\footnote A note.}\par End}",
    );
    let read = extract("a.rtf", rtf);
    assert_eq!(read.text, "café порт 港 € 😀 {x} link\n\nEnd\n\nA note.");
    assert_eq!(read.properties.unwrap().author, "w17");
}

#[test]
fn slides_come_in_the_order_shown_each_as_a_page() {
    let shape = |text| format!("<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>");
    let read = extract("a.pptx", pptx(&[&shape("First"), &shape("Second")]));
    let pages: Vec<_> = read.pages.iter().map(|page| slice(&read.text, Some(*page))).collect();
    assert_eq!(pages, ["First\n\n", "Second"]);
}

#[needs(soffice)]
#[test]
fn one_essay_saved_in_six_formats_gives_one_result() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(6));
    let (first, second) = (prose.paragraph(30), prose.paragraph(8));
    scratch.write("archive/1/first.txt", &first);
    scratch.write("archive/2/second.txt", &second);
    scratch.ok(&["ingest", "archive"]);
    let cover = r"Ports and Their Trade\par Student ID: 4417\par Module: GEO 201\par 1 March 2024\par\page";
    let references = r"References\par Author, A. (2019). Tides of the north. Leeds: Quay Press.\par";
    let own: Vec<_> = (0..3).map(|_| prose.paragraph(25)).collect();
    let body = format!(
        r"{}{{\super\chftn{{\footnote {GLACIER}}}}}\par {first}\par {}\par {second}\par {}\par",
        own[0], own[1], own[2]
    );
    let furniture = r"{\header Ports and their trade\par}{\footer\qc\chpgn\par}";
    scratch.write("essay.rtf", format!(r"{{\rtf1{furniture}\sa200 {cover} {body} {references}}}"));
    let check = |format| -> Report {
        let profile = format!("-env:UserInstallation=file://{}", scratch.path("profile").display());
        let arguments = [&profile, "--headless", "--convert-to", format, "--outdir", "saved", "essay.rtf"];
        assert!(Command::new("soffice").args(arguments).current_dir(scratch.root()).output().unwrap().status.success());
        scratch.check(&[&format!("saved/essay.{format}")])
    };
    let reports = ["docx", "doc", "odt", "rtf", "html", "pdf"].map(|format| (format, check(format)));
    for (format, report) in &reports {
        println!("{format}: similarity {:.4}", report.similarity);
        let paths: Vec<_> = report.sources.iter().map(|source| &source.document.as_ref().unwrap().path).collect();
        assert_eq!(paths, ["1/first.txt", "2/second.txt"], "{format}");
        assert!((report.similarity - reports[0].1.similarity).abs() < 0.005, "{format}");
        assert!(report.complete && report.flags.is_empty(), "{format}: {:?}", report.flags);
    }
}
