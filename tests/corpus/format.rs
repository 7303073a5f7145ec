//! A data folder of every released format stays readable. A released fixture is never made again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use api::check_submission_request::Content;
use api::{JobState, add_document_request};
use rusqlite::Connection;

use super::*;
use crate::support::{docx, drain, zip};

const NOTE: &str = "Copied from order 3.";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

fn fixture(version: u32) -> PathBuf {
    fixtures().join(format!("format-{version}/data.tar.zst"))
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
    for version in 1..=newest {
        let scratch = Scratch::on_sqlite();
        let packed = File::open(fixture(version)).expect("each format needs a fixture; see docs/storage.md");
        tar::Archive::new(zstd::Decoder::new(packed).unwrap()).unpack(scratch.data()).unwrap();
        scratch.config("[jobs]\nretention_days = 0\n");
        let daemon = scratch.serve(&[]);
        assert_eq!(schema(&scratch), schema(&fresh), "a released migration was edited");
        let status = daemon.status();
        let index = status.index.unwrap();
        assert_eq!((status.documents, status.failed_files), (3, 1));
        assert!(index.ready, "the stored index answers while a newer schema is built");
        assert_sound(&daemon);
        assert_documents(&scratch, &daemon);
        assert_jobs(&daemon);

        // The root is gone, so only the upload can be read again, from its stored bytes.
        let summary: api::IngestSummary = scratch.ok(&["reextract", "--all", "--json"]).one();
        assert_eq!((summary.updated + summary.unchanged, summary.failed), (1, 0));

        // Only a stored sketch that still means the same can lead to this pair.
        daemon.add("again", &(text("tides.txt") + " It works."));
        let clusters = call(daemon.corpus().list_duplicates(api::ListDuplicatesRequest::default())).clusters;
        assert_eq!(paths(&clusters[0].documents), ["tides.docx", "again"]);
    }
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
#[ignore = "writes into tests/fixtures; run it once for a new format"]
fn write_the_fixture_of_this_format() {
    let scratch = Scratch::new();
    scratch.write("archive/1/kiln.md", text("kiln.md"));
    scratch.write("archive/1/more.zip", zip(&[("bells.txt", text("bells.txt").as_bytes())]));
    scratch.write("archive/1/empty.txt", "");
    scratch.write("archive/2/deleted.txt", text("deleted.txt"));
    ingest(&scratch, &["archive", "--role", "deliverable"]);
    scratch.ok(&["delete", "--order", "2"]);
    // Before any report can name it, the root gets a path that says nothing about this machine.
    let sql = "PRAGMA secure_delete = ON; UPDATE roots SET path = CAST('/nonexistent/archive' AS BLOB)";
    store(&scratch).execute_batch(sql).unwrap();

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
    pack(&scratch.data(), &fixture(version));
}

fn pack(data: &Path, packed: &Path) {
    fs::create_dir_all(packed.parent().unwrap()).unwrap();
    let file = File::create_new(packed).expect("this format has its fixture already");
    let mut archive = tar::Builder::new(zstd::Encoder::new(file, 19).unwrap());
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(".", data).unwrap();
    archive.into_inner().unwrap().finish().unwrap();
}
