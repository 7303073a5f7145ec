//! One connection type for SQLite and PostgreSQL, so that each statement is written once.
//!
//! Statements number their parameters `?1` or leave them as `?`. Truth values are the integers 0 and 1.

use std::borrow::Cow;

use rusqlite::types::ValueRef;

use crate::error::{Error, Reason, Result};

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
}

pub trait Param {
    fn value(&self) -> Value<'_>;
}

pub trait Column: Sized {
    fn from(value: Value) -> Option<Self>;
}

pub type Params<'a> = &'a [&'a dyn Param];

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$(&$value as &dyn $crate::archive::store::sql::Param),*] };
}
pub(super) use params;

macro_rules! integers {
    ($($kind:ty)*) => {$(
        impl Param for $kind {
            fn value(&self) -> Value<'_> {
                Value::Integer(i64::try_from(*self).unwrap_or(i64::MAX))
            }
        }

        impl Column for $kind {
            fn from(value: Value) -> Option<Self> {
                if let Value::Integer(number) = value { Self::try_from(number).ok() } else { None }
            }
        }
    )*};
}
integers!(u8 i32 u32 i64 u64 usize);

macro_rules! conversions {
    ($($kind:ty: $own:ident => $value:expr, $pattern:pat => $column:expr;)*) => {$(
        impl Param for $kind {
            fn value(&self) -> Value<'_> {
                let $own = self;
                $value
            }
        }

        impl Column for $kind {
            fn from(value: Value) -> Option<Self> {
                if let $pattern = value { Some($column) } else { None }
            }
        }
    )*};
}
conversions! {
    bool: own => Value::Integer((*own).into()), Value::Integer(number) => number != 0;
    f64: own => Value::Real(*own), Value::Real(number) => number;
    String: own => Value::Text(own.into()), Value::Text(text) => text.into_owned();
    Vec<u8>: own => Value::Bytes(own), Value::Bytes(bytes) => bytes.to_vec();
}

impl Param for str {
    fn value(&self) -> Value<'_> {
        Value::Text(self.into())
    }
}

impl Param for [u8] {
    fn value(&self) -> Value<'_> {
        Value::Bytes(self)
    }
}

impl Param for Value<'_> {
    fn value(&self) -> Value<'_> {
        self.clone()
    }
}

impl<T: Param + ?Sized> Param for &T {
    fn value(&self) -> Value<'_> {
        T::value(self)
    }
}

impl<T: Param> Param for Option<T> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::value)
    }
}

impl<T: Column> Column for Option<T> {
    fn from(value: Value) -> Option<Self> {
        if matches!(value, Value::Null) { Some(None) } else { T::from(value).map(Some) }
    }
}

/// One row of an answer.
pub struct Row<'a>(pub &'a [Value<'a>]);

impl Row<'_> {
    pub fn get<T: Column>(&self, column: usize) -> Result<T> {
        self.0
            .get(column)
            .cloned()
            .and_then(T::from)
            .ok_or_else(|| damaged(format!("column {column} has a wrong value")))
    }

    /// The error whose reason is in this column, and its message in the next.
    pub fn failure(&self, column: usize) -> Result<Option<crate::api::Failure>> {
        let (reason, message): (Option<String>, Option<String>) = (self.get(column)?, self.get(column + 1)?);
        Ok(reason.zip(message).map(|(reason, message)| crate::api::Failure { reason, message }))
    }

    /// Without a copy.
    pub fn bytes(&self, column: usize) -> Result<&[u8]> {
        match self.0.get(column) {
            Some(Value::Bytes(bytes)) => Ok(bytes),
            _ => Err(damaged(format!("column {column} holds no bytes"))),
        }
    }
}

/// What an engine must do.
pub trait Engine: Send {
    fn is_sqlite(&self) -> bool;
    /// Runs statements that take no parameters.
    fn batch(&self, sql: &str) -> Result<()>;
    /// Gives the number of rows changed.
    fn execute(&self, sql: &str, values: Params) -> Result<usize>;
    /// Runs an INSERT, and gives the value of the column that numbers the new row.
    fn insert(&self, sql: &str, id: &str, values: Params) -> Result<i64>;
    /// `each` must not use the connection.
    fn each(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()>;
    /// Makes a table's next number larger than `beyond`.
    fn skip_ids(&self, table: &str, id: &str, beyond: i64) -> Result<()>;
    fn is_broken(&self) -> bool;
}

pub type Connection = dyn Engine;

impl Connection {
    pub fn run(&self, sql: &str, values: Params) -> Result<()> {
        self.execute(sql, values).map(drop)
    }

    pub fn all<T>(&self, sql: &str, values: Params, mut read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, values, &mut |row| read(row).map(|read| rows.push(read)))?;
        Ok(rows)
    }

    /// For a query that has one row at most.
    pub fn first<T>(&self, sql: &str, values: Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(sql, values, read)?.into_iter().next())
    }

    /// The first value of each row.
    pub fn column<T: Column>(&self, sql: &str, values: Params) -> Result<Vec<T>> {
        self.all(sql, values, |row| row.get(0))
    }

    pub fn optional<T: Column>(&self, sql: &str, values: Params) -> Result<Option<T>> {
        self.first(sql, values, |row| row.get(0))
    }

    /// The one value of a query that always has a row.
    pub fn value<T: Column>(&self, sql: &str, values: Params) -> Result<T> {
        self.optional(sql, values)?.ok_or_else(|| damaged("a row is gone"))
    }
}

impl Engine for rusqlite::Connection {
    fn is_sqlite(&self) -> bool {
        true
    }

    fn batch(&self, sql: &str) -> Result<()> {
        Ok(self.execute_batch(sql)?)
    }

    fn execute(&self, sql: &str, values: Params) -> Result<usize> {
        Ok(bound(self, sql, values)?.raw_execute()?)
    }

    fn insert(&self, sql: &str, _: &str, values: Params) -> Result<i64> {
        Engine::execute(self, sql, values).map(|_| self.last_insert_rowid())
    }

    fn each(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = bound(self, sql, values)?;
        let columns = statement.column_count();
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            let value = |column| {
                Ok(match row.get_ref(column)? {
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

    fn skip_ids(&self, table: &str, _: &str, beyond: i64) -> Result<()> {
        let sql = "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1";
        if Engine::execute(self, sql, params![table, beyond])? == 0 {
            Engine::execute(self, "INSERT INTO sqlite_sequence VALUES (?1, ?2)", params![table, beyond])?;
        }
        Ok(())
    }

    fn is_broken(&self) -> bool {
        !self.is_autocommit()
    }
}

fn bound<'a>(connection: &'a rusqlite::Connection, sql: &str, values: Params) -> Result<rusqlite::CachedStatement<'a>> {
    let mut statement = connection.prepare_cached(sql)?;
    for (number, value) in (1_usize..).zip(values) {
        match value.value() {
            Value::Null => statement.raw_bind_parameter(number, rusqlite::types::Null),
            Value::Integer(integer) => statement.raw_bind_parameter(number, integer),
            Value::Real(real) => statement.raw_bind_parameter(number, real),
            Value::Text(text) => statement.raw_bind_parameter(number, &*text),
            Value::Bytes(bytes) => statement.raw_bind_parameter(number, bytes),
        }?;
    }
    Ok(statement)
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::Storage, format!("the store is damaged ({cause}); restore a backup with `corpusd restore`"))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let cannot_grow =
            error.sqlite_error().is_some_and(|e| e.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE);
        match error.sqlite_error_code() {
            code if cannot_grow || code == Some(rusqlite::ErrorCode::DiskFull) => Self::new(
                Reason::DiskFull,
                "the disk is full, and this change was not stored; free some space and try again",
            ),
            Some(rusqlite::ErrorCode::DatabaseCorrupt | rusqlite::ErrorCode::NotADatabase) => damaged(error),
            Some(rusqlite::ErrorCode::DatabaseBusy | rusqlite::ErrorCode::DatabaseLocked) => {
                Self::new(Reason::DataLocked, "another program has locked the store; close it and try again")
            }
            _ => Self::new(
                Reason::Storage,
                format!("the store failed ({error}); check that the disk is not full and the data folder is writable"),
            ),
        }
    }
}
