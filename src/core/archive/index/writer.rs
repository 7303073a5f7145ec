//! Adds texts to a generation and removes them.

use std::path::{Path, PathBuf};

use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::schema::Field;
use tantivy::{IndexWriter, TantivyDocument, Term};

use super::recipe::Layout;
use super::{failure, packed};
use crate::error::Result;
use crate::matching::exhibits;
use crate::matching::text::Words;
use crate::model::{Extracted, TextId, cores};

/// What the threads of a bulk load share. It holds about 24,000 texts of 1,500 words.
const BUFFERS_BYTES: usize = 900 << 20;
/// A smaller buffer makes so many segments that merging them undoes what another thread gains.
const SMALLEST_BUFFER_BYTES: usize = 150 << 20;
/// tantivy clears a table in proportion to the buffer at every commit, which a single add should not wait for.
const TRICKLE_BUFFER_BYTES: usize = 64 << 20;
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

/// What any generation needs of a text.
pub struct Indexable {
    pub words: Words,
    exhibits: Vec<u32>,
}

impl Indexable {
    pub fn of(extracted: &Extracted) -> Self {
        Self { words: Words::of(extracted), exhibits: exhibits::keys(extracted) }
    }
}

/// A text, analysed for one generation.
pub struct Entry(TantivyDocument);

impl Entry {
    pub(super) fn new(layout: &Layout, id: TextId, Indexable { words, exhibits }: &Indexable) -> Self {
        let mut values = vec![
            (layout.stems, packed::stems(words.bare_roots().into_iter())),
            (layout.concepts, packed::stems(layout.concept_keys(words).into_iter())),
            (layout.pairs, packed::keys(&layout.pair_keys(words, 1))),
            (layout.fingerprints, packed::keys(&layout.fingerprint_keys(words.terms()))),
        ];
        values.extend(layout.exhibits.map(|field| (field, packed::stems(exhibits.iter().copied()))));
        let mut document = TantivyDocument::with_capacity(values.iter().map(|(_, value)| value.len() + 16).sum());
        document.add_u64(layout.id, id.0);
        for (field, value) in &values {
            document.add_text(*field, value);
        }
        Self(document)
    }
}

pub struct Writer {
    pub(super) writer: IndexWriter,
    folder: PathBuf,
    id: Field,
}

impl Writer {
    pub(super) fn new(index: &tantivy::Index, folder: &Path, id: Field, load: Load) -> Result<Self> {
        let threads = if load == Load::Bulk { cores() } else { 1 };
        let buffer = (BUFFERS_BYTES / threads.max(2)).max(SMALLEST_BUFFER_BYTES);
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads)
            .memory_budget_per_thread(if load == Load::Trickle { TRICKLE_BUFFER_BYTES } else { buffer })
            .num_merge_threads(threads.div_ceil(4));
        let writer = index.writer_with_options(options.build()).map_err(|e| failure(folder, e))?;
        // A commit that a crash cut off leaves files whose names the next commit would take again.
        writer.garbage_collect_files().wait().map_err(|e| failure(folder, e))?;
        // A check looks each key up in every segment, so small segments are merged early.
        let mut policy = LogMergePolicy::default();
        policy.set_min_num_segments(4);
        policy.set_min_layer_size(50);
        policy.set_level_log_size(2.0);
        policy.set_max_docs_before_merge(LARGEST_MERGED);
        policy.set_del_docs_ratio_before_merge(0.3);
        writer.set_merge_policy(Box::new(policy));
        Ok(Self { writer, folder: folder.to_owned(), id })
    }

    pub fn add(&self, entry: Entry) -> Result<()> {
        self.writer.add_document(entry.0).map(drop).map_err(|e| failure(&self.folder, e))
    }

    pub fn remove(&self, id: TextId) {
        self.writer.delete_term(Term::from_field_u64(self.id, id.0));
    }

    /// Makes the changes durable, together with `checkpoint`.
    pub fn commit(&mut self, checkpoint: &str) -> Result<()> {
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
