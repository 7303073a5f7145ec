//! What a report tells a reviewer about its findings. The texts are real English.

use corpusd::api::{Outcome, SetAsideReason};

use super::*;
use crate::support::Prose;

const ESSAY: &str = include_str!("quality/honest/1.txt");
const REWORDED: &str = include_str!("quality/reworded/1.txt");
const QUOTATION: &str =
    "the sewer is the conscience of the city, where everything converges and confronts everything else";

#[test]
fn a_rewritten_paper_is_one_finding_with_reasons_that_can_be_checked() {
    let scratch = archive(&[("1042/final.txt", ESSAY)]);
    let report = check(&scratch, REWORDED, &[]);
    assert_eq!(report.summary, "It follows order 1042 from start to end.");
    let [passage] = passages(&report)[..] else { panic!("{report:?}") };
    let all = passage.sentences.len();
    assert!(passage.explanation.contains(&format!(" of {all} sentences have a counterpart, in the same order")));
    assert!(passage.sentences.iter().all(|pair| 3 * pair.source_text.len() > pair.submission_text.len()));

    let one_paragraph = format!("{}\n\n{}", Prose::new(1).text(900), REWORDED.split("\n\n").nth(1).unwrap());
    assert_eq!(check(&scratch, &one_paragraph, &[]).summary, "");
}

#[test]
fn the_writers_own_paragraph_stays_out_of_a_paper_that_follows_its_source() {
    let own = "My cousin repairs bicycles in a shed behind the station. He charges almost nothing, and on Sundays he \
        teaches children to patch a tyre. Nobody has ever seen him ride one.";
    let submission = REWORDED.replacen("\n\n", &format!("\n\n{own}\n\n"), 1);
    let report = compare(&submission, ESSAY);
    assert!(report.similarity > 0.7 && !matched(&report, &submission).concat().contains("cousin"), "{report:?}");
}

#[test]
fn words_that_many_orders_hold_probably_come_from_a_common_source() {
    let mut prose = Prose::new(2);
    let sentence = prose.sentence_of(30);
    let files = Vec::from_iter((0..7).map(|n| (format!("{n}/a.txt"), format!("{} {sentence}", prose.text(200)))));
    let files = Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    let said = |files| passages(&check(&archive(files), &sentence, &[]))[0].explanation.clone();
    assert!(said(&files).ends_with("7 orders hold these words, so they probably come from a common source."));
    assert!(said(&files[..2]).ends_with("does not arise by chance."));
}

#[test]
fn a_quotation_that_both_texts_quote_accuses_neither_unless_it_lies_in_a_copy() {
    let mut prose = Prose::new(3);
    let mut quoting = |marks: [&str; 2]| {
        format!("{} One novel says {}{QUOTATION}{}. {}", prose.text(90), marks[0], marks[1], prose.text(90))
    };
    let (source, honest, bare) = (quoting(["“", "”"]), quoting(["\"", "\""]), quoting(["", ""]));
    let report = compare(&honest, &source);
    assert_eq!((report.outcome(), reasons(&report)), (Outcome::NoMatches, vec![SetAsideReason::SharedQuotation]));
    assert_eq!([compare(&bare, &source).outcome(), compare(&honest, &bare).outcome()], [Outcome::Matches; 2]);
    assert_eq!(compare(&honest, &quoting(["", " (p. 29)"])).outcome(), Outcome::NoMatches);
    assert_eq!(compare(&source, &source).similarity, 1.0);
    let wrapped = format!("“{}”", prose.paragraph(30));
    assert_eq!(compare(&wrapped, &wrapped).similarity, 1.0);
}

#[test]
fn stock_captions_and_a_programs_imports_are_no_finding() {
    let imports = "import csv\nimport math\nimport os\nimport sys\nimport json\nimport random\nimport time";
    let captions = "Figure 1: Experimental setup\n\nTable 1: Summary of the results";
    for shared in [imports, captions] {
        let [ours, theirs] = [4, 5].map(|seed| format!("{}\n\n{shared}\n\nSincerely,", Prose::new(seed).text(180)));
        assert_eq!(compare(&ours, &theirs).outcome(), Outcome::NoMatches, "{shared}");
    }
}
