//! `[review]`: what needs no reviewer.

use serde::Deserialize;

use crate::error::{Error, Reason, Result};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewSettings {
    /// A job under this similarity is accepted by rule, unless something in its report needs a person.
    pub accept_below: Option<f64>,
}

impl ReviewSettings {
    pub(super) fn validate(&self) -> Result<()> {
        if self.accept_below.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            return Err(Error::new(
                Reason::InvalidConfig,
                "review.accept_below is a share from 0 to 1; write 5% as 0.05",
            ));
        }
        Ok(())
    }
}
