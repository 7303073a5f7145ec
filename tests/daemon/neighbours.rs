//! A heavy call hurts only itself, and an operation is not tied to its node.

use corpusd::api::{self, check_submission_request::Content};
use serde_json::json;

use super::requests::Http;
use crate::support::{Prose, Scratch, poll, reason, wait, zip};

fn check(content: Content) -> api::CheckSubmissionRequest {
    api::CheckSubmissionRequest { content: Some(content), ..Default::default() }
}

#[test]
#[cfg(feature = "failpoints")]
fn a_short_check_is_answered_while_long_ones_hold_all_their_turns() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    let mut command = scratch.serve_command(&["--set", "server.max_calls=10000"]);
    command.env("FAILPOINTS", "check-before-add=pause");
    let (daemon, calls) =
        (crate::support::Daemon::start(command), 5 * std::thread::available_parallelism().unwrap().get());
    let long =
        api::CheckSubmissionRequest { add: Some(Default::default()), ..check(Content::Text(prose.text(25_000))) };
    for _ in 0..calls {
        let (mut client, long) = (daemon.corpus(), long.clone());
        std::thread::spawn(move || wait(client.check_submission(long)).is_ok());
    }
    let active = format!("corpusd_active_calls {calls}");
    crate::support::until("the long checks", || super::requests::has_metric(&daemon, &active));
    let mut short = tonic::Request::new(check(Content::Text(prose.text(200))));
    short.set_timeout(std::time::Duration::from_secs(170));
    assert!(wait(daemon.corpus().check_submission(short)).is_ok());
}

#[test]
fn an_archive_is_held_to_the_limits_of_a_batch() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&["--set", "limits.max_text_bytes=20000"]);
    let archive = |count: usize, text: &str| {
        let names = Vec::from_iter((0..count).map(|number| format!("{number}.txt")));
        let content = zip(&Vec::from_iter(names.iter().map(|name| (name.as_str(), text.as_bytes()))));
        api::File { name: "a.zip".into(), content, ..Default::default() }
    };
    let long = "word ".repeat(3000);
    for (file, limit) in [(archive(1001, "A few words."), "1000 documents"), (archive(3, &long), "40000 bytes")] {
        let refusal = wait(daemon.corpus().check_submission(check(Content::File(file)))).unwrap_err();
        assert!(reason(&refusal) == "TOO_LARGE" && refusal.message().contains(limit), "{refusal:?}");
    }
    let content = Some(api::add_document_request::Content::File(archive(3, &long)));
    let refusal =
        wait(daemon.corpus().add_document(api::AddDocumentRequest { content, ..Default::default() })).unwrap_err();
    assert_eq!((reason(&refusal).as_str(), daemon.status().documents), ("TOO_LARGE", 0));
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn an_operation_is_polled_and_cancelled_on_another_node_and_ends_with_its_own() {
    let scratch = Scratch::on_postgres();
    let [one, other] = ["one", "other"].map(|data| scratch.serve(&["--data", data, "--set", "jobs.workers=0"]));
    let (starter, poller) = (Http::to(&one), Http::to(&other));
    let job =
        starter.ok("JobService/SubmitJob", json!({"check": {"text": Prose::new(1).text(100)}}))["job"]["id"].clone();
    let watch = || {
        format!("/operations/{}", starter.json("JobService/WatchJob", json!({"id": job})).json["id"].as_str().unwrap())
    };
    let end = |path: &str| poll("its end", || Some(poller.get(path).json).filter(|state| state["done"] == true));
    let (cancelled, orphaned) = (watch(), watch());
    let first = poll("a message", || poller.get(&cancelled).json["messages"].get(0).cloned());
    assert_eq!(first["job"]["id"], job);
    assert_eq!(poller.send("DELETE", &cancelled, b"").status, 204);
    assert_eq!(end(&cancelled)["error"]["reason"], "CANCELLED");
    rustix::process::kill_process(
        rustix::process::Pid::from_raw(one.pid() as i32).unwrap(),
        rustix::process::Signal::KILL,
    )
    .unwrap();
    assert_eq!(end(&orphaned)["error"]["reason"], "DAEMON_UNAVAILABLE");
}
