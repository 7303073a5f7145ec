//! Opens connections to either engine, and lends them out.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::OpenFlags;

use super::postgres::{Address, unreachable};
use super::sql::Connection;
use crate::error::{Error, Reason, Result};

/// Only an outside program, such as the sqlite3 shell, can hold a lock for long.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a call waits for a connection before it is refused.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// The connections that a burst needed are closed after this.
const LONGEST_IDLE: Duration = Duration::from_secs(60);

pub type Loan = r2d2::PooledConnection<Source>;

#[derive(Clone)]
pub enum Source {
    Sqlite(PathBuf),
    Postgres(Box<Address>),
}

impl Source {
    pub fn open(&self) -> Result<Box<Connection>> {
        Ok(match self {
            Self::Sqlite(path) => Box::new(sqlite(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?),
            Self::Postgres(address) => Box::new(address.connect()?),
        })
    }
}

pub fn sqlite(path: &Path, flags: OpenFlags) -> Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(160);
    Ok(connection)
}

impl r2d2::ManageConnection for Source {
    type Connection = Box<Connection>;
    type Error = Error;

    fn connect(&self) -> Result<Box<Connection>> {
        self.open()
    }

    /// A restart of the database ends the idle connections too.
    fn is_valid(&self, connection: &mut Box<Connection>) -> Result<()> {
        connection.batch("")
    }

    fn has_broken(&self, connection: &mut Box<Connection>) -> bool {
        connection.is_broken()
    }
}

pub struct Pool(r2d2::Pool<Source>);

impl Pool {
    pub fn new(source: Source, most: u32) -> Self {
        let pool = r2d2::Pool::builder()
            .max_size(most)
            .min_idle(Some(0))
            .idle_timeout(Some(LONGEST_IDLE))
            .connection_timeout(LONGEST_WAIT)
            .error_handler(Box::new(r2d2::NopErrorHandler));
        Self(pool.build_unchecked(source))
    }

    pub fn lend(&self) -> Result<Loan> {
        // The pool's error repeats the whole message of the last attempt, if there was one.
        self.0.get().map_err(|error| match error.to_string().split_once(": ") {
            Some((_, cause)) => Error::new(Reason::StoreUnavailable, cause),
            None => unreachable(error),
        })
    }
}
