//! `corpusd writers`.

use crate::api;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::Place;
use crate::cli::print::{self, Printer, Progress};
use crate::corpus::Mode;
use crate::model::numerals::count;

/// Shows how much each writer reuses, month by month. It checks only what is new since its last run.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  corpusd writers\n  corpusd writers --author w3")]
pub struct Writers {
    /// Only this writer
    #[arg(long, value_name = "ID")]
    author: Option<String>,
    /// Prints a line of JSON for each writer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Writers {
    pub fn run(self) -> Outcome {
        let (connection, bar) = (Connection::open(&self.place, Mode::Existing)?.with_index()?, Progress::new());
        connection.follow(connection.admin().update_writers(api::UpdateWritersRequest {}), |message| {
            message.progress.inspect(|progress| bar.show(progress));
            Ok(())
        })?;
        drop(bar);
        let mut request = api::ListWritersRequest { author_id: self.author.unwrap_or_default(), ..Default::default() };
        let mut out = Printer::new();
        loop {
            let page = connection.call(connection.corpus().list_writers(request.clone()))?;
            if page.writers.is_empty() {
                print::notice(
                    "no deliverable has such an author; give authors with --layout, a manifest or the order system's export",
                );
            }
            for writer in &page.writers {
                if self.json {
                    out.json(writer)
                } else {
                    lines(writer).into_iter().try_for_each(|line| out.line(line))
                }?;
            }
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                return Ok(out.finish()?);
            }
        }
    }
}

fn lines(writer: &api::Writer) -> Vec<String> {
    let figures = |orders: u32, reusing: u32, own: u32, colleagues: u32| {
        format!(
            "{reusing} of {} with reuse; {} from their own work, {colleagues} from colleagues'",
            count(orders, "order"),
            count(own, "word")
        )
    };
    let doubts = [
        (writer.orders_unclear, "share text with an order that may be the younger"),
        (writer.orders_incomplete, "could not be checked in full"),
    ];
    let doubts = doubts
        .into_iter()
        .filter(|(orders, _)| *orders > 0)
        .map(|(orders, what)| format!("    {orders} of them {what}"));
    let months = writer.months.iter().map(|m| {
        format!("    {}  {}", m.month, figures(m.orders, m.orders_with_reuse, m.own_words, m.colleague_words))
    });
    let all = figures(writer.orders, writer.orders_with_reuse, writer.own_words, writer.colleague_words);
    [format!("{}: {all}", writer.author_id)].into_iter().chain(doubts).chain(months).collect()
}
