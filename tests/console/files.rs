//! The HTML, DOCX and CSV files, from the command line and from the RPC.

use std::process::Command;

use corpusd::api;

use super::browser::{Browser, texts};
use super::{Firm, MARKUP, docx_parts, sheet};
use crate::support::{Prose, Scratch, drain, slice};

#[test]
fn the_page_highlights_exactly_the_passages_and_needs_nothing_else() {
    let firm = Firm::new();
    firm.scratch.write("essay.txt", format!("😀 Ünïcödé ﬁrst.\r\n\r\n{}", firm.essay));
    let report = firm.scratch.check(&["essay.txt", "--include-text", "--html", "report.html"]);
    let page = firm.scratch.read("report.html");

    let mut spans: Vec<_> = report.sources.iter().flat_map(|s| &s.passages).map(|p| p.submission.unwrap()).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup();
    let passages: Vec<_> = spans.into_iter().map(|span| slice(&report.text, Some(span))).collect();
    assert_eq!(passages.len(), 2);
    assert_eq!(texts(&page, ".text mark"), passages);
    assert_eq!(texts(&page, ".passage blockquote mark"), passages);
    assert_eq!(texts(&page, ".text p").len(), 6);
    assert!(texts(&page, ".passage .facts")[0].contains("Author writer-6620"));
    assert!(texts(&page, "[src], link:not([href^='data:']), [href^='http']").is_empty());
}

#[test]
fn disguises_are_shown_in_place() {
    let scratch = Scratch::new();
    let source = Prose::new(3).paragraph(8);
    scratch.write("source.txt", &source);
    scratch.write("essay.txt", source.replace('a', "\u{430}").replace("the", "t\u{200b}he") + " \u{202e}");
    scratch.ok(&["compare", "essay.txt", "source.txt", "--html", "report.html"]);
    let page = scratch.read("report.html");
    assert!(texts(&page, ".text .disguised b").contains(&"\u{430}".to_owned()));
    assert!(!texts(&page, ".text .invisible[data-name='U+200B']").is_empty());
    assert!(!page.contains('\u{202e}'));
    assert!(texts(&page, ".notice").concat().contains("Look-alike characters"));
}

#[test]
fn matches_that_are_set_aside_are_listed_with_their_reason() {
    let firm = Firm::new();
    firm.scratch.write("brief.txt", &firm.orders[1][1]);
    firm.scratch.ok(&["check", "essay.txt", "--template", "brief.txt", "--html", "report.html"]);
    assert!(texts(&firm.scratch.read("report.html"), ".set-aside summary")[0].contains("Template or brief"));
}

#[test]
fn every_output_leads_with_the_summary() {
    let firm = Firm::new();
    let whole = Prose::new(40).text(200);
    firm.scratch.write("archive/order-1/whole.txt", &whole);
    firm.scratch.ok(&["ingest", "archive"]);
    firm.scratch.write("essay.txt", &whole);
    let plain = firm.scratch.ok(&["check", "essay.txt", "--html", "r.html", "--docx", "r.docx"]).stdout;
    let word = docx_parts(&std::fs::read(firm.scratch.path("r.docx")).unwrap());
    for output in [plain, texts(&firm.scratch.read("r.html"), ".summary").concat(), word] {
        assert!(output.contains("It follows order order-1 from start to end."), "{output}");
    }
    assert_eq!(texts(&firm.scratch.read("r.html"), "label:has([data-credit]) .hint").len(), 4);
}

#[test]
fn a_lead_has_both_texts_in_every_output_and_is_not_in_the_score() {
    let scratch = Scratch::new();
    let essay = |number| format!("{}/tests/matching/quality/honest/{number}.txt", env!("CARGO_MANIFEST_DIR"));
    let compare = |pair: &[String; 2], flags: &[&str]| scratch.ok(&[&["compare", &pair[0], &pair[1]], flags].concat());
    // Which essays on one reading are leads for each other depends on the fitted model.
    let pairs = (1..=8).flat_map(|a| (1..=8).map(move |b| [essay(a), essay(b)]));
    let mut reports = pairs.map(|pair| (compare(&pair, &["--json"]).one::<api::Report>(), pair));
    let (report, pair) = reports.find(|(report, _)| !report.leads.is_empty() && report.similarity == 0.0).unwrap();
    let plain = compare(&pair, &["--html", "r.html", "--docx", "r.docx"]).stdout;
    assert!(plain.contains("Lead, not in the score") && plain.contains("SOURCE"), "{plain}");
    let word = docx_parts(&std::fs::read(scratch.path("r.docx")).unwrap());
    assert!(["Leads", "The submission says", "The source says"].iter().all(|part| word.contains(part)));
    let sentences = &report.leads[0].passages[0].sentences[0];
    let shown = texts(&scratch.read("r.html"), ".leads").concat();
    assert!(shown.contains(&sentences.submission_text) && shown.contains(&sentences.source_text));
}

#[test]
fn the_writers_copy_holds_nothing_of_other_customers() {
    let firm = Firm::new();
    // The source has a word that the essay changed, and a draft gives a set-aside match.
    let changed = firm.orders[1][1].split(' ').nth(21).unwrap();
    let essay = firm.essay.replace(changed, "otherwise");
    firm.scratch.write("drafts/5150/secretdraft.txt", essay.split("\n\n").next().unwrap());
    firm.scratch.ok(&["ingest", "drafts", "--role", "deliverable"]);
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt"), ("order", "5150")], essay.as_bytes());
    browser.post(&format!("{path}/verdict"), &[("verdict", "2"), ("note", "As in order-7731.")]).is(303);

    let mut secrets: Vec<String> =
        ["order-", "quayside", "millpond", "writer-6620", "secretdraft"].map(str::to_owned).into();
    let documents: Vec<api::Document> = firm.scratch.ok(&["list", "--json"]).lines();
    secrets.extend(documents.into_iter().flat_map(|d| [d.id, d.root, d.content_hash]).filter(|s| s.len() > 6));
    let words = firm.orders.iter().flatten().flat_map(|paragraph| paragraph.split([' ', '.']));
    secrets.extend(words.filter(|word| word.len() > 6 && !essay.contains(word)).map(str::to_owned));
    // "border-top" and the like stand in the styles.
    let leaks = |file: &str| secrets.iter().filter(|s| file.replace("border-", "").contains(*s)).collect::<Vec<_>>();

    for format in [api::ReportFormat::Html, api::ReportFormat::Docx, api::ReportFormat::Csv] {
        let render = |for_writer| {
            let id = path.trim_start_matches("/reports/").to_owned();
            let request = api::RenderReportRequest { id, format: format.into(), member: 0, for_writer };
            let bytes: Vec<u8> =
                drain(daemon.jobs().render_report(request)).unwrap().into_iter().flat_map(|p| p.chunk).collect();
            if format == api::ReportFormat::Docx { docx_parts(&bytes) } else { String::from_utf8(bytes).unwrap() }
        };
        assert!(!leaks(&render(false)).is_empty(), "{format:?}");
        assert_eq!(leaks(&render(true)), Vec::<&String>::new(), "{format:?}");
    }

    let writers = browser.get(&format!("{path}/file?format=html&for=writer")).is(200);
    assert_eq!(leaks(&writers.text()), Vec::<&String>::new());
    assert_eq!(writers.all(".meaning"), browser.get(&path).all(".meaning"));
    firm.scratch.ok(&["check", "essay.txt", "--html", "writer.html", "--csv", "writer.csv", "--for-writer"]);
    for file in ["writer.html", "writer.csv"].map(|name| firm.scratch.read(name).replace("border-", "")) {
        assert!(!["quayside", "millpond", "order-"].iter().any(|secret| file.contains(secret)));
    }
}

#[needs(soffice)]
#[test]
fn libreoffice_opens_the_docx_with_a_comment_for_each_passage() {
    let firm = Firm::new();
    let name = format!("{MARKUP}.txt");
    firm.scratch.write(&name, format!("{}\n\n{MARKUP} \u{1b}\u{b} \u{ffff}", firm.essay));
    firm.scratch.ok(&["check", &name, "--docx", "report.docx"]);
    let xml = docx_parts(&std::fs::read(firm.scratch.path("report.docx")).unwrap());
    assert_eq!(
        ["<w:comment ", "<w:commentRangeStart ", "<w:commentRangeEnd "].map(|tag| xml.matches(tag).count()),
        [2; 3]
    );
    let profile = format!("-env:UserInstallation=file://{}", firm.scratch.path("profile").display());
    let arguments = [&profile, "--headless", "--convert-to", "fodt", "report.docx"];
    assert!(
        Command::new("soffice").args(arguments).current_dir(firm.scratch.root()).output().unwrap().status.success()
    );
    let opened = firm.scratch.read("report.fodt");
    let comments: Vec<_> = opened
        .split("<office:annotation ")
        .skip(1)
        .map(|rest| rest.split("</office:annotation>").next().unwrap())
        .collect();
    assert_eq!(comments.len(), 2);
    assert!(comments[0].contains("quayside.txt") && comments[1].contains("order-9953/millpond.txt"), "{comments:?}");
    assert!(opened.contains("&lt;img src=x onerror=alert(1)&gt;"));
}

#[test]
fn a_batch_gives_one_page_and_a_sheet_that_runs_no_formula() {
    let firm = Firm::new();
    firm.scratch.write("=1+1.txt", Prose::new(8).text(200));
    firm.scratch.write("cut.pdf", "%PDF-1.7 cut");
    firm.scratch.run(&["check", "essay.txt", "=1+1.txt", "cut.pdf", "--csv", "all.csv", "--html", "all.html"]).exits(1);
    let rows = sheet(&firm.scratch.read("all.csv"));
    let column = |name: &str| rows.iter().map(|row| row[name].clone()).collect::<Vec<_>>();
    assert_eq!(column("name"), ["essay.txt", "'=1+1.txt", "cut.pdf"]);
    assert_eq!(column("outcome"), ["matches", "no matches", "not checked"]);
    assert_eq!(column("similarity")[1..], ["0.0000", ""]);
    assert_eq!(texts(&firm.scratch.read("all.html"), ".report .score strong")[1..], ["0%", "Not checked"]);
}
