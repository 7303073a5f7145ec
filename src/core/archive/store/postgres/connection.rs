//! One connection to PostgreSQL, and how its values and errors become the store's.
//!
//! It keeps nothing on the server between transactions, neither settings nor prepared statements. So a pooler may give
//! each transaction to another server process, and each plan fits the tables as they are.

use std::borrow::Cow;
use std::cell::Cell;
use std::error::Error as _;
use std::pin::pin;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::private::BytesMut;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_stream::StreamExt;

use crate::archive::store::sql::{Connection, Engine, Params, Row, Value, params};
use crate::error::{Error, Reason, Result};

/// A connection's buffers never shrink, so one that has carried a larger value than this is closed after its use.
const LARGEST_KEPT_BYTES: usize = 2 << 20;
/// PostgreSQL's text cannot hold NUL, so this noncharacter stands for it.
const NUL: char = '\u{fdd0}';
/// Stands before either noncharacter where the text itself has one.
const ESCAPE: char = '\u{fdd1}';

pub struct Postgres {
    /// Taken only by `drop`.
    link: Option<Link>,
    /// A node that stalls in a write loses its turn after this.
    lease: Duration,
    patience: Cell<Option<Duration>>,
    broken: Cell<bool>,
    swollen: Cell<bool>,
}

struct Link {
    client: Client,
    driver: JoinHandle<Result<(), tokio_postgres::Error>>,
    runtime: Runtime,
}

impl Postgres {
    /// `patience` covers the whole handshake.
    pub fn connect(config: &Config, tls: MakeRustlsConnect, patience: Duration, lease: Duration) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unreachable)?;
        let (client, driver) = wait(&runtime, Some(patience), config.connect(tls))?;
        let link = Link { client, driver: runtime.spawn(driver), runtime };
        let (patience, broken, swollen) = Default::default();
        Ok(Self { link: Some(link), lease, patience, broken, swollen })
    }

    fn link(&self) -> Result<&Link> {
        self.link.as_ref().filter(|_| !self.broken.get()).ok_or_else(|| unreachable("the connection is closed"))
    }

    fn wait<T>(&self, answer: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        let answer = wait(&self.link()?.runtime, self.patience.get(), answer);
        answer.inspect_err(|error| self.broken.set(error.reason == Reason::StoreUnavailable))
    }

    fn carry(&self, values: &[Value]) {
        let bytes = |value: &Value| match value {
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            _ => 0,
        };
        self.swollen.set(self.swollen.get() || values.iter().map(bytes).sum::<usize>() > LARGEST_KEPT_BYTES);
    }

    /// Gives the number of rows changed.
    fn query(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<usize> {
        let (sql, values) = (numbered(sql), Vec::from_iter(values.iter().map(|value| value.value())));
        self.carry(&values);
        let typed = values.iter().map(|value| (value, type_of(value)));
        let mut rows = pin!(self.wait(self.link()?.client.query_typed_raw(&sql, typed))?);
        while let Some(row) = self.wait(rows.try_next())? {
            let values = (0..row.len()).map(|column| row.try_get(column)).collect::<Result<Vec<Value>, _>>();
            let values = values.map_err(failure)?;
            self.carry(&values);
            each(&Row(&values))?;
        }
        Ok(rows.rows_affected().unwrap_or_default() as usize)
    }
}

fn wait<T>(
    runtime: &Runtime,
    patience: Option<Duration>,
    answer: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T> {
    let Some(patience) = patience else { return runtime.block_on(answer).map_err(failure) };
    let answer = runtime.block_on(async { tokio::time::timeout(patience, answer).await });
    answer.map_err(|_| unreachable(format!("it gave no answer in {} s", patience.as_secs())))?.map_err(failure)
}

/// Writes `?` and `?1` as `$1`.
fn numbered(sql: &str) -> String {
    let mut pieces = sql.split('?');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(1..).fold(start, |sql, (piece, number)| match piece.as_bytes().first() {
        Some(b'1'..=b'9') => sql + "$" + piece,
        _ => sql + &format!("${number}") + piece,
    })
}

impl Engine for Postgres {
    fn batch(&self, sql: &str) -> Result<()> {
        self.wait(self.link()?.client.batch_execute(sql))
    }

    fn execute(&self, sql: &str, values: Params) -> Result<usize> {
        self.query(sql, values, &mut |_| Ok(()))
    }

    fn insert(&self, sql: &str, id: &str, values: Params) -> Result<i64> {
        (self as &Connection).value(&format!("{sql} RETURNING {id}"), values)
    }

    fn each(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        self.query(sql, values, each).map(drop)
    }

    fn begin_write(&self) -> Result<()> {
        let stalled = format!("SET LOCAL idle_in_transaction_session_timeout = {}", self.lease.as_millis());
        self.batch(&format!("BEGIN; {stalled}; SELECT 1 FROM counters FOR UPDATE"))
    }

    fn begin_read(&self) -> Result<()> {
        self.batch("BEGIN ISOLATION LEVEL REPEATABLE READ")
    }

    fn last_id(&self, table: &str, id: &str) -> Result<Option<i64>> {
        let sql = format!("SELECT pg_sequence_last_value(pg_get_serial_sequence('{table}', '{id}'))");
        (self as &Connection).value(&sql, &[])
    }

    fn skip_ids(&self, table: &str, id: &str, beyond: i64) -> Result<()> {
        let sequence = format!("pg_get_serial_sequence('{table}', '{id}')");
        self.batch(&format!("SELECT setval({sequence}, greatest(nextval({sequence}), {beyond}))"))
    }

    fn insert_blob(&self, bytes: &[u8]) -> Result<i64> {
        self.insert("INSERT INTO blobs (bytes) VALUES (?)", "id", params![bytes])
    }

    /// PostgreSQL never overwrites a row in place.
    fn erase_blob(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM blobs WHERE id = ?", params![id]).map(drop)
    }

    /// That takes a superuser's tools.
    fn damaged_pages(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn set_patience(&self, patience: Option<Duration>) {
        self.patience.set(patience);
    }

    fn give_up(&self) {
        self.broken.set(true);
    }

    fn is_spent(&self) -> bool {
        self.swollen.get() || !self.link().is_ok_and(|link| !link.client.is_closed())
    }
}

impl Drop for Postgres {
    /// Taking leave blocks on the connection's own runtime, which a thread of the server's runtime must not do.
    fn drop(&mut self) {
        let Some(Link { client, driver, runtime }) = self.link.take() else { return };
        drop(client);
        let leave = move || runtime.block_on(async { tokio::time::timeout(Duration::from_secs(1), driver).await });
        let _ = std::thread::Builder::new().spawn(leave);
    }
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Null => Type::UNKNOWN,
        Value::Integer(_) => Type::INT8,
        Value::Real(_) => Type::FLOAT8,
        Value::Text(_) => Type::TEXT,
        Value::Bytes(_) => Type::BYTEA,
    }
}

fn escape(text: &str) -> Cow<'_, str> {
    let stored = |letter| match letter {
        '\0' => [None, Some(NUL)],
        NUL | ESCAPE => [Some(ESCAPE), Some(letter)],
        _ => [None, Some(letter)],
    };
    if text.contains(['\0', NUL, ESCAPE]) { text.chars().flat_map(stored).flatten().collect() } else { text.into() }
}

fn unescape(text: &str) -> Cow<'_, str> {
    let mut letters = text.chars();
    let next = || match letters.next()? {
        NUL => Some('\0'),
        ESCAPE => letters.next(),
        letter => Some(letter),
    };
    if text.contains([NUL, ESCAPE]) { std::iter::from_fn(next).collect() } else { text.into() }
}

type Failure = Box<dyn std::error::Error + Sync + Send>;

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql(kind, out),
            Self::Real(number) => number.to_sql(kind, out),
            Self::Text(text) => escape(text).to_sql(kind, out),
            Self::Bytes(bytes) => bytes.to_sql(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Failure> {
        Ok(match *kind {
            Type::BOOL => Self::Integer(bool::from_sql(kind, raw)?.into()),
            Type::OID => Self::Integer(u32::from_sql(kind, raw)?.into()),
            Type::INT4 => Self::Integer(i32::from_sql(kind, raw)?.into()),
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::FLOAT8 => Self::Real(f64::from_sql(kind, raw)?),
            Type::BYTEA => Self::Bytes(raw),
            _ => Self::Text(unescape(str::from_utf8(raw)?)),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

pub fn unreachable(cause: impl std::fmt::Display) -> Error {
    let message = format!("the database cannot be used ({cause}); check that it runs, and store.url");
    Error::new(Reason::StoreUnavailable, message)
}

pub fn not_whole(cause: &str) -> Error {
    let message = format!("the database is not whole ({cause}); if it is being restored, wait for the end of that");
    Error::new(Reason::StoreUnavailable, message)
}

fn failure(error: tokio_postgres::Error) -> Error {
    // A message's detail can quote a row, so only the message is passed on.
    let Some(refusal) = error.as_db_error() else {
        return match error.source() {
            Some(cause) => super::tls::refusal_in(cause).unwrap_or_else(|| unreachable(format!("{error}: {cause}"))),
            None => unreachable(error),
        };
    };
    match (refusal.code(), &refusal.code().code()[..2]) {
        (&SqlState::DISK_FULL, _) => {
            Error::new(Reason::DiskFull, "the database's disk is full, and this change was not stored; free some space")
        }
        (&SqlState::UNDEFINED_TABLE, _) => not_whole(refusal.message()),
        (&SqlState::UNTRANSLATABLE_CHARACTER, _) => Error::new(
            Reason::Storage,
            "the database's encoding lacks a letter of this name or id; `corpusd status` says how to move to UTF8",
        ),
        // Connections, transaction states, sign-ins, a missing database, resources and shutdowns.
        (_, "08" | "25" | "28" | "3D" | "40" | "53" | "55" | "57") => unreachable(refusal.message()),
        _ => Error::new(Reason::Storage, format!("the database failed ({}); see its log", refusal.message())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_comes_back_as_it_was_and_is_stored_without_nul() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..6)).map(|_| ['\0', NUL, ESCAPE, 'a'][random.usize(..4)]).collect();
            assert!(!escape(&text).contains('\0'));
            assert_eq!(unescape(&escape(&text)), text);
        }
    }
}
