//! Files that vanish, move, return, or belong to deleted documents.

use std::fs;

use super::*;

fn two_orders() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", essay(1));
    scratch.write("archive/2/b.txt", essay(2));
    ingest(&scratch, &["archive"]);
    scratch
}

#[test]
fn a_missing_file_still_matches_until_it_is_pruned() {
    let scratch = two_orders();
    fs::rename(scratch.path("archive/1"), scratch.path("cold")).unwrap();
    assert_eq!(ingest(&scratch, &["archive"]).missing, 1);
    assert_eq!(scratch.status().missing_documents, 1);
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt"]);

    fs::rename(scratch.path("cold"), scratch.path("archive/1")).unwrap();
    scratch.ok(&["prune"]);
    assert_eq!((scratch.status().documents, scratch.status().missing_documents), (2, 0), "it had come back");

    fs::rename(scratch.path("archive/1"), scratch.path("cold")).unwrap();
    scratch.ok(&["prune"]);
    assert_eq!(matches(&scratch, &essay(1)), [""; 0]);
    fs::rename(scratch.path("cold"), scratch.path("archive/1")).unwrap();
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [1, 0, 1, 0, 0], "pruning bars nothing");
    scratch.ok(&["verify"]);
}

#[test]
fn a_moved_file_stays_the_same_document() {
    let scratch = two_orders();
    let before = listed(&scratch).remove(0);
    fs::rename(scratch.path("archive/1"), scratch.path("archive/9")).unwrap();
    let summary = ingest(&scratch, &["archive"]);
    assert_eq!((counts(&summary), summary.missing), ([0, 1, 1, 0, 0], 0));
    let after = listed(&scratch).remove(1);
    assert_eq!((&after.id, after.path.as_str(), metadata(&after).order_id.as_str()), (&before.id, "9/a.txt", "9"));
}

#[test]
fn an_archived_text_handed_in_again_is_no_move() {
    let scratch = two_orders();
    fs::remove_dir_all(scratch.path("archive/1")).unwrap();
    scratch.write("archive/3/a.txt", essay(1));
    assert_eq!(ingest(&scratch, &["archive"]).added, 1);
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt", "3/a.txt"]);
}

#[test]
fn a_lost_mount_deletes_nothing_and_shows_in_the_status() {
    let scratch = two_orders();
    fs::rename(scratch.path("archive"), scratch.path("unmounted")).unwrap();
    assert!(scratch.run(&["prune"]).exits(2).stderr.contains("gone"));
    fs::create_dir(scratch.path("archive")).unwrap();
    assert!(ingest(&scratch, &["archive"]).warnings[0].contains("lost mount"));
    scratch.run(&["prune"]).exits(2);
    let status = scratch.status();
    assert_eq!((status.documents, status.missing_documents, status.roots[0].unavailable), (2, 0, true));
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt"]);

    fs::rename(scratch.path("unmounted"), scratch.path("archive")).unwrap();
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 2, 0, 0]);
    assert_eq!(scratch.status().warnings, [""; 0]);
}

#[test]
fn a_deleted_document_returns_only_when_asked_for() {
    let scratch = two_orders();
    let deleted = listed(&scratch).remove(0);
    scratch.ok(&["delete", "--order", "1"]);
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 1, 1, 0]);
    scratch.write("archive/1/a.txt", essay(1) + " Edited.");
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 1, 1, 0]);
    fs::rename(scratch.path("archive/1/a.txt"), scratch.path("archive/1/moved.txt")).unwrap();
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 1, 1, 0]);
    scratch.ok(&["reextract", "--all"]);
    assert_eq!(matches(&scratch, &essay(1)), [""; 0]);

    assert_eq!(counts(&ingest(&scratch, &["archive", "--restore-deleted"])), [1, 0, 1, 0, 0]);
    assert_ne!(listed(&scratch)[0].id, deleted.id);
}

#[test]
fn a_deleted_member_stays_out_when_its_archive_changes() {
    let scratch = Scratch::new();
    let texts = [essay(1), essay(2)];
    let members = [("1/a.txt", texts[0].as_bytes()), ("2/b.txt", texts[1].as_bytes())];
    scratch.write("orders.zip", crate::support::zip(&members[..1]));
    ingest(&scratch, &["orders.zip"]);
    scratch.ok(&["delete", "--order", "1"]);
    scratch.write("orders.zip", crate::support::zip(&members));
    assert_eq!(counts(&ingest(&scratch, &["orders.zip"])), [1, 0, 0, 1, 0]);
    assert_eq!(paths(&listed(&scratch)), ["2/b.txt"]);
}

#[needs(birth_times)]
#[test]
fn a_deleted_file_stays_out_when_it_is_both_edited_and_moved() {
    let scratch = two_orders();
    scratch.ok(&["delete", "--order", "1"]);
    for (from, to, text) in [("archive/1", "archive/8", essay(1)), ("archive/8", "archive/9", essay(1) + " Edited.")] {
        scratch.write(format!("{from}/a.txt"), text);
        fs::rename(scratch.path(from), scratch.path(to)).unwrap();
        assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 1, 1, 0]);
    }
    assert_eq!(counts(&ingest(&scratch, &["archive", "--restore-deleted"])), [1, 0, 1, 0, 0]);
}

#[test]
fn another_orders_copy_of_a_deleted_file_is_added() {
    let scratch = two_orders();
    scratch.ok(&["delete", "--order", "1"]);
    fs::remove_dir_all(scratch.path("archive/1")).unwrap();
    scratch.write("archive/3/a.txt", essay(1));
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [1, 0, 1, 0, 0]);
}
