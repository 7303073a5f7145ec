//! A library's texts are sources like any other, and a report says which were searched.

use api::{LibraryState, MatchKind, Outcome};

use super::*;
use crate::support::RUSSIAN;

const MILL: &str = "A tide mill is a water mill driven by the rise and fall of the sea. A dam with a sluice is built \
    across a suitable inlet, and the rising water enters the pond through a gate that closes by itself when the tide \
    begins to fall. Once the level outside is low enough, the stored water is released to turn a wheel.";

fn with_wikipedia() -> Scratch {
    let scratch = Scratch::new();
    let source = MILL.replace("sea.", "[[sea]].<ref>A book</ref>").replace("inlet,", "inlet,{{cn}}");
    add(
        &scratch,
        bzip([DUMP_START, &page("Tide mill", 0, &source), &page("Other", 0, &article(5)), DUMP_END].concat()),
    );
    scratch
}

#[test]
fn a_copy_a_rewrite_and_a_translation_are_found_in_a_library() {
    let scratch = Scratch::new();
    let (trees, essay) =
        (include_str!("../../corpus-samples/archive/1041/final.txt"), include_str!("../matching/quality/honest/2.txt"));
    add(
        &scratch,
        format!(
            "{}{}\n{}\n",
            lines(1..30),
            json!({"title": "Trees", "text": trees}),
            json!({"title": "Dam", "text": essay})
        ),
    );
    let sentence = article(7).split_inclusive('.').nth(2).unwrap().to_owned();
    for (text, title, kind) in [
        (format!("{}{sentence} {}", article(90), article(91)), "Article 7", MatchKind::Verbatim),
        (include_str!("../matching/quality/reworded/2.txt").to_owned(), "Dam", MatchKind::Paraphrased),
        (RUSSIAN.to_owned(), "Trees", MatchKind::Translated),
    ] {
        let report = check(&scratch, &text, &[]);
        assert_eq!((sources(&report), report.sources[0].passages[0].kind()), (vec![title.to_owned()], kind));
    }
    assert_eq!(check(&scratch, &article(90), &[]).outcome(), Outcome::NoMatches);
}

#[test]
fn essays_are_judged_alike_in_the_archive_and_in_a_library_beside_unrelated_orders() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/matching/quality");
    let text = |name: &str| std::fs::read_to_string(format!("{folder}/{name}.txt")).unwrap();
    let (archived, beside) = (Scratch::new(), Scratch::new());
    let essays = Vec::from_iter((1..=6).map(|essay| text(&format!("honest/{essay}"))));
    essays.iter().zip(1..).for_each(|(essay, order)| _ = archived.write(format!("archive/{order}/final.txt"), essay));
    (1..=60).for_each(|order| _ = beside.write(format!("archive/{order}/final.txt"), article(order)));
    add(&beside, String::from_iter(essays.iter().map(|essay| format!("{}\n", json!({"text": essay})))));
    let scratches = [archived, beside];
    scratches.iter().for_each(|scratch| _ = scratch.ok(&["ingest", "archive"]));
    for name in ["honest/7", "honest/8", "recast/1", "recast/2", "recast/5"] {
        let [one, other] = scratches.each_ref().map(|scratch| {
            let report = check(scratch, &text(name), &[]);
            let passages = report.sources.iter().flat_map(|source| &source.passages);
            (Vec::from_iter(passages.map(|passage| (passage.submission, passage.confidence))), report.leads.len())
        });
        assert_eq!(one, other, "{name}");
    }
}

#[test]
fn text_pasted_from_the_page_with_its_marks_is_verbatim() {
    let pasted = MILL
        .replace("sea.", "sea.[1][2]")
        .replace("inlet,", "inlet,[citation needed]")
        .replace("pond", "pond[a]")
        .replace("gate", "gate[note 3]");
    let report = check(&with_wikipedia(), &(pasted + "[14]"), &[]);
    assert_eq!((report.similarity, report.breakdown.unwrap().verbatim), (1.0, report.words.unwrap().counted));
}

#[test]
fn the_library_is_the_primary_source_and_the_orders_that_copied_it_are_folded_under_it() {
    let scratch = with_wikipedia();
    // The older order holds more of the submission than the article does.
    scratch.write("archive/1001/final.txt", format!("{MILL} It is so."));
    scratch.write("archive/1002/final.txt", MILL);
    scratch.write("archive/1003/final.txt", format!("{MILL}\n\n{}", article(8)));
    scratch.ok(&["ingest", "archive"]);
    let primary = |text: &str| {
        let report = check(&scratch, text, &[]);
        assert_eq!(report.sources.len(), 4);
        sources(&report)[..report.sources.iter().filter(|source| source.primary).count()].to_vec()
    };
    assert_eq!(primary(&format!("{MILL} It is so.")), ["Tide mill"]);
    assert_eq!(primary(&format!("{MILL}\n\n{}", article(8))), ["1003/final.txt", "Tide mill"]);
    let plain = scratch.ok(&["check", "submission.txt"]).stdout;
    assert!(plain.find("Also in 2 documents") > plain.find("2.  Tide mill") && plain.contains("2.  Tide"), "{plain}");
}

#[test]
fn every_form_of_a_report_names_the_article_and_says_at_its_top_what_was_searched() {
    let scratch = with_wikipedia();
    scratch.write("archive/1001/final.txt", article(8));
    scratch.ok(&["ingest", "archive"]);
    let document = check(&scratch, MILL, &[]).sources[0].document.clone().unwrap();
    assert_eq!(
        (document.origin(), document.url.as_str()),
        (api::Origin::Library, "https://en.wikipedia.org/wiki/Tide_mill")
    );
    for copy in [&[][..], &["--for-writer"]] {
        let plain =
            scratch.ok(&[&["check", "submission.txt", "--html", "r.html", "--docx", "r.docx"], copy].concat()).stdout;
        for text in [plain, scratch.ok(&["extract", "r.html"]).stdout, scratch.ok(&["extract", "r.docx"]).stdout] {
            let place = |said: &str| text.find(said).unwrap_or_else(|| panic!("no {said:?} in {text}"));
            assert!(place("the archive (1 document) and Wikipedia (June 2026); not the web") < place("Tide mill"));
            place("https://en.wikipedia.org/wiki/Tide_mill");
            place("Wikipedia, as of 2026-06-01");
        }
    }
}

#[test]
fn a_check_can_leave_a_library_out_and_its_report_says_so() {
    let scratch = with_wikipedia();
    scratch.write("archive/1001/final.txt", article(8));
    scratch.ok(&["ingest", "archive", "--author", "w1"]);
    for flags in [["--without-library", "open"], ["--source-author", "w1"]] {
        let report = check(&scratch, MILL, &flags);
        assert_eq!(
            (report.outcome(), report.basis.unwrap().libraries[0].state()),
            (Outcome::NoMatches, LibraryState::LeftOut)
        );
    }
    let plain = scratch.ok(&["check", "submission.txt", "--without-library", "open"]).stdout;
    assert!(plain.contains("the archive (1 document); not Wikipedia or the web"), "{plain}");
    assert_eq!(sources(&check(&scratch, MILL, &["--before", "2020-01-01"])), ["Tide mill"]);
}

#[test]
fn a_sentence_that_hundreds_of_articles_share_lists_a_few_and_hides_no_other_source() {
    let (scratch, shared) = (Scratch::new(), Prose::new(1).paragraph(2));
    let holders = (100..400)
        .map(|seed| format!("{}\n", json!({"title": seed.to_string(), "text": format!("{shared} {}", article(seed))})));
    add(&scratch, String::from_iter(holders) + &lines([7]));
    let found = sources(&check(&scratch, &format!("{shared}\n\n{}", article(7)), &[]));
    assert!(found[0] == "Article 7" && (2..60).contains(&found.len()), "{found:?}");
}
