//! The standard health service. It says SERVING only while a check can be answered.

use std::sync::Arc;
use std::time::Duration;

use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use crate::api;
use crate::server::service::Service;

const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Each name, and whether it needs the index. Jobs can be queued, and the operator can act, without one.
const SERVICES: [(&str, bool); 4] = [
    ("", true),
    (api::corpus_service_server::SERVICE_NAME, true),
    (api::job_service_server::SERVICE_NAME, false),
    (api::admin_service_server::SERVICE_NAME, false),
];

pub struct Reporter(HealthReporter);

impl Reporter {
    /// Follows the service until it stops.
    pub async fn start(service: Arc<Service>) -> Self {
        let mut reporter = HealthReporter::new();
        let mut ready = service.corpus.ready();
        report(&reporter, ready, true).await;
        let this = Self(reporter.clone());
        tokio::spawn(async move {
            while tokio::time::timeout(LOOK_EVERY, service.stopping()).await.is_err() {
                if service.corpus.ready() != ready {
                    ready = !ready;
                    report(&reporter, ready, true).await;
                }
            }
            report(&reporter, false, false).await;
            // This ends the streams of those who watch, which would otherwise use up the grace.
            for (name, _) in SERVICES {
                reporter.clear_service_status(name).await;
            }
        });
        this
    }

    pub(super) fn server(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.0.clone()))
    }
}

async fn report(reporter: &HealthReporter, ready: bool, running: bool) {
    for (name, needs_index) in SERVICES {
        let serving = running && (ready || !needs_index);
        reporter
            .set_service_status(name, if serving { ServingStatus::Serving } else { ServingStatus::NotServing })
            .await;
    }
}
