//! Keeps a daemon's libraries fit for checks: verifies copies, and rebuilds a library whose index is of an old schema.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::threads::Threads;
use crate::api::LibraryState;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::library::{Build, Folder};
use crate::model::{Task, parallel};

const LOOK_EVERY: Duration = Duration::from_secs(2);
/// A rebuild that failed, as on a full disk, is tried again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(600);

pub struct Librarian(Threads);

impl Librarian {
    pub fn start(corpus: Arc<Corpus>) -> Result<Self> {
        let threads = Threads::default();
        threads.spawn("libraries", move |lifetime| {
            let mut failures = HashMap::<String, Instant>::new();
            while lifetime.proceed().is_ok() {
                // Whatever fails here fails the checks and the status too, which say so.
                for shelved in corpus.shelf.settle(lifetime).unwrap_or_default() {
                    let (is_old, name) = (shelved.about.state() == LibraryState::Outdated, shelved.about.name);
                    if is_old && failures.get(&name).is_none_or(|failed| failed.elapsed() > RETRY_AFTER) {
                        match rebuild(&corpus, &name, lifetime) {
                            Ok(()) => tracing::info!(library = name, "rebuilt a library"),
                            Err(_) if lifetime.proceed().is_err() => return,
                            Err(error) => {
                                tracing::error!(library = name, %error, "a library could not be rebuilt");
                                failures.insert(name, Instant::now());
                            }
                        }
                    }
                }
                std::thread::park_timeout(LOOK_EVERY);
            }
        })?;
        Ok(Self(threads))
    }

    /// A rebuild goes on at the next start.
    pub fn stop(&self) {
        self.0.stop();
    }
}

/// On a thread of its own, since a thread cannot take back the priority that it has given up.
fn rebuild(corpus: &Corpus, name: &str, task: &Task) -> Result<()> {
    tracing::info!(library = name, "rebuilding a library for the new index schema");
    let (folder, config) = (&Folder::new(corpus.data_dir(), name)?, corpus.config());
    let work = || {
        parallel::yield_to_other_work();
        Build { folder, config, in_background: true, task, observer: &|_| {} }.rebuild().map(drop)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, work).map_err(parallel::no_thread)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
