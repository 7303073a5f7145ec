//! `corpusd token`.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use crate::api;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::Folder;
use crate::cli::print::{self, Printer};
use crate::config::{CallerSettings, Config, Scope, Token};
use crate::error::{Error, Reason, Result};
use crate::model::random_id;

/// Makes a token for a named caller, adds it to the settings file and prints it. A running daemon takes it at once.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  TOKEN=$(corpusd token orders --scope write)")]
pub struct MakeToken {
    /// The person or system that will call, as the history and the log will name it
    name: String,
    /// What it may do
    #[arg(long)]
    scope: Scope,
    #[command(flatten)]
    folder: Folder,
}

impl MakeToken {
    pub fn run(self) -> Outcome {
        let (data, mut config) = self.folder.resolve()?;
        let (file, first) = (self.folder.settings.file(&data), !config.server.has_tokens());
        let token = random_id()? + &random_id()?;
        let caller = CallerSettings { name: self.name.clone(), token: Token::new(&token), scope: self.scope };
        config.server.callers.push(caller.clone());
        config.server.validate()?;
        if !file.exists() {
            fs::DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&data)
                .map_err(|cause| Error::storage(&data, &cause))?;
        }
        append(&file, &caller)?;
        let mut out = Printer::new();
        out.line(token)?;
        out.finish()?;
        print::notice(format_args!("added {} with the {} scope to {}", self.name, self.scope, file.display()));
        if first {
            print::notice("from now on the console and every other caller over TCP need a token too");
        }
        let Some(daemon) = Connection::to_daemon(&data, config)? else { return Ok(()) };
        let reloaded = daemon.call(daemon.admin().reload_settings(api::ReloadSettingsRequest {}));
        let callers = reloaded.map_err(|error| error.about("the running daemon did not take it"))?.callers;
        if !callers.contains(&self.name) {
            let message = "the running daemon takes its callers from elsewhere; name its settings file with --config";
            return Err(Error::new(Reason::WrongState, message).into());
        }
        Ok(())
    }
}

/// Appends, so that the operator's comments and the file's owner stay.
fn append(path: &Path, caller: &CallerSettings) -> Result<()> {
    let failed = |cause| Error::storage(path, &cause);
    let entry = format!("\n[[server.callers]]\n{}", toml::to_string(caller).map_err(io::Error::other).map_err(failed)?);
    let before = if path.exists() { Some(fs::read_to_string(path).map_err(failed)?) } else { None };
    if before.as_ref().is_some_and(|before| toml::from_str::<Config>(&format!("{before}{entry}")).is_err()) {
        let message = "a caller cannot be added to an inline list; write each as a [[server.callers]] table";
        return Err(Error::new(Reason::InvalidConfig, message).about(path.display()));
    }
    let write = || {
        let mut file = File::options().create(true).append(true).mode(0o600).open(path)?;
        let own = file.metadata()?;
        if before.is_none() && own.uid() == 0 {
            // Root made it, and the daemon's user must be able to read it.
            let folder = path.with_file_name(".").metadata()?;
            fchown(&file, Some(folder.uid()), Some(folder.gid()))?;
        } else if own.mode() & 0o007 != 0 {
            print::notice(format_args!("{} is now closed to other users; the daemon's user needs it", path.display()));
            file.set_permissions(Permissions::from_mode(own.mode() & 0o770))?;
        }
        file.write_all(entry.as_bytes())?;
        file.sync_all()
    };
    write().map_err(failed)
}
