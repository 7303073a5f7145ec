//! The `[store]` settings.

use std::path::PathBuf;

use serde::Deserialize;

use super::web::{Credential, require};
use crate::error::Result;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoreSettings {
    /// A PostgreSQL database that several nodes share. Without it the store is a file in the data folder.
    pub url: Credential,
    /// The database's certificate or its authority, if the system trusts neither.
    pub ca_certificate: Option<PathBuf>,
    /// How many connections a node reads through.
    pub max_connections: u32,
    /// A node that is silent for this long loses its jobs and its other work to the others.
    pub lease_seconds: u32,
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self { url: Credential::default(), ca_certificate: None, max_connections: 24, lease_seconds: 15 }
    }
}

impl StoreSettings {
    pub fn validate(&self) -> Result<()> {
        require(self.max_connections >= 8, "store.max_connections must be 8 or more")?;
        require(self.lease_seconds >= 2, "store.lease_seconds must be 2 or more")
    }
}
