//! JSON over HTTP, in the unary form of the Connect protocol. Every method's route comes from the API's descriptors:
//! a call passes the same gate as over gRPC, and is translated for the same handler.

mod form;
mod openapi;
mod operations;
mod relay;
mod shape;
mod wire;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{any, get, post};
use serde_json::json;

use self::relay::Relay;
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::server::grpc::{self, Gate, status};
use crate::server::service::{Door, Service};
use crate::server::sites;

/// Answers hold customers' text, which no cache may keep and no other site may embed.
const HEADERS: [(&str, &str); 3] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub fn router(service: &Arc<Service>) -> Result<Router> {
    let api = &*api::DEFINITION;
    let handlers = grpc::handlers(usize::MAX);
    let gate = Gate { service: Arc::clone(service), door: Door::Network, refuse: wire::failure };
    let mut routes = Router::new();
    for method in shape::methods(api) {
        let path = shape::path(&method);
        let relay = Relay { method, handlers: handlers.clone() };
        let route = post(relay::call).route_layer(from_fn_with_state(gate.clone(), grpc::pass));
        routes = routes.route(&path, route.with_state(relay));
    }
    let description = axum::body::Bytes::from(openapi::describe(api).to_string());
    Ok(routes
        .route("/operations/{id}", get(operations::poll).delete(operations::cancel).with_state(Arc::clone(service)))
        .route(
            "/corpusd.v1.{service}/{method}",
            any(async || (StatusCode::NOT_FOUND, wire::failure(status::no_such_method()))),
        )
        .route_layer(from_fn_with_state(Arc::clone(service), keep_other_sites_out))
        .route("/healthz", get(health).with_state(Arc::clone(service)))
        .route("/openapi.json", get(async move || ([(CONTENT_TYPE, wire::JSON)], description))))
}

async fn keep_other_sites_out(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let refusal = if !sites::is_same_origin(&request, &service.corpus.config().server) {
        Some("a page on another site cannot call corpusd; call it from that site's server")
    } else {
        // A site that points its own name at this machine gains nothing where it needs a token as well.
        let trusted = service.callers.have_tokens() || sites::is_own_host(&request, &service.corpus.config().server);
        (!trusted).then_some(sites::UNKNOWN_HOST)
    };
    let mut response = match refusal {
        Some(message) => wire::failure(Error::new(Reason::PermissionDenied, message)),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn health(State(service): State<Arc<Service>>) -> (StatusCode, Response) {
    if service.corpus.ready() && !service.is_stopping() {
        (StatusCode::OK, wire::answer(&json!({"status": "SERVING"})))
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, wire::answer(&json!({"status": "NOT_SERVING"})))
    }
}
