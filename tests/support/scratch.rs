//! A scratch folder in which the real binary runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use corpusd::api;
use serde::de::DeserializeOwned;

use super::Daemon;

pub struct Scratch {
    root: PathBuf,
    _folder: tempfile::TempDir,
    /// The URL of its own part of a PostgreSQL database, if it has one.
    url: Option<String>,
}

impl Scratch {
    /// With `CORPUSD_TEST_STORE=postgres`, its store is in PostgreSQL.
    pub fn new() -> Self {
        if std::env::var("CORPUSD_TEST_STORE").is_ok_and(|engine| engine == "postgres") {
            return Self::on_postgres();
        }
        Self::on_sqlite()
    }

    pub fn on_sqlite() -> Self {
        let folder = tempfile::Builder::new().prefix("corpusd-test-").tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder, url: None }
    }

    /// With an empty schema in the database that `CORPUSD_TEST_POSTGRES` names.
    pub fn on_postgres() -> Self {
        let url = std::env::var("CORPUSD_TEST_POSTGRES").expect("set CORPUSD_TEST_POSTGRES");
        let schema = format!("test_{}", fastrand::u64(..));
        postgres::Client::connect(&url, postgres::NoTls)
            .unwrap()
            .batch_execute(&format!("CREATE SCHEMA {schema}"))
            .unwrap();
        let scratch = Self { url: Some(format!("{url}?options=-csearch_path%3D{schema}")), ..Self::on_sqlite() };
        scratch.config("");
        scratch
    }

    /// A connection to its store in PostgreSQL.
    pub fn database(&self) -> postgres::Client {
        postgres::Client::connect(self.url.as_ref().unwrap(), postgres::NoTls).unwrap()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// The data folder that commands use by default.
    pub fn data(&self) -> PathBuf {
        self.path("corpusd-data")
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Sets the TOML settings of every later command and daemon.
    pub fn config(&self, toml: &str) {
        let store = self.url.as_ref().map(|url| format!("\n[store]\nurl = '{url}'\nlease_seconds = 4\n"));
        self.write("test-settings.toml", format!("{toml}{}", store.unwrap_or_default()));
    }

    /// The binary, ready to run in this folder and untouched by the caller's own settings.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corpusd"));
        command.args(args).current_dir(&self.root).stdin(Stdio::null());
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("CORPUSD_") || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        if self.path("test-settings.toml").exists() {
            command.env("CORPUSD_CONFIG", self.path("test-settings.toml"));
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        Output::of(&mut self.command(args))
    }

    /// Runs a command that must exit with 0.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Output {
        self.run(args).exits(0)
    }

    /// Runs `check --json` with these arguments, and returns its one report.
    #[track_caller]
    pub fn check(&self, args: &[&str]) -> api::Report {
        self.ok(&[&["check", "--json"], args].concat()).one()
    }

    #[track_caller]
    pub fn status(&self) -> api::GetStatusResponse {
        self.ok(&["status", "--json"]).one()
    }

    /// Starts `serve` on a free port, with these further arguments.
    #[track_caller]
    pub fn serve(&self, args: &[&str]) -> Daemon {
        Daemon::start(self.serve_command(args))
    }

    /// The command behind `serve`, for a test that changes its environment before `Daemon::start`.
    pub fn serve_command(&self, args: &[&str]) -> Command {
        self.command(&[&["serve", "--listen", "127.0.0.1:0"], args].concat())
    }
}

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    /// The exit status, or -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "wrong exit status\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Each line of standard output, as `serde_json::Value` or an API message.
    #[track_caller]
    pub fn lines<T: DeserializeOwned>(&self) -> Vec<T> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in: {line}"));
        self.stdout.lines().map(parse).collect()
    }

    /// The only line of standard output, likewise.
    #[track_caller]
    pub fn one<T: DeserializeOwned>(&self) -> T {
        let mut lines = self.lines();
        assert_eq!(lines.len(), 1, "expected one line\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        lines.remove(0)
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
