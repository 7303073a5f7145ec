//! Wakes the threads that wait for a job to change.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Read `rings` before looking at the jobs, and a change during the look is not missed.
#[derive(Default)]
pub struct Bell {
    rings: Mutex<u64>,
    rung: Condvar,
}

impl Bell {
    pub fn rings(&self) -> u64 {
        *self.rings.lock()
    }

    pub fn ring(&self) {
        *self.rings.lock() += 1;
        self.rung.notify_all();
    }

    /// Waits for a ring after the `heard`th, for `limit` at most.
    pub fn wait(&self, heard: u64, limit: Duration) {
        self.rung.wait_while_for(&mut self.rings.lock(), |rings| *rings == heard, limit);
    }
}
