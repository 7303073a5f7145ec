//! Starting, stopping, health, logs and metrics.

use corpusd::api;
use serde_json::Value;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::requests::{OpenUpload, has_metric, serving, text};
use crate::support::{Prose, Scratch, call, reason, until, wait};

#[test]
fn sigterm_lets_a_call_finish_and_ends_streams() {
    let scratch = Scratch::new();
    scratch.config("jobs.workers = 0\nserver.stop_grace_seconds = 600");
    let mut daemon = scratch.serve(&[]);
    let submit = api::SubmitJobRequest { check: Some(text(&Prose::new(1).text(100))), ..Default::default() };
    let id = call(daemon.jobs().submit_job(submit)).job.unwrap().id;
    let mut updates = call(daemon.jobs().watch_job(api::WatchJobRequest { id }));
    assert!(wait(updates.message()).unwrap().is_some());
    until("the daemon to be idle", || has_metric(&daemon, "corpusd_active_calls 0"));
    let upload = OpenUpload::begin(&daemon);
    until("the upload to begin", || has_metric(&daemon, "corpusd_active_calls 1"));
    let mut health = call(HealthClient::new(daemon.channel()).watch(HealthCheckRequest::default()));
    let mut next_health = || wait(health.message()).unwrap().map(|answer| answer.status());
    assert_eq!(next_health(), Some(ServingStatus::Serving));

    daemon.terminate();
    assert_eq!([next_health(), next_health()], [Some(ServingStatus::NotServing), None]);
    assert_eq!(reason(&wait(updates.message()).unwrap_err()), "DAEMON_UNAVAILABLE");
    assert!(!upload.finish().unwrap().is_empty());
    assert!(daemon.ended().success());
    assert!(!scratch.data().join("corpusd.sock").exists());
}

#[test]
fn a_call_that_outlasts_the_grace_does_not_hold_the_daemon() {
    let scratch = Scratch::new();
    scratch.config("server.stop_grace_seconds = 0");
    let daemon = scratch.serve(&[]);
    let upload = OpenUpload::begin(&daemon);
    until("the upload to begin", || has_metric(&daemon, "corpusd_active_calls 1"));
    daemon.stop();
    assert!(upload.finish().is_err());
}

#[test]
fn health_never_says_serving_while_checks_cannot_be_answered() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(2));
    let essay = prose.text(100);
    scratch.write("archive/0/a.txt", &essay);
    for order in 1..200 {
        scratch.write(format!("archive/{order}/a.txt"), prose.text(1000));
    }
    scratch.ok(&["ingest", "archive"]);
    std::fs::remove_dir_all(scratch.data().join("index")).unwrap();
    let daemon = scratch.serve(&[]);
    until("the index to be rebuilt", || {
        let promised = serving(&daemon);
        match wait(daemon.corpus().check_submission(text(&essay))) {
            Ok(response) => assert_eq!(response.into_inner().report.unwrap().similarity, 1.0),
            Err(status) => assert_eq!((promised, reason(&status).as_str()), (false, "INDEX_UNAVAILABLE")),
        }
        promised
    });
}

#[test]
fn logs_are_json_without_document_text_and_metrics_count_calls() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    scratch.config("server.log_level = 'debug'");
    let daemon = scratch.serve(&[]);
    let essay = format!("Confidential {}", prose.text(100));
    daemon.add("source", &essay);
    daemon.check(&essay);
    call(
        daemon
            .corpus()
            .search_documents(api::SearchDocumentsRequest { query: "Confidential".into(), ..Default::default() }),
    );
    wait(daemon.corpus().check_submission(text("Confidential."))).unwrap_err();

    for line in [
        "corpusd_documents 1",
        "corpusd_index_ready 1",
        r#"corpusd_calls_total{method="CheckSubmission",outcome="OK"} 1"#,
        r#"corpusd_calls_total{method="CheckSubmission",outcome="TOO_SHORT"} 1"#,
        r#"corpusd_call_seconds_count{method="CheckSubmission"} 2"#,
    ] {
        assert!(has_metric(&daemon, line), "{line}");
    }
    let log = daemon.stop();
    assert!(!log.to_lowercase().contains("confidential"), "{log}");
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().any(|event| event["method"] == "CheckSubmission" && event["outcome"] == "TOO_SHORT"));
}

#[test]
fn a_daemon_that_cannot_start_says_why() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let fails = |args: &[&str], cause: &str| {
        let output = scratch.run(&[&["serve"], args].concat()).exits(2);
        assert!(output.stderr.contains(cause) && output.stdout.is_empty(), "{output:?}");
    };
    fails(&["--listen", "127.0.0.1:0"], "another daemon serves this folder");
    fails(&["--listen", &daemon.address, "--data", "other"], "choose another address");
    fails(&["--listen", "50051"], "HOST:PORT");
    scratch.write("no.pem", "not a certificate");
    fails(&["--set", "server.tls_certificate=no.pem", "--set", "server.tls_key=no.pem"], "PEM");
    assert_eq!(scratch.status().documents, 0, "the first daemon still has its socket");
}
