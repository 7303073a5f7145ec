//! `corpusd serve` and `corpusd reload`.

use std::path::PathBuf;

use crate::api;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::Folder;
use crate::cli::print::Printer;
use crate::error::{Error, Reason};
use crate::model::numerals::count;
use crate::server::daemon;

/// Runs the daemon: gRPC, JSON, the console and /metrics on one port.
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
        Ok(daemon::serve(&data, config, move || Ok(self.folder.resolve()?.1))?)
    }
}

/// Makes the daemon read its callers and its TLS certificate again, as SIGHUP does.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd reload --data /var/lib/corpusd")]
pub struct Reload {
    #[command(flatten)]
    folder: Folder,
}

impl Reload {
    pub fn run(self) -> Outcome {
        let kept = |error: Error| error.about("the old settings stay in force");
        let (data, config) = self.folder.resolve().map_err(kept)?;
        let none =
            || Error::new(Reason::DaemonUnavailable, "no daemon serves this folder; start one with `corpusd serve`");
        let daemon = Connection::to_daemon(&data, config)?.ok_or_else(|| none().about(data.display()))?;
        let answer = daemon.call(daemon.admin().reload_settings(api::ReloadSettingsRequest {})).map_err(kept)?;
        Ok(Printer::answer(false, &answer, format_args!("Reloaded, with {}.", count(answer.callers.len(), "token")))?)
    }
}
