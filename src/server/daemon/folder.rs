//! Gets at a data folder: through the daemon that serves it, or else by taking its lock.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::socket;
use crate::config::Config;
use crate::corpus::{Corpus, Mode};
use crate::error::{Reason, Result};

const RETRY_EVERY: Duration = Duration::from_millis(100);

pub enum Access {
    Served(UnixStream),
    Opened(Arc<Corpus>),
}

/// A held lock with no socket means a command at work, or a daemon that is starting or stopping.
/// Each of those passes, so this waits, after calling `waiting`.
pub fn access(data: &Path, config: &Config, mode: Mode, waiting: impl FnOnce()) -> Result<Access> {
    let mut waiting = Some(waiting);
    loop {
        if let Some(stream) = socket::connect(data)? {
            return Ok(Access::Served(stream));
        }
        match Corpus::open(data, config.clone(), mode) {
            Err(error) if error.reason == Reason::DataLocked => {}
            opened => return opened.map(Access::Opened),
        }
        if let Some(notice) = waiting.take() {
            notice();
        }
        std::thread::sleep(RETRY_EVERY);
    }
}
