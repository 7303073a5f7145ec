//! A library is a folder apart from the archive, and no check is complete without it.

use std::fs;
use std::path::{Path, PathBuf};

use api::{FlagKind, LibraryState, Outcome};

use super::*;
use crate::support::{Daemon, call, until};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    entries.filter(|path| path.is_file() && !path.file_name().unwrap().to_string_lossy().starts_with('.')).collect()
}

/// As `cp -r` does, which gives the files new times.
fn copy(from: &Path, to: &Path) {
    for file in files(from) {
        let target = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, fs::read(file).unwrap()).unwrap();
    }
}

#[track_caller]
fn assert_state(daemon: &Daemon, state: LibraryState) {
    let (report, status) = (daemon.check(&article(99)), daemon.status());
    let is_ready = state == LibraryState::Ready;
    assert_eq!(status.libraries[0].state(), state);
    assert_eq!(report.outcome(), if is_ready { Outcome::NoMatches } else { Outcome::Incomplete });
    assert_eq!(report.flags.iter().any(|flag| flag.kind() == FlagKind::LibraryNotChecked), !is_ready);
    assert_eq!(status.warnings.iter().any(|warning| warning.contains("library open")), !is_ready);
}

#[test]
fn a_library_is_in_no_count_search_erasure_backup_or_writers_figures() {
    let scratch = Scratch::new();
    add(&scratch, lines([1]));
    scratch.write("archive/7/final.txt", article(1));
    scratch.ok(&["ingest", "archive", "--author", "w1"]);
    let writer: Value = scratch.ok(&["writers", "--json"]).one();
    assert_eq!((&writer["orders"], &writer["ordersWithReuse"]), (&json!(1), &json!(0)));
    scratch.ok(&["delete", "--order", "7"]);
    assert_eq!(scratch.status().documents, 0);
    let word = article(1).split(' ').nth(1).unwrap().to_owned();
    assert!(!scratch.ok(&["search", &word, "--json"]).stdout.contains(&word));
    assert_eq!(sources(&check(&scratch, &article(1), &[])), ["Article 1"]);

    // The restored corpus knows what it lacks.
    let backup = scratch.path("backup.sqlite").to_string_lossy().into_owned();
    scratch.ok(&["backup", &backup]);
    let restored = Scratch::new();
    restored.ok(&["restore", &backup]);
    assert_eq!(check(&restored, &article(1), &[]).outcome(), Outcome::Incomplete);
    restored.ok(&["library", "remove", "open"]);
    assert_eq!(check(&restored, &article(1), &[]).outcome(), Outcome::NoMatches);
}

#[test]
fn any_lost_cut_or_changed_file_makes_checks_incomplete_until_it_is_back() {
    let scratch = Scratch::new();
    add(&scratch, lines(1..4));
    let (daemon, folder) = (scratch.serve(&[]), scratch.data().join("libraries/open"));
    assert_state(&daemon, LibraryState::Ready);
    for file in files(&folder) {
        let whole = fs::read(&file).unwrap();
        let changed =
            Vec::from_iter((0..whole.len()).map(|at| if at == whole.len() / 2 { 0xff ^ whole[at] } else { whole[at] }));
        for damage in [Some(changed), Some(whole[..whole.len() / 2].to_vec()), None] {
            damage.map_or_else(|| fs::remove_file(&file), |bytes| fs::write(&file, bytes)).unwrap();
            assert_state(&daemon, LibraryState::Damaged);
        }
        fs::write(&file, whole).unwrap();
        assert_state(&daemon, LibraryState::Ready);
    }
    fs::remove_dir_all(scratch.data().join("libraries")).unwrap();
    assert_state(&daemon, LibraryState::Missing);
    assert!(scratch.ok(&["library", "list"]).stdout.contains("no copy"));
    scratch.ok(&["library", "remove", "open"]);
    assert!(daemon.check(&article(99)).complete && daemon.status().libraries.is_empty());
    scratch.run(&["library", "remove", "open"]).exits(2);
}

#[test]
fn verify_finds_damage_that_left_no_trace_and_a_rebuild_mends_the_index() {
    let scratch = Scratch::new();
    add(&scratch, lines(1..4));
    let mut index = files(&scratch.data().join("libraries/open/index")).into_iter();
    let file = index.find(|file| file.extension().is_some_and(|end| end == "pos")).unwrap();
    let (mut bytes, time) = (fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());
    bytes[9] ^= 1;
    fs::write(&file, bytes).unwrap();
    fs::File::open(&file).unwrap().set_modified(time).unwrap();
    let verified = scratch.run(&["verify"]);
    assert!(verified.code != 0 && format!("{verified:?}").contains("library open"), "{verified:?}");
    assert!(!check(&scratch, &article(1), &[]).complete);
    scratch.ok(&["library", "rebuild", "open"]);
    let report = check(&scratch, &article(1), &[]);
    assert_eq!((report.complete, sources(&report)), (true, vec!["Article 1".to_owned()]));
    scratch.ok(&["verify"]);
}

#[test]
fn an_old_library_answers_incompletely_and_a_daemon_rebuilds_it_from_its_own_texts() {
    let scratch = Scratch::new();
    let old_schema = format!("index.schema_version={}", add(&scratch, lines([1])).schema_version - 1);
    scratch.ok(&["library", "add", "open", "published", "--set", &old_schema, "--title", "Old"]);
    fs::remove_file(scratch.path("published")).unwrap();
    scratch.ok(&["reindex"]);
    let report = check(&scratch, &article(1), &[]);
    assert_eq!((report.complete, report.sources.len()), (false, 1));
    assert_eq!(scratch.status().libraries[0].state(), LibraryState::Outdated);
    let daemon = scratch.serve(&[]);
    until("the rebuild", || daemon.status().libraries[0].state() == LibraryState::Ready);
    let report = daemon.check(&article(1));
    assert_eq!((report.complete, report.sources.len(), daemon.status().libraries[0].title.as_str()), (true, 1, "Old"));
}

#[test]
fn a_copied_folder_answers_in_another_corpus_and_in_its_jobs() {
    let (first, second) = (Scratch::new(), Scratch::new());
    add(&first, lines([1]));
    let daemon = second.serve(&[]);
    copy(&first.data().join("libraries/open"), &second.data().join("libraries/open"));
    let content = Some(api::check_submission_request::Content::Text(article(1)));
    let check = Some(api::CheckSubmissionRequest { content, ..Default::default() });
    let id = call(daemon.jobs().submit_job(api::SubmitJobRequest { check, ..Default::default() })).job.unwrap().id;
    let result = || call(daemon.jobs().get_job(api::GetJobRequest { id: id.clone() })).result;
    assert_eq!(sources(&crate::support::poll("the job", result).report.unwrap()), ["Article 1"]);
    second.ok(&["library", "add", "open", "--copied"]);
    fs::remove_dir_all(second.data().join("libraries/open")).unwrap();
    assert_state(&daemon, LibraryState::Missing);
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_node_without_a_copy_answers_incompletely_until_it_has_one() {
    let scratch = Scratch::on_postgres();
    let other = scratch.serve(&["--data", "other"]);
    until("the node", || other.status().index.unwrap().ready);
    add(&scratch, lines([1]));
    assert_state(&other, LibraryState::Missing);
    copy(&scratch.data().join("libraries/open"), &scratch.path("other/libraries/open"));
    assert_state(&other, LibraryState::Ready);
    assert_eq!(sources(&other.check(&article(1))), ["Article 1"]);
}
