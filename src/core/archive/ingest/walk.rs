//! Lists the files below a path, without reading them.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Ingester, Scan};
use crate::archive::store::Stamp;
use crate::error::{Error, Reason, Result};
use crate::extract;

/// Folders of version control and sync tools, which hold stale copies of the documents beside them.
const TOOL_FOLDERS: [&str; 6] = [".git", ".hg", ".svn", ".snapshot", ".stversions", ".dropbox.cache"];
const REPORT_EVERY: usize = 5000;

pub(super) struct Seen {
    /// Below the root.
    pub path: PathBuf,
    pub stamp: Stamp,
    pub identity: Option<i64>,
    /// Set when there is nothing to read.
    pub refusal: Option<Refusal>,
}

#[derive(Clone)]
pub(super) struct Refusal {
    /// Otherwise it is skipped.
    pub failed: bool,
    pub error: Error,
}

pub(super) fn unreadable(cause: &io::Error) -> Error {
    Error::new(Reason::FileUnreadable, format!("{cause}; check the path and its permissions"))
}

fn stamp(metadata: &Metadata) -> Stamp {
    let nanoseconds = |seconds: i64, nanos: i64| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
    Stamp {
        size: metadata.len() as i64,
        modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
    }
}

/// The inode alone would not do, since a new file often takes that of one just removed.
fn identity(metadata: &Metadata) -> Option<i64> {
    let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok().filter(|born| !born.is_zero())?;
    Some(xxh3_64_with_seed(&born.as_nanos().to_le_bytes(), metadata.ino()) as i64)
}

pub(super) fn is_clutter(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    extract::is_junk(&name) || TOOL_FOLDERS.contains(&name.as_ref())
}

impl Ingester<'_> {
    /// What lies at or below `scope`, in the order of the names.
    pub(super) fn walk(&self, scan: &Scan, scope: &Path, seen: &mut Vec<Seen>) -> Result<()> {
        let follow = self.config.ingest.follow_links;
        // A watcher or a retry can name a path that a walk from the root would never reach.
        let through_link = || scope.ancestors().skip(1).any(|above| scan.absolute(above).is_symlink());
        if scope.iter().any(is_clutter) || (!follow && through_link()) {
            return Ok(());
        }
        let walk = WalkDir::new(scan.absolute(scope)).follow_links(follow).follow_root_links(follow);
        let walk = walk.sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str())).into_iter();
        let below = |path: &Path| path.strip_prefix(&scan.root.path).unwrap_or(path).to_owned();
        let skipped = |message| Some(Refusal { failed: false, error: Error::new(Reason::UnsupportedFormat, message) });
        for entry in walk
            .filter_entry(|entry| entry.path() != self.data && (entry.depth() == 0 || !is_clutter(entry.file_name())))
        {
            self.task.proceed()?;
            if entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()) {
                continue;
            }
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((metadata, entry)) => {
                    let refusal = match metadata.file_type() {
                        kind if kind.is_file() => None,
                        kind if kind.is_symlink() => {
                            skipped("it is a symbolic link; set ingest.follow_links to read it")
                        }
                        _ => skipped("it is not a regular file"),
                    };
                    seen.push(Seen {
                        path: below(entry.path()),
                        stamp: stamp(&metadata),
                        identity: identity(&metadata),
                        refusal,
                    });
                }
                Err(error) => {
                    let refusal = match error.io_error() {
                        Some(cause)
                            if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
                        {
                            continue;
                        }
                        Some(cause) => Some(Refusal { failed: true, error: unreadable(cause) }),
                        None => skipped("it is a link to a folder above it"),
                    };
                    seen.push(Seen {
                        path: error.path().map_or(scope.to_owned(), below),
                        stamp: Stamp::UNREAD,
                        identity: None,
                        refusal,
                    });
                }
            }
            if seen.len().is_multiple_of(REPORT_EVERY) {
                self.report("finding files", seen.len(), 0);
            }
        }
        Ok(())
    }

    /// A lost mount leaves nothing, or an empty folder, perhaps with the folders of a few orders.
    pub(super) fn is_gone(&self, root: &Path) -> bool {
        let walk = WalkDir::new(root).into_iter();
        let entries = walk
            .filter_entry(|entry| entry.path() != self.data && (entry.depth() == 0 || !is_clutter(entry.file_name())));
        entries.flatten().all(|entry| entry.file_type().is_dir())
    }
}
