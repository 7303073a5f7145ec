//! What does not count is set aside with its reason, and can be counted on request.

use corpusd::api::{Confidence, FlagKind, Outcome, SetAsideReason};

use super::*;
use crate::support::{Prose, Scratch};

fn stored(scratch: &Scratch, path: &str, text: &str, metadata: &[&str]) {
    let root = format!("roots/{}", path.replace('/', "-"));
    scratch.write(format!("{root}/{path}"), text);
    scratch.ok(&[&["ingest", &root], metadata].concat());
}

#[test]
fn a_passage_in_three_sources_counts_once_and_names_the_oldest_first() {
    let (mut prose, scratch) = (Prose::new(1), Scratch::new());
    let passage = [(); 3].map(|()| prose.sentence_of(20)).join(" ");
    for (path, date) in [("1/a.txt", "2022-05-01"), ("2/b.txt", "2019-05-01"), ("3/c.txt", "2020-05-01")] {
        stored(&scratch, path, &format!("{} {passage}", prose.text(200)), &["--date", date]);
    }
    let report = check(&scratch, &format!("{passage} {}", prose.text(200)), &[]);
    assert_eq!((paths(&report), report.words.unwrap().matched), (vec!["2/b.txt", "3/c.txt", "1/a.txt"], 60));
    assert!(report.sources.iter().all(|source| source.duplicate_group.is_empty()));
}

#[test]
fn a_brief_is_set_aside_whether_stored_or_sent() {
    let mut prose = Prose::new(2);
    let brief = [(); 3].map(|()| prose.sentence_of(20)).join(" ");
    let mut shortened: Vec<&str> = brief.split(' ').collect();
    shortened.remove(31);
    let essay = format!("{}\n\n{}", shortened.join(" "), prose.text(300));
    let scratch = archive(&[("1/other.txt", &format!("{brief}\n\n{}", prose.text(300)))]);
    assert_eq!(check(&scratch, &essay, &[]).words.unwrap().matched, 59);

    scratch.write("brief.txt", &brief);
    let sent = check(&scratch, &essay, &["--template", "brief.txt"]);
    stored(&scratch, "brief.txt", &brief, &["--role", "template"]);
    for report in [sent, check(&scratch, &essay, &[])] {
        let words = report.words.unwrap();
        assert_eq!((report.outcome(), words.total - words.counted), (Outcome::NoMatches, 59));
        assert_eq!((reasons(&report), report.set_aside.len()), (vec![SetAsideReason::Template], 2));
    }
    assert_eq!(check(&scratch, &essay, &["--count-anyway", "template"]).sources.len(), 2);
}

#[test]
fn only_the_same_orders_deliverables_are_set_aside() {
    let (mut prose, scratch) = (Prose::new(3), Scratch::new());
    let [draft, article, recycled, shared] = [(); 4].map(|()| prose.sentence_of(30));
    stored(&scratch, "7/draft.txt", &format!("{draft} {shared}"), &["--role", "deliverable", "--author", "w1"]);
    stored(&scratch, "7/article.txt", &article, &["--role", "material"]);
    stored(&scratch, "9/final.txt", &recycled, &["--role", "deliverable", "--author", "w1"]);
    stored(&scratch, "5/other.txt", &shared, &["--role", "deliverable", "--author", "w2"]);
    let text = [draft, shared, article, recycled].join("\n\n");

    let report = check(&scratch, &text, &["--order", "7", "--author", "w1"]);
    let mut marks: Vec<_> =
        paths(&report).into_iter().zip(&report.sources).map(|(path, s)| (path, s.same_author, s.same_order)).collect();
    marks.sort_unstable();
    assert_eq!(marks, [("5/other.txt", false, false), ("7/article.txt", false, true), ("9/final.txt", true, false)]);
    assert_eq!((report.similarity, reasons(&report)), (0.75, vec![SetAsideReason::SameOrder]));
    assert_eq!(check(&scratch, &text, &["--order", "7", "--count-anyway", "same-order"]).similarity, 1.0);
}

#[test]
fn twenty_drafts_do_not_crowd_out_a_reworded_source() {
    let mut prose = Prose::new(4);
    let original = prose.paragraph(4);
    let reworded: Vec<String> =
        original.split(' ').enumerate().map(|(n, word)| if n % 5 == 2 { prose.word() } else { word.into() }).collect();
    let essay = format!("{}\n\n{}", prose.text(300), reworded.join(" "));
    let scratch = Scratch::new();
    for draft in 0..80 {
        scratch.write(format!("archive/7/draft-{draft}.txt"), format!("{essay} {}", prose.sentence()));
    }
    scratch.write("archive/3/source.txt", format!("{original} {}", prose.text(300)));
    scratch.ok(&["ingest", "archive", "--role", "deliverable"]);
    let report = check(&scratch, &essay, &["--order", "7"]);
    assert_eq!((paths(&report), report.set_aside.len()), (vec!["3/source.txt"], 80));

    let sources = check(&scratch, &essay, &[]).sources;
    let drafts = sources.iter().filter(|source| !source.duplicate_group.is_empty());
    assert!(drafts.clone().all(|source| source.duplicate_group == sources[0].document.as_ref().unwrap().id));
    assert_eq!((drafts.count(), sources.len()), (80, 81));
}

const STOCK_PHRASE: &str = "In this essay I will discuss the advantages and disadvantages and give my own opinion too.";

#[test]
fn a_stock_phrase_does_not_count_but_a_much_reused_paragraph_does() {
    let (mut prose, scratch) = (Prose::new(5), Scratch::new());
    let (phrase, paragraph) = (STOCK_PHRASE, prose.paragraph(4));
    for order in 0..500 {
        let text = format!("{} {phrase} {}\n\n{paragraph}", prose.paragraph(3), prose.paragraph(5));
        scratch.write(format!("archive/{order}/final.txt"), text);
    }
    scratch.ok(&["ingest", "archive"]);
    let with_phrase = format!("{} {phrase}", prose.text(100));
    let report = check(&scratch, &with_phrase, &[]);
    assert_eq!((report.outcome(), reasons(&report)), (Outcome::NoMatches, vec![SetAsideReason::StockPhrase]));
    assert_eq!(check(&scratch, &with_phrase, &["--count-anyway", "stock-phrase"]).words.unwrap().matched, 16);
    let report = check(&scratch, &paragraph, &[]);
    assert_eq!((report.similarity, report.sources.len()), (1.0, 500));
}

#[test]
fn a_sentence_that_one_author_recycles_is_no_stock_phrase() {
    let (mut prose, scratch, sentence) = (Prose::new(6), Scratch::new(), STOCK_PHRASE);
    for order in 0..30 {
        scratch.write(format!("archive/{order}/final.txt"), format!("{} {sentence}", prose.text(100)));
    }
    scratch.ok(&["ingest", "archive", "--author", "w1"]);
    assert_eq!(check(&scratch, sentence, &[]).sources.len(), 30);
}

#[test]
fn references_are_set_aside_and_prose_after_them_counts() {
    let entries = "Bibliography:-\n\nAuthor, A. (2011). Sediment transport in tidal creeks. Coastal Press, pp. 14-39.\n\n\
        Writer, B. and Editor, C. (2016). Managed realignment reviewed. Journal of Estuaries, 12(3), 201-219.";
    let mut prose = Prose::new(7);
    let copied = prose.paragraph(5);
    let scratch = archive(&[("1/a.txt", &format!("{}\n\n{entries}\n\n{copied}", prose.text(200)))]);
    let text = format!("{}\n\n{entries}\n\n{copied}", prose.text(200));
    let report = check(&scratch, &text, &[]);
    assert_eq!((matched(&report, &text), reasons(&report)), (vec![copied], vec![SetAsideReason::References]));
    assert!(check(&scratch, &text, &["--count-anyway", "references"]).set_aside.is_empty());
}

#[test]
fn an_essay_cut_into_short_cells_counts_and_is_flagged() {
    let mut prose = Prose::new(8);
    let essay = prose.text(200).replace("\n\n", " ");
    let words: Vec<&str> = essay.split(' ').collect();
    let rows: String = words.chunks(3).map(|cell| format!("<tr><td>{}</td></tr>", cell.join(" "))).collect();
    let scratch = archive(&[("1/a.txt", &format!("{} {essay}", prose.paragraph(2)))]);
    scratch.write("table.html", format!("<!doctype html><html><body><table>{rows}</table></body></html>"));
    let report = scratch.check(&["table.html"]);
    assert_eq!((report.similarity, reasons(&report), flags(&report)), (1.0, vec![], vec![FlagKind::HighSetAsideShare]));
    assert_eq!(scratch.check(&["table.html", "--count-anyway", "table-cells"]).similarity, 1.0);
}

#[test]
fn a_match_that_falls_just_short_is_a_lead() {
    let read = |name: &str| {
        std::fs::read_to_string(format!("{}/tests/matching/quality/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let essays = Vec::from_iter((1..=8).map(|essay| (format!("{essay}/a.txt"), read(&format!("honest/{essay}")))));
    let scratch = archive(&Vec::from_iter(essays.iter().map(|(path, text)| (path.as_str(), text.as_str()))));
    let recast = read("recast/1");
    let report = check(&scratch, &recast, &[]);
    let lead = &report.leads[0];
    assert_eq!((lead.passages[0].confidence(), report.similarity), (Confidence::Weak, 0.0));
    assert_eq!(lead.document.as_ref().unwrap().path, "1/a.txt");
    assert!(essays[0].1.contains(&lead.passages[0].sentences[0].source_text));
    assert!(check(&scratch, &recast, &["--count-anyway", "weak-evidence"]).similarity > 0.5);
}

#[test]
fn bare_quoted_cited_and_both_are_four_groups() {
    let mut prose = Prose::new(10);
    let sentence = prose.sentence_of(20);
    let bare = sentence.trim_end_matches('.');
    let scratch = archive(&[("1/a.txt", &format!("{} {sentence} {}", prose.text(100), prose.text(100)))]);
    let uses = [
        sentence.clone(),
        format!("“{sentence}”"),
        format!("{bare} (Author, 2020)."),
        format!("\"{bare}\" (Author, 2020, p. 4)."),
    ];
    let text = format!("{}\n\n{}", uses.join("\n\n"), prose.text(200));
    let report = check(&scratch, &text, &[]);
    let marks: Vec<_> = passages(&report).iter().map(|passage| (passage.quoted, passage.cited)).collect();
    assert_eq!(marks, [(false, false), (true, false), (false, true), (true, true)]);
    let split = report.breakdown.unwrap();
    assert_eq!([split.unattributed, split.quoted_only, split.cited_only, split.quoted_and_cited], [20; 4]);
    assert!((report.similarity - 4.0 * report.similarity_unattributed).abs() < 1e-9);
    let without = check(&scratch, &text, &["--set-aside-quoted"]);
    assert_eq!((without.words.unwrap().matched, reasons(&without)), (40, vec![SetAsideReason::Quoted]));
}

#[test]
fn a_quotation_within_a_copied_paragraph_is_a_passage_of_its_own() {
    let mut prose = Prose::new(11);
    let [a, b, c] = [(); 3].map(|()| prose.sentence());
    let report = compare(&format!("{a} “{b}” {c}"), &format!("{a} {b} {c}"));
    assert_eq!(passages(&report).iter().map(|passage| passage.quoted).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn an_unclosed_quotation_ends_with_its_paragraph_and_a_quoted_essay_is_flagged() {
    let mut prose = Prose::new(12);
    let [first, second] = [2, 6].map(|sentences| prose.paragraph(sentences));
    let source = format!("{first}\n\n{second}");
    let report = compare(&format!("\"{source}"), &source);
    assert_eq!(passages(&report).iter().map(|passage| passage.quoted).collect::<Vec<_>>(), [true, false]);
    assert_eq!(flags(&report), []);
    assert_eq!(flags(&compare(&format!("“{first}\n\n“{second}”"), &source)), [FlagKind::HighQuotedShare]);
    assert_eq!(flags(&compare(&format!("“{source}”"), &source)), [FlagKind::HighQuotedShare]);
}

#[test]
fn lists_that_share_only_their_numbering_do_not_match() {
    let ones = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    let labels: [&dyn Fn(usize) -> String; 5] = [
        &|n| format!("{n}."),
        &|n| format!("Question {n}:"),
        &|n| format!("{}", 1980 + n),
        &|n| format!("{}", 2025 - n),
        &|n| format!("{}{}.", "X".repeat(n / 10), ones[n % 10]),
    ];
    for label in labels {
        let list = |seed| {
            let mut prose = Prose::new(seed);
            (1..=35).map(|n| format!("{} {}\n", label(n), prose.sentence_of(6))).collect::<String>()
        };
        assert_eq!(compare(&list(1), &list(2)).outcome(), Outcome::NoMatches, "{}", label(1));
        assert_eq!(compare(&list(1), &list(1)).similarity, 1.0, "{}", label(1));
    }
}
