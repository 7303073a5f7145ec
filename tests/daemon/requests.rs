//! Short ways to build the requests that these tests send.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use corpusd::api;
use corpusd::api::check_submission_request::Content;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{Daemon, Output, Scratch, call, reason, wait};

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

/// Writes a self-signed certificate for 127.0.0.1, and its key.
pub fn certify(scratch: &Scratch, certificate: &str, key: &str) {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let arguments = arguments.split_whitespace().chain(["-out", certificate, "-keyout", key]);
    Output::of(Command::new("openssl").args(arguments).current_dir(scratch.root())).exits(0);
}

/// A caller of the JSON routes.
#[derive(Clone)]
pub struct Http<'a> {
    daemon: &'a Daemon,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub text: String,
    /// Null unless the body is JSON.
    pub json: Value,
}

impl<'a> Http<'a> {
    pub fn to(daemon: &'a Daemon) -> Self {
        Self { daemon, headers: Vec::new() }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        Self { headers: [&self.headers[..], &[(name, value.to_owned())]].concat(), ..*self }
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// A path without its first slash is taken to lie in `corpusd.v1`.
    pub fn send(&self, verb: &str, path: &str, body: &[u8]) -> Answer {
        let package = if path.starts_with('/') { "" } else { "/corpusd.v1." };
        let request = ureq::http::Request::builder().method(verb).uri(format!("{}{package}{path}", self.daemon.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0).build();
        let mut response = agent.new_agent().run(request.body(body).unwrap()).unwrap();
        let text = String::from_utf8_lossy(&response.body_mut().read_to_vec().unwrap()).into_owned();
        Answer { status: response.status().as_u16(), json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, b"")
    }

    pub fn json(&self, path: &str, request: Value) -> Answer {
        self.with("content-type", "application/json").send("POST", path, request.to_string().as_bytes())
    }

    /// The answer of a call that must succeed.
    #[track_caller]
    pub fn ok(&self, path: &str, request: Value) -> Value {
        let answer = self.json(path, request);
        assert_eq!(answer.status, 200, "{}", answer.text);
        answer.json
    }

    /// Queues a check, and returns its job's id once it is done.
    #[track_caller]
    pub fn job(&self, check: Value) -> String {
        let id = self.ok("JobService/SubmitJob", serde_json::json!({"check": check}))["job"]["id"].clone();
        let done = || self.ok("JobService/GetJob", serde_json::json!({"id": id}))["job"]["state"] == "JOB_STATE_DONE";
        crate::support::until("the job to be done", done);
        id.as_str().unwrap().to_owned()
    }
}

impl Answer {
    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.json["reason"].as_str().unwrap_or_default())
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
