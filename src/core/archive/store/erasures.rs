//! Erases documents, and keeps just enough to recognise their files and to repeat the erasure.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::paths::{bytes_of, path_from};
use super::sql::{Connection, params};
use super::{Changes, Deed, DocumentId, FileId, JobWriter, Marks, Record, Stamp, Store, StoreReader, blobs};
use crate::api::Action;
use crate::error::Result;

/// What an erasure named.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "id")]
pub enum Erased {
    Document(String),
    Key(String),
    Order(String),
    Author(String),
    Customer(String),
}

impl Erased {
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Document(id) => ("document", id),
            Self::Key(key) => ("key", key),
            Self::Order(id) => ("order", id),
            Self::Author(id) => ("author", id),
            Self::Customer(id) => ("customer", id),
        }
    }

    /// What is kept to tell a repeated erasure from a mistyped id. A key is often a file's name.
    fn hash(&self) -> String {
        name_hash(format!("{} {}", self.parts().0, self.parts().1).as_bytes()).to_string()
    }
}

/// What a store has erased, and where it lists that.
pub struct Erasures {
    pub corpus: i64,
    /// Tells the stores that were restored from one backup apart.
    pub branch: i64,
    /// Every erasure but those by key, whose documents are listed by id, with its time.
    pub done: Vec<(Erased, i64)>,
    pub backup_folders: Vec<PathBuf>,
}

fn erasures(connection: &Connection) -> Result<Erasures> {
    let sql = "SELECT kind, value, time FROM erasures WHERE kind != 'known' ORDER BY time";
    let done = connection.all(sql, params![], |row| {
        let named = match row.get::<String>(0)?.as_str() {
            "order" => Erased::Order,
            "author" => Erased::Author,
            "customer" => Erased::Customer,
            _ => Erased::Document,
        };
        Ok((named(row.get(1)?), row.get(2)?))
    })?;
    let counter = |name| connection.value(&format!("SELECT {name} FROM counters"), params![]);
    let backup_folders = backup_folders(connection)?;
    Ok(Erasures { corpus: counter("corpus")?, branch: counter("branch")?, done, backup_folders })
}

fn backup_folders(connection: &Connection) -> Result<Vec<PathBuf>> {
    connection.all("SELECT DISTINCT path FROM backup_folders", params![], |row| Ok(path_from(row.get(0)?)))
}

fn request_hash(request: &str, key: &str) -> Vec<u8> {
    super::texts::hash(format!("{} {request}{key}", request.len()).as_bytes())
}

/// What is left of a file that held an erased document.
#[derive(Clone, Copy)]
pub struct Tombstone {
    id: i64,
    /// The hash of its absolute path.
    pub place: i64,
    /// The hash of the erased member's name, unless the whole file was erased.
    pub member: Option<i64>,
    pub size: i64,
    pub modified: i64,
    pub marks: Marks,
}

pub fn name_hash(name: &[u8]) -> i64 {
    Sha256::digest(name).first_chunk().map_or(0, |bytes| i64::from_le_bytes(*bytes))
}

fn barred_orders(connection: &Connection) -> Result<HashSet<String>> {
    let orders = connection.column("SELECT value FROM erasures WHERE kind = 'order' AND barring != 0", params![])?;
    Ok(orders.into_iter().collect())
}

impl Changes<'_> {
    /// Erases documents, with their texts and their traces in stored reports.
    pub fn erase(&mut self, records: &[Record]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        self.jobs().claim_stored_documents()?;
        for record in records {
            self.connection.run("DELETE FROM documents WHERE id = ?", params![record.id.0])?;
            self.touch(record.root, -1);
            self.release_text(record.text)?;
            self.follow_in_reuse(Some(record), None)?;
            self.forget_ignored(record.id)?;
            record.request.as_ref().map_or(Ok(()), |request| self.note_request(request, "", record.id))?;
            record.original.map_or(Ok(()), |original| blobs::erase(self.connection, original))?;
            self.note(Deed::on_document(Action::Erase, record))?;
            let known = &record.metadata;
            let names = [
                Erased::Document(record.id.to_string()),
                Erased::Key(record.key.clone().unwrap_or_default()),
                Erased::Order(known.order_id.clone()),
                Erased::Author(known.author_id.clone()),
                Erased::Customer(known.customer_id.clone()),
            ];
            for name in names.iter().filter(|name| !name.parts().1.is_empty()) {
                self.connection.run(
                    "INSERT INTO erasures VALUES ('known', ?, 0, 0) ON CONFLICT DO NOTHING",
                    params![name.hash()],
                )?;
            }
        }
        self.erased = true;
        self.jobs().erase_documents(&Vec::from_iter(records.iter().map(|record| record.id.to_string())))
    }

    pub fn jobs(&self) -> JobWriter<'_> {
        JobWriter::new(self.connection)
    }

    /// Makes scans pass over a file, or one member of it, and forgets that name.
    pub fn bury(&self, file: FileId, member: &str) -> Result<()> {
        let store = self.connection;
        let sql = "SELECT r.id, r.path, f.path FROM files f JOIN roots r ON r.id = f.root WHERE f.id = ?";
        let place = store.first(sql, params![file.0], |row| {
            Ok((row.get::<i64>(0)?, path_from(row.get(1)?), path_from(row.get(2)?)))
        })?;
        let Some((root, root_path, below)) = place else { return Ok(()) };
        // A file can have turned into an archive, whose members were not erased.
        let whole = member.is_empty() && !self.holds_documents(file)?;
        let place = name_hash(bytes_of(&root_path.iter().chain(&below).collect::<PathBuf>()));
        let sql = "INSERT INTO tombstones (place, member, size, modified, digest, identity)
                   SELECT ?, ?, size, modified, digest, identity FROM files WHERE id = ?";
        store.run(sql, params![place, (!whole).then(|| name_hash(member.as_bytes())), file.0])?;
        if !whole {
            return self.clear_problem(file, member);
        }
        self.clear_problems(file)?;
        store.run("DELETE FROM files WHERE id = ?", params![file.0])?;
        if below.as_os_str().is_empty() { store.run("DELETE FROM roots WHERE id = ?", params![root]) } else { Ok(()) }
    }

    /// Whether a file's path, from the name of its root on, has this in it.
    pub fn path_holds(&self, file: FileId, part: &str) -> Result<bool> {
        let sql = "SELECT r.path, f.path FROM files f JOIN roots r ON r.id = f.root WHERE f.id = ?";
        let path = self.connection.first(sql, params![file.0], |row| {
            Ok(Path::new(path_from(row.get(0)?).file_name().unwrap_or_default()).join(path_from(row.get(1)?)))
        })?;
        Ok(path.is_some_and(|path| path.to_string_lossy().contains(part)))
    }

    pub fn holds_documents(&self, file: FileId) -> Result<bool> {
        self.connection.value("SELECT EXISTS (SELECT 1 FROM documents WHERE file = ?)", params![file.0])
    }

    /// Follows a buried file to where it is now.
    pub fn move_tombstone(&self, stone: &Tombstone, place: i64, stamp: Stamp, identity: Option<i64>) -> Result<()> {
        let sql = "UPDATE tombstones SET place = ?, size = ?, modified = ?, identity = ? WHERE id = ?";
        self.connection.run(sql, params![place, stamp.size, stamp.modified, identity, stone.id])
    }

    pub fn remove_tombstone(&self, stone: &Tombstone) -> Result<()> {
        self.connection.run("DELETE FROM tombstones WHERE id = ?", params![stone.id])
    }

    /// Whether it has lost documents to an erasure, or has been erased itself.
    pub fn was_erased(&self, what: &Erased) -> Result<bool> {
        self.connection
            .value("SELECT EXISTS (SELECT 1 FROM erasures WHERE kind = 'known' AND value = ?)", params![what.hash()])
    }

    /// An order's new files are not ingested from now on.
    pub fn note_erasure(&mut self, what: &Erased, time: i64) -> Result<()> {
        self.erased = true;
        let sql = "INSERT INTO erasures VALUES (?1, ?2, ?3, 1) ON CONFLICT (kind, value) DO UPDATE SET time = ?3, barring = 1";
        self.connection.run(sql, params!["known", what.hash(), time])?;
        if matches!(what, Erased::Key(_)) {
            Ok(())
        } else {
            self.connection.run(sql, params![what.parts().0, what.parts().1, time])
        }
    }

    pub fn barred_orders(&self) -> Result<HashSet<String>> {
        barred_orders(self.connection)
    }

    pub fn allow_order(&self, order: &str) -> Result<()> {
        self.connection.run("UPDATE erasures SET barring = 0 WHERE kind = 'order' AND value = ?", params![order])
    }

    pub fn erasures(&self) -> Result<Erasures> {
        erasures(self.connection)
    }

    pub fn note_request(&self, request: &str, key: &str, document: DocumentId) -> Result<()> {
        let sql = "INSERT INTO add_requests VALUES (?, ?) ON CONFLICT DO NOTHING";
        self.connection.run(sql, params![request_hash(request, key), document.0])
    }

    /// Whether the document that a request stored has been erased since.
    pub fn request_was_erased(&self, request: &str, key: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM add_requests
                   WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM documents WHERE id = document))";
        self.connection.value(sql, params![request_hash(request, key)])
    }

    pub fn count_erasures(&self) -> Result<u64> {
        self.connection.value("SELECT erasures FROM counters", params![])
    }

    pub fn tombstones(&self) -> Result<Vec<Tombstone>> {
        tombstones(self.connection)
    }
}

fn tombstones(connection: &Connection) -> Result<Vec<Tombstone>> {
    connection.all("SELECT id, place, member, size, modified, digest, identity FROM tombstones", params![], |row| {
        let (size, modified, marks) = (row.get(3)?, row.get(4)?, Marks { digest: row.get(5)?, identity: row.get(6)? });
        Ok(Tombstone { id: row.get(0)?, place: row.get(1)?, member: row.get(2)?, size, modified, marks })
    })
}

impl StoreReader {
    pub fn tombstones(&self) -> Result<Vec<Tombstone>> {
        tombstones(self.connection())
    }

    pub fn barred_orders(&self) -> Result<HashSet<String>> {
        barred_orders(self.connection())
    }

    pub fn erasures(&self) -> Result<Erasures> {
        erasures(self.connection())
    }

    pub fn backup_folders(&self) -> Result<Vec<PathBuf>> {
        backup_folders(self.connection())
    }
}

impl Store {
    pub fn forget_backup_folders(&self) -> Result<()> {
        self.write(|store| store.run("DELETE FROM backup_folders", params![]))
    }

    pub fn note_backup_folder(&self, folder: &Path) -> Result<()> {
        if self.read()?.backup_folders()?.iter().any(|known| known == folder) {
            return Ok(());
        }
        self.write(|store| {
            store.run("INSERT INTO backup_folders VALUES (?) ON CONFLICT DO NOTHING", params![bytes_of(folder)])
        })
    }
}
