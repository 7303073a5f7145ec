//! How the corpus is called: who may, through which transport, and the process that listens.

pub mod console;
pub mod daemon;
pub mod grpc;
mod json;
pub mod service;
mod sites;
