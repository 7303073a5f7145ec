//! A shared subject accuses nobody, and a real source is still found among many lookalikes. The texts are real English.

use std::path::PathBuf;

use corpusd::api::{MatchKind, Outcome, SetAsideReason};

use super::*;
use crate::support::Prose;

fn sample(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("corpus-samples/shared-subject").join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(sample(name)).unwrap()
}

/// A sample essay's second paragraph retells the set reading, and its third is the writer's own.
fn paragraph(name: &str, number: usize) -> String {
    read(name).trim().split("\n\n").nth(number).unwrap().to_owned()
}

fn essays() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["ingest", sample("archive").to_str().unwrap()]);
    scratch
}

fn primary(report: &api::Report) -> Vec<&str> {
    paths(report).into_iter().zip(&report.sources).filter(|(_, source)| source.primary).map(|(path, _)| path).collect()
}

#[test]
fn an_honest_essay_on_a_set_reading_names_no_order() {
    let (scratch, honest) = (essays(), read("honest.txt"));
    let report = check(&scratch, &honest, &[]);
    assert_eq!((report.outcome(), reasons(&report)), (Outcome::NoMatches, vec![SetAsideReason::SharedSubject]));
    let [entry] = &report.set_aside[..] else { panic!("{report:?}") };
    assert!(
        entry.document.is_none() && entry.explanation.starts_with("Honest essays on one subject often say the same.")
    );
    assert!(entry.passages.iter().any(|passage| slice(&honest, passage.submission).contains("chloride of lime")));
    let printed = scratch.ok(&["check", "submission.txt"]).stdout;
    assert!(
        printed.contains("on one subject") && !printed.contains("final.txt") && !printed.contains("deleted"),
        "{printed}"
    );

    assert_eq!(check(&scratch, &honest, &["--count-anyway", "shared-subject"]).sources.len(), 6);
}

#[test]
fn essays_that_a_filter_rules_out_still_show_that_the_subject_is_shared() {
    let report = check(&essays(), &read("honest.txt"), &["--source-order", "2101"]);
    assert_eq!(report.outcome(), Outcome::NoMatches);
}

#[test]
fn a_rewrite_is_laid_to_its_source_and_not_to_a_lookalike() {
    let rewrite = read("rewrite.txt");
    let report = check(&essays(), &rewrite, &[]);
    assert_eq!((paths(&report), primary(&report)), (vec!["2102/final.txt"], vec!["2102/final.txt"]));
    assert!(matched(&report, &rewrite).concat().ends_with(&paragraph("rewrite.txt", 2)));
}

#[test]
fn a_copied_sentence_belongs_to_its_source_among_loose_likenesses() {
    let copied = "It took only eighteen days for a bill to pass. Bazalgette, the chief engineer, then laid out brick \
        sewers to take the city's waste downstream to the east.";
    let honest = read("honest.txt");
    let essay =
        honest.replace(&honest[honest.find("The bill that").unwrap()..honest.find("\n\nTo me").unwrap()], copied);
    let scratch = essays();
    let report = check(&scratch, &essay, &[]);
    let pairs = passages(&report).into_iter().flat_map(|passage| &passage.sentences);
    let same = pairs.filter(|pair| pair.kind() == MatchKind::Verbatim).map(|pair| pair.submission_text.as_str());
    assert_eq!((paths(&report), Vec::from_iter(same).join(" ")), (vec!["2102/final.txt"], copied.to_owned()));
    assert!(primary(&check(&scratch, &essay, &["--count-anyway", "shared-subject"])).contains(&"2102/final.txt"));
}

#[test]
fn thirty_holders_of_a_paragraph_are_one_voice_under_one_primary_source() {
    let (mut prose, scratch) = (Prose::new(1), essays());
    for order in 10..40 {
        let text = format!("{}\n\n{}", prose.text(150), paragraph("archive/2102/final.txt", 2));
        scratch.write(format!("more/{order}/final.txt"), text);
    }
    scratch.ok(&["ingest", "more", "--date", "2001-01-01"]);
    let report = check(&scratch, &paragraph("rewrite.txt", 2), &[]);
    assert_eq!((primary(&report), report.sources.len()), (vec!["10/final.txt"], 31));
    let printed = scratch.ok(&["check", "submission.txt"]).stdout;
    assert!(printed.contains("from 1 source") && printed.contains("Also in 30 documents"), "{printed}");
}

#[test]
fn one_orders_drafts_and_one_authors_papers_are_one_voice() {
    for tie in [["--order", "7"], ["--author", "w1"]] {
        let scratch = Scratch::new();
        scratch.ok(&[&["ingest", sample("archive").to_str().unwrap()], &tie[..]].concat());
        assert_eq!(check(&scratch, &read("honest.txt"), &[]).outcome(), Outcome::Matches, "{tie:?}");
    }
}

#[test]
fn a_stock_phrase_is_common_language_and_leaves_no_scraps() {
    let stock = "it is important to note that there are many different factors that need to be taken into account";
    let habit = "My aunt's beehives stood behind the derelict tannery, where the clover grew thickest every August.";
    let (mut prose, scratch) = (Prose::new(2), Scratch::new());
    for order in 0..12 {
        // One order has the same few words around the phrase as the submission.
        let lead = if order == 0 { "Having said all of that, and with some care," } else { "Here" };
        let text = format!("{} {lead} {stock}. {} {habit}", prose.text(100), prose.text(100));
        scratch.write(format!("archive/{order}/final.txt"), text);
    }
    scratch.ok(&["ingest", "archive"]);
    let report = check(&scratch, &format!("Having said all of that, and with some care, {stock}."), &[]);
    assert_eq!((report.outcome(), reasons(&report)), (Outcome::NoMatches, vec![SetAsideReason::StockPhrase]));
    let report = check(&scratch, habit, &[]);
    assert_eq!((report.similarity, report.sources.len(), primary(&report).len()), (1.0, 12, 1));
}

#[test]
fn quoted_words_leave_the_score_whichever_source_holds_them() {
    let source = paragraph("archive/2103/final.txt", 2);
    let quotation = "nobody thanks you for a drain that works";
    let scratch = archive(&[("1/a.txt", &source), ("2/b.txt", &format!("{source} So it goes."))]);
    let essay = source.replace(quotation, &format!("“{quotation}”"));
    let [all, unquoted] = [&[][..], &["--set-aside-quoted"]].map(|flags| check(&scratch, &essay, flags));
    assert_eq!(all.words.unwrap().matched - unquoted.words.unwrap().matched, 8);
    assert_eq!(reasons(&unquoted), [SetAsideReason::Quoted]);

    // The words that lead into a quotation are no finding by themselves.
    let quoted = format!("My grandfather was “{}”", source.strip_prefix("My grandfather was ").unwrap());
    assert_eq!(check(&scratch, &quoted, &["--set-aside-quoted"]).outcome(), Outcome::NoMatches);
}

#[test]
fn numbers_that_count_on_lists_of_names_and_ticks_accuse_nobody() {
    let months = "January, February, March, April, May, June, July, August, September, October, November, December";
    let ticks = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        (0..200)
            .map(|cell| format!("{}{}", ["Yes", "No"][rng.usize(..2)], if cell % 5 == 4 { '\n' } else { ' ' }))
            .collect()
    };
    let years: String = (0..30).map(|step| format!("{} ", 1900 + 4 * step)).collect();
    let fruit = "apple\napricot\nbanana\ncherry\ndate\nfig\ngrape\nkiwi\nlemon\nlime\nmango\nmelon\norange\npeach";
    for (ours, theirs) in
        [(months.into(), months.into()), (ticks(1), ticks(2)), (years.clone(), years), (fruit.into(), fruit.into())]
    {
        let with = |name, list: &String| format!("{}\n\n{list}", paragraph(name, 2));
        let report = compare(&with("honest.txt", &ours), &with("archive/2104/final.txt", &theirs));
        assert_eq!(report.outcome(), Outcome::NoMatches, "{ours}");
        assert_eq!(compare(&with("honest.txt", &ours), &with("honest.txt", &ours)).similarity, 1.0);
    }
}
