//! Tokens, TLS, and the paths that a remote caller may name.

use std::net::TcpStream;
use std::process::Command;

use axum::http::uri::PathAndQuery;
use corpusd::api;
use prost::Message;
use serde_json::json;
use tonic::Code;

use super::requests::{Http, certify, http, refused, serving, text, with_header};
use crate::support::{Daemon, Output, Prose, Scratch, call, drain, reason, wait};

const CHECK: &str = "check-token-0123456789";
const ADMIN: &str = "admin-token-0123456789";

const WRITE: &str = "write-token-0123456789";

fn tokens() -> String {
    format!(
        "[server]\ncheck_tokens = ['{CHECK}']\nadmin_tokens = ['{ADMIN}']\n\
             callers = [{{name = 'orders', token = '{WRITE}', scope = 'write'}}]\n"
    )
}

fn bearing<T>(token: &str, message: T) -> tonic::Request<T> {
    with_header(message, "authorization", &format!("Bearer {token}"))
}

/// The path of every method in the API's definition, so that a new one cannot be forgotten here.
pub fn methods() -> Vec<String> {
    let definitions = [
        ("CorpusService", include_str!("../../proto/corpusd/v1/corpus_service.proto")),
        ("JobService", include_str!("../../proto/corpusd/v1/job_service.proto")),
        ("AdminService", include_str!("../../proto/corpusd/v1/admin_service.proto")),
    ];
    let of = |(service, definition): (&'static str, &'static str)| {
        let names = definition.lines().filter_map(|line| line.trim().strip_prefix("rpc ")?.split_once('('));
        names.map(move |(name, _)| format!("/corpusd.v1.{service}/{name}"))
    };
    definitions.into_iter().flat_map(of).collect()
}

/// The code with which a method first answers an empty request.
fn knock(daemon: &Daemon, path: &str, token: &str) -> Code {
    wait(async {
        let mut client = tonic::client::Grpc::new(daemon.channel());
        client.ready().await.unwrap();
        let (path, codec) = (PathAndQuery::try_from(path).unwrap(), tonic_prost::ProstCodec::<(), ()>::default());
        client.server_streaming(bearing(token, ()), path, codec).await.map_or_else(|status| status.code(), |_| Code::Ok)
    })
}

#[test]
fn every_method_needs_a_token_of_its_scope() {
    let scratch = Scratch::new();
    scratch.config(&tokens());
    let daemon = scratch.serve(&[]);
    assert!(methods().len() > 30);
    for path in methods() {
        assert_eq!(knock(&daemon, &path, "some-other-token-0123"), Code::Unauthenticated, "{path}");
        let changes =
            ["AdminService", "AddDocument", "UpdateDocument", "StoreSubmission", "Delete", "LinkOrder", "gnoreText"]
                .iter()
                .any(|part| path.contains(part));
        assert_eq!(knock(&daemon, &path, CHECK) == Code::PermissionDenied, changes, "{path}");
        let beyond_writing = path.contains("AdminService") || path.contains("Delete");
        assert_eq!(knock(&daemon, &path, WRITE) == Code::PermissionDenied, beyond_writing, "{path}");
        let over_json = |token| Http::to(&daemon).bearing(token).json(&path, json!({})).status;
        assert_eq!((over_json("some-other-token-0123"), over_json(CHECK) == 403), (401, changes), "{path}");
        let barred = [Code::Unauthenticated, Code::PermissionDenied, Code::Unimplemented];
        assert!(!barred.contains(&knock(&daemon, &path, ADMIN)), "{path}");
    }
    refused(daemon.corpus().get_status(api::GetStatusRequest {}), Code::Unauthenticated, "UNAUTHENTICATED");
    assert!(serving(&daemon), "health needs no token");
    assert!(http(&daemon, "GET /metrics", "", b"").starts_with("HTTP/1.1 401"));
    assert!(
        http(&daemon, "GET /metrics", &format!("Authorization: bearer {CHECK}\r\n"), b"").starts_with("HTTP/1.1 200")
    );
    let log = daemon.stop();
    assert!(!log.contains(CHECK) && !log.contains(ADMIN));
}

#[test]
fn a_check_token_cannot_store_through_a_check() {
    let scratch = Scratch::new();
    scratch.config(&tokens());
    let daemon = scratch.serve(&[]);
    let storing = api::CheckSubmissionRequest { add: Some(Default::default()), ..text(&Prose::new(1).text(100)) };
    let batch = api::CheckBatchRequest { submissions: vec![storing.clone()] };
    let job = api::SubmitJobRequest { check: Some(storing.clone()), ..Default::default() };
    let (denied, why) = (Code::PermissionDenied, "PERMISSION_DENIED");
    refused(daemon.corpus().check_submission(bearing(CHECK, storing.clone())), denied, why);
    refused(daemon.corpus().check_batch(bearing(CHECK, batch)), denied, why);
    refused(daemon.jobs().submit_job(bearing(CHECK, job)), denied, why);
    assert_eq!(scratch.status().documents, 0, "the socket needs no token");
    assert_eq!(call(daemon.corpus().check_submission(bearing(WRITE, storing))).added.len(), 1);
}

#[test]
fn an_address_beyond_loopback_needs_tokens() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["serve", "--listen", "0.0.0.0:0"]).exits(2).stderr.contains("server.admin_tokens"));
    assert!(!scratch.data().exists());
}

#[test]
fn a_web_page_cannot_call_grpc() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("kept", &Prose::new(2).text(100));
    let target = Some(api::delete_documents_request::Target::Key("kept".into()));
    let message = api::DeleteDocumentsRequest { target, ..Default::default() }.encode_to_vec();
    let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
    for kind in ["text/plain", "application/grpc"] {
        let line = "POST /corpusd.v1.CorpusService/DeleteDocuments";
        assert!(http(&daemon, line, &format!("Content-Type: {kind}\r\n"), &frame).starts_with("HTTP/1.1 4"));
    }
    assert_eq!(daemon.status().documents, 1);
}

#[test]
fn a_remote_caller_stays_inside_the_configured_folders() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    scratch.write("archive/1/a.txt", prose.text(100));
    scratch.write("archive-private/b.txt", prose.text(100));
    std::os::unix::fs::symlink(scratch.path("archive-private"), scratch.path("archive/link")).unwrap();
    std::os::unix::fs::symlink(scratch.path("archive-private/b.txt"), scratch.path("archive/1/b.txt")).unwrap();
    scratch.config("server.allowed_roots = ['archive']\nschedule.backup_folder = 'backups'");
    let daemon = scratch.serve(&[]);
    let full = |path: &str| scratch.path(path).to_str().unwrap().to_owned();
    let ingest = |path| drain(daemon.admin().ingest(api::IngestRequest { paths: vec![path], ..Default::default() }));
    let backup = |path| api::BackupRequest { path };

    for outside in ["archive-private", "archive/../archive-private", "archive/link", "archive/link/none", "none"] {
        assert_eq!(reason(&ingest(full(outside)).unwrap_err()), "PERMISSION_DENIED", "{outside}");
    }
    assert_eq!(reason(&ingest("archive".into()).unwrap_err()), "PERMISSION_DENIED");
    assert_eq!(ingest(full("archive")).unwrap().pop().unwrap().summary.unwrap().added, 1, "links lead nowhere outside");

    refused(daemon.admin().backup(backup(full("archive/copy.db"))), Code::PermissionDenied, "PERMISSION_DENIED");
    assert!(call(daemon.admin().backup(backup(String::new()))).path.contains("backups/"));
    assert_eq!(call(daemon.admin().backup(backup(full("backups/named.db")))).documents, 1);
    scratch.ok(&["ingest", "archive-private"]);
    assert_eq!(daemon.status().documents, 2, "the operator is not confined");
}

#[needs(curl, openssl)]
#[test]
fn tls_serves_both_versions_of_http_while_other_peers_stall_or_fail() {
    let scratch = Scratch::new();
    certify(&scratch, "cert.pem", "key.pem");
    scratch.config("[server]\ntls_certificate = 'cert.pem'\ntls_key = 'key.pem'");
    let daemon = scratch.serve(&[]);
    let _silent = TcpStream::connect(&daemon.address).unwrap();
    drop(TcpStream::connect(&daemon.address).unwrap());
    for (flag, answer) in [("--http1.1", "200 1.1"), ("--no-alpn", "200 1.1"), ("--http2", "200 2")] {
        for page in ["/metrics", "/"] {
            let mut curl = Command::new("curl");
            curl.args(["-sS", "--noproxy", "*", "--cacert", "cert.pem", "-o", "page", flag]);
            curl.args(["-w", "%{http_code} %{http_version}", &format!("{}{page}", daemon.url)]);
            assert_eq!(Output::of(curl.current_dir(scratch.root())).exits(0).stdout, answer, "{flag} {page}");
        }
    }
}

#[needs(openssl)]
#[test]
fn an_unusable_certificate_or_key_is_named_before_any_data_is_touched() {
    let scratch = Scratch::new();
    certify(&scratch, "cert.pem", "key.pem");
    certify(&scratch, "other.pem", "other-key.pem");
    for (certificate, key, message) in [
        ("none.pem", "key.pem", "none.pem: No such file"),
        ("key.pem", "cert.pem", "key.pem: TLS needs a PEM certificate"),
        ("cert.pem", "other.pem", "other.pem: TLS needs an unencrypted PEM key"),
        ("cert.pem", "other-key.pem", "fits the key other-key.pem"),
    ] {
        scratch.config(&format!("[server]\ntls_certificate = '{certificate}'\ntls_key = '{key}'"));
        let refusal = Output::of(&mut scratch.serve_command(&[])).exits(2).stderr;
        assert!(refusal.contains(message), "{refusal}");
    }
    assert!(!scratch.data().exists());
}

#[needs(openssl)]
#[test]
fn the_command_line_uses_a_remote_daemon_over_tls() {
    let (server, client, essay) = (Scratch::new(), Scratch::new(), Prose::new(4).text(100));
    certify(&server, "cert.pem", "key.pem");
    server.config(&(tokens() + "tls_certificate = 'cert.pem'\ntls_key = 'key.pem'"));
    server.write("archive/1/a.txt", &essay);
    server.ok(&["ingest", "archive"]);
    let daemon = server.serve(&[]);
    assert!(daemon.url.starts_with("https://"));

    client.write("essay.txt", &essay);
    client.write("cert.pem", server.read("cert.pem"));
    let check = |url: &str, token: &str, more: &[&str]| {
        let mut command = client.command(&[&["check", "essay.txt", "--json"], more].concat());
        Output::of(command.env("CORPUSD_REMOTE", url).env("CORPUSD_TOKEN", token))
    };
    let trust = ["--ca-certificate", "cert.pem"];
    assert_eq!(check(&daemon.url, CHECK, &trust).exits(0).one::<api::Report>().similarity, 1.0);
    assert!(check(&daemon.url, "", &trust).exits(2).stderr.contains("UNAUTHENTICATED"));
    assert!(check(&daemon.url, CHECK, &[]).exits(2).stderr.contains("--ca-certificate"));
    assert!(check(&daemon.address, CHECK, &[]).exits(2).stderr.contains("https://"));
    assert!(!client.data().exists());
}
