//! The distinct texts, each kept once, and the log of their arrivals and removals.

use sha2::{Digest, Sha256};

use super::blobs::{self, BlobId};
use super::sql::{damaged, params};
use super::{Changes, StoreReader};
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

/// A text as it was read from the store. Unpacking it is the costly part of reading, and needs no connection.
pub struct StoredText {
    body: Vec<u8>,
    pub words: usize,
}

impl StoredText {
    /// With its layout. The format and properties belong to each holder, and are left at their defaults.
    pub fn unpack(&self) -> Result<Extracted> {
        let (text, layout): (String, Layout) =
            postcard::from_bytes(&blobs::decompress(&self.body)?).map_err(damaged)?;
        Ok(Extracted { text, layout, ..Extracted::default() })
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
    pub mark: Mark,
}

/// One state of one history of one corpus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub sequence: u64,
    pub corpus: i64,
    pub random: i64,
}

impl StoreReader {
    pub fn text(&self, id: TextId) -> Result<Option<Extracted>> {
        self.stored_text(id)?.map(|text| text.unpack()).transpose()
    }

    pub fn stored_text(&self, id: TextId) -> Result<Option<StoredText>> {
        let sql = "SELECT bytes, words FROM texts JOIN blobs ON blobs.id = body WHERE texts.id = ?";
        self.connection()
            .first(sql, params![id.0], |row| Ok(StoredText { body: row.bytes(0)?.to_vec(), words: row.get(1)? }))
    }

    /// The end of the log.
    pub fn position(&self) -> Result<Position> {
        let sql = "SELECT last_text, coalesce((SELECT max(id) FROM removals), 0), c.sequence, corpus,
                   (SELECT mark FROM marks m WHERE m.sequence = c.sequence) FROM counters c";
        let position = self.connection().first(sql, params![], |row| {
            let mark = Mark { sequence: row.get(2)?, corpus: row.get(3)?, random: row.get(4)? };
            Ok(Position { text: row.get(0)?, removal: row.get(1)?, mark })
        });
        position?.ok_or_else(|| damaged("its counters are gone"))
    }

    /// Whether the store has been in this state.
    pub fn has_passed(&self, mark: Mark) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM marks WHERE sequence = ? AND mark = ?)";
        self.connection().value(sql, params![mark.sequence, mark.random])
    }

    /// Up to `limit` of the texts that arrived between two positions and are still held, oldest first.
    pub fn arrivals(&self, after: Position, until: Position, limit: u32) -> Result<Vec<TextId>> {
        let sql = "SELECT id FROM texts WHERE id > ? AND id <= ? ORDER BY id LIMIT ?";
        self.connection().all(sql, params![after.text, until.text, limit], |row| Ok(TextId(row.get(0)?)))
    }

    pub fn count_arrivals(&self, after: u64) -> Result<u32> {
        self.connection().value("SELECT count(*) FROM texts WHERE id > ?", params![after])
    }

    /// The texts that were removed between two positions.
    pub fn removals(&self, after: Position, until: Position) -> Result<Vec<TextId>> {
        let sql = "SELECT text FROM removals WHERE id > ? AND id <= ?";
        self.connection().all(sql, params![after.removal, until.removal], |row| Ok(TextId(row.get(0)?)))
    }

    /// Gives `each` every text's sketch, in the order of their ids.
    pub fn sketches(&self, mut each: impl FnMut(TextId, &[u8])) -> Result<()> {
        self.connection().each("SELECT id, sketch FROM texts ORDER BY id", params![], &mut |row| {
            each(TextId(row.get(0)?), row.bytes(1)?);
            Ok(())
        })
    }

    /// The texts that several documents hold.
    pub fn shared_texts(&self) -> Result<Vec<TextId>> {
        let sql = "SELECT text FROM documents GROUP BY text HAVING count(*) > 1";
        self.connection().all(sql, params![], |row| Ok(TextId(row.get(0)?)))
    }
}

impl Changes<'_> {
    /// Stores a text unless it is held already. The same transaction must give it a holder.
    pub fn keep_text(&mut self, text: &PackedText) -> Result<TextId> {
        if let Some(id) = self.connection.optional("SELECT id FROM texts WHERE hash = ?", params![text.hash])? {
            return Ok(TextId(id));
        }
        let body = blobs::insert(self.connection, &text.body)?;
        let sql = "INSERT INTO texts (hash, body, words, partial, sketch) VALUES (?, ?, ?, ?, ?)";
        let id =
            self.connection.insert(sql, "id", params![text.hash, body.0, text.words, text.partial, text.sketch])?;
        self.texts += 1;
        Ok(*self.last_text.insert(TextId(id as u64)))
    }

    /// Erases a text if no document holds it any more.
    pub(super) fn release_text(&mut self, id: TextId) -> Result<()> {
        let sql = "SELECT body FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM documents WHERE text = ?1)";
        if let Some(body) = self.connection.optional(sql, params![id.0])? {
            blobs::erase(self.connection, BlobId(body))?;
            self.connection.run("DELETE FROM texts WHERE id = ?", params![id.0])?;
            self.connection.run("INSERT INTO removals (text) VALUES (?)", params![id.0])?;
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
        assert_eq!(
            variants::<Format>(),
            "Text Markdown Html Docx Doc Odt Rtf Pptx Pdf PostScript Image \
             Mail Epub Latex Notebook Xlsx Xls Ods Odp Ppt Pages WordPerfect Works Hwp"
        );
        assert_eq!(variants::<Hiding>(), "White Tiny Transparent OffPage Marked Covered");
        assert_eq!(
            variants::<RegionKind>(),
            "CoverPage Contents Heading TableCell PageFurniture Quotation References Note NoteMark"
        );
    }
}
