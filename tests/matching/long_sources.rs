//! A long source is read only around the evidence, and gives what reading the whole of it gives.

use super::*;
use crate::support::Prose;

const ESSAY: &str = include_str!("quality/honest/1.txt");
const REWORDED: &str = include_str!("quality/reworded/1.txt");

/// Its letters take one to four bytes, so that code points and bytes drift apart.
fn book(seed: u64) -> String {
    Prose::new(seed).text(20_000).replace(", ", " ").replace(" of ", " — of ").replace("\n\n", " 😀\n\n")
}

fn places(report: &api::Report) -> Vec<(Option<api::Span>, Option<api::Span>)> {
    passages(report).iter().map(|passage| (passage.submission, passage.source)).collect()
}

#[test]
fn copies_from_anywhere_in_a_book_have_the_places_that_a_comparison_gives() {
    let (mut rng, book) = (fastrand::Rng::with_seed(1), book(1));
    let (scratch, words) = (archive(&[("1/book.txt", &book)]), Vec::from_iter(book.split(' ')));
    let edges = [0, 3_990, 7_995, words.len() - 16];
    for round in 0..6 {
        let mut own = Prose::new(100 + round);
        let piece = |start: usize| {
            let end = words.len().min(start + [16, 16, 60, 900][rng.usize(..4)]);
            format!("{}\n\n{}\n\n", own.text(90), words[start..end].join(" "))
        };
        let starts = if round == 0 { edges } else { edges.map(|edge| (edge + 2_777 * round as usize) % 19_000) };
        let submission = String::from_iter(starts.map(piece));
        let (report, whole) = (check(&scratch, &submission, &["--include-text"]), compare(&submission, &book));
        assert!(places(&report).len() >= 4);
        assert_eq!((places(&report), report.sources[0].source_share), (places(&whole), whole.sources[0].source_share));
        for passage in passages(&report) {
            let api::Excerpt { start, text } = passage.source_excerpt.clone().unwrap();
            assert_eq!(slice(&book, Some(api::Span { start, end: start + text.chars().count() as u32 })), text);
        }
    }
    scratch.ok(&["verify"]);
}

#[test]
fn a_run_is_found_where_a_book_often_repeats_most_of_it() {
    let mut prose = Prose::new(2);
    let (refrain, ending) = (prose.sentence_of(10).replace('.', ""), prose.sentence_of(3));
    let verse = |number| format!("{} {refrain} {}", prose.text(400), if number == 17 { &ending } else { "again." });
    let book = Vec::from_iter((0..25).map(verse)).join("\n\n");
    let submission = format!("{} {refrain} {ending}", Prose::new(3).text(200));
    let report = check(&archive(&[("1/book.txt", &book)]), &submission, &[]);
    assert_eq!(slice(&book, passages(&report)[0].source), format!("{refrain} {ending}"));
}

#[test]
fn a_rewrite_of_a_books_chapter_is_found_and_erasure_leaves_no_block() {
    let book = format!("{}\n\n{ESSAY}\n\n{}", book(4), book(5));
    let scratch = archive(&[("1/book.txt", &book), ("2/other.txt", &Prose::new(6).text(7_000))]);
    let report = check(&scratch, REWORDED, &[]);
    assert!(report.similarity > 0.8, "{}", report.similarity);
    assert!(passages(&report).iter().all(|passage| ESSAY.contains(&slice(&book, passage.source))));

    scratch.ok(&["delete", "--order", "1"]);
    scratch.ok(&["verify"]);
    assert_eq!(check(&scratch, REWORDED, &[]).outcome(), api::Outcome::NoMatches);
}
