//! Logs and counts a call when it ends, even if its caller has gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::error::{Class, Reason};
use crate::server::service::{Method, Service};

/// Shared by the gate and the call's work, since a stream goes on after the gate has answered.
pub(super) struct Record {
    pub method: Method,
    service: Arc<Service>,
    start: Instant,
    answered: AtomicBool,
    failure: OnceLock<Reason>,
}

impl Record {
    pub fn begin(service: &Arc<Service>, method: Method) -> Arc<Self> {
        let (answered, failure) = Default::default();
        Arc::new(Self { method, service: Arc::clone(service), start: Instant::now(), answered, failure })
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
        self.service.metrics.record(method, outcome, took);
        let millis = took.as_millis() as u64;
        if failure.is_some_and(|reason| reason.class() == Class::Internal) {
            tracing::error!(method, outcome, millis, "call");
        } else {
            tracing::info!(method, outcome, millis, "call");
        }
    }
}
