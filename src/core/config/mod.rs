//! The settings: one TOML file, a section to a file here.

mod index;
mod jobs;
mod load;
mod review;
mod server;
mod store;
mod web;

use std::path::PathBuf;

pub use index::*;
pub use jobs::*;
pub use load::Override;
pub use review::*;
use serde::Deserialize;
pub use server::*;
pub use store::*;
pub use web::*;

use crate::error::Result;
pub use crate::extract::Limits;
pub use crate::matching::MatchSettings;

/// Every setting. An unknown key is an error.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The data folder, unless a flag or `CORPUSD_DATA` names one.
    pub data: Option<PathBuf>,
    pub server: ServerSettings,
    pub store: StoreSettings,
    pub limits: Limits,
    pub matching: MatchSettings,
    pub index: IndexSettings,
    pub ingest: IngestSettings,
    pub watch: WatchSettings,
    pub schedule: ScheduleSettings,
    pub jobs: JobSettings,
    pub review: ReviewSettings,
    pub web: WebSettings,
}

impl Config {
    fn validate(&self) -> Result<()> {
        self.server.validate()?;
        self.store.validate()?;
        self.limits.validate()?;
        self.watch.validate()?;
        self.schedule.validate()?;
        self.jobs.validate()?;
        self.review.validate()?;
        self.web.validate()?;
        self.matching.validate()
    }
}

#[cfg(test)]
mod tests {
    use super::Config;

    #[test]
    fn the_packaged_settings_show_the_defaults() {
        let (mut settings, mut example) = (String::new(), false);
        for line in include_str!("../../../tools/packaging/corpusd.toml").lines() {
            match line.strip_prefix('#') {
                Some(comment) if comment.starts_with(' ') => example = comment.ends_with("Example:"),
                Some(_) if example => {}
                setting => settings.extend([setting.unwrap_or(line), "\n"]),
            }
        }
        assert!(settings.contains("max_calls"));
        let shown: Config = toml::from_str(&settings).unwrap();
        assert_eq!(format!("{shown:#?}"), format!("{:#?}", Config::default()));
    }
}
