//! Threads that work until the daemon stops.

use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::error::{Error, Reason, Result};
use crate::model::Task;

#[derive(Default)]
pub struct Threads {
    lifetime: Task,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl Threads {
    /// Cancelled when the threads have to end.
    pub fn lifetime(&self) -> &Task {
        &self.lifetime
    }

    /// `body` must return soon after the lifetime that it is given ends. It may sleep in `thread::park_timeout`.
    pub fn spawn(&self, name: &str, body: impl FnOnce(&Task) + Send + 'static) -> Result<()> {
        let lifetime = self.lifetime.clone();
        let thread = thread::Builder::new().name(name.to_owned()).spawn(move || body(&lifetime)).map_err(|cause| {
            let advice = "raise the limit on processes, or use fewer jobs.workers and watched roots";
            Error::new(Reason::Internal, format!("a {name} thread cannot be started: {cause}; {advice}"))
        })?;
        self.threads.lock().push(thread);
        Ok(())
    }

    /// Ends the lifetime, and waits for every thread.
    pub fn stop(&self) {
        self.lifetime.cancel();
        let threads = std::mem::take(&mut *self.threads.lock());
        for handle in threads {
            let thread = handle.thread().clone();
            thread.unpark();
            if handle.join().is_err() {
                tracing::error!(thread = thread.name(), "a background thread had panicked");
            }
        }
    }
}
