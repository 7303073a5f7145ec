//! Compressed bytes that can really be erased.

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

pub fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSOR
        .with_borrow_mut(|compressor| {
            compressor.set_compression_level(LEVEL)?;
            compressor.include_checksum(true)?;
            compressor.compress(bytes)
        })
        .map_err(|cause| Error::new(Reason::Internal, format!("compression failed: {cause}")))
}

/// Ignores the zeros that follow the frame in a row that was used again.
pub fn decompress(stored: &[u8]) -> Result<Vec<u8>> {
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
    connection.insert_blob(compressed).map(BlobId)
}

pub(super) fn read(connection: &Connection, id: BlobId) -> Result<Option<Vec<u8>>> {
    connection.first("SELECT bytes FROM blobs WHERE id = ?", params![id.0], |row| decompress(row.bytes(0)?))
}

pub(super) fn erase(connection: &Connection, id: BlobId) -> Result<()> {
    connection.erase_blob(id.0)
}
