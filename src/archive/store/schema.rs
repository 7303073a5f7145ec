//! The store's format: its ordered migrations, and the same tables in PostgreSQL.

use std::path::Path;

use rusqlite::OpenFlags;

use super::pool::{Source, sqlite};
use super::sql::{Connection, params};
use crate::error::{Error, Reason, Result};

/// Migration N takes the store from version N - 1 to version N.
const MIGRATIONS: &[&str] = &[include_str!("001.sql"), include_str!("002.sql")];
pub const VERSION: u32 = MIGRATIONS.len() as u32;
const POSTGRES: &str = include_str!("postgres.sql");
/// "CRPD", which tells the store from other SQLite files.
const APPLICATION_ID: i32 = 0x4352_5044;

/// The cache holds the indexes that a bulk ingest writes at random places.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -49152;
    PRAGMA journal_size_limit = 67108864;";

/// The version of a store, or 0 for an empty one. Refuses newer and foreign ones without writing to them.
pub(super) fn version(connection: &Connection) -> Result<u32> {
    let count = |sql| connection.value::<u32>(sql, params![]);
    let (version, foreign) = if connection.is_sqlite() {
        let own = connection.value::<i32>("PRAGMA application_id", params![])? == APPLICATION_ID;
        (count("PRAGMA user_version")?, !own && count("SELECT count(*) FROM sqlite_schema")? > 0)
    } else if count("SELECT to_regclass('store_version') IS NOT NULL")? > 0 {
        (count("SELECT version FROM store_version")?, false)
    } else {
        (0, count("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()")? > 0)
    };
    if foreign {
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

/// Opens the one connection that writes, and migrates the store.
pub(super) fn writer(source: &Source, lease_millis: i64) -> Result<Box<Connection>> {
    let connection = source.open()?;
    let found = version(&*connection)?;
    if found == 0 {
        let message = "it is empty, and its documents are gone; put the store back, or run `corpusd restore BACKUP`";
        return Err(Error::new(Reason::Storage, message));
    }
    if !connection.is_sqlite() {
        // A node that stalls in a write must not hold up the others.
        connection.batch(&format!("SET idle_in_transaction_session_timeout = {lease_millis}"))?;
        return Ok(connection);
    }
    connection.batch(SETTINGS)?;
    migrate(&*connection, found)?;
    // SQLite then refuses to grow the file, with the error that a full disk gives.
    fail::fail_point!("store-full", |_| {
        source.open().and_then(|full| full.batch(&format!("{SETTINGS} PRAGMA max_page_count = 1")).map(|()| full))
    });
    Ok(connection)
}

pub(super) fn migrate(connection: &Connection, found: u32) -> Result<()> {
    (1..).zip(MIGRATIONS).skip(found as usize).try_for_each(|(version, script): (u32, _)| {
        let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}");
        connection.batch(&format!("BEGIN; {script}; {marks}; COMMIT"))
    })
}

/// The file appears only when it is whole, so an empty one is always a sign of loss.
pub(super) fn create_sqlite(path: &Path) -> Result<()> {
    let partial = path.with_extension("new");
    for leftover in [partial.clone(), path.with_extension("new-journal")] {
        let _ = std::fs::remove_file(leftover);
    }
    let connection: &Connection = &sqlite(&partial, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // A compressed essay takes about 4 KB, and a page wastes half of one on average, so pages are large.
    connection.batch("PRAGMA page_size = 32768")?;
    migrate(connection, 0)?;
    std::fs::rename(&partial, path).map_err(|cause| Error::storage(path, &cause))
}

pub(super) fn prepare_postgres(connection: &Connection, may_create: &dyn Fn() -> Result<()>) -> Result<()> {
    if lock_postgres(connection)? == 0 {
        may_create()?;
        let model: &Connection = &rusqlite::Connection::open_in_memory()?;
        migrate(model, 0)?;
        fill_postgres(connection, model)?;
    }
    connection.batch("COMMIT")
}

/// Begins a transaction in which no other node makes the tables, and gives the version.
pub(super) fn lock_postgres(connection: &Connection) -> Result<u32> {
    connection.batch(&format!("BEGIN; SELECT pg_advisory_xact_lock({APPLICATION_ID})"))?;
    version(connection)
}

pub(super) struct Table {
    pub name: String,
    columns: Vec<Field>,
}

struct Field {
    name: String,
    kind: String,
    required: bool,
    default: Option<String>,
    /// Its place in the primary key, from 1.
    key: u32,
}

pub(super) fn tables(sqlite: &Connection) -> Result<Vec<Table>> {
    let names =
        sqlite.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'", params![])?;
    let table = |name: String| {
        let sql = "SELECT name, type, \"notnull\", dflt_value, pk FROM pragma_table_info(?)";
        let columns = sqlite.all(sql, params![name], |row| {
            Ok(Field {
                name: row.get(0)?,
                kind: row.get(1)?,
                required: row.get(2)?,
                default: row.get(3)?,
                key: row.get(4)?,
            })
        })?;
        Ok(Table { name, columns })
    };
    names.into_iter().map(table).collect()
}

impl Table {
    /// The column that numbers new rows.
    pub fn counter(&self) -> Option<&str> {
        match Vec::from_iter(self.columns.iter().filter(|column| column.key > 0))[..] {
            [only] if only.kind == "INTEGER" => Some(&only.name),
            _ => None,
        }
    }

    pub fn copy(&self, from: &Connection, to: &Connection, proceed: &dyn Fn() -> Result<()>) -> Result<()> {
        let names = Vec::from_iter(self.columns.iter().map(|column| column.name.as_str())).join(", ");
        let insert =
            format!("INSERT INTO {} ({names}) VALUES ({})", self.name, vec!["?"; self.columns.len()].join(", "));
        // Erased rows are kept for use again only in SQLite.
        let rest = match self.name.as_str() {
            "blobs" => "WHERE id NOT IN (SELECT id FROM spare_blobs) ORDER BY id",
            "spare_blobs" => "LIMIT 0",
            _ => "",
        };
        from.each(&format!("SELECT {names} FROM {} {rest}", self.name), params![], &mut |row| {
            proceed()?;
            to.run(&insert, &Vec::from_iter(row.0.iter().map(|value| value as _)))
        })
    }

    fn in_postgres(&self) -> String {
        let column = |field: &Field| {
            let kind = match field.kind.as_str() {
                "INTEGER" if self.counter() == Some(&field.name) => "BIGINT GENERATED BY DEFAULT AS IDENTITY",
                "INTEGER" => "BIGINT",
                "REAL" => "DOUBLE PRECISION",
                "BLOB" => "BYTEA",
                _ => "TEXT COLLATE \"C\"",
            };
            let default = field.default.as_ref().map(|value| format!("DEFAULT {}", value.trim_start_matches('x')));
            format!(
                "{} {kind} {} {}",
                field.name,
                if field.required { "NOT NULL" } else { "" },
                default.unwrap_or_default()
            )
        };
        let mut keys: Vec<&Field> = self.columns.iter().filter(|field| field.key > 0).collect();
        keys.sort_by_key(|field| field.key);
        let names = Vec::from_iter(keys.iter().map(|field| field.name.as_str())).join(", ");
        let parts = self.columns.iter().map(column).chain((!keys.is_empty()).then(|| format!("PRIMARY KEY ({names})")));
        format!("CREATE TABLE {} ({})", self.name, Vec::from_iter(parts).join(", "))
    }
}

/// Gives an empty database the tables, rows and indexes of a SQLite store of this version.
pub(super) fn fill_postgres(postgres: &Connection, sqlite: &Connection) -> Result<()> {
    for table in tables(sqlite)? {
        postgres.batch(&table.in_postgres())?;
        table.copy(sqlite, postgres, &|| Ok(()))?;
        if let Some(id) = table.counter() {
            let given = sqlite.optional("SELECT seq FROM sqlite_sequence WHERE name = ?", params![table.name])?;
            let highest: Option<i64> = sqlite.value(&format!("SELECT max({id}) FROM {}", table.name), params![])?;
            highest.max(given).map_or(Ok(()), |last| postgres.skip_ids(&table.name, id, last))?;
        }
    }
    let indexes =
        "SELECT sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL AND instr(?, ' ' || name || ' ') = 0";
    sqlite.column::<String>(indexes, params![POSTGRES])?.iter().try_for_each(|index| postgres.batch(index))?;
    postgres.batch(POSTGRES)?;
    postgres.run("INSERT INTO store_version VALUES (?)", params![VERSION])
}
