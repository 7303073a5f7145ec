//! The command line: reads the arguments, runs one command, and turns its end into an exit status.

mod commands;
mod connection;
mod input;
mod options;
mod print;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{
    audit, check, compare, documents, erase, extract, history, ingest, library, link, maintain, manual, reindex, serve,
    status, token, writers,
};

use crate::error::{Class, Error};
use crate::extract::{WORKER_COMMAND, worker_main};

/// Finds reused text: indexes an archive of documents and checks submissions against it.
#[derive(Parser)]
#[command(
    name = "corpusd",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  corpusd ingest ./archive
  corpusd check essay.docx --order 1042

Exit status: 0 done, whatever was found; 1 some input could not be read; 2 wrong usage or a fatal error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Ingest(ingest::Ingest),
    Check(Box<check::Check>),
    Compare(compare::Compare),
    Extract(extract::Extract),
    Search(documents::Search),
    List(documents::List),
    Duplicates(documents::Duplicates),
    Audit(audit::Audit),
    Library(library::Library),
    Serve(serve::Serve),
    Reload(serve::Reload),
    Token(token::MakeToken),
    Status(status::Status),
    Update(documents::Update),
    Link(link::Link),
    Writers(writers::Writers),
    History(history::History),
    Acknowledge(maintain::Acknowledge),
    Delete(erase::Delete),
    Prune(maintain::Prune),
    Failed(ingest::Failed),
    Reextract(ingest::Reextract),
    Reindex(reindex::Reindex),
    Verify(maintain::Verify),
    Backup(maintain::Backup),
    Restore(maintain::Restore),
    Completions(manual::Completions),
    Man(manual::Man),
    Notices(manual::Notices),
}

/// Why a command did not simply finish.
enum Stop {
    /// Some input could not be read, and the command has said so.
    Unread,
    Failed(Error),
    /// Standard output could not be written.
    Output(io::Error),
}

type Outcome<T = ()> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Output(cause)
    }
}

/// Runs the command line with the process's arguments.
pub fn run() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == WORKER_COMMAND) {
        return worker_main();
    }
    ExitCode::from(match Cli::parse().command.run() {
        Ok(()) => 0,
        Err(Stop::Unread) => 1,
        Err(Stop::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(Stop::Output(cause)) => {
            print::notice(format_args!("error: the output could not be written: {cause}"));
            2
        }
        Err(Stop::Failed(error)) => {
            print::failure(&error);
            if error.reason.class() == Class::Input { 1 } else { 2 }
        }
    })
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Ingest(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Extract(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Duplicates(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Library(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Reload(command) => command.run(),
            Self::Token(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Update(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Writers(command) => command.run(),
            Self::History(command) => command.run(),
            Self::Acknowledge(command) => command.run(),
            Self::Delete(command) => command.run(),
            Self::Prune(command) => command.run(),
            Self::Failed(command) => command.run(),
            Self::Reextract(command) => command.run(),
            Self::Reindex(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Backup(command) => command.run(),
            Self::Restore(command) => command.run(),
            Self::Completions(command) => command.run(Cli::command()),
            Self::Man(command) => command.run(Cli::command()),
            Self::Notices(command) => command.run(),
        }
    }
}
