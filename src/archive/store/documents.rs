//! The documents table: who holds each text, and what is known about them.

use std::fmt::Write;

use rusqlite::{Connection, Row, ToSql, params};

use super::blobs::{self, BlobId};
use super::{Changes, DocumentId, FileId, Record, RootId, StoreReader, all, damaged, execute, first, value};
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::model::{Extracted, Task, TextId, time};

/// Selects records.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Id(DocumentId),
    Key(&'a str),
    /// The members of the archive that was uploaded under this key.
    MembersOfKey(&'a str),
    Request(&'a str),
    Order(&'a str),
    Author(&'a str),
    File(FileId),
    Member(FileId, &'a str),
    Missing(RootId),
}

/// A place in the order that an audit follows: order id, author id and document id.
pub type AuditPlace = (String, String, String);

macro_rules! columns {
    () => {
        "d.id, d.text, d.root, d.file, d.member, d.path, d.key, d.request, d.url, d.fetched, d.order_id, d.author_id, \
         d.role, d.date, d.labels, d.ranks, d.about, d.extractor, d.original, d.missing, d.created, d.updated"
    };
}

macro_rules! records_where {
    ($condition:literal) => {
        concat!("SELECT ", columns!(), " FROM documents d WHERE ", $condition)
    };
}

macro_rules! documents_where {
    ($condition:literal) => {
        concat!(
            "SELECT ",
            columns!(),
            ", t.hash, t.words, t.partial, r.path \
             FROM documents d CROSS JOIN texts t ON t.id = d.text LEFT JOIN roots r ON r.id = d.root WHERE ",
            $condition
        )
    };
}

fn record(row: &Row) -> Result<Record> {
    let labels = match row.get_ref(14)?.as_str().map_err(damaged)? {
        "" => Vec::new(),
        json => serde_json::from_str(json).map_err(damaged)?,
    };
    let (format, properties) = postcard::from_bytes(row.get_ref(16)?.as_blob().map_err(damaged)?).map_err(damaged)?;
    let missing: u8 = row.get(19)?;
    Ok(Record {
        id: DocumentId(row.get(0)?),
        text: TextId(row.get(1)?),
        root: row.get::<_, Option<i64>>(2)?.map(RootId),
        file: row.get::<_, Option<i64>>(3)?.map(FileId),
        member: row.get(4)?,
        path: row.get(5)?,
        key: row.get(6)?,
        request: row.get(7)?,
        url: row.get(8)?,
        fetched: row.get(9)?,
        metadata: api::Metadata {
            order_id: row.get(10)?,
            author_id: row.get(11)?,
            role: row.get(12)?,
            date: Some(time::from_millis(row.get(13)?)),
            labels,
        },
        ranks: row.get(15)?,
        format,
        properties,
        extractor: row.get(17)?,
        original: row.get::<_, Option<i64>>(18)?.map(BlobId),
        file_missing: missing & 1 != 0,
        member_missing: missing & 2 != 0,
        created: row.get(20)?,
        updated: row.get(21)?,
    })
}

fn document(row: &Row) -> Result<(api::Document, TextId)> {
    let record = record(row)?;
    let mut content_hash = String::with_capacity(32);
    for byte in row.get_ref(22)?.as_blob().map_err(damaged)? {
        let _ = write!(content_hash, "{byte:02x}");
    }
    let root = row.get_ref(25)?.as_blob_or_null().map_err(damaged)?.unwrap_or_default();
    let document = api::Document {
        id: record.id.to_string(),
        path: record.path,
        root: String::from_utf8_lossy(root).into_owned(),
        key: record.key.unwrap_or_default(),
        origin: if record.root.is_some() { api::Origin::File } else { api::Origin::Upload }.into(),
        metadata: Some(record.metadata),
        format: record.format.name().to_owned(),
        words: row.get(23)?,
        content_hash,
        missing: record.file_missing || record.member_missing,
        create_time: Some(time::from_millis(record.created)),
        update_time: Some(time::from_millis(record.updated)),
        properties: record.properties.to_api(),
        url: record.url,
        fetch_time: record.fetched.map(time::from_millis),
        partial: row.get(24)?,
    };
    Ok((document, record.text))
}

fn write(connection: &Connection, sql: &str, id: Option<i64>, record: &Record) -> Result<()> {
    let unencodable = |cause: String| Error::new(Reason::Internal, format!("a document could not be encoded: {cause}"));
    let metadata = &record.metadata;
    let labels = match metadata.labels.is_empty() {
        true => String::new(),
        false => serde_json::to_string(&metadata.labels).map_err(|cause| unencodable(cause.to_string()))?,
    };
    let about = postcard::to_stdvec(&(record.format, &record.properties));
    let values = params![
        id,
        record.text.0,
        record.root.map(|root| root.0),
        record.file.map(|file| file.0),
        record.member,
        record.path,
        record.key,
        record.request,
        record.url,
        record.fetched,
        metadata.order_id,
        metadata.author_id,
        metadata.role,
        metadata.date.as_ref().map_or(record.created, time::to_millis),
        labels,
        record.ranks,
        about.map_err(|cause| unencodable(cause.to_string()))?,
        record.extractor,
        record.original.map(|original| original.0),
        u8::from(record.file_missing) | u8::from(record.member_missing) << 1,
        record.created,
        record.updated,
    ];
    execute(connection, sql, values).map(drop)
}

pub(super) fn insert(connection: &Connection, record: &Record) -> Result<DocumentId> {
    let sql = "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    write(connection, sql, None, record)?;
    Ok(DocumentId(connection.last_insert_rowid()))
}

pub(super) fn update(connection: &Connection, record: &Record) -> Result<()> {
    let sql = "UPDATE documents SET text = ?2, root = ?3, file = ?4, member = ?5, path = ?6, key = ?7, request = ?8,
               url = ?9, fetched = ?10, order_id = ?11, author_id = ?12, role = ?13, date = ?14, labels = ?15,
               ranks = ?16, about = ?17, extractor = ?18, original = ?19, missing = ?20, created = ?21, updated = ?22
               WHERE id = ?1";
    write(connection, sql, Some(record.id.0), record)
}

fn records(connection: &Connection, target: Target) -> Result<Vec<Record>> {
    let select = |sql, values: &[&dyn ToSql]| all(connection, sql, values, record);
    match target {
        Target::Id(id) => select(records_where!("id = ?"), &[&id.0]),
        Target::Key(key) => select(records_where!("key = ?"), &[&key]),
        Target::MembersOfKey(key) => {
            // '0' follows '/', so the range holds the keys that start with "KEY/".
            select(records_where!("key > ?1 || '/' AND key < ?1 || '0' AND key = ?1 || '/' || member"), &[&key])
        }
        Target::Request(request) => select(records_where!("request = ?"), &[&request]),
        Target::Order(order) => select(records_where!("order_id = ?"), &[&order]),
        Target::Author(author) => select(records_where!("author_id = ? AND author_id != ''"), &[&author]),
        Target::File(file) => select(records_where!("file = ?"), &[&file.0]),
        Target::Member(file, member) => select(records_where!("file = ? AND member = ?"), &[&file.0, &member]),
        Target::Missing(root) => select(records_where!("missing AND root = ?"), &[&root.0]),
    }
}

fn by_id(connection: &Connection, id: DocumentId) -> Result<Option<(api::Document, TextId)>> {
    first(connection, documents_where!("d.id = ?"), [id.0], document)
}

impl Changes<'_> {
    pub fn records(&self, target: Target) -> Result<Vec<Record>> {
        records(self.connection, target)
    }

    /// The API's form of a document that this transaction has saved.
    pub fn document(&self, id: DocumentId) -> Result<api::Document> {
        by_id(self.connection, id)?.map(|(document, _)| document).ok_or_else(|| damaged("a document has no text"))
    }
}

impl StoreReader {
    pub fn records(&self, target: Target) -> Result<Vec<Record>> {
        records(self.connection(), target)
    }

    /// The documents that hold a text, oldest first.
    pub fn holders(&self, text: TextId) -> Result<Vec<api::Document>> {
        // Sorting here is cheaper than having SQLite set up a sorter for what is mostly one row.
        let mut holders = all(self.connection(), documents_where!("d.text = ?"), [text.0], |row| {
            Ok(((row.get::<_, i64>(13)?, row.get::<_, i64>(0)?), document(row)?.0))
        })?;
        holders.sort_by_key(|(age, _)| *age);
        Ok(holders.into_iter().map(|(_, holder)| holder).collect())
    }

    pub fn document(&self, id: &str) -> Result<Option<(api::Document, TextId)>> {
        DocumentId::parse(id).map_or(Ok(None), |id| by_id(self.connection(), id))
    }

    pub fn document_by_key(&self, key: &str) -> Result<Option<(api::Document, TextId)>> {
        first(self.connection(), documents_where!("d.key = ?"), [key], document)
    }

    /// The document that a person means by an id, a key, or a path with or without its root.
    pub fn find(&self, name: &str) -> Result<Option<(api::Document, TextId)>> {
        if let Some(found) = self.document(name)?.or(self.document_by_key(name)?) {
            return Ok(Some(found));
        }
        let sql = documents_where!(
            "d.path = substr(?1, -length(d.path)) AND ?1 IN (d.path, CAST(r.path AS TEXT), r.path || '/' || d.path)"
        );
        first(self.connection(), sql, [name], document)
    }

    /// A document's text, with its own format and properties.
    pub fn extracted(&self, id: &str) -> Result<Option<Extracted>> {
        let Some(id) = DocumentId::parse(id) else { return Ok(None) };
        let Some(record) = self.records(Target::Id(id))?.pop() else { return Ok(None) };
        Ok(self.text(record.text)?.map(|text| Extracted {
            format: record.format,
            properties: record.properties,
            ..text
        }))
    }

    /// The bytes that an upload was read from, if they were kept.
    pub fn original(&self, record: &Record) -> Result<Option<Vec<u8>>> {
        record.original.map_or(Ok(None), |original| blobs::read(self.connection(), original))
    }

    /// Up to `limit` selected documents that were stored after the one given.
    pub fn list(
        &self,
        filter: &api::DocumentFilter,
        after: DocumentId,
        limit: usize,
        task: &Task,
    ) -> Result<Vec<api::Document>> {
        let (sql, ids) = match (filter.order_ids.is_empty(), filter.author_ids.is_empty()) {
            (false, _) => (
                documents_where!("+d.id > ? AND order_id IN (SELECT value FROM json_each(?)) ORDER BY +d.id"),
                &filter.order_ids,
            ),
            (_, false) if !filter.author_ids.iter().any(String::is_empty) => (
                documents_where!(
                    "+d.id > ? AND author_id != '' AND author_id IN (SELECT value FROM json_each(?)) ORDER BY +d.id"
                ),
                &filter.author_ids,
            ),
            _ => (documents_where!("d.id > ? AND ? IS NOT NULL ORDER BY d.id"), &filter.order_ids),
        };
        let ids = serde_json::Value::from(ids.clone()).to_string();
        let mut statement = self.connection().prepare_cached(sql)?;
        let mut documents = Vec::new();
        for found in statement.query_and_then(params![after.0, ids], document)? {
            task.proceed()?;
            documents.extend(Some(found?.0).filter(|document| filter.selects(document)));
            if documents.len() == limit {
                break;
            }
        }
        Ok(documents)
    }

    /// The ids of the deliverables after a place, by order and author.
    pub fn deliverables(&self, after: &AuditPlace) -> Result<Vec<DocumentId>> {
        let sql = "SELECT id FROM documents WHERE role = ? AND (order_id, author_id, id) > (?, ?, ?)
                   ORDER BY order_id, author_id, id";
        let id = DocumentId::parse(&after.2).unwrap_or_default();
        let values = params![i32::from(api::Role::Deliverable), after.0, after.1, id.0];
        all(self.connection(), sql, values, |row| Ok(DocumentId(row.get(0)?)))
    }

    /// The uploads that an extractor older than `version` read.
    pub fn uploads_read_before(&self, version: u32) -> Result<Vec<DocumentId>> {
        let sql = "SELECT id FROM documents WHERE extractor < ? AND file IS NULL ORDER BY id";
        all(self.connection(), sql, [version], |row| Ok(DocumentId(row.get(0)?)))
    }

    pub fn count_read_before(&self, version: u32) -> Result<u32> {
        value(self.connection(), "SELECT count(*) FROM documents WHERE extractor < ?", [version])
    }

    pub fn count_missing(&self) -> Result<u32> {
        value(self.connection(), "SELECT count(*) FROM documents INDEXED BY missing_documents WHERE missing", [])
    }
}
