//! Libraries of public text: building them, checking against them, and keeping them.

mod building;
mod checking;
mod keeping;

use std::io::Read;

use corpusd::api;
use serde_json::{Value, json};

use crate::support::{Prose, Scratch};

fn article(seed: u64) -> String {
    Prose::new(seed).text(150)
}

/// JSON Lines with an article for each seed, titled as "Article 7".
fn lines(seeds: impl IntoIterator<Item = u64>) -> String {
    let line = |seed| json!({"title": format!("Article {seed}"), "url": format!("https://example.org/{seed}"), "text": article(seed)});
    seeds.into_iter().map(|seed| format!("{}\n", line(seed))).collect()
}

fn page(title: &str, namespace: u32, source: &str) -> String {
    let source = quick_xml::escape::escape(source);
    format!(
        "  <page>\n    <title>{title}</title>\n    <ns>{namespace}</ns>\n    <revision>\n      \
         <timestamp>2026-06-01T10:00:00Z</timestamp>\n      <text xml:space=\"preserve\">{source}</text>\n    \
         </revision>\n  </page>\n"
    )
}

const DUMP_START: &str = "<mediawiki xmlns=\"http://www.mediawiki.org/xml/export-0.11/\">\n  <siteinfo>\n    \
    <sitename>Wikipedia</sitename>\n    <base>https://en.wikipedia.org/wiki/Main_Page</base>\n  </siteinfo>\n";
const DUMP_END: &str = "</mediawiki>\n";

fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn bzip(plain: impl AsRef<[u8]>) -> Vec<u8> {
    read_all(bzip2::bufread::BzEncoder::new(plain.as_ref(), bzip2::Compression::fast()))
}

fn gzip(plain: impl AsRef<[u8]>) -> Vec<u8> {
    read_all(flate2::bufread::GzEncoder::new(plain.as_ref(), flate2::Compression::fast()))
}

/// Writes the file, and builds the library "open" of it.
#[track_caller]
fn add(scratch: &Scratch, content: impl AsRef<[u8]>) -> api::Library {
    scratch.write("published", content);
    scratch.ok(&["library", "add", "open", "published", "--json"]).one()
}

/// One field of each text that the library "open" holds.
fn held(scratch: &Scratch, field: &str) -> Vec<String> {
    let texts = scratch.ok(&["library", "export", "open"]).lines::<Value>();
    texts.iter().map(|text| text[field].as_str().unwrap().to_owned()).collect()
}

fn check(scratch: &Scratch, text: &str, flags: &[&str]) -> api::Report {
    scratch.write("submission.txt", text);
    scratch.check(&[&["submission.txt"], flags].concat())
}

/// A library's source by its title, and any other by its path.
fn sources(report: &api::Report) -> Vec<String> {
    let documents = report.sources.iter().map(|source| source.document.as_ref().unwrap());
    documents.map(|document| format!("{}{}", document.title, document.path)).collect()
}
