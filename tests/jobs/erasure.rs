//! Deleted text is gone from stored reports, and from the store's files.

use corpusd::api::delete_documents_request::Target;
use corpusd::api::{self, FlagKind, JobState};

use super::client::{Gate, HELD, file, request, text};
use crate::support::{Daemon, Prose, Scratch, call, reason, until, wait, zip};

/// A word of the deleted text that no other text has.
const MARKER: &str = "quillwort";

fn marked(text: &str) -> String {
    format!("{text} The {MARKER} grows there.")
}

fn holds_marker(daemon: &Daemon, id: &str) -> bool {
    serde_json::to_string(&daemon.get(id)).unwrap().contains(MARKER)
}

/// Looks for zstd frames everywhere in the store's files, in use or not.
fn files_hold_marker(scratch: &Scratch) -> bool {
    ["store.sqlite", "store.sqlite-wal"].iter().any(|name| {
        let bytes = std::fs::read(scratch.data().join(name)).unwrap_or_default();
        (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&[0x28, 0xb5, 0x2f, 0xfd])).any(|at| {
            let mut plain = Vec::new();
            let _ = zstd::stream::copy_decode(&bytes[at..], &mut plain);
            String::from_utf8_lossy(&plain).contains(MARKER)
        })
    })
}

fn says_deleted(report: &api::Report) -> bool {
    report.flags.iter().filter(|flag| flag.kind() == FlagKind::TextDeleted).count() == 1
}

#[test]
fn a_deleted_source_loses_its_text_and_the_report_keeps_its_score() {
    let (scratch, mut prose) = (Scratch::on_sqlite(), Prose::new(1));
    let daemon = scratch.serve(&[]);
    let (gone, kept) = (prose.paragraph(3), prose.paragraph(2));
    daemon.add("gone", &marked(&gone));
    daemon.add("kept", &kept);
    let id = daemon.submit(request(text(&format!("{gone}\n\n{}\n\n{kept}", prose.sentence())))).id;
    let before = daemon.report(&id);
    assert!(holds_marker(&daemon, &id) && files_hold_marker(&scratch));

    daemon.delete(Target::Key("gone".into()));
    let after = daemon.report(&id);
    assert!(says_deleted(&after) && !holds_marker(&daemon, &id));
    assert!(after.sources[0].passages[0].sentences.iter().all(|pair| pair.source_text.is_empty()));
    assert_eq!(
        (after.similarity, &after.text, &after.sources[1]),
        (before.similarity, &before.text, &before.sources[1])
    );
    daemon.stop();
    assert!(!files_hold_marker(&scratch));
    scratch.ok(&["verify"]);
}

#[test]
fn a_source_deleted_while_the_job_runs_is_erased_too() {
    let (scratch, gate, mut prose) = (Scratch::new(), Gate::closed(), Prose::new(2));
    scratch.config(&gate.settings());
    let daemon = scratch.serve(&[]);
    let copied = prose.paragraph(3);
    daemon.add("gone", &marked(&copied));
    let id = daemon.submit(gate.request(text(&format!("{copied}\n\n{}", prose.text(90))))).id;
    gate.reached(1);
    daemon.delete(Target::Key("gone".into()));
    gate.open();

    let report = daemon.report(&id);
    assert!(report.sources.len() == 1 && says_deleted(&report));
    assert!(!holds_marker(&daemon, &id));
}

#[test]
fn a_deleted_submission_is_erased_from_its_jobs_and_their_rechecks() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let add = Some(api::AddAfterCheck { key: "mine".into(), ..Default::default() });
    let stored =
        daemon.submit(request(api::CheckSubmissionRequest { add, ..text(&marked(&Prose::new(3).text(90))) })).id;
    daemon.report(&stored);
    let document = daemon.get(&stored).result.unwrap().added.remove(0);
    let content = Some(api::check_submission_request::Content::DocumentId(document.id.clone()));
    let by_id = daemon.submit(request(api::CheckSubmissionRequest { content, ..Default::default() })).id;
    let ids = [daemon.recheck(&stored).id, stored, by_id];
    assert!(ids.iter().all(|id| daemon.report(id).text.contains(MARKER)));

    daemon.delete(Target::Id(document.id));
    for id in ids {
        assert!(says_deleted(&daemon.report(&id)) && !holds_marker(&daemon, &id));
        let recheck = wait(daemon.jobs().recheck_job(api::RecheckJobRequest { id, ..Default::default() }));
        assert_eq!(reason(&recheck.unwrap_err()), "DELETED");
    }
    daemon.stop();
    assert!(!files_hold_marker(&scratch));
}

#[test]
fn an_interrupted_job_does_not_bring_back_the_document_that_it_had_stored() {
    let (scratch, gate) = (Scratch::new(), Gate::closed());
    scratch.config(&gate.settings());
    let daemon = scratch.serve(&[]);
    let add = Some(api::AddAfterCheck { key: "mine".into(), ..Default::default() });
    let id =
        daemon.submit(gate.request(api::CheckSubmissionRequest { add, ..text(&marked(&Prose::new(5).text(90))) })).id;
    gate.reached(1);
    daemon.stop();
    scratch.ok(&["delete", "--key", "mine"]);

    gate.open();
    let daemon = scratch.serve(&[]);
    assert_eq!(daemon.await_job(&id).error.unwrap().reason, "DELETED");
    assert_eq!(daemon.status().documents, 0);
    assert!(!files_hold_marker(&scratch));
}

#[test]
fn deleting_an_order_or_an_author_erases_submissions_that_were_never_stored() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(4));
    let mut check = |order: &str, author: &str, mark: bool| {
        let essay = if mark { marked(&prose.text(90)) } else { prose.text(90) };
        request(api::CheckSubmissionRequest { order_id: order.into(), author_id: author.into(), ..text(&essay) })
    };
    let daemon = scratch.serve(&[]);
    let (done, other) = (daemon.submit(check("7", "", true)).id, daemon.submit(check("8", "w1", false)).id);
    let before = [&done, &other].map(|id| daemon.report(id));
    daemon.stop();

    scratch.config(HELD);
    let daemon = scratch.serve(&[]);
    let waiting = daemon.submit(check("9", "w2", true)).id;
    daemon.delete(Target::OrderId("7".into()));
    daemon.delete(Target::AuthorId("w2".into()));
    let waiting = daemon.job(&waiting);
    assert_eq!((waiting.state(), waiting.error.unwrap().reason.as_str()), (JobState::Failed, "DELETED"));
    assert!(!holds_marker(&daemon, &done));
    assert_eq!(daemon.report(&other), before[1]);
    daemon.stop();
    assert!(!files_hold_marker(&scratch));
}

#[test]
fn a_deleted_author_is_named_in_no_job() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(6));
    let daemon = scratch.serve(&[]);
    let (essay, named) = (prose.text(90), |what: &str| format!("{MARKER}-{what}"));
    let members = [("a.txt", essay.as_bytes()), ("b.txt", essay.as_bytes()), ("c.docx", b"PK"), ("d.exe", b"MZ\0\0")];
    let members = members.map(|(name, content)| (named(name), content));
    let archive = zip(&members.each_ref().map(|(name, content)| (name.as_str(), *content)));
    let submit = |check| {
        let id = daemon.submit(request(check)).id;
        daemon.await_job(&id);
        id
    };
    let own = |check| api::CheckSubmissionRequest { order_id: named("order"), author_id: named("author"), ..check };
    let add = Some(api::AddAfterCheck { key: named("key"), ..Default::default() });
    let ids = [
        submit(own(api::CheckSubmissionRequest { add, ..file(&named("batch.zip"), archive) })),
        submit(own(file(&named("empty.txt"), Vec::new()))),
        submit(own(text(&essay))),
        submit(text(&essay)),
    ];
    let review = Some(api::Review { note: named("note"), verdict: 1, ..Default::default() });
    call(daemon.jobs().review_job(api::ReviewJobRequest { id: ids[0].clone(), review, ..Default::default() }));
    assert!(ids.iter().all(|id| holds_marker(&daemon, id)));

    daemon.delete(Target::AuthorId(named("author")));
    for id in &ids {
        assert!(!holds_marker(&daemon, id), "{:?}", daemon.get(id));
    }
    assert_eq!(daemon.job(&ids[0]).reviews[0].verdict, 1);
    assert_eq!(daemon.job(&ids[1]).error.unwrap().reason, "EMPTY");
    assert_eq!(daemon.report(&ids[3]).similarity, 1.0);
    daemon.stop();
    assert!(!files_hold_marker(&scratch));
}

#[test]
fn a_running_job_does_not_store_the_submission_of_an_order_that_was_deleted() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    // Long, so that the delete arrives while it is being read.
    let long = text(&Prose::new(7).text(300_000));
    let check = api::CheckSubmissionRequest { order_id: "7".into(), add: Some(Default::default()), ..long };
    let id = daemon.submit(request(check)).id;
    until("the job to start", || daemon.job(&id).state() != JobState::Queued);
    daemon.delete(Target::OrderId("7".into()));
    until("the attempt to end", || daemon.status().running_jobs == 0);
    assert_eq!(daemon.status().documents, 0);
}
