//! Turns a report into files for people: an HTML page, a marked DOCX or PDF, and a CSV summary.
//!
//! They need a report made with `include_text`.

mod cells;
mod dismissal;
mod draft;
mod exhibits;
mod figures;
mod findings;
mod marked;
mod matches;
mod owners;
mod page;
mod pieces;
mod rebuilt;
mod remarks;
mod searched;
mod shared_words;
mod sheet;
pub mod wording;
mod works;

use std::borrow::Cow;
use std::collections::HashSet;

pub use dismissal::{carried_dismissals, toggled, with_dismissals};
pub use draft::draft_changes;
pub use findings::Findings;
pub use marked::{Marked, Original, marked};
pub use page::{BASE_STYLE, SCRIPT, STYLE, article, follow_ups, policy, prose, visible};
pub use pieces::paragraph_ranges;
pub use searched::searched;
pub use sheet::csv_table;
pub use works::{Group, works};

use crate::api;
use crate::error::{Error, Reason, Result};
use crate::extract::Target;
use crate::model::edit::redact;
use crate::model::time::Timestamp;

/// Who a file is for, and what a reviewer made of its report.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leave out other customers' text and ids, and the reviewer's note.
    pub for_writer: bool,
    /// It applies only when the file holds a single report.
    pub review: Option<api::Review>,
    /// When the job ended. A check without a job has no time.
    pub check_time: Option<Timestamp>,
    /// For a later round: the documents that the earlier one did not name, and the passages that it did not have.
    pub new_source_ids: Vec<String>,
    pub new_passage_ids: HashSet<u32>,
}

impl Options {
    pub fn of(stored: &api::GetJobResponse, member: u32, for_writer: bool) -> Self {
        let job = stored.job.as_ref();
        let new_passages = stored.new_passages.iter().filter(|new| new.member == member);
        Self {
            for_writer,
            review: job.and_then(|job| job.review_of(member)).cloned(),
            check_time: job.and_then(|job| job.end_time),
            // The writer's copy has stand-ins for ids, which could equal these by chance.
            new_source_ids: job.filter(|_| !for_writer).map(|job| job.new_source_ids.clone()).unwrap_or_default(),
            new_passage_ids: new_passages.map(|new| new.passage_id).collect(),
        }
    }

    /// What the reader may see. Everything is removed before rendering, so no renderer can leak it.
    fn disclose<'a>(&self, report: &'a api::Report) -> (Cow<'a, api::Report>, Option<api::Review>) {
        if self.for_writer {
            (Cow::Owned(redact::report(report)), self.review.as_ref().map(redact::review))
        } else {
            (Cow::Borrowed(report), self.review.clone())
        }
    }
}

/// One self-contained page. Several reports get a list to choose from.
pub fn html(reports: &[api::Report], options: &Options) -> String {
    page::standalone(reports, options).into_string()
}

/// A row for each report.
pub fn csv(reports: &[api::Report], options: &Options) -> String {
    sheet::write(reports.iter().map(|report| (options.disclose(report).0, None)))
}

/// A finished job's reports: its one report, or one for each member of an archive.
fn members(job: &api::GetJobResponse) -> Result<&[api::Report]> {
    match &job.result {
        Some(result) if !result.members.is_empty() => Ok(&result.members),
        Some(api::CheckSubmissionResponse { report: Some(report), .. }) => Ok(std::slice::from_ref(report)),
        _ => Err(Error::new(Reason::WrongState, "the job has no report; only a job that is done has one")),
    }
}

/// One of a job's reports, and its review.
pub fn member(job: &api::GetJobResponse, member: u32) -> Result<(&api::Report, Option<&api::Review>)> {
    let reports = members(job)?;
    let report = reports.get(member as usize).ok_or_else(|| {
        Error::invalid(format!("there is no member {member}; this job's are 0 to {}", reports.len() - 1))
    })?;
    Ok((report, job.job.iter().flat_map(|job| &job.reviews).find(|review| review.member == member)))
}

/// A finished job's report in the format asked for.
pub fn render<'a>(
    job: &api::GetJobResponse,
    request: &api::RenderReportRequest,
    original: impl FnOnce() -> Result<Original<'a>>,
) -> Result<Vec<u8>> {
    let load = |index| member(job, index).map(|(report, _)| (report, Options::of(job, index, request.for_writer)));
    let format = api::ReportFormat::try_from(request.format)
        .map_err(|_| Error::invalid(format!("format {} is unknown; use HTML, DOCX, PDF or CSV", request.format)))?;
    let (report, options) = load(request.member)?;
    match format {
        api::ReportFormat::Unspecified | api::ReportFormat::Html => {
            Ok(html(std::slice::from_ref(report), &options).into_bytes())
        }
        api::ReportFormat::Docx => Ok(marked(report, &options, Target::Docx, &original()?)?.file),
        api::ReportFormat::Pdf => Ok(marked(report, &options, Target::Pdf, &original()?)?.file),
        api::ReportFormat::Csv => {
            let rows = (0..members(job)?.len() as u32).map(load).collect::<Result<Vec<_>>>()?;
            Ok(sheet::write(rows.iter().map(|(report, options)| options.disclose(report))).into_bytes())
        }
    }
}
