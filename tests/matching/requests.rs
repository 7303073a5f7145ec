//! The ways to ask for a check: stored documents, batches, check-then-add, filters and explanations.

use corpusd::api::check_submission_request::Content;
use corpusd::api::{Diagnosis, SetAsideReason};

use super::*;
use crate::support::{Prose, Scratch, call, slice};

fn text_request(text: &str) -> api::CheckSubmissionRequest {
    api::CheckSubmissionRequest { content: Some(Content::Text(text.to_owned())), ..Default::default() }
}

#[test]
fn copies_sent_at_the_same_moment_find_each_other_and_a_retry_does_not_find_itself() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let send = |text: &str, key: &str| {
        let add = Some(api::AddAfterCheck { key: key.to_owned(), metadata: None });
        call(daemon.corpus().check_submission(api::CheckSubmissionRequest { add, ..text_request(text) }))
            .report
            .unwrap()
    };
    let [essay, other] = [1, 2].map(|seed| Prose::new(seed).text(300));
    let mut found: Vec<usize> = std::thread::scope(|scope| {
        let (send, essay) = (&send, &essay);
        ["a", "b", "c"]
            .map(|key| scope.spawn(move || send(essay, key).sources.len()))
            .map(|sent| sent.join().unwrap())
            .to_vec()
    });
    found.sort_unstable();
    assert_eq!(found, [0, 1, 2]);
    assert_eq!([(); 3].map(|()| send(&other, "d").similarity), [0.0; 3]);
    assert_eq!(daemon.status().documents, 4);
}

#[test]
fn a_batch_is_checked_against_itself_and_goes_on_past_a_bad_submission() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let [essay, other] = [1, 2].map(|seed| Prose::new(seed).text(200));
    let submissions = [essay.as_str(), "Too short.", &other, &essay].map(text_request).to_vec();
    let results = call(daemon.corpus().check_batch(api::CheckBatchRequest { submissions })).results;
    let reports: Vec<api::Report> = results.into_iter().map(|result| result.report.unwrap()).collect();
    assert_eq!(
        reports.iter().map(paths).collect::<Vec<_>>(),
        [vec!["submission 4"], vec![], vec![], vec!["submission 1"]]
    );
    assert_eq!((reports[1].error.as_ref().unwrap().reason.as_str(), reports[1].complete), ("TOO_SHORT", false));
}

#[test]
fn a_stored_document_is_checked_against_the_others_or_only_the_older() {
    let (scratch, essay) = (Scratch::new(), Prose::new(1).text(200));
    for year in ["2019", "2020", "2021"] {
        scratch.write(format!("{year}/{year}.txt"), &essay);
        scratch.ok(&["ingest", year, "--date", &format!("{year}-01-01")]);
    }
    let documents: Vec<api::Document> = scratch.ok(&["list", "--json"]).lines();
    assert_eq!(paths(&scratch.check(&["--document", &documents[1].id])), ["2019.txt", "2021.txt"]);
    assert_eq!(paths(&scratch.check(&["--document", &documents[1].id, "--only-older"])), ["2019.txt"]);
}

#[test]
fn the_same_input_gives_the_same_report_and_other_documents_do_not_move_it() {
    let mut prose = Prose::new(1);
    let source = prose.text(400);
    let reworded: Vec<String> =
        source.split(' ').enumerate().map(|(n, word)| if n % 4 == 1 { prose.word() } else { word.into() }).collect();
    let (scratch, text) = (archive(&[("1/a.txt", &source)]), reworded.join(" "));
    let report = check(&scratch, &text, &[]);
    assert!(report.similarity > 0.9);
    assert_eq!(check(&scratch, &text, &[]), report);
    assert_eq!(passages(&compare(&text, &source)), passages(&report));
    for number in 0..200 {
        scratch.write(format!("archive/2/{number}.txt"), prose.text(200));
    }
    scratch.ok(&["ingest", "archive"]);
    let later = check(&scratch, &text, &[]);
    assert_eq!((&later.sources, later.basis.unwrap().texts), (&report.sources, 201));
}

#[test]
fn a_shortest_match_sets_shorter_passages_aside() {
    let mut prose = Prose::new(1);
    let [short, long] = [15, 40].map(|words| prose.sentence_of(words));
    let report = check(
        &archive(&[("1/a.txt", &short), ("2/b.txt", &long)]),
        &format!("{short} {long}"),
        &["--shortest-match", "16"],
    );
    assert_eq!((paths(&report), reasons(&report)), (vec!["2/b.txt"], vec![SetAsideReason::TooShort]));
}

#[test]
fn an_explanation_says_why_a_text_was_or_was_not_found() {
    let mut prose = Prose::new(1);
    let sentence = prose.sentence();
    let scratch = Scratch::new();
    scratch.write("archive/7/draft.txt", format!("{} {sentence}", prose.text(100)));
    scratch.write("archive/7/broken.docx", b"PK\x03\x04 cut off");
    scratch.run(&["ingest", "archive", "--role", "deliverable"]).exits(1);
    let daemon = scratch.serve(&[]);
    let explain = |text: &str, document: &str, order: &str| {
        let request = api::ExplainMatchRequest {
            text: text.into(),
            document: document.into(),
            order_id: order.into(),
            ..Default::default()
        };
        call(daemon.corpus().explain_match(request))
    };
    let found = explain(&sentence, "7/draft.txt", "");
    assert_eq!((found.diagnosis(), &found.closest_text), (Diagnosis::Found, &sentence));
    assert_eq!(explain(&sentence, "7/draft.txt", "7").diagnosis(), Diagnosis::SetAside);
    assert_eq!(explain(&prose.sentence(), "7/draft.txt", "").diagnosis(), Diagnosis::UnderThreshold);
    assert_eq!(explain(&sentence, "7/broken.docx", "").diagnosis(), Diagnosis::Unreadable);
    assert_eq!(explain(&sentence, "8/none.txt", "").diagnosis(), Diagnosis::NotStored);
}

#[test]
fn search_takes_stems_phrases_exclusions_filters_and_pages() {
    let scratch = archive(&[
        ("1/a.txt", "Café owners went to the salt marsh, where the tides were rising."),
        ("2/b.txt", "The marsh is salt, and its tide rises twice a day."),
        ("3/c.txt", "Nothing here is about the coast."),
    ]);
    let daemon = scratch.serve(&[]);
    let search = |request: api::SearchDocumentsRequest| call(daemon.corpus().search_documents(request));
    let query = |query: &str| api::SearchDocumentsRequest { query: query.into(), ..Default::default() };
    let found = |request| search(request).hits.into_iter().map(|hit| hit.document.unwrap().path).collect::<Vec<_>>();
    assert_eq!(found(query("\"salt marsh\"")), ["1/a.txt"]);
    assert_eq!((found(query("\"salt marshes\"")).len(), search(query("salt marshes")).total_texts), (0, 2));
    assert_eq!(found(query("tide -\"salt marsh\"")), ["2/b.txt"]);
    assert_eq!(found(query("tide -day")), ["1/a.txt"]);
    for cafe in ["cafe", "cafés", "café-owners"] {
        assert_eq!(found(query(cafe)), ["1/a.txt"], "{cafe}");
    }
    let filter = Some(api::DocumentFilter { order_ids: vec!["2".into()], ..Default::default() });
    assert_eq!(found(api::SearchDocumentsRequest { filter, page_size: 1, ..query("marsh") }), ["2/b.txt"]);

    let first = search(api::SearchDocumentsRequest { page_size: 1, ..query("rise") });
    let second =
        search(api::SearchDocumentsRequest { page_size: 1, page_token: first.next_page_token, ..query("rise") });
    assert_eq!((second.hits.len(), second.next_page_token.as_str()), (1, ""));
    assert_ne!(first.hits[0].document, second.hits[0].document);
    let hit = search(query("go tide")).hits.remove(0);
    assert_eq!(
        hit.highlights.iter().map(|&span| slice(&hit.snippet, Some(span))).collect::<Vec<_>>(),
        ["went", "tides"]
    );
}

#[test]
fn members_of_one_name_are_both_kept_by_a_check_that_adds() {
    let (scratch, mut archive) = (Scratch::new(), tar::Builder::new(Vec::new()));
    for text in [1, 2].map(|seed| Prose::new(seed).text(100)) {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, "essay.txt", text.as_bytes()).unwrap();
    }
    scratch.write("both.tar", archive.into_inner().unwrap());
    scratch.ok(&["check", "both.tar", "--add"]);
    assert_eq!(scratch.status().documents, 2);
}
