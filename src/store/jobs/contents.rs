//! A job's submission and result. They hold text, so they live in the blobs, which can really be erased.

use prost::Message;
use rusqlite::{Connection, OptionalExtension, Transaction, params};

use super::{JobNumber, damaged};
use crate::api;
use crate::error::Result;
use crate::store::blobs::{self, BlobId};

#[derive(Clone, Copy)]
pub enum Part {
    Input,
    Result,
}

impl Part {
    fn column(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Result => "result",
        }
    }
}

/// The check that a job was given.
pub fn input(db: &Connection, number: JobNumber) -> Result<api::CheckSubmissionRequest> {
    read(db, number, Part::Input)?.ok_or_else(super::erase::submission_deleted)
}

pub fn result(db: &Connection, number: JobNumber) -> Result<Option<api::CheckSubmissionResponse>> {
    read(db, number, Part::Result)
}

/// One statement, since between two the blob could be erased and given to another job.
fn read<T: Message + Default>(db: &Connection, number: JobNumber, part: Part) -> Result<Option<T>> {
    let sql = format!("SELECT blobs.bytes FROM jobs JOIN blobs ON blobs.id = {} WHERE number = ?1", part.column());
    let stored: Option<Vec<u8>> = db.prepare_cached(&sql)?.query_row([number], |row| row.get(0)).optional()?;
    stored.map(|stored| T::decode(blobs::decompress(&stored)?.as_slice()).map_err(damaged)).transpose()
}

pub fn put(tx: &Transaction, number: JobNumber, part: Part, bytes: &[u8]) -> Result<()> {
    erase(tx, number, part)?;
    point(tx, number, part, Some(blobs::insert(tx, &blobs::compress(bytes)?)?))
}

pub fn erase(tx: &Transaction, number: JobNumber, part: Part) -> Result<()> {
    let sql = format!("SELECT {} FROM jobs WHERE number = ?1", part.column());
    let Some(blob) = tx.prepare_cached(&sql)?.query_row([number], |row| row.get(0))? else { return Ok(()) };
    blobs::erase(tx, BlobId(blob))?;
    point(tx, number, part, None)
}

fn point(tx: &Transaction, number: JobNumber, part: Part, blob: Option<BlobId>) -> Result<()> {
    let sql = format!("UPDATE jobs SET {} = ?2 WHERE number = ?1", part.column());
    tx.prepare_cached(&sql)?.execute(params![number, blob.map(|blob| blob.0)])?;
    Ok(())
}
