//! The settings file, and the environment and flags over it.

use corpusd::api;

use crate::support::{Output, Prose, Scratch};

const EXAMPLE: &str = include_str!("../../tools/packaging/corpusd.toml");

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let scratch = Scratch::new();
    scratch.write("a.txt", Prose::new(1).text(100));
    scratch.config("matching.guaranteed_run = 13");
    let used = |environment: Option<&str>, flags: &[&str]| {
        let mut command = scratch.command(&[&["compare", "a.txt", "a.txt", "--json"], flags].concat());
        command.envs(environment.map(|value| ("CORPUSD_MATCHING__GUARANTEED_RUN", value)));
        Output::of(&mut command).exits(0).one::<api::Report>().basis.unwrap().guaranteed_run
    };
    assert_eq!(used(None, &[]), 13);
    assert_eq!(used(Some("14"), &[]), 14);
    assert_eq!(used(Some("14"), &["--set", "matching.guaranteed_run=15"]), 15);
}

#[test]
fn an_override_takes_the_type_of_its_key() {
    let scratch = Scratch::new();
    let mut command = scratch.serve_command(&[]);
    command.env("CORPUSD_SERVER__ADMIN_TOKENS", "12345678901234567").env("CORPUSD_WEB__API_KEY", "true");
    let daemon = crate::support::Daemon::start(command);
    let status = |token| Output::of(scratch.command(&["status", "--remote", &daemon.url]).env("CORPUSD_TOKEN", token));
    status("12345678901234567").exits(0);
    status("12345678901234568").exits(2);
}

#[test]
fn a_wrong_setting_is_named_and_no_secret_is_shown() {
    let scratch = Scratch::new();
    let error = |output: Output| output.exits(2).stderr;
    scratch.config("[server]\n\nadmin_token = 'a-secret-that-must-not-print'");
    let unknown = error(scratch.run(&["status"]));
    assert!(
        unknown.contains("line 3") && unknown.contains("field admin_token.") && !unknown.contains("a-secret"),
        "{unknown}"
    );
    scratch.config("[server]\nadmin_tokens = 'a-secret-that-must-not-print'");
    let mistyped = error(scratch.run(&["status"]));
    assert!(mistyped.contains("line 2") && !mistyped.contains("a-secret"), "{mistyped}");

    scratch.config("");
    assert!(error(Output::of(scratch.command(&["status"]).env("CORPUSD_SERVER__PORT", "1"))).contains("SERVER__PORT"));
    assert!(error(scratch.run(&["status", "--set", "server.max_calls=many"])).contains("server.max_calls"));
    assert!(error(scratch.run(&["status", "--set", "server.check_tokens=short"])).contains("16 or more"));
    assert!(error(scratch.run(&["status", "--config", "none.toml"])).contains("none.toml"));
}

#[test]
fn the_data_folder_comes_from_the_flag_the_environment_or_the_file_and_can_hold_settings() {
    let scratch = Scratch::new();
    scratch.write("a.txt", Prose::new(2).text(100));
    scratch.write("settings.toml", "data = 'by-file'");
    let ingest = |more: &[&str]| scratch.command(&[&["ingest", "a.txt", "--config", "settings.toml"], more].concat());
    Output::of(ingest(&["--data", "by-flag"]).env("CORPUSD_DATA", "by-environment")).exits(0);
    assert!(scratch.path("by-flag").exists() && !scratch.path("by-environment").exists());
    Output::of(ingest(&[]).env("CORPUSD_DATA", "by-environment")).exits(0);
    assert!(scratch.path("by-environment").exists() && !scratch.path("by-file").exists());
    Output::of(&mut ingest(&[])).exits(0);
    assert!(scratch.path("by-file").exists());

    scratch.write("by-flag/corpusd.toml", "matching.stock_phrase_holders = 7");
    assert_eq!(scratch.check(&["a.txt", "--data", "by-flag"]).basis.unwrap().stock_phrase_holders, 7);
}

/// The example with every "#key = value" line switched on.
fn uncommented() -> String {
    let switch_on = |line: &'static str| line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_lowercase));
    let (before, rest) = EXAMPLE.split_once("#[[server.callers]]").unwrap();
    before
        .lines()
        .chain(rest.lines().skip(4))
        .map(|line| switch_on(line).unwrap_or(line))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn the_example_settings_load_and_hold_every_key() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "Some text to read.");
    for example in [EXAMPLE.to_owned(), uncommented()] {
        scratch.config(&example);
        scratch.ok(&["extract", "a.txt"]);
    }
    // The refusal of an unknown key lists the known ones.
    let known = |prefix: &str| -> Vec<String> {
        let refusal = scratch.run(&["extract", "a.txt", "--set", &format!("{prefix}unknown=1")]).exits(2).stderr;
        let mut keys: Vec<_> = refusal
            .rsplit_once("Expected")
            .unwrap()
            .1
            .split([' ', ',', '\n'])
            .filter(|word| word.starts_with(char::is_lowercase) && !["one", "of", "or"].contains(word))
            .map(str::to_owned)
            .collect();
        keys.sort();
        keys
    };
    let example: toml::Table = uncommented().parse().unwrap();
    let keys = |table: &toml::Table| table.keys().cloned().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(Vec::from_iter(keys(&example)), known(""));
    for (name, section) in example.iter().filter_map(|(name, value)| Some((name, value.as_table()?))) {
        let mut known = known(&format!("{name}."));
        known.retain(|key| key != "callers");
        assert_eq!(Vec::from_iter(keys(section)), known, "[{name}]");
    }
}
