//! `corpusd extract`.

use std::io;
use std::path::PathBuf;

use crate::cli::input::Inputs;
use crate::cli::options::Settings;
use crate::cli::print::{self, Printer};
use crate::cli::{Outcome, Stop};
use crate::error::Result;
use crate::model::Extracted;
use crate::{api, check};

/// Prints the text that corpusd reads from a file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd extract essay.pdf")]
pub struct Extract {
    /// A document or an archive; - reads standard input
    file: PathBuf,
    /// Prints a line of JSON for each document, with its sentences, parts and flags
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Extract {
    pub fn run(self) -> Outcome {
        let inputs = Inputs::new(&self.settings.load(None)?.limits);
        let (mut out, mut printed, mut unread) = (Printer::new(), Ok(()), false);
        let skipped = inputs.documents(&self.file, |name, read| {
            unread |= read.is_err();
            if printed.is_ok() {
                printed = self.print(&mut out, &name, read);
            }
        });
        skipped.iter().for_each(|(_, error)| print::notice(format_args!("skipped {error}")));
        printed.and_then(|()| out.finish())?;
        if unread { Err(Stop::Unread) } else { Ok(()) }
    }

    fn print(&self, out: &mut Printer, name: &str, read: Result<Extracted>) -> io::Result<()> {
        let extraction = match read.inspect_err(print::failure) {
            Ok(extracted) => check::describe(name, &extracted),
            Err(error) if self.json => {
                return out.json(&serde_json::json!({"name": name, "error": api::Failure::from(error)}));
            }
            Err(_) => return Ok(()),
        };
        if self.json {
            return out.json(&extraction);
        }
        for flag in &extraction.flags {
            print::notice(format_args!("warning: {name}: {}", flag.explanation));
        }
        if self.file.to_string_lossy() == name {
            return out.text(&extraction.text);
        }
        print::notice(format_args!("==> {name} <=="));
        out.text(&extraction.text)?;
        out.line("")?;
        out.pause()
    }
}
