//! Reads the files that the arguments name.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::api;
use crate::check::report::Original;
use crate::config::Limits;
use crate::error::{Error, Reason, Result};
use crate::extract::{Extractor, Member, Ocr, Outcome};
use crate::model::{Extracted, Task};

pub struct Inputs {
    extractor: Extractor,
    max_bytes: u64,
    /// Kept, since it can be read only once.
    standard_input: OnceLock<Vec<u8>>,
}

impl Inputs {
    pub fn new(limits: &Limits) -> Self {
        Self { extractor: Extractor::new(limits), max_bytes: limits.max_file_bytes, standard_input: OnceLock::new() }
    }

    /// "-" is standard input.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if path != Path::new("-") {
            return self.extractor.load(path);
        }
        let mut bytes = Vec::new();
        let read = io::stdin().take(self.max_bytes.saturating_add(1)).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::unreadable(path, &cause))? as u64 > self.max_bytes {
            let message = format!("standard input is over {} bytes; raise limits.max_file_bytes", self.max_bytes);
            return Err(Error::new(Reason::TooLarge, message));
        }
        self.standard_input.get_or_init(|| bytes.clone());
        Ok(bytes)
    }

    /// An input that has given one report, to be marked.
    pub fn original<'a>(&'a self, path: Option<&PathBuf>, task: &'a Task) -> Result<Original<'a>> {
        let bytes = |path: &PathBuf| {
            if path == Path::new("-") { self.standard_input.get().cloned() } else { self.bytes(path).ok() }
        };
        let file = path.and_then(|path| Some(self.extractor.member(&name(path), bytes(path)?, 0, task)));
        Ok(Original { file: file.transpose()?.flatten(), extractor: &self.extractor, task })
    }

    pub fn file(&self, path: &Path) -> Result<api::File> {
        Ok(api::File { name: name(path), content: self.bytes(path)?, ..Default::default() })
    }

    /// A file that must be one document.
    pub fn document(&self, path: &Path) -> Result<Extracted> {
        self.extractor.read_one(&name(path), &self.bytes(path)?, &Task::default())
    }

    /// Calls `each` with the name and the text of a file, or of every document in an archive. Returns the members that
    /// are no documents, with the cause.
    pub fn documents(&self, path: &Path, mut each: impl FnMut(String, Result<Extracted>)) -> Vec<(String, Error)> {
        let file = name(path);
        let (mut found, mut skipped) = (false, Vec::new());
        let mut on_member = |Member { path: member, outcome, .. }: Member| {
            let place = if member.is_empty() { file.clone() } else { format!("{file}/{member}") };
            let read = match outcome {
                Outcome::Read(extracted) => Ok(extracted),
                Outcome::Skipped(error) if !member.is_empty() => {
                    skipped.push((place.clone(), error.about(&place)));
                    return Ok(());
                }
                Outcome::Skipped(error) | Outcome::Failed(error) => Err(error.about(&place)),
                Outcome::NeedsOcr => Err(Error::new(Reason::NoText, "no text without OCR").about(&place)),
            };
            found = true;
            each(place, read);
            Ok(())
        };
        let read = |bytes: Vec<u8>| self.extractor.read(&file, &bytes, Ocr::Now, &Task::default(), &mut on_member);
        match self.bytes(path).and_then(read) {
            Ok(()) if found => {}
            Ok(()) => each(file.clone(), Err(Error::new(Reason::Empty, "the archive holds no document").about(&file))),
            Err(error) => each(file, Err(error)),
        }
        skipped
    }
}

pub fn name(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A path as the API takes it. A daemon has another working folder.
pub fn absolute(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let not_text = |_| Error::invalid("this name is not UTF-8; rename it, or name a folder above it");
    whole.into_os_string().into_string().map_err(not_text).map_err(|error| error.about(path.display()))
}
