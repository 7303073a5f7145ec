//! Spaces out the requests to each host, over all checks.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::Result;
use crate::model::Task;
use crate::outbound::{POLL, failed};

/// No request waits longer for its turn, so that one slow host cannot hold a check.
const PATIENCE: Duration = Duration::from_secs(30);
/// A host that asks for a longer rest is asked again after this, in case a quota was raised.
const LONGEST_HOLD: Duration = Duration::from_secs(6 * 3600);
/// Hosts that are free again are forgotten once this many are known.
const MANY_HOSTS: usize = 4096;

/// When each host may next be asked.
#[derive(Default)]
pub struct Pacer {
    turns: Mutex<HashMap<String, Instant>>,
    /// How many other nodes ask the same hosts. Each takes its share of a host's rate.
    pub others: AtomicU32,
}

impl Pacer {
    /// Waits for the host's next turn and takes it.
    pub fn take_turn(&self, host: &str, interval: Duration, task: &Task) -> Result<()> {
        let interval = interval.saturating_mul(1 + self.others.load(Ordering::Relaxed));
        let give_up = Instant::now() + PATIENCE;
        loop {
            task.proceed()?;
            let mut hosts = self.turns.lock();
            let now = Instant::now();
            let Some(&next) = hosts.get(host).filter(|&&next| next > now) else {
                if hosts.len() >= MANY_HOSTS {
                    hosts.retain(|_, next| *next > now);
                }
                hosts.insert(host.to_owned(), now + interval.min(LONGEST_HOLD));
                return Ok(());
            };
            drop(hosts);
            if next > give_up {
                let seconds = (next - now).as_secs() + 1;
                return Err(failed(format!(
                    "its rate limit or quota allows no request for {seconds} s; try again later"
                )));
            }
            std::thread::sleep(POLL.min(next - now));
        }
    }

    /// Sends the host nothing for this long.
    pub fn hold(&self, host: &str, rest: Duration) {
        let until = Instant::now() + rest.min(LONGEST_HOLD);
        self.turns.lock().entry(host.to_owned()).and_modify(|next| *next = until.max(*next)).or_insert(until);
    }
}
