//! Remembers who has signed in. The cookie holds a random id, so the token never stays in a browser.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::model::random_id;
use crate::server::service::Caller;

/// A working day. Tokens change only at a restart, which also ends every session.
pub const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
/// With this many sessions open, a new one ends the oldest.
const MAX_SESSIONS: usize = 10_000;

/// Keyed by the hash of the id, so that the time of a look-up tells nothing about one.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<[u8; 32], (Caller, Instant)>>);

fn key(id: &str) -> [u8; 32] {
    Sha256::digest(id).into()
}

impl Sessions {
    pub fn begin(&self, caller: Caller) -> Result<String> {
        let id = random_id()?;
        let mut sessions = self.0.lock();
        if sessions.len() >= MAX_SESSIONS
            && let Some(oldest) = sessions.iter().min_by_key(|(_, (_, start))| *start).map(|(key, _)| *key)
        {
            sessions.remove(&oldest);
        }
        sessions.insert(key(&id), (caller, Instant::now()));
        Ok(id)
    }

    pub fn caller(&self, id: &str) -> Option<Caller> {
        self.0.lock().get(&key(id)).filter(|(_, start)| start.elapsed() < LIFETIME).map(|(caller, _)| caller.clone())
    }

    pub fn end(&self, id: &str) {
        self.0.lock().remove(&key(id));
    }
}
