//! The settings: one TOML file, a section to a file here.

mod index;
mod jobs;
mod limits;
mod matching;
mod server;
mod web;

pub use index::*;
pub use jobs::*;
pub use limits::*;
pub use matching::*;
use serde::Deserialize;
pub use server::*;
pub use web::*;

/// Every setting. An unknown key is an error.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub server: ServerSettings,
    pub limits: Limits,
    pub matching: MatchSettings,
    pub index: IndexSettings,
    pub ingest: IngestSettings,
    pub watch: WatchSettings,
    pub schedule: ScheduleSettings,
    pub jobs: JobSettings,
    pub web: WebSettings,
}
