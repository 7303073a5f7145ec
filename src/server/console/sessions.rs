//! Remembers who has signed in. The cookie holds a random id, so the token never stays in a browser.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::model::random_id;
use crate::server::service::Scope;

/// A working day. Tokens change only at a restart, which also ends every session.
pub const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
/// Beyond this, the oldest session ends.
const MOST: usize = 10_000;

/// Keyed by the hash of the id, so that the time of a look-up tells nothing about one.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<[u8; 32], (Scope, Instant)>>);

fn key(id: &str) -> [u8; 32] {
    Sha256::digest(id).into()
}

impl Sessions {
    pub fn begin(&self, scope: Scope) -> Result<String> {
        let id = random_id()?;
        let mut sessions = self.0.lock();
        if sessions.len() >= MOST
            && let Some(oldest) = sessions.iter().min_by_key(|(_, (_, start))| *start).map(|(key, _)| *key)
        {
            sessions.remove(&oldest);
        }
        sessions.insert(key(&id), (scope, Instant::now()));
        Ok(id)
    }

    pub fn scope(&self, id: &str) -> Option<Scope> {
        self.0.lock().get(&key(id)).filter(|(_, start)| start.elapsed() < LIFETIME).map(|(scope, _)| *scope)
    }

    pub fn end(&self, id: &str) {
        self.0.lock().remove(&key(id));
    }
}
