//! Named callers, the daemon without tokens, and reloads.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::requests::{Http, OpenUpload, certify, has_metric, http};
use crate::support::{Daemon, Output, Scratch, have, until};

const STATUS: &str = "CorpusService/GetStatus";
const NOBODY: u32 = 65534;

fn hang_up(daemon: &Daemon) {
    let reloads = || daemon.log().matches("reloaded").count();
    let before = reloads();
    kill_process(Pid::from_raw(daemon.pid() as i32).unwrap(), Signal::HUP).unwrap();
    until("the reload", || reloads() > before);
}

fn caller(name: &str) -> String {
    format!("[[server.callers]]\nname = '{name}'\ntoken = '{name}-token-0123456789'\nscope = 'check'\n")
}

#[test]
fn without_tokens_another_user_is_refused_everywhere_and_told_how_to_get_one() {
    // Only root can act as another user.
    if !rustix::process::geteuid().is_root() || !have("curl") {
        return;
    }
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let curl = |user, path: &str, more: &[&str]| {
        let mut curl = Command::new("curl");
        curl.args(["-qisS", "--noproxy", "*", &format!("{}{path}", daemon.url)]).args(more);
        Output::of(curl.uid(user).gid(user).current_dir("/")).stdout
    };
    let status = format!("/corpusd.v1.{STATUS}");
    let grpc = ["--http2-prior-knowledge", "-H", "content-type: application/grpc", "-d", ""];
    for (path, more) in [("/archive", &[][..]), ("/metrics", &[]), (&status, &["--json", "{}"]), (&status, &grpc)] {
        assert!(curl(NOBODY, path, more).replace("%20", " ").contains("corpusd token NAME"), "{path}");
        assert!(!curl(0, path, more).replace("%20", " ").contains("corpusd token NAME"), "{path}");
    }
    assert!(curl(NOBODY, "/healthz", &[]).starts_with("HTTP/1.1 200"));

    let token = scratch.ok(&["token", "guest", "--scope", "check"]).stdout;
    let bearer = format!("Authorization: Bearer {}", token.trim());
    assert!(curl(NOBODY, &status, &["--json", "{}", "-H", &bearer]).starts_with("HTTP/1.1 200"));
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

#[test]
fn a_reload_takes_a_renewed_certificate_and_never_turns_tls_off() {
    if !have("openssl") {
        return;
    }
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
