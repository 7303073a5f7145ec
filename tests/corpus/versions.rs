//! Replacing a writer's text hides nothing and erases nothing.

use api::SetAsideReason;

use super::*;

#[test]
fn a_file_that_is_saved_over_keeps_the_text_that_it_lost_until_it_is_erased() {
    let scratch = Scratch::new();
    let save = |text: String| {
        scratch.write("archive/7/essay.txt", text);
        ingest(&scratch, &["archive"]);
        listed(&scratch)
    };
    save(essay(1));
    assert_eq!(save(format!("{} {}", essay(1).replacen("the", "a", 3), essay(2))).len(), 1);
    let held = save(essay(3));
    assert_eq!(paths(&held), ["7/essay.txt", "7/essay.txt (earlier version)"]);
    assert_eq!((&held[1].version_of, held[1].date_stated), (&held[0].id, false));
    assert_eq!(matches(&scratch, &essay(2)), ["7/essay.txt (earlier version)"]);

    scratch.ok(&["update", &held[0].id, "--order", "8"]);
    scratch.write("own.txt", essay(2));
    let own = scratch.check(&["own.txt", "--order", "8"]);
    assert_eq!((own.similarity, own.set_aside[0].reason()), (0.0, SetAsideReason::SameOrder));

    scratch.ok(&["delete", "--document", &held[0].id]);
    assert_eq!((scratch.status().documents, matches(&scratch, &essay(2))), (0, vec![]));
    scratch.ok(&["verify"]);
}

#[test]
fn a_key_that_is_written_over_still_proves_who_wrote_first() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let deliver = |order: &str, text: String| {
        let request = api::CheckSubmissionRequest {
            content: Some(api::check_submission_request::Content::Text(text)),
            order_id: order.into(),
            add: Some(api::AddAfterCheck { key: format!("{order}/final"), ..Default::default() }),
            ..Default::default()
        };
        call(daemon.corpus().check_submission(request)).report.unwrap()
    };
    deliver("1", essay(1));
    deliver("1", essay(2));
    assert_eq!(source_paths(&deliver("2", essay(1))), ["1/final (earlier version)"]);
    let first = deliver("1", essay(1));
    assert!(first.sources.is_empty());
    assert!(first.set_aside.iter().any(|aside| aside.reason() == SetAsideReason::WrittenFirst));
    assert_eq!(delete(&daemon, Target::Key("1/final".into())), 3);
}

#[test]
fn neither_another_role_nor_scattered_changes_wear_a_text_away() {
    let scratch = Scratch::new();
    let deliver = |text: String, role: &str| {
        scratch.write("final.txt", text);
        scratch.ok(&["check", "final.txt", "--add", "--key", "1/final", "--order", "1", "--role", role]);
    };
    deliver(essay(1), "deliverable");
    deliver(essay(1), "material");
    let original = essay(1);
    let words = original.split(' ').zip((0..12).cycle()).map(|(word, at)| if at < 7 { "other" } else { word });
    deliver(Vec::from_iter(words).join(" "), "material");
    assert!(matches(&scratch, &original).contains(&"final.txt (earlier version)".to_owned()));
}
