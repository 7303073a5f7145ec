//! A data folder of every released format stays readable. A released fixture is never made again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use api::check_submission_request::Content;
use api::{JobState, add_document_request};
use rusqlite::Connection;

use super::*;
use crate::support::{Output, docx, drain, zip};

const NOTE: &str = "Copied from order 3.";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// A data folder with its SQLite store, or a node's folder with a dump of its database.
fn fixture(version: u32, engine: &str) -> PathBuf {
    fixtures().join(format!("format-{version}/{engine}.tar.zst"))
}

/// The newest format needs no fixture while the changelog has changes that are not released.
fn released(first: u32, newest: u32) -> impl Iterator<Item = u32> {
    let is_open = include_str!("../../CHANGELOG.md").contains("\n## Unreleased");
    (first..=newest).filter(move |&version| version < newest || !is_open || fixture(version, "data").exists())
}

fn unpack(fixture: &Path, scratch: &Scratch) {
    let packed = File::open(fixture).expect("each released format needs a fixture; see docs/storage.md");
    tar::Archive::new(zstd::Decoder::new(packed).unwrap()).unpack(scratch.data()).unwrap();
    scratch.config("[jobs]\nretention_days = 0\n");
}

fn text(name: &str) -> String {
    fs::read_to_string(fixtures().join("texts").join(name)).unwrap()
}

fn store(scratch: &Scratch) -> Connection {
    Connection::open(scratch.data().join("store.sqlite")).unwrap()
}

/// The statements that made the store's tables, indexes and triggers.
fn schema(scratch: &Scratch) -> String {
    let sql = "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema";
    store(scratch).query_row(sql, [], |row| row.get(0)).unwrap()
}

fn lines(scratch: &Scratch, sql: &str) -> Vec<String> {
    let mut lines = Vec::from_iter(scratch.database().query(sql, &[]).unwrap().iter().map(|row| row.get(0)));
    lines.sort();
    lines
}

/// The columns and indexes in PostgreSQL.
fn postgres_schema(scratch: &Scratch) -> Vec<String> {
    let sql = "SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type, collation_name, is_nullable,
                                column_default, is_identity)
               FROM information_schema.columns WHERE table_schema = current_schema()
               UNION SELECT replace(indexdef, schemaname, '') FROM pg_indexes WHERE schemaname = current_schema()";
    lines(scratch, sql)
}

/// Submits a check of a text, with the text's name as the request id.
fn submit(daemon: &Daemon, name: &str) -> api::Job {
    let content = Some(Content::Text(text(name)));
    let check = Some(api::CheckSubmissionRequest { content, order_id: "4".into(), ..Default::default() });
    let request = api::SubmitJobRequest { check, request_id: name.into(), ..Default::default() };
    call(daemon.jobs().submit_job(request)).job.unwrap()
}

fn report_of(daemon: &Daemon, job: &api::Job) -> api::Report {
    drain(daemon.jobs().watch_job(api::WatchJobRequest { id: job.id.clone() })).unwrap();
    call(daemon.jobs().get_job(api::GetJobRequest { id: job.id.clone() })).result.unwrap().report.unwrap()
}

#[test]
fn a_data_folder_of_every_format_still_serves() {
    let fresh = Scratch::on_sqlite();
    let newest = fresh.serve(&[]).status().store_version;
    for version in released(1, newest) {
        let scratch = Scratch::on_sqlite();
        unpack(&fixture(version, "data"), &scratch);
        let daemon = scratch.serve(&[]);
        assert_eq!(schema(&scratch), schema(&fresh), "a released migration was edited");
        assert_serves(version, &scratch, &daemon);
    }
}

#[test]
fn a_backup_of_every_format_is_restored() {
    let newest = Scratch::on_sqlite().serve(&[]).status().store_version;
    for version in released(1, newest) {
        let (old, restored) = (Scratch::on_sqlite(), Scratch::new());
        unpack(&fixture(version, "data"), &old);
        let backup = old.data().join("backup.sqlite");
        store(&old).execute("VACUUM INTO ?", [backup.to_str()]).unwrap();
        restored.ok(&["restore", backup.to_str().unwrap()]);
        restored.ok(&["verify"]);
        assert_eq!(matches(&restored, &text("kiln.md")), ["1/kiln.md"]);
    }
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_postgres_database_of_every_format_still_serves() {
    let fresh = Scratch::on_postgres();
    let newest = fresh.serve(&[]).status().store_version;
    for version in released(2, newest) {
        let scratch = Scratch::on_postgres();
        unpack(&fixture(version, "postgres"), &scratch);
        scratch.database().batch_execute(&scratch.read("corpusd-data/dump.sql")).unwrap();
        // Providers install extensions, whose views cannot be written.
        scratch.database().batch_execute("CREATE VIEW theirs AS SELECT 'a'::text AS name").unwrap();
        let daemon = scratch.serve(&[]);
        scratch.database().batch_execute("DROP VIEW theirs").unwrap();
        assert_eq!(postgres_schema(&scratch), postgres_schema(&fresh), "a released migration was edited");
        assert_serves(version, &scratch, &daemon);
    }
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn both_engines_have_the_same_columns() {
    let (shared, alone) = (Scratch::on_postgres(), Scratch::on_sqlite());
    let _daemons = (shared.serve(&[]), alone.serve(&[]));
    let sql = "SELECT concat_ws(' ', table_name, ordinal_position, column_name) FROM information_schema.columns
               WHERE table_schema = current_schema() AND table_name != 'store_version'";
    let in_postgres = lines(&shared, sql).join("\n");
    let sql = "SELECT group_concat(line, char(10) ORDER BY line) FROM (
                   SELECT concat_ws(' ', t.name, cid + 1, c.name) AS line FROM sqlite_schema t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%')";
    assert_eq!(store(&alone).query_row(sql, [], |row| row.get::<_, String>(0)).unwrap(), in_postgres);
}

fn assert_serves(version: u32, scratch: &Scratch, daemon: &Daemon) {
    let status = daemon.status();
    let index = status.index.unwrap();
    assert_eq!((status.documents, status.failed_files), (3, 1));
    assert!(index.ready || version == 1, "the last release's index answers while a newer schema is built");
    settled(daemon);
    assert_sound(daemon);
    assert_documents(scratch, daemon);
    assert_jobs(daemon);

    // The root is gone, so only the upload can be read again, from its stored bytes.
    let summary: api::IngestSummary = scratch.ok(&["reextract", "--all", "--json"]).one();
    assert_eq!((summary.updated + summary.unchanged, summary.failed), (1, 0));

    // Only a stored sketch that still means the same can lead to this pair.
    daemon.add("again", &(text("tides.txt") + " It works."));
    let clusters = call(daemon.corpus().list_duplicates(api::ListDuplicatesRequest::default())).clusters;
    assert_eq!(paths(&clusters[0].documents), ["tides.docx", "again"]);
}

fn assert_documents(scratch: &Scratch, daemon: &Daemon) {
    let documents = listed(scratch);
    assert_eq!(paths(&documents), ["1/kiln.md", "1/more.zip/bells.txt", "tides.docx"]);
    let (file, upload) = (&documents[0], &documents[2]);
    assert_eq!((metadata(file).order_id.as_str(), file.format.as_str()), ("1", "md"));
    assert_eq!(metadata(file).role(), api::Role::Deliverable);
    assert_eq!((upload.key.as_str(), upload.format.as_str()), ("tides", "docx"));
    assert_eq!(metadata(upload).labels, ["history"]);
    for (name, document) in ["kiln.md", "bells.txt", "tides.txt"].into_iter().zip(&documents) {
        assert_eq!(source_paths(&daemon.check(&text(name))), [document.path.as_str()]);
    }
    assert_eq!(source_paths(&daemon.check(&text("deleted.txt"))), [""; 0]);
}

/// A retry finds each stored job by its request id.
fn assert_jobs(daemon: &Daemon) {
    let done = submit(daemon, "tides.txt");
    assert_eq!((done.state(), done.reviews[0].note.as_str()), (JobState::Done, NOTE));
    let report = report_of(daemon, &done);
    assert_eq!((source_paths(&report), report.similarity), (vec!["tides.docx".to_owned()], 1.0));
    assert_eq!(report.text, text("tides.txt"));
    assert_eq!(source_paths(&report_of(daemon, &submit(daemon, "kiln.md"))), ["1/kiln.md"]);
    assert_eq!(call(daemon.jobs().list_jobs(api::ListJobsRequest::default())).jobs.len(), 2);
}

#[test]
#[ignore = "writes into tests/fixtures; run it once, when a format is released"]
fn write_the_fixture_for_sqlite() {
    let scratch = Scratch::on_sqlite();
    let sql = "PRAGMA secure_delete = ON; UPDATE roots SET path = CAST('/nonexistent/archive' AS BLOB)";
    let version = fill(&scratch, || store(&scratch).execute_batch(sql).unwrap());
    pack(&scratch.data(), &fixture(version, "data"));
}

#[test]
#[ignore = "writes into tests/fixtures; run it once, when a format is released"]
fn write_the_fixture_for_postgres() {
    let scratch = Scratch::on_postgres();
    let sql = "UPDATE roots SET path = '/nonexistent/archive'";
    let version = fill(&scratch, || scratch.database().batch_execute(sql).unwrap());
    let schema = lines(&scratch, "SELECT current_schema()::text").remove(0);
    let url = std::env::var("CORPUSD_TEST_POSTGRES").unwrap();
    let dump = Output::of(Command::new("pg_dump").args(["--inserts", "--no-owner", "--schema", &schema, &url]));
    // Without its schema's name and psql's own commands, it loads into any schema.
    let dump = dump.exits(0).stdout.replace(&format!("{schema}."), "");
    let dropped = ["--", "\\", "SET ", "CREATE SCHEMA", "SELECT pg_catalog.set_config"];
    let kept = dump.lines().filter(|line| !dropped.iter().any(|start| line.starts_with(start)));
    scratch.write("corpusd-data/dump.sql", Vec::from_iter(kept).join("\n"));
    pack(&scratch.data(), &fixture(version, "postgres"));
}

/// Gives the store's version.
fn fill(scratch: &Scratch, rename_root: impl FnOnce()) -> u32 {
    scratch.write("archive/1/kiln.md", text("kiln.md"));
    scratch.write("archive/1/more.zip", zip(&[("bells.txt", text("bells.txt").as_bytes())]));
    scratch.write("archive/1/empty.txt", "");
    scratch.write("archive/2/deleted.txt", text("deleted.txt"));
    ingest(scratch, &["archive", "--role", "deliverable"]);
    scratch.ok(&["delete", "--order", "2"]);
    // Before any report can name it, the root gets a path that says nothing about this machine.
    rename_root();

    let daemon = scratch.serve(&[]);
    let file = api::File { name: "tides.docx".into(), content: docx(&text("tides.txt")), ..Default::default() };
    call(daemon.corpus().add_document(api::AddDocumentRequest {
        content: Some(add_document_request::Content::File(file)),
        key: "tides".into(),
        metadata: Some(api::Metadata { order_id: "3".into(), labels: vec!["history".into()], ..Default::default() }),
        ..Default::default()
    }));
    let job = submit(&daemon, "tides.txt");
    report_of(&daemon, &job);
    let review = Some(api::Review { note: NOTE.into(), ..Default::default() });
    call(daemon.jobs().review_job(api::ReviewJobRequest { id: job.id, review, ..Default::default() }));
    daemon.stop();

    let daemon = scratch.serve(&["--set", "jobs.workers=0"]);
    assert_eq!(submit(&daemon, "kiln.md").state(), JobState::Queued);
    let version = daemon.status().store_version;
    daemon.stop();
    version
}

fn pack(data: &Path, packed: &Path) {
    fs::create_dir_all(packed.parent().unwrap()).unwrap();
    let file = File::create_new(packed).expect("this format has its fixture already");
    let mut archive = tar::Builder::new(zstd::Encoder::new(file, 19).unwrap());
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(".", data).unwrap();
    archive.into_inner().unwrap().finish().unwrap();
}
