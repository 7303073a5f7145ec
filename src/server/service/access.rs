//! Decides what a caller may do: the scopes of tokens, and the paths that a remote caller may name.

use std::path::{Component, Path, PathBuf};

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;

use crate::api;
use crate::config::{Config, ServerSettings, Token};
use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Checks, jobs, reviews and reading: whatever leaves the corpus as it is.
    Check,
    /// Everything.
    Admin,
}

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
    pub scope: Scope,
    pub door: Door,
}

impl Caller {
    pub const OPERATOR: Self = Self { scope: Scope::Admin, door: Door::Operator };

    /// Who bears this token. A daemon without tokens listens on loopback alone, and trusts it.
    pub(super) fn bearing(token: Option<&str>, settings: &ServerSettings) -> Result<Self> {
        let among = |tokens: &[Token]| tokens.iter().any(|known| token.is_some_and(|token| known.is(token)));
        let refuse = |message| Err(Error::new(Reason::Unauthenticated, message));
        let scope = match token {
            _ if !settings.has_tokens() || among(&settings.admin_tokens) => Scope::Admin,
            _ if among(&settings.check_tokens) => Scope::Check,
            Some(_) => return refuse("this daemon does not know that token; ask its operator for one"),
            None => return refuse("this daemon needs a token; send it as \"authorization: Bearer TOKEN\""),
        };
        Ok(Self { scope, door: Door::Network })
    }

    pub fn needs(&self, scope: Scope) -> Result<()> {
        if self.scope >= scope {
            return Ok(());
        }
        Err(Error::new(Reason::PermissionDenied, "this token can only check and read; use an admin token"))
    }

    /// A check that also stores its submission changes the corpus.
    pub fn may_check(&self, check: &api::CheckSubmissionRequest) -> Result<()> {
        self.needs(if check.add.is_some() { Scope::Admin } else { Scope::Check })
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

/// The token in the Authorization header.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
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
