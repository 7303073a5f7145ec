//! Sends corpusd's own log events to standard error. A dependency's events could quote a document.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::config::{LogFormat, LogLevel, ServerSettings};

pub(super) fn for_daemon(settings: &ServerSettings) {
    let level = match settings.log_level {
        LogLevel::Error => Level::ERROR,
        LogLevel::Warn => Level::WARN,
        LogLevel::Info => Level::INFO,
        LogLevel::Debug => Level::DEBUG,
    };
    // Without that last setting, a full or closed standard error would be a panic.
    let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let lines = match settings.log_format {
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
        LogFormat::Text => lines.boxed(),
    };
    let _ = tracing_subscriber::registry().with(lines).with(own(level)).try_init();
}

/// A command reports its own failures, so this is only for what goes wrong behind it.
pub fn for_command() {
    let lines = fmt::layer().with_writer(io::stderr).with_target(false).without_time().log_internal_errors(false);
    let calls = ["corpusd::server::grpc", "corpusd::server::service::record"];
    let own = own(Level::WARN).with_targets(calls.map(|target| (target, LevelFilter::OFF)));
    let _ = tracing_subscriber::registry().with(lines).with(own).try_init();
}

fn own(level: Level) -> Targets {
    Targets::new().with_target("corpusd", level)
}
