//! `check`, `compare` and `extract` on the command line.

use std::process::Stdio;

use corpusd::api::{self, Outcome};
use serde_json::Value;

use crate::support::{Output, Prose, Scratch, docx, zip};

/// A corpus of one document in order 7, its copy in "copy.txt", and an original in "own.txt".
fn corpus() -> (Scratch, String) {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    let essay = prose.text(180);
    scratch.write("archive/7/final.txt", &essay);
    scratch.write("copy.txt", &essay);
    scratch.write("own.txt", prose.text(180));
    scratch.ok(&[
        "ingest",
        "archive",
        "--role",
        "deliverable",
        "--author",
        "w1",
        "--label",
        "law",
        "--date",
        "2020-05-01",
    ]);
    (scratch, essay)
}

fn outcomes(output: &Output) -> Vec<Outcome> {
    output.lines::<api::Report>().iter().map(api::Report::outcome).collect()
}

#[test]
fn each_input_gets_a_line_in_order_and_a_bad_one_changes_only_the_exit_status() {
    let (scratch, essay) = corpus();
    scratch.write("empty.txt", "");
    let picture = [0xFF, 0, 1, 2, 0, 0, 0, 7].repeat(50);
    scratch.write("both.zip", zip(&[("a.docx", &docx(&essay)), ("x.bin", &picture), ("b.txt", essay.as_bytes())]));
    let inputs = ["own.txt", "empty.txt", "both.zip", "none.txt", "copy.txt"].repeat(8);
    let output = scratch.run(&[&["check", "--json"], &inputs[..]].concat()).exits(1);
    let seen = |line: &Value| format!("{} {}", line["name"], line.pointer("/error/reason").unwrap_or(&line["outcome"]));
    let expected = [
        r#""own.txt" "OUTCOME_NO_MATCHES""#,
        r#""empty.txt" "EMPTY""#,
        r#""both.zip/a.docx" "OUTCOME_MATCHES""#,
        r#""both.zip/x.bin" "UNSUPPORTED_FORMAT""#,
        r#""both.zip/b.txt" "OUTCOME_MATCHES""#,
        r#""none.txt" "FILE_UNREADABLE""#,
        r#""copy.txt" "OUTCOME_MATCHES""#,
    ];
    assert_eq!(output.lines().iter().map(seen).collect::<Vec<_>>(), expected.repeat(8));
    assert!(output.stderr.contains("x.bin") && output.stderr.contains("none.txt"));
    scratch.ok(&["check", "both.zip"]);
    let compared = scratch.ok(&["compare", "both.zip", "copy.txt", "--json"]);
    assert_eq!(compared.lines().iter().map(seen).collect::<Vec<_>>(), [2, 4, 3].map(|at| expected[at]));
    assert_eq!(scratch.status().documents, 1);
}

#[test]
fn the_json_prints_zero_and_false() {
    let (scratch, _) = corpus();
    let clean: Value = scratch.ok(&["check", "own.txt", "--json"]).one();
    assert_eq!((&clean["similarity"], &clean["words"]["matched"]), (&0.0.into(), &0.into()));
    let copy: Value = scratch.ok(&["check", "copy.txt", "--json"]).one();
    assert_eq!(copy["sources"][0]["document"]["path"], "7/final.txt");
    assert_eq!(copy["sources"][0]["passages"][0]["quoted"], false);
}

#[test]
fn each_option_changes_what_counts() {
    let (scratch, _) = corpus();
    let id = scratch.ok(&["list", "--json"]).one::<api::Document>().id;
    let counts = |flags: &str| {
        let flags: Vec<_> = flags.split(' ').collect();
        !scratch.check(&[&["copy.txt"], &flags[..]].concat()).sources.is_empty()
    };
    for flags in [
        "--order 7",
        "--shortest-match 1000",
        "--source-order 8",
        "--source-author w2",
        "--source-role material",
        "--source-label tax",
        "--source-path 8/",
        "--since 2020-05-02",
        "--before 2020-05-01",
        &format!("--exclude {id}"),
    ] {
        assert!(!counts(flags), "{flags}");
    }
    assert!(counts("--order 7 --count-anyway same-order,references"));
    assert!(counts("--source-order 7 --source-role deliverable --source-label law --since 2020-05-01T00:00:00Z"));
    assert!(scratch.check(&["copy.txt", "--author", "w1"]).sources[0].same_author);
    assert_eq!(scratch.check(&["copy.txt", "--include-text"]).text, scratch.read("copy.txt"));
    assert_eq!(scratch.check(&["--document", &id, "--only-older"]).outcome(), Outcome::NoMatches);

    scratch.write("longer.txt", scratch.read("copy.txt") + "\n\n" + &scratch.read("own.txt"));
    let briefed = scratch.check(&["longer.txt", "--template", "copy.txt"]);
    assert!(briefed.sources.is_empty() && briefed.set_aside[0].reason() == api::SetAsideReason::Template);
    assert!(scratch.run(&["check", "copy.txt", "--web"]).exits(2).stderr.contains("WEB_DISABLED"));
}

#[test]
fn files_meet_each_other_only_when_asked() {
    let (scratch, _) = corpus();
    scratch.write("twin.txt", scratch.read("own.txt"));
    let run = |more: &[&str]| scratch.run(&[&["check", "--json", "own.txt", "none.txt", "twin.txt"], more].concat());
    let ends = |output: Output| [outcomes(&output)[0], outcomes(&output.exits(1))[2]];
    assert_eq!(ends(run(&[])), [Outcome::NoMatches; 2]);
    assert_eq!(ends(run(&["--each-other"])), [Outcome::Matches; 2]);
    assert_eq!(ends(run(&["--add"])), [Outcome::NoMatches, Outcome::Matches]);
    assert_eq!(scratch.status().documents, 3);
}

#[test]
fn adding_a_file_again_stores_nothing_but_another_essay_of_that_name_is_kept_too() {
    let (scratch, _) = corpus();
    for _ in 0..2 {
        assert_eq!(scratch.check(&["own.txt", "--add"]).outcome(), Outcome::NoMatches);
    }
    scratch.write("own.txt", Prose::new(2).text(100));
    scratch.check(&["own.txt", "--add", "--role", "material"]);
    assert_eq!(scratch.status().documents, 3);
    assert_eq!(scratch.ok(&["list", "--role", "material", "--json"]).one::<api::Document>().path, "own.txt");
}

#[test]
fn an_archive_is_ingested_into_a_temporary_corpus_that_leaves_nothing_behind() {
    let (scratch, essay) = (Scratch::new(), Prose::new(3).text(100));
    scratch.write("archive/1/a.txt", &essay);
    scratch.write("copy.txt", &essay);
    assert!(scratch.run(&["check", "copy.txt"]).exits(2).stderr.contains("NO_CORPUS"));
    std::fs::create_dir(scratch.path("tmp")).unwrap();
    let check = |archive| {
        Output::of(
            scratch.command(&["check", "copy.txt", "--json", "--archive", archive]).env("TMPDIR", scratch.path("tmp")),
        )
    };
    assert_eq!(outcomes(&check("archive").exits(0)), [Outcome::Matches]);
    let mistyped = check("archvie");
    assert!(mistyped.code != 0 && mistyped.stdout.is_empty(), "a wrong folder must not give a clean result");
    assert!(!scratch.data().exists() && scratch.path("tmp").read_dir().unwrap().next().is_none());
}

#[test]
fn plain_output_shows_sentences_side_by_side_and_folds_near_copies() {
    let (scratch, essay) = corpus();
    scratch.write("later/9/draft.txt", essay.clone() + " One more closing remark.");
    scratch.ok(&["ingest", "later"]);
    let shown = scratch.ok(&["check", "copy.txt"]).stdout;
    assert!(shown.starts_with("copy.txt: 100% reused, from 1 source"), "{shown}");
    assert!(
        shown.contains("1.  7/final.txt")
            && shown.contains("Also in 1 document: 9/draft.txt")
            && !shown.contains("\n2. ")
    );
    let rows: Vec<_> = shown.lines().filter_map(|line| line.split_once(" | ")).skip(1).collect();
    assert!(rows.iter().all(|(left, right)| left.trim() == *right && left.len() == rows[0].0.len()), "{shown}");
    assert!(rows.iter().flat_map(|row| row.1.split(' ')).eq(essay.split_whitespace()), "{shown}");
}

#[test]
fn control_characters_never_reach_a_terminal() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(4));
    let essay = prose.text(300).replacen(' ', " \u{1b}[2J\u{9b}\u{202e} ", 1);
    let name = "a\u{1b}]0;title\u{7}\n.txt";
    scratch.write(format!("archive/1/{name}"), &essay);
    scratch.write(format!("archive/2/{name}"), "");
    scratch.write(name, &essay);
    let word = essay.split(' ').next().unwrap();
    for args in [&["ingest", "archive"][..], &["check", name], &["list"], &["failed"], &["search", word]] {
        let output = scratch.run(args);
        let shown = output.stdout + &output.stderr;
        assert!(shown.contains(r"a\u{1b}]0;title\u{7}\n.txt"), "{shown}");
        assert!(!shown.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{shown:?}");
    }
}

#[test]
fn reports_are_written_as_files() {
    let (scratch, _) = corpus();
    scratch.ok(&["check", "copy.txt", "--html", "r.html", "--docx", "r.docx", "--csv", "r.csv"]);
    assert!(scratch.read("r.html").contains("7/final.txt") && scratch.read("r.csv").contains("copy.txt"));
    assert!(std::fs::read(scratch.path("r.docx")).unwrap().starts_with(b"PK"));
    scratch.ok(&["check", "copy.txt", "--html", "r.html", "--for-writer"]);
    assert!(!scratch.read("r.html").contains("7/final.txt"));
    scratch.ok(&["compare", "copy.txt", "archive/7/final.txt", "--html", "c.html"]);
    assert!(scratch.read("c.html").contains("100%"));

    let before = scratch.read("copy.txt");
    for wrong in [["--html", "./copy.txt"], ["--html", "none/r.html"], ["own.txt", "--docx=r.docx"]] {
        assert!(scratch.run(&[&["check", "copy.txt"], &wrong[..]].concat()).exits(2).stdout.is_empty());
    }
    assert_eq!(scratch.read("copy.txt"), before);
}

#[test]
fn pairs_are_compared_in_input_order_without_a_corpus() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(5));
    for number in 0..4 {
        scratch.write(format!("{number}.txt"), prose.text(100 + number * 900));
    }
    let mut random = fastrand::Rng::with_seed(5);
    let pairs: Vec<_> = (0..80).map(|_| (random.usize(..4), random.usize(..5))).collect();
    scratch
        .write("pairs.tsv", pairs.iter().map(|(a, b)| format!("{a}.txt\t{b}.txt\r\n")).collect::<Vec<_>>().join("\n"));
    let reports: Vec<api::Report> = scratch.run(&["compare", "--pairs", "pairs.tsv", "--json"]).exits(1).lines();
    assert_eq!(reports.len(), pairs.len());
    for (report, (a, b)) in reports.iter().zip(pairs) {
        assert_eq!(
            (&report.name, report.similarity == 1.0, report.error.is_some()),
            (&format!("{a}.txt"), a == b, b == 4)
        );
    }
    assert!(!scratch.data().exists());
    scratch.write("pairs.tsv", "0.txt\t1.txt\n0.txt 1.txt\n");
    assert!(scratch.run(&["compare", "--pairs", "pairs.tsv"]).exits(2).stderr.contains("line 2"));
}

#[test]
fn extract_prints_the_text_unchanged_and_a_closed_pipe_is_no_error() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "\u{FEFF}One\tsentence here.\r\nAnother one follows.");
    assert_eq!(scratch.ok(&["extract", "a.txt"]).stdout, "One\tsentence here.\r\nAnother one follows.");
    assert_eq!(scratch.ok(&["extract", "a.txt", "--json"]).one::<api::Extraction>().sentences.len(), 2);
    assert_eq!(
        scratch.run(&["extract", "b.txt", "--json"]).exits(1).one::<Value>()["error"]["reason"],
        "FILE_UNREADABLE"
    );

    scratch.write("long.txt", Prose::new(6).text(50_000));
    let mut child =
        scratch.command(&["extract", "long.txt"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Output::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}
