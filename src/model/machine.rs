//! What the machine offers.

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
