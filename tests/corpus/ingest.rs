//! What an ingest stores, and what it makes of a second run.

use std::fs;

use super::*;
use crate::support::{docx, drain, zip};

#[test]
fn a_second_run_changes_only_what_changed() {
    let scratch = Scratch::new();
    for order in 1..=3 {
        scratch.write(format!("archive/{order}/final.txt"), essay(order));
    }
    let first = ingest(&scratch, &["archive"]);
    assert_eq!((counts(&first), first.orders_inferred), ([3, 0, 0, 0, 0], 3));
    let before = listed(&scratch);
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 3, 0, 0]);

    scratch.write("archive/1/final.txt", essay(1));
    scratch.write("archive/2/final.txt", essay(20));
    scratch.write("archive/4/final.txt", essay(4));
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [1, 1, 2, 0, 0]);
    let after = listed(&scratch);
    assert_eq!(after[0], before[0], "saving the same text again changes nothing, not even the date");
    assert_eq!(after[1].id, before[1].id);
    assert_eq!(matches(&scratch, &essay(2)), ["2/final.txt (earlier version)"]);
    assert_eq!(matches(&scratch, &essay(20)), ["2/final.txt"]);
    scratch.ok(&["verify"]);
}

#[test]
fn an_edit_that_keeps_size_and_modification_time_is_noticed() {
    let scratch = Scratch::new();
    let path = scratch.write("archive/1/a.txt", essay(1) + " Alpha.");
    let modified = path.metadata().unwrap().modified().unwrap();
    ingest(&scratch, &["archive"]);
    scratch.write("archive/1/a.txt", essay(1) + " Omega.");
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 1, 0, 0, 0]);
}

#[test]
fn two_archives_with_the_same_path_hold_two_documents_and_one_text() {
    let scratch = Scratch::new();
    scratch.write("north/1042/final.docx", docx(&essay(1)));
    scratch.write("south/1042/final.docx", docx(&essay(1)));
    ingest(&scratch, &["north"]);
    assert_eq!(counts(&ingest(&scratch, &["south"])), [1, 0, 0, 0, 0]);
    let status = scratch.status();
    assert_eq!((status.documents, status.texts, status.roots.len()), (2, 1, 2));
    assert_eq!(matches(&scratch, &essay(1)), ["1042/final.docx", "1042/final.docx"]);
}

#[test]
fn no_spelling_or_nesting_of_paths_stores_a_file_twice() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", essay(1));
    scratch.write("archive/2/b.txt", essay(2));
    scratch.write("archive/3/c.zip", zip(&[("c.txt", essay(3).as_bytes())]));
    std::os::unix::fs::symlink("archive", scratch.path("link")).unwrap();
    ingest(&scratch, &["archive/1", "archive/2/b.txt", "archive/3/c.zip", "archive/1/a.txt"]);
    assert_eq!(paths(&listed(&scratch)), ["a.txt", "b.txt", "c.txt"]);

    assert_eq!(ingest(&scratch, &["archive/"]).added, 0);
    for again in ["link", "archive/1/..", "archive/2", "archive/1/a.txt"] {
        let summary = ingest(&scratch, &[again]);
        assert_eq!((summary.added, summary.updated), (0, 0), "{again}");
    }
    let documents = listed(&scratch);
    assert_eq!(paths(&documents), ["1/a.txt", "2/b.txt", "3/c.zip/c.txt"]);
    assert_eq!(documents.iter().map(|d| metadata(d).order_id.as_str()).collect::<Vec<_>>(), ["1", "2", "3"]);
    assert_eq!(scratch.status().roots.iter().map(|root| root.documents).collect::<Vec<_>>(), [3]);
    scratch.ok(&["verify"]);
}

#[test]
fn bad_files_get_a_reason_and_stop_nothing() {
    let scratch = Scratch::new();
    let whole = docx(&essay(1));
    scratch.write("archive/1/cut.docx", &whole[..whole.len() / 2]);
    scratch.write("archive/1/empty.txt", "");
    scratch.write("archive/1/~$cut.docx", "a lock file");
    scratch.write("archive/2/good.txt", essay(2));
    for expected in [[1, 0, 0, 0, 3], [0, 0, 1, 0, 3]] {
        let summary = ingest(&scratch, &["archive", "no-such-folder"]);
        assert_eq!(counts(&summary), expected);
        let reasons: Vec<_> = summary.problems.iter().map(|p| p.error.as_ref().unwrap().reason.as_str()).collect();
        assert_eq!(reasons, ["FILE_UNREADABLE", "CORRUPT_FILE", "EMPTY"]);
    }
    assert_eq!(scratch.status().failed_files, 2);

    scratch.write("archive/1/cut.docx", &whole);
    fs::remove_file(scratch.path("archive/1/empty.txt")).unwrap();
    scratch.ok(&["failed", "--retry"]);
    assert_eq!(scratch.status().failed_files, 0);
    assert_eq!(matches(&scratch, &essay(1)), ["1/cut.docx"]);
}

#[test]
fn a_file_that_breaks_keeps_its_earlier_text() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.docx", docx(&essay(1)));
    ingest(&scratch, &["archive"]);
    scratch.write("archive/1/a.docx", &docx(&essay(2))[..300]);
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 0, 0, 1]);
    assert_eq!(matches(&scratch, &essay(1)), ["1/a.docx"]);
}

#[test]
fn a_raised_limit_lets_the_next_ingest_read_the_file() {
    let scratch = Scratch::new();
    scratch.write("archive/1/a.txt", Prose::new(1).text(30_000));
    assert_eq!(ingest(&scratch, &["archive", "--set", "limits.max_file_bytes=100000"]).failed, 1);
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [1, 0, 0, 0, 0]);
}

#[test]
fn each_member_of_an_archive_has_its_outcome() {
    let scratch = Scratch::new();
    let inner = zip(&[("b.txt", essay(2).as_bytes())]);
    let (first, program) = (essay(1), b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0".repeat(9));
    let members: [(&str, &[u8]); 5] = [
        ("7/a.txt", first.as_bytes()),
        ("8/inner.zip", &inner),
        ("9/empty.txt", b""),
        ("9/tool", &program),
        ("__MACOSX/._a.txt", b"x"),
    ];
    scratch.write("orders.zip", zip(&members));
    let summary = ingest(&scratch, &["orders.zip"]);
    assert_eq!((summary.added, summary.failed, summary.orders_inferred), (2, 1, 2));
    assert!(
        summary.problems.iter().any(|problem| problem.path == "9/tool" && problem.change() == api::Change::Skipped)
    );
    assert_eq!(paths(&listed(&scratch)), ["7/a.txt", "8/inner.zip/b.txt"]);
    assert_eq!(counts(&ingest(&scratch, &["orders.zip"])), [0, 0, 2, summary.skipped, 1]);

    scratch.write("orders.zip", zip(&members[..1]));
    let summary = ingest(&scratch, &["orders.zip"]);
    assert_eq!((counts(&summary), summary.missing), ([0, 0, 1, 0, 0], 1));
    assert_eq!(matches(&scratch, &essay(2)), ["8/inner.zip/b.txt"]);
}

#[test]
fn links_special_files_and_the_data_folder_are_not_read() {
    let scratch = Scratch::new();
    scratch.write("outside/secret.txt", essay(1));
    scratch.write("archive/1/a.txt", essay(2));
    std::os::unix::fs::symlink("../outside", scratch.path("archive/link")).unwrap();
    std::os::unix::net::UnixListener::bind(scratch.path("archive/socket")).unwrap();
    assert_eq!(counts(&ingest(&scratch, &["archive", "--data", "archive/data"])), [1, 0, 0, 2, 0]);
    let followed = ingest(&scratch, &["archive", "--data", "archive/data", "--set", "ingest.follow_links=true"]);
    assert_eq!(counts(&followed), [1, 0, 1, 1, 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    scratch.write(std::ffi::OsStr::from_bytes(b"archive/1/caf\xe9.txt"), essay(1));
    scratch.write(std::ffi::OsStr::from_bytes(b"archive/1/caf\xe8.txt"), essay(2));
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [2, 0, 0, 0, 0]);
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 2, 0, 0]);
}

#[test]
fn a_layout_and_flags_label_documents_and_a_later_run_keeps_that() {
    let scratch = Scratch::new();
    scratch.write("archive/w3/1042/final.txt", essay(1));
    scratch.write("archive/notes.txt", essay(2));
    assert_eq!(ingest(&scratch, &["archive"]).orders_inferred, 1);
    let summary =
        ingest(&scratch, &["archive", "--layout", "{author}/{order}/**", "--role", "deliverable", "--label", "old"]);
    assert_eq!(counts(&summary), [0, 2, 0, 0, 0]);
    assert!(summary.warnings[0].contains("notes.txt"), "{:?}", summary.warnings);

    scratch.write("archive/w4/1043/final.txt", essay(3));
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [1, 0, 2, 0, 0]);
    let labelled: Vec<_> = listed(&scratch)
        .iter()
        .map(metadata)
        .map(|m| (m.author_id.clone(), m.order_id.clone(), m.role, m.labels.len()))
        .collect();
    assert_eq!(
        labelled,
        [("".into(), "".into(), 1, 1), ("w3".into(), "1042".into(), 1, 1), ("w4".into(), "1043".into(), 1, 0)]
    );
    assert!(scratch.run(&["ingest", "archive", "--layout", "{oder}/**"]).exits(2).stderr.contains("{oder}"));
}

#[test]
fn thousands_of_files_arrive_whole_while_single_adds_go_on() {
    let scratch = Scratch::new();
    for number in 0..2500 {
        scratch.write(format!("archive/{}/{number}.txt", number % 50), Prose::new(number).paragraph(3));
    }
    let daemon = scratch.serve(&[]);
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(counts(&ingest(&scratch, &["archive"])), [2500, 0, 0, 0, 0]));
        for number in 9000..9005 {
            daemon.add(&format!("k{number}"), &essay(number));
            assert_eq!(source_paths(&daemon.check(&essay(number))), [format!("k{number}")]);
        }
    });
    assert_eq!(source_paths(&daemon.check(&Prose::new(2499).paragraph(3))), ["49/2499.txt"]);
    assert_sound(&daemon);
}

#[test]
fn reextracting_reads_files_and_uploads_again() {
    let scratch = Scratch::on_sqlite();
    scratch.write("archive/1/a.txt", essay(1));
    scratch.write("upload.docx", docx(&essay(2)));
    ingest(&scratch, &["archive"]);
    scratch.check(&["upload.docx", "--add"]);
    let before = listed(&scratch);
    let store = rusqlite::Connection::open(scratch.data().join("store.sqlite")).unwrap();
    store.execute("UPDATE documents SET extractor = 0", []).unwrap();
    drop(store);
    fs::remove_file(scratch.path("upload.docx")).unwrap();
    assert_eq!(scratch.status().outdated_documents, 2);
    assert_eq!(counts(&scratch.ok(&["reextract", "--json"]).one()), [0, 0, 2, 0, 0]);
    assert_eq!(scratch.status().outdated_documents, 0);
    assert_eq!(listed(&scratch), before);
}

#[needs(gs, tesseract)]
#[test]
fn scans_are_read_after_everything_else() {
    let scratch = Scratch::new();
    let page = "/Helvetica findfont 14 scalefont setfont 60 700 moveto (The harbour was rebuilt after the storm of that winter.) show showpage";
    let mut scanner = std::process::Command::new("gs");
    scanner.args(["-q", "-sDEVICE=pdfimage8", "-r150", "-o", "scan.pdf", "-c", page]).current_dir(scratch.root());
    assert!(scanner.status().unwrap().success());
    let scan = fs::read(scratch.path("scan.pdf")).unwrap();
    scratch.write("archive/1/mixed.zip", zip(&[("scan.pdf", &scan), ("typed.txt", essay(1).as_bytes())]));
    scratch.write("archive/2/typed.txt", essay(2));
    scratch.config(&format!("[server]\nallowed_roots = [{:?}]", scratch.path("archive")));
    let daemon = scratch.serve(&[]);
    let paths_to_add = vec![scratch.path("archive").display().to_string()];
    let messages =
        drain(daemon.admin().ingest(api::IngestRequest { paths: paths_to_add, ..Default::default() })).unwrap();
    assert_eq!(counts(messages.last().unwrap().summary.as_ref().unwrap()), [3, 0, 0, 0, 0]);
    let stored = call(daemon.corpus().list_documents(api::ListDocumentsRequest::default())).documents;
    assert_eq!((stored[2].path.as_str(), stored[2].words), ("1/mixed.zip/scan.pdf", 10));
    assert_eq!(counts(&ingest(&scratch, &["archive"])), [0, 0, 3, 0, 0]);
}
