//! Reading files, through the real binary.

mod archives;
mod enclosed;
mod failures;
mod figures;
mod front_matter;
mod hidden;
mod markup;
mod notes;
mod office;
mod pdf;
mod pdf_damage;
mod pdf_typography;
mod pictures;
mod quotations;
mod samples;
mod scans;
mod sheets;
mod shown;
mod structure;
mod tables;
mod text;
mod unread;
mod unshown;
mod web_pages;

use crate::support::{Scratch, slice};
use corpusd::api::{Extraction, Failure, FlagKind, RegionKind, Report};

/// What `extract --json` gives for a file that must be readable.
#[track_caller]
fn extract(name: &str, content: impl AsRef<[u8]>) -> Extraction {
    let scratch = Scratch::new();
    scratch.write(name, content);
    scratch.ok(&["extract", "--json", name]).one()
}

/// Why a file is refused, under these settings.
#[track_caller]
fn refusal(name: &str, content: impl AsRef<[u8]>, settings: &str) -> Failure {
    let scratch = Scratch::new();
    scratch.config(settings);
    scratch.write(name, content);
    let line: serde_json::Value = scratch.run(&["extract", "--json", name]).exits(1).one();
    serde_json::from_value(line["error"].clone()).unwrap()
}

#[track_caller]
fn compare(name: &str, submission: impl AsRef<[u8]>, source: &str) -> Report {
    let scratch = Scratch::new();
    scratch.write(name, submission);
    scratch.write("source.txt", source);
    scratch.ok(&["compare", "--json", name, "source.txt"]).one()
}

fn labelled(extraction: &Extraction, kind: RegionKind) -> Vec<String> {
    let regions = extraction.regions.iter().filter(|region| region.kind() == kind);
    regions.map(|region| slice(&extraction.text, region.span)).collect()
}

fn hidden_words(extraction: &Extraction) -> Vec<String> {
    let flags = extraction.flags.iter().filter(|flag| flag.kind() == FlagKind::HiddenText);
    let spans = flags.flat_map(|flag| &flag.spans).map(|span| slice(&extraction.text, Some(*span)));
    words(&spans.collect::<Vec<_>>().join(" "))
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn has_flag(report: &Report, kind: FlagKind) -> bool {
    report.flags.iter().any(|flag| flag.kind() == kind)
}
