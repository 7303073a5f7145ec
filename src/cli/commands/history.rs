//! `corpusd history`.

use crate::api;
use crate::check::report::wording::{deed, moment};
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::{self, Place};
use crate::cli::print::Printer;
use crate::corpus::Mode;
use crate::model::paging::LARGEST_PAGE;
use crate::model::time::Timestamp;

/// Lists who did what and when, newest first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd history --order 1042")]
pub struct History {
    /// Only what this caller did
    #[arg(long, value_name = "NAME")]
    caller: Option<String>,
    /// Only what was done to this order
    #[arg(long, value_name = "ID")]
    order: Option<String>,
    /// Only what was done to this job
    #[arg(long, value_name = "ID")]
    job: Option<String>,
    /// Only what was done on or after this
    #[arg(long, value_name = "DATE", value_parser = options::date)]
    since: Option<Timestamp>,
    /// Only what was done before this
    #[arg(long, value_name = "DATE", value_parser = options::date)]
    before: Option<Timestamp>,
    /// Prints a line of JSON for each action
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl History {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let [caller, order_id, job_id] = [self.caller, self.order, self.job].map(Option::unwrap_or_default);
        let (since, before, page_token) = (self.since, self.before, String::new());
        let mut request =
            api::ListHistoryRequest { caller, order_id, job_id, since, before, page_size: LARGEST_PAGE, page_token };
        let mut out = Printer::new();
        loop {
            let page = connection.call(connection.admin().list_history(request.clone()))?;
            page.entries
                .iter()
                .try_for_each(|entry| if self.json { out.json(entry) } else { out.line(describe(entry)) })?;
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                return Ok(out.finish()?);
            }
        }
    }
}

fn describe(entry: &api::HistoryEntry) -> String {
    let named = [
        (" for ", &entry.on_behalf_of),
        (", order ", &entry.order_id),
        (", job ", &entry.job_id),
        (", member ", &entry.member.map(|member| member.to_string()).unwrap_or_default()),
        (", document ", &entry.document_id),
        (": ", &entry.detail),
    ];
    let [behalf, order, job, member, document, detail] =
        named.map(|(lead, value)| if value.is_empty() { String::new() } else { format!("{lead}{value}") });
    format!(
        "{}  {}{behalf}  {}{order}{job}{member}{document}{detail}",
        moment(&entry.time.unwrap_or_default()),
        entry.caller,
        deed(entry.action())
    )
}
