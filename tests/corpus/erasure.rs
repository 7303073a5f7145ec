//! Deleted text leaves every file, and a full disk loses nothing.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::*;
use crate::support::{docx, until};

/// The store compresses, so it is searched for the stored bytes themselves.
fn stored_bytes(scratch: &Scratch, condition: &str) -> Vec<Vec<u8>> {
    let store = rusqlite::Connection::open(scratch.data().join("store.sqlite")).unwrap();
    let sql = format!(
        "SELECT substr(bytes, length(bytes) / 2, 24) FROM documents d JOIN texts t ON t.id = d.text
         JOIN blobs b ON b.id IN (t.body, d.original) WHERE {condition}"
    );
    store.prepare(&sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn files(folder: &Path) -> impl Iterator<Item = (std::path::PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries.filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?)))
}

fn traces(scratch: &Scratch, pieces: &[Vec<u8>]) -> usize {
    let pieces: HashSet<&[u8]> = pieces.iter().map(Vec::as_slice).collect();
    files(&scratch.data()).map(|(_, bytes)| bytes.windows(24).filter(|window| pieces.contains(window)).count()).sum()
}

/// How many texts lie in the segments of all generations, removed or not, and whether other segments' files remain.
fn texts_in_index_files(scratch: &Scratch) -> (u64, bool) {
    let files: Vec<_> = files(&scratch.data().join("index")).collect();
    let metas = files.iter().filter(|(path, _)| path.ends_with("meta.json"));
    let segments: Vec<serde_json::Value> = metas
        .flat_map(|(_, bytes)| {
            serde_json::from_slice::<serde_json::Value>(bytes).unwrap()["segments"].as_array().unwrap().clone()
        })
        .collect();
    let postings = files.iter().filter(|(path, _)| path.extension().is_some_and(|ending| ending == "idx")).count();
    (segments.iter().map(|segment| segment["max_doc"].as_u64().unwrap()).sum(), postings > segments.len())
}

#[test]
fn deleted_text_leaves_the_store_its_log_and_both_generations() {
    let scratch = Scratch::on_sqlite();
    for seed in 0..200 {
        scratch
            .write(format!("archive/{}/{seed}.txt", seed % 20), Prose::new(seed).text(100 + seed as usize * 7 % 900));
    }
    ingest(&scratch, &["archive"]);
    scratch.ok(&["reindex"]);
    // Deleting most rows, a few at a time, is what makes SQLite move the others about.
    let pieces = stored_bytes(&scratch, "order_id != '0'");
    assert_eq!(traces(&scratch, &pieces), 190);
    let daemon = scratch.serve(&[]);
    for order in 1..20 {
        assert_eq!(delete(&daemon, Target::OrderId(order.to_string())), 10);
    }
    assert_eq!(traces(&scratch, &pieces), 0);
    until("the index's files to be rewritten", || texts_in_index_files(&scratch) == (2 * 10, false));
    assert_sound(&daemon);
}

#[test]
fn a_short_command_erases_before_it_ends_and_the_space_is_used_again() {
    let scratch = Scratch::on_sqlite();
    for seed in 0..9 {
        scratch.write(format!("archive/{seed}/a.txt"), essay(seed));
    }
    scratch.write("archive/9/copy.txt", essay(0));
    scratch.write("upload.docx", docx(&essay(20)));
    ingest(&scratch, &["archive"]);
    scratch.check(&["upload.docx", "--add", "--order", "1"]);
    let pieces = stored_bytes(&scratch, "order_id = '1'");
    assert_eq!(pieces.len(), 3, "two texts and an original");
    scratch.ok(&["delete", "--order", "1"]);
    assert_eq!((traces(&scratch, &pieces), texts_in_index_files(&scratch)), (0, (8, false)));

    scratch.ok(&["delete", "--order", "0"]);
    assert_eq!(matches(&scratch, &essay(0)), ["9/copy.txt"], "another holder keeps the text");
    let shorter = &essay(30)[..1200];
    scratch.write("archive/30/a.txt", shorter);
    ingest(&scratch, &["archive"]);
    assert_eq!(matches(&scratch, shorter), ["30/a.txt"]);
    scratch.ok(&["verify"]);
}

/// A limit on the size of files stands in for a full disk, which a test could only make as root.
#[test]
fn a_full_disk_gives_a_clear_error_and_keeps_what_was_acknowledged() {
    let scratch = Scratch::on_sqlite();
    scratch.write("first/1/a.txt", essay(1));
    ingest(&scratch, &["first"]);
    for seed in 100..700 {
        scratch.write(format!("second/{seed}/a.txt"), Prose::new(seed).text(1500));
    }
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 3000; exec \"$0\" ingest second --data corpusd-data",
        env!("CARGO_BIN_EXE_corpusd"),
    ]);
    let stderr = crate::support::Output::of(limited.current_dir(scratch.root())).exits(2).stderr;
    assert!(stderr.contains("disk") && stderr.contains("full"), "{stderr}");
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.txt"]);
    scratch.ok(&["verify"]);
    ingest(&scratch, &["second"]);
    assert_eq!(scratch.status().documents, 601);
}
