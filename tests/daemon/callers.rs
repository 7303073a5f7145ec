//! Named callers, the daemon without tokens, and reloads.

use std::os::unix::fs::PermissionsExt;

use corpusd::api;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tonic::Code;

use super::requests::{Http, OpenUpload, certify, has_metric, http, refused, with_header};
use crate::support::{Daemon, Output, Prose, Scratch, until};

const STATUS: &str = "CorpusService/GetStatus";

fn hang_up(daemon: &Daemon) {
    let reloads = || daemon.log().matches("reloaded").count();
    let before = reloads();
    kill_process(Pid::from_raw(daemon.pid() as i32).unwrap(), Signal::HUP).unwrap();
    until("the reload", || reloads() > before);
}

fn caller(name: &str) -> String {
    format!("[[server.callers]]\nname = '{name}'\ntoken = '{name}-token-0123456789'\nscope = 'check'\n")
}

#[cfg(feature = "failpoints")]
#[needs(curl)]
#[test]
fn without_tokens_another_user_is_refused_everywhere_and_told_how_to_get_one() {
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let (scratch, own_scratch, me) = (Scratch::new(), Scratch::new(), rustix::process::geteuid().as_raw());
    let mut command = scratch.serve_command(&[]);
    // Root can call as another user. Anyone else calls as themselves, and the daemon takes itself for another.
    let stranger = if me == 0 { NOBODY } else { me };
    command.env("FAILPOINTS", "another-users-daemon=return");
    let (daemon, own) = (Daemon::start(command), own_scratch.serve(&[]));
    let curl = |daemon: &Daemon, user, path: &str, more: &[&str]| {
        let mut curl = std::process::Command::new("curl");
        curl.args(["-qisS", "--noproxy", "*", &format!("{}{path}", daemon.url)]).args(more);
        Output::of(curl.uid(user).current_dir("/")).stdout
    };
    let status = format!("/corpusd.v1.{STATUS}");
    let grpc = ["--http2-prior-knowledge", "-H", "content-type: application/grpc", "-d", ""];
    for (path, more) in [("/archive", &[][..]), ("/metrics", &[]), (&status, &["--json", "{}"]), (&status, &grpc)] {
        assert!(curl(&daemon, stranger, path, more).replace("%20", " ").contains("corpusd token NAME"), "{path}");
        assert!(!curl(&own, me, path, more).replace("%20", " ").contains("corpusd token NAME"), "{path}");
    }
    assert!(curl(&daemon, stranger, "/healthz", &[]).starts_with("HTTP/1.1 200"));

    let token = scratch.ok(&["token", "guest", "--scope", "check"]).stdout;
    let bearer = format!("Authorization: Bearer {}", token.trim());
    assert!(curl(&daemon, stranger, &status, &["--json", "{}", "-H", &bearer]).starts_with("HTTP/1.1 200"));
}

#[test]
fn a_new_token_works_at_once_is_named_in_the_log_and_leaves_the_settings_as_they_were() {
    let scratch = Scratch::new();
    let settings = scratch.write("corpusd-data/corpusd.toml", "# Ours.\n[server]\nmax_calls = 9\n[jobs]\nworkers = 1");
    let daemon = scratch.serve(&[]);
    let token = scratch.ok(&["token", "Zoë \"Z\"", "--scope", "write"]).stdout;
    let client = Http::to(&daemon).bearing(token.trim());
    assert_eq!([client.json(STATUS, json!({})).status, Http::to(&daemon).json(STATUS, json!({})).status], [200, 401]);
    assert_eq!(client.json("CorpusService/DeleteDocuments", json!({"key": "a"})).status, 403);
    assert!(
        scratch.read(&settings).starts_with("# Ours.") && settings.metadata().unwrap().permissions().mode() & 7 == 0
    );
    assert!(scratch.run(&["token", "operator", "--scope", "admin"]).exits(2).stderr.contains("name"));
    let log = daemon.stop();
    assert!(log.contains(r#""caller":"Zoë \"Z\"""#) && !log.contains(token.trim()), "{log}");
}

#[test]
fn two_callers_cannot_share_a_token() {
    let scratch = Scratch::new();
    scratch.config(&(caller("a") + &caller("a").replace("'a'", "'b'")));
    assert!(scratch.run(&["status"]).exits(2).stderr.contains("two callers"));
}

#[test]
fn a_reload_changes_the_callers_drops_no_call_and_survives_bad_settings() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&["--config", scratch.write("own.toml", "").to_str().unwrap()]);
    let upload = OpenUpload::begin(&daemon);
    until("the upload to begin", || has_metric(&daemon, "corpusd_active_calls 1"));
    let status = |name: &str| Http::to(&daemon).bearing(&format!("{name}-token-0123456789")).json(STATUS, json!({}));
    let reload = |settings: &str| {
        scratch.write("own.toml", settings);
        hang_up(&daemon);
        [status("a").status, status("b").status]
    };
    assert_eq!(reload(&caller("a")), [200, 401]);
    assert!(upload.finish().is_ok());
    let form = "Content-Type: application/x-www-form-urlencoded\r\n";
    let signed_in = http(&daemon, "POST /sign-in", form, b"token=a-token-0123456789");
    let cookie = signed_in.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap();
    let console = || Http::to(&daemon).with("cookie", cookie).get("/reports").status;

    assert_eq!((reload(&(caller("b") + "scoop = 1")), console()), ([200, 401], 200));
    assert!(status("a").json["warnings"][0].as_str().unwrap().contains("scoop"));
    assert!(scratch.run(&["reload"]).exits(2).stderr.contains("old settings stay"));
    assert_eq!((reload(&caller("b")), console()), ([401, 200], 303));
    assert_eq!(status("b").json["warnings"], json!([]));
    assert!(scratch.ok(&["reload"]).stdout.contains("1 token"));
}

#[needs(openssl)]
#[test]
fn a_reload_takes_a_renewed_certificate_and_never_turns_tls_off() {
    let scratch = Scratch::new();
    certify(&scratch, "cert.pem", "key.pem");
    scratch.config("[server]\ntls_certificate = 'cert.pem'\ntls_key = 'key.pem'");
    let daemon = scratch.serve(&[]);
    // The file stands for the system's certificates.
    let trusted =
        || Output::of(scratch.command(&["status", "--remote", &daemon.url]).env("SSL_CERT_FILE", "cert.pem")).code == 0;
    assert!(trusted());
    certify(&scratch, "cert.pem", "key.pem");
    assert!(!trusted());
    hang_up(&daemon);
    assert!(trusted());
    scratch.write("key.pem", "half written");
    assert!(scratch.run(&["reload"]).exits(2).stderr.contains("key.pem"));
    scratch.config("");
    assert!(scratch.run(&["reload"]).exits(2).stderr.contains("restart"));
    assert!(trusted());
}

#[test]
fn without_tokens_a_request_that_a_proxy_has_passed_on_is_refused() {
    let scratch = Scratch::new();
    scratch.config("server.allowed_hosts = ['corpusd.example']");
    let daemon = scratch.serve(&[]);
    let marks = [
        ("x-forwarded-for", "192.0.2.7"),
        ("forwarded", "for=192.0.2.7"),
        ("x-real-ip", "192.0.2.7"),
        ("via", "1.1 proxy"),
        ("host", "corpusd.example"),
        ("host", "192.0.2.1:443"),
    ];
    for (name, value) in marks {
        let client = Http::to(&daemon).with(name, value);
        let statuses =
            [client.json(STATUS, json!({})), client.get("/archive"), client.get("/metrics"), client.get("/healthz")];
        assert_eq!(statuses.map(|answer| answer.status), [401, 401, 401, 200], "{name}: {value}");
    }
    let relayed = with_header(api::GetStatusRequest {}, "x-forwarded-for", "192.0.2.7");
    assert!(refused(daemon.corpus().get_status(relayed), Code::Unauthenticated, "UNAUTHENTICATED").contains("proxy"));
    assert_eq!(Http::to(&daemon).with("host", "localhost:8080").json(STATUS, json!({})).status, 200);

    let token = scratch.ok(&["token", "guest", "--scope", "check"]).stdout;
    for (name, value) in marks {
        assert_eq!(Http::to(&daemon).with(name, value).bearing(token.trim()).json(STATUS, json!({})).status, 200);
    }
}

#[test]
fn a_link_opens_the_writers_copy_unless_told_otherwise_and_dies_with_its_makers_token() {
    let (scratch, essay) = (Scratch::new(), Prose::new(1).text(200));
    scratch.write("archive/order-7731/quayside.txt", &essay);
    scratch.ok(&["ingest", "archive"]);
    scratch.config(&(caller("a") + &caller("b")));
    let daemon = scratch.serve(&[]);
    let by = |name: &str| Http::to(&daemon).bearing(&format!("{name}-token-0123456789"));
    let id = by("a").job(json!({"text": essay}));
    let link = |name, request| by(name).ok("JobService/CreateReportLink", request)["path"].as_str().unwrap().to_owned();
    let (plain, whole) = (link("a", json!({"id": id})), link("b", json!({"id": id, "forReviewer": true})));
    let open = |path: &str| Http::to(&daemon).get(path);
    assert_eq!([&plain, &whole].map(|path| open(path).text.contains("quayside")), [false, true]);
    scratch.config(&(caller("a") + &caller("b").replace("0123456789", "9876543210")));
    hang_up(&daemon);
    assert_eq!([&plain, &whole].map(|path| open(path).status), [200, 403]);
}

#[test]
fn only_a_token_that_may_store_can_cancel_an_add_and_the_history_says_who_did() {
    let (scratch, essay) = (Scratch::new(), Prose::new(1).text(100));
    scratch.config(&("jobs.workers = 0\n".to_owned() + &caller("a") + &caller("b").replace("'check'", "'write'")));
    let daemon = scratch.serve(&[]);
    let by = |name: &str| Http::to(&daemon).bearing(&format!("{name}-token-0123456789"));
    let queue = |check| by("b").ok("JobService/SubmitJob", json!({"check": check}))["job"]["id"].clone();
    let (stores, checks) = (queue(json!({"text": essay, "add": {}})), queue(json!({"text": essay})));
    let cancel = |name, id| by(name).json("JobService/CancelJob", json!({"id": id})).status;
    assert_eq!(by("a").send("POST", &format!("/reports/{}/cancel", stores.as_str().unwrap()), b"").status, 403);
    assert_eq!(
        [cancel("a", &stores), cancel("a", &checks), cancel("b", &stores), cancel("a", &stores)],
        [403, 200, 200, 200]
    );
    let history: Vec<api::HistoryEntry> = scratch.ok(&["history", "--json"]).lines();
    let deeds = Vec::from_iter(history.iter().map(|entry| (entry.caller.as_str(), entry.action())));
    assert_eq!(deeds, [("b", api::Action::Cancel), ("a", api::Action::Cancel)]);
}
