//! A report as a file: the downloads, and the page that a signed link opens.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};

use crate::api::{self, ReportFormat};
use crate::check::report;
use crate::error::{Error, Result};
use crate::server::console::visit::Visit;

const PDF_POLICY: &str = "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'";

pub fn download(visit: &mut Visit) -> Result<Response> {
    let extension = visit.field("format");
    let (format, content_type) = match extension {
        "html" => (ReportFormat::Html, "text/html; charset=utf-8"),
        "docx" => (ReportFormat::Docx, "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        "pdf" => (ReportFormat::Pdf, "application/pdf"),
        "csv" => (ReportFormat::Csv, "text/csv; charset=utf-8"),
        _ => return Err(Error::invalid("format must be html, docx, pdf or csv; check the address")),
    };
    // A mistyped value must not pass the full report off as the writer's.
    let for_writer = !visit.field("for").is_empty();
    let request = api::RenderReportRequest {
        id: visit.job_id(),
        format: format.into(),
        member: visit.number("member")?,
        for_writer,
    };
    let bytes = visit.jobs()?.render_report(&request, &visit.task)?;
    let job = visit.jobs()?.job(&request.id)?;
    let member = job.reports.iter().find(|report| report.member == request.member && format != ReportFormat::Csv);
    let name = member.map_or(&job.name, |report| &report.name);
    let kind = if for_writer { "writer-copy" } else { "report" };
    let opens = format == ReportFormat::Pdf && !for_writer;
    let disposition =
        format!("{}; filename=\"{}-{kind}.{extension}\"", if opens { "inline" } else { "attachment" }, file_stem(name));
    // A browser shows a PDF as an object in a page of its own making.
    let policy = opens.then_some([(CONTENT_SECURITY_POLICY, PDF_POLICY)]);
    Ok((policy, [(CONTENT_TYPE, content_type.to_owned()), (CONTENT_DISPOSITION, disposition)], bytes).into_response())
}

/// As much of a name as is safe in a header and on any disk.
fn file_stem(name: &str) -> String {
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "similarity".to_owned() } else { words.join("-").chars().take(80).collect() }
}

/// The page has its style and script inline, and its address is a secret that a source's site must not learn.
pub fn shared(visit: &mut Visit) -> Result<Response> {
    let page = visit.open_link()?;
    let policy = format!("{}; frame-ancestors 'none'", report::policy());
    Ok(([(CONTENT_SECURITY_POLICY, policy), (REFERRER_POLICY, "no-referrer".to_owned())], Html(page)).into_response())
}
