//! `corpusd serve`: opens the corpus, listens, and stops gracefully.

mod folder;
pub mod logging;
mod network;
mod socket;
mod tls;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use folder::{Access, access};
use network::Network;
pub use socket::connect;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::service::Routes;
use tonic::transport::Server;

use crate::config::Config;
use crate::corpus::Mode;
use crate::error::{Error, Reason, Result};
use crate::model::cores;
use crate::server::grpc;
use crate::server::service::{Door, Service};

/// How long cancelled work has to notice, once the grace is over.
const WIND_DOWN: Duration = Duration::from_secs(5);

/// `settings` reads the settings again, for a reload.
pub fn serve(data: &Path, config: Config, settings: impl Fn() -> Result<Config> + Send + Sync + 'static) -> Result<()> {
    logging::for_daemon(&config.server);
    // First, so that a wrong address or certificate touches no data.
    let network = Network::prepare(&config.server)?;
    let runtime = runtime()?;
    // Before the store opens, which can take minutes: a reload meanwhile would otherwise end the process.
    let hangups = runtime.block_on(async { catch(SignalKind::hangup()) })?;
    let waiting = || tracing::info!(data = %data.display(), "waiting for a command to finish with the data folder");
    let Access::Opened(corpus) = access(data, &config, Mode::Create, waiting)? else {
        let message = "another daemon serves this folder; stop it first, or name another folder with --data";
        return Err(Error::new(Reason::DataLocked, message).about(data.display()));
    };
    let port = network.clone();
    let reload = Box::new(move || settings().and_then(|new| port.reload(&new.server).map(|()| new.server)));
    let service = Service::for_daemon(Arc::clone(&corpus), reload).inspect_err(|_| corpus.close())?;
    runtime.spawn(reload_at(hangups, Arc::clone(&service)));
    let outcome = runtime.block_on(listen(&service, network));
    runtime.shutdown_timeout(WIND_DOWN);
    service.close();
    tracing::info!("stopped");
    outcome
}

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    // The workers only move bytes; the work itself runs on blocking threads.
    let workers = cores().min(4);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build();
    runtime.map_err(|cause| Error::new(Reason::Internal, format!("no threads could be started: {cause}")))
}

async fn reload_at(mut hangups: Signal, service: Arc<Service>) {
    while hangups.recv().await.is_some() {
        let service = Arc::clone(&service);
        // The service logs the outcome, and its status shows a failure.
        let _ = tokio::task::spawn_blocking(move || service.reload()).await;
    }
}

fn catch(kind: SignalKind) -> Result<Signal> {
    signal(kind).map_err(|cause| Error::new(Reason::Internal, format!("signals cannot be caught: {cause}")))
}

/// SIGTERM and SIGINT.
pub struct StopSignals(Signal, Signal);

impl StopSignals {
    pub fn catch() -> Result<Self> {
        Ok(Self(catch(SignalKind::terminate())?, catch(SignalKind::interrupt())?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

async fn listen(service: &Arc<Service>, network: Network) -> Result<()> {
    let mut signals = StopSignals::catch()?;
    let data = service.corpus.data_dir();
    let (_socket_file, operators) = socket::bind(data)?;
    let operators = async {
        let routes = Routes::from(grpc::router(service, Door::Operator));
        let incoming = UnixListenerStream::new(operators);
        let served = Server::builder().serve_with_incoming_shutdown(routes, incoming, service.stopping()).await;
        served.map_err(|cause| Error::new(Reason::Internal, format!("the socket failed: {}", causes(&cause))))
    };
    let (url, network) = network.listen(service)?;
    tracing::info!(url, data = %data.display(), version = env!("CARGO_PKG_VERSION"), "listening");
    // A daemon whose output is closed still serves.
    let _ = writeln!(io::stdout(), "Listening on {url}");

    let grace = Duration::from_secs(service.corpus.config().server.stop_grace_seconds.into());
    let out_of_patience = async {
        signals.next().await;
        tracing::info!("stopping; calls under way may finish");
        service.begin_stopping();
        // A second signal cuts the grace short.
        let _ = tokio::time::timeout(grace, signals.next()).await;
        tracing::warn!("cancelling the calls that are still under way");
    };
    tokio::select! {
        served = async { tokio::try_join!(network, operators) } => served.map(|_| ()),
        () = out_of_patience => Ok(()),
    }
}

/// An error with its sources. tonic's own text is only "transport error".
pub fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut texts: Vec<_> = std::iter::successors(Some(error), |e| e.source()).map(ToString::to_string).collect();
    texts.dedup();
    texts.join(": ")
}
