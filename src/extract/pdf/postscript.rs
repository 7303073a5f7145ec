//! Reads PostScript as the PDF that Ghostscript makes of it, and notices pages that did not arrive.

use crate::builder::Builder;
use crate::error::Result;
use crate::ocr::Tools;
use crate::page::Page;

/// A larger count in a header is not believed, since each missing page takes memory.
const MOST_PAGES: usize = 100_000;

pub fn read(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let (pdf, is_finished) = tools.postscript_to_pdf(bytes)?;
    super::read_with(pdf, tools, |pages| {
        let declared = declared_pages(bytes);
        let is_cut_off = !is_finished || declared.is_none();
        let expected = declared.unwrap_or(0).min(MOST_PAGES).max(pages.len() + usize::from(is_cut_off));
        pages.resize_with(expected, Page::damaged);
    })
}

/// 0 if the file does not say, and nothing if it promises the count for an end that is missing.
fn declared_pages(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut declared) = (0usize, Some(0));
    for line in bytes.split(|byte| matches!(byte, b'\n' | b'\r')) {
        if line.starts_with(b"%%BeginDocument") {
            depth += 1;
        } else if line.starts_with(b"%%EndDocument") {
            depth = depth.saturating_sub(1);
        } else if let Some(value) = line.strip_prefix(b"%%Pages:").filter(|_| depth == 0) {
            match String::from_utf8_lossy(value).split_whitespace().next() {
                Some("(atend)") => declared = None,
                count => return Some(count.and_then(|count| count.parse().ok()).unwrap_or(0)),
            }
        } else if line.starts_with(b"%%EOF") && depth == 0 {
            declared = Some(0);
        }
    }
    declared
}
