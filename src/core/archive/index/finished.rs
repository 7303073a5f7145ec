//! An index that is written once and then only read, as a library's is.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tantivy::Directory;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{DirectoryLock, FileHandle, Lock, MmapDirectory, WatchCallback, WatchHandle, WritePtr};
use tantivy::indexer::{LogMergePolicy, NoMergePolicy};

use super::{Index, Load, Snapshot, Writer, failure};
use crate::error::Result;

/// A segment of this many texts is merged no further. Larger ones would save a check little, and cost another pass.
const LARGE_SEGMENT: u32 = 100_000;
const MERGED_AT_ONCE: usize = 8;

impl Writer {
    /// Merges seldom and into large segments, since no text will be erased from them.
    pub fn merge_for_reading(&self) {
        let mut policy = LogMergePolicy::default();
        policy.set_min_num_segments(MERGED_AT_ONCE);
        policy.set_min_layer_size(1_000);
        policy.set_level_log_size(2.0);
        policy.set_max_docs_before_merge(LARGE_SEGMENT as usize);
        self.writer.set_merge_policy(Box::new(policy));
    }
}

impl Index {
    /// Makes one segment of all the small ones. The last writer must have finished.
    pub fn finish_for_reading(&self) -> Result<()> {
        let mut writer = self.writer(Load::Trickle)?.writer;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        let merged = self.index.searchable_segment_metas().and_then(|segments| {
            let small =
                Vec::from_iter(segments.iter().filter(|one| one.num_docs() < LARGE_SEGMENT).map(|one| one.id()));
            drop(segments);
            if small.len() > 1 {
                writer.merge(&small).wait()?;
            }
            // This process's own reader would keep the merged files alive.
            self.reload().map_err(io::Error::other)?;
            writer.garbage_collect_files().wait()?;
            writer.wait_merging_threads()
        });
        merged.map_err(|error| failure(&self.folder, error))
    }

    /// Writes nothing, so the folder may be another user's, or on a read-only disk.
    pub fn open_finished(folder: &Path) -> Result<Snapshot> {
        let open = |folder: &Path| tantivy::Index::open(Unlocked(MmapDirectory::open(folder)?));
        Ok(Self::open_with(folder, open)?.snapshot())
    }
}

/// tantivy makes a lock file even to read, against a writer that would delete files meanwhile.
#[derive(Clone, Debug)]
struct Unlocked(MmapDirectory);

impl Directory for Unlocked {
    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.0.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.0.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.0.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.0.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.0.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.0.atomic_write(path, data)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.0.sync_directory()
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
