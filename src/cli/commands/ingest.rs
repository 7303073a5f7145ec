//! `corpusd ingest`, and the commands that read stored files again: `failed` and `reextract`.

use std::path::{Path, PathBuf};

use tonic::{Response, Status, Streaming};

use crate::api;
use crate::cli::connection::Connection;
use crate::cli::input::{self, Inputs};
use crate::cli::options::{self, Place, Role};
use crate::cli::print::{self, Printer, Progress};
use crate::cli::{Outcome, Stop};
use crate::config::Config;
use crate::corpus::Mode;
use crate::error::{Class, Error, Reason, Result};
use crate::model::numerals::count;
use crate::model::paging::LARGEST_PAGE;
use crate::model::time::Timestamp;

/// Adds files, folders, archives and web pages. Running it again changes only what changed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  corpusd ingest ./archive --dry-run
  corpusd ingest ./archive
  corpusd ingest ./archive --layout '{author}/{order}/**' --manifest orders.csv
  corpusd ingest https://example.org/article --order 1042")]
pub struct Ingest {
    /// Files, folders, archives, or http(s) addresses. With --remote, paths on the daemon's machine
    #[arg(value_name = "PATH", required_unless_present = "manifest")]
    paths: Vec<PathBuf>,
    /// The role of every document [default: what its name says, or material for a web page]
    #[arg(long)]
    role: Option<Role>,
    /// The order of every document, in place of the one that its path gives
    #[arg(long, value_name = "ID")]
    order: Option<String>,
    /// The author of every document
    #[arg(long, value_name = "ID")]
    author: Option<String>,
    /// The customer of every document
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// The date of every document [default: its file's modification time]
    #[arg(long, value_parser = options::date)]
    date: Option<Timestamp>,
    /// A label for every document
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
    /// How paths give metadata. Of several, the first that fits is used [default: {order}/**]
    #[arg(long, value_name = "PATTERN")]
    layout: Vec<String>,
    /// A CSV file with a row of metadata for each path, or the order system's export with a row for each order
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// Shows the orders, roles and authors that the files would get, and stores nothing
    #[arg(long)]
    dry_run: bool,
    /// Also adds the files of documents and orders that were deleted on purpose
    #[arg(long)]
    restore_deleted: bool,
    /// Goes on even if the paths give stored documents other order ids
    #[arg(long)]
    change_orders: bool,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Ingest {
    pub fn run(self) -> Outcome {
        let (urls, paths): (Vec<_>, Vec<_>) = self.paths.iter().partition(|path| is_url(path));
        let paths = paths.into_iter().map(|path| api_path(path)).collect::<Result<Vec<_>>>()?;
        let metadata = api::Metadata {
            order_id: self.order.unwrap_or_default(),
            author_id: self.author.unwrap_or_default(),
            customer_id: self.customer.unwrap_or_default(),
            role: self.role.map(i32::from).unwrap_or_default(),
            date: self.date,
            labels: self.labels,
        };
        // A dry run must not leave an empty corpus behind, against which everything would be clean.
        let mut _scratch = None;
        let connection = match Connection::open(&self.place, if self.dry_run { Mode::Existing } else { Mode::Create }) {
            Err(error) if error.reason == Reason::NoCorpus => {
                let folder = _scratch
                    .insert(tempfile::tempdir().map_err(|cause| Error::storage(&std::env::temp_dir(), &cause))?);
                let config = Config { store: Default::default(), ..self.place.folder.resolve()?.1 };
                Connection::local(folder.path(), config, Mode::Create)?
            }
            connection => connection?,
        };
        let mut summary = api::IngestSummary::default();
        if !paths.is_empty() || self.manifest.is_some() {
            let manifest = |path: PathBuf| connection.sendable(Inputs::new(&connection.config.limits).file(&path)?);
            let request = api::IngestRequest {
                paths,
                metadata: Some(metadata.clone()),
                layout: self.layout.first().cloned().unwrap_or_default(),
                other_layouts: self.layout.into_iter().skip(1).collect(),
                dry_run: self.dry_run,
                manifest: self.manifest.map(manifest).transpose()?,
                restore_deleted: self.restore_deleted,
                change_orders: self.change_orders,
            };
            summary = follow(&connection, connection.admin().ingest(request), |m| (m.progress, m.summary))?;
        }
        if self.dry_run {
            list_problems(&summary);
            let first = format!(
                "Nothing was stored. An ingest would look at {}",
                count(summary.planned as usize + urls.len(), "document")
            );
            return Ok(show(&summary, self.json, first)?);
        }
        for url in urls {
            add_page(&connection, input::name(url), metadata.clone(), &mut summary)?;
        }
        conclude(&summary, self.json)
    }
}

/// Lists the files that could not be read, and why.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  corpusd failed\n  corpusd failed --retry")]
pub struct Failed {
    /// Reads them again
    #[arg(long)]
    retry: bool,
    /// Prints a line of JSON for each file, or the summary of a retry
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Failed {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let mut admin = connection.admin();
        if self.retry {
            let retry = admin.retry_failed_files(api::RetryFailedFilesRequest {});
            return conclude(&follow(&connection, retry, |m| (m.progress, m.summary))?, self.json);
        }
        let (mut out, mut page_token) = (Printer::new(), String::new());
        loop {
            let request = api::ListFailedFilesRequest { page_size: LARGEST_PAGE, page_token };
            let page = connection.call(admin.list_failed_files(request))?;
            for file in &page.files {
                if self.json { out.json(file) } else { out.line(describe(file)) }?;
            }
            page_token = page.next_page_token;
            if page_token.is_empty() {
                return Ok(out.finish()?);
            }
        }
    }
}

/// Reads again the documents that an older version of corpusd read.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd reextract")]
pub struct Reextract {
    /// Reads every document again, as after installing Tesseract
    #[arg(long)]
    all: bool,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Reextract {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let request = api::ReextractRequest { all: self.all };
        conclude(&follow(&connection, connection.admin().reextract(request), |m| (m.progress, m.summary))?, self.json)
    }
}

/// Ingests a folder for `check --archive`, saying so on standard error. False if some file failed.
pub(super) fn quietly(connection: &Connection, archive: &Path) -> Outcome<bool> {
    let request = api::IngestRequest { paths: vec![api_path(archive)?], ..Default::default() };
    let summary = follow(connection, connection.admin().ingest(request), |m| (m.progress, m.summary))?;
    list_problems(&summary);
    print::notice(format_args!("{}: {}", archive.display(), totals(&summary)));
    if summary.added + summary.updated + summary.unchanged == 0 {
        // Or every submission would look clean.
        return Err(Error::invalid("it holds no readable document to check against").about(archive.display()).into());
    }
    Ok(summary.failed == 0)
}

/// A name that is not UTF-8 travels as a `file:` URL.
fn api_path(path: &Path) -> Result<String> {
    let as_url = || url::Url::from_file_path(std::path::absolute(path).ok()?).ok();
    input::absolute(path).or_else(|error| as_url().map(String::from).ok_or(error))
}

fn is_url(path: &Path) -> bool {
    let scheme = path.to_str().and_then(|text| text.split_once("://"));
    scheme.is_some_and(|(scheme, _)| scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https"))
}

fn add_page(
    connection: &Connection,
    url: String,
    metadata: api::Metadata,
    summary: &mut api::IngestSummary,
) -> Result<()> {
    let content = Some(api::add_document_request::Content::Url(url.clone()));
    let request = api::AddDocumentRequest { content, metadata: Some(metadata), ..Default::default() };
    match connection.call(connection.corpus().add_document(request)).map(|added| added.change()) {
        Ok(api::Change::Updated) => summary.updated += 1,
        Ok(api::Change::Unchanged) => summary.unchanged += 1,
        Ok(_) => summary.added += 1,
        Err(error) if error.reason.class() == Class::Input => {
            let (change, error) = (api::Change::Failed.into(), Some(error.into()));
            summary.problems.insert(0, api::FileProblem { path: url, change, error, ..Default::default() });
            summary.failed += 1;
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Shows a stream's progress, and returns its summary.
fn follow<T>(
    connection: &Connection,
    call: impl Future<Output = Result<Response<Streaming<T>>, Status>>,
    parts: impl Fn(T) -> (Option<api::Progress>, Option<api::IngestSummary>),
) -> Outcome<api::IngestSummary> {
    let (bar, mut last) = (Progress::new(), None);
    connection.follow(call, |message| {
        let (progress, summary) = parts(message);
        progress.inspect(|progress| bar.show(progress));
        last = summary.or(last.take());
        Ok(())
    })?;
    Ok(last.unwrap_or_default())
}

fn conclude(summary: &api::IngestSummary, json: bool) -> Outcome {
    list_problems(summary);
    show(summary, json, totals(summary))?;
    if summary.failed > 0 { Err(Stop::Unread) } else { Ok(()) }
}

/// The summary, with the orders, authors and roles that the documents have.
fn show(summary: &api::IngestSummary, json: bool, first: String) -> std::io::Result<()> {
    if json {
        return Printer::answer(json, summary, first);
    }
    let mut out = Printer::new();
    out.line(first)?;
    let such_as = |examples: &[String]| {
        if examples.is_empty() { String::new() } else { format!(", such as {}", examples.join(", ")) }
    };
    for (label, census) in
        [("Orders", &summary.orders), ("Authors", &summary.authors), ("Customers", &summary.customers)]
    {
        if let Some(census) = census.as_ref().filter(|census| census.count > 0) {
            let without = if census.documents_without > 0 {
                format!("; none for {}", count(census.documents_without, "document"))
            } else {
                String::new()
            };
            out.line(format_args!("  {label:<13}{}{}{without}", census.count, such_as(&census.examples)))?;
        }
    }
    for role in &summary.roles {
        let label = ["No role", "Deliverables", "Materials", "Templates"].get(role.role as usize).unwrap_or(&"Other");
        out.line(format_args!("  {label:<13}{}{}", role.documents, such_as(&role.examples)))?;
    }
    if summary.updated_by_export > 0 {
        out.line(format_args!("  The export changed {}", count(summary.updated_by_export, "stored document")))?;
    }
    out.finish()
}

fn list_problems(summary: &api::IngestSummary) {
    let failed = |problem: &&api::FileProblem| problem.change() == api::Change::Failed;
    for problem in &summary.problems {
        print::notice(format_args!("{} {}", if failed(&problem) { "failed" } else { "skipped" }, describe(problem)));
    }
    if summary.failed as usize > summary.problems.iter().filter(failed).count() {
        print::notice("more files failed; `corpusd failed` lists them all");
    }
    for warning in &summary.warnings {
        print::notice(format_args!("warning: {warning}"));
    }
}

fn describe(problem: &api::FileProblem) -> String {
    let api::Failure { reason, message, .. } = problem.error.clone().unwrap_or_default();
    let parts = [problem.root.trim_end_matches('/'), &problem.path];
    let place = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
    let earlier = if problem.earlier_text_matches { " Its earlier text still matches." } else { "" };
    format!("{place}: {} [{reason}]{earlier}", message.strip_prefix(&format!("{place}: ")).unwrap_or(&message))
}

fn totals(summary: &api::IngestSummary) -> String {
    let api::IngestSummary { added, updated, unchanged, skipped, failed, missing, .. } = summary;
    let missing = if *missing == 0 { String::new() } else { format!(", {missing} missing") };
    let orders = count(summary.orders_inferred, "order");
    format!(
        "{added} added, {updated} updated, {unchanged} unchanged, {skipped} skipped, {failed} failed{missing}; \
         {orders} inferred from paths"
    )
}
