//! Follows one root: subscribes to its events, scans it, and survives its coming and going.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use super::hints::Hints;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::Task;

/// How often the gathered events and the root itself are looked at.
const TICK: Duration = Duration::from_millis(200);
/// How often a node looks whether the one that watches a root has gone.
const STANDBY: Duration = Duration::from_secs(1);
/// A failed scan, as on a full disk, is made up for by a full one this much later at most.
const RETRY: Duration = Duration::from_secs(30);

pub struct Root {
    /// As configured, with any links in it.
    path: PathBuf,
    hints: Arc<Mutex<Hints>>,
    state: Mutex<State>,
}

struct State {
    resolved: PathBuf,
    absent: bool,
    scan_problem: Option<String>,
}

impl Root {
    pub fn new(path: PathBuf) -> Self {
        let state = State {
            resolved: path.canonicalize().unwrap_or_else(|_| path.clone()),
            absent: !path.exists(),
            scan_problem: None,
        };
        Self { path, hints: Arc::default(), state: Mutex::new(state) }
    }

    pub fn resolved(&self) -> PathBuf {
        self.state.lock().resolved.clone()
    }

    pub fn is_absent(&self) -> bool {
        self.state.lock().absent
    }

    pub fn warnings(&self) -> Vec<String> {
        let path = self.path.display();
        let state = self.state.lock();
        let scans = if state.absent {
            Some(format!("The watched root {path} does not exist; check the path and its mount."))
        } else {
            state.scan_problem.as_ref().map(|problem| format!("The last scan of {path} failed: {problem}"))
        };
        let events = self.hints.lock().problem.clone();
        let events = events.map(|problem| format!("Only the periodic scan finds some changes in {path}: {problem}"));
        scans.into_iter().chain(events).collect()
    }

    /// Runs until `lifetime` is cancelled.
    pub fn follow(&self, corpus: &Corpus, lifetime: &Task) {
        let settings = &corpus.config().watch;
        let interval = Duration::from_secs(settings.scan_interval_seconds.into());
        let mut subscription = None;
        let mut known = None;
        let mut scan_due = Instant::now();
        while lifetime.proceed().is_ok() {
            if self.path.exists() && !corpus.store.lease(&format!("watch {}", self.path.display())).unwrap_or(false) {
                (subscription, known) = (None, None);
                std::thread::park_timeout(STANDBY);
                continue;
            }
            // A mount that comes or goes, or a link that is pointed elsewhere, changes the device or inode, and sends no event.
            let identity = self.path.metadata().ok().map(|folder| (folder.dev(), folder.ino()));
            if std::mem::take(&mut self.hints.lock().uprooted) || known != Some(identity) {
                known = Some(identity);
                drop(subscription.take());
                self.locate();
                if settings.events && identity.is_some() {
                    subscription = self.subscribe(corpus.data_dir());
                }
                scan_due = Instant::now();
            }
            let (lost, rested) = {
                let mut hints = self.hints.lock();
                (std::mem::take(&mut hints.lost), hints.take_rested(Instant::now()))
            };
            let outcome = if lost || scan_due <= Instant::now() {
                let outcome = self.scan(corpus, &[self.resolved()], lifetime);
                self.state.lock().scan_problem = None;
                scan_due = Instant::now() + interval;
                outcome
            } else if !rested.is_empty() {
                self.scan(corpus, &rested, lifetime)
            } else {
                std::thread::park_timeout(TICK);
                Ok(())
            };
            if let Err(error) = outcome
                && lifetime.proceed().is_ok()
            {
                tracing::warn!(root = %self.path.display(), %error, "a watched root could not be scanned");
                self.state.lock().scan_problem = Some(error.message);
                scan_due = scan_due.min(Instant::now() + RETRY);
            }
        }
    }

    fn locate(&self) {
        let resolved = self.path.canonicalize();
        let mut state = self.state.lock();
        state.absent = resolved.is_err();
        if let Ok(resolved) = resolved {
            state.resolved = resolved;
        }
    }

    fn scan(&self, corpus: &Corpus, paths: &[PathBuf], task: &Task) -> Result<()> {
        let found = corpus.scan_paths(&self.resolved(), paths, task)?;
        if found.added + found.updated > 0 {
            let (added, updated, failed) = (found.added, found.updated, found.failed);
            tracing::info!(root = %self.path.display(), added, updated, failed, "took in changes");
        }
        Ok(())
    }

    /// Events flow for as long as the result lives.
    fn subscribe(&self, data_dir: &Path) -> Option<RecommendedWatcher> {
        let (root, hints) = (self.resolved(), Arc::clone(&self.hints));
        // With the data folder inside the root, each scan's own writes would ask for another.
        let data_dir = data_dir.canonicalize().ok().filter(|data_dir| data_dir.starts_with(&root));
        let handler = move |event| note(&mut hints.lock(), event, &root, data_dir.as_deref());
        // Without opens and reads, which every scan causes.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        self.hints.lock().problem = None;
        let report = |error: notify::Error| self.hints.lock().problem = Some(explain(&error));
        let mut watcher = RecommendedWatcher::new(handler, config).map_err(report).ok()?;
        watcher.watch(&self.resolved(), RecursiveMode::Recursive).unwrap_or_else(report);
        Some(watcher)
    }
}

fn note(hints: &mut Hints, event: notify::Result<notify::Event>, root: &Path, ignored: Option<&Path>) {
    let event = match event {
        Ok(event) => event,
        Err(error) => {
            // Once is enough: at the limit, every new folder brings this error again.
            if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) {
                hints.lost |= hints.problem.replace(explain(&error)).is_none();
            } else {
                hints.lost = true;
            }
            return;
        }
    };
    hints.lost |= event.need_rescan();
    let now = Instant::now();
    for path in event.paths {
        if path == root && matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            hints.uprooted = true;
        } else if !ignored.is_some_and(|ignored| path.starts_with(ignored)) {
            hints.note(path, now);
        }
    }
}

fn explain(error: &notify::Error) -> String {
    match error.kind {
        notify::ErrorKind::MaxFilesWatch => "it has too many folders; raise fs.inotify.max_user_watches.".to_owned(),
        _ => format!("{error}."),
    }
}
