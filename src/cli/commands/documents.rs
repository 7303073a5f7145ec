//! The commands on stored documents: `search`, `list`, `duplicates` and `delete`.

use clap::ArgGroup;

use crate::api;
use crate::api::delete_documents_request::Target;
use crate::check::report::wording::percent;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::{Filter, Place};
use crate::cli::print::{self, Printer, describe};
use crate::corpus::Mode;
use crate::model::numerals::count;
use crate::model::paging::LARGEST_PAGE;

/// Searches the full text.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd search '\"tidal power\" turbine -wind' --since 2024-01-01")]
pub struct Search {
    /// Words that must all occur, "phrases" in quotation marks, and -words that must not
    #[arg(required = true)]
    query: Vec<String>,
    /// How many documents at most
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Prints a line of JSON for each hit
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    place: Place,
}

impl Search {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?.with_index()?;
        let (query, filter) = (self.query.join(" "), Some(self.filter.into()));
        let mut request = api::SearchDocumentsRequest { query, filter, ..Default::default() };
        let (mut out, mut left) = (Printer::new(), self.limit);
        loop {
            request.page_size = left.min(LARGEST_PAGE);
            let page = connection.call(connection.corpus().search_documents(request.clone()))?;
            for hit in &page.hits {
                if self.json {
                    out.json(hit)?;
                } else {
                    out.line(hit.document.as_ref().map(with_id).unwrap_or_default())?;
                    out.line(format_args!("    {}", hit.snippet.split_whitespace().collect::<Vec<_>>().join(" ")))?;
                }
            }
            left = left.saturating_sub(page.hits.len() as u32);
            request.page_token = page.next_page_token;
            if left == 0 || request.page_token.is_empty() {
                break;
            }
        }
        out.finish()?;
        if left == self.limit {
            print::notice("no document fits the query");
        } else if !request.page_token.is_empty() {
            print::notice("there are more; raise --limit to see them");
        }
        Ok(())
    }
}

/// Lists the stored documents, with their ids.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd list --order 1042")]
pub struct List {
    /// Prints a line of JSON for each document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    place: Place,
}

impl List {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let filter = Some(self.filter.into());
        let mut request = api::ListDocumentsRequest { filter, page_size: LARGEST_PAGE, ..Default::default() };
        let mut out = Printer::new();
        loop {
            let page = connection.call(connection.corpus().list_documents(request.clone()))?;
            for document in &page.documents {
                if self.json { out.json(document) } else { out.line(with_id(document)) }?;
            }
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                return Ok(out.finish()?);
            }
        }
    }
}

/// Lists clusters of copies and near copies.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd duplicates --threshold 0.9")]
pub struct Duplicates {
    /// The least Jaccard similarity of word shingles, from 0.5 to 1 [default: 0.8]
    #[arg(long, value_name = "SHARE", value_parser = threshold)]
    threshold: Option<f64>,
    /// Prints a line of JSON for each cluster
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Duplicates {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let threshold = self.threshold.unwrap_or_default();
        let mut request = api::ListDuplicatesRequest { threshold, page_size: LARGEST_PAGE, ..Default::default() };
        let (mut out, mut clusters) = (Printer::new(), 0u64);
        loop {
            let page = connection.call(connection.corpus().list_duplicates(request.clone()))?;
            for cluster in &page.clusters {
                clusters += 1;
                if self.json {
                    out.json(cluster)?;
                    continue;
                }
                let alike =
                    if cluster.exact { "identical".into() } else { percent(cluster.similarity) + " alike or more" };
                out.line(format_args!("{}, {alike}:", count(cluster.documents.len(), "document")))?;
                cluster
                    .documents
                    .iter()
                    .try_for_each(|document| out.line(format_args!("    {}", with_id(document))))?;
            }
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                break;
            }
        }
        out.finish()?;
        print::notice(count(clusters, "cluster"));
        Ok(())
    }
}

/// The API reads 0 as "the default", which nobody who types it means.
fn threshold(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.5..=1.0).contains(share)).ok_or("write a number from 0.5 to 1")
}

/// Deletes documents, and erases their text from the store, the index and stored reports.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("target").required(true), after_help = "\
Example:
  corpusd delete --order 1042

Their files stay where they are, and no later scan adds them again. Older backups still hold the text.")]
pub struct Delete {
    /// The document with this id
    #[arg(long, value_name = "ID", group = "target")]
    document: Option<String>,
    /// The upload with this key
    #[arg(long, group = "target")]
    key: Option<String>,
    /// Every document of this order
    #[arg(long, value_name = "ID", group = "target")]
    order: Option<String>,
    /// Every document by this author
    #[arg(long, value_name = "ID", group = "target")]
    author: Option<String>,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Delete {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let target = (self.document.map(Target::Id))
            .or(self.key.map(Target::Key))
            .or(self.order.map(Target::OrderId))
            .or(self.author.map(Target::AuthorId));
        let done = connection.call(connection.corpus().delete_documents(api::DeleteDocumentsRequest { target }))?;
        Ok(Printer::answer(self.json, &done, format_args!("Deleted {}", count(done.deleted, "document")))?)
    }
}

fn with_id(document: &api::Document) -> String {
    format!("{}  {}", document.id, describe(document))
}
