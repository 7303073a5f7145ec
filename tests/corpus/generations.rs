//! Versions, rebuilds, rollbacks, and an index that is lost or damaged.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::support::{reason, until, wait};

pub const OLD_SCHEMA: [&str; 2] = ["--set", "index.schema_version=3"];

/// Each seed gives other prose around the same six references.
pub fn paper(seed: u64) -> String {
    Prose::new(seed).paper(&Prose::new(77).works(6))
}

/// Only schema 4 knows which works a stored text cites.
pub fn finds_references(daemon: &Daemon) -> bool {
    daemon.check(&paper(78)).leads.iter().any(|lead| lead.kind() == api::LeadKind::References)
}

fn one_document() -> Scratch {
    with_one_document(Scratch::new())
}

fn with_one_document(scratch: Scratch) -> Scratch {
    scratch.write("archive/1/a.txt", essay(1));
    ingest(&scratch, &["archive"]);
    fs::remove_dir_all(scratch.path("archive")).unwrap();
    scratch
}

fn index_file(scratch: &Scratch, ending: &str) -> PathBuf {
    let mut files =
        walkdir::WalkDir::new(scratch.data().join("index")).into_iter().map(|entry| entry.unwrap().into_path());
    files.find(|path| path.to_string_lossy().ends_with(ending)).unwrap()
}

fn flip_a_bit(scratch: &Scratch) {
    let path = index_file(scratch, ".pos");
    let mut bytes = fs::read(&path).unwrap();
    bytes[10] ^= 1;
    fs::write(&path, bytes).unwrap();
}

#[test]
fn an_upgrade_rebuilds_and_a_rollback_holds_across_restarts() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&OLD_SCHEMA);
    daemon.add("paper", &paper(79));
    daemon.add("deleted", &essay(1));
    assert!(!finds_references(&daemon));
    daemon.stop();

    let daemon = scratch.serve(&[]);
    let index = settled(&daemon);
    assert_eq!((index.generation, index.schema_version, index.rollback_expire_time.is_some()), (2, 4, true));
    assert!(finds_references(&daemon) && daemon.log().contains("schema changed from 3 to 4"));
    daemon.add("added", &essay(2));
    delete(&daemon, Target::Key("deleted".into()));

    let index = call(daemon.admin().roll_back_index(api::RollBackIndexRequest {})).index.unwrap();
    assert_eq!((index.generation, index.schema_version), (1, 3));
    daemon.stop();
    let daemon = scratch.serve(&[]);
    assert_eq!(settled(&daemon).generation, 1);
    assert!(!finds_references(&daemon) && daemon.status().warnings[0].contains("corpusd reindex"));
    assert_eq!(source_paths(&daemon.check(&format!("{}\n\n{}", essay(1), essay(2)))), ["added"]);
    assert_sound(&daemon);

    rebuild(&daemon);
    assert!(finds_references(&daemon));
    assert_eq!(fs::read_dir(scratch.data().join("index")).unwrap().count(), 2);
}

#[test]
fn a_changed_setting_rebuilds_and_says_why() {
    let scratch = one_document();
    let daemon = scratch.serve(&["--set", "matching.guaranteed_run=10", "--set", "index.rollback_hours=0"]);
    let index = settled(&daemon);
    assert_eq!((index.generation, index.rollback_expire_time), (2, None));
    assert!(daemon.log().contains("matching.guaranteed_run changed from 12 to 10"));
    assert_eq!(reason(&wait(daemon.admin().roll_back_index(api::RollBackIndexRequest {})).unwrap_err()), "WRONG_STATE");
    assert_eq!(source_paths(&daemon.check(&essay(1))), ["1/a.txt"]);
}

#[test]
fn a_lost_or_broken_index_is_rebuilt_without_the_files() {
    let harms: [fn(&Scratch); 4] = [
        |scratch| fs::remove_dir_all(scratch.data().join("index")).unwrap(),
        |scratch| fs::write(index_file(scratch, "/meta.json"), "{").unwrap(),
        |scratch| fs::remove_file(index_file(scratch, ".idx")).unwrap(),
        |scratch| fs::write(index_file(scratch, ".term"), "").unwrap(),
    ];
    for harm in harms {
        let scratch = one_document();
        harm(&scratch);
        assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt"]);
        scratch.ok(&["verify"]);
    }
}

#[test]
fn verify_finds_a_flipped_bit_and_reindex_mends_it() {
    let scratch = one_document();
    flip_a_bit(&scratch);
    let output = scratch.run(&["verify"]).exits(2);
    assert!((output.stdout + &output.stderr).contains("corpusd reindex"));
    scratch.ok(&["reindex"]);
    scratch.ok(&["verify"]);
}

/// A daemon reads the checksums half a minute after its start, so this test takes that long.
#[test]
fn a_daemon_finds_a_flipped_bit_by_itself_and_rebuilds() {
    let scratch = one_document();
    flip_a_bit(&scratch);
    let daemon = scratch.serve(&[]);
    until("a new generation", || daemon.status().index.unwrap().generation == 2);
    assert_eq!(settled(&daemon).rollback_expire_time, None, "a damaged generation is not kept");
    assert_eq!(source_paths(&daemon.check(&essay(1))), ["1/a.txt"]);
    assert_sound(&daemon);
}

#[test]
fn verify_finds_a_damaged_text() {
    let scratch = with_one_document(Scratch::on_sqlite());
    let store = rusqlite::Connection::open(scratch.data().join("store.sqlite")).unwrap();
    store.execute("UPDATE blobs SET bytes = substr(bytes, 1, 40)", []).unwrap();
    drop(store);
    let output = scratch.run(&["verify"]).exits(2);
    assert!((output.stdout + &output.stderr).contains("1/a.txt"));
}

#[test]
fn an_index_that_is_ahead_of_its_store_is_not_trusted() {
    let scratch = with_one_document(Scratch::on_sqlite());
    let store = scratch.data().join("store.sqlite");
    let older = fs::read(&store).unwrap();
    scratch.write("more/2/b.txt", essay(2));
    ingest(&scratch, &["more"]);
    fs::write(&store, older).unwrap();
    scratch.write("other/3/c.txt", essay(3));
    ingest(&scratch, &["other"]);
    assert_eq!(matches(&scratch, &essay(3)), ["3/c.txt"]);
    scratch.ok(&["verify"]);
}

#[test]
fn newer_data_is_refused_untouched() {
    let scratch = with_one_document(Scratch::on_sqlite());
    let recipe = index_file(&scratch, "recipe.json");
    let newer = fs::read_to_string(&recipe).unwrap().replace("\"schema_version\":4", "\"schema_version\":77");
    fs::write(&recipe, &newer).unwrap();
    assert!(scratch.run(&["status"]).exits(2).stderr.contains("77"));
    assert_eq!(fs::read_to_string(&recipe).unwrap(), newer);

    let path = scratch.data().join("store.sqlite");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(&path).unwrap();
    let stderr = scratch.run(&["status"]).exits(2).stderr;
    assert!(stderr.contains("version 99") && stderr.contains("up to 3"), "{stderr}");
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn a_report_says_when_the_old_index_cannot_look_up_its_references() {
    let scratch = Scratch::new();
    let warns = |report: api::Report| report.flags.iter().any(|flag| flag.kind() == api::FlagKind::IndexOutdated);
    let daemon = scratch.serve(&OLD_SCHEMA);
    assert!(warns(daemon.check(&paper(1))) && !warns(daemon.check(&essay(1))));
    daemon.stop();
    let daemon = scratch.serve(&[]);
    settled(&daemon);
    assert!(!warns(daemon.check(&paper(1))));
}

#[test]
fn the_files_of_a_commit_that_was_cut_off_block_no_later_one() {
    let scratch = Scratch::new();
    (1..=9).for_each(|order| _ = scratch.write(format!("archive/{order}/a.txt"), essay(order)));
    ingest(&scratch, &["archive"]);
    // tantivy lists a file before it writes it, and names a segment's deletions after the number of the operation.
    let (segment, list) = (index_file(&scratch, ".pos"), index_file(&scratch, ".managed.json"));
    let mut managed: Vec<String> = serde_json::from_slice(&fs::read(&list).unwrap()).unwrap();
    for leftover in (0..60).map(|operation| segment.with_extension(format!("{operation}.del"))) {
        fs::write(&leftover, "").unwrap();
        managed.push(leftover.file_name().unwrap().to_str().unwrap().to_owned());
    }
    fs::write(&list, serde_json::to_vec(&managed).unwrap()).unwrap();
    scratch.ok(&["delete", "--order", "1"]);
    scratch.ok(&["verify"]);
    assert_eq!(matches(&scratch, &format!("{}\n\n{}", essay(1), essay(2))), ["2/a.txt"]);
}
