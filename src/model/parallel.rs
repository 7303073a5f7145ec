//! The threads that share out work.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, mpsc};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::cores;
use crate::error::{Error, Reason, Result};

/// How many results each thread may hold ready while an earlier, slower one is awaited.
const AHEAD_PER_THREAD: usize = 16;

/// The threads that help a call with its own work, and how many of them are free.
static HELPERS: LazyLock<Option<(ThreadPool, AtomicUsize)>> = LazyLock::new(|| {
    let spare = Some(cores() - 1).filter(|&spare| spare > 0)?;
    let pool = ThreadPoolBuilder::new().num_threads(spare).thread_name(|_| "helper".to_owned()).build().ok()?;
    Some((pool, AtomicUsize::new(spare)))
});

/// A helper's place, which is free again when this is dropped.
struct Hired(&'static AtomicUsize);

impl Drop for Hired {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// Works on inputs on the calling thread, and on whichever helpers are free. The results are in input order.
///
/// It never waits for a helper that another call has, so a long call cannot hold up a short one. Only the calling
/// thread runs the iterator.
pub fn map<T: Send, R: Send>(inputs: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let inputs = inputs.into_iter();
    let wanted = inputs.size_hint().1.unwrap_or(usize::MAX).saturating_sub(1);
    let Some((pool, free)) = (wanted > 0).then(|| HELPERS.as_ref()).flatten() else {
        return inputs.map(work).collect();
    };
    let hire = || free.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |free| free.checked_sub(1)).ok();
    let (sender, receiver) = mpsc::channel();
    let (receiver, results) = (Mutex::new(receiver), Mutex::new(Vec::new()));
    let drain = || {
        let next = || receiver.lock().recv().ok();
        let done = Vec::from_iter(std::iter::from_fn(next).map(|(place, input): (usize, T)| (place, work(input))));
        results.lock().extend(done);
    };
    pool.in_place_scope(|scope| {
        for hired in std::iter::from_fn(hire).take(wanted).map(|_| Hired(free)) {
            let drain = &drain;
            scope.spawn(move |_| {
                drain();
                drop(hired);
            });
        }
        inputs.enumerate().for_each(move |input| _ = sender.send(input));
        drain();
    });
    let mut results = results.into_inner();
    results.sort_unstable_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Works on inputs in parallel, and hands the results to `take` in input order.
///
/// Stops at the first error from `take`. The threads are its own, because `work` may wait.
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

/// Bulk work has threads of its own, so that checks never queue behind it.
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

#[cfg(test)]
mod tests {
    use super::map;

    #[test]
    fn nested_and_concurrent_calls_each_get_all_their_results_in_order() {
        let sums = |size: usize| map(0..size, |end| map(0..end, |number| number).into_iter().sum::<usize>());
        std::thread::scope(|scope| {
            for size in [0, 1, 2, 40, 200] {
                scope.spawn(move || assert!(sums(size).into_iter().eq((0..size).map(|end| (0..end).sum::<usize>()))));
            }
        });
    }
}
