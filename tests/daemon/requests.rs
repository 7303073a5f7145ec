//! Short ways to build the requests that these tests send.

use std::io::{Read, Write};
use std::net::TcpStream;

use corpusd::api;
use corpusd::api::check_submission_request::Content;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{Daemon, call, reason, wait};

pub fn text(text: &str) -> api::CheckSubmissionRequest {
    api::CheckSubmissionRequest { content: Some(Content::Text(text.to_owned())), ..Default::default() }
}

pub fn file(name: &str, content: &[u8]) -> api::CheckSubmissionRequest {
    let file = api::File { name: name.to_owned(), content: content.to_owned(), ..Default::default() };
    api::CheckSubmissionRequest { content: Some(Content::File(file)), ..Default::default() }
}

pub fn with_header<T>(message: T, name: &'static str, value: &str) -> tonic::Request<T> {
    let mut request = tonic::Request::new(message);
    request.metadata_mut().insert(name, value.parse().unwrap());
    request
}

/// Asserts that a call fails in this way, and returns its message.
#[track_caller]
pub fn refused<T>(future: impl Future<Output = Result<Response<T>, Status>>, code: Code, why: &str) -> String {
    let status = wait(future).err().expect("the call should fail");
    assert_eq!((status.code(), reason(&status).as_str()), (code, why), "{}", status.message());
    assert_eq!(status.metadata().get("corpusd-reason").unwrap(), why);
    status.message().to_owned()
}

pub fn serving(daemon: &Daemon) -> bool {
    let answer = call(HealthClient::new(daemon.channel()).check(HealthCheckRequest::default()));
    answer.status() == ServingStatus::Serving
}

/// The whole answer to an HTTP/1 request.
pub fn http(daemon: &Daemon, line: &str, headers: &str, body: &[u8]) -> String {
    let mut stream = TcpStream::connect(&daemon.address).unwrap();
    let (host, length) = (&daemon.address, body.len());
    let head =
        format!("{line} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n");
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).unwrap();
    String::from_utf8_lossy(&answer).into_owned()
}

pub fn has_metric(daemon: &Daemon, line: &str) -> bool {
    http(daemon, "GET /metrics", "", b"").lines().any(|found| found == line)
}

/// A call that stays under way until it is finished.
pub struct OpenUpload {
    pieces: mpsc::Sender<api::UploadFileRequest>,
    caller: std::thread::JoinHandle<Result<Response<api::UploadFileResponse>, Status>>,
}

impl OpenUpload {
    pub fn begin(daemon: &Daemon) -> Self {
        let (pieces, stream) = mpsc::channel(1);
        pieces.try_send(api::UploadFileRequest { chunk: b"The first piece.".to_vec() }).unwrap();
        let mut client = daemon.corpus();
        Self { pieces, caller: std::thread::spawn(move || wait(client.upload_file(ReceiverStream::new(stream)))) }
    }

    pub fn finish(self) -> Result<String, Status> {
        drop(self.pieces);
        self.caller.join().unwrap().map(|response| response.into_inner().upload_id)
    }
}
