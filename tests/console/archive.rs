//! The pages of orders, writers and failed files, and "Why not found?" from a report.

use super::Firm;
use super::browser::{Browser, encode};
use crate::support::{Prose, Scratch};

#[test]
fn search_finds_orders_writers_and_paths_and_a_hit_opens_marked() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let search = |query: &str| browser.get(&format!("/archive?{}", encode(&[("q", query)]))).is(200);
    search("order-9953").shows(".named a.name", "Order order-9953");
    search("writer-6620").shows(".named a.name", "Author writer-6620");
    search("order-9953\\Millpond.txt").shows(".named a.name", "order-9953/millpond.txt");

    let word = firm.orders[1][2].split(' ').filter(|word| !word.ends_with('.')).max_by_key(|word| word.len()).unwrap();
    let found = search(word);
    found.shows(".tally", "1 distinct text");
    let page = browser.get(&found.link(".list a.name"));
    page.shows(".text mark", word);
    assert_eq!(page.link(".actions a"), format!("/archive?q={word}"));

    let compared = browser.get(&browser.get("/archive/duplicates").link(".compare")).is(200);
    compared.shows(".tally", "the same words in the same order");
}

#[test]
fn a_role_is_corrected_on_its_orders_page() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt"), ("order", "order-9953")], firm.essay.as_bytes());
    assert!(!browser.get(&path).all(".notice").concat().contains("corpusd update"));
    let page = browser.get("/archive/order?id=order-9953").is(200);
    page.shows("td", "essay.txt");
    let saved =
        browser.post(&page.attribute("form.roles", "action"), &[(&page.attribute("select", "name"), "2")]).is(303);
    assert_eq!(browser.get(saved.header("location")).all("option[selected]"), ["Attached material"]);
}

#[test]
fn writers_are_ranked_and_plotted_by_month() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(31));
    let first = prose.text(200);
    scratch.write("archive/1/a.txt", &first);
    scratch.write("archive/2/b.txt", format!("{first}\n\n{}", prose.text(200)));
    scratch.write(
        "rows.csv",
        "path,author,date,role\n1/a.txt,w-1,2024-01-05,deliverable\n2/b.txt,w-2,2024-03-05,deliverable\n",
    );
    scratch.ok(&["ingest", "archive", "--manifest", "rows.csv"]);
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    browser.post("/archive/writers", &[]).is(303);
    let ranking = browser.finished("/archive/writers");
    assert_eq!(ranking.all("td a.name"), ["w-2", "w-1"]);
    let page = browser.get(&ranking.link("td a.name")).is(200);
    assert_eq!(page.all(".months tbody th"), ["2024-03"]);
    assert!(page.attribute("rect.colleagues", "width").parse::<f64>().unwrap() > 0.4);
}

#[test]
fn failed_files_are_read_again_and_explained_without_a_parsers_words() {
    let scratch = Scratch::new();
    scratch.write("archive/1/mended.txt", b"%PDF-1.7 cut");
    scratch.write("archive/1/gone.docx", b"PK\x03\x04 cut");
    scratch.run(&["ingest", "archive"]).exits(1);
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    assert!(!browser.get("/archive/failed").all("tbody").concat().contains("EOCD"));
    scratch.write("archive/1/mended.txt", Prose::new(1).text(100));
    std::fs::remove_file(scratch.path("archive/1/gone.docx")).unwrap();
    scratch.write("archive/1/gone.md", Prose::new(2).text(100));
    let page = browser.get(browser.post("/archive/failed", &[]).is(303).header("location"));
    page.shows(".retried", "2 files left this list, and 2 documents entered the archive");
    page.shows(".empty", "No failed files");
}

#[test]
fn why_not_found_judges_in_the_reports_context_and_offers_a_choice() {
    let firm = Firm::new();
    firm.scratch.write("archive/order-9953/notes.txt", Prose::new(3).text(100));
    firm.scratch.ok(&["ingest", "archive", "--role", "deliverable"]);
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let job = browser
        .check(&[("name", "essay.txt"), ("order", "order-9953")], firm.essay.as_bytes())
        .replace("/reports/", "");
    let asked = [("job", job.as_str()), ("text", &firm.orders[1][1]), ("document", "order-9953")];
    assert_eq!(browser.post("/why", &asked[..2]).is(200).all("textarea"), [firm.orders[1][1].as_str()]);

    let choice = browser.post("/why", &asked).is(200);
    assert_eq!(choice.all(".choose strong"), ["order-9953/millpond.txt", "order-9953/notes.txt"]);
    let chosen = choice.attribute("[name=chosen]", "value");
    browser.post("/why", &[&asked[..], &[("chosen", &chosen)]].concat()).shows("#answer h2", "set aside");
}
