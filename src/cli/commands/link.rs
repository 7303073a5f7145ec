//! `corpusd link`.

use crate::api;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::Place;
use crate::cli::print::Printer;
use crate::corpus::Mode;

/// Makes orders part of one work, so that their deliverables are drafts of each other.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  corpusd link 1043 1044 --parent 1042\n  corpusd link 1044 --parent ''")]
pub struct Link {
    #[arg(value_name = "ORDER", required = true)]
    orders: Vec<String>,
    /// The order that they belong to; an empty one unlinks them
    #[arg(long, value_name = "ORDER")]
    parent: String,
    /// Prints a line of JSON for each order
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Link {
    pub fn run(self) -> Outcome {
        let (connection, mut out) = (Connection::open(&self.place, Mode::Existing)?, Printer::new());
        for order_id in self.orders {
            let request = api::LinkOrderRequest { order_id, parent_order_id: self.parent.clone(), keep_links: false };
            let order = connection.call(connection.corpus().link_order(request))?.order.unwrap_or_default();
            match order.linked_order_ids.join(", ") {
                _ if self.json => out.json(&order),
                none if none.is_empty() => out.line(format_args!("{} is linked to no order", order.id)),
                others => out.line(format_args!("{} is one work with {others}", order.id)),
            }?;
        }
        Ok(out.finish()?)
    }
}
