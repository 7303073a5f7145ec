//! The command line, the gRPC API and the daemon, through the real binary.

mod access;
mod api_calls;
mod callers;
mod checking;
mod commands;
mod json;
mod lifecycle;
mod limits;
mod neighbours;
mod requests;
mod settings;
mod socket;
mod standards;
