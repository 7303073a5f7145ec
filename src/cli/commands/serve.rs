//! `corpusd serve`.

use std::path::PathBuf;

use crate::cli::Outcome;
use crate::cli::options::Folder;
use crate::server::daemon;

/// Runs the daemon: gRPC, the console and /metrics on one port.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  corpusd serve --watch ./archive
  corpusd serve --data /var/lib/corpusd --listen 127.0.0.1:7000")]
pub struct Serve {
    /// The address. Beyond loopback it needs tokens; port 0 picks a free port [default: 127.0.0.1:50051]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Keeps the corpus up to date with this folder, beside those in watch.roots
    #[arg(long, value_name = "DIR")]
    watch: Vec<PathBuf>,
    #[command(flatten)]
    folder: Folder,
}

impl Serve {
    pub fn run(self) -> Outcome {
        let (data, mut config) = self.folder.resolve()?;
        if let Some(listen) = self.listen {
            config.server.listen = listen;
        }
        config.watch.roots.extend(self.watch);
        Ok(daemon::serve(&data, config)?)
    }
}
