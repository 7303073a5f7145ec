//! The standard health service. It says SERVING only while a check can be answered.

use std::sync::Arc;
use std::time::Duration;

use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use crate::api;
use crate::service::Service;

const LOOK_EVERY: Duration = Duration::from_millis(200);

pub struct Reporter(HealthReporter);

impl Reporter {
    /// Follows the service until it stops.
    pub async fn start(service: Arc<Service>) -> Self {
        let reporter = HealthReporter::new();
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
        });
        this
    }

    pub(super) fn server(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.0.clone()))
    }
}

/// Jobs can be queued, and the operator can act, while there is no index.
async fn report(reporter: &HealthReporter, ready: bool, running: bool) {
    let services = [
        ("", ready),
        (api::corpus_service_server::SERVICE_NAME, ready),
        (api::job_service_server::SERVICE_NAME, running),
        (api::admin_service_server::SERVICE_NAME, running),
    ];
    for (name, serving) in services {
        reporter
            .set_service_status(name, if serving { ServingStatus::Serving } else { ServingStatus::NotServing })
            .await;
    }
}
