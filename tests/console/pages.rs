//! What a reviewer does in the console, and what the order system then sees over gRPC.

use corpusd::api;

use super::browser::{Browser, encode};
use super::{Firm, MARKUP, job};
use crate::support::{Prose, Scratch, call, until, zip};

#[test]
fn pasted_text_gets_a_stored_report_that_outlives_the_daemon() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let sent = Browser::new(&daemon).post("/checks/text", &[("text", &firm.essay), ("order", "5150")]).is(303);
    let path = sent.header("location");
    Browser::new(&daemon).finished(path);
    assert_eq!(daemon.status().documents, 3);
    daemon.stop();

    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let words = job(&daemon, path).result.unwrap().report.unwrap().words.unwrap();
    let page = browser.get(path).is(200);
    page.shows(".meaning", &format!("{} of the {} words checked match 2 sources", words.matched, words.counted));
    page.shows(".sources summary", "Also in 1 document");
    browser.get("/reports?q=5150").shows("td", "Pasted text");
    browser.get("/reports?q=5151").shows(".empty", "No report fits");
    browser.get("/queue").shows("td", "Order 5150");
}

#[test]
fn the_order_system_reads_the_verdict_and_the_dismissed_passages() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    let report = job(&daemon, &path).result.unwrap().report.unwrap();
    let source = report.sources.iter().find(|s| s.document.as_ref().unwrap().path.contains("millpond")).unwrap();
    let id = source.passages[0].id;

    browser.post(&format!("{path}/dismissed"), &[("dismiss", &id.to_string())]).is(200);
    browser
        .post(&format!("{path}/verdict"), &[("verdict", "2"), ("note", "Cite it.\r\nSoon."), ("reviewer", "desk 4")])
        .is(303);
    let review = job(&daemon, &path).job.unwrap().reviews.remove(0);
    assert_eq!(
        (review.verdict(), &*review.note, &*review.reviewer),
        (api::Verdict::Revise, "Cite it.\nSoon.", "desk 4")
    );
    assert_eq!(review.dismissed_passage_ids, [id]);
    let words = report.words.unwrap();
    assert_eq!(review.similarity, f64::from(words.matched - source.matched_words) / f64::from(words.counted));
    browser.get(&path).shows(".passage[data-dismissed]", "millpond");
    browser.get("/reports?q=Cite").shows("td", "Needs revision");

    browser.post(&format!("{path}/dismissed"), &[("restore", &id.to_string())]).is(200);
    let review = job(&daemon, &path).job.unwrap().reviews.remove(0);
    assert_eq!((review.verdict(), review.similarity), (api::Verdict::Revise, report.similarity));
    for (action, field, value) in
        [("dismissed", "dismiss", "999"), ("dismissed", "dismiss", "x"), ("verdict", "verdict", "9")]
    {
        browser.post(&format!("{path}/{action}"), &[(field, value)]).is(400);
    }
}

#[test]
fn a_zip_lists_its_members_and_each_has_its_own_review() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let own = Prose::new(5).text(200);
    let members = zip(&[("a.txt", own.as_bytes()), ("b.txt", firm.essay.as_bytes()), ("c.pdf", b"%PDF-1.7 cut")]);
    let path = browser.check(&[("name", "batch.zip")], &members);
    let rows = browser.get(&path).all("tbody tr");
    assert!(rows[0].contains("No matches") && rows[2].contains("Not checked") && !rows[2].contains("0%"), "{rows:?}");

    browser.post(&format!("{path}/verdict?member=1"), &[("verdict", "3")]).is(303);
    browser.get(&format!("{path}?member=1")).shows(".review", "Rejected");
    assert!(browser.get(&format!("{path}?member=0")).all(".review").is_empty());
    browser.get(&format!("{path}?member=3")).is(400);
    let sheet = browser.get(&format!("{path}/file?format=csv")).is(200).text();
    assert_eq!(sheet.lines().map(|row| row.contains("Rejected")).collect::<Vec<_>>(), [false, false, true, false]);
}

#[test]
fn an_unreadable_upload_never_looks_clean() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let page = browser.get(&browser.check(&[("name", "cut.pdf")], b"%PDF-1.7 cut"));
    page.shows("main", "Not checked");
    assert!(!page.all("main")[0].contains("0%"));
    browser.get("/reports?show=all").shows("td .bad", "Not");
    browser.post("/checks/text", &[("text", "Too few.")]).is(400).shows("[data-error]", "word");
    browser.post("/checks/text", &[("text", " ")]).is(400).shows("[data-error]", "nothing to check");
}

#[test]
fn checking_again_takes_in_new_documents() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let text = Prose::new(9).text(200);
    let path = browser.check(&[("name", "essay.txt")], text.as_bytes());
    browser.get(&path).shows(".meaning", "No reused text");
    daemon.add("later", &text);
    let again = browser.finished(browser.post(&format!("{path}/recheck"), &[]).is(303).header("location"));
    again.shows(".rechecked", "1 new source");
    again.shows(".score", "100%");
}

#[test]
fn the_archive_can_be_searched_and_read() {
    let firm = Firm::new();
    firm.scratch.write("archive/order-1/cut.pdf", "%PDF-1.7 cut");
    firm.scratch.run(&["ingest", "archive"]).exits(1);
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    assert_eq!(browser.get("/archive").all(".list li").len(), 3);

    let word = firm.orders[1][0].split(' ').nth(1).unwrap();
    let found = browser.get(&format!("/archive?q={word}")).is(200);
    found.shows(".list a", "order-9953/millpond.txt");
    found.shows(".snippet mark", word);
    assert_eq!(browser.get(&found.link(".list a.name")).all(".text p"), firm.orders[1]);

    assert_eq!(browser.get("/archive/duplicates").all(".clusters a.name").len(), 2);
    browser.get("/archive/failed").shows("td", "order-1/cut.pdf");
    browser.get("/archive/document?id=none").is(404);
}

#[test]
fn a_missing_match_is_explained() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let unrelated = Prose::new(2).sentence();
    let cases = [
        (&firm.orders[1][0], "order-9953/millpond.txt", "it counts"),
        (&unrelated, "order-9953/millpond.txt", "share too little"),
        (&unrelated, "order-0/none.txt", "not in the archive"),
    ];
    for (text, document, answer) in cases {
        Browser::new(&daemon)
            .post("/why", &[("text", text), ("document", document)])
            .is(200)
            .shows("#answer h2", answer);
    }
}

#[test]
fn the_button_rebuilds_the_index() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let before = daemon.status().index.unwrap();
    assert_eq!(browser.get("/index").all("#schema"), [before.schema_version.to_string()]);
    let followed = browser.post("/index/rebuild", &[]).is(303);
    until("the next generation", || browser.get("/index").all("#generation") == [(before.generation + 1).to_string()]);
    until("its end", || browser.get(followed.header("location")).all("#ending").concat().contains("is done"));
}

#[test]
fn markup_stays_text_on_every_page() {
    let scratch = Scratch::new();
    let mut prose = Prose::new(4);
    let text = format!("{} </script></textarea>{MARKUP} {}", prose.paragraph(3), prose.paragraph(3));
    for name in ["a.txt", "b.txt"] {
        scratch.write(format!("archive/{MARKUP}/{MARKUP}{name}"), &text);
    }
    scratch.write(format!("archive/{MARKUP}.pdf"), "%PDF-1.7 cut");
    scratch.run(&["ingest", "archive", "--author", MARKUP, "--label", MARKUP]).exits(1);
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let name = format!("{MARKUP}\r\n.txt");
    let path = browser.check(&[("name", &name), ("order", MARKUP), ("author", MARKUP)], text.as_bytes());
    let note = format!("</textarea>{MARKUP}");
    browser.post(&format!("{path}/verdict"), &[("verdict", "1"), ("note", &note), ("reviewer", MARKUP)]).is(303);
    let id = call(daemon.corpus().list_documents(api::ListDocumentsRequest::default())).documents.remove(0).id;

    let query = encode(&[("q", MARKUP)]);
    let pages = [
        "/",
        &path,
        &format!("{path}/file?format=html"),
        &format!("/reports?{query}"),
        "/queue",
        &format!("/archive?{query}"),
        &format!("/archive/document?{}", encode(&[("id", &id)])),
        "/archive/duplicates",
        "/archive/failed",
        "/history",
        &format!("/archive/order?{}", encode(&[("id", MARKUP)])),
        &format!("/archive/writer?{}", encode(&[("id", MARKUP)])),
        &format!("/archive/compare?left={id}&right={id}"),
    ]
    .map(|path| browser.get(path));
    for page in pages.iter().chain([&browser.post("/why", &[("text", &text), ("document", MARKUP)])]) {
        page.shows("main", "<img src=x onerror=alert(1)>");
        assert!(page.all("[onerror], main script").is_empty());
    }
    let disposition = pages[2].header("content-disposition");
    assert_eq!(disposition, "attachment; filename=\"img-src-x-onerror-alert-1-script-alert-2-script-amp-report.html\"");
}
