//! Reaches a corpus through the generated clients: in this process, through a daemon's socket, or remotely.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::http::header::AUTHORIZATION;
use axum::http::{self, HeaderValue};
use hyper_util::rt::TokioIo;
use tokio::runtime::Runtime;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Response, Status, Streaming};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::options::Place;
use super::{Outcome, print};
use crate::api::admin_service_client::AdminServiceClient;
use crate::api::corpus_service_client::CorpusServiceClient;
use crate::config::Config;
use crate::corpus::Mode;
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::server::daemon::{self, Access};
use crate::server::grpc;
use crate::server::service::{Door, Service};
use crate::{api, outbound};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A larger file goes to a remote daemon in pieces of this size.
const PIECE_BYTES: usize = 1 << 20;
/// The pauses before a busy daemon is asked again. A refused call has done nothing.
const BACK_OFF_MILLIS: [u64; 6] = [100, 300, 1000, 2000, 4000, 8000];

type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

pub struct Connection {
    pub config: Config,
    pub runtime: Runtime,
    transport: Transport,
    peer: Peer,
}

enum Peer {
    ThisProcess(Arc<Service>),
    Socket,
    Remote,
}

impl Connection {
    pub fn open(place: &Place, mode: Mode) -> Result<Self> {
        let connection = match place.remote() {
            Some(url) => Self::remote(&url, place)?,
            None => place.folder.resolve().and_then(|(data, config)| Self::local(&data, config, mode))?,
        };
        if connection.has_daemon() && !place.folder.settings.set.is_empty() {
            print::notice("warning: a daemon does this work, under its own settings and not those of --set");
        }
        Ok(connection)
    }

    fn remote(url: &str, place: &Place) -> Result<Self> {
        let config = place.folder.settings.load(None)?;
        let runtime = daemon::runtime()?;
        let channel = runtime.block_on(dial(url, place.ca_certificate.as_deref()))?;
        Ok(Self { config, runtime, transport: transport(channel, authorization()?), peer: Peer::Remote })
    }

    pub fn local(data: &Path, config: Config, mode: Mode) -> Result<Self> {
        daemon::logging::for_command();
        let runtime = daemon::runtime()?;
        let waiting = || print::notice(format_args!("waiting for another corpusd to finish with {}", data.display()));
        let (transport, peer) = match daemon::access(data, &config, mode, waiting)? {
            Access::Served(stream) => (transport(runtime.block_on(over_socket(stream))?, None), Peer::Socket),
            Access::Opened(corpus) => {
                let service = Service::for_command(corpus);
                (transport(Routes::from(grpc::router(&service, Door::Operator)), None), Peer::ThisProcess(service))
            }
        };
        Ok(Self { config, runtime, transport, peer })
    }

    /// The daemon that serves a folder, if one does.
    pub fn to_daemon(data: &Path, config: Config) -> Result<Option<Self>> {
        let Some(stream) = daemon::connect(data)? else { return Ok(None) };
        let runtime = daemon::runtime()?;
        let transport = transport(runtime.block_on(over_socket(stream))?, None);
        Ok(Some(Self { config, runtime, transport, peer: Peer::Socket }))
    }

    pub fn has_daemon(&self) -> bool {
        !matches!(self.peer, Peer::ThisProcess(_))
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.peer, Peer::Remote)
    }

    /// With no daemon to finish it later, a lost index is rebuilt now.
    pub fn with_index(self) -> Result<Self> {
        if let Peer::ThisProcess(service) = &self.peer
            && !service.corpus.ready()
        {
            print::notice("rebuilding the index from the store first");
            service.corpus.wait_for_rebuild(&Task::default())?;
        }
        Ok(self)
    }

    pub fn corpus(&self) -> CorpusServiceClient<Transport> {
        CorpusServiceClient::new(self.transport.clone()).max_decoding_message_size(usize::MAX)
    }

    pub fn admin(&self) -> AdminServiceClient<Transport> {
        AdminServiceClient::new(self.transport.clone()).max_decoding_message_size(usize::MAX)
    }

    pub fn call<T>(&self, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T> {
        Ok(self.runtime.block_on(call)?.into_inner())
    }

    /// Makes a call again while a remote daemon is too busy for it.
    pub fn patiently<Q: Clone, T>(&self, request: Q, call: impl Fn(Q) -> Result<T>) -> Result<T> {
        for millis in BACK_OFF_MILLIS.into_iter().filter(|_| self.is_remote()) {
            match call(request.clone()) {
                Err(error) if error.reason == Reason::Overloaded => std::thread::sleep(Duration::from_millis(millis)),
                outcome => return outcome,
            }
        }
        call(request)
    }

    pub fn follow<T>(
        &self,
        call: impl Future<Output = Result<Response<Streaming<T>>, Status>>,
        mut each: impl FnMut(T) -> Outcome,
    ) -> Outcome {
        let mut messages = self.call(call)?;
        while let Some(message) = self.runtime.block_on(messages.message()).map_err(Error::from)? {
            each(message)?;
        }
        Ok(())
    }

    pub fn status(&self) -> Result<api::GetStatusResponse> {
        self.call(self.corpus().get_status(api::GetStatusRequest {}))
    }

    /// The file in a form that a request can carry, whatever its size.
    pub fn sendable(&self, file: api::File) -> Result<api::File> {
        if file.content.len() <= PIECE_BYTES { Ok(file) } else { self.uploaded(file) }
    }

    /// Sends a file ahead if the daemon is remote. Local calls have no size limit.
    pub fn uploaded(&self, file: api::File) -> Result<api::File> {
        if !self.is_remote() {
            return Ok(file);
        }
        let upload = self.patiently(&file.content, |content| {
            let pieces = content.chunks(PIECE_BYTES).map(|chunk| api::UploadFileRequest { chunk: chunk.to_vec() });
            self.call(self.corpus().upload_file(tokio_stream::iter(pieces.collect::<Vec<_>>())))
        });
        let upload_id = upload.map_err(|error| error.about(&file.name))?.upload_id;
        Ok(api::File { name: file.name, content: Vec::new(), upload_id })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Peer::ThisProcess(service) = &self.peer {
            service.begin_stopping();
            service.close();
        }
    }
}

/// Every request carries the token, and asks for uncut answers.
fn transport<S>(inner: S, authorization: Option<HeaderValue>) -> Transport
where
    S: tower::Service<http::Request<Body>, Response = http::Response<Body>> + Clone + Send + Sync + 'static,
    S::Error: std::error::Error + Send + Sync + 'static,
    S::Future: Send + 'static,
{
    let with_headers = move |mut request: http::Request<Body>| {
        request.headers_mut().insert(grpc::MAX_RESPONSE_HEADER, u32::MAX.into());
        request.headers_mut().extend(authorization.clone().map(|value| (AUTHORIZATION, value)));
        request
    };
    let as_status = |cause: S::Error| Status::unavailable(daemon::causes(&cause));
    BoxCloneSyncService::new(inner.map_request(with_headers).map_err(as_status))
}

/// The token is no flag, because other users can read a command's arguments.
fn authorization() -> Result<Option<HeaderValue>> {
    let Some(token) = std::env::var_os("CORPUSD_TOKEN").filter(|token| !token.is_empty()) else { return Ok(None) };
    let value = HeaderValue::from_bytes(&[b"Bearer ", token.as_encoded_bytes().trim_ascii()].concat());
    value.map(Some).map_err(|_| Error::invalid("CORPUSD_TOKEN holds characters that no token has"))
}

async fn dial(url: &str, authority: Option<&Path>) -> Result<Channel> {
    let whole = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
    let endpoint = Endpoint::from_shared(whole).ok().filter(|e| matches!(e.uri().scheme_str(), Some("http" | "https")));
    let endpoint =
        endpoint.ok_or_else(|| Error::invalid("write the daemon's address as https://HOST:PORT").about(url))?;
    let mut endpoint = endpoint.connect_timeout(CONNECT_TIMEOUT);
    let unreachable = |cause: tonic::transport::Error| {
        let advice = "check the address, that the daemon runs, and --ca-certificate for a private certificate";
        Error::new(Reason::DaemonUnavailable, format!("{}; {advice}", daemon::causes(&cause))).about(url)
    };
    if endpoint.uri().scheme_str() == Some("https") {
        let mut trusted = rustls::RootCertStore::empty();
        trusted.add_parsable_certificates(outbound::trusted_roots());
        let mut tls = ClientTlsConfig::new().trust_anchors(trusted.roots).timeout(CONNECT_TIMEOUT);
        if let Some(path) = authority {
            let pem = std::fs::read(path).map_err(|cause| Error::invalid(cause.to_string()).about(path.display()))?;
            tls = tls.ca_certificate(Certificate::from_pem(pem));
        }
        endpoint = endpoint.tls_config(tls).map_err(unreachable)?;
    }
    endpoint.connect().await.map_err(unreachable)
}

async fn over_socket(stream: std::os::unix::net::UnixStream) -> Result<Channel> {
    let mut stream = Some(stream);
    let connector = tower::service_fn(move |_| {
        let stream = stream.take().ok_or_else(|| std::io::Error::other("it has stopped"));
        let ready = stream.and_then(|stream| stream.set_nonblocking(true).map(|()| stream));
        std::future::ready(ready.and_then(tokio::net::UnixStream::from_std).map(TokioIo::new))
    });
    Endpoint::from_static("http://localhost").connect_with_connector(connector).await.map_err(|cause| {
        let message = format!("the daemon's socket failed ({}); try again", daemon::causes(&cause));
        Error::new(Reason::DaemonUnavailable, message)
    })
}
