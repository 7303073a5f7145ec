//! PostgreSQL as firms run it. Most of these tests start a server of their own, so that they can break it.

mod connecting;
mod failing;
mod values;

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use super::*;
use crate::support::{Output, reason, until, wait};

/// Stopped when dropped.
struct Server {
    scratch: Scratch,
    port: u16,
}

impl Server {
    fn unmade() -> Self {
        let (scratch, port) =
            (Scratch::on_sqlite(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
        fs::set_permissions(scratch.root(), fs::Permissions::from_mode(0o777)).unwrap();
        Self { scratch, port }
    }

    fn new() -> Self {
        let server = Self::unmade();
        server.run("initdb", &["-D", "db", "-A", "trust", "-U", "corpusd", "-E", "UTF8", "--no-sync"]);
        server.start("");
        server
    }

    /// PostgreSQL refuses to run as root.
    fn command(&self, program: &str) -> Command {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let path = versions.map(|version| version.path().join("bin").join(program)).filter(|path| path.exists()).max();
        let mut command = Command::new(if rustix::process::geteuid().is_root() { "runuser" } else { "env" });
        if rustix::process::geteuid().is_root() {
            command.args(["-u", "postgres", "--"]);
        }
        command.arg(path.unwrap_or_else(|| PathBuf::from(program))).current_dir(self.scratch.root());
        command
    }

    #[track_caller]
    fn run(&self, program: &str, args: &[&str]) {
        Output::of(self.command(program).args(args)).exits(0);
    }

    fn start(&self, settings: &str) {
        let options = format!("-p {} -h 127.0.0.1 -k '' -c fsync=off {settings}", self.port);
        self.run("pg_ctl", &["start", "-D", "db", "-l", "log", "-t", "180", "-o", &options]);
    }

    fn stop(&self) {
        self.command("pg_ctl").args(["stop", "-D", "db", "-m", "fast"]).output().unwrap();
    }

    fn url(&self) -> String {
        format!("postgres://corpusd@127.0.0.1:{}/postgres", self.port)
    }

    /// A copy of its files, as a server that has not been started.
    fn base_backup(&self, flags: &[&str]) -> Self {
        let copy = Self::unmade();
        copy.run("pg_basebackup", &[&["-D", "db", "-c", "fast", "--no-sync", "-d", &self.url()], flags].concat());
        copy
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

fn using(url: &str) -> Scratch {
    let scratch = Scratch::on_sqlite();
    scratch.config(&format!("[store]\nurl = {url:?}"));
    scratch
}

/// The report on a text, unless the check is refused for now.
fn try_check(daemon: &Daemon, text: &str) -> Option<api::Report> {
    let content = Some(api::check_submission_request::Content::Text(text.to_owned()));
    match wait(daemon.corpus().check_submission(api::CheckSubmissionRequest { content, ..Default::default() })) {
        Err(refusal) if reason(&refusal).ends_with("_UNAVAILABLE") => None,
        answer => answer.unwrap().into_inner().report,
    }
}

/// The sources in the first report that a node gives.
fn first_answer(daemon: &Daemon, text: &str) -> Vec<String> {
    source_paths(&poll("an answer", || try_check(daemon, text)))
}

fn shared_url() -> String {
    env::var("CORPUSD_TEST_POSTGRES").unwrap()
}
