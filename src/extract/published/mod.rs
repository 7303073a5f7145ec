//! Streams collections of public text as they are published: MediaWiki dumps, WARC files and JSON Lines.
//!
//! [`Collection`] cuts one file into records, in order. Making an [`Article`] of a record is the costly part, and any
//! thread can do it.

mod bzip;
mod dump;
mod lines;
mod warc;
mod wikitext;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Extractor;
use crate::error::{Error, Reason, Result};
use crate::model::{Extracted, Layout, Task};
use crate::structure::wiki_marks;

/// MediaWiki allows a page 2 MiB, and Common Crawl keeps 5 MiB of one. A whole book has less than this.
const LARGEST_RECORD: u64 = 64 << 20;
const BUFFER_BYTES: usize = 1 << 18;
/// A file shows within this many bytes what it is.
const HEAD_BYTES: u64 = 4096;
const TITLE_CHARS: usize = 300;
const LONGEST_URL: usize = 2048;

type Input = Box<dyn BufRead + Send>;

/// One text of a collection. A blank line separates its paragraphs.
#[derive(Debug, Default)]
pub struct Article {
    pub title: String,
    pub url: String,
    /// When it was last edited or fetched, in Unix seconds.
    pub date: Option<i64>,
    pub text: String,
}

impl Article {
    /// Its text as the matcher reads it. A crawled page can have the same marks as one that a writer pasted.
    pub fn into_extracted(self) -> Extracted {
        let layout = Layout { regions: wiki_marks::find(&self.text).collect(), ..Layout::default() };
        Extracted { text: self.text, layout, ..Extracted::default() }
    }
}

pub struct Record(Content);

enum Content {
    Page(Arc<wikitext::Site>, Vec<u8>),
    Capture(warc::Capture),
    Line(Vec<u8>),
    Bad(&'static str),
}

impl Record {
    const TOO_LARGE: Self = Self(Content::Bad("it is over the limit of 64 MiB"));

    pub fn bytes(&self) -> usize {
        match &self.0 {
            Content::Page(_, bytes) | Content::Line(bytes) => bytes.len(),
            Content::Capture(capture) => capture.block.len(),
            Content::Bad(_) => 0,
        }
    }

    /// Nothing for a sound record that is no text, such as a redirect or a picture. The error is a bad record's.
    pub fn read(&self, extractor: &Extractor, task: &Task) -> Result<Option<Article>> {
        let article = match &self.0 {
            Content::Page(site, xml) => dump::article(site, xml)?,
            Content::Capture(capture) => capture.article(extractor, task)?,
            Content::Line(line) => Some(lines::article(line)?),
            Content::Bad(cause) => return Err(bad(*cause)),
        };
        let Some(mut article) = article else { return Ok(None) };
        if article.text.len() > extractor.limits.max_text_bytes as usize {
            return Err(bad("its text is over limits.max_text_bytes"));
        }
        let words = article.title.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        article.title = Vec::from_iter(words).join(" ").chars().take(TITLE_CHARS).collect();
        if article.url.len() > LONGEST_URL || article.url.contains(char::is_control) {
            article.url.clear();
        }
        Ok(Some(article))
    }
}

fn bad(cause: impl Into<String>) -> Error {
    Error::new(Reason::Corrupt, cause)
}

fn cut_off(lack: &str) -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, lack)
}

/// One published file, told by its content.
pub struct Collection {
    path: PathBuf,
    input: Input,
    format: Format,
    bytes_read: Arc<AtomicU64>,
}

enum Format {
    Dump(dump::Pages),
    Warc,
    Lines,
}

impl Collection {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
        let bytes_read = Arc::<AtomicU64>::default();
        let unpacked = unpacked(Counted(file, Arc::clone(&bytes_read))).and_then(peek);
        let (head, mut input) = unpacked.map_err(|cause| failure(path, &cause))?;
        let start = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head).trim_ascii_start();
        let format = match start {
            [b'<', ..] if String::from_utf8_lossy(start).contains("<mediawiki") => Format::Dump(dump::Pages::default()),
            [b'W', b'A', b'R', b'C', b'/', ..] => Format::Warc,
            // The first line may be the bad one.
            _ if start.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"{")) && !start.starts_with(b"[") => {
                Format::Lines
            }
            [] => return Err(Error::new(Reason::Empty, "it is empty; download it again").about(path.display())),
            _ => {
                let message = "it is no MediaWiki dump, WARC file or JSON Lines in UTF-8; name one of those, plain or \
                               packed with bzip2, gzip or zstd";
                return Err(Error::new(Reason::UnsupportedFormat, message).about(path.display()));
            }
        };
        input.consume(head.len() - start.len());
        Ok(Self { path: path.to_owned(), input, format, bytes_read })
    }

    /// An error is the whole file's, and ends it.
    pub fn next_record(&mut self) -> Result<Option<Record>> {
        let next = match &mut self.format {
            Format::Dump(pages) => pages.next(&mut self.input),
            Format::Warc => warc::next(&mut self.input),
            Format::Lines => lines::next(&mut self.input),
        };
        next.map_err(|cause| failure(&self.path, &cause))
    }

    /// What the collection calls itself, such as "Wikipedia". It is known from the first record on.
    pub fn title(&self) -> &str {
        if let Format::Dump(pages) = &self.format { &pages.site.name } else { "" }
    }

    /// Of the file as it lies on the disk.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }
}

fn failure(path: &Path, cause: &io::Error) -> Error {
    if cause.raw_os_error().is_some() {
        return Error::unreadable(path, cause);
    }
    let state = if cause.kind() == io::ErrorKind::UnexpectedEof { "cut off" } else { "damaged" };
    bad(format!("it is {state} ({cause}); download it again")).about(path.display())
}

struct Counted(File, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| _ = self.1.fetch_add(bytes as u64, Ordering::Relaxed))
    }
}

/// The first bytes, and the whole input again.
fn peek(mut input: Input) -> io::Result<(Vec<u8>, Input)> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

fn unpacked(file: Counted) -> io::Result<Input> {
    fn buffered(reader: impl Read + Send + 'static) -> Input {
        Box::new(BufReader::with_capacity(BUFFER_BYTES, reader))
    }
    let (head, input) = peek(buffered(file))?;
    Ok(match head.as_slice() {
        [b'B', b'Z', b'h', ..] => buffered(bzip::Decoder::new(input)),
        [0x1f, 0x8b, ..] => buffered(flate2::bufread::MultiGzDecoder::new(input)),
        // A zstd frame, or the skippable one that `pzstd` writes ahead of it.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(input)?;
            // Large sets are packed with `--long`.
            decoder.window_log_max(31)?;
            buffered(decoder)
        }
        _ => input,
    })
}

/// Appends the input up to and with `end`, and gives how much was read. What would take `to` past the limit is dropped.
fn read_through(input: &mut Input, end: u8, to: &mut Vec<u8>) -> io::Result<usize> {
    let room = LARGEST_RECORD.saturating_sub(to.len() as u64);
    let kept = input.by_ref().take(room).read_until(end, to)?;
    let is_whole = kept > 0 && to.last() == Some(&end);
    Ok(kept + if is_whole { 0 } else { input.skip_until(end)? })
}
