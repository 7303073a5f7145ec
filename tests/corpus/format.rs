//! Data that release 1.0 wrote stays readable. The fixture is never made again: a change needs a migration.

use std::fs;
use std::path::Path;

use super::*;

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)).unwrap()
}

fn text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

#[test]
fn a_data_folder_of_format_1_serves_as_it_is() {
    let scratch = Scratch::new();
    tar::Archive::new(zstd::decode_all(&*fixture("data.tar.zst")).unwrap().as_slice()).unpack(scratch.data()).unwrap();
    scratch.config("[jobs]\nretention_days = 0\n");
    let daemon = scratch.serve(&[]);
    let status = daemon.status();
    let index = status.index.unwrap();
    assert_eq!((status.documents, index.ready, index.generation, index.rebuild), (2, true, 1, None));
    assert_sound(&daemon);

    let documents = listed(&scratch);
    assert_eq!(paths(&documents), ["1/kiln.md", "tides"]);
    assert_eq!((metadata(&documents[0]).order_id.as_str(), documents[0].format.as_str()), ("1", "md"));
    assert_eq!(source_paths(&daemon.check(&text("kiln.md"))), ["1/kiln.md"]);
    assert_eq!(source_paths(&daemon.check(&text("tides.txt"))), ["tides"]);
    assert_eq!(source_paths(&daemon.check(&text("deleted.txt"))), [""; 0]);

    let id = call(daemon.jobs().list_jobs(api::ListJobsRequest::default())).jobs.remove(0).id;
    let stored = call(daemon.jobs().get_job(api::GetJobRequest { id }));
    let (job, report) = (stored.job.unwrap(), stored.result.unwrap().report.unwrap());
    assert_eq!((job.state(), job.reviews[0].note.as_str()), (api::JobState::Done, "Copied from order 3."));
    assert_eq!((source_paths(&report), report.text), (vec!["tides".to_owned()], text("tides.txt")));

    // Only a stored sketch that still means the same can lead to this pair.
    daemon.add("again", &(text("tides.txt") + " It works."));
    let clusters = call(daemon.corpus().list_duplicates(api::ListDuplicatesRequest::default())).clusters;
    assert_eq!(paths(&clusters[0].documents), ["tides", "again"]);
}
