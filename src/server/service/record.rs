//! Logs and counts a call when it ends, even if its caller has gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::methods::Method;
use super::metrics::Metrics;
use crate::error::{Class, Reason};

/// Shared by the gate and the call's work, since a stream goes on after the gate has answered.
pub struct Record {
    pub method: Method,
    /// Unset for a call whose token was refused.
    pub caller: OnceLock<String>,
    metrics: Metrics,
    start: Instant,
    answered: AtomicBool,
    failure: OnceLock<Reason>,
}

impl Record {
    pub fn begin(metrics: &Metrics, method: Method) -> Arc<Self> {
        let (caller, answered, failure) = Default::default();
        Arc::new(Self { method, caller, metrics: metrics.clone(), start: Instant::now(), answered, failure })
    }

    /// The answer has begun. A call that never gets this far was left by its caller.
    pub fn answered(&self, failure: Option<Reason>) {
        self.answered.store(true, Ordering::Relaxed);
        if let Some(reason) = failure {
            self.fail(reason);
        }
    }

    /// The first failure counts.
    pub fn fail(&self, reason: Reason) {
        self.failure.get_or_init(|| reason);
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let failure = self.failure.take().or((!*self.answered.get_mut()).then_some(Reason::Cancelled));
        let (method, outcome, took) = (self.method.name(), failure.map_or("OK", Reason::code), self.start.elapsed());
        self.metrics.record(method, outcome, took);
        let millis = took.as_millis() as u64;
        let caller = self.caller.get().map(String::as_str);
        if failure.is_some_and(|reason| reason.class() == Class::Internal) {
            tracing::error!(method, caller, outcome, millis, "call");
        } else {
            tracing::info!(method, caller, outcome, millis, "call");
        }
    }
}
