//! The `[server]` settings.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Reason, Result};

/// A token of this length cannot be guessed, even if its alphabet is small.
const SHORTEST_TOKEN: usize = 16;
/// A caller's name stands in every line of the log and the history.
const LONGEST_NAME: usize = 64;
/// The caller who has the rights to the data folder, and so needs no token.
pub const OPERATOR: &str = "operator";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    pub listen: String,
    /// The folders that a remote caller may ingest from, beside the watched ones.
    pub allowed_roots: Vec<PathBuf>,
    /// The names under which browsers reach the console, beside localhost and bare addresses.
    pub allowed_hosts: Vec<String>,
    pub callers: Vec<CallerSettings>,
    /// The short form of `callers`, as is `admin_tokens`.
    pub check_tokens: Vec<Token>,
    pub admin_tokens: Vec<Token>,
    pub tls_certificate: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    /// How many calls may run or wait at once.
    pub max_calls: u32,
    /// The largest request.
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
            callers: Vec::new(),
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
    /// The callers of both forms. Where the short form lists one token twice, the wider scope comes first.
    pub fn all_callers(&self) -> Vec<CallerSettings> {
        let mut callers = self.callers.clone();
        for (scope, tokens) in [(Scope::Admin, &self.admin_tokens), (Scope::Check, &self.check_tokens)] {
            let named = |(place, token): (u32, &Token)| CallerSettings {
                name: format!("{scope}-token-{place}"),
                token: token.clone(),
                scope,
            };
            callers.extend((1..).zip(tokens).map(named));
        }
        callers
    }

    pub fn has_tokens(&self) -> bool {
        !self.all_callers().is_empty()
    }

    pub fn validate(&self) -> Result<()> {
        let unfit = |token: &Token| token.0.len() < SHORTEST_TOKEN || !token.0.bytes().all(|b| b.is_ascii_graphic());
        let mut tokens: HashSet<_> = self.check_tokens.iter().chain(&self.admin_tokens).map(Token::digest).collect();
        let problem = if self.all_callers().iter().any(|caller| unfit(&caller.token)) {
            "a token needs 16 or more ASCII characters and no spaces; make one with `corpusd token`"
        } else if !self.callers.iter().all(|caller| is_name(&caller.name)) {
            "a caller's name needs 1 to 64 characters that print, and cannot be \"operator\" or \"corpusd\""
        } else if !self.callers.iter().all(|caller| tokens.insert(caller.token.digest())) {
            "two callers have one token, so the history could not tell them apart; make another with `corpusd token`"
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

fn is_name(name: &str) -> bool {
    let prints = name.trim() == name && !name.contains(char::is_control);
    prints
        && (1..=LONGEST_NAME).contains(&name.chars().count())
        && ![OPERATOR, crate::model::Actor::DAEMON, crate::model::Actor::RULE].contains(&name)
}

/// Several may have one name, as while a token is being replaced.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CallerSettings {
    pub name: String,
    pub token: Token,
    pub scope: Scope,
}

/// What a caller may do. Each scope includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Check, review and read
    Check,
    /// Also add and update documents, but never delete them
    Write,
    /// Everything
    Admin,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A bearer token. It never prints.
#[derive(Clone, Deserialize, Serialize)]
pub struct Token(String);

/// What the daemon keeps of a token, and compares. All have one length.
pub type TokenDigest = [u8; 32];

impl Token {
    pub fn new(token: &str) -> Self {
        Self(token.to_owned())
    }

    pub fn digest(&self) -> TokenDigest {
        Sha256::digest(&self.0).into()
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
