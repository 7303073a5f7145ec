//! What a daemon does between calls: queued checks, watched folders and schedules.

pub mod jobs;
pub mod schedule;
mod threads;
pub mod watch;
