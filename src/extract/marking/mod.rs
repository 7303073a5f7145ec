//! Adds highlights and comments to a submission's own file, in a reader's process.

mod docx;
mod letters;
mod pdf;
mod runs;

use std::cell::Cell;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::document::{Reading, Request};
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::ocr::Tools;
use crate::sniff::{FileType, Kind};
use crate::{Extractor, Ocr, Outcome, archive};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Docx,
    Pdf,
}

#[derive(Serialize, Deserialize)]
pub struct Marking {
    pub target: Target,
    /// The text that was read from the file. Places count its code points.
    pub text: String,
    pub marks: Vec<Mark>,
    /// Paragraphs, of which the first is the title.
    pub summary: Vec<String>,
    /// As "2030-01-01T09:00:00Z".
    pub date: String,
    /// The file was built from the text, so there is no better one, and a comment with no place goes in the summary.
    pub is_rebuilt: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Mark {
    /// What the comment is about.
    pub passage: Range<usize>,
    pub highlights: Vec<Range<usize>>,
    /// Any number; marks with equal ones look alike.
    pub colour: usize,
    pub comment: Vec<String>,
}

const AUTHOR: &str = "corpusd";

fn obstacle(cause: impl Into<String>) -> Error {
    Error::new(Reason::ReaderFailed, cause)
}

fn not_placed() -> Error {
    obstacle("a passage lies in a scan, a picture, a field or an embedded file")
}

impl Extractor {
    /// The outer error is the task's, and the inner one the file's.
    pub fn mark(&self, bytes: &[u8], marking: Marking, task: &Task) -> Result<Result<Vec<u8>>> {
        let file_type = match crate::sniff::kind("", bytes) {
            Ok(Kind::Document(file_type @ (FileType::Docx | FileType::Pdf))) => file_type,
            _ => return Ok(Err(obstacle("it is not an ordinary DOCX or PDF"))),
        };
        let (content_type, siblings, limits) = (String::new(), Vec::new(), self.limits.clone());
        let request = Request { file_type, content_type, siblings, ocr: Ocr::Later, limits, marking: Some(marking) };
        Ok(self.pool.read(&request, bytes, task)?.and_then(|reading| match reading {
            Reading::Repacked(file) => Ok(file),
            _ => Err(Error::new(Reason::Internal, "the file was read, and not marked")),
        }))
    }

    /// The bytes of the member that [`Self::read`] gives in this place, or of the file itself if it is no archive.
    pub fn member(&self, name: &str, bytes: Vec<u8>, place: usize, task: &Task) -> Result<Option<Vec<u8>>> {
        let Ok(Kind::Archive(packing)) = self.kind(name, &bytes) else { return Ok(Some(bytes)) };
        let (passed, found) = (Cell::new(0), Cell::new(None));
        let member = |_, content: &[u8]| {
            if passed.get() == place {
                found.set(Some(content.to_vec()));
            }
            Ok(Outcome::NeedsOcr)
        };
        let readers = archive::Readers { member: &member, seven_zip: &|bytes| self.repack(bytes, task) };
        let mut count = |_| {
            passed.set(passed.get() + 1);
            Ok(())
        };
        archive::walk((name, packing, &bytes), &self.limits, task, readers, &mut count)?;
        Ok(found.take())
    }
}

pub(crate) fn apply(marking: &Marking, request: &Request, bytes: Vec<u8>, tools: &mut Tools) -> Result<Vec<u8>> {
    match (request.file_type, marking.target) {
        (FileType::Docx, Target::Docx) => docx::mark(&bytes, marking, &request.limits),
        (FileType::Docx, Target::Pdf) => {
            docx::refuse_if_linked(&bytes, &request.limits)?;
            let missing = || {
                Error::new(
                    Reason::ToolMissing,
                    "a PDF of this format needs LibreOffice, which is not installed; take the Word file",
                )
            };
            let pages = tools.convert(&bytes, "MS Word 2007 XML", "pdf").ok_or_else(missing)?;
            pdf::mark(
                pages.map_err(|cause| obstacle("LibreOffice could not lay it out").hint(format!(" ({cause})")))?,
                marking,
            )
        }
        _ => pdf::mark(bytes, marking),
    }
}
