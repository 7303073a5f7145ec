//! What the tests share: a scratch folder, the real binary, a daemon, and prose to feed them.

mod daemon;
pub mod http;
mod prose;
mod scratch;

use std::time::{Duration, Instant};

pub use daemon::{Daemon, call, drain, reason, wait};
pub use prose::{Prose, RUSSIAN, Work};
pub use scratch::{Output, Scratch};

/// Far above any healthy wait, so that a busy machine fails no test.
const PATIENCE: Duration = Duration::from_secs(180);

/// Calls `probe` until it gives a value.
#[track_caller]
pub fn poll<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    poll(what, || holds().then_some(()));
}

/// The part of `text` that a span of code points covers.
pub fn slice(text: &str, span: Option<corpusd::api::Span>) -> String {
    let span = span.expect("a span");
    text.chars().skip(span.start as usize).take((span.end - span.start) as usize).collect()
}

/// A zip archive of named members.
pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut writer, bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A DOCX with a paragraph for each line of `text` that is not empty.
pub fn docx(text: &str) -> Vec<u8> {
    let paragraph = |line| docx_rs::Paragraph::new().add_run(docx_rs::Run::new().add_text(line));
    let lines = text.lines().filter(|line| !line.is_empty());
    let document = lines.fold(docx_rs::Docx::new(), |document, line| document.add_paragraph(paragraph(line)));
    let mut bytes = std::io::Cursor::new(Vec::new());
    document.build().pack(&mut bytes).unwrap();
    bytes.into_inner()
}
