//! The gRPC services. A call passes the `gate`; its handler calls the core and fits the answer.

mod admin;
mod call;
mod corpus;
mod fit;
mod gate;
mod health;
mod jobs;
pub mod status;

use std::sync::Arc;

pub use call::Call;
pub use gate::{Gate, MAX_RESPONSE_HEADER, pass};
use tonic::Status;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;

use crate::api;
use crate::api::admin_service_server::AdminServiceServer;
use crate::api::corpus_service_server::CorpusServiceServer;
use crate::api::job_service_server::JobServiceServer;
use crate::error::{Error, Reason, Result};
use crate::server::service::{Door, Service};

/// Implements the three services. The gate hands each call all that it needs.
struct Handlers;

/// The three services, for callers who come through `door`.
pub fn router(service: &Arc<Service>, door: Door) -> axum::Router {
    let largest = match door {
        Door::Network => service.corpus.config().server.max_message_bytes as usize,
        Door::Operator => usize::MAX,
    };
    let gate = Gate { service: Arc::clone(service), door, refuse: |error| Status::from(error).into_http() };
    handlers(largest).route_layer(axum::middleware::from_fn_with_state(gate, pass))
}

/// The three services, for calls that have passed a gate. `largest` limits a request once it is unpacked.
pub fn handlers(largest: usize) -> axum::Router {
    Routes::new(CorpusServiceServer::new(Handlers).accept_compressed(Gzip).max_decoding_message_size(largest))
        .add_service(JobServiceServer::new(Handlers).accept_compressed(Gzip).max_decoding_message_size(largest))
        .add_service(AdminServiceServer::new(Handlers).accept_compressed(Gzip).max_decoding_message_size(largest))
        .into_axum_router()
}

/// The three services for the network, with health and reflection, which need no token.
pub fn public_router(service: &Arc<Service>) -> Result<axum::Router> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(api::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that a client can print the ErrorInfo of a failed call.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let broken = |cause| Error::new(Reason::Internal, format!("reflection did not start: {cause}"));
    Ok(Routes::from(router(service, Door::Network))
        .add_service(health::server(service))
        .add_service(reflection().build_v1().map_err(broken)?.accept_compressed(Gzip))
        .add_service(reflection().build_v1alpha().map_err(broken)?.accept_compressed(Gzip))
        .prepare()
        .into_axum_router())
}
