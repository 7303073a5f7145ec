//! WARC files, which hold fetched pages as they came over HTTP, and WET files, which hold their text.

use std::borrow::Cow;
use std::io::{self, Read};

use super::{Article, Content, Input, LARGEST_RECORD, Record, bad, cut_off, read_through};
use crate::error::{Reason, Result};
use crate::model::{Extracted, RegionKind, Task};
use crate::{Extractor, dates};

const VERSION_LINE: &[u8] = b"WARC/";
const TEXT_TYPES: [&str; 4] = ["text/html", "application/xhtml+xml", "text/plain", "application/pdf"];

pub struct Capture {
    head: String,
    pub block: Vec<u8>,
}

/// The value of a field among lines of "Name: value".
fn field<'a>(head: &'a str, name: &str) -> &'a str {
    let mut fields = head.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map_or("", |(_, value)| value.trim())
}

pub fn next(input: &mut Input) -> io::Result<Option<Record>> {
    // After a record with a wrong length, reading goes on at the next line that starts one.
    let mut head = Vec::new();
    while !head.starts_with(VERSION_LINE) {
        if !head.is_empty() && VERSION_LINE.starts_with(&head) {
            return Err(cut_off("its last record has only begun"));
        }
        head.clear();
        if read_through(input, b'\n', &mut head)? == 0 {
            return Ok(None);
        }
    }
    while !(head.ends_with(b"\n\r\n") || head.ends_with(b"\n\n")) {
        if read_through(input, b'\n', &mut head)? == 0 {
            return Err(cut_off("its last record ends within its header"));
        } else if head.len() as u64 >= LARGEST_RECORD {
            return Ok(Some(Record::TOO_LARGE));
        }
    }
    let head = String::from_utf8_lossy(&head).into_owned();
    let Ok(length) = field(&head, "Content-Length").parse::<u64>() else {
        return Ok(Some(Record(Content::Bad("its header gives no length"))));
    };
    let mut block = Vec::new();
    let kept = input.by_ref().take(length.min(LARGEST_RECORD)).read_to_end(&mut block)? as u64;
    if kept + io::copy(&mut input.by_ref().take(length - kept), &mut io::sink())? < length {
        return Err(cut_off("its last record is shorter than its header says"));
    }
    if input.fill_buf()?.first().is_some_and(|byte| !b"\r\nW".contains(byte)) {
        return Ok(Some(Record(Content::Bad("it is not as long as its header says"))));
    }
    Ok(Some(if kept < length { Record::TOO_LARGE } else { Record(Content::Capture(Capture { head, block })) }))
}

impl Capture {
    pub fn article(&self, extractor: &Extractor, task: &Task) -> Result<Option<Article>> {
        // wget puts the address in angle brackets, and stores its own log under another scheme.
        let url = field(&self.head, "WARC-Target-URI").trim_matches(['<', '>']).to_owned();
        if !url.starts_with("http") {
            return Ok(None);
        }
        let date = dates::parse(field(&self.head, "WARC-Date"));
        let (content_type, body) = match field(&self.head, "WARC-Type") {
            "conversion" => {
                let text = String::from_utf8_lossy(&self.block);
                // Common Crawl writes the page's title and then each of its blocks on a line.
                let title = text.lines().next().unwrap_or_default().to_owned();
                return Ok(Some(Article { title, url, date, text: Vec::from_iter(text.lines()).join("\n\n") }));
            }
            "resource" => (field(&self.head, "Content-Type").to_owned(), Cow::from(&self.block)),
            "response" => match response(&self.block)? {
                Some(page) => page,
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        if !is_text(&content_type) {
            return Ok(None);
        }
        match extractor.read_page(&url, &content_type, &body, task) {
            Ok(page) => Ok(Some(Article { text: without_furniture(&page), title: page.properties.title, url, date })),
            Err(error) if matches!(error.reason, Reason::Empty | Reason::NoText) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn is_text(content_type: &str) -> bool {
    TEXT_TYPES.iter().any(|known| content_type.to_ascii_lowercase().starts_with(known))
}

/// The type and the body of an answer that gave a page.
fn response(block: &[u8]) -> Result<Option<(String, Cow<'_, [u8]>)>> {
    let is_end = |at: &usize| block[..*at].ends_with(b"\n\r\n") || block[..*at].ends_with(b"\n\n");
    let (head, body) = block.split_at((1..=block.len()).find(is_end).ok_or_else(|| bad("it is no HTTP answer"))?);
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    let content_type = field(&head, "content-type");
    if head.split_whitespace().nth(1) != Some("200") || !is_text(content_type) {
        return Ok(None);
    }
    // Some crawlers join the chunks and keep the field.
    let joined = field(&head, "transfer-encoding").contains("chunked").then(|| joined_chunks(body)).flatten();
    let body = joined.map_or(Cow::from(body), Cow::from);
    let decoder: Box<dyn Read> = match field(&head, "content-encoding") {
        "" | "identity" => return Ok(Some((content_type.to_owned(), body))),
        "gzip" | "x-gzip" => Box::new(flate2::bufread::GzDecoder::new(&*body)),
        "deflate" => Box::new(flate2::bufread::ZlibDecoder::new(&*body)),
        _ => return Err(bad("its page is packed by another method than gzip or deflate")),
    };
    let mut plain = Vec::new();
    decoder.take(LARGEST_RECORD).read_to_end(&mut plain).map_err(|_| bad("its page cannot be unpacked"))?;
    Ok(Some((content_type.to_owned(), plain.into())))
}

fn joined_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while !rest.is_empty() {
        let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
        let size = usize::from_str_radix(str::from_utf8(line).ok()?.split(';').next()?.trim(), 16).ok()?;
        if size == 0 {
            break;
        }
        // A crawler may stop in the middle of a long page.
        let (chunk, after) = after.split_at(size.min(after.len()));
        body.extend(chunk);
        rest = after.trim_ascii_start();
    }
    Some(body)
}

/// Menus, footers and the numbers of notes are no part of what a writer takes.
fn without_furniture(page: &Extracted) -> String {
    let (mut text, mut reached) = (String::new(), 0);
    for region in page.layout.regions.iter().filter(|region| region.kind == RegionKind::PageFurniture) {
        text += page.text.get(reached..region.span.start as usize).unwrap_or_default();
        reached = reached.max(region.span.end as usize);
    }
    text + page.text.get(reached..).unwrap_or_default()
}
