//! Every test that drives the real binary. They are one program, so that a change costs one link and not seven.

mod console;
mod corpus;
mod daemon;
mod formats;
mod jobs;
mod layout;
mod matching;
mod support;
mod web;
