//! Decides what a caller may do: the scopes of tokens, and the paths that a remote caller may name.

use std::path::{Component, Path, PathBuf};

use crate::config::{ServerSettings, Token};
use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Checks, jobs, reviews and reading: whatever leaves the corpus as it is.
    Check,
    /// Everything.
    Admin,
}

impl Scope {
    /// The scope of a caller. A daemon without tokens listens on loopback alone, and trusts it.
    pub(super) fn of(bearer: Option<&str>, settings: &ServerSettings) -> Result<Self> {
        if !settings.has_tokens() {
            return Ok(Self::Admin);
        }
        let refuse = |message| Err(Error::new(Reason::Unauthenticated, message));
        let Some(offered) = bearer else {
            return refuse("this daemon needs a token; send it as \"authorization: Bearer TOKEN\"");
        };
        let among = |tokens: &[Token]| tokens.iter().any(|token| token.is(offered));
        match (among(&settings.admin_tokens), among(&settings.check_tokens)) {
            (true, _) => Ok(Self::Admin),
            (_, true) => Ok(Self::Check),
            _ => refuse("this daemon does not know that token; ask its operator for one"),
        }
    }

    pub fn permits(self, needed: Self) -> Result<()> {
        if self >= needed {
            return Ok(());
        }
        Err(Error::new(Reason::PermissionDenied, "this token can only check and read; use an admin token"))
    }
}

/// The token in an Authorization header.
pub fn bearer(header: &str) -> Option<&str> {
    let (scheme, token) = header.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Resolves a remote caller's path, if it lies in one of `folders`. The answer for a path outside
/// them is the same whether or not it exists.
pub fn confine<'a>(path: &Path, folders: impl IntoIterator<Item = &'a PathBuf>) -> Option<PathBuf> {
    if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let resolved = resolve(path)?;
    let mut folders = folders.into_iter().filter_map(|folder| resolve(&std::path::absolute(folder).ok()?));
    folders.any(|folder| resolved.starts_with(folder)).then_some(resolved)
}

/// Follows the links in the part of a path that exists. A link that leads nowhere gives nothing.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let mut resolved = existing.canonicalize().ok()?;
    resolved.extend(path.strip_prefix(existing).ok()?);
    Some(resolved)
}
