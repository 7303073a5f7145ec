//! The commands that look after the store: `prune`, `verify`, `acknowledge`, `backup` and `restore`.

use std::path::{Path, PathBuf};

use indicatif::HumanBytes;

use super::reindex;
use crate::api;
use crate::cli::connection::Connection;
use crate::cli::options::{Folder, Place};
use crate::cli::print::Printer;
use crate::cli::{Outcome, input};
use crate::corpus::{Corpus, Mode};
use crate::error::{Error, Reason};
use crate::model::numerals::count;

/// Deletes the documents whose files are missing. It refuses when their whole root is gone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd ingest ./archive && corpusd prune ./archive")]
pub struct Prune {
    /// Only those of this ingested folder [default: all]
    root: Option<PathBuf>,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Prune {
    pub fn run(self) -> Outcome {
        let root = self.root.as_deref().map(input::absolute).transpose()?.unwrap_or_default();
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let done = connection.call(connection.admin().prune_missing(api::PruneMissingRequest { root }))?;
        Ok(Printer::answer(self.json, &done, format_args!("Deleted {}", count(done.deleted, "missing document")))?)
    }
}

/// Checks the store and the index against each other. It exits with 2 if something is wrong.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd verify --data /var/lib/corpusd")]
pub struct Verify {
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Verify {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?.with_index()?;
        let found = connection.call(connection.admin().verify(api::VerifyRequest {}))?;
        let mut out = Printer::new();
        if self.json {
            out.json(&found)?;
        } else if found.ok {
            out.line(format_args!("The store and the index agree on {}", count(found.documents, "document")))?;
        } else {
            found.problems.iter().try_for_each(|problem| out.line(problem))?;
        }
        // A closed pipe must not turn damage into success.
        let printed = out.finish();
        if !found.ok {
            let message = format!("verification found {}", count(found.problems.len(), "problem"));
            return Err(Error::new(Reason::Storage, message).into());
        }
        Ok(printed?)
    }
}

/// Ends the status's warning that the store has lost changes.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd acknowledge")]
pub struct Acknowledge {
    #[command(flatten)]
    place: Place,
}

impl Acknowledge {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let done = connection.call(connection.admin().acknowledge_loss(api::AcknowledgeLossRequest {}))?;
        Ok(Printer::answer(
            false,
            &done,
            if done.acknowledged { "The loss is acknowledged" } else { "No loss is known" },
        )?)
    }
}

/// Writes a consistent copy of the store, also while a daemon serves.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  corpusd backup\n  corpusd backup /backups/monday.sqlite")]
pub struct Backup {
    /// A new file [default: a dated file in the backup folder]
    file: Option<PathBuf>,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Backup {
    pub fn run(self) -> Outcome {
        let path = self.file.as_deref().map(input::absolute).transpose()?.unwrap_or_default();
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let done = connection.call(connection.admin().backup(api::BackupRequest { path }))?;
        // The daemon may have a /tmp of its own, which vanishes with it.
        if self.file.is_some() && !connection.is_remote() && Path::new(&done.path).try_exists().is_ok_and(|seen| !seen)
        {
            let message = "the daemon wrote it where this command cannot see it, as in the private /tmp of a \
                           systemd unit; name another folder";
            return Err(Error::new(Reason::Storage, message).about(&done.path).into());
        }
        let plain = format!("Wrote {} ({}, {})", done.path, count(done.documents, "document"), HumanBytes(done.bytes));
        Ok(Printer::answer(self.json, &done, plain)?)
    }
}

/// Fills a new data folder or an empty database from a backup, repeats later erasures, and builds the index.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd restore /backups/monday.sqlite --data /var/lib/corpusd")]
pub struct Restore {
    /// The backup
    file: PathBuf,
    /// Makes a copy to try things on, whose erasures are not listed beside the backups
    #[arg(long)]
    trial: bool,
    #[command(flatten)]
    folder: Folder,
}

impl Restore {
    pub fn run(self) -> Outcome {
        let (data, config) = self.folder.resolve()?;
        let erased = Corpus::restore(&self.file, &data, &config, self.trial)?;
        let connection = Connection::local(&data, config, Mode::Existing)?;
        let status = reindex::follow(&connection)?;
        if let Some(failure) = status.index.and_then(|index| index.rebuild_error) {
            return Err(Error::from(failure).about("the store is restored, but `corpusd reindex` must be run").into());
        }
        let mut out = Printer::new();
        out.line(format_args!("Restored {} into {}", count(status.documents, "document"), data.display()))?;
        if erased > 0 {
            out.line(format_args!("Erased {} again, as was done after the backup", count(erased, "document")))?;
        }
        Ok(out.finish()?)
    }
}
