//! Every test that drives the real binary. They are one program, so that a change costs one link and not seven.

#[macro_use]
extern crate needs;

mod console;
mod corpus;
mod daemon;
mod formats;
mod jobs;
mod layout;
mod libraries;
mod matching;
mod routine;
mod support;
mod web;
