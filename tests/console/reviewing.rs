//! Dismissals, verdicts and second checks: every output agrees, and no reviewer's work is lost.

use corpusd::api;

use super::browser::{Browser, texts};
use super::{Firm, docx_parts, job, sheet};
use crate::support::{Daemon, Prose, Scratch, call, zip};

fn passage_from(daemon: &Daemon, path: &str, name: &str) -> String {
    let report = job(daemon, path).result.unwrap().report.unwrap();
    let source = report.sources.iter().find(|source| source.document.as_ref().unwrap().path.contains(name)).unwrap();
    source.passages[0].id.to_string()
}

#[test]
fn one_dismissal_clears_every_holder_and_every_output_leads_with_the_same_figures() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt"), ("order", "5150")], firm.essay.as_bytes());
    let (before, id) = (browser.get(&path).all(".meaning"), passage_from(&daemon, &path, "7731"));
    browser.post(&format!("{path}/dismissed"), &[("dismiss", &id)]).is(200);

    let page = browser.get(&path);
    let (score, meaning) = (page.all(".score strong").remove(0), page.all(".meaning").remove(0));
    assert!(meaning.ends_with("match 1 source."), "{meaning}");
    page.shows(".changed:not([hidden])", "Without 1 dismissed passage");
    browser.get("/reports").shows(".gauge", &score);
    for reader in ["", "writer"] {
        let file = |format: &str| browser.get(&format!("{path}/file?format={format}&for={reader}")).is(200);
        assert_eq!(file("html").all(".score strong, .meaning"), [score.as_str(), &meaning]);
        let word = docx_parts(&file("docx").body);
        for wanted in [&format!(">{score}.<"), &meaning, "Without 1 dismissed passage", "Order 5150", "<w:pStyle"] {
            assert!(word.contains(wanted), "{wanted}");
        }
        assert_eq!((word.contains("Writer’s copy"), word.contains("1900-")), (reader == "writer", false));
        let row = sheet(&file("csv").text()).remove(0);
        assert_eq!((&*row["sources"], &row["similarity"]), ("1", &row["reviewed_similarity"]));
        assert!(meaning.starts_with(&row["matched_words"]) && row["flags"].contains("1 dismissed passage"), "{row:?}");
    }
    browser.get("/history").shows("td", "Downloaded a report: DOCX, the writer's copy");

    browser.post(&format!("{path}/dismissed"), &[("restore", &id)]).is(200);
    assert_eq!(browser.get(&path).all(".meaning"), before);
}

#[test]
fn a_draft_and_its_final_are_one_source_in_every_output() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(12));
    let [cut, kept, added] = [(); 3].map(|()| prose.paragraph(4));
    scratch.write("archive/77/draft.txt", format!("{cut}\n\n{kept}"));
    scratch.write("archive/77/final.txt", format!("{kept}\n\n{added}"));
    scratch.write("essay.txt", [cut, prose.paragraph(4), kept, prose.paragraph(4), added].join("\n\n"));
    scratch.ok(&["ingest", "archive"]);
    let report = scratch.check(&["essay.txt"]);
    assert_eq!(report.sources.len(), 2);
    let plain = scratch.ok(&["check", "essay.txt"]).stdout;
    assert!(plain.contains("from 1 source") && plain.contains("2 versions of this order"), "{plain}");
    for reader in [&[][..], &["--for-writer"]] {
        scratch
            .ok(&[&["check", "essay.txt", "--html", "r.html", "--docx", "r.docx", "--csv", "r.csv"], reader].concat());
        let page = scratch.read("r.html");
        assert_eq!(texts(&page, ".sources [data-share]"), texts(&page, ".score strong"));
        assert!(docx_parts(&std::fs::read(scratch.path("r.docx")).unwrap()).contains("match 1 source."));
        let row = sheet(&scratch.read("r.csv")).remove(0);
        assert_eq!((&*row["sources"], &row["top_source_share"]), ("1", &row["similarity"]));
        assert!(!page.contains("withheld") && !row["top_source_order"].contains("withheld"));
    }
}

#[test]
fn the_second_reviewer_is_told_of_the_first_and_nothing_is_lost() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    let save = |seen, verdict, note, reviewer| {
        browser.post(
            &format!("{path}/verdict"),
            &[("seen", seen), ("verdict", verdict), ("note", note), ("reviewer", reviewer)],
        )
    };
    let dismiss =
        |name| browser.post(&format!("{path}/dismissed"), &[("dismiss", &passage_from(&daemon, &path, name))]).is(200);
    let standing = || job(&daemon, &path).job.unwrap().reviews.remove(0);
    dismiss("millpond");
    save("0", "3", "Copied.", "desk 1").is(303);

    let refused = save("0", "0", "Ask the customer.", "desk 2").is(409);
    refused.shows("[data-error]", "desk 1 (signed in as");
    assert_eq!(refused.all("[name=note], label:has([checked])"), ["Rejected", "Ask the customer."]);
    assert_eq!(standing().note, "Copied.");
    save("2", "3", "Ask the customer.", "desk 2").is(303);

    let signed = standing();
    dismiss("7731");
    assert_eq!((standing().verdict_time, standing().reviewer), (signed.verdict_time, signed.reviewer));
    assert_eq!(standing().dismissed_passage_ids.len(), 2);
    let page = browser.get(&path);
    page.shows(".history li", "Copied.");
    page.shows(".review .facts", "desk 1 (signed in as");
    page.shows(".review .facts", "Also by desk 2");
    page.shows(".review .facts", "Given when the score was");

    save(&standing().revision.to_string(), "1", "Ask the customer.", "desk 3").is(303);
    let page = browser.get(&path);
    page.shows(".review .facts", "desk 3");
    page.shows(".review .internal", "Internal note by desk 2");
}

#[test]
fn a_verdict_is_not_stored_against_a_score_that_its_reviewer_never_saw() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    let save = |score: &str| browser.post(&format!("{path}/verdict"), &[("verdict", "3"), ("score", score)]);
    let seen = browser.get(&path).attribute("[name=score]", "value");
    browser.post(&format!("{path}/dismissed"), &[("dismiss", &passage_from(&daemon, &path, "millpond"))]).is(200);
    let refused = save(&seen).is(409);
    refused.shows("[data-error]", "dismissals have changed the score");
    save(&refused.attribute("[name=score]", "value")).is(303);
}

#[test]
fn a_second_check_keeps_the_dismissals_and_marks_what_is_new() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    browser.post(&format!("{path}/dismissed"), &[("dismiss", &passage_from(&daemon, &path, "7731"))]).is(200);
    browser.post(&format!("{path}/verdict"), &[("verdict", "1")]).is(303);
    daemon.add("later", firm.essay.split("\n\n").next().unwrap());
    let again = browser.finished(browser.post(&format!("{path}/recheck"), &[]).is(303).header("location"));
    again
        .shows(".rechecked", "1 new source, 1 new passage. Its dismissals were carried over. Its verdict was Accepted");
    again.shows(".passage[data-dismissed]", "quayside");
    assert_eq!(again.all(".sources li:has(.new) button.name"), ["later"]);
    let third = browser.post(&again.attribute("form:has(#recheck)", "action"), &[]).is(303);
    browser.finished(third.header("location")).shows(".rounds li", "Accepted");
    assert_eq!(browser.get("/reports").all("td a.name").len(), 1);
}

#[test]
fn the_work_list_has_a_row_for_each_document_and_a_verdict_leads_on() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let own = Prose::new(5).text(200);
    let hidden =
        format!("<html><p>{} <span hidden>{}</span></p></html>", Prose::new(6).text(100), Prose::new(7).text(50));
    let members =
        [("own.txt", own.as_bytes()), ("copy.txt", firm.essay.as_bytes()), ("padded.html", hidden.as_bytes())];
    let path = browser.check(&[("name", "batch.zip"), ("author", "w-1")], &zip(&members));
    let names = |query: &str| {
        let names = browser.get(&format!("/reports?{query}")).is(200).all("td a.name");
        Vec::from_iter(names.iter().map(|name| name.trim_start_matches("batch.zip/").to_owned()))
    };
    assert_eq!(browser.get("/reports").all("tr:has(.good) a.name"), ["batch.zip/own.txt"]);
    assert_eq!(names("sort=highest")[0], "copy.txt");
    assert_eq!(names("warned=on"), ["padded.html"]);
    assert_eq!(names("outcome=matches&author=w-1"), ["copy.txt"]);
    assert_eq!(names("q=COPY"), ["copy.txt"]);

    let accept = [("verdict", "1"), ("then", "next"), ("list", "sort=lowest")];
    let next = browser.post(&format!("{path}/verdict?member=0"), &accept).is(303);
    browser.get(next.header("location")).shows("h1", "padded.html");
    assert_eq!(names(""), ["copy.txt", "padded.html"]);
    assert_eq!(names("show=accepted"), ["own.txt"]);
    browser
        .get(&path.replace("/reports/", "/batch?jobs="))
        .shows(".tally", "3 documents: 1 with matches, 1 with a warning or a lead only");
}

#[test]
fn a_signed_link_opens_a_page_whose_style_and_script_may_run() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let id = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes()).replace("/reports/", "");
    let link = call(daemon.jobs().create_report_link(api::CreateReportLinkRequest { id, ..Default::default() })).path;
    let page = browser.get(&link).is(200);
    let own_policy = page.header("content-security-policy").strip_suffix("; frame-ancestors 'none'").unwrap();
    assert!(own_policy.contains("script-src 'sha256-") && page.text().contains(own_policy));
    assert_eq!(page.header("referrer-policy"), "no-referrer");
    browser.get(&format!("{link}x")).is(403).shows("h1", "This link does not work");
}

#[test]
fn a_report_can_be_reviewed_after_its_source_is_deleted() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    let (meaning, id) = (browser.get(&path).all(".meaning"), passage_from(&daemon, &path, "millpond"));
    firm.scratch.ok(&["delete", "--order", "order-9953"]);
    let page = browser.get(&path).is(200);
    page.shows(".passage h3 a:not([data-document])", "A deleted document");
    assert_eq!(page.all(".meaning"), meaning);
    browser.post(&format!("{path}/dismissed"), &[("dismiss", &id)]).is(200);
    assert!(!docx_parts(&browser.get(&format!("{path}/file?format=docx")).is(200).body).contains("millpond"));
}

#[test]
fn a_web_source_is_a_link_in_the_writers_copy_too() {
    let mut prose = Prose::new(21);
    let pages = [prose.text(200)];
    let site = crate::web::world::site(&pages);
    let world = crate::web::world::World::new(crate::web::world::engine(&site, &pages));
    let daemon = world.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt"), ("web", "on")], pages[0].as_bytes());
    for address in [path.clone(), format!("{path}/file?format=html&for=writer")] {
        let page = browser.get(&address).is(200);
        page.shows(".passage h3 a[href][rel~=noreferrer]", &site.url);
        page.shows(".passage .facts", "Web page, fetched");
    }
}
