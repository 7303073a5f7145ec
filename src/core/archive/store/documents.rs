//! The documents table: who holds each text, and what is known about them.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::blobs::{self, BlobId};
use super::names::{TypedPath, bare};
use super::sql::{Connection, Params, Row, damaged, params};
use super::{Changes, DocumentId, Field, FileId, Rank, Record, RootId, StoreReader};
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
    Customer(&'a str),
    File(FileId),
    Member(FileId, &'a str),
    Missing(RootId),
    /// The earlier texts of a document.
    VersionsOf(DocumentId),
    /// A page of all documents, in the order of their ids.
    After(DocumentId),
}

/// A place in the order that an audit follows: order id, author id and document id.
pub type AuditPlace = (String, String, String);

macro_rules! columns {
    () => {
        "d.id, d.text, d.root, d.file, d.member, d.path, d.key, d.request, d.url, d.fetched, d.order_id, d.author_id, \
         d.role, d.date, d.labels, d.ranks, d.about, d.extractor, d.original, d.missing, d.created, d.updated, \
         d.customer_id, d.first_date, d.last_date, d.version_of"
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
             FROM documents d JOIN texts t ON t.id = d.text LEFT JOIN roots r ON r.id = d.root WHERE ",
            $condition
        )
    };
}

fn record(row: &Row) -> Result<Record> {
    let labels = match row.get::<String>(14)?.as_str() {
        "" => Vec::new(),
        json => serde_json::from_str(json).map_err(damaged)?,
    };
    let (format, properties) = postcard::from_bytes(row.bytes(16)?).map_err(damaged)?;
    let missing: u8 = row.get(19)?;
    Ok(Record {
        id: DocumentId(row.get(0)?),
        text: TextId(row.get(1)?),
        root: row.get::<Option<i64>>(2)?.map(RootId),
        file: row.get::<Option<i64>>(3)?.map(FileId),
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
            customer_id: row.get(22)?,
        },
        first_date: row.get(23)?,
        last_date: row.get(24)?,
        ranks: row.get(15)?,
        format,
        properties,
        extractor: row.get(17)?,
        original: row.get::<Option<i64>>(18)?.map(BlobId),
        file_missing: missing & 1 != 0,
        member_missing: missing & 2 != 0,
        created: row.get(20)?,
        updated: row.get(21)?,
        version_of: row.get::<Option<i64>>(25)?.map(DocumentId),
    })
}

fn document(row: &Row) -> Result<(api::Document, TextId)> {
    let record = record(row)?;
    let mut content_hash = String::with_capacity(32);
    for byte in row.bytes(26)? {
        let _ = write!(content_hash, "{byte:02x}");
    }
    let root = row.bytes(29).unwrap_or_default();
    let document = api::Document {
        date_stated: (record.root.is_none() && record.version_of.is_none()) || record.rank(Field::Date) >= Rank::Export,
        first_date: record
            .metadata
            .date
            .map(|date| record.first_date.map_or(date, |first| time::from_millis(first.min(time::to_millis(&date))))),
        last_date: record
            .metadata
            .date
            .map(|date| record.last_date.map_or(date, |last| time::from_millis(last.max(time::to_millis(&date))))),
        id: record.id.to_string(),
        path: record.path,
        root: String::from_utf8_lossy(root).into_owned(),
        key: record.key.unwrap_or_default(),
        origin: if record.root.is_some() { api::Origin::File } else { api::Origin::Upload }.into(),
        metadata: Some(record.metadata),
        format: record.format.name().to_owned(),
        words: row.get(27)?,
        content_hash,
        missing: record.file_missing || record.member_missing,
        create_time: Some(time::from_millis(record.created)),
        update_time: Some(time::from_millis(record.updated)),
        properties: record.properties.to_api(),
        url: record.url,
        version_of: record.version_of.map(|id| id.to_string()).unwrap_or_default(),
        fetch_time: record.fetched.map(time::from_millis),
        partial: row.get(28)?,
        ..Default::default()
    };
    Ok((document, record.text))
}

/// Gives `write` the record's values, and its id last.
fn with_values<T>(record: &Record, write: impl FnOnce(Params) -> Result<T>) -> Result<T> {
    let unencodable = |cause: String| Error::new(Reason::Internal, format!("a document could not be encoded: {cause}"));
    let metadata = &record.metadata;
    let labels = match metadata.labels.is_empty() {
        true => String::new(),
        false => serde_json::to_string(&metadata.labels).map_err(|cause| unencodable(cause.to_string()))?,
    };
    let about = postcard::to_stdvec(&(record.format, &record.properties));
    write(params![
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
        metadata.customer_id,
        record.first_date,
        record.last_date,
        record.version_of.map(|id| id.0),
        record.id.0,
    ])
}

pub(super) fn insert(connection: &Connection, record: &Record) -> Result<DocumentId> {
    let sql = "INSERT INTO documents (text, root, file, member, path, key, request, url, fetched, order_id, author_id,
               role, date, labels, ranks, about, extractor, original, missing, created, updated, customer_id, first_date,
               last_date, version_of) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    with_values(record, |values| connection.insert(sql, "id", &values[..values.len() - 1])).map(DocumentId)
}

pub(super) fn update(connection: &Connection, record: &Record) -> Result<()> {
    let sql = "UPDATE documents SET text = ?, root = ?, file = ?, member = ?, path = ?, key = ?, request = ?, url = ?,
               fetched = ?, order_id = ?, author_id = ?, role = ?, date = ?, labels = ?, ranks = ?, about = ?,
               extractor = ?, original = ?, missing = ?, created = ?, updated = ?, customer_id = ?, first_date = ?,
               last_date = ?, version_of = ? WHERE id = ?";
    with_values(record, |values| connection.run(sql, values))
}

fn records(connection: &Connection, target: Target) -> Result<Vec<Record>> {
    let select = |sql, values: Params| connection.all(sql, values, record);
    match target {
        Target::Id(id) => select(records_where!("id = ?"), params![id.0]),
        Target::Key(key) => select(records_where!("key = ?"), params![key]),
        Target::MembersOfKey(key) => {
            // '0' follows '/', so the range holds the keys that start with "KEY/".
            let sql = records_where!("key > ?1 AND key < ?2 AND key = ?1 || member");
            select(sql, params![format!("{key}/"), format!("{key}0")])
        }
        Target::Request(request) => select(records_where!("request = ?"), params![request]),
        Target::Order(order) => select(records_where!("order_id = ?"), params![order]),
        Target::Author(author) => select(records_where!("author_id = ? AND author_id != ''"), params![author]),
        Target::Customer(id) => select(records_where!("customer_id = ? AND customer_id != ''"), params![id]),
        Target::File(file) => select(records_where!("file = ?"), params![file.0]),
        Target::Member(file, member) => select(records_where!("file = ? AND member = ?"), params![file.0, member]),
        Target::Missing(root) => select(records_where!("missing != 0 AND root = ?"), params![root.0]),
        Target::VersionsOf(id) => select(records_where!("version_of = ?"), params![id.0]),
        Target::After(id) => select(records_where!("id > ? ORDER BY id LIMIT 2000"), params![id.0]),
    }
}

/// The upload with a key, or the members of the archive that was uploaded under it.
pub(super) fn under_key(connection: &Connection, key: &str) -> Result<Vec<Record>> {
    Ok([records(connection, Target::Key(key))?, records(connection, Target::MembersOfKey(key))?].concat())
}

fn by_id(connection: &Connection, id: DocumentId) -> Result<Option<(api::Document, TextId)>> {
    connection.first(documents_where!("d.id = ?"), params![id.0], document)
}

/// Oldest first. Sorting here is cheaper than having SQLite set up a sorter for what is mostly one row.
fn by_age(mut holders: Vec<(api::Document, TextId)>) -> Vec<(api::Document, TextId)> {
    holders.sort_by_cached_key(|(holder, text)| {
        let date = holder.metadata.as_ref().and_then(|metadata| metadata.date.as_ref()).map(time::to_millis);
        (*text, date, DocumentId::parse(&holder.id))
    });
    holders
}

impl Changes<'_> {
    pub fn records(&self, target: Target) -> Result<Vec<Record>> {
        records(self.connection, target)
    }

    /// These records, and the earlier versions of each, once each.
    pub fn with_versions(&self, mut all: Vec<Record>) -> Result<Vec<Record>> {
        for at in 0..all.len() {
            all.extend(self.records(Target::VersionsOf(all[at].id))?);
        }
        all.sort_by_key(|record| record.id);
        all.dedup_by_key(|record| record.id);
        Ok(all)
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
        let holders = self.connection().all(documents_where!("d.text = ?"), params![text.0], document)?;
        Ok(by_age(holders).into_iter().map(|(holder, _)| holder).collect())
    }

    /// The same for many texts, in few round trips. They come in the order of the texts.
    pub fn holders_of(&self, texts: &[TextId]) -> Result<Vec<(api::Document, TextId)>> {
        let sql = documents_where!("d.text IN (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
        let mut holders = Vec::new();
        for some in texts.chunks(16) {
            let ids: [u64; 16] = std::array::from_fn(|at| some[at.min(some.len() - 1)].0);
            holders.extend(self.connection().all(sql, &ids.each_ref().map(|id| id as _), document)?);
        }
        Ok(by_age(holders))
    }

    pub fn under_key(&self, key: &str) -> Result<Vec<Record>> {
        under_key(self.connection(), key)
    }

    pub fn document(&self, id: &str) -> Result<Option<(api::Document, TextId)>> {
        DocumentId::parse(id).map_or(Ok(None), |id| by_id(self.connection(), id))
    }

    pub fn document_by_key(&self, key: &str) -> Result<Option<(api::Document, TextId)>> {
        self.connection().first(documents_where!("d.key = ?"), params![key], document)
    }

    /// Up to 50 documents that a person may mean by an id, a key, an order, or a part of a path.
    pub fn find(&self, name: &str) -> Result<Vec<(api::Document, TextId)>> {
        if let Some(found) = self.document(name)?.or(self.document_by_key(name)?) {
            return Ok(vec![found]);
        }
        let (path, order, mut ids) = (TypedPath::new(name), bare(name), Vec::new());
        let sql = "SELECT d.id, d.order_id, d.path, r.path FROM documents d LEFT JOIN roots r ON r.id = d.root";
        self.connection().each(sql, params![], &mut |row| {
            let root = String::from_utf8_lossy(row.bytes(3).unwrap_or_default());
            if (!order.is_empty() && bare(&row.get::<String>(1)?) == order) || path.names(&root, &row.get::<String>(2)?)
            {
                ids.push(DocumentId(row.get(0)?));
            }
            Ok(())
        })?;
        ids.sort_unstable();
        ids.into_iter().take(50).filter_map(|id| by_id(self.connection(), id).transpose()).collect()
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
        let mut documents = Vec::new();
        let named =
            [("order_id", &filter.order_ids), ("author_id", &filter.author_ids), ("customer_id", &filter.customer_ids)];
        if let Some((column, values)) = named.iter().find(|(_, ids)| !ids.is_empty() && !ids.contains(&String::new())) {
            let (sql, mut ids) =
                (format!("SELECT id FROM documents WHERE {column} = ? AND {column} != ''"), BTreeSet::new());
            for value in *values {
                ids.extend(self.connection().column::<i64>(&sql, params![value])?);
            }
            for &id in ids.range(after.0.saturating_add(1)..) {
                task.proceed()?;
                let found = by_id(self.connection(), DocumentId(id))?;
                documents.extend(found.map(|found| found.0).filter(|document| filter.selects(document)));
                if documents.len() == limit {
                    break;
                }
            }
            return Ok(documents);
        }
        // The statement passes over most of what the filter does not select, which is far quicker than reading it.
        let sql = documents_where!(
            "d.id > ?1 AND d.date >= ?2 AND d.date < ?3 AND substr(d.path, 1, length(?4)) = ?4
             AND (d.labels != '' OR ?5 + 0 = 0) AND (?6 = '' OR replace(?6, ' ' || d.role || ' ', '') != ?6)
             ORDER BY d.id LIMIT ?7"
        );
        let since = filter.since.as_ref().map_or(i64::MIN, time::to_millis);
        let before = filter.before.as_ref().map_or(i64::MAX, time::to_millis);
        let roles: String = filter.roles.iter().map(|role| format!(" {role} ")).collect();
        let mut after = Some(after);
        while let Some(last) = after.filter(|_| documents.len() < limit) {
            task.proceed()?;
            let values = params![last.0, since, before, filter.path_prefix, filter.labels.len(), roles, limit.max(100)];
            let page = self.connection().all(sql, values, document)?;
            after = page.last().and_then(|(last, _)| DocumentId::parse(&last.id));
            documents.extend(page.into_iter().map(|found| found.0).filter(|document| filter.selects(document)));
        }
        documents.truncate(limit);
        Ok(documents)
    }

    /// The deliverables and documents of unknown role that the request selects, by order and author, of the next `limit`
    /// after a place. Also gives the place to go on from, unless they were the last.
    pub fn works(
        &self,
        request: &api::AuditRequest,
        after: &AuditPlace,
        limit: usize,
    ) -> Result<(Vec<DocumentId>, Option<AuditPlace>)> {
        let sql = "SELECT order_id, author_id, id FROM documents WHERE role <= ? AND date >= ?
                   AND (order_id, author_id, id) > (?, ?, ?) ORDER BY order_id, author_id, id LIMIT ?";
        let (id, since) =
            (DocumentId::parse(&after.2).unwrap_or_default(), request.since.as_ref().map_or(i64::MIN, time::to_millis));
        let values: Params = params![api::Role::Deliverable as i32, since, after.0, after.1, id.0, limit];
        let all = self.connection().all(sql, values, |row| Ok((row.get(0)?, row.get(1)?, DocumentId(row.get(2)?))))?;
        let selected =
            all.iter().filter(|(_, author, _)| request.author_ids.is_empty() || request.author_ids.contains(author));
        let next = all.get(limit - 1).cloned().map(|(order, author, id)| (order, author, id.to_string()));
        Ok((selected.map(|(_, _, id)| *id).collect(), next))
    }

    pub fn count_works(&self, request: &api::AuditRequest, after: &AuditPlace) -> Result<u32> {
        let (mut count, mut place) = (0, Some(after.clone()));
        while let Some(after) = place {
            let works;
            (works, place) = self.works(request, &after, 5_000)?;
            count += works.len() as u32;
        }
        Ok(count)
    }

    /// The uploads that an extractor older than `version` read.
    pub fn uploads_read_before(&self, version: u32) -> Result<Vec<DocumentId>> {
        let sql = "SELECT id FROM documents WHERE extractor < ? AND file IS NULL ORDER BY id";
        self.connection().all(sql, params![version], |row| Ok(DocumentId(row.get(0)?)))
    }

    pub fn count_read_before(&self, version: u32) -> Result<u32> {
        self.connection().value("SELECT count(*) FROM documents WHERE extractor < ?", params![version])
    }

    pub fn count_missing(&self) -> Result<u32> {
        self.connection().value("SELECT count(root) FROM documents WHERE missing != 0", params![])
    }
}
