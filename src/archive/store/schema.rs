//! The store's format: its ordered migrations, and the settings of the writing connection.

use rusqlite::Connection;

use super::value;
use crate::error::{Error, Reason, Result};

/// Migration N takes the store from version N - 1 to version N.
const MIGRATIONS: &[&str] = &[include_str!("001.sql"), include_str!("002.sql")];
pub const VERSION: u32 = MIGRATIONS.len() as u32;
/// "CRPD", which tells the store from other SQLite files.
const APPLICATION_ID: i32 = 0x4352_5044;

/// A compressed essay takes about 4 KB, and a page wastes half of one on average, so pages are large.
/// The cache holds the indexes that a bulk ingest writes at random places.
const SETTINGS: &str = "
    PRAGMA page_size = 32768;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -49152;
    PRAGMA journal_size_limit = 67108864;";

/// The version of a store, or 0 for an empty file. Refuses newer and foreign files without writing to them.
pub(super) fn version(connection: &Connection) -> Result<u32> {
    let version: u32 = value(connection, "PRAGMA user_version", [])?;
    let empty = value::<u32>(connection, "SELECT count(*) FROM sqlite_schema", [])? == 0;
    if !empty && value::<i32>(connection, "PRAGMA application_id", [])? != APPLICATION_ID {
        return Err(Error::new(Reason::Storage, "this database was not written by corpusd; name another"));
    }
    if version > VERSION {
        let message = format!(
            "the store has version {version}, and corpusd {} reads versions up to {VERSION}; \
             run the newer corpusd that wrote it, or restore an older backup",
            env!("CARGO_PKG_VERSION")
        );
        return Err(Error::new(Reason::NewerData, message));
    }
    Ok(version)
}

pub(super) fn prepare(connection: &mut Connection) -> Result<()> {
    let found = version(connection)?;
    connection.execute_batch(SETTINGS)?;
    for (version, script) in (1..).zip(MIGRATIONS).skip(found as usize) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(script)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.commit()?;
    }
    // SQLite then refuses to grow the file, with the error that a full disk gives.
    fail::fail_point!("store-full", |_| Ok(connection.pragma_update(None, "max_page_count", 1)?));
    Ok(())
}
