//! Checks the store against itself.

use super::sql::{Connection, params};
use super::texts::{hash, whole};
use super::{StoreReader, blobs};
use crate::error::Result;
use crate::model::{Task, TextId};

/// Each query counts things that must not exist.
const RULES: [(&str, &str); 8] = [
    ("reviews have no job", "SELECT count(*) FROM reviewed WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE number = job)"),
    ("documents have no text", "SELECT count(*) FROM documents d WHERE NOT EXISTS (SELECT 1 FROM texts t WHERE t.id = d.text)"),
    ("texts have no document", "SELECT count(*) FROM texts t WHERE NOT EXISTS (SELECT 1 FROM documents d WHERE d.text = t.id)"),
    ("texts have no content", "SELECT count(*) FROM texts t WHERE NOT EXISTS (SELECT 1 FROM blobs b WHERE b.id = t.body)"),
    (
        "documents have no file",
        "SELECT count(*) FROM documents d
         WHERE file IS NOT NULL AND NOT EXISTS (SELECT 1 FROM files f WHERE f.id = d.file AND f.root = d.root)",
    ),
    (
        "stored contents are neither in use nor erased",
        "SELECT abs((SELECT count(*) FROM blobs) - (SELECT count(*) FROM spare_blobs)
                    - (SELECT count(*) FROM texts) - (SELECT count(*) FROM blocks)
                    - (SELECT count(original) FROM documents)
                    - (SELECT count(input) + count(result) FROM jobs))",
    ),
    (
        "documents or texts are miscounted",
        "SELECT abs(documents - (SELECT count(*) FROM documents)) + abs(texts - (SELECT count(*) FROM texts))
         FROM counters",
    ),
    (
        "roots are miscounted",
        "SELECT count(*) FROM roots LEFT JOIN (SELECT root, count(*) AS held FROM documents GROUP BY root) AS own ON root = id
         WHERE documents != coalesce(held, 0)",
    ),
];

impl StoreReader {
    /// What is wrong in the store. The reader must be frozen.
    pub fn verify(&self, task: &Task) -> Result<Vec<String>> {
        let mut problems = self.connection().damaged_pages()?;
        if problems.is_empty() {
            for (what, sql) in RULES {
                task.proceed()?;
                let count: u64 = self.connection().value(sql, params![])?;
                problems.extend((count > 0).then(|| format!("{count} {what}")));
            }
            problems.extend(texts(self.connection(), task)?);
        }
        Ok(problems)
    }
}

/// Reads every text and compares it with its hash.
pub(super) fn texts(connection: &Connection, task: &Task) -> Result<Option<String>> {
    let mut broken: Vec<u64> = Vec::new();
    connection.each(
        "SELECT texts.id, hash, bytes FROM texts JOIN blobs ON blobs.id = body
         WHERE texts.id NOT IN (SELECT text FROM blocks)",
        params![],
        &mut |row| {
            let plain = blobs::decompress(row.bytes(2).unwrap_or_default());
            if plain.ok().map(|plain| hash(&plain)) != Some(row.get(1)?) {
                broken.push(row.get(0)?);
            }
            task.proceed()
        },
    )?;
    let sql = "SELECT id, hash FROM texts WHERE id IN (SELECT text FROM blocks)";
    for (id, known) in connection.all(sql, params![], |row| Ok((row.get(0)?, row.get(1)?)))? {
        task.proceed()?;
        let plain = whole(connection, TextId(id))?.and_then(|text| text.plain().ok());
        broken.extend((plain.map(|plain| hash(&plain)) != Some(known)).then_some(id));
    }
    let Some(example) = broken.first() else { return Ok(None) };
    let path: String =
        connection.value("SELECT coalesce(min(path), '') FROM documents WHERE text = ?", params![example])?;
    Ok(Some(format!("{} texts cannot be read back, such as that of {path:?}", broken.len())))
}
