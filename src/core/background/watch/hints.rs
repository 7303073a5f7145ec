//! Gathers a root's events into batches of paths that have come to rest.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A file that is being copied changes more often than this.
const REST: Duration = Duration::from_millis(500);
/// A path that never rests is read this often all the same.
const MAX_DELAY: Duration = Duration::from_secs(30);
/// Beyond this many paths one full scan is cheaper, and memory stays bounded.
const MAX_PATHS: usize = 10_000;

#[derive(Default)]
pub struct Hints {
    /// Each path with the times of its first and its latest event.
    paths: BTreeMap<PathBuf, (Instant, Instant)>,
    /// Events were lost, so only a full scan will do.
    pub lost: bool,
    /// The root itself was removed or renamed, which ends its subscription.
    pub uprooted: bool,
    /// Why some part of the root sends no events.
    pub problem: Option<String>,
}

impl Hints {
    pub fn note(&mut self, path: PathBuf, now: Instant) {
        if self.lost {
            return;
        }
        self.paths.entry(path).or_insert((now, now)).1 = now;
        if self.paths.len() > MAX_PATHS {
            self.paths.clear();
            self.lost = true;
        }
    }

    /// Takes the paths that are ready, leaving out those inside another of them.
    pub fn take_rested(&mut self, now: Instant) -> Vec<PathBuf> {
        let ready = self.paths.extract_if(.., |_, (first, latest)| now - *latest >= REST || now - *first >= MAX_DELAY);
        let mut paths: Vec<PathBuf> = ready.map(|(path, _)| path).collect();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_ready_once_it_rests_or_has_waited_long() {
        let (mut hints, start) = (Hints::default(), Instant::now());
        for path in ["/r/a/1.txt", "/r/a", "/r/ab", "/r/busy"] {
            hints.note(path.into(), start);
        }
        assert!(hints.take_rested(start + REST / 2).is_empty());
        hints.note("/r/busy".into(), start + REST);
        assert_eq!(hints.take_rested(start + REST), ["/r/a", "/r/ab"].map(PathBuf::from));
        hints.note("/r/busy".into(), start + MAX_DELAY);
        assert_eq!(hints.take_rested(start + MAX_DELAY), [PathBuf::from("/r/busy")]);
    }

    #[test]
    fn a_flood_of_events_asks_for_a_full_scan() {
        let (mut hints, start) = (Hints::default(), Instant::now());
        (0..2 * MAX_PATHS).for_each(|n| hints.note(format!("/r/{n}").into(), start));
        assert!(hints.lost);
        assert!(hints.paths.is_empty());
    }
}
