//! Commands on a data folder that something else is using.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use corpusd::api;

use crate::support::{Output, Prose, Scratch};

#[test]
fn commands_go_through_the_daemon_however_long_the_path() {
    let (scratch, essay) = (Scratch::new(), Prose::new(1).text(200));
    let data = format!("{}/data", "long-name-".repeat(20));
    let daemon = scratch.serve(&["--data", &data]);
    let mode = scratch.path(&data).join("corpusd.sock").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    scratch.write("archive/7/final.txt", &essay);
    let run = |args: &[&str]| scratch.ok(&[args, &["--data", &data]].concat());
    run(&["ingest", "archive", "--role", "deliverable"]);
    assert_eq!(daemon.check(&essay).similarity, 1.0);
    assert!(run(&["status"]).stdout.contains("running; jobs"));
    assert!(run(&["check", "archive/7/final.txt"]).stdout.contains("100% reused"));
    for command in ["list", "duplicates", "failed", "prune", "reextract", "reindex", "verify", "backup"] {
        run(&[command]);
    }
    run(&["audit", "audit.csv"]);
    run(&["delete", "--order", "7"]);
    assert_eq!(daemon.check(&essay).outcome(), api::Outcome::NoMatches);
}

#[test]
fn the_socket_of_a_killed_daemon_stops_nothing() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    daemon.add("kept", &Prose::new(2).text(100));
    daemon.kill();
    assert!(scratch.data().join("corpusd.sock").exists());
    assert!(scratch.ok(&["status"]).stdout.contains("not running"));
    let _daemon = scratch.serve(&[]);
    assert!(scratch.ok(&["status"]).stdout.contains("running; jobs"));
    assert_eq!(scratch.status().documents, 1);
}

#[test]
fn a_second_command_waits_for_the_first_and_says_so() {
    let (scratch, essay) = (Scratch::new(), Prose::new(3).text(100));
    scratch.write("archive/1/a.txt", &essay);
    let first_line = |child: &mut std::process::Child| {
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        line
    };
    let start = |args: &[&str]| {
        scratch.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    // The first holds the folder until its standard input ends.
    let mut first = start(&["check", "-", "--archive", "archive", "--data", "corpusd-data"]);
    assert!(first_line(&mut first).contains("1 added"));
    let mut second = start(&["status", "--json"]);
    assert!(first_line(&mut second).contains("waiting for another corpusd"));

    std::io::Write::write_all(&mut first.stdin.take().unwrap(), essay.as_bytes()).unwrap();
    assert!(Output::from(first.wait_with_output().unwrap()).exits(0).stdout.contains("100% reused"));
    let status: api::GetStatusResponse = Output::from(second.wait_with_output().unwrap()).exits(0).one();
    assert_eq!(status.documents, 1);
}
