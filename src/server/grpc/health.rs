//! The standard health service. It says SERVING only while a check can be answered.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{self, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::call::{Reply, Stream};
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

pub(super) struct Health(Arc<Service>);

pub(super) fn server(service: &Arc<Service>) -> HealthServer<Health> {
    HealthServer::new(Health(Arc::clone(service))).accept_compressed(Gzip)
}

fn status_of(service: &Service, name: &str) -> ServingStatus {
    match SERVICES.iter().find(|(known, _)| *known == name) {
        None => ServingStatus::ServiceUnknown,
        Some((_, needs_index)) if service.is_stopping() || (*needs_index && !service.corpus.ready()) => {
            ServingStatus::NotServing
        }
        Some(_) => ServingStatus::Serving,
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    async fn check(&self, request: Request<HealthCheckRequest>) -> Reply<HealthCheckResponse> {
        match status_of(&self.0, &request.get_ref().service) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("corpusd has no such service")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    type WatchStream = Stream<HealthCheckResponse>;

    /// The stream stays open for an unknown name too, as the protocol asks. It ends when the daemon stops, or it would
    /// use up the grace.
    async fn watch(&self, request: Request<HealthCheckRequest>) -> Reply<Self::WatchStream> {
        let (service, name) = (Arc::clone(&self.0), request.into_inner().service);
        let (sender, receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            let mut sent = None;
            while !sender.is_closed() {
                let (last, status) = (service.is_stopping(), status_of(&service, &name));
                if sent.replace(status) != Some(status) {
                    let _ = sender.send(Ok(HealthCheckResponse { status: status.into() })).await;
                }
                if last {
                    break;
                }
                let _ = tokio::time::timeout(LOOK_EVERY, service.stopping()).await;
            }
        });
        Ok(Response::new(ReceiverStream::new(receiver)))
    }
}
