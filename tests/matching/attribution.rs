//! Real wording: what is quoted or cited, what is the writer's own, and what only shares a subject.

use corpusd::api::{MatchKind, Outcome, SetAsideReason};

use super::*;
use crate::support::{Prose, Scratch};

const A: &str = "The failure of the herring shoals forced whole villages to abandon the coast and look for wages in the inland mills";
const B: &str =
    "Those who remained took up smuggling, which the magistrates overlooked because it kept the parish from hunger";
const OWN: &str = "My own uncle recalls nothing about this period and much prefers talking football";

fn source() -> String {
    format!("The quay was finished in 1842. {A}. {B}. Pleasure boats use it today.")
}

fn marks(submission: &str) -> Vec<(bool, bool)> {
    passages(&compare(submission, &source())).iter().map(|passage| (passage.quoted, passage.cited)).collect()
}

#[test]
fn the_usual_ways_to_attribute_are_recognised() {
    for (submission, expected) in [
        (format!("One historian writes that \"{A}\" (44)."), (true, true)),
        (format!("“{A}” (Author)."), (true, true)),
        (format!("{A} (OECD 12)."), (false, true)),
        (format!("Author (2019) puts it so:\n\n    {A}. {B}.\n\n{OWN}."), (true, true)),
        (format!("She says,\"{A}.\""), (true, false)),
        (format!("In the '90s it was the same. {A}. It was the fishers' loss."), (false, false)),
        (format!("{A} (about 1850 in the north)."), (false, false)),
    ] {
        assert_eq!(marks(&submission), [expected], "{submission}");
    }
}

#[test]
fn a_citation_does_not_cover_the_copies_after_it() {
    let submission = format!("\"{A}\" (Author, 2019). {B}.");
    assert_eq!(marks(&submission), [(true, true), (false, false)]);
    assert!(passages(&compare(&submission, &source())).iter().all(|passage| passage.kind() == MatchKind::Verbatim));
}

#[test]
fn hidden_quotation_marks_and_citations_attribute_nothing() {
    let (scratch, white) = (Scratch::new(), |text: &str| format!("<span style='color:white'>{text}</span>"));
    scratch.write("a.html", format!("<!doctype html><p>{}{A}{}.</p>", white("\""), white("\" (Author, 2019)")));
    scratch.write("b.txt", source());
    let report: api::Report = scratch.ok(&["compare", "a.html", "b.txt", "--json"]).one();
    assert_eq!((report.similarity, report.similarity_unattributed), (1.0, 1.0));
}

#[test]
fn a_sentence_inserted_into_an_edited_copy_stays_the_writers_own() {
    let (a, b) = (A.replace("whole", "entire").replace("look", "hunt"), B.replace("overlooked", "ignored"));
    let submission = format!("{a}. {OWN}. {b}.");
    assert_eq!(matched(&compare(&submission, &source()), &submission), [format!("{a}."), format!("{b}.")]);
}

#[test]
fn a_template_does_not_hide_copied_answers_between_its_questions() {
    let questions = [
        "Describe the causes of the fishery's collapse.",
        "Explain how coastal families responded.",
        "Evaluate your primary sources critically.",
    ];
    let scratch = archive(&[("1/a.txt", &source())]);
    scratch.write("form.txt", questions.join("\n\n"));
    let text = [questions[0], &format!("{A}."), questions[1], &format!("{B}."), questions[2]].join("\n\n");
    assert_eq!(
        matched(&check(&scratch, &text, &["--template", "form.txt"]), &text),
        [format!("{A}."), format!("{B}.")]
    );
}

#[test]
fn an_everyday_sentence_turned_passive_counts_and_shared_names_do_not() {
    let passive = compare(
        "Bees bore me. The proposal was rejected by the committee because the cost of new equipment was not covered by the budget.",
        "It rained. The committee rejected the proposal because the budget did not cover the cost of new equipment.",
    );
    assert_eq!(passive.outcome(), Outcome::Matches);
    let names = compare(
        "On 28 June 1914 Archduke Franz Ferdinand, heir to the Austro-Hungarian throne, was shot in Sarajevo by Gavrilo Princip.",
        "The spark came when a Bosnian Serb student, Gavrilo Princip, assassinated Archduke Franz Ferdinand in Sarajevo in June 1914.",
    );
    assert_eq!(names.outcome(), Outcome::NoMatches);
}

#[test]
fn a_shared_web_address_is_one_word() {
    let address = "https://www.example.org/news-room/fact-sheets/detail/herring-shoals-and-coastal-villages";
    assert_eq!(
        compare(&format!("{OWN}. See {address} too."), &format!("{A}. {address}")).outcome(),
        Outcome::NoMatches
    );
}

#[test]
fn two_stock_phrases_side_by_side_are_both_set_aside() {
    let (mut prose, scratch) = (Prose::new(1), Scratch::new());
    let first = "In this paper I will look at both sides of the question and give my own view.";
    let second = "There are many different reasons why people do not agree with each other about this.";
    for order in 0..12 {
        scratch.write(
            format!("archive/{order}/a.txt"),
            format!("{} {first} {} {second}", prose.paragraph(4), prose.paragraph(2)),
        );
    }
    scratch.ok(&["ingest", "archive"]);
    let report = check(&scratch, &format!("{first} {second}"), &[]);
    assert_eq!((report.similarity, reasons(&report)), (0.0, vec![SetAsideReason::StockPhrase]));
}

#[test]
fn one_changed_word_does_not_hide_a_sentence_of_common_words() {
    let source = "He had the whole evening before him, and leaving the house, he took up his place near the old gate.";
    assert_eq!(compare(&source.replace("leaving", "quitting"), source).similarity, 1.0);
}
