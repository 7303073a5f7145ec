//! Compressed bytes that can really be erased.
//!
//! When SQLite rebalances a table it can leave stale copies of the rows that it moved, which
//! `secure_delete` never clears. So no row here ever moves: rows are appended, erased by overwriting
//! them with zeros, and then used again for content of about their size.

use std::cell::RefCell;
use std::io::Read;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe;

use super::sql::{Connection, damaged, params};
use crate::error::{Error, Reason, Result};

/// Higher levels save 3% of the space for twice the time.
const LEVEL: i32 = 3;
/// A frame that claims more than this is read as a stream, so a damaged header cannot exhaust memory.
const TRUSTED_SIZE: u64 = 16 << 20;

thread_local! {
    // Making a context costs more than compressing an essay.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlobId(pub(super) i64);

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSOR
        .with_borrow_mut(|compressor| {
            compressor.set_compression_level(LEVEL)?;
            compressor.include_checksum(true)?;
            compressor.compress(bytes)
        })
        .map_err(|cause| Error::new(Reason::Internal, format!("compression failed: {cause}")))
}

/// Ignores the zeros that follow the frame in a row that was used again.
pub(super) fn decompress(stored: &[u8]) -> Result<Vec<u8>> {
    let frame = zstd_safe::find_frame_compressed_size(stored).ok().and_then(|length| stored.get(..length));
    let frame = frame.ok_or_else(|| damaged("a stored text is cut off"))?;
    match zstd_safe::get_frame_content_size(frame) {
        Ok(Some(size)) if size <= TRUSTED_SIZE => {
            DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(frame, size as usize))
        }
        _ => zstd::Decoder::with_buffer(frame).and_then(|mut decoder| {
            let mut bytes = Vec::new();
            decoder.read_to_end(&mut bytes).map(|_| bytes)
        }),
    }
    .map_err(damaged)
}

pub(super) fn insert(connection: &Connection, compressed: &[u8]) -> Result<BlobId> {
    let sql = "SELECT size, id FROM spare_blobs WHERE size BETWEEN ?1 AND ?1 * 2 ORDER BY size LIMIT 1";
    let look = || connection.first(sql, params![compressed.len()], |row| Ok((row.get::<usize>(0)?, row.get(1)?)));
    let Some((size, id)) = connection.is_sqlite().then(look).transpose()?.flatten() else {
        return connection.insert("INSERT INTO blobs (bytes) VALUES (?)", "id", params![compressed]).map(BlobId);
    };
    let mut padded = compressed.to_vec();
    padded.resize(size, 0);
    connection.run("UPDATE blobs SET bytes = ? WHERE id = ?", params![padded, id])?;
    connection.run("DELETE FROM spare_blobs WHERE size = ? AND id = ?", params![size, id])?;
    Ok(BlobId(id))
}

pub(super) fn read(connection: &Connection, id: BlobId) -> Result<Option<Vec<u8>>> {
    connection.first("SELECT bytes FROM blobs WHERE id = ?", params![id.0], |row| decompress(row.bytes(0)?))
}

pub(super) fn erase(connection: &Connection, id: BlobId) -> Result<()> {
    // PostgreSQL never overwrites a row in place.
    if !connection.is_sqlite() {
        return connection.run("DELETE FROM blobs WHERE id = ?", params![id.0]);
    }
    connection.run("UPDATE blobs SET bytes = zeroblob(length(bytes)) WHERE id = ?", params![id.0])?;
    connection.run("INSERT INTO spare_blobs SELECT length(bytes), id FROM blobs WHERE id = ?", params![id.0])
}
