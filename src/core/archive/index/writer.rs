//! Adds texts to a generation and removes them.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{IndexWriter, TantivyError, Term};

use super::recipe::Layout;
use super::{Entry, failure, segment};
use crate::error::Result;
use crate::model::{TextId, cores};

/// Larger segments are not merged further, so that erasing one text never rewrites the whole index.
const LARGEST_MERGED: usize = 30_000;

/// How much is about to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// A few texts at a time.
    Trickle,
    /// Many, as fast as possible.
    Bulk,
    /// Many, on one thread.
    Background,
}

pub struct Writer {
    pub(super) writer: IndexWriter,
    folder: PathBuf,
    layout: Arc<Layout>,
    load: Load,
    waiting: Mutex<Waiting>,
}

/// The texts of the next segment.
#[derive(Default)]
struct Waiting {
    entries: BTreeMap<TextId, Entry>,
    bytes: usize,
}

impl Load {
    /// Texts wait for their segment until they take this much. Writing it takes up to as much again.
    fn buffer_bytes(self) -> usize {
        match self {
            Self::Trickle => 64 << 20,
            Self::Background => 200 << 20,
            // About 40,000 texts of 1,500 words.
            Self::Bulk => 640 << 20,
        }
    }

    fn threads(self) -> usize {
        if self == Self::Bulk { cores() } else { 1 }
    }
}

impl Writer {
    pub(super) fn new(index: &tantivy::Index, folder: &Path, layout: Arc<Layout>, load: Load) -> Result<Self> {
        let options = IndexWriterOptions::builder().num_merge_threads(load.threads().div_ceil(4));
        let writer = index.writer_with_options(options.build()).map_err(|e| failure(folder, e))?;
        // A commit that a crash cut off leaves files whose names the next commit would take again.
        writer.garbage_collect_files().wait().map_err(|e| failure(folder, e))?;
        // tantivy gives its first operation the last commit's number, and a merge can take such a removal for done.
        writer.run([]).map_err(|e| failure(folder, e))?;
        // A check looks each key up in every segment, so small segments are merged early.
        let mut policy = LogMergePolicy::default();
        policy.set_min_num_segments(4);
        policy.set_min_layer_size(50);
        policy.set_level_log_size(2.0);
        policy.set_max_docs_before_merge(LARGEST_MERGED);
        policy.set_del_docs_ratio_before_merge(0.3);
        writer.set_merge_policy(Box::new(policy));
        Ok(Self { writer, folder: folder.to_owned(), layout, load, waiting: Mutex::default() })
    }

    pub fn add(&self, entry: Entry) -> Result<()> {
        let mut waiting = self.waiting.lock();
        waiting.bytes += entry.bytes();
        waiting.entries.insert(entry.id, entry);
        if waiting.bytes < self.load.buffer_bytes() { Ok(()) } else { self.write(std::mem::take(&mut waiting)) }
    }

    fn write(&self, waiting: Waiting) -> Result<()> {
        let entries = Vec::from_iter(waiting.entries.into_values());
        if entries.is_empty() {
            return Ok(());
        }
        let new = self.writer.new_segment().with_max_doc(entries.len() as u32);
        new.meta().untrack_temp_docstore();
        // The texts have left the buffer, so the caller must hear of any failure, and feed them again.
        let written =
            catch_unwind(AssertUnwindSafe(|| segment::write(&new, &self.layout, &entries, self.load.threads())));
        let written = written.unwrap_or_else(|_| Err(TantivyError::InternalError("writing a segment failed".into())));
        written.and_then(|()| self.writer.add_segment(new.meta().clone())).map_err(|e| failure(&self.folder, e))
    }

    /// Its id can be given to another text only once a commit has removed it from a segment.
    pub fn remove(&self, id: TextId) {
        self.waiting.lock().entries.remove(&id);
        self.writer.delete_term(Term::from_field_u64(self.layout.id, id.0));
    }

    /// Makes the changes durable, together with `checkpoint`.
    pub fn commit(&mut self, checkpoint: &str) -> Result<()> {
        let waiting = std::mem::take(self.waiting.get_mut());
        self.write(waiting)?;
        let committed = self.writer.prepare_commit().and_then(|mut commit| {
            commit.set_payload(checkpoint);
            commit.commit()
        });
        committed.map(drop).map_err(|e| failure(&self.folder, e))
    }

    /// Rewrites the segments that hold removed texts. Their old files go once no snapshot uses them.
    pub fn purge(&mut self) -> Result<()> {
        self.rewrite_segments().map_err(|e| failure(&self.folder, e))
    }

    fn rewrite_segments(&mut self) -> tantivy::Result<()> {
        let stale = |writer: &IndexWriter| {
            let metas = writer.index().searchable_segment_metas()?;
            tantivy::Result::Ok(metas.iter().find(|meta| meta.has_deletes()).map(tantivy::SegmentMeta::id))
        };
        while let Some(segment) = stale(&self.writer)? {
            // A merge fails harmlessly when one that the policy began has taken the segment first.
            if let Err(error) = self.writer.merge(&[segment]).wait()
                && stale(&self.writer)? == Some(segment)
            {
                return Err(error);
            }
        }
        self.writer.garbage_collect_files().wait().map(drop)
    }

    /// Waits for the merges under way.
    pub fn finish(self) -> Result<()> {
        self.writer.wait_merging_threads().map_err(|e| failure(&self.folder, e))
    }
}
