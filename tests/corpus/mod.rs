//! The keeping of data: ingest, metadata, generations, erasure, backups, duplicates and audits.

mod audit;
mod backup;
mod database;
mod documents;
mod duplicates;
mod erasure;
#[cfg(feature = "failpoints")]
mod faults;
mod files;
mod format;
mod generations;
mod going_back;
mod ingest;
mod manifest;
mod model;
mod nodes;
mod orders;
mod safeguards;
mod unchecked;
mod versions;

use crate::support::{Daemon, Prose, Scratch, call, poll};
use corpusd::api::{self, delete_documents_request::Target};

/// About 270 words that share no phrase with another seed's.
fn essay(seed: u64) -> String {
    Prose::new(seed).text(200)
}

/// Runs `ingest` with these arguments, whatever its exit status.
#[track_caller]
fn ingest(scratch: &Scratch, args: &[&str]) -> api::IngestSummary {
    let output = scratch.run(&[&["ingest", "--json"], args].concat());
    let summary: api::IngestSummary = output.one();
    output.exits(i32::from(summary.failed > 0));
    summary
}

/// Added, updated, unchanged, skipped and failed.
fn counts(summary: &api::IngestSummary) -> [u32; 5] {
    [summary.added, summary.updated, summary.unchanged, summary.skipped, summary.failed]
}

/// Every document, by path.
#[track_caller]
fn listed(scratch: &Scratch) -> Vec<api::Document> {
    let mut documents: Vec<api::Document> = scratch.ok(&["list", "--json"]).lines();
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    documents
}

fn paths(documents: &[api::Document]) -> Vec<&str> {
    documents.iter().map(|document| document.path.as_str()).collect()
}

fn metadata(document: &api::Document) -> &api::Metadata {
    document.metadata.as_ref().unwrap()
}

fn source_paths(report: &api::Report) -> Vec<String> {
    let mut paths: Vec<_> =
        report.sources.iter().map(|source| source.document.as_ref().unwrap().path.clone()).collect();
    paths.sort();
    paths
}

/// The paths of the documents that a text matches.
#[track_caller]
fn matches(scratch: &Scratch, text: &str) -> Vec<String> {
    scratch.write("submission.txt", text);
    source_paths(&scratch.check(&["submission.txt"]))
}

#[track_caller]
fn delete(daemon: &Daemon, target: Target) -> u32 {
    let request = api::DeleteDocumentsRequest { target: Some(target), ..Default::default() };
    match crate::support::wait(daemon.corpus().delete_documents(request)) {
        Err(unknown) if unknown.code() == tonic::Code::NotFound => 0,
        done => done.unwrap().into_inner().deleted,
    }
}

/// The index's status once no rebuild is under way.
#[track_caller]
fn settled(daemon: &Daemon) -> api::IndexStatus {
    let index = poll("the rebuild", || daemon.status().index.filter(|index| index.rebuild.is_none()));
    assert_eq!(index.rebuild_error, None);
    index
}

#[track_caller]
fn rebuild(daemon: &Daemon) {
    let generation = call(daemon.admin().start_reindex(api::StartReindexRequest {})).generation;
    assert_eq!(settled(daemon).generation, generation);
}

#[track_caller]
fn assert_sound(daemon: &Daemon) {
    assert_eq!(call(daemon.admin().verify(api::VerifyRequest {})).problems, [""; 0]);
}
