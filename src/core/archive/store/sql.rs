//! One connection type for SQLite and PostgreSQL, so that each statement is written once.
//!
//! Statements number their parameters `?1` or leave them as `?`. Truth values are the integers 0 and 1.

use std::borrow::Cow;
use std::time::Duration;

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
        Ok(reason.zip(message).map(|(reason, message)| crate::api::Failure { reason, message, ..Default::default() }))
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
    /// Runs statements that take no parameters.
    fn batch(&self, sql: &str) -> Result<()>;
    /// Gives the number of rows changed.
    fn execute(&self, sql: &str, values: Params) -> Result<usize>;
    /// Runs an INSERT, and gives the value of the column that numbers the new row.
    fn insert(&self, sql: &str, id: &str, values: Params) -> Result<i64>;
    /// `each` must not use the connection.
    fn each(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()>;
    /// Begins a transaction, once every other write has ended.
    fn begin_write(&self) -> Result<()>;
    /// Begins a transaction that sees one state of the store.
    fn begin_read(&self) -> Result<()>;
    /// The highest number that a table has given out, if it keeps count of them.
    fn last_id(&self, table: &str, id: &str) -> Result<Option<i64>>;
    /// Makes a table's next number larger than `beyond`.
    fn skip_ids(&self, table: &str, id: &str, beyond: i64) -> Result<()>;
    fn insert_blob(&self, bytes: &[u8]) -> Result<i64>;
    /// Leaves as little of its bytes as the engine can.
    fn erase_blob(&self, id: i64) -> Result<()>;
    /// What the engine finds wrong with its own pages and indexes.
    fn damaged_pages(&self) -> Result<Vec<String>>;
    /// Limits the wait for a server's answers.
    fn set_patience(&self, _: Option<Duration>) {}
    /// Ends a connection to a server that is of no use.
    fn give_up(&self) {}
    /// Whether it should be closed, and not used again.
    fn is_spent(&self) -> bool;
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

/// Rolls a transaction back, also after a panic, unless it was committed.
pub struct Transaction<'a>(pub &'a Connection);

impl Transaction<'_> {
    pub fn commit(self) -> Result<()> {
        self.0.batch("COMMIT")?;
        std::mem::forget(self);
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        let _ = self.0.batch("ROLLBACK");
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::Storage, "the store is damaged")
        .hint(format!(" ({cause}); restore a backup with `corpusd restore`"))
}
