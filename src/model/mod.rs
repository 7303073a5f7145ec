//! The plain values that the other modules pass between them.

mod extracted;
mod machine;
pub mod numerals;
mod span;
mod task;
pub mod time;

pub use extracted::*;
pub use machine::cores;
pub use span::ByteSpan;
pub use task::Task;

/// One distinct text in the store and the index. Ids grow and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(pub u64);
