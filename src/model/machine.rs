//! What the machine offers.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::LazyLock;

use crate::error::{Error, Reason, Result};

pub fn cores() -> usize {
    // Asking reads several of the kernel's files.
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// 32 hexadecimal digits that cannot be guessed, to name an upload, a job or a session.
pub fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(Reason::Internal, format!("the system gave no random numbers: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Makes a folder that only its owner can enter, since it holds customers' text.
pub fn create_private(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(|cause| Error::storage(folder, &cause))
}
