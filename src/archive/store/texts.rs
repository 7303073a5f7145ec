//! The distinct texts, each kept once, and the log of their arrivals and removals.

use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use super::blobs::{self, BlobId};
use super::{Changes, StoreReader, all, damaged, execute, first, value};
use crate::error::{Error, Reason, Result};
use crate::model::{Extracted, Layout, TextId};

/// A text in its stored form. Making one is the costly part of storing, and needs no lock.
pub struct PackedText {
    hash: Vec<u8>,
    body: Vec<u8>,
    words: u32,
    partial: bool,
    sketch: Vec<u8>,
}

impl PackedText {
    pub fn new(extracted: &Extracted, words: usize, sketch: Vec<u8>) -> Result<Self> {
        let plain = encode(extracted)?;
        let partial = !extracted.layout.unread.is_empty();
        Ok(Self { hash: hash(&plain), body: blobs::compress(&plain)?, words: words as u32, partial, sketch })
    }
}

fn encode(extracted: &Extracted) -> Result<Vec<u8>> {
    postcard::to_extend(&(&extracted.text, &extracted.layout), Vec::with_capacity(extracted.text.len() + 256))
        .map_err(|cause| Error::new(Reason::Internal, format!("a text could not be encoded: {cause}")))
}

/// A cryptographic hash, so that nobody can craft a text that takes the place of another.
pub(super) fn hash(plain: &[u8]) -> Vec<u8> {
    Sha256::digest(plain)[..16].to_vec()
}

/// A place in the log: the newest text that has arrived, and the newest removal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub text: u64,
    pub removal: u64,
}

impl StoreReader {
    /// A text with its layout. The format and properties belong to each holder, and are left at their defaults.
    pub fn text(&self, id: TextId) -> Result<Option<Extracted>> {
        let sql = "SELECT bytes FROM texts JOIN blobs ON blobs.id = body WHERE texts.id = ?";
        first(self.connection(), sql, [id.0], |row| {
            let plain = blobs::decompress(row.get_ref(0)?.as_blob().map_err(damaged)?)?;
            let (text, layout): (String, Layout) = postcard::from_bytes(&plain).map_err(damaged)?;
            Ok(Extracted { text, layout, ..Extracted::default() })
        })
    }

    /// The end of the log.
    pub fn position(&self) -> Result<Position> {
        let sql = "SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'texts'), (SELECT max(id) FROM removals)";
        let read = |row: &rusqlite::Row| {
            let [text, removal] = [row.get::<_, Option<u64>>(0)?, row.get(1)?].map(Option::unwrap_or_default);
            Ok(Position { text, removal })
        };
        Ok(first(self.connection(), sql, [], read)?.unwrap_or_default())
    }

    /// Up to `limit` of the texts that arrived between two positions and are still held, oldest first.
    pub fn arrivals(&self, after: Position, until: Position, limit: u32) -> Result<Vec<TextId>> {
        let sql = "SELECT id FROM texts WHERE id > ? AND id <= ? ORDER BY id LIMIT ?";
        all(self.connection(), sql, params![after.text, until.text, limit], |row| Ok(TextId(row.get(0)?)))
    }

    pub fn count_arrivals(&self, after: Position) -> Result<u32> {
        value(self.connection(), "SELECT count(*) FROM texts WHERE id > ?", [after.text])
    }

    /// The texts that were removed between two positions.
    pub fn removals(&self, after: Position, until: Position) -> Result<Vec<TextId>> {
        let sql = "SELECT text FROM removals WHERE id > ? AND id <= ?";
        all(self.connection(), sql, [after.removal, until.removal], |row| Ok(TextId(row.get(0)?)))
    }

    /// Gives `each` every text's sketch, in the order of their ids.
    pub fn sketches(&self, mut each: impl FnMut(TextId, &[u8])) -> Result<()> {
        let mut statement = self.connection().prepare_cached("SELECT id, sketch FROM texts ORDER BY id")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            each(TextId(row.get(0)?), row.get_ref(1)?.as_blob().map_err(damaged)?);
        }
        Ok(())
    }

    /// The texts that several documents hold.
    pub fn shared_texts(&self) -> Result<Vec<TextId>> {
        let sql = "SELECT text FROM documents GROUP BY text HAVING count(*) > 1";
        all(self.connection(), sql, [], |row| Ok(TextId(row.get(0)?)))
    }
}

fn find(connection: &Connection, text: &PackedText) -> Result<Option<TextId>> {
    first(connection, "SELECT id FROM texts WHERE hash = ?", [&text.hash], |row| Ok(TextId(row.get(0)?)))
}

impl Changes<'_> {
    /// Stores a text unless it is held already. The same transaction must give it a holder.
    pub fn keep_text(&mut self, text: &PackedText) -> Result<TextId> {
        if let Some(id) = find(self.connection, text)? {
            return Ok(id);
        }
        let body = blobs::insert(self.connection, &text.body)?;
        let sql = "INSERT INTO texts (hash, body, words, partial, sketch) VALUES (?, ?, ?, ?, ?)";
        execute(self.connection, sql, params![text.hash, body.0, text.words, text.partial, text.sketch])?;
        self.texts += 1;
        Ok(TextId(self.connection.last_insert_rowid() as u64))
    }

    /// Erases a text if no document holds it any more.
    pub(super) fn release_text(&mut self, id: TextId) -> Result<()> {
        let sql = "SELECT body FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM documents WHERE text = ?1)";
        if let Some(body) = first(self.connection, sql, [id.0], |row| Ok(BlobId(row.get(0)?)))? {
            blobs::erase(self.connection, body)?;
            execute(self.connection, "DELETE FROM texts WHERE id = ?", [id.0])?;
            execute(self.connection, "INSERT INTO removals (text) VALUES (?)", [id.0])?;
            self.texts -= 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ByteSpan, Format, Hidden, Hiding, Properties, Region, RegionKind, Unread};

    /// postcard stores no names: a field is known by its place in the struct, and a variant by its place in the enum.
    #[test]
    fn stored_values_keep_their_bytes() {
        let span = ByteSpan::new(1, 2);
        let layout = Layout {
            regions: vec![Region { kind: RegionKind::Note, span }],
            hidden: vec![Hidden { how: Hiding::Marked, span }],
            pages: vec![0, 300],
            ocr_pages: vec![2],
            unread: vec![Unread { explanation: "e".into(), garbled: vec![span] }],
        };
        let encoded = encode(&Extracted { text: "ab".into(), layout, ..Extracted::default() }).unwrap();
        assert_eq!(encoded, [2, b'a', b'b', 1, 7, 1, 2, 1, 4, 1, 2, 2, 0, 172, 2, 1, 2, 1, 1, b'e', 1, 1, 2]);

        let [title, author, last_modified_by, producer] = ["t", "a", "l", "p"].map(str::to_owned);
        let properties = Properties { title, author, last_modified_by, created: Some(1), modified: None, producer };
        assert_eq!(postcard::to_stdvec(&properties).unwrap(), [1, b't', 1, b'a', 1, b'l', 1, 2, 0, 1, b'p']);
    }

    #[test]
    fn stored_variants_keep_their_numbers() {
        fn variants<T: serde::de::DeserializeOwned + std::fmt::Debug>() -> String {
            let decoded = (0..).map_while(|number| postcard::from_bytes::<T>(&[number]).ok());
            decoded.map(|variant| format!("{variant:?}")).collect::<Vec<_>>().join(" ")
        }
        assert_eq!(variants::<Format>(), "Text Markdown Html Docx Doc Odt Rtf Pptx Pdf PostScript Image");
        assert_eq!(variants::<Hiding>(), "White Tiny Transparent OffPage Marked Covered");
        assert_eq!(
            variants::<RegionKind>(),
            "CoverPage Contents Heading TableCell PageFurniture Quotation References Note NoteMark"
        );
    }
}
