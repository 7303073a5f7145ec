//! corpusd finds reused text: it indexes an archive and checks submissions against it.
//!
//! The library offers the gRPC messages and clients in [`api`], and the command line in [`run`].
//! Each group of modules below uses only the groups above it; `docs/architecture.md` has the map.

pub mod api;

mod config;
mod error;
mod model;

mod text;

mod extract;

mod align;
mod index;
mod store;

mod check;
mod duplicates;
mod reindex;
mod search;

mod ingest;
mod report;
mod web;

mod corpus;

mod jobs;
mod schedule;
mod watch;

mod service;

mod console;
mod grpc;

mod daemon;

mod cli;

pub use cli::run;
#[cfg(fuzzing)]
pub use extract::fuzz;
