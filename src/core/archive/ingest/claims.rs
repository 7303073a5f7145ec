//! Keeps two scans off the same files, while scans of other roots go on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::archive::store::Store;
use crate::error::Result;
use crate::model::Task;

/// On a shared store, one node scans at a time.
const LEASE: &str = "scan";
const LOOK_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Claims {
    taken: Mutex<BTreeSet<PathBuf>>,
    released: Condvar,
}

pub(super) struct Claim<'a> {
    claims: &'a Claims,
    store: &'a Store,
    roots: Vec<PathBuf>,
}

impl Claims {
    /// Waits until nobody holds any of these roots, or a folder above or below one.
    pub(super) fn take<'a>(&'a self, roots: Vec<PathBuf>, store: &'a Store, task: &Task) -> Result<Claim<'a>> {
        let mut taken = self.taken.lock();
        while roots.iter().any(|root| overlaps(&taken, root)) || !store.lease(LEASE)? {
            task.proceed()?;
            self.released.wait_for(&mut taken, LOOK_EVERY);
        }
        taken.extend(roots.iter().cloned());
        Ok(Claim { claims: self, store, roots })
    }
}

fn overlaps(taken: &BTreeSet<PathBuf>, root: &Path) -> bool {
    root.ancestors().any(|above| taken.contains(above))
        || taken.range(root.to_owned()..).next().is_some_and(|next| next.starts_with(root))
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut taken = self.claims.taken.lock();
        for root in &self.roots {
            taken.remove(root);
        }
        if taken.is_empty() {
            let _ = self.store.release(LEASE);
        }
        self.claims.released.notify_all();
    }
}
