//! Counts calls, and renders them and the status for Prometheus.

use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use super::methods::Method;
use crate::api;
use crate::error::{Error, Reason, Result};

/// The outcomes that an operator alerts on. Prometheus sees no increase in a series that begins at 1.
const ALERTS: [Reason; 4] = [Reason::Overloaded, Reason::DiskFull, Reason::Storage, Reason::Internal];

/// Static text only, so that no caller can grow the set of series.
type Labels = Vec<(&'static str, &'static str)>;

#[derive(Clone)]
pub struct Metrics {
    calls: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        // From a millisecond to about a minute.
        let histogram = || Histogram::new(exponential_buckets(0.001, 2.0, 17));
        let calls = Family::<Labels, Counter>::default();
        for method in Method::ALL {
            for outcome in ALERTS.map(Reason::code).into_iter().chain(["OK"]) {
                calls.get_or_create(&vec![("method", method.name()), ("outcome", outcome)]).inc_by(0);
            }
        }
        Self { calls, seconds: Family::new_with_constructor(histogram) }
    }
}

impl Metrics {
    /// `outcome` is "OK" or a reason code.
    pub fn record(&self, method: &'static str, outcome: &'static str, took: Duration) {
        self.calls.get_or_create(&vec![("method", method), ("outcome", outcome)]).inc();
        self.seconds.get_or_create(&vec![("method", method)]).observe(took.as_secs_f64());
    }

    pub(super) fn render(&self, status: &api::GetStatusResponse, active_calls: usize) -> Result<String> {
        let mut registry = Registry::with_prefix("corpusd");
        registry.register("build", "The running version", Info::new(vec![("version", status.version.clone())]));
        registry.register("calls", "Finished calls, by outcome: OK or a reason code", self.calls.clone());
        registry.register("call_seconds", "Time that a call took", self.seconds.clone());

        let index = status.index.clone().unwrap_or_default();
        let rebuild = index.rebuild.as_ref();
        let unavailable_roots = status.roots.iter().filter(|root| root.unavailable).count();
        let failing_schedules = status.schedules.iter().filter(|schedule| schedule.last_error.is_some()).count();
        let gauges: [(&str, &str, i64); 16] = [
            ("active_calls", "Calls that run or wait", active_calls as i64),
            ("documents", "Document paths and uploads held", status.documents.into()),
            ("texts", "Distinct texts held", status.texts.into()),
            ("missing_documents", "Documents whose files are gone", status.missing_documents.into()),
            ("failed_files", "Files that could not be read", status.failed_files.into()),
            ("disk_bytes", "Size of the store and the index", status.disk_bytes as i64),
            ("index_ready", "1 while checks can be answered", index.ready.into()),
            ("index_generation", "The generation that serves", index.generation.into()),
            ("rebuild_running", "1 during a rebuild", rebuild.is_some().into()),
            (
                "rebuild_texts_left",
                "Texts yet to rebuild",
                rebuild.map_or(0, |r| r.total.saturating_sub(r.done)).into(),
            ),
            ("rebuild_failed", "1 if the last rebuild failed", index.rebuild_error.is_some().into()),
            ("queued_jobs", "Jobs that wait", status.queued_jobs.into()),
            ("running_jobs", "Jobs that run", status.running_jobs.into()),
            ("unavailable_roots", "Roots that are gone or empty", unavailable_roots as i64),
            ("failing_schedules", "Schedules whose last run failed", failing_schedules as i64),
            ("warnings", "Warnings in the status", status.warnings.len() as i64),
        ];
        for (name, help, value) in gauges {
            registry.register(name, help, ConstGauge::new(value));
        }
        let mut page = String::new();
        text::encode(&mut page, &registry).map_err(|_| Error::new(Reason::Internal, "the metrics did not encode"))?;
        Ok(page)
    }
}
