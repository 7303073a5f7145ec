//! The commands that describe corpusd itself: `completions`, `man` and `notices`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::cli::Outcome;
use crate::error::Error;

/// Prints a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(corpusd completions bash)")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, mut commands: clap::Command) -> Outcome {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut commands, "corpusd", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

/// Prints the man page, or writes one for each command.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  corpusd man | man -l -\n  corpusd man /usr/local/share/man/man1")]
pub struct Man {
    /// The folder for the pages
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self, commands: clap::Command) -> Outcome {
        let Some(folder) = self.folder else {
            // `help` has no page to refer to.
            return Ok(clap_mangen::Man::new(commands.disable_help_subcommand(true)).render(&mut io::stdout())?);
        };
        let written = fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(commands, &folder));
        Ok(written.map_err(|cause| Error::storage(&folder, &cause))?)
    }
}

/// Prints the licences of the works that corpusd includes.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd notices | less")]
pub struct Notices;

impl Notices {
    pub fn run(self) -> Outcome {
        Ok(io::stdout().write_all(include_bytes!("../../../docs/notices.txt"))?)
    }
}
