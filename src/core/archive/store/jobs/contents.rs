//! A job's submission and result. They hold text, so they live in the blobs, which can really be erased.

use prost::Message;

use super::{JobNumber, JobReader, JobWriter, damaged};
use crate::api;
use crate::archive::store::blobs::{self, BlobId};
use crate::archive::store::sql::params;
use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy)]
pub(super) enum Part {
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

impl JobReader<'_> {
    /// The check that a job was given.
    pub fn input(&self, number: JobNumber) -> Result<api::CheckSubmissionRequest> {
        self.read_part(number, Part::Input)?.ok_or_else(submission_deleted)
    }

    pub fn result(&self, number: JobNumber) -> Result<Option<api::CheckSubmissionResponse>> {
        self.read_part(number, Part::Result)
    }

    /// One statement, since between two the blob could be erased and given to another job.
    fn read_part<T: Message + Default>(&self, number: JobNumber, part: Part) -> Result<Option<T>> {
        let sql = format!("SELECT blobs.bytes FROM jobs JOIN blobs ON blobs.id = {} WHERE number = ?1", part.column());
        self.connection.first(&sql, params![number], |row| {
            T::decode(blobs::decompress(row.bytes(0)?)?.as_slice()).map_err(damaged)
        })
    }
}

impl JobWriter<'_> {
    pub(super) fn put_part(&self, number: JobNumber, part: Part, bytes: &[u8]) -> Result<()> {
        self.erase_part(number, part)?;
        self.point(number, part, Some(blobs::insert(self.connection, &blobs::compress(bytes)?)?))
    }

    pub(super) fn erase_part(&self, number: JobNumber, part: Part) -> Result<()> {
        let sql = format!("SELECT {} FROM jobs WHERE number = ?1", part.column());
        let Some(blob) = self.connection.value(&sql, params![number])? else {
            return Ok(());
        };
        blobs::erase(self.connection, BlobId(blob))?;
        self.point(number, part, None)
    }

    fn point(&self, number: JobNumber, part: Part, blob: Option<BlobId>) -> Result<()> {
        let sql = format!("UPDATE jobs SET {} = ?2 WHERE number = ?1", part.column());
        self.connection.run(&sql, params![number, blob.map(|blob| blob.0)])
    }
}

pub(super) fn submission_deleted() -> Error {
    Error::new(Reason::Deleted, "the job's submission was deleted; submit it anew to check it")
}
