//! The commands on stored documents: `search`, `list`, `duplicates` and `update`.

use clap::ArgGroup;

use crate::api;
use crate::check::report::wording::percent;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::{self, Filter, Place, Role};
use crate::cli::print::{self, Printer, describe};
use crate::corpus::Mode;
use crate::error::{Error, Reason};
use crate::model::numerals::count;
use crate::model::paging::LARGEST_PAGE;
use crate::model::time::Timestamp;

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
                let alike = if cluster.exact {
                    "identical".into()
                } else {
                    format!("each at least {} like one of the others", percent(cluster.similarity))
                };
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

/// Changes the metadata of stored documents. No later scan undoes it.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("which").required(true), group = ArgGroup::new("what").required(true).multiple(true), after_help = "\
Examples:
  corpusd update d17 --role deliverable
  corpusd update --in-order 1042 --customer C041

An empty value, as in --author '', clears a field.")]
pub struct Update {
    /// The documents' ids, as `corpusd list` shows them
    #[arg(value_name = "ID", group = "which")]
    ids: Vec<String>,
    /// Every document of this order
    #[arg(long, value_name = "ID", group = "which")]
    in_order: Option<String>,
    /// The new role
    #[arg(long, group = "what")]
    role: Option<Role>,
    /// The new order
    #[arg(long, value_name = "ID", group = "what")]
    order: Option<String>,
    /// The new author
    #[arg(long, value_name = "ID", group = "what")]
    author: Option<String>,
    /// The new customer
    #[arg(long, value_name = "ID", group = "what")]
    customer: Option<String>,
    /// The new date
    #[arg(long, value_parser = options::date, group = "what")]
    date: Option<Timestamp>,
    /// The new labels
    #[arg(long = "label", value_name = "LABEL", group = "what")]
    labels: Vec<String>,
    /// Prints a line of JSON for each document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Update {
    pub fn run(mut self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let filter = self.in_order.map(|order| api::DocumentFilter { order_ids: vec![order], ..Default::default() });
        let mut next = filter.map(|filter| api::ListDocumentsRequest { filter: Some(filter), ..Default::default() });
        while let Some(request) = next.take() {
            let page = connection.call(connection.corpus().list_documents(request.clone()))?;
            self.ids.extend(page.documents.into_iter().map(|document| document.id));
            next = (!page.next_page_token.is_empty())
                .then_some(api::ListDocumentsRequest { page_token: page.next_page_token, ..request });
        }
        if self.ids.is_empty() {
            return Err(Error::new(Reason::NotFound, "that order has no documents; check its id").into());
        }
        let given = [
            ("role", self.role.is_some()),
            ("order_id", self.order.is_some()),
            ("author_id", self.author.is_some()),
            ("customer_id", self.customer.is_some()),
            ("date", self.date.is_some()),
            ("labels", !self.labels.is_empty()),
        ];
        let paths = given.into_iter().filter(|(_, given)| *given).map(|(field, _)| field.to_owned()).collect();
        let [order_id, author_id, customer_id] =
            [self.order, self.author, self.customer].map(Option::unwrap_or_default);
        self.labels.retain(|label| !label.is_empty());
        let role = self.role.map(i32::from).unwrap_or_default();
        let metadata =
            Some(api::Metadata { order_id, author_id, customer_id, role, date: self.date, labels: self.labels });
        let (update_mask, mut out) = (Some(prost_types::FieldMask { paths }), Printer::new());
        for id in self.ids {
            let request =
                api::UpdateDocumentRequest { id, metadata: metadata.clone(), update_mask: update_mask.clone() };
            let document = connection.call(connection.corpus().update_document(request))?.document.unwrap_or_default();
            if self.json { out.json(&document) } else { out.line(with_id(&document)) }?;
        }
        Ok(out.finish()?)
    }
}

fn with_id(document: &api::Document) -> String {
    format!("{}  {}", document.id, describe(document))
}
