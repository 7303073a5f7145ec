//! Paths as the store holds them: their bytes, since a file's name need not be UTF-8.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

pub(super) fn path_from(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

pub(super) fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// The bounds, both outside, of the paths below a folder: '0' is the byte after '/'.
pub(super) fn range_below(folder: &Path) -> (Vec<u8>, Vec<u8>) {
    let folder = bytes_of(folder).strip_suffix(b"/").unwrap_or(bytes_of(folder));
    ([folder, b"/"].concat(), [folder, b"0"].concat())
}
