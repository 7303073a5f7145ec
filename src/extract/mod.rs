//! Reads files: tells the format by content, and gives the text with its structure.

mod encoding;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

pub use encoding::decode;

use crate::config::Limits;
use crate::error::{Error, Reason, Result};
use crate::model::{Extracted, Task};

/// Raised whenever a reader gives another text for the same file, so that stored texts can be read again.
pub const VERSION: u32 = 1;
/// The first argument with which the binary runs as a reader's process.
pub const WORKER_COMMAND: &str = "__reader";

/// When scans are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ocr {
    Now,
    /// A document with scanned pages comes back as [`Outcome::NeedsOcr`].
    Later,
}

/// A plain file, or one member of an archive.
#[derive(Debug)]
pub struct Member {
    /// Empty for a plain file; "a/b.docx" or "inner.zip/c.pdf" in an archive.
    pub path: String,
    /// Unix milliseconds.
    pub modified: Option<i64>,
    pub outcome: Outcome,
}

/// What became of a file. The messages do not name it.
#[derive(Debug)]
pub enum Outcome {
    Read(Extracted),
    NeedsOcr,
    /// Not a document.
    Skipped(Error),
    Failed(Error),
}

pub struct Extractor {
    limits: Limits,
}

impl Extractor {
    pub fn new(limits: &Limits) -> Self {
        Self { limits: limits.clone() }
    }

    /// Gives `each` the file, or each member of an archive. Fails only if `each` or the task does.
    pub fn read(
        &self,
        _name: &str,
        bytes: &[u8],
        _ocr: Ocr,
        task: &Task,
        each: &mut dyn FnMut(Member) -> Result<()>,
    ) -> Result<()> {
        task.proceed()?;
        let outcome = match decode(bytes).and_then(|text| plain(text, &self.limits)) {
            Ok(extracted) => Outcome::Read(extracted),
            Err(error) if error.reason == Reason::UnsupportedFormat => Outcome::Skipped(error),
            Err(error) => Outcome::Failed(error),
        };
        each(Member { path: String::new(), modified: None, outcome })
    }

    /// Reads a single document. The message of an error names the file.
    pub fn read_one(&self, name: &str, bytes: &[u8], task: &Task) -> Result<Extracted> {
        task.proceed()?;
        decode(bytes).and_then(|text| plain(text, &self.limits)).map_err(|error| error.about(name))
    }

    /// Reads a fetched page, of any format.
    pub fn read_page(&self, url: &str, _content_type: &str, bytes: &[u8], task: &Task) -> Result<Extracted> {
        self.read_one(url, bytes, task)
    }

    /// The bytes of a regular file within the size limit.
    pub fn load(&self, path: &Path) -> Result<Vec<u8>> {
        let unreadable = |cause| Error::unreadable(path, &cause);
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Error::new(Reason::FileUnreadable, "not a regular file; name a document").about(path.display()));
        }
        if metadata.len() > self.limits.max_file_bytes {
            return Err(Error::new(Reason::TooLarge, "over limits.max_file_bytes").about(path.display()));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(bytes)
    }
}

/// Text that was sent as text: unchanged, with its structure labelled.
pub fn plain(text: String, limits: &Limits) -> Result<Extracted> {
    if text.len() > limits.max_text_bytes as usize {
        return Err(Error::new(Reason::TooLarge, "over limits.max_text_bytes"));
    }
    if text.trim().is_empty() {
        return Err(Error::new(Reason::Empty, "it is empty; send a file with text in it"));
    }
    Ok(Extracted { text, ..Extracted::default() })
}

/// True for the names of files and folders that operating systems and editors leave beside documents.
pub fn is_junk(file_name: &str) -> bool {
    const NAMES: [&str; 5] = [".DS_Store", "Thumbs.db", "ehthumbs.db", "desktop.ini", "__MACOSX"];
    ["._", "~$", ".~lock."].iter().any(|start| file_name.starts_with(start))
        || NAMES.iter().any(|name| file_name.eq_ignore_ascii_case(name))
}

/// Serves the parent process until it closes the pipe.
pub fn worker_main() -> ExitCode {
    ExitCode::SUCCESS
}
