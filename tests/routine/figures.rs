//! The figures on writers name their evidence, and follow every change.

use api::list_reuse_request::Subject;

use super::*;

/// Each writer's orders, those with reuse, and the reused and the counted words.
fn figures(scratch: &Scratch) -> Vec<(String, [u32; 4])> {
    let writers = scratch.ok(&["writers", "--json"]).lines::<api::Writer>().into_iter();
    let mut all = Vec::from_iter(
        writers
            .map(|w| (w.author_id, [w.orders, w.orders_with_reuse, w.own_words + w.colleague_words, w.counted_words])),
    );
    all.sort();
    all
}

fn reused_orders(scratch: &Scratch, daemon: &Daemon, author: &str) -> Vec<String> {
    let listed = figures(scratch).into_iter().find(|(name, _)| name == author).map_or(0, |(_, sums)| sums[1]);
    let request = api::ListReuseRequest { subject: Some(Subject::AuthorId(author.into())), ..Default::default() };
    let orders = Vec::from_iter(call(daemon.corpus().list_reuse(request)).texts.into_iter().map(|text| text.order_id));
    assert_eq!(orders.len(), listed as usize);
    orders
}

#[test]
fn reused_orders_come_worst_first_and_follow_templates_links_roles_and_dismissals() {
    let (phrase, notice) = (Prose::new(40).sentence_of(14), Prose::new(41).paragraph(3));
    let third = joined(&[&essay(3), &essay(1)]);
    let scratch = firm(&[
        ("1", "w", &joined(&[&essay(1), &phrase, &essay(6), &notice])),
        ("2", "w", &joined(&[&notice, &essay(2)])),
        ("3", "w", &third),
        ("4", "w", &joined(&[&essay(4), &phrase])),
    ]);
    let daemon = scratch.serve(&[]);
    let reused = || reused_orders(&scratch, &daemon, "w").join(" ");
    let at_first = figures(&scratch);
    assert_eq!(reused(), "3 2", "a dozen words are no reuse");

    let document_id = ignore(&daemon, &notice);
    assert_eq!(reused(), "3");
    assert_eq!(figures(&scratch)[0].1[3], at_first[0].1[3] - 2 * notice.split(' ').count() as u32);
    call(daemon.corpus().unignore_text(api::UnignoreTextRequest { document_id }));
    assert_eq!(figures(&scratch), at_first);

    for (parent, left) in [("1", "2"), ("", "3 2")] {
        scratch.ok(&["link", "3", "--parent", parent]);
        assert_eq!(reused(), left);
    }
    scratch.write("sent/3/text.txt", essay(1));
    for (role, left) in [("customer-draft", "2"), ("template", "2"), ("material", "3 2")] {
        scratch.ok(&["ingest", "sent", "--role", role]);
        assert_eq!(reused(), left, "{role}");
    }
    let job = done(&daemon, "3", "w", &third);
    let passages = Vec::from_iter(daemon.report(&job.id).passages().map(|passage| passage.id));
    for (dismissed, left) in [(passages, "2"), (Vec::new(), "3 2")] {
        review(&daemon, &job, json!({"dismissedPassageIds": dismissed}));
        assert_eq!(reused(), left);
    }
    scratch.ok(&["delete", "--order", "1"]);
    assert_eq!(reused(), "");
    scratch.ok(&["verify"]);
}

#[test]
fn a_rejected_submission_counts_until_its_verdict_changes_or_its_writer_is_erased() {
    let scratch = firm(&[("1", "w1", &essay(1))]);
    let daemon = scratch.serve(&[]);
    let job = done(&daemon, "2", "w2", &essay(1));
    for (verdict, orders) in [("REJECTED", 1), ("REVISE", 0), ("REJECTED", 1)] {
        review(&daemon, &job, json!({"verdict": format!("VERDICT_{verdict}")}));
        assert_eq!(reused_orders(&scratch, &daemon, "w2").len(), orders);
    }
    scratch.ok(&["delete", "--author", "w2"]);
    assert_eq!(Vec::from_iter(figures(&scratch).into_iter().map(|(name, _)| name)), ["w1"]);
}
