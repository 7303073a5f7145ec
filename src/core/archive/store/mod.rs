//! The store: the truth about texts, documents, files, jobs and index generations, in SQLite or PostgreSQL.

mod backend;
mod backup;
mod blobs;
mod blocks;
mod changes;
mod copy;
mod documents;
mod erasures;
mod files;
mod generations;
mod history;
mod ignored;
mod jobs;
mod libraries;
mod lineage;
mod links;
pub mod names;
mod nodes;
mod operations;
mod orders;
mod paths;
mod pool;
mod postgres;
mod problems;
mod record;
mod reuse;
mod reused;
mod reviewed;
mod roots;
mod schedules;
mod schema;
mod shared;
mod sql;
mod sqlite;
mod texts;
mod verify;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use backend::Backend;
pub use backend::Opening;
pub use backup::Restored;
pub use blobs::{compress, decompress};
pub use blocks::LONG_WORDS;
pub use changes::Changes;
pub use documents::{AuditPlace, Target};
pub use erasures::{Erased, Erasures, Tombstone, name_hash};
pub use files::{FileRow, Marks, Stamp};
pub use generations::{GenerationRow, GenerationState};
pub use history::Deed;
pub use jobs::{Attempt, DoneJob, JobNumber, JobReader, JobWriter, NewJob, Owner, Sorting, search_text, summary};
pub use lineage::{Lineage, Mark};
pub use operations::{Operation, OperationMessage};
use parking_lot::{Mutex, MutexGuard};
use pool::{LONGEST_WAIT, Loan, Pool};
pub use problems::{PlacedProblem, Problem};
pub use record::{DocumentId, Field, FileId, Rank, Record, RootId};
pub use reuse::{KeptReuse, KeptWriter, Whose};
pub use reused::Reuse;
pub use reviewed::Decision;
pub use roots::Root;
pub use schedules::ScheduleRecord;
pub use schema::VERSION;
use sql::{Connection, Transaction};
pub use texts::{PackedText, Position, StoredText};

use crate::config::StoreSettings;
use crate::error::{Error, Reason, Result};

/// The store's name in the data folder.
pub const FILE: &str = "store.sqlite";
/// In the data folder of a node, with its id.
const NODE_FILE: &str = "node";

/// Where a data folder's store is, or is to be.
pub struct Site(Arc<dyn Backend>);

impl Site {
    pub fn of(data: &Path, settings: &StoreSettings) -> Result<Self> {
        Ok(Self(match settings.url.reveal() {
            "" => Arc::new(sqlite::Sqlite::at(data.join(FILE))),
            _ => Arc::new(postgres::Database::new(data.to_owned(), settings)?),
        }))
    }

    /// Refuses what can be refused before the data folder is made and locked.
    pub fn look(&self, opening: Opening) -> Result<()> {
        self.0.look(opening)
    }

    /// Refuses if it holds a corpus.
    pub fn has_room(&self) -> Result<()> {
        self.0.has_room()
    }

    /// Opens and migrates the store. One that is absent is made, if `opening` allows that.
    pub fn open(self, opening: Opening) -> Result<Store> {
        let node = self.0.prepare(opening)?;
        Store::on(self.0, node)
    }
}

type Mending = Box<dyn Fn(&mut Changes) -> Result<()> + Send + Sync>;
/// The one connection that writes, unless it has been closed.
type Writer = Option<Box<Connection>>;

pub struct Store {
    backend: Arc<dyn Backend>,
    readers: Arc<Pool>,
    writer: Mutex<Writer>,
    /// Tells this data folder from the others on a shared store. Empty for SQLite.
    node: String,
    /// Tells this process from earlier ones.
    run: i64,
    mending: OnceLock<Mending>,
}

impl Store {
    fn on(backend: Arc<dyn Backend>, node: String) -> Result<Self> {
        let (writer, readers) = (Mutex::new(Some(backend.connect_to_write()?)), Pool::new(backend.most_readers()));
        Ok(Self { backend, readers, writer, node, run: fastrand::i64(1..), mending: OnceLock::new() })
    }

    /// Names what must be done to a store that has gone back in time, before anything is read from it.
    pub fn on_going_back(&self, mend: impl Fn(&mut Changes) -> Result<()> + Send + Sync + 'static) {
        let _ = self.mending.set(Box::new(mend));
    }

    pub fn read(&self) -> Result<StoreReader> {
        let lend = || self.readers.lend(|| self.backend.connect(), |connection| self.backend.vet(connection));
        let mut lent = lend()?;
        if lent.1 != Lineage::Own {
            drop(lent);
            // Not for ever, since this thread may be in a write itself.
            self.write_with(self.writer.try_lock_for(LONGEST_WAIT).ok_or_else(gone_back)?, |_| Ok(()))?;
            lent = lend()?;
        }
        let (loan, Lineage::Own) = lent else { return Err(gone_back()) };
        Ok(StoreReader { loan, backend: Arc::clone(&self.backend), frozen: false })
    }

    /// Runs `work` in a transaction, which is on disk when this returns and is undone by an error.
    ///
    /// Writes take turns on every engine. So ids are committed in their order, and a follower of the log skips none.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.write_with(self.writer.lock(), work)
    }

    fn write_with<T>(&self, mut writer: MutexGuard<Writer>, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let result = self.begin(&mut writer).and_then(|transaction| {
            let result = work(transaction.0)?;
            transaction.commit().map(|()| result)
        });
        writer.take_if(|connection| connection.is_spent());
        // A bulk ingest would otherwise take the lock again before a waiting add could.
        MutexGuard::unlock_fair(writer);
        result
    }

    fn connected<'a>(&self, writer: &'a mut Writer) -> Result<&'a Connection> {
        let connection = writer.take().map_or_else(|| self.backend.connect_to_write(), Ok)?;
        Ok(&**writer.insert(connection))
    }

    fn begin<'a>(&self, writer: &'a mut Writer) -> Result<Transaction<'a>> {
        let enter = |connection: &Connection| {
            let entered = connection.begin_write().and_then(|()| self.backend.vet(connection));
            entered.inspect_err(|_| drop(Transaction(connection)))
        };
        let mut entered = enter(self.connected(writer)?);
        // The database may have restarted since the last write.
        if entered.is_err() && writer.take_if(|connection| connection.is_spent()).is_some() {
            entered = enter(self.connected(writer)?);
        }
        let (lineage, connection) = (entered?, self.connected(writer)?);
        if lineage != Lineage::Own {
            let mending = Transaction(connection);
            self.mend(connection, lineage)?;
            mending.commit()?;
            self.backend.start_over();
            enter(connection)?;
        }
        Ok(Transaction(connection))
    }

    /// How many calls may read at once.
    pub fn most_readers(&self) -> u32 {
        self.backend.most_readers()
    }

    /// Drops earlier forms of changed rows, as far as the engine lets it. False if a reader still needs them.
    pub fn empty_log(&self) -> Result<bool> {
        self.backend.empty_log(self)
    }

    /// Where the engine may still have erased text, in sentences for a receipt.
    pub fn remains(&self) -> Vec<String> {
        self.backend.remains()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.backend.warnings()
    }

    /// Tells this store from a copy of its files, where that can be told.
    pub fn address(&self) -> i64 {
        name_hash(self.backend.address())
    }
}

fn gone_back() -> Error {
    Error::new(Reason::StoreUnavailable, "the database has gone back in time, and is being put in order; try again")
}

/// A connection on loan from the pool. Each call sees the newest state, unless it is [`StoreReader::frozen`].
pub struct StoreReader {
    loan: Loan,
    backend: Arc<dyn Backend>,
    frozen: bool,
}

impl StoreReader {
    fn connection(&self) -> &Connection {
        &*self.loan
    }

    /// From here on the reader sees one state of the store.
    pub fn frozen(mut self) -> Result<Self> {
        self.frozen = true;
        self.connection().begin_read()?;
        if self.backend.vet(self.connection())? == Lineage::Own { Ok(self) } else { Err(gone_back()) }
    }
}

impl Drop for StoreReader {
    fn drop(&mut self) {
        if self.frozen {
            let _ = self.connection().batch("ROLLBACK");
        }
    }
}
