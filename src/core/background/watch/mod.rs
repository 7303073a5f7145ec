//! Keeps watched folders ingested. An event only means "look again"; a periodic scan is the truth.

mod hints;
mod root;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::root::Root;
use crate::api;
use crate::background::threads::Threads;
use crate::corpus::Corpus;
use crate::error::{Error, Result};

/// A thread for each root, so that one stalled share does not hold up the others.
pub struct Watcher {
    roots: Vec<Arc<Root>>,
    threads: Threads,
}

impl Watcher {
    /// A root that is absent is no error, since a share may be mounted later; the status warns of it.
    pub fn start(corpus: Arc<Corpus>, roots: Vec<PathBuf>) -> Result<Self> {
        let mut paths = roots.iter().map(|root| resolve(root)).collect::<Result<Vec<_>>>()?;
        paths.sort();
        paths.dedup();
        let roots: Vec<_> = paths.into_iter().map(|path| Arc::new(Root::new(path))).collect();
        let threads = Threads::default();
        for root in &roots {
            let (root, corpus) = (Arc::clone(root), Arc::clone(&corpus));
            threads.spawn("watch", move |lifetime| root.follow(&corpus, lifetime)).inspect_err(|_| threads.stop())?;
        }
        Ok(Self { roots, threads })
    }

    pub fn stop(&self) {
        self.threads.stop();
    }

    pub fn annotate(&self, status: &mut api::GetStatusResponse) {
        for root in &self.roots {
            let resolved = root.resolved();
            let path = resolved.to_string_lossy();
            match status.roots.iter_mut().find(|known| known.path == path) {
                Some(known) => known.watched = true,
                None => status.roots.push(api::RootStatus {
                    path: path.into_owned(),
                    watched: true,
                    unavailable: root.is_absent(),
                    ..Default::default()
                }),
            }
            status.warnings.extend(root.warnings());
        }
    }
}

/// Links stay in the path, since one may be pointed elsewhere later.
fn resolve(root: &Path) -> Result<PathBuf> {
    std::path::absolute(root).map_err(|cause| Error::unreadable(root, &cause))
}
