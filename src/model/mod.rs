//! The plain values that the other modules pass between them, and the threads that they share work with.

pub mod edit;
mod extracted;
mod filter;
mod machine;
pub mod numerals;
pub mod paging;
pub mod parallel;
mod reports;
mod span;
mod task;
pub mod time;

pub use extracted::*;
pub use machine::{cores, create_private, random_id};
pub use span::ByteSpan;
pub use task::{Actor, Task};

/// One distinct text in the store and the index. Ids grow and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(pub u64);
