//! "No matches" is a promise that everything was checked against everything acknowledged.

use std::fs;

use api::Outcome;
use api::check_submission_request::Content;

use super::*;
use crate::support::{reason, until, wait, zip};

fn stored(name: &str, content: Vec<u8>, key: &str) -> api::CheckSubmissionRequest {
    let content = Some(Content::File(api::File { name: name.into(), content, ..Default::default() }));
    api::CheckSubmissionRequest {
        content,
        add: Some(api::AddAfterCheck { key: key.into(), metadata: None }),
        ..Default::default()
    }
}

#[test]
fn a_member_that_is_not_read_makes_the_whole_incomplete_and_is_listed() {
    let scratch = Scratch::new();
    let archive =
        zip(&[("note.txt", essay(1).as_bytes()), ("essay.bin", &[0, 1, 2, 0, 255, 0, 3, 0]), (".DS_Store", &[0])]);
    scratch.write("archive/1/all.zip", &archive);
    let daemon = scratch.serve(&[]);
    let request = api::CheckSubmissionRequest { add: None, ..stored("all.zip", archive, "") };
    let answer = call(daemon.corpus().check_submission(request));
    assert_eq!(
        (answer.report.unwrap().outcome(), answer.skipped_members),
        (Outcome::Incomplete, vec!["essay.bin".to_owned()])
    );
    ingest(&scratch, &["archive"]);
    assert_eq!(scratch.ok(&["failed", "--json"]).one::<api::FileProblem>().path, "1/all.zip/essay.bin");
}

#[test]
fn a_text_with_no_counted_word_is_incomplete() {
    let scratch = Scratch::new();
    scratch.write("a.txt", essay(1));
    scratch.serve(&[]).stop();
    assert_eq!(scratch.check(&["a.txt", "--template", "a.txt"]).outcome(), Outcome::Incomplete);
}

#[test]
fn an_archives_key_hides_only_its_own_members_and_a_failed_call_stores_nothing() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("1042/final", &essay(1));
    let answer =
        call(daemon.corpus().check_submission(stored("a.zip", zip(&[("a.txt", essay(1).as_bytes())]), "1042")));
    assert_eq!(source_paths(&answer.members[0]), ["1042/final"]);
    let taking = stored("b.zip", zip(&[("b.txt", essay(2).as_bytes()), ("final", essay(3).as_bytes())]), "1042");
    for second in [stored("b.txt", essay(3).into(), &"k".repeat(9000)), taking] {
        let submissions = vec![stored("a.txt", essay(2).into(), "first"), second];
        assert_eq!(
            reason(&wait(daemon.corpus().check_batch(api::CheckBatchRequest { submissions })).unwrap_err()),
            "INVALID_ARGUMENT"
        );
        assert_eq!(daemon.status().documents, 2);
    }
}

#[test]
fn a_store_that_is_empty_or_gone_is_refused_and_nothing_is_touched() {
    let scratch = Scratch::on_sqlite();
    scratch.write("archive/1/a.txt", essay(1));
    ingest(&scratch, &["archive"]);
    scratch.ok(&["backup", "backup.sqlite"]);
    let store = scratch.data().join("store.sqlite");
    for lose in [|store| fs::remove_file(store), |store| fs::write(store, "")] {
        lose(&store).unwrap();
        for command in [&["status"][..], &["ingest", "archive"], &["verify"]] {
            assert!(scratch.run(command).exits(2).stderr.contains("corpusd restore"));
        }
        assert!(scratch.data().join("index/1").exists());
    }
    scratch.ok(&["restore", "backup.sqlite"]);
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt"]);
}

#[test]
fn the_index_follows_only_its_own_store_and_a_store_that_is_behind_warns() {
    let (scratch, other) = (Scratch::on_sqlite(), Scratch::on_sqlite());
    for (scratch, seed) in [(&scratch, 1), (&other, 2)] {
        scratch.write("archive/1/a.txt", essay(seed));
        ingest(scratch, &["archive"]);
    }
    let store = scratch.data().join("store.sqlite");
    fs::copy(other.data().join("store.sqlite"), &store).unwrap();
    assert_eq!(matches(&scratch, &essay(2)), ["1/a.txt"]);
    assert_eq!(scratch.status().warnings, [""; 0]);

    let earlier = fs::read(&store).unwrap();
    let lost = {
        let daemon = scratch.serve(&[]);
        (daemon.add("lost", &essay(3)), daemon.stop()).0
    };
    fs::write(&store, earlier).unwrap();
    let daemon = scratch.serve(&[]);
    settled(&daemon);
    assert_ne!(daemon.add("next", &essay(4)).id, lost.id);
    assert!(daemon.status().warnings[0].contains("corpusd acknowledge"));
    scratch.ok(&["acknowledge"]);
    assert_eq!(daemon.status().warnings, [""; 0]);
}

#[test]
fn an_erased_file_stays_out_under_a_new_name_and_a_new_file_takes_its_place() {
    let scratch = Scratch::new();
    let file = scratch.write("archive/1/a.txt", essay(1));
    ingest(&scratch, &["archive"]);
    scratch.ok(&["delete", "--document", &listed(&scratch)[0].id]);
    fs::rename(&file, scratch.path("archive/1/b.txt")).unwrap();
    fs::write(&file, essay(2)).unwrap();
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [1, 0, 0, 1, 0]);
    assert_eq!((matches(&scratch, &essay(1)).len(), matches(&scratch, &essay(2))), (0, vec!["1/a.txt".to_owned()]));
}

#[test]
fn a_watched_link_is_followed_when_it_is_pointed_elsewhere() {
    let scratch = Scratch::new();
    let link = scratch.path("current");
    scratch.write("old/1/a.txt", essay(1));
    scratch.write("new/2/a.txt", essay(2));
    std::os::unix::fs::symlink("old", &link).unwrap();
    let daemon = scratch.serve(&["--watch", "current"]);
    until("the first scan", || daemon.status().documents == 1);
    fs::remove_file(&link).and_then(|()| std::os::unix::fs::symlink("new", &link)).unwrap();
    until("the second scan", || daemon.status().documents == 2);
}

#[test]
fn the_answer_for_very_many_refused_members_fits_a_stock_client() {
    let names: Vec<String> = (0..20_000).map(|number| format!("{}/{number}.bin", "folder".repeat(20))).collect();
    let (scratch, copied) = (Scratch::new(), essay(1));
    let mut members: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &[0, 1, 0, 255, 0, 2][..])).collect();
    members.push(("essay.txt", copied.as_bytes()));
    let daemon = scratch.serve(&[]);
    daemon.add("old", &copied);
    let answer = call(
        daemon
            .corpus()
            .check_submission(api::CheckSubmissionRequest { add: None, ..stored("a.zip", zip(&members), "") }),
    );
    assert!(prost::Message::encoded_len(&answer) <= 4 << 20);
    assert_eq!(answer.members.len() + answer.omitted_members as usize, members.len());
    assert_eq!(source_paths(answer.members.last().unwrap()), ["old"]);
}

#[test]
fn a_command_leaves_everything_in_the_store_file() {
    let scratch = Scratch::on_sqlite();
    for order in 1..=6 {
        scratch.write(format!("archive/{order}/a.txt"), essay(order));
        ingest(&scratch, &["archive"]);
        assert_eq!(fs::metadata(scratch.data().join("store.sqlite-wal")).map_or(0, |log| log.len()), 0);
    }
}
