//! The one TCP port, which serves gRPC, JSON, the metrics and the console.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{Extensions, StatusCode, Version};
use axum::response::{IntoResponse, Response};
use tokio_rustls::TlsAcceptor;
use tokio_stream::StreamExt;
use tonic::transport::Server;
use tonic::transport::server::{TcpConnectInfo, TcpIncoming, TlsConnectInfo};
use tower::ServiceExt;

use super::causes;
use super::tls::{self, Secured};
use crate::config::ServerSettings;
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::server::service::{Credentials, Lane, Method, Peer, Service};
use crate::server::{console, grpc, json, sites};

/// Finds peers that vanished, whose calls would otherwise keep their places.
const PING_EVERY: Duration = Duration::from_secs(60);
/// With no file descriptor left, accepting fails at once; without a pause it would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(super) struct Network {
    address: SocketAddr,
    tls: Option<tls::Acceptor>,
}

impl Network {
    /// Checks the address and the certificate.
    pub fn prepare(settings: &ServerSettings) -> Result<Self> {
        let listen = &settings.listen;
        let address = listen.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
        let address =
            address.ok_or_else(|| invalid("not an address; write HOST:PORT, as in 127.0.0.1:50051", listen))?;
        Ok(Self { address, tls: safeguards(address, settings)?.map(|acceptor| Arc::new(acceptor.into())) })
    }

    /// Takes the certificate of new settings, if a daemon on this address could have started with them.
    pub fn reload(&self, settings: &ServerSettings) -> Result<()> {
        match (&self.tls, safeguards(self.address, settings)?) {
            (Some(current), Some(renewed)) => *current.write() = renewed,
            (None, None) => {}
            _ => return Err(invalid("turning TLS on or off needs a restart", "server.tls_certificate")),
        }
        Ok(())
    }

    /// Binds the port. Returns its URL, and the future that serves it until the service stops.
    pub fn listen(self, service: &Arc<Service>) -> Result<(String, impl Future<Output = Result<()>>)> {
        let taken =
            |cause| invalid(format!("cannot listen: {cause}; choose another address with --listen"), self.address);
        let incoming = TcpIncoming::bind(self.address).map_err(taken)?.with_nodelay(Some(true));
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", incoming.local_addr().map_err(taken)?);
        let incoming = incoming.then(|accepted| async {
            if let Err(cause) = &accepted {
                tracing::warn!(%cause, "a connection could not be accepted");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
            accepted
        });

        let grpc = grpc::public_router(service)?;
        let pages = json::router(service)?
            .route("/metrics", axum::routing::get(metrics).with_state(Arc::clone(service)))
            .fallback_service(console::router(Arc::clone(service)));
        let corpus = Arc::clone(&service.corpus);
        let routes = tower::service_fn(move |mut request: Request<tonic::body::Body>| {
            // Who holds the other end says nothing of who sent a request that a proxy passes on.
            if let Some(peer) =
                peer(request.extensions()).filter(|_| !sites::may_be_relayed(&request, &corpus.config().server))
            {
                request.extensions_mut().insert(peer);
            }
            if is_grpc(&request) { &grpc } else { &pages }.clone().oneshot(request)
        });
        let serving = async move {
            let server = Server::builder().accept_http1(true).http2_keepalive_interval(Some(PING_EVERY));
            let stopping = service.stopping();
            let served = match self.tls {
                Some(tls) => server.serve_with_incoming_shutdown(routes, Secured::new(incoming, tls), stopping).await,
                None => server.serve_with_incoming_shutdown(routes, incoming, stopping).await,
            };
            served.map_err(|cause| Error::new(Reason::Internal, format!("the port failed: {}", causes(&cause))))
        };
        Ok((url, serving))
    }
}

/// The certificate that the settings name, if they are safe for this address.
fn safeguards(address: SocketAddr, settings: &ServerSettings) -> Result<Option<TlsAcceptor>> {
    let exposed = !address.ip().to_canonical().is_loopback();
    if exposed && !settings.has_tokens() {
        let message = "an address beyond loopback needs tokens; make one with `corpusd token NAME --scope SCOPE`, \
                       or set server.admin_tokens";
        return Err(invalid(message, address));
    }
    let files = settings.tls_certificate.as_deref().zip(settings.tls_key.as_deref());
    if exposed && files.is_none() {
        tracing::warn!("tokens and documents cross the network unencrypted; set server.tls_certificate");
    }
    files.map(|(certificate, key)| tls::acceptor(certificate, key)).transpose()
}

fn peer(extensions: &Extensions) -> Option<Peer> {
    let secured = || extensions.get::<TlsConnectInfo<TcpConnectInfo>>().map(TlsConnectInfo::get_ref);
    let ends = extensions.get::<TcpConnectInfo>().or_else(secured)?;
    Some(Peer { theirs: ends.remote_addr()?, ours: ends.local_addr()? })
}

/// Both tests matter: a web page can make a browser send any bytes to loopback, but only over HTTP/1.
fn is_grpc<B>(request: &Request<B>) -> bool {
    let content_type = request.headers().get(CONTENT_TYPE);
    request.version() == Version::HTTP_2 && content_type.is_some_and(|t| t.as_bytes().starts_with(b"application/grpc"))
}

async fn metrics(State(service): State<Arc<Service>>, request: Request) -> Response {
    let caller = match service.callers.identify(Credentials::of(&request)) {
        Ok(caller) => caller,
        Err(refusal) => {
            return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], refusal.message).into_response();
        }
    };
    let page = match service.admit(&caller, Method::GetStatus, Lane::Monitor) {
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
