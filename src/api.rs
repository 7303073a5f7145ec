//! The messages, clients and servers of the `corpusd.v1` gRPC API, generated from `proto/`.
//!
//! Later releases add fields and enum values. Build messages with `..Default::default()`, and give
//! every `match` on an enum a wildcard arm.

#![allow(clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/corpusd.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/corpusd.v1.serde.rs"));

pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
