//! The console finds what a person types, and its counts and answers are true.

use super::browser::{Browser, encode};
use super::{Firm, job};
use crate::support::{Prose, Scratch, zip};

#[test]
fn a_quoted_phrase_is_counted_and_marked_as_it_was_typed() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    for number in 0..50 {
        let phrase = if number % 2 == 0 { "online class" } else { "online classes" };
        scratch.write(
            format!("archive/{number}/a.txt"),
            format!("Online classes. {} An {phrase}. One {phrase}.", prose.text(90)),
        );
    }
    scratch.ok(&["ingest", "archive"]);
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let found = browser.get(&format!("/archive?{}", encode(&[("q", "\"online class\"")])));
    found.shows(".tally", "Found in 25 distinct texts");
    assert_eq!(found.all(".snippet mark"), ["online class"; 40]);
    assert_eq!(browser.get(&found.link(".list a.name")).all(".text mark"), ["online class"; 2]);
}

#[test]
fn names_are_found_in_any_spelling_and_failed_files_with_their_order() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(2));
    scratch.write("archive/AB-77/U\u{308}bung Émile.txt", prose.text(90));
    scratch.write("archive/7004/delivery.zip", zip(&[("essay.txt", prose.text(90).as_bytes())]));
    scratch.write("archive/7001/final.pdf", "%PDF-1.7 cut");
    scratch.write("archive/7002/final.pdf", "%PDF-1.7 cut");
    scratch.write("archive/7002/brief.txt", prose.text(90));
    scratch.run(&["ingest", "archive", "--author", "Carla Núñez"]).exits(1);
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let get = |path: &str, field, typed| browser.get(&format!("{path}?{}", encode(&[(field, typed)]))).is(200);
    for (typed, found) in [
        ("Carla", "Author Carla"),
        ("ab-77", "Order AB-77"),
        ("#7004", "Order 7004"),
        ("7004/delivery.zip", "essay.txt"),
        ("übung émile.txt", "Émile"),
    ] {
        get("/archive", "q", typed).shows(".named a", found);
    }
    let path = browser.check(&[("name", "Übung.txt"), ("order", "order ab-77")], prose.text(90).as_bytes());
    browser.post(&format!("{path}/verdict"), &[("note", "Later."), ("reviewer", "Émile")]).is(303);
    for (field, typed) in [("order", "#ab-77"), ("q", "Order ab-77"), ("q", "ubung")] {
        get("/reports", field, typed).shows("td", "Order AB-77");
    }
    get("/reports", "author", "nunez").shows(".candidates a", "Carla Núñez");
    assert_eq!(get("/history", "caller", "emile").all("td strong"), ["Wrote a note"]);
    assert_eq!(browser.get("/suggestions?kind=order&q=700").text(), r#"["7001","7002","7004"]"#);
    get("/archive/writer", "id", "carla nunez").shows("h1", "Carla Núñez");
    get("/archive/order", "id", "Order 7001").shows(".unreadable", "7001/final.pdf");
    get("/archive", "q", "7001").shows(".unreadable", "damaged or cut off; save");

    let sentence = prose.sentence();
    let why = |document: &str| browser.post("/why", &[("text", &sentence), ("document", document)]);
    why("7001").shows("#answer h2", "could not be read");
    why("7002").shows(".choose button", "brief.txt");
    why(&why("7002").attribute("[name=chosen]", "value")).shows("#answer", "7002/final.pdf could not be read");
}

#[test]
fn why_not_found_knows_of_dismissals_and_of_sources_that_came_later() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    let why = |text: &str, document| {
        browser.post("/why", &[("job", &path.replace("/reports/", "")), ("text", text), ("document", document)])
    };
    why(&firm.orders[1][1], "millpond.txt").shows("#answer h2", "and it counts");
    for passage in job(&daemon, &path).result.unwrap().report.unwrap().passages() {
        browser.post(&format!("{path}/dismissed"), &[("dismiss", &passage.id.to_string())]).is(200);
    }
    why(&firm.orders[1][1], "millpond.txt").shows("#answer h2", "was dismissed");
    let opening = firm.essay.split("\n\n").next().unwrap();
    daemon.add("later", opening);
    why(opening, "later").shows("#answer:has(#recheck) h2", "came after this check");
}

#[test]
fn tabs_count_the_rows_that_they_list_and_next_takes_the_next_row() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let (browser, mut prose) = (Browser::new(&daemon), Prose::new(4));
    let mut members = Vec::from_iter((0..204).map(|number| (format!("own-{number}.txt"), prose.sentence())));
    members.push(("copy.txt".to_owned(), firm.essay.clone()));
    let members = zip(&Vec::from_iter(members.iter().map(|(name, text)| (name.as_str(), text.as_bytes()))));
    let batch = browser.check(&[("name", "batch.zip")], &members);
    browser.post(&format!("{batch}/verdict?member=204"), &[("verdict", "3")]).is(303);
    browser.check(&[("name", "cut.zip")], &zip(&[("a.pdf", b"%PDF-1.7 cut"), ("b.pdf", b"%PDF-1.7 cut")]));
    for (query, rows) in
        [("", 204), ("show=all", 206), ("show=awaiting&outcome=matches", 0), ("q=own-203", 1), ("show=failed", 1)]
    {
        let page = browser.get(&format!("/reports?{query}"));
        assert_eq!(
            (page.all(".tabs [aria-current] .tag"), page.all("tbody tr").len()),
            (vec![rows.to_string()], rows),
            "{query}"
        );
    }
    browser.get("/reports?show=failed").shows(".reason", "damaged or cut off");
    browser.get("/history").shows("td", "Report 205: batch.zip/copy.txt");

    let singles = [(); 3].map(|()| browser.check(&[("name", "single.txt")], prose.text(90).as_bytes()));
    let next = |path: &str| {
        browser.get(&format!("{path}/next?list=show%3Dawaiting%26q%3Dsingle")).is(303).header("location").to_owned()
    };
    assert!(next(&singles[2]).starts_with(&singles[1]) && next(&singles[1]).starts_with(&singles[0]));
    assert!(next(&singles[0]).starts_with("/reports?"));
}

#[test]
fn near_duplicates_show_their_differences() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(5));
    let mut paragraphs = [(); 12].map(|()| prose.paragraph(4));
    scratch.write("archive/1/a.txt", format!("It was cheap. {}", paragraphs.join("\n\n")));
    paragraphs[3..9].rotate_left(1);
    scratch.write("archive/2/b.txt", format!("It was dear. {}", paragraphs.join("\n\n")));
    scratch.ok(&["ingest", "archive"]);
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let page = browser.get(&browser.get("/archive/duplicates").link(".compare"));
    let mut changed = page.all(".text :is(del, ins):not(.moved)");
    changed.sort();
    assert_eq!(changed, ["cheap.", "dear."]);
    assert_eq!(page.all(".text ins.moved"), [paragraphs[8].as_str()]);
}

#[test]
fn a_pasted_link_is_refused() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let paste = |text| Browser::new(&daemon).post("/checks/text", &[("text", text)]).is(400);
    paste("Here is my essay: https://docs.google.com/document/d/1a-b_c/edit?usp=sharing")
        .shows("[data-error]", "It is a link");
    paste("Hello").shows("[data-error]", "1 visible word,");
}
