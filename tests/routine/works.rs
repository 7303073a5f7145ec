//! What is the order's own text: linked orders, the customer's draft, and the texts that a person had ignored.

use api::{LeadKind, Outcome, Role, SetAsideReason};

use super::*;
use crate::support::{wait, zip};

#[test]
fn orders_with_one_parent_are_one_work_and_the_customers_others_are_marked() {
    let scratch = firm(&[("1", "w", &essay(1)), ("2", "w", &essay(2)), ("3", "w", &essay(3)), ("4", "w", &essay(4))]);
    scratch.write("links.csv", "Order ID;Customer ID;Parent Order\n1;C1;0\n2;C1;1\n3;C1;N/A\n4;C2;\n5;C1;2.0\n");
    scratch.ok(&["ingest", "--manifest", "links.csv"]);
    let thesis = joined(&[&essay(1), &essay(2), &essay(3), &essay(4)]);
    let counting = |flags: &[&str]| {
        let sources = check(&scratch, &thesis, flags).sources.into_iter();
        let mut orders = Vec::from_iter(
            sources.map(|source| (source.document.unwrap().metadata.unwrap().order_id, source.same_customer)),
        );
        orders.sort();
        orders
            .iter()
            .map(|(order, theirs)| format!("{order}{}", if *theirs { "*" } else { "" }))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!([counting(&["--order", "5"]), counting(&["--customer", "C2"])], ["3* 4", "1 2 3 4*"]);
    scratch.ok(&["link", "3", "--parent", "1"]);
    assert_eq!(counting(&["--order", "5"]), "4");
    scratch.ok(&["link", "2", "--parent", ""]);
    assert_eq!(counting(&["--order", "5"]), "1* 3* 4");
    scratch.ok(&["link", "2", "--parent", "5"]);
    assert_eq!(counting(&["--order", "5"]), "1* 3* 4", "two orders can be each other's parent");
    scratch.ok(&["delete", "--order", "3"]);
    assert!(check(&scratch, &thesis, &["--order", "1"]).basis.unwrap().linked_order_ids.is_empty());
}

#[test]
fn a_column_that_would_make_one_work_of_all_orders_is_refused_whole() {
    let scratch = firm(&[("1", "w", &essay(1))]);
    scratch.write(
        "links.csv",
        (1..300).fold("order,parent order\n".to_owned(), |rows, order| rows + &format!("{order},main\n")),
    );
    let refused = scratch.run(&["ingest", "--manifest", "links.csv"]);
    assert!(refused.code != 0 && refused.stderr.contains("over 200 orders"), "{refused:?}");
    assert_eq!(check(&scratch, &essay(1), &["--order", "2"]).similarity, 1.0);
}

#[test]
fn the_customers_draft_is_set_aside_in_its_order_and_hides_nothing() {
    let scratch = firm(&[("1", "w", &essay(1)), ("2", "w", &essay(2))]);
    let sentence = Prose::new(9).sentence_of(20);
    let draft = joined(&[&essay(1), &sentence, &essay(3)]);
    scratch.write("drafts/7/essay.txt", &draft);
    scratch.ok(&["ingest", "drafts", "--role", "customer-draft"]);
    let untouched = check(&scratch, &draft, &["--order", "7"]);
    assert_eq!((untouched.outcome(), untouched.draft_changes.unwrap().added), (Outcome::NoMatches, 0));

    let edited = draft.replace(&sentence, &sentence.replacen(sentence.split(' ').nth(9).unwrap(), "otherwise", 1));
    let report = check(&scratch, &joined(&[&edited, &essay(2), &essay(4)]), &["--order", "7"]);
    let (changes, words) = (report.draft_changes.unwrap(), |seed| essay(seed).split_whitespace().count() as u32);
    assert_eq!((changes.unchanged, changes.changed, changes.added), (words(1) + words(3), 20, words(2) + words(4)));
    let path = |document: &Option<api::Document>| document.as_ref().unwrap().path.clone();
    assert_eq!(Vec::from_iter(report.sources.iter().map(|source| path(&source.document))), ["2/final.txt"]);
    assert_eq!(
        (report.leads[0].kind(), path(&report.leads[0].document)),
        (LeadKind::CustomerDraft, "1/final.txt".into())
    );
    assert!(report.set_aside.iter().all(|aside| aside.reason() == SetAsideReason::CustomerDraft));
    assert!(scratch.ok(&["check", "submission.txt", "--order", "7"]).stdout.contains("changed sentences of 20"));
    assert_eq!(check(&scratch, &essay(3), &["--order", "8"]).similarity, 1.0);
}

#[test]
fn no_name_inside_a_delivery_makes_a_customers_draft() {
    let scratch = Scratch::new();
    scratch.write("archive/1/Customer files/Client's draft.txt", essay(1));
    scratch.write("archive/1/Drafts/customer draft.txt", essay(2));
    scratch.write("archive/1/delivery.zip", zip(&[("Customer files/customer draft.txt", essay(3).as_bytes())]));
    scratch.ok(&["ingest", "archive"]);
    scratch.write("sent.zip", zip(&[("customer draft.txt", essay(4).as_bytes())]));
    scratch.ok(&["check", "sent.zip", "--order", "1", "--add"]);
    let drafts: Vec<api::Document> = scratch.ok(&["list", "--json", "--role", "customer-draft"]).lines();
    assert_eq!(Vec::from_iter(drafts.iter().map(|draft| draft.path.as_str())), ["1/Customer files/Client's draft.txt"]);
    assert_eq!(drafts[0].metadata.as_ref().unwrap().role(), Role::CustomerDraft);
    assert_eq!(
        [1, 2, 3, 4].map(|seed| check(&scratch, &essay(seed), &["--order", "1"]).similarity),
        [0.0, 1.0, 1.0, 1.0]
    );
}

#[test]
fn boilerplate_is_suggested_and_counts_until_a_person_has_it_ignored() {
    let notice = Prose::new(50).paragraph(2);
    let texts = [1, 2, 3, 4].map(|seed| joined(&[&essay(seed), if seed < 4 { notice.as_str() } else { "" }]));
    let scratch = firm(&[("1", "w", &texts[0]), ("2", "w", &texts[1]), ("3", "w", &texts[2]), ("4", "w", &texts[3])]);
    let (daemon, submission) = (scratch.serve(&[]), joined(&[&notice, &essay(5)]));
    let list = || {
        call(daemon.corpus().list_ignored_texts(api::ListIgnoredTextsRequest { suggest: true, ..Default::default() }))
    };
    let before = list();
    assert_eq!(
        (before.texts.len(), before.suggestions.len(), before.suggestions[0].orders, before.orders_read),
        (0, 1, 3, 4)
    );
    assert_eq!(before.suggestions[0].text.trim_end_matches('.'), notice.trim_end_matches('.'));
    assert_eq!(daemon.check(&submission).outcome(), Outcome::Matches);

    let id = ignore(&daemon, &before.suggestions[0].text);
    assert_eq!(ignore(&daemon, &before.suggestions[0].text), id);
    let after = list();
    assert_eq!((after.texts.len(), after.texts[0].caller.as_str(), after.suggestions.len()), (1, "operator", 0));
    assert_eq!(daemon.check(&submission).outcome(), Outcome::NoMatches);

    let undo =
        |id: &str| wait(daemon.corpus().unignore_text(api::UnignoreTextRequest { document_id: id.to_owned() })).is_ok();
    assert_eq!([undo("d1"), undo(&id), undo(&id)], [false, true, false], "it deletes no other document");
    assert_eq!((daemon.check(&submission).outcome(), daemon.status().documents), (Outcome::Matches, 4));
    assert!(wait(daemon.corpus().ignore_text(api::IgnoreTextRequest { text: "Too short to tell.".into() })).is_err());
}
