//! The web check, against a search provider and sites that the tests start on loopback.
//!
//! `web.only_hosts` is set in every test, so no other name is ever looked up or fetched.

mod fetching;
mod finding;
mod providers;
pub mod world;
