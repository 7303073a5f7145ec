//! `serve --watch`: files that come, change, move and go.

use std::fs;
use std::io::Write;

use corpusd::api;
use corpusd::api::delete_documents_request::Target;

use crate::support::{Daemon, Prose, Scratch, call, docx, until};

/// So that only events can explain what a test sees.
const NO_SCANS: &str = "[watch]\nscan_interval_seconds = 86400";

fn watch(scratch: &Scratch, settings: &str) -> Daemon {
    scratch.config(settings);
    fs::create_dir_all(scratch.path("orders")).unwrap();
    let daemon = scratch.serve(&["--watch", "orders"]);
    until("the first scan", || daemon.status().roots.iter().any(|root| root.watched && root.scan_time.is_some()));
    daemon
}

fn holders(daemon: &Daemon, text: &str) -> Vec<api::Document> {
    daemon.check(text).sources.into_iter().filter_map(|source| source.document).collect()
}

#[track_caller]
fn await_holder(daemon: &Daemon, text: &str, path: &str) -> api::Document {
    crate::support::poll(path, || holders(daemon, text).into_iter().find(|document| document.path == path))
}

#[test]
fn new_changed_moved_and_removed_files_are_followed() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    let (before, draft, last) = (prose.text(90), prose.text(90), prose.text(90));
    scratch.write("orders/1/before.txt", &before);
    let daemon = watch(&scratch, NO_SCANS);
    await_holder(&daemon, &before, "1/before.txt");

    let path = scratch.write("orders/2/essay.txt", &draft);
    let first = await_holder(&daemon, &draft, "2/essay.txt");
    assert_eq!(first.metadata.unwrap().order_id, "2");
    fs::write(&path, &last).unwrap();
    assert_eq!(await_holder(&daemon, &last, "2/essay.txt").id, first.id);
    assert_eq!(await_holder(&daemon, &draft, "2/essay.txt (earlier version)").version_of, first.id);

    fs::rename(scratch.path("orders/2"), scratch.path("orders/3")).unwrap();
    assert_eq!(await_holder(&daemon, &last, "3/essay.txt").id, first.id);
    fs::remove_file(scratch.path("orders/3/essay.txt")).unwrap();
    until("the file to be missed", || daemon.status().missing_documents == 1);
    assert!(await_holder(&daemon, &last, "3/essay.txt").missing);
    assert_eq!(daemon.status().documents, 3);
}

#[test]
fn half_a_docx_is_indexed_once_it_is_whole() {
    let (scratch, essay) = (Scratch::new(), Prose::new(2).text(200));
    let daemon = watch(&scratch, NO_SCANS);
    let bytes = docx(&essay);
    let (head, tail) = bytes.split_at(bytes.len() / 8);
    scratch.write("orders/1/~$final.docx", "a lock file");
    let path = scratch.write("orders/1/final.docx", head);
    until("the half to fail", || daemon.status().failed_files == 1);

    fs::File::options().append(true).open(path).unwrap().write_all(tail).unwrap();
    await_holder(&daemon, &essay, "1/final.docx");
    let status = daemon.status();
    assert_eq!((status.documents, status.failed_files), (1, 0));
}

#[test]
fn a_folder_filled_at_once_and_a_burst_of_20_000_files_are_all_indexed() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    let daemon = watch(&scratch, NO_SCANS);
    for n in 0..50 {
        scratch.write(format!("staged/deep/{n}.txt"), prose.sentence());
    }
    fs::rename(scratch.path("staged"), scratch.path("orders/1")).unwrap();
    until("the folder", || daemon.status().documents == 50);

    let last = (0..20_000).fold(String::new(), |_, n| {
        let sentence = prose.sentence();
        scratch.write(format!("orders/b{}/{n}.txt", n / 100), &sentence);
        sentence
    });
    until("the burst", || daemon.status().documents == 20_050);
    await_holder(&daemon, &last, "b199/19999.txt");
}

#[test]
fn a_share_without_events_is_scanned_and_a_deleted_document_stays_deleted() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(4));
    let daemon = watch(&scratch, "[watch]\nevents = false\nscan_interval_seconds = 1");
    let (unwanted, later) = (prose.text(90), prose.text(90));
    scratch.write("orders/1/a.txt", &unwanted);
    daemon.delete(Target::Id(await_holder(&daemon, &unwanted, "1/a.txt").id));
    scratch.write("orders/2/b.txt", &later);
    await_holder(&daemon, &later, "2/b.txt");
    assert!(holders(&daemon, &unwanted).is_empty());
}

#[test]
fn a_lost_mount_deletes_nothing_and_is_followed_again_when_it_returns() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(5));
    let (essay, later) = (prose.text(90), prose.text(90));
    scratch.write("orders/1/a.txt", &essay);
    let daemon = watch(&scratch, NO_SCANS);
    fs::rename(scratch.path("orders"), scratch.path("unmounted")).unwrap();
    fs::create_dir(scratch.path("orders")).unwrap();
    until("the status to say so", || daemon.status().roots[0].unavailable);
    assert!(!daemon.status().warnings.is_empty());
    assert!(!await_holder(&daemon, &essay, "1/a.txt").missing);

    fs::rename(scratch.path("unmounted"), scratch.path("orders")).unwrap();
    until("the root to return", || daemon.status().warnings.is_empty());
    scratch.write("orders/1/b.txt", &later);
    await_holder(&daemon, &later, "1/b.txt");
    assert_eq!(call(daemon.admin().prune_missing(api::PruneMissingRequest::default())).deleted, 0);
}

#[test]
fn a_root_that_appears_after_the_start_is_picked_up() {
    let (scratch, essay) = (Scratch::new(), Prose::new(6).text(90));
    scratch.config(&format!("{NO_SCANS}\nroots = [{:?}]", scratch.path("later")));
    let daemon = scratch.serve(&[]);
    assert!(daemon.status().warnings.iter().any(|warning| warning.contains("does not exist")));
    scratch.write("later/1/a.txt", &essay);
    await_holder(&daemon, &essay, "1/a.txt");
}

#[test]
fn a_data_folder_inside_the_root_is_not_ingested() {
    let (scratch, essay) = (Scratch::on_sqlite(), Prose::new(7).text(90));
    let daemon = scratch.serve(&["--watch", "."]);
    scratch.write("1/a.txt", &essay);
    await_holder(&daemon, &essay, "1/a.txt");
    let status = daemon.status();
    assert_eq!((status.documents, status.failed_files), (1, 0));
}
