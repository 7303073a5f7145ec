//! Decides what a caller may do: the scopes of tokens, and the paths that a remote caller may name.

use std::path::{Component, Path, PathBuf};

use crate::api;
use crate::config::{Config, OPERATOR, Scope, TokenDigest};
use crate::error::{Error, Reason, Result};
use crate::model::Actor;

/// What is kept of the name of the person whom a caller acts for.
const LONGEST_NAME: usize = 200;

/// Stands for the operator's token, which is never withdrawn. No token has this digest.
pub(super) const NO_TOKEN: TokenDigest = [0; 32];

/// How a caller came in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// Over TCP, loopback included.
    Network,
    /// Through the data folder's socket or in this process, and so with the rights to that folder.
    Operator,
}

#[derive(Clone)]
pub struct Caller {
    pub name: String,
    pub scope: Scope,
    pub door: Door,
    pub token: TokenDigest,
}

impl Caller {
    /// The daemon's own user, or root.
    pub fn operator(door: Door) -> Self {
        Self { name: OPERATOR.to_owned(), scope: Scope::Admin, door, token: NO_TOKEN }
    }

    /// Who the history will name.
    pub fn actor(&self, on_behalf_of: Option<&str>) -> Actor {
        let named = on_behalf_of.map(|name| name[..name.floor_char_boundary(LONGEST_NAME)].into());
        Actor { on_behalf_of: named, ..Actor::named(&self.name) }
    }

    pub fn needs(&self, needed: Scope) -> Result<()> {
        let Self { name, scope, .. } = self;
        if *scope >= needed {
            return Ok(());
        }
        let message = format!("this needs a token with the {needed} scope, and that of {name} has the {scope} scope");
        Err(Error::new(Reason::PermissionDenied, message))
    }

    /// A check that also stores its submission changes the corpus.
    pub fn may_check(&self, check: &api::CheckSubmissionRequest) -> Result<()> {
        self.needs(if check.add.is_some() { Scope::Write } else { Scope::Check })
    }

    /// Resolves the request's paths in place, so that the ingest reads what was judged.
    pub fn confine_ingest(&self, request: &mut api::IngestRequest, config: &Config) -> Result<()> {
        let roots = [config.server.allowed_roots.as_slice(), &config.watch.roots].concat();
        request.paths.iter_mut().try_for_each(|path| self.confine(path, &roots, "server.allowed_roots or watch.roots"))
    }

    /// A backup with no path goes where the settings say, so any caller may ask for one.
    pub fn confine_backup(&self, request: &mut api::BackupRequest, config: &Config) -> Result<()> {
        if request.path.is_empty() {
            return Ok(());
        }
        self.confine(&mut request.path, config.schedule.backup_folder.as_slice(), "schedule.backup_folder")
    }

    fn confine(&self, path: &mut String, folders: &[PathBuf], setting: &str) -> Result<()> {
        if self.door == Door::Network {
            let message = format!("a remote caller can name only absolute paths inside the daemon's {setting}");
            let allowed = inside(Path::new(path), folders);
            *path = allowed.ok_or_else(|| Error::new(Reason::PermissionDenied, message).about(&path))?;
        }
        Ok(())
    }
}

/// The resolved path, if it lies in one of `folders`. The answer for a path outside them is the same whether or
/// not it exists.
fn inside(path: &Path, folders: &[PathBuf]) -> Option<String> {
    if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let resolved = resolve(path)?;
    let mut folders = folders.iter().filter_map(|folder| resolve(&std::path::absolute(folder).ok()?));
    folders.any(|folder| resolved.starts_with(folder)).then(|| resolved.into_os_string().into_string().ok())?
}

/// Follows the links in the part of a path that exists. A link that leads nowhere gives nothing.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let mut resolved = existing.canonicalize().ok()?;
    resolved.extend(path.strip_prefix(existing).ok()?);
    Some(resolved)
}
