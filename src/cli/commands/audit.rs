//! `corpusd audit`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::api;
use crate::check::report;
use crate::check::report::wording::percent;
use crate::cli::connection::Connection;
use crate::cli::options::{self, Place};
use crate::cli::print::{self, Printer, Progress};
use crate::cli::{Outcome, Stop};
use crate::corpus::Mode;
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;
use crate::model::time::{self, Timestamp};

/// How many authors the summary names. The CSV has them all.
const AUTHORS_SHOWN: usize = 20;

const HEADER: [&str; 17] = [
    "order",
    "author",
    "path",
    "date",
    "similarity",
    "counted_words",
    "matched_words",
    "same_author_words",
    "top_source_path",
    "top_source_order",
    "top_source_author",
    "complete",
    "error",
    "document_id",
    "unclear_words",
    "unclear_source_path",
    "note",
];

/// Checks every stored deliverable against older documents, to show who recycles text.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  corpusd audit audit.csv

Until it ends, the rows so far are kept in OUT.partial. The same command then goes on from there.")]
pub struct Audit {
    /// The CSV file to write, sorted by order and author
    #[arg(required_unless_present = "json")]
    out: Option<PathBuf>,
    /// Only documents dated on or after this
    #[arg(long, value_name = "DATE", value_parser = options::date)]
    since: Option<Timestamp>,
    /// Only documents by this author
    #[arg(long = "author", value_name = "ID")]
    authors: Vec<String>,
    /// Prints a line of JSON for each document, in place of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

/// One deliverable, and one line of the partial file.
#[derive(Serialize, Deserialize)]
struct Row {
    order: String,
    author: String,
    counted_words: u32,
    matched_words: u32,
    failed: bool,
    complete: bool,
    cells: Vec<String>,
    resume_token: String,
}

impl Audit {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?.with_index()?;
        let request = api::AuditRequest { since: self.since, author_ids: self.authors, ..Default::default() };
        let (mut out, mut failed) = (Printer::new(), false);
        let mut print = |message: &api::AuditResponse| {
            failed |= message.error.is_some();
            if self.json { out.json(&api::AuditResponse { progress: None, ..message.clone() }) } else { Ok(()) }
        };
        let Some(path) = self.out else {
            connection.follow(connection.admin().audit(request), |message| Ok(print(&message)?))?;
            out.finish()?;
            return if failed { Err(Stop::Unread) } else { Ok(()) };
        };
        let partial = path.with_added_extension("partial");
        let (mut journal, mut rows) = resume(&partial)?;
        let resume_token = rows.last().map(|row| row.resume_token.clone()).unwrap_or_default();
        if !rows.is_empty() {
            print::notice(format_args!("going on after {} in {}", count(rows.len(), "row"), partial.display()));
        }
        let bar = Progress::new();
        let followed =
            connection.follow(connection.admin().audit(api::AuditRequest { resume_token, ..request }), |message| {
                print(&message)?;
                message.progress.as_ref().inspect(|progress| bar.show(progress));
                let Some(row) = Row::of(message) else { return Ok(()) };
                append(&mut journal, &row).map_err(|cause| Error::storage(&partial, &cause))?;
                rows.push(row);
                Ok(())
            });
        drop(bar);
        if followed.is_err() && rows.is_empty() {
            // There is nothing to go on from.
            let _ = fs::remove_file(&partial);
        }
        followed?;

        rows.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        let table = report::csv_table(&HEADER, rows.iter().map(|row| &row.cells));
        fs::write(&path, table).map_err(|cause| Error::storage(&path, &cause))?;
        fs::remove_file(&partial).map_err(|cause| Error::storage(&partial, &cause))?;
        out.finish()?;
        if !self.json {
            summarise(&rows, &path)?;
        }
        if rows.iter().any(|row| row.failed) { Err(Stop::Unread) } else { Ok(()) }
    }
}

impl Row {
    fn of(message: api::AuditResponse) -> Option<Self> {
        let (document, source) = (message.document?, message.top_source.unwrap_or_default());
        let (own, theirs) = (document.metadata.unwrap_or_default(), source.metadata.unwrap_or_default());
        let (failed, unclear) = (message.error.is_some(), message.unclear_source.map(|source| source.path));
        let cells: [String; HEADER.len()] = [
            own.order_id.clone(),
            own.author_id.clone(),
            document.path,
            own.date.as_ref().map(time::day).unwrap_or_default(),
            // Empty, since a zero would read as clean.
            if !message.complete && message.matched_words == 0 {
                String::new()
            } else {
                format!("{:.4}", message.similarity)
            },
            message.counted_words.to_string(),
            message.matched_words.to_string(),
            message.same_author_words.to_string(),
            source.path,
            theirs.order_id,
            theirs.author_id,
            message.complete.to_string(),
            message.error.unwrap_or_default().message,
            document.id,
            message.unclear_words.to_string(),
            unclear.clone().unwrap_or_default(),
            unclear
                .map(|_| "The two share text, and their dates do not tell which came first.".to_owned())
                .unwrap_or_default(),
        ];
        Some(Self {
            order: own.order_id,
            author: own.author_id,
            counted_words: message.counted_words,
            matched_words: message.matched_words,
            failed,
            complete: message.complete,
            cells: cells.into(),
            resume_token: message.resume_token,
        })
    }
}

/// Order 9 comes before order 10.
fn sort_key(row: &Row) -> (Option<u64>, &str, &str) {
    (row.order.parse().ok(), &row.order, &row.author)
}

/// Opens the partial file and reads its rows, less a last one that was cut off.
fn resume(partial: &Path) -> Result<(File, Vec<Row>)> {
    let storage = |cause| Error::storage(partial, &cause);
    let mut journal = File::options().read(true).append(true).create(true).open(partial).map_err(storage)?;
    if let Err(fs::TryLockError::WouldBlock) = journal.try_lock() {
        return Err(
            Error::new(Reason::WrongState, "another audit is writing it; let that end").about(partial.display())
        );
    }
    let mut bytes = Vec::new();
    journal.read_to_end(&mut bytes).map_err(storage)?;
    bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
    let rows = serde_json::Deserializer::from_slice(&bytes).into_iter().collect::<Result<_, _>>();
    let rows = rows.map_err(|_| Error::invalid("it is damaged; delete it to start again").about(partial.display()))?;
    journal.set_len(bytes.len() as u64).map_err(storage)?;
    Ok((journal, rows))
}

fn append(journal: &mut File, row: &Row) -> io::Result<()> {
    let mut line = serde_json::to_vec(row)?;
    line.push(b'\n');
    journal.write_all(&line)
}

#[derive(Default)]
struct Totals {
    deliverables: u64,
    reusing: u64,
    counted_words: u64,
    matched_words: u64,
}

fn summarise(rows: &[Row], path: &Path) -> io::Result<()> {
    let mut authors = BTreeMap::<&str, Totals>::new();
    for row in rows {
        let totals = authors.entry(if row.author.is_empty() { "(no author)" } else { &row.author }).or_default();
        totals.deliverables += 1;
        totals.reusing += u64::from(row.matched_words > 0);
        totals.counted_words += u64::from(row.counted_words);
        totals.matched_words += u64::from(row.matched_words);
    }
    let mut authors: Vec<_> = authors.into_iter().filter(|(_, totals)| totals.reusing > 0).collect();
    authors.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.matched_words));
    let reusing: u64 = authors.iter().map(|(_, totals)| totals.reusing).sum();

    let mut out = Printer::new();
    let audited = count(rows.len(), "deliverable");
    out.line(format_args!("Wrote {}: {audited}, {reusing} with reused text", path.display()))?;
    for (author, totals) in authors.iter().take(AUTHORS_SHOWN) {
        let share = percent(totals.matched_words as f64 / totals.counted_words.max(1) as f64);
        let (deliverables, words) = (count(totals.deliverables, "deliverable"), count(totals.matched_words, "word"));
        out.line(format_args!("  {author}: {} of {deliverables}; {words} reused, {share} of all", totals.reusing))?;
    }
    let partly = rows.iter().filter(|row| !row.failed && !row.complete).count();
    if partly > 0 {
        let partly = count(partly, "deliverable");
        print::notice(format_args!("{partly} could be checked only in part; see the complete column"));
    }
    let failed = rows.iter().filter(|row| row.failed).count() as u64;
    if failed > 0 {
        print::notice(format_args!("{} could not be checked; the error column says why", count(failed, "deliverable")));
    }
    out.finish()
}
