//! The signed webhook and its retries.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use corpusd::api::{self, JobState};
use hmac::{Hmac, KeyInit, Mac};

use super::client::{file, request, text};
use crate::support::http::{Response, Server};
use crate::support::{Prose, Scratch, until};

const SECRET: &str = "a-secret-for-this-test";

fn configure(scratch: &Scratch, receiver: &Server) {
    scratch.config(&format!("[jobs]\nwebhook_url = '{}/hook'\nwebhook_secret = '{SECRET}'", receiver.url));
}

#[test]
fn every_ended_job_is_announced_with_a_signature_and_no_text() {
    let (scratch, receiver) = (Scratch::new(), Server::start(|_| Response::status(204)));
    configure(&scratch, &receiver);
    let daemon = scratch.serve(&[]);
    let essay = Prose::new(1).text(90);
    let jobs =
        [text(&essay), file("empty.txt", Vec::new())].map(|check| daemon.await_job(&daemon.submit(request(check)).id));
    assert_eq!(jobs.each_ref().map(api::Job::state), [JobState::Done, JobState::Failed]);
    until("both calls", || receiver.requests().len() == 2);

    for (call, job) in receiver.requests().iter().zip(jobs) {
        let signed = format!("{}.{}.{}", call.headers["webhook-id"], call.headers["webhook-timestamp"], call.body);
        let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(signed).finalize();
        assert_eq!(call.headers["webhook-signature"], format!("v1,{}", BASE64_STANDARD.encode(mac.into_bytes())));
        assert_eq!(call.headers["webhook-id"], job.id);
        assert_eq!(serde_json::from_str::<api::WatchJobResponse>(&call.body).unwrap().job, Some(job));
        assert!(!call.body.contains(&essay[..30]));
    }
    assert!(!daemon.stop().contains(SECRET));
}

#[test]
fn a_failed_call_is_repeated_after_a_pause_and_after_a_crash() {
    let (scratch, answer) = (Scratch::new(), Arc::new(AtomicU16::new(500)));
    let status = Arc::clone(&answer);
    let receiver = Server::start(move |_| Response::status(status.load(Ordering::SeqCst)));
    configure(&scratch, &receiver);
    let daemon = scratch.serve(&[]);
    let id = daemon.submit(request(text(&Prose::new(2).text(90)))).id;
    until("a second call", || receiver.requests().len() >= 2);
    assert!(daemon.status().warnings.iter().any(|warning| warning.contains("HTTP 500")));
    daemon.kill();
    let failed = receiver.requests();
    assert!((failed[1].time - failed[0].time).as_millis() >= 900);

    answer.store(200, Ordering::SeqCst);
    let _daemon = scratch.serve(&[]);
    until("the call to be repeated", || receiver.requests().len() > failed.len());
    assert!(receiver.requests().iter().all(|call| call.headers["webhook-id"] == id));
}

#[test]
fn a_webhook_without_a_secret_is_refused() {
    let (scratch, receiver) = (Scratch::new(), Server::start(|_| Response::status(204)));
    scratch.config(&format!("[jobs]\nwebhook_url = '{}'", receiver.url));
    assert!(scratch.run(&["status"]).exits(2).stderr.contains("jobs.webhook_secret"));
}
