//! `corpusd reindex`.

use std::time::Duration;

use crate::api;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::Place;
use crate::cli::print::{self, Printer, Progress};
use crate::corpus::Mode;
use crate::error::{Error, Reason, Result};

/// Looks come quickly at first, for a small corpus, and then no further apart than this.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Rebuilds the index from the store. A daemon goes on answering meanwhile.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  corpusd reindex\n  corpusd reindex --rollback")]
pub struct Reindex {
    /// Returns once a daemon has begun the rebuild
    #[arg(long, group = "action")]
    no_wait: bool,
    /// Stops the rebuild under way and discards it
    #[arg(long, group = "action")]
    cancel: bool,
    /// Serves from the previous generation again
    #[arg(long, group = "action")]
    rollback: bool,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Reindex {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let mut admin = connection.admin();
        if self.cancel {
            let done = connection.call(admin.cancel_reindex(api::CancelReindexRequest {}))?;
            let plain = if done.cancelled { "Cancelled the rebuild" } else { "No rebuild was under way" };
            return Ok(Printer::answer(self.json, &done, plain)?);
        }
        if self.rollback {
            let done = connection.call(admin.roll_back_index(api::RollBackIndexRequest {}))?;
            let generation = done.index.as_ref().map_or(0, |index| index.generation);
            return Ok(Printer::answer(self.json, &done, format_args!("Generation {generation} serves again"))?);
        }
        let begun = connection.call(admin.start_reindex(api::StartReindexRequest {}))?;
        let generation = begun.generation;
        if self.no_wait && connection.has_daemon() {
            return Ok(Printer::answer(self.json, &begun, format_args!("Building generation {generation}"))?);
        }
        if self.no_wait {
            print::notice("no daemon serves this folder, so this command does the rebuild itself");
        }
        let index = follow(&connection)?.index.unwrap_or_default();
        if index.generation < generation {
            let cancelled = || Error::new(Reason::Cancelled, "the rebuild was cancelled");
            return Err(index.rebuild_error.map_or_else(cancelled, Error::from).into());
        }
        Ok(Printer::answer(self.json, &begun, format_args!("Generation {generation} is built and serves"))?)
    }
}

/// Shows the progress of the rebuild under way, and returns the status after it.
pub(super) fn follow(connection: &Connection) -> Result<api::GetStatusResponse> {
    let (bar, mut pause) = (Progress::new(), Duration::from_millis(10));
    loop {
        let status = connection.status()?;
        let Some(rebuild) = status.index.as_ref().and_then(|index| index.rebuild.as_ref()) else { return Ok(status) };
        bar.show(&api::Progress { stage: "Indexing".to_owned(), done: rebuild.done, total: rebuild.total });
        std::thread::sleep(pause);
        pause = (pause * 5 / 4).min(LONGEST_PAUSE);
    }
}
