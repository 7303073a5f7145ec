//! `corpusd delete`.

use clap::ArgGroup;

use crate::api;
use crate::check::report::wording::moment;
use crate::cli::connection::Connection;
use crate::cli::options::Place;
use crate::cli::print::{self, Printer};
use crate::cli::{Outcome, Stop};
use crate::corpus::Mode;
use crate::error::Reason;
use crate::model::numerals::count;

/// Erases documents from the store, the index and stored reports, and prints a receipt.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("target").required(true).multiple(true), after_help = "\
Examples:
  corpusd delete --order 1042 1043
  corpusd delete --customer C041 --dry-run

An id that was never known is an error with status 1, and nothing is deleted.")]
pub struct Delete {
    /// The documents with these ids
    #[arg(long, value_name = "ID", num_args = 1.., group = "target")]
    document: Vec<String>,
    /// The uploads with these keys
    #[arg(long, num_args = 1.., group = "target")]
    key: Vec<String>,
    /// Everything of these orders
    #[arg(long, value_name = "ID", num_args = 1.., group = "target")]
    order: Vec<String>,
    /// Everything by these authors
    #[arg(long, value_name = "ID", num_args = 1.., group = "target")]
    author: Vec<String>,
    /// Every order of these customers
    #[arg(long, value_name = "ID", num_args = 1.., group = "target")]
    customer: Vec<String>,
    /// Only says what would go
    #[arg(long)]
    dry_run: bool,
    /// Prints the receipt as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Delete {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let Self {
            document: ids,
            key: keys,
            order: order_ids,
            author: author_ids,
            customer: customer_ids,
            dry_run,
            ..
        } = self;
        let request =
            api::DeleteDocumentsRequest { target: None, ids, keys, order_ids, author_ids, customer_ids, dry_run };
        let done = match connection.call(connection.corpus().delete_documents(request)) {
            Err(error) if error.reason == Reason::NotFound => {
                print::failure(&error);
                return Err(Stop::Unread);
            }
            done => done?,
        };
        let mut out = Printer::new();
        if self.json {
            out.json(&done)?;
            return Ok(out.finish()?);
        }
        out.line(format_args!(
            "{} {}",
            if dry_run { "Would delete" } else { "Deleted" },
            count(done.deleted, "document")
        ))?;
        let rows = [
            ("When", done.erase_time.as_ref().map(moment).unwrap_or_default()),
            ("Orders", done.order_ids.join(", ")),
            ("Documents", done.document_ids.join(", ")),
            ("Jobs", if done.jobs == 0 { String::new() } else { done.jobs.to_string() }),
        ];
        for (label, value) in rows.into_iter().chain(done.remains.into_iter().map(|what| ("Remains", what))) {
            if !value.is_empty() {
                out.line(format_args!("{label:<11}{value}"))?;
            }
        }
        Ok(out.finish()?)
    }
}
