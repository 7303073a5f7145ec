//! The PostgreSQL engine: how it is reached, and how its values and errors become the store's.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use postgres::config::{Host, SslMode};
use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::private::BytesMut;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Statement};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Engine, Params, Row, Value};
use crate::config::StoreSettings;
use crate::error::{Error, Reason, Result};
use crate::outbound::{cryptography, trusted_roots};

/// A database that is silent for this long is out of reach.
const PATIENCE: Duration = Duration::from_secs(5);
/// PostgreSQL's text cannot hold NUL, so this noncharacter stands for it.
const NUL: char = '\u{fdd0}';
/// Plans are kept for the connection's life, and one made for an empty table must still serve a large one.
const SETTINGS: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; \
    SET client_min_messages = error";

/// Where the database is. It has no `Debug`, since it holds the password.
#[derive(Clone)]
pub struct Address {
    config: postgres::Config,
    tls: MakeRustlsConnect,
}

impl Address {
    /// TLS is required and verified, unless the database is on this machine or the URL says `sslmode=disable`.
    pub fn new(settings: &StoreSettings) -> Result<Self> {
        let wrong = |problem: String| Error::new(Reason::InvalidConfig, problem);
        let url = settings.url.reveal().replace("sslmode=verify-full", "sslmode=require");
        // The parser's own message could quote the password.
        let mut config: postgres::Config = url.parse().map_err(|_| {
            wrong(
                "store.url cannot be read; write postgres://USER:PASSWORD@HOST/DATABASE, with %XX for odd characters"
                    .into(),
            )
        })?;
        let is_local = |host: &Host| match host {
            Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback()),
            Host::Unix(_) => true,
        };
        if config.get_ssl_mode() == SslMode::Prefer {
            config.ssl_mode(if config.get_hosts().iter().all(is_local) { SslMode::Disable } else { SslMode::Require });
        }
        config
            .application_name("corpusd")
            .connect_timeout(PATIENCE)
            .tcp_user_timeout(PATIENCE)
            .keepalives_idle(PATIENCE);
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(match &settings.ca_certificate {
            Some(path) => CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|cause| {
                wrong(format!("store.ca_certificate cannot be read ({cause}); name a PEM file")).about(path.display())
            })?,
            None if config.get_ssl_mode() == SslMode::Disable => Vec::new(),
            None => trusted_roots(),
        });
        let tls = rustls::ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::new(Reason::Internal, cause.to_string()))?;
        Ok(Self { config, tls: MakeRustlsConnect::new(tls.with_root_certificates(roots).with_no_client_auth()) })
    }

    pub fn connect(&self) -> Result<Postgres> {
        let mut client = self.config.connect(self.tls.clone())?;
        client.batch_execute(SETTINGS)?;
        Ok(Postgres { client: RefCell::new(Some(client)), statements: RefCell::default() })
    }
}

pub struct Postgres {
    client: RefCell<Option<Client>>,
    statements: RefCell<HashMap<String, Statement>>,
}

impl Postgres {
    fn with<T>(&self, work: impl FnOnce(&mut Client) -> Result<T>) -> Result<T> {
        let mut client = self.client.try_borrow_mut().map_err(|_| Error::new(Reason::Internal, "nested statements"))?;
        work(client.as_mut().ok_or_else(|| unreachable("the connection is closed"))?)
    }

    fn prepared(&self, client: &mut Client, sql: &str) -> Result<Statement> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let mut pieces = sql.split('?');
        let start = pieces.next().unwrap_or_default().to_owned();
        let numbered = pieces.zip(1..).fold(start, |sql, (piece, number)| match piece.as_bytes().first() {
            Some(b'1'..=b'9') => format!("{sql}${piece}"),
            _ => format!("{sql}${number}{piece}"),
        });
        let statement = client.prepare(&numbered)?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}

impl Engine for Postgres {
    fn is_sqlite(&self) -> bool {
        false
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.with(|client| Ok(client.batch_execute(sql)?))
    }

    fn execute(&self, sql: &str, values: Params) -> Result<usize> {
        self.with(|client| {
            let (statement, values) = (self.prepared(client, sql)?, Vec::from_iter(values.iter().map(|v| v.value())));
            Ok(client.execute(&statement, &Vec::from_iter(values.iter().map(|value| value as _)))? as usize)
        })
    }

    fn insert(&self, sql: &str, id: &str, values: Params) -> Result<i64> {
        (self as &dyn Engine).value(&format!("{sql} RETURNING {id}"), values)
    }

    fn each(&self, sql: &str, values: Params, each: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        self.with(|client| {
            let statement = self.prepared(client, sql)?;
            let mut rows = client.query_raw(&statement, values.iter().map(|value| value.value()))?;
            while let Some(row) = rows.next()? {
                each(&Row(&(0..row.len()).map(|column| row.try_get(column)).collect::<Result<Vec<Value>, _>>()?))?;
            }
            Ok(())
        })
    }

    fn skip_ids(&self, table: &str, id: &str, beyond: i64) -> Result<()> {
        let sequence = format!("pg_get_serial_sequence('{table}', '{id}')");
        self.batch(&format!("SELECT setval({sequence}, greatest(nextval({sequence}), {beyond}))"))
    }

    fn is_broken(&self) -> bool {
        self.client.borrow().as_ref().is_none_or(Client::is_closed)
    }
}

impl Drop for Postgres {
    /// Closing blocks on the client's own runtime, which a thread of the server's runtime must not do.
    fn drop(&mut self) {
        let client = self.client.take();
        let _ = std::thread::Builder::new().spawn(move || drop(client));
    }
}

type Failure = Box<dyn std::error::Error + Sync + Send>;

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) if *kind == Type::INT4 => i32::try_from(*number)?.to_sql(kind, out),
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Real(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => text.replace('\0', NUL.encode_utf8(&mut [0; 4])).to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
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
            Type::INT4 => Self::Integer(i32::from_sql(kind, raw)?.into()),
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::FLOAT8 => Self::Real(f64::from_sql(kind, raw)?),
            Type::BYTEA => Self::Bytes(raw),
            _ => match str::from_utf8(raw)? {
                text if text.contains(NUL) => Self::Text(text.replace(NUL, "\0").into()),
                text => Self::Text(Cow::Borrowed(text)),
            },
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

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        // A message's detail can quote a row, so only the message is passed on.
        let Some(refusal) = error.as_db_error() else {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}")).unwrap_or_default();
            return unreachable(format!("{error}{cause}"));
        };
        match (refusal.code(), &refusal.code().code()[..2]) {
            (&SqlState::DISK_FULL, _) => Self::new(
                Reason::DiskFull,
                "the database's disk is full, and this change was not stored; free some space",
            ),
            // Connections, transaction states, sign-ins, a missing database, resources and shutdowns.
            (_, "08" | "25" | "28" | "3D" | "40" | "53" | "55" | "57") => unreachable(refusal.message()),
            _ => Self::new(Reason::Storage, format!("the database failed ({}); see its log", refusal.message())),
        }
    }
}
