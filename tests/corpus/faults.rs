//! Rebuilds and ingests that are held at a named point, and then killed, cancelled or written past.

use super::generations::{OLD_SCHEMA, finds_references, paper};
use super::*;
use crate::support::{reason, until, wait};

fn held_at(scratch: &Scratch, failpoints: &str) -> Daemon {
    let mut command = scratch.serve_command(&[]);
    command.env("FAILPOINTS", failpoints);
    Daemon::start(command)
}

/// A corpus of 600 documents on the old schema, which the next start rebuilds in two steps.
fn outdated() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("archive/0/paper.txt", paper(79));
    scratch.write("archive/1/a.txt", essay(1));
    for seed in 1000..1598 {
        scratch.write(format!("archive/2/{seed}.txt"), Prose::new(seed).paragraph(2));
    }
    ingest(&scratch, &[&["archive"], &OLD_SCHEMA[..]].concat());
    scratch
}

fn indexed(daemon: &Daemon) -> u32 {
    daemon.status().index.unwrap().rebuild.unwrap().done
}

#[test]
fn writes_during_a_rebuild_outlast_a_kill_a_swap_and_a_rollback() {
    for (point, done) in [("rebuild-step=1*off->pause", 512), ("rebuild-before-swap=pause", 600)] {
        let scratch = outdated();
        let daemon = held_at(&scratch, point);
        until("the rebuild to reach its point", || indexed(&daemon) == done);
        daemon.add("added", &essay(2));
        assert_eq!(delete(&daemon, Target::OrderId("1".into())), 1);
        let both = format!("{}\n\n{}", essay(1), essay(2));
        assert_eq!(source_paths(&daemon.check(&both)), ["added"]);
        assert!(!finds_references(&daemon), "the old generation serves with its own analysis");
        daemon.kill();

        let daemon = scratch.serve(&[]);
        assert_eq!(settled(&daemon).generation, 2, "the same generation is finished");
        assert!(finds_references(&daemon));
        assert_eq!(source_paths(&daemon.check(&both)), ["added"]);
        assert_sound(&daemon);
        call(daemon.admin().roll_back_index(api::RollBackIndexRequest {}));
        assert_eq!(source_paths(&daemon.check(&both)), ["added"]);
        assert_sound(&daemon);
    }
}

#[test]
fn a_rebuild_resumes_from_its_last_commit_after_a_short_command() {
    let scratch = outdated();
    let daemon = held_at(&scratch, "rebuild-before-swap=pause");
    let segments = || std::fs::read_to_string(scratch.data().join("index/2/meta.json")).unwrap_or_default();
    until("the commit", || segments().contains("segment_id"));
    daemon.kill();
    let mut status = scratch.command(&["status", "--json"]);
    status.env("FAILPOINTS", "rebuild-step=pause");
    let status: api::GetStatusResponse = crate::support::Output::of(&mut status).exits(0).one();
    let rebuild = status.index.unwrap().rebuild.unwrap();
    assert!(rebuild.generation == 2 && rebuild.done >= 512 && rebuild.reason.contains("schema"), "{rebuild:?}");
    assert_eq!(settled(&scratch.serve(&[])).generation, 2);
}

#[test]
fn a_cancelled_rebuild_is_discarded_and_stays_cancelled() {
    let scratch = outdated();
    let daemon = held_at(&scratch, "rebuild-step=1*off->pause");
    let cancel = || call(daemon.admin().cancel_reindex(api::CancelReindexRequest {})).cancelled;
    assert_eq!([cancel(), cancel()], [true, false]);
    daemon.kill();
    let daemon = scratch.serve(&[]);
    assert_eq!(settled(&daemon).generation, 1);
    assert!(!scratch.data().join("index/2").exists());
    rebuild(&daemon);
    assert!(finds_references(&daemon));
}

#[test]
fn without_an_index_a_check_says_so_and_an_add_is_kept() {
    let scratch = outdated();
    std::fs::remove_dir_all(scratch.data().join("index")).unwrap();
    let daemon = held_at(&scratch, "rebuild-step=pause");
    let content = Some(api::check_submission_request::Content::Text(essay(1)));
    let refusal = wait(daemon.corpus().check_submission(api::CheckSubmissionRequest { content, ..Default::default() }));
    assert_eq!(reason(&refusal.unwrap_err()), "INDEX_UNAVAILABLE");
    assert_eq!(reason(&wait(daemon.admin().cancel_reindex(api::CancelReindexRequest {})).unwrap_err()), "WRONG_STATE");
    daemon.add("added", &essay(2));
    daemon.kill();
    assert_eq!(matches(&scratch, &essay(2)), ["added"]);
}

#[test]
fn what_a_killed_ingest_stored_matches_at_the_next_start() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", essay(1));
    let daemon = held_at(&scratch, "index-before-commit=pause");
    std::thread::scope(|scope| {
        let interrupted = scope.spawn(|| scratch.run(&["ingest", "archive"]));
        until("the document to be stored", || daemon.status().documents == 1);
        daemon.kill();
        interrupted.join().unwrap().exits(2);
    });
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt"]);
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 1, 0, 0]);
}

#[test]
fn a_text_whose_segment_could_not_be_written_is_indexed_with_the_next() {
    let scratch = Scratch::new();
    let daemon = held_at(&scratch, "index-segment=1*panic");
    daemon.add("first", &essay(1));
    daemon.add("next", &essay(2));
    assert_eq!(source_paths(&daemon.check(&essay(1))), ["first"]);
    assert_sound(&daemon);
}

#[test]
fn a_store_that_cannot_grow_refuses_writes_as_disk_full_and_still_answers() {
    let scratch = Scratch::on_sqlite();
    scratch.serve(&[]).add("kept", &essay(1));
    let daemon = held_at(&scratch, "store-full=return");
    let long = Prose::new(2).text(120_000);
    let content = Some(api::add_document_request::Content::Text(long.clone()));
    let refusal = wait(daemon.corpus().add_document(api::AddDocumentRequest { content, ..Default::default() }));
    let refusal = refusal.unwrap_err();
    assert_eq!((refusal.code(), reason(&refusal).as_str()), (tonic::Code::ResourceExhausted, "DISK_FULL"));
    assert_eq!((daemon.status().documents, source_paths(&daemon.check(&essay(1)))), (1, vec!["kept".to_owned()]));
    assert_sound(&daemon);
    daemon.stop();
    assert_eq!(scratch.serve(&[]).add("later", &long).key, "later");
}
