//! Puts TLS on accepted connections. tonic's own offers only HTTP/2, which some monitors and proxies do not speak.

use std::io;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use parking_lot::RwLock;
use rustls::ServerConfig;
use rustls::crypto::ring;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_stream::Stream;

use crate::error::{Error, Reason, Result};

/// A peer whose handshake takes longer than this is dropped.
const HANDSHAKE: Duration = Duration::from_secs(10);
/// In order of preference: gRPC needs the first.
const PROTOCOLS: [&[u8]; 2] = [b"h2", b"http/1.1"];

/// A reload replaces it for new connections. Open ones keep the certificate that they began with.
pub(super) type Acceptor = Arc<RwLock<TlsAcceptor>>;

pub(super) fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.and_then(|chain| if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) });
    let chain = chain.map_err(|cause| unusable(certificate, "a PEM certificate chain", cause))?;
    let secret = PrivateKeyDer::from_pem_file(key).map_err(|cause| unusable(key, "an unencrypted PEM key", cause))?;
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
    let crypto = Arc::new(ring::default_provider());
    let mut config = ServerConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret))
        .map_err(|cause| {
            let message = format!("TLS needs a certificate that fits the key {} ({cause})", key.display());
            Error::new(Reason::InvalidConfig, message).about(certificate.display())
        })?;
    config.alpn_protocols = PROTOCOLS.map(<[u8]>::to_vec).into();
    Ok(TlsAcceptor::from(Arc::new(config)))
}

/// The parser's own message can quote a line of the file, which may be a key.
fn unusable(path: &Path, wanted: &str, cause: pem::Error) -> Error {
    let message = match cause {
        pem::Error::Io(cause) => format!("{cause}; check the path and its permissions"),
        _ => format!("TLS needs {wanted} here"),
    };
    Error::new(Reason::InvalidConfig, message).about(path.display())
}

/// The connections whose handshakes succeed. Each runs in its own task, so that a slow peer holds up no other.
pub(super) struct Secured<S> {
    incoming: Pin<Box<S>>,
    acceptor: Acceptor,
    handshakes: JoinSet<Option<TlsStream<TcpStream>>>,
}

impl<S> Secured<S> {
    pub fn new(incoming: S, acceptor: Acceptor) -> Self {
        Self { incoming: Box::pin(incoming), acceptor, handshakes: JoinSet::new() }
    }
}

impl<S: Stream<Item = io::Result<TcpStream>>> Stream for Secured<S> {
    type Item = io::Result<TlsStream<TcpStream>>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            match self.handshakes.poll_join_next(context) {
                Poll::Ready(Some(Ok(Some(secured)))) => return Poll::Ready(Some(Ok(secured))),
                Poll::Ready(Some(_failed)) => continue,
                Poll::Ready(None) | Poll::Pending => {}
            }
            let Some(connection) = ready!(self.incoming.as_mut().poll_next(context)?) else {
                return Poll::Ready(None);
            };
            let handshake = tokio::time::timeout(HANDSHAKE, self.acceptor.read().accept(connection));
            self.handshakes.spawn(async { handshake.await.ok()?.ok() });
        }
    }
}
