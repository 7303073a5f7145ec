//! corpusd finds reused text: it indexes an archive and checks submissions against it.
//!
//! The library offers the gRPC messages and clients in [`api`], and the command line in [`run`].
//! Each module below uses only those above it; `docs/architecture.md` has the map.

pub mod api;

mod error;

mod model;

mod outbound;

mod config;

mod matching;

mod extract;

mod archive;

mod check;

mod corpus;

mod background;

mod server;

mod cli;

pub use cli::run;
#[cfg(fuzzing)]
pub use extract::fuzz;
