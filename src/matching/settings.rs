//! The `[matching]` settings.

use serde::Deserialize;

use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MatchSettings {
    /// No run of fewer words counts on its own.
    pub shortest_run: u32,
    /// Every shared run of this many words is found.
    pub guaranteed_run: u32,
    /// How many unrelated documents make a short phrase a stock phrase.
    pub stock_phrase_holders: u32,
}

impl Default for MatchSettings {
    fn default() -> Self {
        Self { shortest_run: 8, guaranteed_run: 12, stock_phrase_holders: 10 }
    }
}

impl MatchSettings {
    pub fn validate(&self) -> Result<()> {
        let problem = if !(4..=50).contains(&self.shortest_run) {
            "matching.shortest_run must be from 4 to 50"
        } else if !(self.shortest_run..=100).contains(&self.guaranteed_run) {
            "matching.guaranteed_run must be from matching.shortest_run to 100"
        } else if self.stock_phrase_holders < 2 {
            "matching.stock_phrase_holders must be 2 or more"
        } else {
            return Ok(());
        };
        Err(Error::new(Reason::InvalidConfig, problem))
    }
}
