//! The job queue, its webhook, the watcher and the schedules, through a real daemon.

mod client;
mod erasure;
mod faults;
mod queue;
mod reports;
mod reviewing;
mod schedules;
mod watching;
mod webhook;
