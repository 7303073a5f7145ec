//! Several nodes on one PostgreSQL database keep the promises of one. These need `CORPUSD_TEST_POSTGRES`.

use super::*;
use crate::support::{drain, until};

fn node(scratch: &Scratch, name: &str, flags: &[&str]) -> Daemon {
    let daemon = scratch.serve(&[&["--data", name], flags].concat());
    settled(&daemon);
    daemon
}

fn adding(text: String) -> api::CheckSubmissionRequest {
    let content = Some(api::check_submission_request::Content::Text(text));
    api::CheckSubmissionRequest { content, add: Some(Default::default()), ..Default::default() }
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn an_add_and_an_erasure_hold_at_once_on_every_node_and_a_reindex_rolls_through() {
    let scratch = Scratch::on_postgres();
    let (one, other) = (node(&scratch, "one", &[]), node(&scratch, "other", &[]));
    for seed in 0..5 {
        one.add("a", &essay(seed));
        assert_eq!(source_paths(&other.check(&essay(seed))), ["a"]);
    }
    other.add("b", &essay(9));
    assert_eq!(source_paths(&node(&scratch, "new", &[]).check(&essay(9))), ["b"]);
    delete(&other, Target::Key("a".into()));
    assert_eq!(one.check(&essay(4)).outcome(), api::Outcome::NoMatches);
    let before = settled(&other).generation;
    rebuild(&one);
    until("the other node to rebuild", || settled(&other).generation > before);
    assert_eq!(one.status().nodes.len(), 3);
    [&one, &other].into_iter().for_each(assert_sound);
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn of_two_copies_sent_to_two_nodes_at_once_the_later_finds_the_earlier() {
    let scratch = Scratch::on_postgres();
    let nodes = [node(&scratch, "one", &[]), node(&scratch, "other", &[])];
    for seed in 0..6 {
        let found: usize = std::thread::scope(|scope| {
            let send = |mut client: api::corpus_service_client::CorpusServiceClient<_>| {
                scope.spawn(move || call(client.check_submission(adding(essay(seed)))).report.unwrap().sources.len())
            };
            [send(nodes[0].corpus()), send(nodes[1].corpus())].into_iter().map(|sent| sent.join().unwrap()).sum()
        });
        assert_eq!(found, 1);
    }
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
#[cfg(feature = "failpoints")]
fn a_killed_nodes_job_finishes_elsewhere() {
    let scratch = Scratch::on_postgres();
    let mut command = scratch.serve_command(&["--data", "one"]);
    command.env("FAILPOINTS", "job-checked=pause");
    let one = Daemon::start(command);
    let request = api::SubmitJobRequest { check: Some(adding(essay(1))), ..Default::default() };
    let id = call(one.jobs().submit_job(request)).job.unwrap().id;
    until("the job to store its text", || one.status().documents == 1);
    let other = node(&scratch, "other", &[]);
    one.kill();
    let job = drain(other.jobs().watch_job(api::WatchJobRequest { id })).unwrap().pop().unwrap().job.unwrap();
    assert_eq!((job.outcome(), job.attempts, other.status().documents), (api::Outcome::NoMatches, 2, 1));
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_corpus_moves_between_the_engines_whole() {
    let shared = Scratch::on_postgres();
    let (first, last) = (Scratch::on_sqlite(), Scratch::on_sqlite());
    first.write("archive/1/final\u{7}.txt", essay(1));
    first.write("archive/1/empty.txt", "");
    ingest(&first, &["archive"]);
    first.serve(&[]).add("with\0nul", &essay(2));
    for (from, to) in [(&first, &shared), (&shared, &last)] {
        from.ok(&["backup", "moved.sqlite"]);
        to.ok(&["restore", from.path("moved.sqlite").to_str().unwrap()]);
        to.ok(&["verify"]);
        for listing in ["list", "failed", "history"] {
            assert_eq!(to.ok(&[listing, "--json"]).stdout, first.ok(&[listing, "--json"]).stdout);
        }
    }
    assert_eq!(source_paths(&last.serve(&[]).check(&essay(2))), ["with\0nul"]);
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn an_erasure_reaches_the_backup_folder_of_every_node() {
    let scratch = Scratch::on_postgres();
    let (one, _other) = (node(&scratch, "one", &[]), node(&scratch, "other", &[]));
    scratch.write("other/backups/older.sqlite", "");
    one.add("a", &essay(1));
    delete(&one, Target::Key("a".into()));
    until("the list of erasures", || scratch.path("other/backups/erasures.jsonl").exists());
}
