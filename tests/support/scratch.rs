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
    /// The settings of its own part of a PostgreSQL database, if it has one.
    store: String,
}

impl Scratch {
    /// With `CORPUSD_TEST_STORE=postgres`, its store is in PostgreSQL.
    pub fn new() -> Self {
        if std::env::var("CORPUSD_TEST_STORE").is_ok_and(|engine| engine == "postgres") {
            return Self::on_postgres().expect("set CORPUSD_TEST_POSTGRES");
        }
        Self::on_sqlite()
    }

    pub fn on_sqlite() -> Self {
        let folder = tempfile::Builder::new().prefix("corpusd-test-").tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder, store: String::new() }
    }

    /// With an empty schema in the database that `CORPUSD_TEST_POSTGRES` names, if it names one.
    pub fn on_postgres() -> Option<Self> {
        let url = std::env::var("CORPUSD_TEST_POSTGRES").ok();
        assert!(url.is_some() || std::env::var_os("CORPUSD_TEST_ALL").is_none(), "set CORPUSD_TEST_POSTGRES");
        let (url, schema) = (url?, format!("test_{}", fastrand::u64(..)));
        postgres::Client::connect(&url, postgres::NoTls)
            .unwrap()
            .batch_execute(&format!("CREATE SCHEMA {schema}"))
            .unwrap();
        let store = format!("\n[store]\nurl = '{url}?options=-csearch_path%3D{schema}'\nlease_seconds = 4\n");
        let scratch = Self { store, ..Self::on_sqlite() };
        scratch.config("");
        Some(scratch)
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
        self.write("test-settings.toml", format!("{toml}{}", self.store));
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
