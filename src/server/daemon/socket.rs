//! The socket in the data folder, through which commands reach the daemon that serves it.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use tokio::net::UnixListener;

use crate::error::{Error, Reason, Result};

const NAME: &str = "corpusd.sock";
/// A private folder in which the socket is made, so that nobody connects before its mode is set.
const STAGING: &str = "corpusd.sock.new";
/// A socket's path must fit 104 bytes on macOS and 108 on Linux.
const LONGEST_PATH: usize = 100;

/// Removes the socket when dropped.
pub(super) struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// The caller holds the folder's lock, so a socket that is already there is stale, and is replaced.
pub(super) fn bind(data: &Path) -> Result<(SocketFile, UnixListener)> {
    let (path, staging) = (data.join(NAME), data.join(STAGING));
    let make = || {
        fs::create_dir_all(&staging)?;
        fs::set_permissions(&staging, Permissions::from_mode(0o700))?;
        let staged = staging.join(NAME);
        let _ = fs::remove_file(&staged);
        let listener = by_short_path(&staging, |path| UnixListener::bind(path))?;
        fs::set_permissions(&staged, Permissions::from_mode(0o600))?;
        fs::rename(&staged, &path)?;
        fs::remove_dir(&staging)?;
        Ok(listener)
    };
    let listener = make().map_err(|cause| Error::storage(&path, &cause))?;
    Ok((SocketFile(path), listener))
}

/// Nothing, if no daemon listens there.
pub fn connect(data: &Path) -> Result<Option<UnixStream>> {
    let path = data.join(NAME);
    match path.symlink_metadata().and_then(|_| by_short_path(data, |path| UnixStream::connect(path))) {
        Ok(stream) => Ok(Some(stream)),
        Err(cause) => match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => Ok(None),
            ErrorKind::PermissionDenied => {
                let message = "this folder belongs to another user; run the command as that user, or use --remote";
                Err(Error::new(Reason::PermissionDenied, message).about(data.display()))
            }
            _ => Err(Error::storage(&path, &cause)),
        },
    }
}

/// Calls `open` with a path to the socket in `folder`, through a link if the real one is too long.
fn by_short_path<T>(folder: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(NAME);
    if path.as_os_str().len() <= LONGEST_PATH {
        return open(&path);
    }
    // Not TMPDIR, which can be as long.
    let links = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
    let link = links.path().join("data");
    symlink(std::path::absolute(folder)?, &link)?;
    open(&link.join(NAME))
}
