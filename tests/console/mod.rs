//! The report files and the console, through the real binary. `tools/browser_test` covers the scripts.

mod access;
mod archive;
mod browser;
mod files;
mod finding;
mod marked;
mod pages;
mod reviewing;
mod routine;

use std::collections::HashMap;
use std::io::{Cursor, Read};

use corpusd::api;

use crate::support::{Daemon, Prose, Scratch, call};

/// Markup that would run, or break out of an attribute, if it were not escaped. It is also a file name.
const MARKUP: &str = "\"'><img src=x onerror=alert(1)><script>alert(2)<script>&amp;";

/// An archive of two orders, and `essay.txt`, which takes a paragraph from each.
struct Firm {
    scratch: Scratch,
    /// Each order's paragraphs. The essay takes the second.
    orders: [[String; 3]; 2],
    essay: String,
}

impl Firm {
    fn new() -> Self {
        let scratch = Scratch::new();
        let mut prose = Prose::new(71);
        let orders = [(); 2].map(|()| [(); 3].map(|()| prose.paragraph(3)));
        scratch.write("archive/order-7731/quayside.txt", orders[0].join("\n\n"));
        scratch.write("archive/order-8842/copy-of-quayside.txt", orders[0].join("\n\n"));
        scratch.write("archive/order-9953/millpond.txt", orders[1].join("\n\n"));
        let essay = [&prose.paragraph(4), &orders[0][1], &prose.paragraph(4), &orders[1][1], &prose.paragraph(4)]
            .map(String::as_str)
            .join("\n\n");
        scratch.write("essay.txt", &essay);
        scratch.ok(&["ingest", "archive", "--author", "writer-6620"]);
        Self { scratch, orders, essay }
    }
}

fn job(daemon: &Daemon, path: &str) -> api::GetJobResponse {
    call(daemon.jobs().get_job(api::GetJobRequest { id: path.trim_start_matches("/reports/").to_owned() }))
}

/// Every part of a DOCX, each of which must be well-formed.
fn docx_parts(docx: &[u8]) -> String {
    let mut archive = zip::ZipArchive::new(Cursor::new(docx)).unwrap();
    let mut all = String::new();
    for index in 0..archive.len() {
        let mut part = String::new();
        archive.by_index(index).unwrap().read_to_string(&mut part).unwrap();
        assert!(!part.contains(|c: char| c < ' ' && !matches!(c, '\t' | '\r' | '\n')), "XML cannot hold this part");
        let mut reader = quick_xml::Reader::from_str(&part);
        while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
        all += &part;
    }
    all
}

fn sheet(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}
