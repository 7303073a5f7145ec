//! The `[server]` settings.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use crate::error::{Error, Reason, Result};

/// A token of this length cannot be guessed, even if its alphabet is small.
const SHORTEST_TOKEN: usize = 16;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    pub listen: String,
    /// The folders that a remote caller may ingest from, beside the watched ones.
    pub allowed_roots: Vec<PathBuf>,
    /// The names under which browsers reach the console, beside localhost and bare addresses.
    pub allowed_hosts: Vec<String>,
    pub check_tokens: Vec<Token>,
    pub admin_tokens: Vec<Token>,
    pub tls_certificate: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    /// How many calls may run or wait at once.
    pub max_calls: u32,
    /// The largest gRPC request.
    pub max_message_bytes: u32,
    /// How many bytes the requests of all those calls may hold together.
    pub max_buffered_bytes: u64,
    /// How long the calls under way may go on after SIGTERM.
    pub stop_grace_seconds: u32,
    pub log_level: LogLevel,
    pub log_format: LogFormat,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:50051".to_owned(),
            allowed_roots: Vec::new(),
            allowed_hosts: Vec::new(),
            check_tokens: Vec::new(),
            admin_tokens: Vec::new(),
            tls_certificate: None,
            tls_key: None,
            max_calls: 128,
            max_message_bytes: 64 << 20,
            max_buffered_bytes: 128 << 20,
            stop_grace_seconds: 20,
            log_level: LogLevel::Info,
            log_format: LogFormat::Json,
        }
    }
}

impl ServerSettings {
    pub fn has_tokens(&self) -> bool {
        !self.check_tokens.is_empty() || !self.admin_tokens.is_empty()
    }

    pub fn validate(&self) -> Result<()> {
        let unfit = |token: &Token| token.0.len() < SHORTEST_TOKEN || !token.0.bytes().all(|b| b.is_ascii_graphic());
        let problem = if self.check_tokens.iter().chain(&self.admin_tokens).any(unfit) {
            "a token needs 16 or more ASCII characters and no spaces; make one with `openssl rand -hex 32`"
        } else if self.tls_certificate.is_some() != self.tls_key.is_some() {
            "server.tls_certificate and server.tls_key must be set together"
        } else if !(1..=10_000).contains(&self.max_calls) {
            "server.max_calls must be from 1 to 10000"
        } else if self.max_message_bytes < 4 << 20 {
            "server.max_message_bytes must be 4194304 or more"
        } else if self.max_buffered_bytes <= u64::from(self.max_message_bytes) {
            "server.max_buffered_bytes must be more than server.max_message_bytes"
        } else {
            return Ok(());
        };
        Err(Error::new(Reason::InvalidConfig, problem))
    }
}

/// A bearer token. It never prints.
#[derive(Clone, Deserialize)]
pub struct Token(String);

impl Token {
    /// Takes the same time wherever the two differ.
    pub fn is(&self, offered: &str) -> bool {
        subtle::ConstantTimeEq::ct_eq(self.0.as_bytes(), offered.as_bytes()).into()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Json,
    Text,
}
