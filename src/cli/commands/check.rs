//! `corpusd check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::ingest;
use crate::api::check_submission_request::Content;
use crate::cli::connection::Connection;
use crate::cli::input::{self, Inputs};
use crate::cli::options::{Counting, Place, Role, SourceFilter};
use crate::cli::print::{self, ReportFlags, Reports};
use crate::cli::{Outcome, Stop};
use crate::corpus::Mode;
use crate::error::{Class, Error, Result};
use crate::model::{cores, parallel};
use crate::server::daemon::StopSignals;
use crate::{api, check};

/// More calls at once would only crowd a daemon's other callers.
const MOST_THREADS: usize = 16;

/// Checks files against the corpus. It stores nothing unless asked to.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  corpusd check essay.docx --order 1042 --author w17 --html report.html
  corpusd check essay.docx --archive ./archive
  corpusd check inbox/*.docx --each-other --csv summary.csv")]
pub struct Check {
    /// Documents or archives; - reads standard input
    #[arg(value_name = "FILE", required_unless_present = "document")]
    files: Vec<PathBuf>,
    /// Checks the stored document with this id against all the others
    #[arg(long, value_name = "ID", conflicts_with_all = ["files", "add", "each_other"])]
    document: Option<String>,
    /// With --document: only documents dated before it can be sources
    #[arg(long, requires = "document", conflicts_with = "files")]
    only_older: bool,
    /// The submission's order, whose drafts are set aside
    #[arg(long, value_name = "ID")]
    order: Option<String>,
    /// The submission's author, whose other work is marked
    #[arg(long, value_name = "ID")]
    author: Option<String>,
    /// The submission's customer, whose other orders are marked [default: the order's]
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// Ingests this folder first, into a temporary corpus unless --data or --remote is given
    #[arg(long, value_name = "DIR")]
    archive: Option<PathBuf>,
    /// Also checks the files against each other
    #[arg(long)]
    each_other: bool,
    /// Also checks against the web, which sends phrases to the configured search provider
    #[arg(long)]
    web: bool,
    /// Stores each file after checking it
    #[arg(long)]
    add: bool,
    /// With --add: stores the one file under this key, in place of what the key held
    #[arg(long, requires = "add")]
    key: Option<String>,
    /// With --add: the role to store it with
    #[arg(long, requires = "add")]
    role: Option<Role>,
    /// With --add: a label to store it with
    #[arg(long = "label", value_name = "LABEL", requires = "add")]
    labels: Vec<String>,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    sources: SourceFilter,
    #[command(flatten)]
    output: ReportFlags,
    #[command(flatten)]
    place: Place,
}

impl Check {
    pub fn run(self) -> Outcome {
        self.output.validate(self.files.len(), self.files.iter().chain(&self.counting.templates))?;
        if self.key.is_some() && self.files.len() > 1 {
            return Err(Error::invalid("--key names one document, so give one file").into());
        }
        let (_temporary, connection) = self.connect()?;
        let archive_read = self.archive.as_deref().map_or(Ok(true), |archive| ingest::quietly(&connection, archive))?;
        let connection = connection.with_index()?;
        let inputs = Inputs::new(&connection.config.limits);
        let common = self.common_request(&connection, &inputs)?;
        let checker = Checker { flags: &self, connection: &connection, inputs, common, sent: AtomicUsize::new(0) };

        let mut reports = Reports::new(&self.output);
        let mut show = |response| show(&mut reports, response);
        if let Some(id) = &self.document {
            let content = Some(Content::DocumentId(id.clone()));
            show(checker.send(api::CheckSubmissionRequest { content, ..checker.common.clone() })?)?;
        } else if self.each_other {
            checker.together()?.into_iter().try_for_each(show)?;
        } else {
            // A stored file is a source for the next, so their order must not be left to chance.
            let threads = if self.add { 1 } else { cores().min(MOST_THREADS) };
            parallel::in_order(&self.files, threads, |path| checker.alone(path), |response| show(response?))?;
        }
        reports.finish(&checker.inputs, self.files.first())?;
        if archive_read { Ok(()) } else { Err(Stop::Unread) }
    }

    fn connect(&self) -> Result<(Option<TempDir>, Connection)> {
        if self.archive.is_none() || self.place.is_named() {
            let mode = if self.archive.is_some() || self.add { Mode::Create } else { Mode::Existing };
            return Ok((None, Connection::open(&self.place, mode)?));
        }
        if self.add {
            return Err(Error::invalid("--add would store into a temporary corpus; name a lasting one with --data"));
        }
        let folder = TempDir::with_prefix("corpusd-").map_err(|cause| Error::storage(&std::env::temp_dir(), &cause))?;
        let data = folder.path().join("data");
        let connection = Connection::local(&data, self.place.folder.settings.load(None)?, Mode::Create)?;
        // The folder holds the archive's text, which an interrupted check must not leave behind.
        let (mut signals, path) =
            (connection.runtime.block_on(async { StopSignals::catch() })?, folder.path().to_owned());
        connection.runtime.spawn(async move {
            signals.next().await;
            let _ = std::fs::remove_dir_all(path);
            std::process::exit(130);
        });
        Ok((Some(folder), connection))
    }

    /// All of a request but its content.
    fn common_request(&self, connection: &Connection, inputs: &Inputs) -> Result<api::CheckSubmissionRequest> {
        let templates = self.counting.templates.iter().map(|path| connection.sendable(inputs.file(path)?));
        Ok(api::CheckSubmissionRequest {
            order_id: self.order.clone().unwrap_or_default(),
            author_id: self.author.clone().unwrap_or_default(),
            customer_id: self.customer.clone().unwrap_or_default(),
            options: Some(api::CheckOptions {
                sources: self.sources.filter(),
                exclude_document_ids: self.sources.exclude.clone(),
                skip_holders: self.sources.skip_holders,
                without_libraries: self.sources.without_library.clone(),
                web: self.web,
                ..self.counting.options(self.output.needs_text())
            }),
            templates: templates.collect::<Result<_>>()?,
            only_older: self.only_older,
            ..Default::default()
        })
    }

    /// By default the key holds the content's hash: the same file again is the same document, and
    /// another essay saved under the same name replaces nothing.
    fn storing(&self, path: &Path, content: &[u8]) -> api::AddAfterCheck {
        let default_key = || {
            let order = xxh3_64(self.order.as_deref().unwrap_or_default().as_bytes());
            let place = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            format!("{}@{:016x}", place.display(), xxh3_64_with_seed(content, order))
        };
        let role = self.role.map(i32::from).unwrap_or_default();
        let metadata = api::Metadata { role, labels: self.labels.clone(), ..Default::default() };
        api::AddAfterCheck { key: self.key.clone().unwrap_or_else(default_key), metadata: Some(metadata) }
    }
}

struct Checker<'a> {
    flags: &'a Check,
    connection: &'a Connection,
    inputs: Inputs,
    common: api::CheckSubmissionRequest,
    /// The size of the files so far.
    sent: AtomicUsize,
}

impl Checker<'_> {
    fn request(&self, path: &Path) -> Result<api::CheckSubmissionRequest> {
        let file = self.inputs.file(path)?;
        let add = self.flags.add.then(|| self.flags.storing(path, &file.content));
        // A batch is one message, however many files it names.
        let in_message = self.sent.fetch_add(file.content.len(), Ordering::Relaxed) + file.content.len();
        let file = if self.flags.each_other && in_message > check::MESSAGE_BYTES * 4 {
            self.connection.uploaded(file)
        } else {
            self.connection.sendable(file)
        }?;
        Ok(api::CheckSubmissionRequest { content: Some(Content::File(file)), add, ..self.common.clone() })
    }

    fn send(&self, request: api::CheckSubmissionRequest) -> Result<api::CheckSubmissionResponse> {
        let connection = self.connection;
        connection.patiently(request, |request| connection.call(connection.corpus().check_submission(request)))
    }

    fn alone(&self, path: &Path) -> Result<api::CheckSubmissionResponse> {
        self.request(path).and_then(|request| self.send(request)).or_else(|error| unread(path, error))
    }

    fn together(&self) -> Result<Vec<api::CheckSubmissionResponse>> {
        let (mut submissions, mut places) = (Vec::new(), Vec::new());
        for path in &self.flags.files {
            let refusal = self.request(path).map(|request| submissions.push(request)).err();
            places.push(refusal.map(|error| unread(path, error)).transpose()?);
        }
        if submissions.is_empty() {
            return Ok(places.into_iter().flatten().collect());
        }
        let send = |batch| self.connection.call(self.connection.corpus().check_batch(batch));
        let mut results = self.connection.patiently(api::CheckBatchRequest { submissions }, send)?.results.into_iter();
        Ok(places.into_iter().filter_map(|refusal| refusal.or_else(|| results.next())).collect())
    }
}

/// One bad file gives a report with an error. Any other error ends the run.
fn unread(path: &Path, error: Error) -> Result<api::CheckSubmissionResponse> {
    if error.reason.class() != Class::Input {
        return Err(error);
    }
    Ok(api::CheckSubmissionResponse { report: Some(check::failed(&input::name(path), error)), ..Default::default() })
}

fn show(reports: &mut Reports, response: api::CheckSubmissionResponse) -> Outcome {
    let report = response.report.unwrap_or_default();
    for document in &response.added {
        print::notice(format_args!("stored {} as {}", document.path, document.id));
    }
    if response.members.is_empty() {
        return reports.add(report);
    }
    let skipped: HashSet<String> =
        response.skipped_members.iter().map(|member| format!("{}/{member}", report.name)).collect();
    response.members.into_iter().try_for_each(|member| {
        if skipped.contains(&member.name) { reports.add_skipped(member) } else { reports.add(member) }
    })
}
