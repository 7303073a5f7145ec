//! Brings the figures on writers up to date when the console asks, and says how far that has come.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::threads::Threads;
use crate::api;
use crate::corpus::Corpus;
use crate::error::{Error, Result};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub enum Updating {
    #[default]
    Idle,
    Running(api::Progress),
    Failed(Error),
}

pub struct FigureKeeper {
    state: Arc<Mutex<Updating>>,
    threads: Threads,
}

impl FigureKeeper {
    pub fn start(corpus: Arc<Corpus>) -> Result<Self> {
        let keeper = Self { state: Arc::default(), threads: Threads::default() };
        let state = Arc::clone(&keeper.state);
        keeper.threads.spawn("writers", move |lifetime| {
            while lifetime.proceed().is_ok() {
                if matches!(*state.lock(), Updating::Running(_)) {
                    let show = |message: api::UpdateWritersResponse| {
                        *state.lock() = Updating::Running(message.progress.unwrap_or_default())
                    };
                    let outcome = corpus.update_writers(lifetime, &show);
                    *state.lock() = outcome.map_or_else(Updating::Failed, |()| Updating::Idle);
                }
                std::thread::park_timeout(LOOK_EVERY);
            }
        })?;
        Ok(keeper)
    }

    /// Joins the run under way, if there is one.
    pub fn update(&self) {
        let mut state = self.state.lock();
        if !matches!(*state, Updating::Running(_)) {
            *state = Updating::Running(api::Progress::default());
        }
    }

    pub fn state(&self) -> Updating {
        self.state.lock().clone()
    }

    /// What has been checked stays so.
    pub fn stop(&self) {
        self.threads.stop();
    }
}
