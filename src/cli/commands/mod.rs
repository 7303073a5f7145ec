//! Each command's flags and what it does.

pub mod audit;
pub mod check;
pub mod compare;
pub mod documents;
pub mod erase;
pub mod extract;
pub mod history;
pub mod ingest;
pub mod library;
pub mod link;
pub mod maintain;
pub mod manual;
pub mod reindex;
pub mod serve;
pub mod status;
pub mod token;
pub mod writers;
