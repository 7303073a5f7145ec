//! The pages of the firm's routine, as far as they need no script.

use super::browser::Browser;
use super::*;

#[test]
fn a_passage_is_ignored_from_its_report_and_counts_again_after_undo() {
    let firm = Firm::new();
    let daemon = firm.scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let path = browser.check(&[("name", "essay.txt")], firm.essay.as_bytes());
    let (before, address) =
        (daemon.check(&firm.essay).similarity, browser.get(&path).attribute("[data-ignore]", "data-ignore"));
    browser.post(&address, &[("passage", "1")]).is(303);
    assert!(daemon.check(&firm.essay).similarity < before);
    let list = browser.get("/archive/ignored").is(200);
    list.shows("#ignored", "Added by operator");
    browser.post(&list.attribute("#ignored form", "action"), &[]).is(303);
    assert_eq!(daemon.check(&firm.essay).similarity, before);
}

#[test]
fn ticked_rows_are_accepted_but_for_one_that_a_colleague_has_reviewed_and_the_week_counts_them() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let paths =
        [1, 2].map(|seed| browser.check(&[("name", "a.txt"), ("author", "=w1")], Prose::new(seed).text(90).as_bytes()));
    assert!(
        browser.get("/reports?least=1").all("input.tick").is_empty()
            && browser.get("/reports?to=2020-01-01").all("input.tick").is_empty()
    );
    let list = browser.get("/reports?most=5&from=2020-01-01").is(200);
    let ticks = paths.each_ref().map(|path| {
        ["name", "value"].map(|part| list.attribute(&format!("input.tick[value^='{}']", &path[9..]), part))
    });
    let rejection = serde_json::json!({"id": &paths[0][9..], "review": {"verdict": "VERDICT_REJECTED"}});
    call(daemon.jobs().review_job(serde_json::from_value::<api::ReviewJobRequest>(rejection).unwrap()));
    let sent = browser.post(
        &list.attribute("#accept", "action"),
        &ticks.each_ref().map(|[name, value]| (name.as_str(), value.as_str())),
    );
    browser.get(sent.is(303).header("location")).shows("#outcome", "Accepted 1 report. Left 1 report");

    let week = browser.get("/week").is(200);
    assert_eq!(week.all("#writers td")[..5], ["=w1", "2", "1", "0", "1"]);
    let rows = sheet(&browser.get(&week.link("#csv")).is(200).text());
    assert_eq!(["name", "accepted", "rejected"].map(|column| rows[1][column].as_str()), ["'=w1", "1", "1"]);
    browser.get("/week?from=2024-02-01&to=2024-01-01").is(400);
}
