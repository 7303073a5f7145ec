//! What holds whatever the judge's model says, on real English that is edited at random.

use super::*;
use crate::support::Prose;

const TEXTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/matching/quality");
const FILLERS: [&str; 6] = ["quite", "plain", "matter", "often", "large", "thing"];

fn text(folder: &str, essay: u32) -> String {
    std::fs::read_to_string(format!("{TEXTS}/{folder}/{essay}.txt")).unwrap()
}

/// Eight honest essays on one reading, which are each other's rivals.
fn crowd() -> Scratch {
    let scratch = Scratch::new();
    (1..=8).for_each(|essay| _ = scratch.write(format!("archive/{essay}/final.txt"), text("honest", essay)));
    scratch.ok(&["ingest", "archive"]);
    scratch
}

/// Replaces one word in each stretch of `every`.
fn edited(text: &str, every: usize, rng: &mut fastrand::Rng) -> String {
    let (mut words, first) = (Vec::from_iter(text.split(' ')), rng.usize(..every));
    let plain = words.iter_mut().skip(first).step_by(every).filter(|word| word.chars().all(char::is_lowercase));
    plain.for_each(|word| *word = FILLERS[rng.usize(..FILLERS.len())]);
    words.join(" ")
}

fn words_of(essay: u32, length: usize, rng: &mut fastrand::Rng) -> String {
    let whole = text("honest", essay);
    let words = Vec::from_iter(whole.split_whitespace());
    words[rng.usize(..words.len() - length)..][..length].join(" ")
}

fn check_all(scratch: &Scratch, texts: &[String]) -> Vec<api::Report> {
    let names = Vec::from_iter((0..texts.len()).map(|number| format!("{number}.txt")));
    names.iter().zip(texts).for_each(|(name, text)| _ = scratch.write(name, text));
    scratch.ok(&Vec::from_iter(["check", "--json"].into_iter().chain(names.iter().map(String::as_str)))).lines()
}

#[test]
fn a_guaranteed_run_and_a_close_edit_count_among_any_rivals() {
    let (mut rng, scratch) = (fastrand::Rng::with_seed(1), crowd());
    for essay in 1..=8 {
        let (run, close) = (words_of(essay, 13, &mut rng), edited(&words_of(essay, 60, &mut rng), 9, &mut rng));
        for (taken, least) in [(run, 12), (close, 50)] {
            let submission = format!("{}\n\n{taken}\n\n{}", Prose::new(essay.into()).text(90), Prose::new(9).text(90));
            let report = check(&scratch, &submission, &[]);
            let own = paths(&report).iter().position(|path| *path == format!("{essay}/final.txt"));
            assert!(own.is_some_and(|at| report.sources[at].matched_words >= least), "{taken}");
        }
    }
}

#[test]
fn copies_and_rewrites_of_a_source_never_lower_the_score() {
    let mut rng = fastrand::Rng::with_seed(2);
    for essay in [1, 2, 5] {
        let (original, scratch) = (text("honest", essay), crowd());
        let mut family = Vec::from(["edited", "reworded", "recast"].map(|depth| text(depth, essay)));
        family.extend([3, 4, 6, 9].map(|every| edited(&original, every, &mut rng)));
        let submission = family.swap_remove(rng.usize(..family.len()));
        let alone = check(&scratch, &submission, &[]).similarity;
        assert!(alone > 0.8 || submission == text("recast", 1), "{alone}");

        let batch = check_all(&scratch, &[std::slice::from_ref(&submission), &family].concat());
        assert!(batch[0].similarity >= alone - 0.02, "{} in a batch, and {alone} alone", batch[0].similarity);
        rng.shuffle(&mut family);
        for (number, other) in family.iter().enumerate() {
            scratch.write(format!("archive/more-{number}/final.txt"), other);
            scratch.ok(&["ingest", "archive"]);
            let among = check(&scratch, &submission, &[]).similarity;
            assert!(among >= alone - 0.02, "{among} beside {} others, and {alone} alone", number + 1);
        }
    }
}

#[test]
fn a_comparison_is_a_check_against_an_archive_of_one() {
    let source = text("honest", 1);
    let scratch = archive(&[("1/final.txt", &source)]);
    for submission in [text("honest", 2), text("honest", 3), text("reworded", 1), text("recast", 1)] {
        assert_eq!(compare(&submission, &source).similarity, check(&scratch, &submission, &[]).similarity);
    }
}

#[test]
fn no_passage_is_a_scrap_or_listed_twice() {
    let (mut rng, scratch) = (fastrand::Rng::with_seed(3), crowd());
    let mut mosaic = || {
        let piece = |_| {
            let words = words_of(rng.u32(1..=3), rng.usize(2..40), &mut rng);
            edited(&words, rng.usize(3..30), &mut rng) + [" ", ". ", "\n\n", " (Author, 2020). ", " \""][rng.usize(..5)]
        };
        String::from_iter((0..14).map(piece))
    };
    for _ in 0..12 {
        let submission = mosaic();
        let report = check(&scratch, &submission, &[]);
        assert!(!report.sources.is_empty());
        for source in &report.sources {
            let words = Vec::from_iter(source.passages.iter().map(|passage| passage.counted_words.unwrap()));
            assert!(words.iter().all(|words| words.range().len() >= 5), "{:?}", matched(&report, &submission));
            assert!(words.windows(2).all(|pair| pair[0].end < pair[1].end), "{words:?}");
        }
    }
}
