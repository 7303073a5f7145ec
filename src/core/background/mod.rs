//! What a daemon does between calls: queued checks, watched folders and schedules.

pub mod figures;
pub mod jobs;
pub mod libraries;
pub mod schedule;
mod threads;
pub mod watch;
