//! The plain values that the other crates pass between them, and the threads that they share work with.

pub mod edit;
pub mod error;
mod extracted;
mod machine;
pub mod numerals;
pub mod paging;
pub mod parallel;
mod span;
mod task;
pub mod time;

use corpusd_api as api;
pub use extracted::*;
pub use machine::{cores, create_private, random_id};
pub use span::ByteSpan;
pub use task::{Actor, Task, Weight};

/// One distinct text in the store and the index. Ids grow and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(pub u64);
