//! Keeps watched folders ingested. An event only means "look again"; a periodic scan is the truth.

mod hints;
mod root;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use self::root::Root;
use crate::api;
use crate::corpus::Corpus;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// A thread for each root, so that one stalled share does not hold up the others.
pub struct Watcher {
    roots: Vec<Arc<Root>>,
    lifetime: Task,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl Watcher {
    /// A root that is absent is no error, since a share may be mounted later; the status warns of it.
    pub fn start(corpus: Arc<Corpus>, roots: Vec<PathBuf>) -> Result<Self> {
        let mut paths = roots.iter().map(|root| resolve(root)).collect::<Result<Vec<_>>>()?;
        paths.sort();
        paths.dedup();
        let watcher = Self {
            roots: paths.into_iter().map(|path| Arc::new(Root::new(path))).collect(),
            lifetime: Task::default(),
            threads: Mutex::default(),
        };
        for root in &watcher.roots {
            let (root, corpus, lifetime) = (Arc::clone(root), Arc::clone(&corpus), watcher.lifetime.clone());
            let spawned =
                thread::Builder::new().name("watch".to_owned()).spawn(move || root.follow(&corpus, &lifetime));
            let thread = spawned.map_err(|cause| {
                watcher.stop();
                Error::new(Reason::Internal, format!("a thread cannot be started: {cause}; watch fewer roots"))
            })?;
            watcher.threads.lock().push(thread);
        }
        Ok(watcher)
    }

    pub fn stop(&self) {
        self.lifetime.cancel();
        for thread in self.threads.lock().drain(..) {
            thread.thread().unpark();
            if thread.join().is_err() {
                tracing::error!("a thread of the watcher had panicked");
            }
        }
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

/// The form in which the store knows a root, or the nearest to it while the root is absent.
fn resolve(root: &Path) -> Result<PathBuf> {
    root.canonicalize().or_else(|_| std::path::absolute(root)).map_err(|cause| Error::unreadable(root, &cause))
}
