//! What counts as reuse, through the real binary.

mod attribution;
mod citations;
mod disguises;
mod explaining;
mod fairness;
mod finding;
mod guarantee;
mod invariants;
mod languages;
mod long_sources;
mod quality;
mod random;
mod references;
mod requests;
mod rivals;
mod samples;

use crate::support::{Scratch, slice};
use corpusd::api;

/// Writes files below `archive/` and ingests them; the first folder of each path is its order.
fn archive(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (path, text) in files {
        scratch.write(format!("archive/{path}"), text);
    }
    scratch.ok(&["ingest", "archive"]);
    scratch
}

fn check(scratch: &Scratch, text: &str, flags: &[&str]) -> api::Report {
    scratch.write("submission.txt", text);
    scratch.check(&[&["submission.txt"], flags].concat())
}

fn compare(submission: &str, source: &str) -> api::Report {
    let scratch = Scratch::new();
    scratch.write("submission.txt", submission);
    scratch.write("source.txt", source);
    scratch.ok(&["compare", "submission.txt", "source.txt", "--json"]).one()
}

fn paths(report: &api::Report) -> Vec<&str> {
    report.sources.iter().map(|source| source.document.as_ref().unwrap().path.as_str()).collect()
}

fn passages(report: &api::Report) -> Vec<&api::Passage> {
    report.sources.iter().flat_map(|source| &source.passages).collect()
}

/// The submission's wording in each passage that counts.
fn matched(report: &api::Report, submission: &str) -> Vec<String> {
    passages(report).iter().map(|passage| slice(submission, passage.submission)).collect()
}

fn reasons(report: &api::Report) -> Vec<api::SetAsideReason> {
    let mut reasons: Vec<_> = report.set_aside.iter().map(api::SetAside::reason).collect();
    reasons.dedup();
    reasons
}

fn flags(report: &api::Report) -> Vec<api::FlagKind> {
    report.flags.iter().map(api::Flag::kind).collect()
}
