//! The job queue, its webhook, the watcher and the schedules, through a real daemon.

#[path = "../support/http.rs"]
#[allow(dead_code, reason = "the web tests use the rest")]
mod http;
#[path = "../support/mod.rs"]
mod support;

mod client;
mod erasure;
mod faults;
mod queue;
mod reports;
mod schedules;
mod watching;
mod webhook;
