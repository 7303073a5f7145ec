//! The job queue, its webhook, the watcher and the schedules, through a real daemon.

pub mod client;
mod erasure;
mod faults;
mod queue;
mod reports;
mod reviewing;
mod revisions;
mod schedules;
mod watching;
mod webhook;
