//! The messages, clients and servers of the `corpusd.v1` gRPC API, generated from `proto/`.
//!
//! Later releases add fields and enum values. Build messages with `..Default::default()`, and give
//! every `match` on an enum a wildcard arm.

mod documents;
mod filter;
mod json;
mod reports;
mod shares;

#[allow(clippy::all, reason = "generated code")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/corpusd.v1.rs"));
}

pub use generated::*;
#[doc(hidden)]
pub use json::{DEFINITION, DESCRIPTORS, Printed};
#[doc(hidden)]
pub use shares::{LONG_PASSAGE, merged, share};
