//! Reuse is found, with exact spans and the right kind.

use corpusd::api::{Confidence, MatchKind, Outcome};

use super::*;
use crate::support::{Prose, slice};

const GLACIER: &str = "Volunteers from the alpine club measured the retreating glacier with steel poles and a borrowed \
    theodolite throughout the dry summer.";
const ORCHARD: &str = "The frost arrived when the orchard was in full blossom, and within a single night it destroyed \
    nearly the whole apricot crop. Growers who had lit paraffin heaters between the rows saved perhaps a tenth of their \
    fruit. The cooperative later negotiated emergency loans, but several families sold their terraces and left the valley.";
const ORCHARD_REWORDED: &str = "Almost all the apricots were destroyed in one night, since frost struck the orchard at \
    the height of blossom. Only about a tenth of the fruit survived where growers burned paraffin heaters among the rows. \
    Although emergency loans were negotiated by the cooperative, some families gave up their terraces and quit the valley.";

#[test]
fn one_sentence_in_an_original_text_is_found_with_exact_spans() {
    let mut prose = Prose::new(1);
    let source = format!("{} {GLACIER} {}", prose.text(700), prose.text(700));
    // Each of these takes more bytes, or more UTF-16 units, than code points.
    let submission = format!("🙂 Café o\u{fb03}ce e\u{301}. {} {GLACIER} {}", prose.text(700), prose.text(800));
    let report = check(&archive(&[("1/a.txt", &source), ("2/b.txt", &prose.text(900))]), &submission, &[]);

    assert_eq!((report.outcome(), paths(&report)), (Outcome::Matches, vec!["1/a.txt"]));
    let [passage] = passages(&report)[..] else { panic!("{report:?}") };
    let [pair] = &passage.sentences[..] else { panic!("{passage:?}") };
    assert_eq!([slice(&submission, pair.submission), slice(&source, pair.source)], [GLACIER; 2]);
    assert_eq!((passage.submission, passage.source), (pair.submission, pair.source));
    assert_eq!((pair.kind(), pair.score, pair.source_text.as_str()), (MatchKind::Verbatim, 1.0, GLACIER));
    let words = report.words.unwrap();
    assert_eq!((words.matched, report.similarity), (20, 20.0 / f64::from(words.counted)));
}

#[test]
fn a_mosaic_of_ten_sources_names_them_all() {
    let mut prose = Prose::new(2);
    let sentences: Vec<String> = (0..10).map(|_| prose.sentence()).collect();
    let files: Vec<_> = sentences
        .iter()
        .enumerate()
        .map(|(n, own)| (format!("{n}/a.txt"), format!("{} {own}", prose.text(300))))
        .collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let submission = sentences.join(" ");
    let report = check(&archive(&files), &submission, &[]);
    let mut found = matched(&report, &submission);
    found.sort_by_key(|sentence| submission.find(sentence));
    assert_eq!((found, report.sources.len(), report.similarity), (sentences, 10, 1.0));
}

#[test]
fn swapped_paragraphs_are_both_found_and_own_text_between_copies_stays_out() {
    let mut prose = Prose::new(3);
    let [first, second, own] = [4, 4, 1].map(|sentences| prose.paragraph(sentences));
    let source = format!("{first}\n\n{second}");
    assert_eq!(compare(&format!("{second}\n\n{first}"), &source).similarity, 1.0);
    let submission = format!("{first} {own} {second}");
    assert_eq!(matched(&compare(&submission, &source), &submission), [first, second]);
}

#[test]
fn a_copy_and_a_paraphrase_from_one_source_keep_their_kinds() {
    let copied = Prose::new(4).paragraph(3);
    let submission = format!("{copied}\n\n{ORCHARD_REWORDED}");
    let report = check(&archive(&[("1/a.txt", &format!("{copied}\n\n{ORCHARD}"))]), &submission, &[]);
    assert_eq!(matched(&report, &submission), [copied.as_str(), ORCHARD_REWORDED]);
    let judged: Vec<_> = passages(&report).iter().map(|passage| passage.kind()).collect();
    assert_eq!(judged, [MatchKind::Verbatim, MatchKind::Paraphrased]);
    assert_eq!(passages(&report)[1].sentences.len(), 3);
    let split = report.breakdown.unwrap();
    assert_eq!(split.verbatim + split.edited + split.paraphrased, report.words.unwrap().matched);
}

#[test]
fn rewrites_far_apart_in_a_long_submission_are_both_found() {
    let mut prose = Prose::new(9);
    let passive = "Throughout the dry summer the retreating glacier was measured with steel poles and a borrowed theodolite by alpine club volunteers.";
    let scratch = archive(&[("1/a.txt", &format!("{ORCHARD}\n\n{}\n\n{GLACIER}", prose.text(400)))]);
    let submission = format!("{ORCHARD_REWORDED}\n\n{}\n\n{passive}", prose.text(12_000));
    let report = check(&scratch, &submission, &[]);
    assert_eq!(
        (paths(&report), matched(&report, &submission)),
        (vec!["1/a.txt"], vec![ORCHARD_REWORDED.to_owned(), passive.to_owned()])
    );
}

#[test]
fn a_sentence_turned_passive_split_or_with_synonyms_is_found() {
    let mut prose = Prose::new(5);
    let scratch = archive(&[("1/a.txt", &format!("{} {GLACIER} {}", prose.text(300), prose.text(300)))]);
    for (reworded, pairs) in [
        (
            "Throughout the dry summer the retreating glacier was measured with steel poles and a borrowed theodolite by volunteers from the alpine club.",
            1,
        ),
        (
            "Volunteers from the alpine club measured the retreating glacier. They used steel poles and a borrowed theodolite throughout the dry summer.",
            2,
        ),
        (
            "Volunteers from the alpine society gauged the receding glacier with steel rods and a borrowed theodolite during the arid summer.",
            1,
        ),
    ] {
        let submission = format!("{} {reworded} {}", prose.text(200), prose.text(200));
        let report = check(&scratch, &submission, &[]);
        assert_eq!(matched(&report, &submission), [reworded]);
        let passage = passages(&report)[0];
        assert_eq!(passage.sentences.len(), pairs, "{reworded}");
        assert!(passage.sentences.iter().all(|pair| pair.kind() != MatchKind::Verbatim || pairs == 2));
        assert_ne!(passage.confidence(), Confidence::Certain);
    }
}

#[test]
fn an_edited_sentence_names_the_words_that_differ() {
    let edited = GLACIER.replace("steel", "bamboo");
    let report = compare(&edited, GLACIER);
    let passage = passages(&report)[0];
    assert_eq!(passage.kind(), MatchKind::Edited);
    let differing =
        |text: &str, spans: &[api::Span]| spans.iter().map(|&span| slice(text, Some(span))).collect::<Vec<_>>();
    assert_eq!(differing(&edited, &passage.submission_differences), ["bamboo"]);
    assert_eq!(differing(GLACIER, &passage.source_differences), ["steel"]);
}

#[test]
fn shares_are_given_in_both_directions() {
    let mut prose = Prose::new(6);
    let copied = [(); 5].map(|()| prose.sentence_of(20)).join(" ");
    let book = format!("{} {copied}", [(); 495].map(|()| prose.sentence_of(20)).join(" "));
    let source = compare(&copied, &book).sources.remove(0);
    assert_eq!((source.submission_share, source.source_share), (1.0, 0.01));
    let same = compare(&book, &book);
    assert_eq!((same.similarity, same.sources[0].source_share, same.sources[0].cosine), (1.0, 1.0, 1.0));
    assert_eq!(passages(&same)[0].confidence(), Confidence::Certain);
}

#[test]
fn independent_writing_on_one_subject_is_not_accused() {
    let independent = "Apricot trees blossom early, which makes a late frost the chief risk to any orchard. Modern growers \
        prefer wind machines or sprinklers to heaters, as fuel is dear. In a narrow valley the cold air pools at night, so \
        the lowest rows lose their fruit first.";
    let report = compare(independent, ORCHARD);
    assert_eq!((report.outcome(), report.complete, report.similarity), (Outcome::NoMatches, true, 0.0));
}

#[test]
fn a_summary_points_to_the_whole_text_that_it_draws_on() {
    let mut prose = Prose::new(7);
    let sentences: Vec<String> = (0..40).map(|_| prose.sentence_of(20)).collect();
    let gist = |sentence: &String| sentence.split(' ').skip(5).take(9).collect::<Vec<_>>().join(" ");
    let summary = sentences.iter().step_by(7).map(gist).map(|gist| format!("So {gist}.")).collect::<Vec<_>>().join(" ");
    let submission = format!("{}\n\n{summary}\n\n{}", prose.text(200), prose.text(200));
    let report = compare(&submission, &sentences.join(" "));
    assert_eq!(matched(&report, &submission), [summary]);
    assert!(report.sources[0].source_share > 0.8);
}

#[test]
fn other_scripts_match_verbatim() {
    for text in [
        "Управление порта дважды за зиму углубляло северный канал, потому что речной ил сделал подход слишком мелким.",
        "港务局在冬季两次疏浚了北部航道，因为河里的淤泥使进港水道变得太浅。",
    ] {
        let report = check(&archive(&[("1/a.txt", text)]), text, &[]);
        assert_eq!((report.similarity, flags(&report)), (1.0, vec![]), "{text}");
    }
}

#[test]
fn a_word_list_and_a_sentence_repeated_many_times_are_checked_whole() {
    let mut prose = Prose::new(8);
    let list = (0..100_000).map(|_| prose.word()).collect::<Vec<_>>().join("\n");
    let repeated = format!("{GLACIER} ").repeat(50_000);
    let scratch = archive(&[("1/list.txt", &list), ("2/repeated.txt", &repeated)]);
    assert_eq!(check(&scratch, &list, &[]).similarity, 1.0);
    assert_eq!(check(&scratch, &repeated, &[]).similarity, 1.0);
    assert_eq!(check(&scratch, &"1.5,2.3,".repeat(150_000), &[]).similarity, 0.0);
    let reversed: Vec<&str> = GLACIER.split(' ').rev().collect();
    assert!(check(&scratch, &format!("{} ", reversed.join(" ")).repeat(20_000), &[]).complete);
}
