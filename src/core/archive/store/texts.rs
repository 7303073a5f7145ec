//! The distinct texts, each kept once, and the log of their arrivals and removals.

use sha2::{Digest, Sha256};

use super::blobs::{self, BlobId};
use super::blocks::{self, LONG_WORDS, Parts};
use super::sql::{Connection, damaged, params};
use super::{Changes, Lineage, Mark, StoreReader};
use crate::error::{Error, Reason, Result};
use crate::matching::text::{Analysed, Words, least_shingles};
use crate::model::{Extracted, Layout, TextId};

/// A text in its stored form. Making one is the costly part of storing, and needs no lock.
pub struct PackedText {
    hash: Vec<u8>,
    body: Vec<u8>,
    blocks: Vec<Vec<u8>>,
    words: u32,
    partial: bool,
    sketch: Vec<u8>,
}

impl PackedText {
    pub fn new(extracted: &Extracted, words: &Words, shingles: &[u64], sketch: Vec<u8>) -> Result<Self> {
        let (plain, blocks) = (encode(extracted)?, blocks::pack(&extracted.text, words, least_shingles(shingles))?);
        let body = match blocks.is_empty() {
            true => blobs::compress(&plain)?,
            false => blobs::compress(&encode(&Extracted { text: String::new(), ..extracted.clone() })?)?,
        };
        let partial = !extracted.layout.unread.is_empty();
        Ok(Self { hash: hash(&plain), body, blocks, words: words.len() as u32, partial, sketch })
    }
}

/// A text as it was read from the store. Unpacking it is the costly part of reading, and needs no connection.
pub struct StoredText {
    body: Vec<u8>,
    /// All the blocks of a long text, or else some parts of it.
    blocks: Vec<Vec<u8>>,
    parts: Option<Parts>,
    /// How many were read.
    pub words: usize,
}

impl StoredText {
    /// What [`encode`] gave.
    pub(super) fn plain(&self) -> Result<Vec<u8>> {
        let body = blobs::decompress(&self.body)?;
        if self.blocks.is_empty() {
            return Ok(body);
        }
        let text = self.blocks.iter().map(|block| blobs::decompress(block)).collect::<Result<Vec<_>>>()?;
        let length = postcard::to_stdvec(&text.iter().map(Vec::len).sum::<usize>()).map_err(damaged)?;
        // The body's first byte is the length of its empty text.
        let all = std::iter::once(&length[..]).chain(text.iter().map(Vec::as_slice)).chain(body.get(1..));
        Ok(Vec::from_iter(all).concat())
    }

    /// With its layout and figures. The format and properties belong to each holder, and are left at their defaults.
    pub fn unpack(&self) -> Result<Extracted> {
        let plain = self.plain()?;
        let ((text, layout), rest) = postcard::take_from_bytes::<(String, Layout)>(&plain).map_err(damaged)?;
        let figures = if rest.is_empty() { Vec::new() } else { postcard::from_bytes(rest).map_err(damaged)? };
        Ok(Extracted { text, layout, figures, ..Extracted::default() })
    }

    pub fn analyse(&self) -> Result<Analysed> {
        let body = self.unpack()?;
        match &self.parts {
            Some(parts) => parts.unpack(&body.layout),
            None => Ok(Analysed::new(body)),
        }
    }
}

fn body_of(connection: &Connection, id: TextId) -> Result<Option<StoredText>> {
    let sql = "SELECT bytes, words FROM texts JOIN blobs ON blobs.id = body WHERE texts.id = ?";
    connection.first(sql, params![id.0], |row| {
        Ok(StoredText { body: row.bytes(0)?.to_vec(), blocks: Vec::new(), parts: None, words: row.get(1)? })
    })
}

pub(super) fn whole(connection: &Connection, id: TextId) -> Result<Option<StoredText>> {
    let text = body_of(connection, id)?;
    if text.as_ref().is_none_or(|text| text.words <= LONG_WORDS) {
        return Ok(text);
    }
    let read_blocks = || blocks::read(connection, id, 1..i32::MAX as usize);
    let blocks = read_blocks()?;
    // Between two reads, another writer can erase the text, or put one that an earlier release stored into blocks.
    let Some(text) = body_of(connection, id)? else { return Ok(None) };
    Ok(Some(StoredText { blocks: if blocks.is_empty() { read_blocks()? } else { blocks }, ..text }))
}

/// Figures follow only if there are some, so a text without any has the bytes that every format gave it.
fn encode(extracted: &Extracted) -> Result<Vec<u8>> {
    let figures = &extracted.figures;
    postcard::to_extend(&(&extracted.text, &extracted.layout), Vec::with_capacity(extracted.text.len() + 256))
        .and_then(|plain| if figures.is_empty() { Ok(plain) } else { postcard::to_extend(figures, plain) })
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

impl StoreReader {
    pub fn text(&self, id: TextId) -> Result<Option<Extracted>> {
        self.stored_text(id)?.map(|text| text.unpack()).transpose()
    }

    pub fn stored_text(&self, id: TextId) -> Result<Option<StoredText>> {
        whole(self.connection(), id)
    }

    /// The words within `margin` of `places`, which are in order; or the whole text, if it is not stored in blocks.
    pub fn text_around(&self, id: TextId, places: &[usize], margin: usize) -> Result<Option<StoredText>> {
        let Some(parts) = Parts::read(self.connection(), id, places, margin)? else { return self.stored_text(id) };
        Ok(body_of(self.connection(), id)?.map(|body| StoredText { words: parts.words(), parts: Some(parts), ..body }))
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

    /// What the store is to an index that has reached a position, and the text that an index must have reached.
    pub fn lineage(&self, at: Position) -> Result<(Lineage, u64)> {
        let sql = "SELECT corpus, EXISTS (SELECT 1 FROM marks WHERE sequence = ? AND mark = ?), required_text,
                   last_text < ? OR coalesce((SELECT max(id) FROM removals), 0) < ? FROM counters";
        let found =
            self.connection().first(sql, params![at.mark.sequence, at.mark.random, at.text, at.removal], |row| {
                let lineage = Lineage::of(at.mark, row.get(0)?, row.get(1)?);
                // An index of release 1.0.0 has no mark, and shows a loss only by being further on.
                Ok((if lineage == Lineage::Own && row.get(3)? { Lineage::Behind } else { lineage }, row.get(2)?))
            });
        found?.ok_or_else(|| damaged("its counters are gone"))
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
    pub fn text(&self, id: TextId) -> Result<Extracted> {
        whole(self.connection, id)?.ok_or_else(|| damaged("a document has no text"))?.unpack()
    }

    /// Stores a text unless it is held already. The same transaction must give it a holder.
    pub fn keep_text(&mut self, text: &PackedText) -> Result<TextId> {
        if let Some(id) = self.connection.optional("SELECT id FROM texts WHERE hash = ?", params![text.hash])? {
            return self.put_in_blocks(TextId(id), text).map(|()| TextId(id));
        }
        let body = blobs::insert(self.connection, &text.body)?;
        let sql = "INSERT INTO texts (hash, body, words, partial, sketch) VALUES (?, ?, ?, ?, ?)";
        let id =
            self.connection.insert(sql, "id", params![text.hash, body.0, text.words, text.partial, text.sketch])?;
        blocks::insert(self.connection, TextId(id as u64), &text.blocks)?;
        self.texts += 1;
        Ok(*self.last_text.insert(TextId(id as u64)))
    }

    /// An earlier release stored long texts in one piece.
    fn put_in_blocks(&mut self, id: TextId, text: &PackedText) -> Result<()> {
        let sql = "SELECT body FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM blocks WHERE text = ?1)";
        let old = if text.blocks.is_empty() { None } else { self.connection.optional(sql, params![id.0])? };
        let Some(old) = old else { return Ok(()) };
        let body = blobs::insert(self.connection, &text.body)?;
        self.connection.run("UPDATE texts SET body = ?, words = ? WHERE id = ?", params![body.0, text.words, id.0])?;
        blobs::erase(self.connection, BlobId(old))?;
        blocks::insert(self.connection, id, &text.blocks)
    }

    /// Erases a text if no document holds it any more.
    pub(super) fn release_text(&mut self, id: TextId) -> Result<()> {
        let sql = "SELECT body FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM documents WHERE text = ?1)";
        if let Some(body) = self.connection.optional(sql, params![id.0])? {
            blobs::erase(self.connection, BlobId(body))?;
            blocks::erase(self.connection, id)?;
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
            "CoverPage Contents Heading TableCell PageFurniture Quotation References Note NoteMark TableHead"
        );
    }
}
