//! The commands that keep a corpus, and the help for all commands.

use corpusd::api;
use serde_json::{Value, json};

use crate::support::{Prose, Scratch, drain};

#[test]
fn every_command_has_help_with_an_example_and_is_in_the_manual() {
    let (scratch, manual) = (Scratch::new(), include_str!("../../docs/commands.md"));
    let help = scratch.ok(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|command| *command != "help").collect();
    assert!(commands.len() >= 20 && help.contains("Examples:"));
    scratch.ok(&["man", "pages"]);
    let completions = scratch.ok(&["completions", "bash"]).stdout;
    for command in commands {
        let help = scratch.ok(&[command, "--help"]).stdout;
        assert!(help.split_once("Example").unwrap().1.contains(&format!("corpusd {command}")), "{command}");
        assert!(manual.contains(&format!("`{command}")) && completions.contains(command), "{command}");
        assert!(scratch.read(format!("pages/corpusd-{command}.1")).contains(".TH"));
    }
}

#[test]
fn wrong_usage_exits_with_two_and_touches_nothing() {
    let scratch = Scratch::new();
    for args in [
        "check",
        "compare a.txt",
        "delete",
        "delete --order 1 --author w1",
        "check a.txt --for-writer",
        "check a.txt --only-older",
        "ingest a --date 01/02/2024",
        "duplicates --threshold 0",
        "reindex --cancel --rollback",
        "status",
    ] {
        let output = scratch.run(&args.split(' ').collect::<Vec<_>>());
        assert!(output.code == 2 && output.stdout.is_empty(), "{args}: {output:?}");
    }
    assert!(!scratch.data().exists());
}

#[test]
fn ingest_takes_metadata_from_the_layout_the_flags_and_a_manifest() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    scratch.write("archive/w1/10/a.txt", prose.text(100));
    scratch.write("archive/w2/11/b.txt", prose.text(100));
    scratch.write("orders.csv", "path,role\nw2/11/b.txt,material\n");
    let args =
        ["ingest", "archive", "--layout", "{author}/{order}/**", "--role", "deliverable", "--manifest", "orders.csv"];
    assert!(scratch.ok(&args).stdout.starts_with("2 added, 0 updated, 0 unchanged, 0 skipped, 0 failed; 2 orders"));
    assert!(scratch.ok(&args).stdout.starts_with("0 added, 0 updated, 2 unchanged"));
    let facts = |author| {
        let metadata = scratch.ok(&["list", "--json", "--author", author]).one::<api::Document>().metadata.unwrap();
        (metadata.role(), metadata.order_id)
    };
    assert_eq!([facts("w1"), facts("w2")], [(api::Role::Deliverable, "10".into()), (api::Role::Material, "11".into())]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_ingested_and_checked() {
    let scratch = Scratch::new();
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xE9 100%.txt");
    scratch.write(name, Prose::new(5).text(100));
    let run = |command| crate::support::Output::of(scratch.command(&[command]).arg(name)).exits(0).stdout;
    assert!(run("ingest").starts_with("1 added"));
    assert!(run("check").contains("100% reused"));
}

#[test]
fn a_failed_file_is_listed_and_retried() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(2));
    scratch.write("archive/1/good.txt", prose.text(100));
    scratch.write("archive/2/late.txt", "");
    assert!(scratch.run(&["ingest", "archive"]).exits(1).stderr.contains("2/late.txt"));
    assert_eq!(scratch.ok(&["failed", "--json"]).one::<api::FileProblem>().error.unwrap().reason, "EMPTY");
    scratch.write("archive/2/late.txt", prose.text(100));
    assert_eq!(scratch.ok(&["failed", "--retry", "--json"]).one::<api::IngestSummary>().added, 1);
    assert_eq!(scratch.ok(&["failed"]).stdout, "");
}

#[test]
fn a_corpus_is_searched_pruned_reindexed_backed_up_and_restored() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    let essay = format!("Tidal turbines. {}", prose.text(100));
    for (order, text) in [(1, essay.clone()), (2, essay), (3, prose.text(100)), (4, prose.text(100))] {
        scratch.write(format!("archive/{order}/a.txt"), text);
    }
    scratch.ok(&["ingest", "archive"]);
    assert_eq!(scratch.ok(&["search", "tidal", "turbine", "--json"]).lines::<api::SearchHit>().len(), 2);
    let first = scratch.ok(&["search", "tidal", "--limit", "1"]);
    assert!(first.stdout.lines().count() == 2 && first.stdout.contains("Tidal") && first.stderr.contains("--limit"));
    assert_eq!(scratch.ok(&["duplicates", "--json"]).one::<Value>()["documents"].as_array().unwrap().len(), 2);

    std::fs::remove_file(scratch.path("archive/3/a.txt")).unwrap();
    assert!(scratch.ok(&["ingest", "archive"]).stdout.contains("1 missing"));
    assert_eq!(scratch.ok(&["prune", "archive"]).stdout, "Deleted 1 missing document\n");
    assert!(scratch.ok(&["delete", "--order", "4"]).stdout.starts_with("Deleted 1 document\n"));

    let generation = || scratch.status().index.unwrap().generation;
    let before = generation();
    scratch.ok(&["reindex"]);
    assert!(generation() > before);
    scratch.ok(&["reindex", "--rollback"]);
    assert_eq!(generation(), before);
    assert_eq!(scratch.ok(&["reindex", "--cancel"]).stdout, "No rebuild was under way\n");

    scratch.ok(&["backup", "copy.db"]);
    scratch.run(&["restore", "copy.db"]).exits(2);
    assert!(scratch.ok(&["restore", "copy.db", "--data", "new"]).stdout.starts_with("Restored 2 documents"));
    scratch.ok(&["verify", "--data", "new"]);
    assert_eq!(scratch.check(&["archive/1/a.txt", "--data", "new"]).sources.len(), 2);
}

#[test]
fn an_audit_shows_who_recycles_and_goes_on_where_it_stopped() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(4));
    let essay = prose.text(100);
    for (path, text, date) in
        [("10", &essay, "2021-01-01"), ("9", &essay, "2022-01-01"), ("=1+1", &prose.text(100), "2023-01-01")]
    {
        scratch.write(format!("{date}/{path}/a.txt"), text);
        scratch.ok(&["ingest", date, "--role", "deliverable", "--author", "w1", "--date", date]);
    }
    assert!(scratch.ok(&["audit", "audit.csv"]).stdout.contains("w1: 1 of 3 deliverables"));
    let whole = scratch.read("audit.csv");
    let rows: Vec<Vec<_>> = whole.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let seen: Vec<_> = rows.iter().map(|row| (row[0], row[4], row[9])).collect();
    assert_eq!(seen, [("'=1+1", "0.0000", ""), ("9", "1.0000", "10"), ("10", "0.0000", "")]);

    // As if it had been killed while writing its second row.
    let daemon = scratch.serve(&[]);
    let messages = drain(daemon.admin().audit(api::AuditRequest::default())).unwrap();
    let first = messages.iter().find(|message| message.document.is_some()).unwrap();
    let row = json!({"order": "10", "author": "w1", "counted_words": 1, "matched_words": 0, "failed": false,
        "complete": false,
        "cells": vec!["earlier"; 14], "resume_token": first.resume_token});
    scratch.write("audit.csv.partial", format!("{row}\n{{\"order\": \"9"));
    let notices = scratch.ok(&["audit", "audit.csv"]).stderr;
    assert!(
        notices.contains("going on after 1 row") && notices.contains("1 deliverable could be checked only in part")
    );
    let resumed = scratch.read("audit.csv");
    assert!(resumed.lines().take(3).eq(whole.lines().take(3)) && resumed.lines().count() == 4, "{resumed}");
    assert!(resumed.ends_with("earlier\r\n") && !scratch.path("audit.csv.partial").exists());
}

#[test]
fn an_audit_quotes_a_name_that_a_spreadsheet_would_split_into_a_formula() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a;=1+1.txt", Prose::new(6).text(100));
    scratch.ok(&["ingest", "archive", "--role", "deliverable"]);
    scratch.ok(&["audit", "audit.csv"]);
    assert!(scratch.read("audit.csv").contains(",\"1/a;=1+1.txt\","));
}

#[test]
fn an_audit_that_cannot_begin_leaves_no_file() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", Prose::new(5).text(100));
    scratch.ok(&["ingest", "archive"]);
    assert!(
        scratch
            .run(&["audit", "audit.csv", "--author", "nobody"])
            .exits(2)
            .stderr
            .contains("no deliverable is selected")
    );
    assert!(!scratch.path("audit.csv.partial").exists() && !scratch.path("audit.csv").exists());
}

#[test]
fn the_binary_carries_its_notices() {
    assert_eq!(Scratch::new().ok(&["notices"]).stdout, include_str!("../../docs/notices.txt"));
}
