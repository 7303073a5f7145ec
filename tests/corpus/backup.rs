//! Backups while serving, and restoring from them.

use std::fs;

use super::*;

#[test]
fn a_backup_taken_under_writes_restores_to_a_working_corpus() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let kept = daemon.add("kept", &essay(1));
    let backup = std::thread::scope(|scope| {
        scope.spawn(|| (10..20).for_each(|seed| drop(daemon.add(&seed.to_string(), &essay(seed)))));
        call(daemon.admin().backup(api::BackupRequest::default()))
    });
    let later = daemon.add("later", &essay(2));
    assert_eq!(fs::read_dir(scratch.data().join("backups")).unwrap().count(), 1);

    let restored = Scratch::new();
    restored.ok(&["restore", &backup.path]);
    assert_eq!(fs::read_dir(scratch.data().join("backups")).unwrap().count(), 1, "a restore only reads");
    let documents = listed(&restored);
    assert!(documents.len() as u32 == backup.documents && documents.contains(&kept));
    assert_eq!(matches(&restored, &format!("{}\n\n{}", essay(1), essay(2))), ["kept"]);
    let daemon = restored.serve(&[]);
    assert!((30..42).all(|seed| daemon.add(&seed.to_string(), &essay(seed)).id != later.id), "an id is never reused");
    assert_sound(&daemon);
}

#[test]
fn neither_backup_nor_restore_overwrites_anything() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", essay(1));
    ingest(&scratch, &["archive"]);
    scratch.ok(&["backup", "copy.sqlite"]);
    scratch.run(&["backup", "archive/1/a.txt"]).exits(2);
    assert_eq!(scratch.read("archive/1/a.txt"), essay(1));
    assert!(scratch.run(&["restore", "copy.sqlite"]).exits(2).stderr.contains("holds a corpus already"));
}

#[test]
fn a_file_that_is_no_whole_backup_is_refused() {
    let scratch = Scratch::on_sqlite();
    scratch.write("archive/1/a.txt", essay(1));
    ingest(&scratch, &["archive"]);
    scratch.ok(&["backup", "copy.sqlite"]);
    let whole = fs::read(scratch.path("copy.sqlite")).unwrap();
    scratch.write("cut.sqlite", &whole[..whole.len() / 2]);
    scratch.write("empty.sqlite", "");
    rusqlite::Connection::open(scratch.path("other.sqlite")).unwrap().execute("CREATE TABLE t (x)", []).unwrap();
    for file in ["cut.sqlite", "empty.sqlite", "other.sqlite", "archive/1/a.txt", "absent.sqlite"] {
        let output = scratch.run(&["restore", file, "--data", "new"]);
        assert!(output.code > 0 && output.stderr.contains(file), "{output:?}");
    }
    scratch.ok(&["restore", "copy.sqlite", "--data", "new"]);
}
