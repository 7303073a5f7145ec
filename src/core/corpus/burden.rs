//! Bounds the text that one call holds in memory, and has a heavy call wait among its like.

use crate::api;
use crate::config::Limits;
use crate::error::{Error, Reason, Result};
use crate::model::{Task, Weight};

/// Every report of a call is in memory until the last is done.
pub(super) const MOST_CHECKED: usize = 1_000;
/// A smaller file is read in a moment, unless it is a scan.
const LARGE_FILE_BYTES: usize = 256 << 10;

/// What a call has read so far, the members of its archives included.
pub(super) struct Burden<'a> {
    task: &'a Task,
    most_documents: usize,
    most_bytes: usize,
    documents: usize,
    bytes: usize,
}

impl<'a> Burden<'a> {
    pub fn of_check(limits: &Limits, task: &'a Task) -> Self {
        Self { most_documents: MOST_CHECKED, ..Self::of_add(limits, task) }
    }

    pub fn of_add(limits: &Limits, task: &'a Task) -> Self {
        let most_bytes = 2 * limits.max_text_bytes as usize;
        Self { task, most_documents: usize::MAX, most_bytes, documents: 0, bytes: 0 }
    }

    /// Call it before an upload is loaded.
    pub fn will_read(&self, file: &api::File) -> Result<()> {
        let is_large = !file.upload_id.is_empty() || file.content.len() > LARGE_FILE_BYTES;
        if is_large { self.task.weigh(Weight::LargeFile) } else { Ok(()) }
    }

    /// Counts a document.
    pub fn has_read(&mut self, text: &str) -> Result<()> {
        self.documents += 1;
        if self.documents > self.most_documents {
            return Err(too_much(format!("{} documents", self.most_documents)));
        }
        self.hold(text)
    }

    pub fn hold(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len();
        if self.bytes > self.most_bytes {
            return Err(too_much(format!("{} bytes of text, which is twice limits.max_text_bytes", self.most_bytes)));
        }
        self.task.weigh(Weight::Text(self.bytes))
    }
}

fn too_much(most: String) -> Error {
    Error::new(Reason::TooLarge, format!("one call takes at most {most}, with what its archives hold; split it"))
}
