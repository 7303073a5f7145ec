//! Acceptance by rule, the work list's filters, and the week's figures.

use api::Verdict;

use super::*;
use crate::jobs::client::{file, seconds_from_now};
use crate::support::http::{Response, Server};
use crate::support::{until, zip};

fn verdict(job: &api::Job) -> Verdict {
    job.reviews.first().map(api::Review::verdict).unwrap_or_default()
}

#[test]
fn a_low_score_is_accepted_by_rule_unless_something_needs_a_person() {
    let (short, long) = (Prose::new(1).sentence_of(20), Prose::new(2).sentence_of(30));
    let scratch = firm(&[("1", "w", &joined(&[&essay(1), &short, &essay(2), &long]))]);
    let daemon = scratch.serve(&[]);
    assert_eq!(verdict(&done(&daemon, "2", "w", &essay(9))), Verdict::Unspecified, "it is off by default");
    daemon.stop();

    let receiver = Server::start(|_| Response::status(204));
    scratch.config(&format!(
        "[review]\naccept_below = 0.2\n[jobs]\nwebhook_url = '{}'\nwebhook_secret = 'a-secret-for-this-test'",
        receiver.url
    ));
    let daemon = scratch.serve(&[]);
    let plain = done(&daemon, "3", "w", &joined(&[&essay(3), &short]));
    assert_eq!((verdict(&plain), plain.reviews[0].caller.as_str()), (Verdict::Accepted, "rule"));
    let events = || {
        Vec::from_iter(
            receiver
                .requests()
                .iter()
                .filter_map(|call| serde_json::from_str::<api::VerdictEvent>(&call.body).ok())
                .filter(|event| event.review.is_some()),
        )
    };
    until("the verdict's call", || !events().is_empty());
    let event = events().remove(0);
    let shares = event.report.unwrap().shares.unwrap();
    assert_eq!((event.review.unwrap().caller.as_str(), shares.longest_passage_words), ("rule", 20));
    let is_the_score = |share: f64| (share - plain.similarity).abs() < 1e-9;
    assert!(
        is_the_score(shares.unattributed) && matches!(shares.sources[..], [only] if is_the_score(only)),
        "{shares:?}"
    );
    assert_eq!(scratch.ok(&["history", "--json", "--caller", "rule"]).one::<api::HistoryEntry>().job_id, plain.id);

    let disguised = essay(6).replacen('e', "\u{200b}e", 40);
    for (why, content) in
        [("a high score", essay(1)), ("a long passage", joined(&[&essay(4), &long])), ("a warning", disguised)]
    {
        assert_eq!(verdict(&done(&daemon, "4", "w", &content)), Verdict::Unspecified, "{why}");
    }
    let partly = file("all.zip", zip(&[("a.txt", essay(7).as_bytes()), ("b.docx", b"PK\x03\x04 broken".as_slice())]));
    assert!(daemon.await_job(&daemon.submit(request(partly)).id).reviews.is_empty());

    review(&daemon, &plain, json!({"verdict": "VERDICT_REJECTED"}));
    assert_ne!(
        verdict(&daemon.await_job(&daemon.recheck(&plain.id).id)),
        Verdict::Accepted,
        "the rule overrules nobody"
    );
    assert_eq!(verdict(&done(&daemon, "3", "w", &essay(8))), Verdict::Unspecified, "nor by way of a new job");

    let submit = |content: String, shortest_match: u32, revision_of: &str| {
        let mut asked = request(text(&content));
        asked.check.as_mut().unwrap().options = Some(api::CheckOptions { shortest_match, ..Default::default() });
        daemon.await_job(&daemon.submit(api::SubmitJobRequest { revision_of: revision_of.into(), ..asked }).id)
    };
    assert_eq!(verdict(&submit(essay(1), 900, "")), Verdict::Unspecified, "its options hide a copy");
    let unseen = submit(essay(2), 0, "");
    assert_eq!(verdict(&submit(essay(8), 0, &unseen.id)), Verdict::Unspecified, "nobody has seen its first round");
    assert!(scratch.run(&["status", "--set", "review.accept_below=5"]).exits(2).stderr.contains("0.05"));
}

#[test]
fn jobs_are_listed_by_score_and_date_and_counted_by_writer_and_reviewer() {
    let scratch = firm(&[("1", "w", &essay(1))]);
    let daemon = scratch.serve(&[]);
    let contents = [
        ("7", "w1", essay(1)),
        ("7", "w1", joined(&[&essay(1), &essay(2)])),
        ("7", "w1", essay(2)),
        ("8", "w2", essay(3)),
    ];
    let jobs = contents.map(|(order, author, content)| done(&daemon, order, author, &content));
    let listed = |asked: Value| daemon.list(serde_json::from_value(asked).unwrap());
    assert_eq!(listed(json!({"minSimilarity": 0.1, "maxSimilarity": 0.9})), [jobs[1].id.as_str()]);
    assert_eq!(listed(json!({"maxSimilarity": 0})).len(), 2);
    assert_eq!(
        [
            listed(json!({"before": "2020-01-01T00:00:00Z"})).len(),
            listed(json!({"since": "2020-01-01T00:00:00Z"})).len()
        ],
        [0, 4]
    );

    for (job, (verdict, reviewer)) in jobs.iter().zip([("REVISE", "r1"), ("REVISE", "r1"), ("ACCEPTED", "r2")]) {
        review(&daemon, job, json!({"verdict": format!("VERDICT_{verdict}"), "reviewer": reviewer}));
    }
    let activity = |since| {
        call(daemon.corpus().get_activity(api::GetActivityRequest { since: seconds_from_now(since), before: None }))
    };
    let rows =
        |rows: &[api::Activity]| {
            Vec::from_iter(rows.iter().map(|row| {
                format!("{} {} {} {} {}", row.name, row.checks, row.accepted, row.revise, row.revision_rounds)
            }))
        };
    let week = activity(-7 * 86_400);
    assert_eq!(
        [rows(&week.writers), rows(&week.reviewers)],
        [["w1 3 1 2 2", "w2 1 0 0 0"], ["r1 2 0 2 0", "r2 1 1 0 2"]]
    );
    assert_eq!(Vec::from_iter(week.writers.iter().map(|row| row.median_seconds_to_verdict.is_some())), [true, false]);
    assert_eq!((week.total.unwrap().checks, activity(3_600).total.unwrap().checks), (4, 0));
}
