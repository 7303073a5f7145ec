//! Each command's flags and what it does.

pub mod audit;
pub mod check;
pub mod compare;
pub mod documents;
pub mod extract;
pub mod ingest;
pub mod maintain;
pub mod manual;
pub mod reindex;
pub mod serve;
pub mod status;
