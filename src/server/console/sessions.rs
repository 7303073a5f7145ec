//! Remembers who has signed in, in the store, so that any node knows them. The token never stays in a browser.

use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::archive::store::Store;
use crate::config::TokenDigest;
use crate::error::Result;
use crate::model::{random_id, time};

/// A working day. A session stands for its token, and so also ends when that is withdrawn.
pub const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

/// The store holds only the hash of a cookie, so neither a backup nor the time of a look-up gives one away.
fn key(id: &str) -> [u8; 32] {
    Sha256::digest(id).into()
}

pub fn begin(store: &Store, token: TokenDigest) -> Result<String> {
    let id = random_id()?;
    store.begin_session(&key(&id), &token, time::now_millis() + LIFETIME.as_millis() as i64).map(|()| id)
}

pub fn token(store: &Store, id: &str) -> Option<TokenDigest> {
    store.session(&key(id)).ok()??.try_into().ok()
}

pub fn end(store: &Store, id: &str) -> Result<()> {
    store.end_session(&key(id))
}
