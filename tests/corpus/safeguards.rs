//! What a writer's names, a shared key, a wrong folder or an empty filter must never do.

use api::check_submission_request::Content;
use api::{FlagKind, Outcome, Role};

use super::*;
use crate::support::{reason, wait, zip};

fn roles(scratch: &Scratch) -> Vec<(String, Role)> {
    listed(scratch).iter().map(|document| (document.path.clone(), metadata(document).role())).collect()
}

fn orders(scratch: &Scratch) -> Vec<String> {
    listed(scratch).iter().map(|document| metadata(document).order_id.clone()).collect()
}

#[test]
fn no_name_in_a_delivery_sets_text_aside() {
    for name in ["delivery.zip", "7.zip", "Instructions.zip"] {
        let scratch = Scratch::new();
        scratch.write("archive/7/Reading.txt", essay(1));
        ingest(&scratch, &["archive"]);
        scratch.write(name, zip(&[("essay.txt", essay(2).as_bytes()), ("Requirements.txt", essay(1).as_bytes())]));
        scratch.ok(&["check", name, "--order", "7", "--add"]);
        assert!(roles(&scratch).contains(&(format!("{name}/Requirements.txt"), Role::Material)), "{name}");
        scratch.write("copy.txt", essay(1));
        assert_eq!(scratch.check(&["copy.txt", "--order", "7"]).similarity, 1.0, "{name}");
    }
}

#[test]
fn only_the_customers_side_of_a_folder_can_hold_the_brief() {
    let scratch = Scratch::new();
    let brief = || zip(&[("Requirements.txt", essay(1).as_bytes())]);
    for name in ["1/essay.zip", "2_final.zip", "3/Customer files/all.zip", "4.zip"] {
        scratch.write(format!("archive/{name}"), brief());
    }
    for name in ["5/Drafts/Sources/Requirements.txt", "6/Requirements.txt"] {
        scratch.write(format!("archive/{name}"), essay(1));
    }
    ingest(&scratch, &["archive"]);
    let templates = Vec::from_iter(roles(&scratch).into_iter().map(|(_, role)| role == Role::Template));
    assert_eq!(templates, [false, false, true, true, false, true]);

    let scratch = Scratch::new();
    scratch.write("archive/1/delivery.zip", zip(&[("template/a.txt", essay(1).as_bytes())]));
    ingest(&scratch, &["archive", "--layout", "{order}/{role}/**"]);
    assert_eq!(roles(&scratch)[0].1, Role::Material);
}

#[test]
fn a_key_cannot_be_taken_from_another_order() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let stored = |order: &str, content: Content| api::CheckSubmissionRequest {
        content: Some(content),
        order_id: order.into(),
        add: Some(api::AddAfterCheck { key: "final.docx".into(), metadata: None }),
        ..Default::default()
    };
    call(daemon.corpus().check_submission(stored("7001", Content::Text(essay(1)))));
    let packed = api::File { content: zip(&[("a.txt", essay(2).as_bytes())]), ..Default::default() };
    for order in ["7002", ""] {
        for content in [Content::Text(essay(1)), Content::Text(essay(2)), Content::File(packed.clone())] {
            let check = stored(order, content);
            assert_eq!(reason(&wait(daemon.corpus().check_submission(check.clone())).unwrap_err()), "WRONG_STATE");
            let job = api::SubmitJobRequest { check: Some(check), ..Default::default() };
            assert_eq!(reason(&wait(daemon.jobs().submit_job(job)).unwrap_err()), "WRONG_STATE");
        }
        let add = api::AddDocumentRequest {
            content: Some(api::add_document_request::Content::Text(essay(2))),
            key: "final.docx".into(),
            metadata: Some(api::Metadata { order_id: order.into(), ..Default::default() }),
            ..Default::default()
        };
        assert!(wait(daemon.corpus().add_document(add)).unwrap_err().message().contains("7001"));
    }
    assert_eq!((orders(&scratch), daemon.check(&essay(1)).similarity), (vec!["7001".into()], 1.0));
    call(daemon.corpus().check_submission(stored("7001", Content::Text(essay(1)))));
}

#[test]
fn a_filter_that_selects_no_document_gives_no_clean_result() {
    let scratch = Scratch::new();
    scratch.write("archive/1/final.txt", essay(1));
    scratch.write("archive/2/final.txt", essay(2));
    ingest(&scratch, &["archive", "--customer", "C1", "--label", "law", "--date", "2024-03-01"]);
    scratch.write("essay.txt", essay(3));
    for (flag, some, none) in [
        ("--source-customer", "C1", "C9999"),
        ("--source-order", "2", "3"),
        ("--source-label", "law", "art"),
        ("--source-role", "deliverable", "material"),
        ("--source-path", "2/", "3/"),
        ("--since", "2024-03-01", "2024-03-02"),
        ("--before", "2024-03-02", "2024-03-01"),
    ] {
        assert_eq!(scratch.check(&["essay.txt", flag, some]).outcome(), Outcome::NoMatches, "{flag}");
        let report = scratch.check(&["essay.txt", flag, none]);
        assert_eq!((report.outcome(), report.flags[0].kind()), (Outcome::Incomplete, FlagKind::NothingSearched));
    }
    let first = &listed(&scratch)[0].id;
    assert!(!scratch.check(&["essay.txt", "--source-order", "1", "--exclude", first]).complete);
    assert!(!scratch.check(&["--document", first, "--source-order", "1"]).complete);
    assert_eq!(scratch.check(&["--document", first, "--only-older"]).outcome(), Outcome::NoMatches);
}

fn two_orders_below_a_parent() -> Scratch {
    let scratch = Scratch::new();
    (1..=2).for_each(|order| drop(scratch.write(format!("firm/archive/{order}/final.txt"), essay(order))));
    ingest(&scratch, &["firm/archive"]);
    scratch
}

#[test]
fn a_run_that_would_change_order_ids_is_refused_unless_that_is_asked_for() {
    let scratch = two_orders_below_a_parent();
    assert!(scratch.run(&["ingest", "firm"]).exits(2).stderr.contains("--layout '*/{order}/**'"));
    assert!(ingest(&scratch, &["firm", "--dry-run"]).warnings[0].contains("would stop"));
    for (root, layout) in [("firm", "{order}/**"), ("firm/archive", "*/{order}.txt"), ("firm/archive", "**")] {
        scratch.run(&["ingest", root, "--layout", layout]).exits(2);
    }
    scratch.run(&["ingest", "firm/archive", "--set", "ingest.layout=**"]).exits(2);
    let daemon = scratch.serve(&["--watch", "firm"]);
    poll("the warning", || daemon.status().warnings.into_iter().find(|warning| warning.contains("change the order")));
    daemon.stop();
    assert_eq!(paths(&listed(&scratch)), ["1/final.txt", "2/final.txt"]);
    ingest(&scratch, &["firm", "--layout", "*/{order}/**"]);
    assert_eq!(orders(&scratch), ["1", "2"]);
    ingest(&scratch, &["firm", "--layout", "{order}/**", "--change-orders"]);
    assert_eq!(orders(&scratch), ["archive"; 2]);
    ingest(&scratch, &["firm", "--layout", "*/{order}/**"]);
    assert_eq!(orders(&scratch), ["1", "2"]);
}

#[test]
fn an_order_that_is_moved_into_another_folder_keeps_its_id() {
    let scratch = two_orders_below_a_parent();
    std::fs::create_dir(scratch.path("firm/archive/2023")).unwrap();
    std::fs::rename(scratch.path("firm/archive/1"), scratch.path("firm/archive/2023/1")).unwrap();
    for _ in 0..2 {
        ingest(&scratch, &["firm/archive"]);
        assert_eq!(orders(&scratch), ["2", "1"]);
    }
}

#[test]
fn years_are_not_taken_for_orders() {
    let scratch = Scratch::new();
    scratch.write("archive/2023/Order 1042/final.txt", essay(1));
    scratch.write("archive/2024/Order 1043/final.txt", essay(2));
    assert!(scratch.run(&["ingest", "archive"]).exits(2).stderr.contains("--layout '*/Order {order}/**'"));
    assert_eq!(scratch.status().documents, 0);
    ingest(&scratch, &["archive", "--layout", "*/Order {order}/**"]);
    assert_eq!(orders(&scratch), ["1042", "1043"]);

    scratch.write("numbered/2023/final.txt", essay(3));
    assert_eq!(ingest(&scratch, &["numbered"]).added, 1);
}
