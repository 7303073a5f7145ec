//! A firm thinks in orders: roles, the export, who wrote it first, writers, and erasure by customer.

use api::{FlagKind, Role, SetAsideReason};

use super::*;
use crate::support::zip;

const LAYOUT: &str = "*/Order {order} - */**";
const EXPORT: &str = "Order ID,Customer ID,Writer ID,Delivered At,Status\n\
    10,C1,w1,2024-01-05,done\n11,C2,w1,2024-02-05,done\n12,C2,w2,2024-02-20,done\n99,C3,w3,2024-03-01,done\n";

/// Order 11 recycles order 10, and order 12 copies order 11's own text.
fn firm() -> Scratch {
    let scratch = Scratch::new();
    for (order, text) in [(10, essay(1)), (11, essay(1) + "\n\n" + &essay(2)), (12, essay(2) + "\n\n" + &essay(3))] {
        let folder = format!("archive/2023/Order {order} - secret");
        scratch.write(format!("{folder}/Drafts/draft 1.txt"), format!("{text} A draft."));
        scratch.write(format!("{folder}/FINAL v2 (revised).txt"), text);
        scratch.write(format!("{folder}/Instructions.txt"), essay(order + 10));
        scratch.write(format!("{folder}/Customer files/readings.zip"), zip(&[("a.txt", essay(order + 20).as_bytes())]));
    }
    scratch.write("export.csv", EXPORT);
    scratch
}

fn loaded() -> Scratch {
    let scratch = firm();
    ingest(&scratch, &["archive", "--layout", LAYOUT, "--manifest", "export.csv"]);
    scratch
}

fn check(scratch: &Scratch, text: &str, flags: &[&str]) -> api::Report {
    scratch.write("essay.txt", text);
    scratch.check(&[&["essay.txt"], flags].concat())
}

#[test]
fn a_dry_run_shows_what_an_ingest_gives_and_stores_nothing() {
    let scratch = firm();
    assert!(ingest(&scratch, &["archive", "--dry-run"]).warnings[0].contains(LAYOUT));
    let flags = ["archive", "--layout", LAYOUT, "--manifest", "export.csv", "--role", "deliverable"];
    let dry = ingest(&scratch, &[&flags[..], &["--dry-run"]].concat());
    scratch.run(&["status"]).exits(2);
    let real = ingest(&scratch, &flags);
    let roles =
        |summary: &api::IngestSummary| Vec::from_iter(summary.roles.iter().map(|role| (role.role(), role.documents)));
    assert_eq!(roles(&real), [(Role::Deliverable, 6), (Role::Material, 3), (Role::Template, 3)]);
    assert_eq!(
        (roles(&dry), &dry.orders, &dry.authors, dry.rows_without_files),
        (roles(&real), &real.orders, &real.authors, 1)
    );
}

#[test]
fn the_exports_facts_belong_to_the_order() {
    let scratch = loaded();
    scratch.write("archive/2023/Order 99 - x/final.txt", essay(9));
    scratch.write("export.csv", "Order;Writer\n10;w7\n");
    ingest(&scratch, &["archive"]);
    assert_eq!(ingest(&scratch, &["--manifest", "export.csv"]).updated_by_export, 2);
    let facts = |customer: &str| {
        let documents: Vec<api::Document> = scratch.ok(&["list", "--json", "--customer", customer]).lines();
        std::collections::BTreeSet::from_iter(
            documents.iter().map(|own| (metadata(own).role(), metadata(own).author_id.clone())),
        )
    };
    assert_eq!(facts("C3"), [(Role::Deliverable, "w3".into())].into());
    assert_eq!(
        facts("C1"),
        [(Role::Deliverable, "w7".into()), (Role::Material, "".into()), (Role::Template, "".into())].into()
    );
}

#[test]
fn a_brief_sets_text_aside_for_its_own_order_alone() {
    let scratch = Scratch::new();
    scratch.write("archive/1/final.txt", essay(1));
    scratch.write("archive/2/Instructions.txt", essay(2) + "\n\n" + &essay(1));
    ingest(&scratch, &["archive"]);
    let text = essay(1) + "\n\n" + &essay(3);
    assert_eq!(source_paths(&check(&scratch, &text, &["--order", "3"])), ["1/final.txt", "2/Instructions.txt"]);
    let own = check(&scratch, &text, &["--order", "2"]);
    assert!(
        own.sources.is_empty() && own.flags.iter().any(|flag| flag.kind() == FlagKind::BriefHoldsPastWork),
        "{own:?}"
    );
}

#[test]
fn the_first_writer_is_not_accused_by_a_later_copy() {
    for key in [&[][..], &["--key", "the order's essay"]] {
        let scratch = Scratch::new();
        scratch.serve(&[]).stop();
        let own = [&["--order", "1", "--add"], key].concat();
        check(&scratch, &essay(1), &own);
        assert_eq!(check(&scratch, &(essay(1) + "\n\n" + &essay(2)), &["--order", "2", "--add"]).sources.len(), 1);
        let report = check(&scratch, &(essay(1) + "\n\n" + &essay(3)), &own);
        assert!(
            report.sources.is_empty()
                && report.set_aside.iter().any(|aside| aside.reason() == SetAsideReason::WrittenFirst)
        );
        assert_eq!(check(&scratch, &essay(2), &["--order", "1"]).similarity, 1.0);
    }
}

#[test]
fn a_files_time_shows_nobody_to_be_first_and_an_unclear_role_is_pointed_out() {
    let scratch = Scratch::new();
    scratch.write("archive/1/essay 2.txt", essay(1));
    scratch.write("archive/2/final.txt", essay(1) + " A copy.");
    ingest(&scratch, &["archive"]);
    assert_eq!(check(&scratch, &essay(1), &["--order", "1"]).flags[0].kind(), FlagKind::MayBeADraft);
    scratch.ok(&["update", "--in-order", "1", "--role", "deliverable"]);
    assert_eq!(source_paths(&check(&scratch, &essay(1), &["--order", "1"])), ["2/final.txt"]);
}

#[test]
fn a_delivery_is_checked_against_its_own_sources_and_not_its_drafts() {
    let scratch = Scratch::new();
    scratch.serve(&[]).stop();
    let text = essay(1) + "\n\n" + &essay(2);
    scratch.write(
        "all.zip",
        zip(&[
            ("essay.txt", text.as_bytes()),
            ("draft.txt", text.as_bytes()),
            ("sources/article.txt", essay(1).as_bytes()),
        ]),
    );
    let reports: Vec<api::Report> = scratch.ok(&["check", "all.zip", "--json"]).lines();
    assert_eq!(Vec::from_iter(reports.iter().map(source_paths)).concat(), ["all.zip/sources/article.txt"; 2]);
}

#[test]
fn writers_are_ranked_by_reuse_and_a_late_older_source_is_taken_in() {
    let scratch = loaded();
    let writers = || {
        let all: Vec<api::Writer> = scratch.ok(&["writers", "--json"]).lines();
        std::collections::BTreeSet::from_iter(
            all.into_iter()
                .map(|w| (w.author_id, w.orders, w.orders_with_reuse, w.own_words > 200, w.colleague_words > 200)),
        )
    };
    assert_eq!(writers(), [("w1".into(), 2, 1, true, false), ("w2".into(), 1, 1, false, true)].into());
    scratch.write("older/9/final.txt", essay(1) + " The first.");
    ingest(&scratch, &["older", "--author", "w0", "--date", "2020-01-01"]);
    assert!(writers().contains(&("w1".into(), 2, 2, true, true)));
    let rows: Vec<api::AuditResponse> =
        scratch.ok(&["audit", "--json", "--author", "w2", "--since", "2024-02-10"]).lines();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| metadata(row.top_source.as_ref().unwrap()).order_id.as_str())),
        ["11", "11"]
    );
}

#[test]
fn a_customer_is_erased_with_a_receipt_names_and_all_and_a_restore_repeats_it() {
    let scratch = firm();
    scratch.write("archive/2023/Order 11 - secret/private.txt", "");
    ingest(&scratch, &["archive", "--layout", LAYOUT, "--manifest", "export.csv"]);
    scratch.ok(&["backup", "backup.sqlite"]);
    assert!(scratch.run(&["delete", "--order", "11", "1O"]).exits(1).stderr.contains("\"1O\""));
    for (flags, deleted) in [(&["--dry-run"][..], 8), (&[], 8), (&[], 0)] {
        let receipt: api::DeleteDocumentsResponse =
            scratch.ok(&[&["delete", "--json", "--customer", "C2"], flags].concat()).one();
        assert_eq!((receipt.deleted, receipt.erase_time.is_some()), (deleted, flags.is_empty()));
    }
    let store =
        String::from_utf8_lossy(&std::fs::read(scratch.data().join("store.sqlite")).unwrap_or_default()).into_owned();
    assert!(!store.contains("Order 11") && !store.contains("private") && scratch.ok(&["failed"]).stdout.is_empty());
    scratch.write("archive/2023/Order 12 - secret/late.txt", essay(8));
    assert_eq!(ingest(&scratch, &["archive"]).added, 0);

    let restored = Scratch::new();
    assert!(
        restored
            .ok(&["restore", scratch.path("backup.sqlite").to_str().unwrap()])
            .stdout
            .contains("Erased 8 documents")
    );
    assert_eq!(restored.status().documents, 4);
    assert_eq!(ingest(&scratch, &["archive", "--restore-deleted"]).added, 9);
}

#[test]
fn a_text_that_changed_later_proves_nobody_first() {
    let scratch = loaded();
    scratch.write("archive/2023/Order 10 - secret/revision.txt", essay(1) + "\n\n" + &essay(3));
    ingest(&scratch, &["archive"]);
    assert_eq!(check(&scratch, &essay(3), &["--order", "10"]).similarity, 1.0);

    for (order, text) in [("4", essay(4)), ("5", essay(4)), ("4", essay(4) + "\n\n" + &essay(5))] {
        check(&scratch, &text, &["--order", order, "--add", "--key", order]);
    }
    assert_eq!(check(&scratch, &essay(4), &["--order", "5"]).similarity, 1.0);
}

#[test]
fn a_name_that_may_mean_a_reading_is_never_a_draft() {
    let scratch = Scratch::new();
    scratch.write("archive/1/Reading for final essay.txt", essay(1));
    scratch.write("archive/1/Sources final/a.txt", essay(2));
    ingest(&scratch, &["archive", "--role", "deliverable"]);
    assert_eq!([1, 2].map(|seed| check(&scratch, &essay(seed), &["--order", "1"]).similarity), [1.0; 2]);
}

#[test]
fn a_restore_repeats_the_erasures_of_its_own_corpus_and_not_those_of_a_trial_copy() {
    let scratch = Scratch::on_sqlite();
    (1..=3).for_each(|order| drop(scratch.write(format!("archive/{order}/final.txt"), essay(order))));
    scratch.write("export.csv", "Order ID,Writer ID\n1,w1\n");
    ingest(&scratch, &["archive"]);
    scratch.ok(&["backup", "backup.sqlite"]);
    scratch.ok(&["restore", "backup.sqlite", "--trial", "--data", "trial"]);
    scratch.ok(&["delete", "--order", "2", "--data", "trial"]);
    scratch.ok(&["ingest", "--manifest", "export.csv"]);
    scratch.ok(&["delete", "--author", "w1"]);
    scratch.ok(&["restore", "backup.sqlite", "--data", "restored"]);
    let kept: Vec<api::Document> = scratch.ok(&["list", "--json", "--data", "restored"]).lines();
    assert_eq!(Vec::from_iter(kept.iter().map(|document| &document.path)), ["2/final.txt", "3/final.txt"]);
}
