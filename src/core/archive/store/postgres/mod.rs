//! The store in a PostgreSQL database, which several nodes share.

mod connection;
mod coordination;
mod tls;
mod url;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use connection::{not_whole, unreachable};
use parking_lot::Mutex;
use tempfile::TempPath;
use url::Address;

use super::backend::{Backend, Opening};
use super::lineage::{Lineage, Mark};
use super::pool::Pool;
use super::schema::{self, APPLICATION_ID, VERSION};
use super::sql::{Connection, params};
use super::sqlite::{Sqlite, files};
use super::{FILE, NODE_FILE, Store, copy};
use crate::config::StoreSettings;
use crate::error::{Error, Reason, Result};
use crate::model::{Task, random_id};

/// A connection that leaves a trifling question unanswered for this long is given up.
const PATIENCE: Duration = Duration::from_secs(10);
/// The encodings in which a database holds any text as it was sent.
const ENCODINGS: [&str; 2] = ["UTF8", "SQL_ASCII"];

pub(super) struct Database {
    address: Address,
    data: PathBuf,
    lease: Duration,
    readers: u32,
    /// Reporting in has a connection of its own, so that a busy node does not pass for a dead one.
    heartbeat: Arc<Pool>,
    encoding: OnceLock<String>,
    seen: Mutex<Seen>,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    /// The newest state of the store that this process has read.
    mark: Mark,
    /// PostgreSQL's file of `counters` when the tables were last found whole. A restore makes a new one.
    file: i64,
}

impl Database {
    pub fn new(data: PathBuf, settings: &StoreSettings) -> Result<Self> {
        let (address, lease) = (Address::new(settings)?, Duration::from_secs(settings.lease_seconds.into()));
        let (encoding, seen) = Default::default();
        Ok(Self { address, data, lease, readers: settings.max_connections, heartbeat: Pool::new(1), encoding, seen })
    }

    /// Begins a transaction in which no other node makes or migrates the tables. Gives the version, or 0 for none.
    fn lock(&self) -> Result<(Box<Connection>, u32)> {
        let database = self.connect()?;
        database.batch(&format!("BEGIN; SELECT pg_advisory_xact_lock({APPLICATION_ID})"))?;
        let encoding: String = database.value("SELECT current_setting('server_encoding')", params![])?;
        let encoding = self.encoding.get_or_init(|| encoding);
        if database.value("SELECT to_regclass('store_version') IS NOT NULL", params![])? {
            let version = database.optional("SELECT version FROM store_version", params![])?;
            return Ok((database, schema::readable(version.ok_or_else(|| not_whole("it has no version"))?)?));
        }
        if database.value("SELECT EXISTS (SELECT 1 FROM pg_tables WHERE schemaname = current_schema())", params![])? {
            return Err(schema::foreign());
        }
        if !ENCODINGS.contains(&encoding.as_str()) {
            let message = format!(
                "the database of store.url has the encoding {encoding}, which cannot hold every name; \
                 make one with `createdb --encoding UTF8 --template template0`"
            );
            return Err(Error::new(Reason::InvalidConfig, message));
        }
        Ok((database, 0))
    }

    fn lock_empty(&self) -> Result<Box<Connection>> {
        let message = "the database of store.url holds a corpus already; restore into an empty one";
        let (database, version) = self.lock()?;
        if version == 0 { Ok(database) } else { Err(Error::new(Reason::WrongState, message)) }
    }

    /// The id that the data folder has among the nodes. Its file also says that the folder is a node.
    fn join(&self) -> Result<String> {
        let path = self.data.join(NODE_FILE);
        if let Some(id) = fs::read_to_string(&path).ok().filter(|id| !id.is_empty()) {
            return Ok(id);
        }
        let id = random_id()?;
        fs::write(&path, &id).map_err(|cause| Error::storage(&path, &cause)).map(|()| id)
    }

    fn stale_file(&self) -> Option<PathBuf> {
        Some(self.data.join(FILE)).filter(|file| file.exists())
    }

    fn examine(&self, database: &Connection) -> Result<Lineage> {
        // Without the limit PostgreSQL expects a million rows of these two tables, and compiles the statement each time.
        let sql = "SELECT version, current_setting('transaction_read_only') = 'on', pg_relation_filenode('counters'),
                   c.sequence, corpus, (SELECT mark FROM marks m WHERE m.sequence = c.sequence),
                   EXISTS (SELECT 1 FROM marks WHERE sequence = ? AND mark = ?) FROM counters c, store_version LIMIT 1";
        let seen = *self.seen.lock();
        let found = database.first(sql, params![seen.mark.sequence, seen.mark.random], |row| {
            let random = row.get::<Option<i64>>(5)?.ok_or_else(|| not_whole("its log is missing"))?;
            let now = Seen { file: row.get(2)?, mark: Mark { sequence: row.get(3)?, corpus: row.get(4)?, random } };
            Ok((row.get::<u32>(0)?, row.get::<bool>(1)?, now, row.get(6)?))
        })?;
        let (version, read_only, now, passed) = found.ok_or_else(|| not_whole("its counters are missing"))?;
        if read_only {
            return Err(unreachable("it takes no writes, as a standby"));
        }
        if schema::readable(version)? < VERSION {
            let message =
                format!("the database has gone back to store version {version}; restart corpusd to migrate it");
            return Err(Error::new(Reason::StoreUnavailable, message));
        }
        if now.file != seen.file {
            ensure_whole(database, version)?;
        }
        let (lineage, mut seen) = (Lineage::of(seen.mark, now.mark.corpus, passed), self.seen.lock());
        seen.file = now.file;
        if lineage == Lineage::Own && now.mark.sequence >= seen.mark.sequence {
            seen.mark = now.mark;
        }
        Ok(lineage)
    }
}

/// `pg_restore` fills one table after the other, and a check between two would find no text. It makes the indexes last.
fn ensure_whole(database: &Connection, version: u32) -> Result<()> {
    let sql = "SELECT relname FROM pg_class WHERE relkind = 'i'
               AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'counters'::regclass)";
    let present: Vec<String> = database.column(sql, params![])?;
    if let Some(index) = schema::postgres_indexes(version)?.into_iter().find(|index| !present.contains(index)) {
        return Err(not_whole(&format!("it lacks the index {index}")));
    }
    // A restore of the data alone leaves the indexes where they are.
    let sql = "SELECT documents = 0 OR (EXISTS (SELECT 1 FROM documents) AND EXISTS (SELECT 1 FROM texts)
               AND EXISTS (SELECT 1 FROM blobs)) FROM counters";
    if database.optional(sql, params![])? == Some(true) { Ok(()) } else { Err(not_whole("it lacks its documents")) }
}

fn migrate(database: &Connection, found: u32) -> Result<()> {
    database.batch(&schema::for_postgres(found + 1..=VERSION)?)?;
    database.run("UPDATE store_version SET version = ?", params![VERSION])
}

impl Backend for Database {
    fn look(&self, _: Opening) -> Result<()> {
        Ok(())
    }

    fn prepare(&self, opening: Opening) -> Result<String> {
        let (database, found) = self.lock()?;
        let local = Sqlite::at(self.data.join(FILE));
        let is_unused = local.is_unused();
        if found == 0 && !is_unused && self.stale_file().is_some() {
            let message =
                "the database of store.url is empty; fill it with `corpusd restore` from a backup of this folder";
            return Err(Error::new(Reason::WrongState, message).about(self.data.display()));
        } else if found == 0 {
            let lost = "this folder has served a corpus, and the database of store.url is empty; correct store.url, or \
                        run `corpusd restore BACKUP`";
            let is_new = is_unused && !self.data.join(NODE_FILE).exists();
            Opening { has_served: opening.has_served && !is_new, ..opening }.allow_new(&self.data, lost)?;
            migrate(&*database, 0)?;
        } else if found < VERSION {
            ensure_whole(&*database, found)?;
            // A write of an older node ends first, and its next one finds the new version.
            database.batch("SELECT 1 FROM counters FOR UPDATE")?;
            migrate(&*database, found)?;
        }
        database.batch("COMMIT")?;
        self.join().inspect(|_| {
            if is_unused {
                local.remove();
            }
        })
    }

    fn most_readers(&self) -> u32 {
        self.readers
    }

    fn connect(&self) -> Result<Box<Connection>> {
        Ok(Box::new(self.address.connect()?))
    }

    fn connect_to_write(&self) -> Result<Box<Connection>> {
        self.connect()
    }

    fn vet(&self, database: &Connection) -> Result<Lineage> {
        database.set_patience(Some(PATIENCE));
        // The next connection may reach a better server.
        let lineage = self.examine(database).inspect_err(|_| database.give_up());
        database.set_patience(None);
        lineage
    }

    fn start_over(&self) {
        self.seen.lock().mark = Mark::default();
    }

    fn empty_log(&self, _: &Store) -> Result<bool> {
        Ok(true)
    }

    fn remains(&self) -> Vec<String> {
        let own = "PostgreSQL keeps the text in dead rows until it uses their space again, and in its log, replicas and \
                   backups. A node that is down erases its index at its next start.";
        let stale = self.stale_file().map(|file| format!("{} is not used, and may hold the text.", file.display()));
        [own.to_owned()].into_iter().chain(stale).collect()
    }

    fn warnings(&self) -> Vec<String> {
        let stale = self.stale_file().map(|file| {
            format!("{} is from before this node used PostgreSQL, and erasures miss it; remove it", file.display())
        });
        let narrow = self.encoding.get().filter(|encoding| !ENCODINGS.contains(&encoding.as_str())).map(|encoding| {
            format!(
                "the database has the encoding {encoding}, which cannot hold every name; run `corpusd backup`, and \
                 `corpusd restore` into one made with `createdb --encoding UTF8 --template template0`"
            )
        });
        stale.into_iter().chain(narrow).collect()
    }

    /// A database that is restored often gets another name and another server.
    fn address(&self) -> &[u8] {
        b""
    }

    fn copy_beside(&self, store: &Store, path: &Path, task: &Task) -> Result<TempPath> {
        files::copy_rows(store.read()?.frozen()?.connection(), path, task)
    }

    fn has_room(&self) -> Result<()> {
        self.lock_empty()?.batch("ROLLBACK")
    }

    fn install(&self, file: TempPath) -> Result<()> {
        let (database, file) = (self.lock_empty()?, Sqlite::at(file.to_path_buf()).connect()?);
        migrate(&*database, 0)?;
        copy::rows(&*file, &*database, &*file, &Task::default())?;
        database.batch("COMMIT")
    }
}
