//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::api;

/// Clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        Self(ProgressBar::no_length().with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, progress: &api::Progress) {
        self.0.set_message(super::harmless(&progress.stage));
        let total = u64::from(progress.total);
        if self.0.length() != Some(total) {
            let template =
                if total == 0 { "{msg} {human_pos}" } else { "{msg} {wide_bar} {human_pos}/{human_len} {eta}" };
            self.0.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
            self.0.set_length(total);
        }
        self.0.set_position(progress.done.into());
    }
}
