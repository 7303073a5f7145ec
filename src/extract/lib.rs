//! Reads files: tells the format by content, and gives the text with its structure.
//!
//! Plain text and archives other than 7z are read in this process. Every other reader runs in a child (`process`).

mod archive;
mod builder;
mod bytes;
mod dates;
mod document;
mod enclosed;
mod encoding;
mod figures;
#[cfg(fuzzing)]
pub mod fuzz;
mod html;
mod latex;
mod length;
mod limits;
mod links;
mod look;
mod mail;
mod markdown;
mod marking;
mod notebook;
mod ocr;
mod office;
mod openings;
mod page;
mod pdf;
mod process;
pub mod published;
mod refusal;
mod seven_zip;
mod sniff;
mod structure;

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use corpusd_matching as matching;
use corpusd_model::{self as model, error};
pub use document::plain;
use document::{Reading, Request};
pub use encoding::decode;
pub use limits::Limits;
pub use marking::{Mark, Marking, Target};
use process::Pool;
pub use process::{WORKER_COMMAND, worker_main};
use serde::{Deserialize, Serialize};
use sniff::{FileType, Kind};

use crate::error::{Error, Reason, Result};
use crate::model::{Extracted, Task};

/// Raised whenever a reader gives another text for the same file, so that stored texts can be read again.
pub const VERSION: u32 = 3;

/// When scans are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ocr {
    Now,
    /// For a bulk load: a document with scans comes back as [`Outcome::NeedsOcr`], and pictures are skipped.
    Later,
}

/// A plain file, or one member of an archive.
#[derive(Debug)]
pub struct Member {
    /// Empty for a plain file, and for the failure of a whole archive; else "a/b.docx" or "inner.zip/c.pdf".
    pub path: String,
    /// Unix milliseconds.
    pub modified: Option<i64>,
    pub outcome: Outcome,
}

/// What became of a file. The messages do not name it.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every outcome is the large one, and none is kept")]
pub enum Outcome {
    Read(Extracted),
    NeedsOcr,
    /// Not a document.
    Skipped(Error),
    Failed(Error),
}

impl Outcome {
    fn refused(error: Error) -> Self {
        if error.reason == Reason::UnsupportedFormat { Self::Skipped(error) } else { Self::Failed(error) }
    }
}

pub struct Extractor {
    limits: Limits,
    pool: Pool,
}

impl Extractor {
    /// Starts no process until a file needs one.
    pub fn new(limits: &Limits) -> Self {
        Self { limits: limits.clone(), pool: Pool::new() }
    }

    /// Gives `each` the file, or each member of an archive. Fails only if `each` or the task does.
    pub fn read(
        &self,
        name: &str,
        bytes: &[u8],
        ocr: Ocr,
        task: &Task,
        each: &mut dyn FnMut(Member) -> Result<()>,
    ) -> Result<()> {
        task.proceed()?;
        let among_others = |kind: Kind, bytes: &[u8], siblings: &[String]| {
            if (kind, ocr) == (Kind::Data, Ocr::Later) {
                return Ok(Outcome::Skipped(Error::new(Reason::UnsupportedFormat, "it is data, not a document")));
            }
            Ok(match self.document(kind, bytes, "", siblings, ocr, task)? {
                // Most pictures among documents are photographs, and no failure of the whole.
                Outcome::Failed(error)
                    if kind == Kind::Document(FileType::Image)
                        && matches!(error.reason, Reason::NoText | Reason::ToolMissing) =>
                {
                    Outcome::Skipped(error)
                }
                outcome => outcome,
            })
        };
        let outcome = match self.kind(name, bytes) {
            Ok(Kind::Archive(packing)) => {
                let paths = OnceCell::new();
                let member = |kind, content: &[u8]| match kind {
                    Kind::Document(FileType::Latex | FileType::Markdown | FileType::Html | FileType::Notebook) => {
                        among_others(
                            kind,
                            content,
                            paths.get_or_init(|| self.list(name, bytes, task).unwrap_or_default()),
                        )
                    }
                    _ => among_others(kind, content, &[]),
                };
                let readers = archive::Readers { member: &member, seven_zip: &|bytes| self.repack(bytes, task) };
                return archive::walk((name, packing, bytes), &self.limits, task, readers, each);
            }
            Ok(kind) => among_others(kind, bytes, &[])?,
            Err(error) => Outcome::refused(error),
        };
        each(Member { path: String::new(), modified: None, outcome })
    }

    /// The paths that [`Self::read`] would give, without reading any document.
    pub fn list(&self, name: &str, bytes: &[u8], task: &Task) -> Result<Vec<String>> {
        let Ok(Kind::Archive(packing)) = self.kind(name, bytes) else { return Ok(vec![String::new()]) };
        let mut paths = Vec::new();
        let readers =
            archive::Readers { member: &|_, _| Ok(Outcome::NeedsOcr), seven_zip: &|bytes| self.repack(bytes, task) };
        archive::walk((name, packing, bytes), &self.limits, task, readers, &mut |member| {
            paths.extend(matches!(member.outcome, Outcome::NeedsOcr).then_some(member.path));
            Ok(())
        })?;
        Ok(paths)
    }

    /// Reads a single document. The message of an error names the file.
    pub fn read_one(&self, name: &str, bytes: &[u8], task: &Task) -> Result<Extracted> {
        self.single(name, self.kind(name, bytes), bytes, "", task)
    }

    /// Reads a fetched page, of any format.
    pub fn read_page(&self, url: &str, content_type: &str, bytes: &[u8], task: &Task) -> Result<Extracted> {
        let name = if content_type.to_ascii_lowercase().contains("html") { "page.html" } else { "page" };
        let mut page = self.single(url, self.kind(name, bytes), bytes, content_type, task)?;
        // A site folds text away until a script shows it, and a writer can copy that text like any other.
        page.layout.hidden.clear();
        Ok(page)
    }

    /// The bytes of a regular file within the size limit.
    pub fn load(&self, path: &Path) -> Result<Vec<u8>> {
        let unreadable = |cause| Error::unreadable(path, &cause);
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a folder" } else { "not a regular file" };
            return Err(Error::new(Reason::FileUnreadable, format!("it is {what}; name a file")).about(path.display()));
        }
        self.admit(metadata.len()).map_err(|error| error.about(path.display()))?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(metadata.len() as usize).map_err(|cause| unreadable(cause.into()))?;
        let most = self.limits.max_file_bytes.saturating_add(1);
        File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(bytes)
    }

    fn admit(&self, size: u64) -> Result<()> {
        let most = self.limits.max_file_bytes;
        if size > most { Err(refusal::too_large("its size is", most, "max_file_bytes")) } else { Ok(()) }
    }

    fn kind(&self, name: &str, bytes: &[u8]) -> Result<Kind> {
        self.admit(bytes.len() as u64)?;
        sniff::kind(name, bytes)
    }

    fn single(&self, name: &str, kind: Result<Kind>, bytes: &[u8], header: &str, task: &Task) -> Result<Extracted> {
        task.proceed()?;
        match self.document(kind.map_err(|error| error.about(name))?, bytes, header, &[], Ocr::Now, task)? {
            Outcome::Read(extracted) => Ok(extracted),
            Outcome::Skipped(error) | Outcome::Failed(error) => Err(error.about(name)),
            Outcome::NeedsOcr => Err(Error::new(Reason::Internal, "OCR was put off unasked").about(name)),
        }
    }

    /// A 7z archive as a tar. The outer error is the task's, and the inner one the file's.
    fn repack(&self, bytes: &[u8], task: &Task) -> Result<Result<Vec<u8>>> {
        let limits = self.limits.clone();
        let request = Request {
            file_type: FileType::SevenZip,
            content_type: String::new(),
            siblings: Vec::new(),
            ocr: Ocr::Later,
            limits,
            marking: None,
        };
        Ok(self.pool.read(&request, bytes, task)?.and_then(|reading| match reading {
            Reading::Repacked(tar) => Ok(tar),
            _ => Err(Error::new(Reason::Internal, "the archive was read as a document")),
        }))
    }

    /// Fails only if the task does.
    fn document(
        &self,
        kind: Kind,
        bytes: &[u8],
        content_type: &str,
        siblings: &[String],
        ocr: Ocr,
        task: &Task,
    ) -> Result<Outcome> {
        let reading = match kind {
            Kind::Text | Kind::Data => document::text_file(bytes, content_type, &self.limits).map(Reading::from),
            Kind::Document(file_type) => {
                let request = Request {
                    file_type,
                    content_type: content_type.into(),
                    siblings: siblings.to_vec(),
                    ocr,
                    limits: self.limits.clone(),
                    marking: None,
                };
                self.pool.read(&request, bytes, task)?
            }
            Kind::Archive(_) => {
                Err(Error::new(Reason::UnsupportedFormat, "it is an archive, and one document is needed; unpack it"))
            }
        };
        Ok(match reading {
            Ok(Reading::Done(extracted)) => Outcome::Read(*extracted),
            Ok(Reading::NeedsOcr) => Outcome::NeedsOcr,
            Ok(Reading::Repacked(_)) => Outcome::Failed(Error::new(Reason::Internal, "the document was unpacked")),
            Err(error) => Outcome::refused(error),
        })
    }
}

/// True for the names of files and folders that operating systems and editors leave beside documents.
pub fn is_junk(file_name: &str) -> bool {
    const NAMES: [&str; 5] = [".DS_Store", "Thumbs.db", "ehthumbs.db", "desktop.ini", "__MACOSX"];
    ["._", "~$", ".~lock."].iter().any(|start| file_name.starts_with(start))
        || NAMES.iter().any(|name| file_name.eq_ignore_ascii_case(name))
}
