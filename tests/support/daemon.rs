//! A running daemon, and stock gRPC clients that a plain `#[test]` can call.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{LazyLock, OnceLock};

use corpusd::api;
use corpusd::api::admin_service_client::AdminServiceClient;
use corpusd::api::corpus_service_client::CorpusServiceClient;
use corpusd::api::job_service_client::JobServiceClient;
use rustix::process::{Pid, Signal, kill_process};
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status, Streaming};

static RUNTIME: LazyLock<tokio::runtime::Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());

pub fn wait<F: Future>(future: F) -> F::Output {
    RUNTIME.block_on(future)
}

/// The answer of a call that must succeed: `call(daemon.corpus().get_status(request))`.
#[track_caller]
pub fn call<T>(future: impl Future<Output = Result<Response<T>, Status>>) -> T {
    wait(future).unwrap().into_inner()
}

/// Every message of a streaming call.
pub fn drain<T>(future: impl Future<Output = Result<Response<Streaming<T>>, Status>>) -> Result<Vec<T>, Status> {
    wait(async {
        let mut stream = future.await?.into_inner();
        let mut messages = Vec::new();
        while let Some(message) = stream.message().await? {
            messages.push(message);
        }
        Ok(messages)
    })
}

/// The reason code of a failed call, such as "NOT_FOUND".
pub fn reason(status: &Status) -> String {
    tonic_types::StatusExt::get_details_error_info(status).map(|info| info.reason).unwrap_or_default()
}

/// Killed when dropped.
pub struct Daemon {
    /// Such as "http://127.0.0.1:40123".
    pub url: String,
    /// Such as "127.0.0.1:40123".
    pub address: String,
    child: Child,
    log: tempfile::NamedTempFile,
    channel: OnceLock<Channel>,
}

impl Daemon {
    /// Returns once the daemon listens.
    #[track_caller]
    pub fn start(mut command: Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().unwrap_or_default().to_owned();
        let address = url.split_once("://").unwrap_or_default().1.to_owned();
        let daemon = Self { url, address, child, log, channel: OnceLock::new() };
        assert!(!daemon.address.is_empty(), "the daemon did not start");
        daemon
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap_or_default()).into_owned()
    }

    pub fn channel(&self) -> Channel {
        let connect = || {
            let _runtime = RUNTIME.enter();
            Endpoint::from_shared(self.url.clone()).unwrap().connect_lazy()
        };
        self.channel.get_or_init(connect).clone()
    }

    pub fn corpus(&self) -> CorpusServiceClient<Channel> {
        CorpusServiceClient::new(self.channel())
    }

    pub fn jobs(&self) -> JobServiceClient<Channel> {
        JobServiceClient::new(self.channel())
    }

    pub fn admin(&self) -> AdminServiceClient<Channel> {
        AdminServiceClient::new(self.channel())
    }

    #[track_caller]
    pub fn status(&self) -> api::GetStatusResponse {
        call(self.corpus().get_status(api::GetStatusRequest {}))
    }

    /// Stores a text under a key.
    #[track_caller]
    pub fn add(&self, key: &str, text: &str) -> api::Document {
        let content = Some(api::add_document_request::Content::Text(text.to_owned()));
        let request = api::AddDocumentRequest { content, key: key.to_owned(), ..Default::default() };
        call(self.corpus().add_document(request)).document.unwrap()
    }

    #[track_caller]
    pub fn check(&self, text: &str) -> api::Report {
        let content = Some(api::check_submission_request::Content::Text(text.to_owned()));
        let request = api::CheckSubmissionRequest { content, ..Default::default() };
        call(self.corpus().check_submission(request)).report.unwrap()
    }

    /// Sends SIGTERM, and returns at once.
    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    /// Waits until it ends by itself.
    #[track_caller]
    pub fn ended(&mut self) -> ExitStatus {
        super::poll("the daemon to end", || self.child.try_wait().unwrap())
    }

    /// Stops it gracefully, and returns its log.
    #[track_caller]
    pub fn stop(mut self) -> String {
        self.terminate();
        assert!(self.ended().success(), "the daemon did not stop cleanly");
        self.log()
    }

    /// `kill -9`.
    pub fn kill(self) {}
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("the daemon's log:\n{}", self.log());
        }
    }
}
