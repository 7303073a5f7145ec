//! JSON over HTTP: messages, forms, streams, errors and the description.

use std::process::Command;

use corpusd::api;
use serde_json::{Value, json};

use super::requests::{Http, gzip, has_metric, http};
use crate::support::{Daemon, Output, Prose, Scratch, docx, poll, until};

const CHECK: &str = "CorpusService/CheckSubmission";

#[test]
fn a_check_gives_the_report_that_grpc_gives_and_is_counted_with_it() {
    let (scratch, essay) = (Scratch::new(), Prose::new(1).text(200));
    let daemon = scratch.serve(&[]);
    let client = Http::to(&daemon);
    let added = client.ok("CorpusService/AddDocument", json!({"text": essay, "metadata": {"order_id": "7"}}));
    let answer = client.ok(CHECK, json!({"text": essay, "authorId": null}));
    assert_eq!(answer["report"]["sources"][0]["passages"][0]["quoted"], false, "false is printed");
    let report: api::Report = serde_json::from_value(answer["report"].clone()).unwrap();
    assert_eq!((report.similarity, &report.sources), (1.0, &daemon.check(&essay).sources));
    until("both calls", || has_metric(&daemon, r#"corpusd_calls_total{method="CheckSubmission",outcome="OK"} 2"#));

    let update = json!({"id": added["document"]["id"], "metadata": {}, "updateMask": "orderId"});
    assert_eq!(client.ok("CorpusService/UpdateDocument", update)["document"]["metadata"]["orderId"], "");
    assert_eq!(client.get("/healthz").status, 200);
}

#[test]
fn an_error_has_its_status_its_reason_and_its_cause() {
    let scratch = Scratch::new();
    scratch.config("server.max_message_bytes = 4194304");
    let daemon = scratch.serve(&[]);
    let (client, invalid) = (Http::to(&daemon), (400, "INVALID_ARGUMENT"));
    let as_json = client.with("content-type", "Application/JSON; charset=utf-8");
    let packed = as_json.with("content-encoding", "gzip");
    let long = json!({"text": Prose::new(2).text(50_000)});
    for (answer, refusal, cause) in [
        (client.json("JobService/GetJob", json!({"id": "none"})), (404, "NOT_FOUND"), "no such job"),
        (client.json(CHECK, json!({"text": "x", "orderID": "7"})), invalid, "orderID"),
        (client.json(&format!("{CHECK}?orderId=7"), json!({})), invalid, "in the body"),
        (as_json.send("POST", CHECK, b"{} {}"), invalid, "trailing"),
        (client.with("content-type", "application/proto").send("POST", CHECK, b"\xff"), invalid, "decoded"),
        (client.send("POST", CHECK, b"{}"), (415, "INVALID_ARGUMENT"), "application/json"),
        (client.json("JobService/CheckSubmission", json!({})), (404, "UNIMPLEMENTED"), "no such method"),
        (packed.send("POST", CHECK, b"{}"), invalid, "gzip"),
        (packed.send("POST", CHECK, &gzip(&vec![b' '; 5 << 20])), (400, "TOO_LARGE"), "UploadFile"),
        (client.with("connect-timeout-ms", "1").json(CHECK, long), (504, "DEADLINE_EXCEEDED"), "time"),
    ] {
        assert!(answer.refusal() == refusal && answer.text.contains(cause), "{cause}: {answer:?}");
    }
    assert_eq!(packed.send("POST", "CorpusService/GetStatus", &gzip("\u{feff}{}".as_bytes())).status, 200);
    assert_eq!(client.get(CHECK).status, 405);
}

#[test]
fn a_page_on_another_site_cannot_call() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("kept", &Prose::new(3).text(100));
    let (path, client) = ("CorpusService/DeleteDocuments", Http::to(&daemon));
    for (name, value) in
        [("origin", "http://other.test"), ("origin", "null"), ("sec-fetch-site", "same-site"), ("host", "other.test")]
    {
        let answer = client.with(name, value).json(path, json!({"key": "kept"}));
        assert_eq!(answer.refusal(), (403, "PERMISSION_DENIED"), "{name}: {value}");
    }
    assert_eq!(client.with("content-type", "text/plain").send("POST", path, br#"{"key": "kept"}"#).status, 415);
    let preflight = http(&daemon, &format!("OPTIONS /corpusd.v1.{path}"), "Origin: http://other.test\r\n", b"");
    assert!(preflight.starts_with("HTTP/1.1 403") && !preflight.contains("access-control"));
    assert_eq!(daemon.status().documents, 1);
}

fn curl(scratch: &Scratch, daemon: &Daemon, method: &str, parts: &[&str]) -> Value {
    let mut curl = Command::new("curl");
    curl.args(["-sS", "--noproxy", "*", &format!("{}/corpusd.v1.{method}", daemon.url)]).current_dir(scratch.root());
    Output::of(curl.args(parts.iter().flat_map(|part| ["-F", part]))).exits(0).one()
}

#[needs(curl)]
#[test]
fn one_curl_command_checks_stores_or_queues_a_file() {
    let (scratch, essay) = (Scratch::new(), Prose::new(4).text(200));
    scratch.write("é 1.docx", docx(&essay));
    let daemon = scratch.serve(&[]);
    let form = |method, parts: &[&str]| curl(&scratch, &daemon, method, parts);
    let metadata = [
        "metadata.labels=a",
        "metadata.labels=b",
        "metadata.role=ROLE_DELIVERABLE",
        "metadata.date=2024-03-01T00:00:00Z",
    ];
    let stored = form("CorpusService/AddDocument", &[&["file=@é 1.docx", "key=true"], &metadata[..]].concat());
    assert_eq!(
        (&stored["document"]["key"], &stored["document"]["metadata"]["labels"]),
        (&json!("true"), &json!(["a", "b"]))
    );

    let report = &form(CHECK, &["file=@é 1.docx", "options.includeText=true", "options.shortestMatch=9"])["report"];
    assert_eq!((&report["name"], report["similarity"].as_f64()), (&json!("é 1.docx"), Some(1.0)));
    let job = &form("JobService/SubmitJob", &["check.file=@é 1.docx", "check.order_id=12"])["job"];
    assert_eq!(job["orderId"], "12");
    let batch = form("CorpusService/CheckBatch", &["submissions.file=@é 1.docx"; 2]);
    assert_eq!(batch["results"].as_array().unwrap().len(), 2);

    for (parts, cause) in [
        (&["file=é 1.docx"][..], "=@"),
        (&["file=@é 1.docx", "file=@é 1.docx"], "earlier part"),
        (&["file=@é 1.docx", "text=a"], "earlier part"),
        (&["file=@é 1.docx", "order=7"], "no such field"),
    ] {
        assert!(form(CHECK, parts)["message"].as_str().unwrap().contains(cause), "{parts:?}");
    }
}

#[test]
fn a_file_is_uploaded_and_a_report_downloaded_as_plain_bodies() {
    let (scratch, essay) = (Scratch::new(), Prose::new(5).text(200));
    let daemon = scratch.serve(&[]);
    let client = Http::to(&daemon);
    let upload = client.with("content-type", "application/octet-stream").send(
        "POST",
        "CorpusService/UploadFile",
        essay.as_bytes(),
    );
    let id = client.job(json!({"file": {"name": "a.txt", "uploadId": upload.json["uploadId"]}}));
    let page = client.json("JobService/RenderReport", json!({"id": id}));
    assert!(page.text.ends_with("</html>") && page.text.contains(&essay[..30]));
    assert_eq!(client.json("JobService/RenderReport", json!({"id": "none"})).refusal(), (404, "NOT_FOUND"));
}

/// Starts a streaming call and polls it to its end. Returns its messages and its last state.
fn follow(client: &Http, method: &str, request: Value, meanwhile: impl FnOnce(&str)) -> (Vec<Value>, Value) {
    let started = client.json(method, request);
    assert_eq!(started.status, 202, "{started:?}");
    let path = format!("/operations/{}", started.json["id"].as_str().unwrap());
    meanwhile(&path);
    let (mut messages, mut next) = (Vec::new(), json!(0));
    let last = poll("the operation to end", || {
        let state = client.get(&format!("{path}?after={next}")).json;
        messages.extend(state["messages"].as_array().unwrap().clone());
        next = state["next"].clone();
        (state["done"] == true).then_some(state)
    });
    (messages, last)
}

#[test]
fn streaming_work_is_started_polled_and_cancelled_by_its_own_caller() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(6));
    (0..5).for_each(|order| drop(scratch.write(format!("archive/{order}/a.txt"), prose.text(100))));
    let [own, other] = ["first-token-0123456789", "other-token-0123456789"];
    scratch.config(&format!(
        "jobs.workers = 0\n[server]\nallowed_roots = ['archive']\nadmin_tokens = ['{own}', '{other}']"
    ));
    let daemon = scratch.serve(&[]);
    let client = Http::to(&daemon).bearing(own);
    let ingest = json!({"paths": [scratch.path("archive")], "metadata": {"role": "ROLE_DELIVERABLE"}});
    let (messages, last) = follow(&client, "AdminService/Ingest", ingest, |path| {
        assert_eq!([Http::to(&daemon).get(path).status, Http::to(&daemon).bearing(other).get(path).status], [401, 404]);
    });
    assert_eq!((&messages.last().unwrap()["summary"]["added"], &last["error"]), (&json!(5), &Value::Null));
    let (rows, _) = follow(&client, "AdminService/Audit", json!({}), |_| {});
    assert_eq!(rows.iter().filter(|row| row["document"].is_object()).count(), 5);

    let job = client.ok("JobService/SubmitJob", json!({"check": {"text": prose.text(100)}}));
    let cancel = |path: &str| assert_eq!(client.send("DELETE", path, b"").status, 204);
    let (_, last) = follow(&client, "JobService/WatchJob", json!({"id": job["job"]["id"]}), cancel);
    assert_eq!(last["error"]["reason"], "CANCELLED");
}

#[needs(buf)]
#[test]
fn a_stock_connect_client_gets_answers_and_reasons() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let buf = |method: &str, request: &str| {
        let mut buf = Command::new("buf");
        buf.args(["curl", "--protocol", "connect", "--schema", concat!(env!("CARGO_MANIFEST_DIR"), "/proto")]);
        Output::of(buf.args(["-d", request, &format!("{}/corpusd.v1.{method}", daemon.url)]).env("NO_PROXY", "*"))
    };
    assert!(buf("CorpusService/GetStatus", "{}").exits(0).stdout.contains("storeVersion"));
    let refusal = buf("JobService/GetJob", r#"{"id": "none"}"#).stderr;
    assert!(refusal.contains("not_found") && refusal.contains("google.rpc.ErrorInfo"), "{refusal}");
}

#[test]
fn the_description_has_every_route_with_its_comments_and_no_dangling_reference() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let description = Http::to(&daemon).get("/openapi.json");
    let (paths, schemas) = (&description.json["paths"], &description.json["components"]["schemas"]);
    assert!(
        super::access::methods()
            .iter()
            .all(|path| paths[path]["post"]["description"].as_str().unwrap().contains("scope"))
    );
    assert!(schemas["Job"]["properties"]["id"]["description"].as_str().unwrap().contains("not guessable"));
    for reference in description.text.split("#/components/schemas/").skip(1) {
        assert!(schemas[reference.split('"').next().unwrap()].is_object(), "{}", &reference[..30]);
    }
}
