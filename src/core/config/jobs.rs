//! The `[jobs]`, `[watch]` and `[schedule]` settings.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use croner::Cron;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::web::{Credential, http_url, require};
use crate::error::{Error, Reason, Result};

const DAY_SECONDS: u32 = 86_400;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JobSettings {
    /// How many jobs run at once; 0 holds the queue.
    pub workers: u32,
    /// How many jobs may wait.
    pub max_queued: u32,
    /// The total size of the submissions that wait.
    pub max_queued_bytes: u64,
    /// How long one attempt may run.
    pub time_budget_seconds: u32,
    /// How often a job is started before it is set aside.
    pub max_attempts: u32,
    /// How long an ended job and its report are kept; 0 keeps them for good.
    pub retention_days: u32,
    /// Told of every job that ends, and of every verdict; empty for no webhook.
    pub webhook_url: String,
    /// The key that signs the webhook's calls.
    pub webhook_secret: Credential,
}

impl Default for JobSettings {
    fn default() -> Self {
        Self {
            workers: 2,
            max_queued: 10_000,
            max_queued_bytes: 4 << 30,
            time_budget_seconds: 600,
            max_attempts: 3,
            retention_days: 0,
            webhook_url: String::new(),
            webhook_secret: Credential::default(),
        }
    }
}

impl JobSettings {
    /// Standard Webhooks writes a key as "whsec_" and its Base64. Any other secret is the key itself.
    pub fn webhook_key(&self) -> Option<Vec<u8>> {
        let secret = self.webhook_secret.reveal();
        let decode = |key: &str| BASE64_STANDARD_NO_PAD.decode(key.trim_end_matches('=')).ok();
        secret.strip_prefix("whsec_").map_or(Some(secret.into()), decode)
    }

    pub fn validate(&self) -> Result<()> {
        require(self.workers <= 256, "jobs.workers must be 256 or fewer")?;
        require(self.max_queued > 0, "jobs.max_queued must be 1 or more")?;
        require(self.max_queued_bytes > 0, "jobs.max_queued_bytes must be 1 or more")?;
        require(self.time_budget_seconds > 0, "jobs.time_budget_seconds must be 1 or more")?;
        require((1..=100).contains(&self.max_attempts), "jobs.max_attempts must be from 1 to 100")?;
        if !self.webhook_url.is_empty() {
            http_url("jobs.webhook_url", &self.webhook_url)?;
            require(
                self.webhook_secret.reveal().len() >= 16,
                "jobs.webhook_url needs a jobs.webhook_secret of 16 characters or more, to sign its calls",
            )?;
            require(
                self.webhook_key().is_some(),
                "jobs.webhook_secret starts with whsec_, so the rest must be Base64",
            )?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WatchSettings {
    /// The folders to watch.
    pub roots: Vec<PathBuf>,
    /// The pause between full scans of a watched root.
    pub scan_interval_seconds: u32,
    /// Whether to listen to the operating system's events. Without them only the scans find changes.
    pub events: bool,
}

impl Default for WatchSettings {
    fn default() -> Self {
        Self { roots: Vec::new(), scan_interval_seconds: 300, events: true }
    }
}

impl WatchSettings {
    pub fn validate(&self) -> Result<()> {
        require(
            (1..=7 * DAY_SECONDS).contains(&self.scan_interval_seconds),
            "watch.scan_interval_seconds must be from 1 to 604800",
        )
    }
}

/// Each task holds a cron expression, or is empty and never runs.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScheduleSettings {
    /// The IANA time zone of the expressions.
    pub time_zone: String,
    /// When to scan every ingested root again.
    pub rescan: String,
    /// When to rebuild the index.
    pub reindex: String,
    /// When to write a backup.
    pub backup: String,
    /// When to bring the figures on writers up to date.
    pub writers: String,
    /// Where backups go; by default `backups` in the data folder.
    pub backup_folder: Option<PathBuf>,
    /// How many scheduled backups are kept; 0 keeps all.
    pub backups_kept: u32,
}

impl Default for ScheduleSettings {
    fn default() -> Self {
        Self {
            time_zone: "UTC".to_owned(),
            rescan: String::new(),
            reindex: String::new(),
            backup: String::new(),
            writers: String::new(),
            backup_folder: None,
            backups_kept: 7,
        }
    }
}

impl ScheduleSettings {
    pub fn validate(&self) -> Result<()> {
        for (task, expression) in
            [("rescan", &self.rescan), ("reindex", &self.reindex), ("backup", &self.backup), ("writers", &self.writers)]
        {
            Self::cron(task, expression)?;
        }
        self.zone().map(drop)
    }

    pub fn zone(&self) -> Result<TimeZone> {
        if self.time_zone == "UTC" {
            return Ok(TimeZone::UTC);
        }
        TimeZone::get(&self.time_zone).map_err(|_| {
            let advice = "use a name such as \"Europe/London\", and check that tzdata is installed";
            Error::new(Reason::InvalidConfig, format!("schedule.time_zone {:?} is unknown; {advice}", self.time_zone))
        })
    }

    /// The parsed expression of one task, if it is set.
    pub fn cron(task: &str, expression: &str) -> Result<Option<Cron>> {
        if expression.trim().is_empty() {
            return Ok(None);
        }
        let refuse = |cause: &dyn std::fmt::Display| {
            let advice = "write minute, hour, day, month and weekday, such as \"30 2 * * *\"";
            Error::new(Reason::InvalidConfig, format!("schedule.{task} {expression:?}: {cause}; {advice}"))
        };
        let cron: Cron = expression.parse().map_err(|cause| refuse(&cause))?;
        let now = jiff::Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        cron.find_next_occurrence(&now, false).map_err(|_| refuse(&"that time never comes"))?;
        Ok(Some(cron))
    }
}
