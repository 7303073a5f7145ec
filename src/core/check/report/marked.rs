//! The Word and PDF files: the submission's own file with marks added, or else one that is rebuilt from its text.

use std::collections::HashMap;

use super::findings::Findings;
use super::{Options, rebuilt, remarks};
use crate::api;
use crate::error::{Error, Result};
use crate::extract::{Extractor, Mark, Marking, Target};
use crate::model::Task;

/// What it takes to mark a submission's own file.
pub struct Original<'a> {
    /// None for pasted text and for a stored document.
    pub file: Option<Vec<u8>>,
    pub extractor: &'a Extractor,
    pub task: &'a Task,
}

pub struct Marked {
    pub file: Vec<u8>,
    /// Why it was rebuilt from the text, if the submission's format can be marked. The file says so too.
    pub notice: Option<String>,
}

pub fn marked(report: &api::Report, options: &Options, target: Target, original: &Original) -> Result<Marked> {
    let (report, review) = options.disclose(report);
    let findings = Findings::of(&report, review.as_ref());
    let time = options.check_time.and_then(|time| jiff::Timestamp::from_second(time.seconds).ok());
    let date = time.unwrap_or_else(jiff::Timestamp::now).strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    let mark = |file: &[u8], notice: Option<&str>, is_rebuilt| {
        let summary = remarks::summary(&findings, options, notice).iter().map(ToString::to_string).collect();
        let marking = Marking {
            target,
            text: report.text.clone(),
            marks: marks(&findings),
            summary,
            date: date.clone(),
            is_rebuilt,
        };
        original.extractor.mark(file, marking, original.task)
    };
    let can_be_marked = report.format == "docx" || (report.format == "pdf" && target == Target::Pdf);
    let obstacle = match original.file.as_deref().filter(|_| !report.text.is_empty()) {
        _ if !can_be_marked => None,
        None => Some("it is not kept with this check".to_owned()),
        Some(file) => match mark(file, None, false)? {
            Ok(file) => return Ok(Marked { file, notice: None }),
            Err(error) => Some(error.without_hint()),
        },
    };
    let notice = obstacle
        .as_ref()
        .map(|cause| format!("This file was rebuilt from the text, since the original could not be marked: {cause}."));
    let file = match target {
        Target::Docx => rebuilt::report(&findings, &remarks::summary(&findings, options, notice.as_deref()), &date)?,
        Target::Pdf => {
            mark(&rebuilt::text_alone(&findings)?, notice.as_deref(), true)?.map_err(|error: Error| match obstacle {
                Some(cause) if report.format == "pdf" => {
                    error.about(format!("the PDF could not be marked ({cause}), nor rebuilt"))
                }
                _ => error,
            })?
        }
    };
    Ok(Marked { file, notice })
}

/// Each passage that counts, with the cells that it highlights.
fn marks(findings: &Findings) -> Vec<Mark> {
    let mut highlights = HashMap::<usize, Vec<_>>::new();
    for cell in findings.cells.iter().filter(|cell| !cell.dismissed) {
        highlights.entry(cell.shown_by[0]).or_default().push(cell.place.clone());
    }
    let marks = remarks::commented(findings).into_iter().map(|found| Mark {
        passage: found.range.clone(),
        highlights: highlights.remove(&found.rank).unwrap_or_default(),
        colour: found.number - 1,
        comment: remarks::comment(findings, found).iter().map(ToString::to_string).collect(),
    });
    marks.collect()
}
