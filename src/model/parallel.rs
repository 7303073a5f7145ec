//! The threads that share out work.

use std::sync::mpsc;

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Reason, Result};

/// How many results each thread may hold ready while an earlier, slower one is awaited.
const AHEAD_PER_THREAD: usize = 16;

/// Works on inputs in parallel, and hands the results to `take` in input order.
///
/// Stops at the first error from `take`. The threads are its own and not rayon's, because
/// `work` may wait for a corpus that needs rayon's.
pub fn in_order<T: Sync, R: Send, E>(
    inputs: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let threads = threads.min(inputs.len());
    if threads <= 1 {
        return inputs.iter().try_for_each(|input| take(work(input)));
    }
    // A thread takes its input and its place in the line in one step.
    let remaining = Mutex::new(inputs.iter());
    let (line, places) = mpsc::sync_channel(threads * AHEAD_PER_THREAD);
    std::thread::scope(|scope| {
        for line in vec![line; threads] {
            let (remaining, work) = (&remaining, &work);
            let next = move || {
                let mut remaining = remaining.lock();
                let input = remaining.next()?;
                let (result, place) = mpsc::sync_channel(1);
                line.send(place).ok()?;
                Some((input, result))
            };
            scope.spawn(move || {
                while let Some((input, result)) = next() {
                    let _ = result.send(work(input));
                }
            });
        }
        places.into_iter().map_while(|place| place.recv().ok()).try_for_each(take)
    })
}

/// Bulk work has threads of its own, so that checks never queue behind it in the global pool.
pub fn pool(threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "bulk".to_owned()).build().map_err(no_thread)
}

pub fn no_thread(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::Overloaded, format!("a thread could not be started ({cause}); raise the limit on processes"))
}

/// Gives the calling thread, and the threads that it starts, only the time that others leave.
pub fn yield_to_other_work() {
    // Elsewhere the call would apply to the whole process.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 19);
}
