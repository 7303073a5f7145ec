//! The one TCP port, which serves gRPC, the metrics and the console.

use std::fs;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, Version};
use axum::response::{IntoResponse, Response};
use tokio_stream::StreamExt;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tower::ServiceExt;

use super::causes;
use crate::config::ServerSettings;
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::service::{Scope, Service, bearer};
use crate::{console, grpc};

const HANDSHAKE: Duration = Duration::from_secs(10);
/// Finds peers that vanished, whose calls would otherwise keep their places.
const PING_EVERY: Duration = Duration::from_secs(60);
/// With no file descriptor left, accepting fails at once; without a pause it would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Network {
    address: SocketAddr,
    scheme: &'static str,
    server: Server,
}

impl Network {
    /// Checks the address and the certificate.
    pub fn prepare(settings: &ServerSettings) -> Result<Self> {
        let listen = &settings.listen;
        let address = listen.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
        let address =
            address.ok_or_else(|| invalid("not an address; write HOST:PORT, as in 127.0.0.1:50051", listen))?;
        let exposed = !address.ip().to_canonical().is_loopback();
        if exposed && !settings.has_tokens() {
            let message = "an address beyond loopback needs tokens; set server.admin_tokens or server.check_tokens";
            return Err(invalid(message, listen));
        }
        let server = Server::builder().accept_http1(true).http2_keepalive_interval(Some(PING_EVERY));
        let (Some(certificate), Some(key)) = (&settings.tls_certificate, &settings.tls_key) else {
            if exposed {
                tracing::warn!("tokens and documents cross the network unencrypted; set server.tls_certificate");
            }
            return Ok(Self { address, scheme: "http", server });
        };
        let read = |path: &Path| fs::read(path).map_err(|cause| invalid(cause.to_string(), path.display()));
        let tls =
            ServerTlsConfig::new().identity(Identity::from_pem(read(certificate)?, read(key)?)).timeout(HANDSHAKE);
        let server = server.tls_config(tls).map_err(|cause| {
            let message = format!("TLS needs a PEM certificate chain and its PEM key ({})", causes(&cause));
            invalid(message, certificate.display())
        })?;
        Ok(Self { address, scheme: "https", server })
    }

    /// Binds the port. Returns its URL, and the future that serves it until the service stops.
    pub async fn listen(self, service: &Arc<Service>) -> Result<(String, impl Future<Output = Result<()>>)> {
        let taken =
            |cause| invalid(format!("cannot listen: {cause}; choose another address with --listen"), self.address);
        let incoming = TcpIncoming::bind(self.address).map_err(taken)?.with_nodelay(Some(true));
        let url = format!("{}://{}", self.scheme, incoming.local_addr().map_err(taken)?);
        let incoming = incoming.then(|accepted| async {
            if let Err(cause) = &accepted {
                tracing::warn!(%cause, "a connection could not be accepted");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
            accepted
        });

        let health = grpc::health::Reporter::start(Arc::clone(service)).await;
        let grpc = grpc::public_router(service, &health)?;
        let pages = axum::Router::new()
            .route("/metrics", axum::routing::get(metrics).with_state(Arc::clone(service)))
            .fallback_service(console::router(Arc::clone(service)));
        let routes = tower::service_fn(move |request: Request<tonic::body::Body>| {
            if is_grpc(&request) { &grpc } else { &pages }.clone().oneshot(request)
        });
        let serving = async move {
            let served = self.server.serve_with_incoming_shutdown(routes, incoming, service.stopping()).await;
            served.map_err(|cause| Error::new(Reason::Internal, format!("the port failed: {}", causes(&cause))))
        };
        Ok((url, serving))
    }
}

/// Both tests matter: a web page can make a browser send any bytes to loopback, but only over HTTP/1.
fn is_grpc<B>(request: &Request<B>) -> bool {
    let content_type = request.headers().get(CONTENT_TYPE);
    request.version() == Version::HTTP_2 && content_type.is_some_and(|t| t.as_bytes().starts_with(b"application/grpc"))
}

async fn metrics(State(service): State<Arc<Service>>, headers: HeaderMap) -> Response {
    let token = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()).and_then(bearer);
    if let Err(refusal) = service.authorize(token, Scope::Check) {
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], refusal.message).into_response();
    }
    let page = match service.admit_monitor() {
        Ok(permit) => permit.run_now(Task::default(), move |_| service.render_metrics()).await,
        Err(refusal) => Err(refusal),
    };
    match page {
        Ok(page) => {
            ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page).into_response()
        }
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, error.message).into_response(),
    }
}

fn invalid(message: impl Into<String>, subject: impl std::fmt::Display) -> Error {
    Error::new(Reason::InvalidConfig, message).about(subject)
}
