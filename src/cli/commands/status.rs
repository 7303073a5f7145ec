//! `corpusd status`.

use indicatif::HumanBytes;

use crate::api;
use crate::check::report::wording::moment;
use crate::cli::Outcome;
use crate::cli::connection::Connection;
use crate::cli::options::Place;
use crate::cli::print::Printer;
use crate::corpus::Mode;
use crate::model::numerals::count;

/// Shows the state of the corpus, its index and its daemon.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  corpusd status --data /var/lib/corpusd")]
pub struct Status {
    /// Prints it as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

impl Status {
    pub fn run(self) -> Outcome {
        let connection = Connection::open(&self.place, Mode::Existing)?;
        let status = connection.status()?;
        let mut out = Printer::new();
        if self.json {
            out.json(&status)?;
        } else {
            for (label, value) in rows(&status, connection.has_daemon()) {
                out.line(format_args!("{label:<11}{value}"))?;
            }
        }
        Ok(out.finish()?)
    }
}

fn rows(status: &api::GetStatusResponse, daemon: bool) -> Vec<(&'static str, String)> {
    let (texts, disk) = (count(status.texts, "distinct text"), HumanBytes(status.disk_bytes));
    let mut rows = vec![("Documents", format!("{} ({texts}, {disk} on disk)", status.documents))];
    let troubles = [
        ("Missing", status.missing_documents, "document", "they still match, until `corpusd prune`"),
        ("Failed", status.failed_files, "file", "see `corpusd failed`"),
        ("Outdated", status.outdated_documents, "document", "run `corpusd reextract`"),
    ];
    for (label, number, noun, advice) in troubles.into_iter().filter(|trouble| trouble.1 > 0) {
        rows.push((label, format!("{}; {advice}", count(number, noun))));
    }

    let index = status.index.clone().unwrap_or_default();
    let serving = format!("ready: generation {}, schema {}", index.generation, index.schema_version);
    rows.push(("Index", if index.ready { serving } else { "not ready, so checks cannot be answered".to_owned() }));
    rows.extend(index.rebuild.map(|r| ("Rebuild", format!("{} of {} texts: {}", r.done, r.total, r.reason))));
    rows.extend(index.rebuild_error.map(|failure| ("Rebuild", format!("failed: {}", failure.message))));
    rows.extend(index.rollback_expire_time.map(|time| ("Rollback", format!("possible until {}", moment(&time)))));

    rows.extend(status.libraries.iter().map(|library| ("Library", super::library::describe(library))));
    for root in &status.roots {
        let watched = if root.watched { ", watched" } else { "" };
        let gone = if root.unavailable { ", UNAVAILABLE" } else { "" };
        rows.push(("Root", format!("{}: {}{watched}{gone}", root.path, count(root.documents, "document"))));
    }
    for schedule in &status.schedules {
        let api::ScheduleStatus { task, cron, time_zone, .. } = schedule;
        let next = schedule.next_run_time.map(|time| format!("; next at {}", moment(&time))).unwrap_or_default();
        let failed = schedule.last_error.as_ref().map(|failure| format!("; the last run failed: {}", failure.message));
        rows.push(("Schedule", format!("{task} at \"{cron}\" {time_zone}{next}{}", failed.unwrap_or_default())));
    }
    for node in &status.nodes {
        let state = if !node.alive {
            "SILENT"
        } else if node.ready {
            "ready"
        } else {
            "NOT READY"
        };
        rows.push((
            "Node",
            format!("{}: {state}, version {}, {} behind", node.name, node.version, count(node.lag, "text")),
        ));
    }
    let jobs = format!("running; jobs: {} queued, {} running", status.queued_jobs, status.running_jobs);
    rows.push(("Daemon", if daemon { jobs } else { "not running".to_owned() }));
    let api::GetStatusResponse { version, store_version, extractor_version, .. } = status;
    rows.push(("Version", format!("{version} (store {store_version}, extractors {extractor_version})")));
    rows.extend(status.warnings.iter().map(|warning| ("Warning", warning.clone())));
    rows
}
