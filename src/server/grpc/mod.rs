//! The gRPC services. A call passes the `gate`; its handler calls the core and fits the answer.

mod admin;
mod call;
mod corpus;
mod fit;
mod gate;
pub mod health;
mod jobs;
mod record;
mod status;

use std::sync::Arc;

pub use gate::MAX_RESPONSE_HEADER;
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
    Routes::new(CorpusServiceServer::new(Handlers).max_decoding_message_size(largest))
        .add_service(JobServiceServer::new(Handlers).max_decoding_message_size(largest))
        .add_service(AdminServiceServer::new(Handlers).max_decoding_message_size(largest))
        .into_axum_router()
        .route_layer(axum::middleware::from_fn_with_state((Arc::clone(service), door), gate::pass))
}

/// The three services for the network, with health and reflection, which need no token.
pub fn public_router(service: &Arc<Service>, health: &health::Reporter) -> Result<axum::Router> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(api::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that a client can print the ErrorInfo of a failed call.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let broken = |cause| Error::new(Reason::Internal, format!("reflection did not start: {cause}"));
    Ok(Routes::from(router(service, Door::Network))
        .add_service(health.server())
        .add_service(reflection().build_v1().map_err(broken)?)
        .add_service(reflection().build_v1alpha().map_err(broken)?)
        .prepare()
        .into_axum_router())
}
