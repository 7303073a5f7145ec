//! Hands read documents from the reading threads to the one that stores them, a batch at a time.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// About 1,200 essays: enough to share one sync of the disk, and too few to hold up a single add.
const BATCH_BYTES: usize = 12 << 20;
/// Slow files still show progress, and are stored as they come.
const LONGEST_WAIT: Duration = Duration::from_millis(700);

pub(super) struct Queue<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    items: Vec<T>,
    bytes: usize,
    producers: usize,
    closed: bool,
}

/// The queue ends when every producer has been dropped.
pub(super) struct Producer<'a, T>(&'a Queue<T>);

/// Dropping it turns the producers away, so that none waits for ever.
pub(super) struct Consumer<'a, T>(&'a Queue<T>);

impl<T> Queue<T> {
    pub fn new() -> Self {
        Self {
            state: Mutex::new(State { items: Vec::new(), bytes: 0, producers: 0, closed: false }),
            changed: Condvar::new(),
        }
    }

    pub fn producer(&self) -> Producer<'_, T> {
        self.state.lock().producers += 1;
        Producer(self)
    }

    pub fn consumer(&self) -> Consumer<'_, T> {
        Consumer(self)
    }
}

impl<T> Producer<'_, T> {
    /// Waits while a full batch is waiting. False once the consumer is gone.
    pub fn push(&self, item: T, bytes: usize) -> bool {
        let mut state = self.0.state.lock();
        self.0.changed.wait_while(&mut state, |state| state.bytes >= BATCH_BYTES && !state.closed);
        state.items.push(item);
        state.bytes += bytes;
        if state.bytes >= BATCH_BYTES {
            self.0.changed.notify_all();
        }
        !state.closed
    }
}

impl<T> Drop for Producer<'_, T> {
    fn drop(&mut self) {
        self.0.state.lock().producers -= 1;
        self.0.changed.notify_all();
    }
}

impl<T> Iterator for Consumer<'_, T> {
    type Item = Vec<T>;

    /// A batch is empty when nothing came in time.
    fn next(&mut self) -> Option<Vec<T>> {
        let mut state = self.0.state.lock();
        self.0.changed.wait_while_for(
            &mut state,
            |state| state.bytes < BATCH_BYTES && state.producers > 0,
            LONGEST_WAIT,
        );
        state.bytes = 0;
        self.0.changed.notify_all();
        (state.producers > 0 || !state.items.is_empty()).then(|| std::mem::take(&mut state.items))
    }
}

impl<T> Drop for Consumer<'_, T> {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.changed.notify_all();
    }
}
