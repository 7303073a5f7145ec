//! One connection to SQLite, and how its values and errors become the store's.

use std::path::Path;
use std::time::Duration;

use rusqlite::OpenFlags;
use rusqlite::types::ValueRef;

use crate::archive::store::sql::{Connection, Engine, Params, Row, Value, damaged, params};
use crate::error::{Error, Reason, Result};

/// Only an outside program, such as the sqlite3 shell, can hold a lock for long.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub fn open(path: &Path, flags: OpenFlags) -> Result<rusqlite::Connection> {
    let connection =
        rusqlite::Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(failure)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(failure)?;
    connection.set_prepared_statement_cache_capacity(160);
    Ok(connection)
}

impl Engine for rusqlite::Connection {
    fn batch(&self, sql: &str) -> Result<()> {
        self.execute_batch(sql).map_err(failure)
    }

    fn execute(&self, sql: &str, values: Params) -> Result<usize> {
        bound(self, sql, values)?.raw_execute().map_err(failure)
    }

    fn insert(&self, sql: &str, _: &str, values: Params) -> Result<i64> {
        Engine::execute(self, sql, values).map(|_| self.last_insert_rowid())
    }

    fn each(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = bound(self, sql, values)?;
        let columns = statement.column_count();
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next().map_err(failure)? {
            let value = |column| {
                Ok(match row.get_ref(column).map_err(failure)? {
                    ValueRef::Null => Value::Null,
                    ValueRef::Integer(number) => Value::Integer(number),
                    ValueRef::Real(number) => Value::Real(number),
                    ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text)),
                    ValueRef::Blob(bytes) => Value::Bytes(bytes),
                })
            };
            each(&Row(&(0..columns).map(value).collect::<Result<Vec<_>>>()?))?;
        }
        Ok(())
    }

    fn begin_write(&self) -> Result<()> {
        self.batch("BEGIN IMMEDIATE")
    }

    fn begin_read(&self) -> Result<()> {
        self.batch("BEGIN; SELECT 1 FROM counters")
    }

    fn last_id(&self, table: &str, _: &str) -> Result<Option<i64>> {
        (self as &Connection).optional("SELECT seq FROM sqlite_sequence WHERE name = ?", params![table])
    }

    fn skip_ids(&self, table: &str, _: &str, beyond: i64) -> Result<()> {
        let sql = "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1";
        if Engine::execute(self, sql, params![table, beyond])? == 0 {
            Engine::execute(self, "INSERT INTO sqlite_sequence VALUES (?1, ?2)", params![table, beyond])?;
        }
        Ok(())
    }

    fn insert_blob(&self, bytes: &[u8]) -> Result<i64> {
        let store: &Connection = self;
        let sql = "SELECT size, id FROM spare_blobs WHERE size BETWEEN ?1 AND ?1 * 2 ORDER BY size LIMIT 1";
        let Some((size, id)) = store.first(sql, params![bytes.len()], |row| Ok((row.get(0)?, row.get(1)?)))? else {
            return store.insert("INSERT INTO blobs (bytes) VALUES (?)", "id", params![bytes]);
        };
        let mut padded = bytes.to_vec();
        padded.resize(size, 0);
        store.run("UPDATE blobs SET bytes = ? WHERE id = ?", params![padded, id])?;
        store.run("DELETE FROM spare_blobs WHERE size = ? AND id = ?", params![size, id]).map(|()| id)
    }

    /// When SQLite rebalances a table it can leave stale copies of the rows that it moved, which `secure_delete` never
    /// clears. So no blob ever moves: it is appended, overwritten with zeros, and used again for about as many bytes.
    fn erase_blob(&self, id: i64) -> Result<()> {
        let store: &Connection = self;
        store.run("UPDATE blobs SET bytes = zeroblob(length(bytes)) WHERE id = ?", params![id])?;
        store.run("INSERT INTO spare_blobs SELECT length(bytes), id FROM blobs WHERE id = ?", params![id])
    }

    fn damaged_pages(&self) -> Result<Vec<String>> {
        let found: Vec<String> = (self as &Connection).column("PRAGMA integrity_check(10)", params![])?;
        Ok(found.into_iter().filter(|line| line != "ok").collect())
    }

    fn is_spent(&self) -> bool {
        !self.is_autocommit()
    }
}

fn bound<'a>(connection: &'a rusqlite::Connection, sql: &str, values: Params) -> Result<rusqlite::CachedStatement<'a>> {
    let mut statement = connection.prepare_cached(sql).map_err(failure)?;
    for (number, value) in (1_usize..).zip(values) {
        match value.value() {
            Value::Null => statement.raw_bind_parameter(number, rusqlite::types::Null),
            Value::Integer(integer) => statement.raw_bind_parameter(number, integer),
            Value::Real(real) => statement.raw_bind_parameter(number, real),
            Value::Text(text) => statement.raw_bind_parameter(number, &*text),
            Value::Bytes(bytes) => statement.raw_bind_parameter(number, bytes),
        }
        .map_err(failure)?;
    }
    Ok(statement)
}

pub fn failure(error: rusqlite::Error) -> Error {
    let cannot_grow =
        error.sqlite_error().is_some_and(|e| e.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE);
    match error.sqlite_error_code() {
        code if cannot_grow || code == Some(rusqlite::ErrorCode::DiskFull) => Error::new(
            Reason::DiskFull,
            "the disk is full, and this change was not stored; free some space and try again",
        ),
        Some(rusqlite::ErrorCode::DatabaseCorrupt | rusqlite::ErrorCode::NotADatabase) => damaged(error),
        Some(rusqlite::ErrorCode::DatabaseBusy | rusqlite::ErrorCode::DatabaseLocked) => {
            Error::new(Reason::DataLocked, "another program has locked the store; close it and try again")
        }
        _ => Error::new(
            Reason::Storage,
            format!("the store failed ({error}); check that the disk is not full and the data folder is writable"),
        ),
    }
}
