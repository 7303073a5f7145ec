//! The submission's own DOCX or PDF, with marks added.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::process::Command;

use corpusd::api;
use regex::Regex;

use super::browser::Browser;
use super::{Firm, docx_parts, job};
use crate::support::{Output, Scratch, docx, zip};

const WORD: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main""#;
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// One copied paragraph across runs, a tab and a tracked change, and one in a footnote; a table, and an earlier comment.
fn delivery(firm: &Firm) -> Vec<u8> {
    let own = Vec::from_iter(firm.essay.split("\n\n"));
    let (start, rest) = firm.orders[0][1].split_at(25 + firm.orders[0][1][25..].find(' ').unwrap());
    let (middle, end) = rest.split_once(". ").unwrap();
    let run = |text: &str| {
        format!(r#"<w:r><w:rPr><w:b/><w:u w:val="single"/></w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
    };
    let body = [
        format!(
            r#"<w:p><w:commentRangeStart w:id="4"/>{}<w:commentRangeEnd w:id="4"/><w:r><w:commentReference w:id="4"/></w:r></w:p>"#,
            run(own[0])
        ),
        format!(
            r#"<w:p>{}<w:del w:id="9" w:author="w"><w:r><w:delText xml:space="preserve"> gone</w:delText></w:r></w:del>"#,
            run(&format!("R&amp;D matters. {}", &start[..8])) + &run(&start[8..])
        ),
        format!(
            r#"<w:ins w:id="10" w:author="w"><w:r><w:t xml:space="preserve">{middle}.</w:t><w:tab/><w:t>{end}</w:t></w:r></w:ins></w:p>"#
        ),
        format!(
            r#"<w:tbl><w:tr><w:tc><w:p>{}<w:r><w:footnoteReference w:id="2"/></w:r></w:p></w:tc></w:tr></w:tbl><w:p/>"#,
            run(own[2])
        ),
    ];
    let link =
        |kind: &str, part: &str| format!(r#"<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{part}"/>"#);
    let links = |all: String| {
        format!(
            r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{all}</Relationships>"#
        )
    };
    let kinds = [("document", "document.main"), ("footnotes", "footnotes"), ("comments", "comments")].map(|(part, kind)| {
        format!(r#"<Override PartName="/word/{part}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>"#)
    });
    let rels = r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#;
    let parts = [
        (
            "[Content_Types].xml",
            format!(
                r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">{rels}{}</Types>"#,
                kinds.concat()
            ),
        ),
        ("_rels/.rels", links(link("officeDocument", "word/document.xml"))),
        ("word/_rels/document.xml.rels", links(link("footnotes", "footnotes.xml") + &link("comments", "comments.xml"))),
        ("word/document.xml", format!("<w:document {WORD}><w:body>{}</w:body></w:document>", body.concat())),
        (
            "word/footnotes.xml",
            format!(
                r#"<w:footnotes {WORD}><w:footnote w:id="2"><w:p>{}</w:p></w:footnote></w:footnotes>"#,
                run(&format!("Compare this. {}", firm.orders[1][1]))
            ),
        ),
        (
            "word/comments.xml",
            format!(
                r#"<w:comments {WORD}><w:comment w:id="4" w:author="w"><w:p>{}</w:p></w:comment></w:comments>"#,
                run("Earlier")
            ),
        ),
        ("customXml/chart.xml", "<chart/>".to_owned()),
    ];
    zip(&parts.each_ref().map(|(name, xml)| (*name, xml.as_bytes())))
}

fn parts(file: &[u8]) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let read = |index| {
        let (mut member, mut xml) = (archive.by_index(index).unwrap(), String::new());
        member.read_to_string(&mut xml).unwrap();
        (String::from_utf8_lossy(member.name_raw()).into_owned(), xml)
    };
    (0..zip::ZipArchive::new(Cursor::new(file)).unwrap().len()).map(read).collect()
}

fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

fn highlighted(xml: &str) -> String {
    let run = Regex::new("<w:highlight .*?<w:t [^>]*>([^<]*)<").unwrap();
    letters(&String::from_iter(run.captures_iter(xml).map(|found| found[1].to_owned())))
}

fn run(scratch: &Scratch, program: &str, arguments: &[&str]) -> String {
    Output::of(Command::new(program).args(arguments).current_dir(scratch.root())).exits(0).stdout
}

#[test]
fn a_docx_gains_highlights_and_comments_and_keeps_all_else() {
    let firm = Firm::new();
    firm.scratch.write("essay.docx", delivery(&firm));
    firm.scratch.ok(&["check", "essay.docx", "--docx", "marked.docx"]);
    let file = std::fs::read(firm.scratch.path("marked.docx")).unwrap();
    let (before, after) = (parts(&delivery(&firm)), parts(&file));
    let changed = Vec::from_iter(after.keys().filter(|name| before.get(*name) != after.get(*name)));
    assert_eq!(changed, ["word/comments.xml", "word/document.xml", "word/footnotes.xml"]);
    assert_eq!(highlighted(&after["word/document.xml"]), letters(&firm.orders[0][1]));
    assert_eq!(highlighted(&after["word/footnotes.xml"]), letters(&firm.orders[1][1]));
    let all = docx_parts(&file);
    for kept in ["<w:tbl>", " gone</w:delText>", "<w:ins ", "<w:tab/>", ">Earlier<", r#"<w:b/><w:highlight w:val="#] {
        assert!(all.contains(kept), "{kept}");
    }
    assert_eq!(
        ["<w:comment ", "<w:commentRangeStart ", "<w:commentReference "].map(|tag| all.matches(tag).count()),
        [4; 3]
    );
    let [old, new] = ["essay.docx", "marked.docx"].map(|name| firm.scratch.ok(&["extract", name]).stdout);
    assert_eq!(old, new);
}

#[test]
fn the_writer_gets_advice_and_notes_in_their_own_file_until_it_is_erased() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let members = zip(&[("logo.bin", &[0, 1, 2, 0]), ("essay.docx", &delivery(&firm))]);
    let download = |author| {
        let path = browser.check(&[("name", "batch.zip"), ("order", "5150"), ("author", author)], &members);
        let passage = job(&daemon, &path).result.unwrap().members[1].passages().next().unwrap().id.to_string();
        browser
            .post(&format!("{path}/note?member=1"), &[("passage", &passage), ("note", "Start with this one.")])
            .is(200);
        let notes = [("verdict", "2"), ("note", "Third time."), ("writer_note", "Please mend by Friday.")];
        browser.post(&format!("{path}/verdict?member=1"), &notes).is(303);
        format!("{path}/file?format=docx&for=writer&member=1")
    };
    let (own, another) = (download("writer-6620"), download("writer-1"));
    let file = |address: &str| docx_parts(&browser.get(address).is(200).body);
    for wanted in ["<chart/>", "Write it afresh", "Start with this one.", "Please mend by Friday."] {
        assert!(file(&another).contains(wanted), "{wanted}");
    }
    assert!(!["Third time", "order-", "writer-6620"].iter().any(|secret| file(&another).contains(secret)));
    assert!(file(&own).contains("your earlier order order-9953") && !file(&own).contains("millpond"));

    daemon.delete(api::delete_documents_request::Target::OrderId("5150".into()));
    assert!(!["<chart/>", "Start with", "Friday", &firm.essay[..30]].iter().any(|gone| file(&own).contains(gone)));
}

#[test]
fn a_file_that_cannot_be_marked_is_rebuilt_and_says_so() {
    let firm = Firm::new();
    let mut all = parts(&docx(&firm.essay));
    let main = all["word/document.xml"]
        .replace("xmlns:w=", "xmlns=")
        .replace("<w:", "<")
        .replace("</w:", "</")
        .replace(" w:", " ");
    all.insert("word/document.xml".into(), main);
    firm.scratch.write("odd.docx", zip(&Vec::from_iter(all.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())))));
    assert!(firm.scratch.ok(&["check", "odd.docx", "--docx", "out.docx"]).stderr.contains("could not be marked"));
    assert!(docx_parts(&std::fs::read(firm.scratch.path("out.docx")).unwrap()).contains("rebuilt from the text"));
}

#[needs(soffice, pdftotext)]
#[test]
fn a_pdf_gets_highlights_on_the_copied_words_and_a_summary_page() {
    let firm = Firm::new();
    let scratch = &firm.scratch;
    scratch.write("essay.docx", delivery(&firm));
    let profile = format!("-env:UserInstallation=file://{}", scratch.path("profile").display());
    run(scratch, "soffice", &[&profile, "--headless", "--convert-to", "pdf", "essay.docx"]);
    let words = Regex::new(r#"xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<"#).unwrap();
    for name in ["essay.pdf", "essay.docx", "essay.txt"] {
        assert!(!scratch.ok(&["check", name, "--pdf", "marked.pdf"]).stderr.contains("could not"));
        let pages = run(scratch, "pdftotext", &["-bbox", "marked.pdf", "-"]);
        let [_, page, summary] = Vec::from_iter(pages.split("<page "))[..] else { panic!("{pages}") };
        assert!(summary.contains("Similarity"));
        let height: f64 = page.split('"').nth(3).unwrap().parse().unwrap();
        let file = String::from_utf8_lossy(&std::fs::read(scratch.path("marked.pdf")).unwrap()).into_owned();
        let lists = file.split("/QuadPoints").skip(1).map(|rest| rest.split(['[', ']']).nth(1).unwrap());
        let corners =
            Vec::from_iter(lists.flat_map(str::split_whitespace).map(|number| number.parse::<f64>().unwrap()));
        let is_marked = |word: &regex::Captures| {
            let middle = |a: usize, b: usize| word[a].parse::<f64>().unwrap().midpoint(word[b].parse().unwrap());
            let (x, y) = (middle(1, 3), height - middle(2, 4));
            corners.chunks(8).any(|line| (line[0]..line[2]).contains(&x) && (line[5]..line[1]).contains(&y))
        };
        let marked = String::from_iter(words.captures_iter(page).filter(is_marked).map(|word| word[5].to_owned()));
        let copied = firm.orders.each_ref().map(|order| letters(&order[1])).concat();
        // LibreOffice shows the tracked deletion inside the passage.
        assert_eq!(letters(&marked).replace("gone", ""), copied, "{name}");
    }
}
