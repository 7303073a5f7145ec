//! Guards the quality of matches on real English: eight honest essays on one reading, and rewrites of three of them.
//!
//! A model wrote the texts in `quality/`. Each bound is what the matcher reaches, so tighten it when the matcher gains.

use std::fs;

use super::*;

const TEXTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/matching/quality");
const ESSAYS: [u32; 8] = [1, 2, 3, 4, 5, 6, 7, 8];
const REWRITTEN: [u32; 3] = [1, 2, 5];
/// From a few changed words, through new words for each sentence, to a new order as well.
const DEPTHS: [&str; 3] = ["edited", "reworded", "recast"];
/// A passage's edge may move by a few words without being worse.
const EDGE_PERCENT: u32 = 3;

fn text(folder: &str, essay: u32) -> String {
    fs::read_to_string(format!("{TEXTS}/{folder}/{essay}.txt")).unwrap()
}

/// Each text is an order of its own, named as "honest-1".
fn archive_of(texts: impl IntoIterator<Item = (&'static str, u32)>) -> Scratch {
    let scratch = Scratch::new();
    for (folder, essay) in texts {
        scratch.write(format!("archive/{folder}-{essay}/final.txt"), text(folder, essay));
    }
    scratch.ok(&["ingest", "archive"]);
    scratch
}

fn honest_archive() -> Scratch {
    archive_of(ESSAYS.map(|essay| ("honest", essay)))
}

/// The percentage of each rewrite that counts. Every source must be its original, or another rewrite of that.
fn percent_marked(scratch: &Scratch, depth: &str) -> [u32; 3] {
    REWRITTEN.map(|essay| {
        let report = check(scratch, &text(depth, essay), &[]);
        let is_true = |path: &&str| path.ends_with(&format!("-{essay}/final.txt"));
        assert!(paths(&report).iter().all(is_true), "{depth}/{essay}.txt is laid to {:?}", paths(&report));
        (100.0 * report.similarity) as u32
    })
}

#[track_caller]
fn assert_reaches(marked: [u32; 3], floors: [u32; 3], what: &str) {
    assert!(
        marked.iter().zip(floors).all(|(&share, floor)| share + EDGE_PERCENT >= floor),
        "{what}: {marked:?}%, under {floors:?}%"
    );
}

#[test]
fn few_honest_essays_are_accused_by_the_seven_others() {
    let scratch = honest_archive();
    let report = |essay: u32| check(&scratch, &text("honest", essay), &["--order", &format!("honest-{essay}")]);
    let accused = Vec::from_iter(ESSAYS.into_iter().filter(|&essay| !report(essay).sources.is_empty()));
    assert!(accused.len() <= 1, "{accused:?}");
}

#[test]
fn few_honest_essays_are_accused_by_a_single_other() {
    let scratch = Scratch::new();
    let pairs =
        ESSAYS.iter().flat_map(|one| ESSAYS.iter().filter(move |other| *other != one).map(move |other| (one, other)));
    let lines = pairs.map(|(one, other)| format!("{TEXTS}/honest/{one}.txt\t{TEXTS}/honest/{other}.txt\n"));
    scratch.write("pairs.tsv", String::from_iter(lines));
    let reports: Vec<api::Report> = scratch.ok(&["compare", "--pairs", "pairs.tsv", "--json"]).lines();
    assert_eq!(reports.len(), 56);
    let accused = reports.iter().filter(|report| !report.sources.is_empty());
    let accused = Vec::from_iter(accused.map(|report| (&report.name, paths(report))));
    assert!(accused.len() <= 1, "{accused:?}");
}

#[test]
fn rewrites_of_each_depth_are_marked_and_laid_to_their_source() {
    let scratch = honest_archive();
    for (depth, floors) in DEPTHS.into_iter().zip([[100, 100, 100], [100, 100, 100], [0, 100, 100]]) {
        assert_reaches(percent_marked(&scratch, depth), floors, depth);
    }
}

#[test]
fn a_rewrite_is_marked_beside_other_rewrites_of_its_source() {
    let others = ["edited", "recast"].into_iter().flat_map(|depth| REWRITTEN.map(|essay| (depth, essay)));
    let scratch = archive_of(ESSAYS.map(|essay| ("honest", essay)).into_iter().chain(others));
    assert_reaches(percent_marked(&scratch, "reworded"), [100, 100, 100], "reworded");
}

#[test]
fn one_rewritten_paragraph_is_found_in_an_honest_essay() {
    let (scratch, host) = (honest_archive(), text("honest", 8));
    let is_found = |essay: u32, paragraph: &str| {
        let start = host.find("\n\n").unwrap() + 2;
        let report =
            check(&scratch, &format!("{}{paragraph}\n\n{}", &host[..start], &host[start..]), &["--order", "honest-8"]);
        let sources = paths(&report).into_iter().zip(&report.sources);
        let own = sources
            .filter(|(path, _)| *path == format!("honest-{essay}/final.txt"))
            .flat_map(|(_, source)| &source.passages);
        let marked = own.flat_map(|passage| passage.submission.unwrap().range());
        2 * marked.filter(|at| (start..start + paragraph.len()).contains(at)).count() >= paragraph.len()
    };
    let found = DEPTHS.map(|depth| {
        let of_essay = |essay| text(depth, essay).split("\n\n").filter(|paragraph| is_found(essay, paragraph)).count();
        REWRITTEN.map(of_essay).iter().sum::<usize>()
    });
    assert!(found.iter().zip([9, 9, 3]).all(|(&count, floor)| count >= floor), "of 9 at each depth: {found:?}");
}
