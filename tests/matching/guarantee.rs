//! The winnowing guarantee, against brute force.

use std::collections::{BTreeSet, HashSet};

use super::*;
use crate::support::{Prose, Scratch};

/// No pair of these is in the index, so only the fingerprints can find a run of them.
const FUNCTION_WORDS: [&str; 12] = ["the", "of", "and", "to", "in", "that", "was", "for", "with", "as", "on", "by"];

/// The words in one case, in lines of one length or of many.
fn laid_out(words: &[&str], rng: &mut fastrand::Rng) -> String {
    let case: [fn(&str) -> String; 3] =
        [str::to_owned, str::to_uppercase, |word| word[..1].to_uppercase() + &word[1..]];
    let (case, line, ragged) = (case[rng.usize(..3)], [1, 2, 3, 4, 1000][rng.usize(..5)], rng.bool());
    let line_break = ["\n", "\r\n", "\n\n", "\t"][rng.usize(..4)];
    let mut ends_line = |at: usize| if ragged { rng.usize(..line) == 0 } else { at.is_multiple_of(line) };
    words.iter().zip(1..).map(|(word, at)| case(word) + if ends_line(at) { line_break } else { " " }).collect()
}

fn holds_the_guarantee(shortest: usize, guaranteed: usize, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut random = |length: usize| -> Vec<&str> {
        // A small alphabet gives ties within windows, and runs that repeat.
        let alphabet = rng.usize(3..=FUNCTION_WORDS.len());
        (0..length).map(|_| FUNCTION_WORDS[rng.usize(..alphabet)]).collect()
    };
    let documents: Vec<Vec<&str>> = (0..40).map(|_| random(80)).collect();
    let mut submissions: Vec<Vec<&str>> = (0..60).map(|_| random(50)).collect();
    let scratch = Scratch::new();
    scratch.config(&format!("[matching]\nshortest_run = {shortest}\nguaranteed_run = {guaranteed}"));
    for (number, words) in documents.iter().enumerate() {
        scratch.write(format!("archive/{number}"), laid_out(words, &mut rng));
    }
    scratch.ok(&["ingest", "archive"]);
    let mut args = ["check", "--json", "--count-anyway", "stock-phrase"].map(String::from).to_vec();
    for (number, words) in submissions.iter_mut().enumerate() {
        let length = rng.usize(guaranteed - 1..=guaranteed + 1);
        let [from, to] = [80, 50].map(|all| [0, all - length, rng.usize(..=all - length)][rng.usize(..3)]);
        words[to..to + length].copy_from_slice(&documents[number % 40][from..from + length]);
        args.push(scratch.write(format!("submission-{number}"), laid_out(words, &mut rng)).display().to_string());
    }
    let reports: Vec<api::Report> = scratch.ok(&args.iter().map(String::as_str).collect::<Vec<_>>()).lines();

    let mut shared_runs = 0;
    for (words, report) in submissions.iter().zip(&reports) {
        for (number, document) in documents.iter().enumerate() {
            let runs: HashSet<&[&str]> = document.windows(guaranteed).collect();
            let starts = words.windows(guaranteed).enumerate().filter(|(_, run)| runs.contains(run));
            let expected: BTreeSet<usize> = starts.flat_map(|(start, _)| start..start + guaranteed).collect();
            let source =
                report.sources.iter().filter(|source| source.document.as_ref().unwrap().path == number.to_string());
            let ranges = source.flat_map(|source| &source.passages).map(|passage| passage.counted_words.unwrap());
            let found: BTreeSet<usize> = ranges.flat_map(|words| words.start as usize..words.end as usize).collect();
            // A word or two beyond a paragraph's end are taken for chance, and left unmarked.
            let is_edge = |word: &usize| !(expected.contains(&word.wrapping_sub(2)) && expected.contains(&(word + 2)));
            assert!(
                expected.difference(&found).all(is_edge) && found.is_empty() == expected.is_empty(),
                "{}: {found:?} for {expected:?}",
                report.name
            );
            shared_runs += usize::from(!expected.is_empty());
        }
    }
    assert!(shared_runs >= 30);
}

#[test]
fn every_shared_run_of_the_guaranteed_length_is_found() {
    holds_the_guarantee(8, 12, 1);
    holds_the_guarantee(6, 15, 2);
    holds_the_guarantee(9, 9, 3);
}

#[test]
fn copied_prose_counts_in_any_case_and_with_any_line_breaks() {
    let source = include_str!("../../corpus-samples/archive/1041/final.txt");
    let words = Vec::from_iter(source.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
    let (mut rng, scratch) = (fastrand::Rng::with_seed(4), archive(&[("1/a.txt", source)]));
    let mut args = vec!["compare".to_owned(), "--json".to_owned(), "--pairs".to_owned()];
    let pairs = (0..300).map(|number| {
        let length = [12, 12, 14, 20, 100][number % 5];
        let run = &words[rng.usize(..words.len() - length)..][..length];
        scratch.write(format!("{number}.txt"), laid_out(run, &mut rng));
        format!("{number}.txt\tarchive/1/a.txt\n")
    });
    args.push(scratch.write("pairs.tsv", String::from_iter(pairs)).display().to_string());
    let reports: Vec<api::Report> = scratch.ok(&Vec::from_iter(args.iter().map(String::as_str))).lines();
    assert_eq!(reports.len(), 300);
    for report in reports {
        assert_eq!(report.similarity, 1.0, "{}", std::fs::read_to_string(scratch.path(&report.name)).unwrap());
    }
}

#[test]
fn a_page_of_holders_past_the_last_is_not_clean() {
    let sentence = Prose::new(2).sentence();
    let report = check(&archive(&[("1/a.txt", &sentence)]), &sentence, &["--skip-holders", "1"]);
    assert_eq!((report.outcome(), report.complete), (api::Outcome::Incomplete, false));
}

#[test]
fn a_run_under_the_shortest_never_counts_and_one_in_between_only_if_it_is_rare() {
    let mut prose = Prose::new(1);
    let rare: Vec<String> = (0..11).map(|_| prose.word()).collect();
    let common = "at the end of the day it was time to go";
    let scratch = archive(&[(
        "1/a.txt",
        &format!("{} {} {} Then {common} home.", prose.text(200), rare.join(" "), prose.text(200)),
    )]);
    let mut matched_words = |run: &str| {
        check(&scratch, &format!("{} Its {run} {}", prose.text(100), prose.word()), &[]).words.unwrap().matched
    };
    assert_eq!(matched_words(&rare[..7].join(" ")), 0);
    assert_eq!(matched_words(&rare[..8].join(" ")), 8);
    assert_eq!(matched_words(common), 0);
}
