//! corpusd finds reused text: it indexes an archive and checks submissions against it.
//!
//! The library offers the gRPC messages and clients in [`api`], and the command line in [`run`].
//! `docs/architecture.md` has the map of the crates below this one.

mod cli;
mod server;

pub use cli::run;
pub use corpusd_api as api;
use corpusd_core::{archive, background, check, config, corpus, library, outbound};
use corpusd_extract as extract;
use corpusd_model::{self as model, error};
