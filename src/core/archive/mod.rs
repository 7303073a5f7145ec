//! What the corpus holds, how it gets there, and how it is found again.

pub mod duplicates;
pub mod index;
pub mod ingest;
pub mod reindex;
pub mod search;
pub mod store;
pub mod uploads;
