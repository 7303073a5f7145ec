//! Works on inputs in parallel, and hands over the results in input order.

use std::sync::mpsc;

use parking_lot::Mutex;

/// How many results each thread may hold ready while an earlier, slower one is awaited.
const AHEAD_PER_THREAD: usize = 16;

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
