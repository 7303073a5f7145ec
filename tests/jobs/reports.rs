//! Stored reports: reviews, rechecks and retention.

use corpusd::api::{self, Outcome, Verdict};

use super::client::{Gate, HELD, edit_store, file, request, text};
use crate::support::{Daemon, Prose, Scratch, call, reason, wait, zip};

fn review(daemon: &Daemon, id: &str, review: api::Review) -> Result<Vec<api::Review>, String> {
    let answer = wait(daemon.jobs().review_job(api::ReviewJobRequest {
        id: id.to_owned(),
        review: Some(review),
        ..Default::default()
    }));
    answer.map(|answer| answer.into_inner().job.unwrap().reviews).map_err(|status| reason(&status))
}

#[test]
fn a_review_lowers_the_score_by_its_dismissed_passages_and_is_kept() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    let daemon = scratch.serve(&[]);
    let (long, short) = (prose.paragraph(5), prose.paragraph(2));
    daemon.add("long", &long);
    daemon.add("short", &short);
    let id = daemon.submit(request(text(&format!("{long}\n\n{}\n\n{short}", prose.text(200))))).id;
    let report = daemon.report(&id);
    let passage = report.sources[0].passages[0].id;

    review(&daemon, &id, api::Review { verdict: Verdict::Rejected.into(), ..Default::default() }).unwrap();
    let second = api::Review {
        verdict: Verdict::Revise.into(),
        note: "Licensed by the Customer".into(),
        dismissed_passage_ids: vec![passage, passage],
        similarity: 0.99,
        ..Default::default()
    };
    review(&daemon, &id, second).unwrap();
    daemon.kill();

    let daemon = scratch.serve(&[]);
    let job = daemon.job(&id);
    let [kept] = job.reviews.as_slice() else { panic!("{job:?}") };
    assert_eq!((kept.verdict(), &kept.dismissed_passage_ids), (Verdict::Revise, &vec![passage]));
    assert_eq!(kept.similarity, short.split(' ').count() as f64 / f64::from(report.words.unwrap().counted));
    assert_eq!(job.similarity, report.similarity);
    assert_eq!(daemon.list(api::ListJobsRequest { query: "the customer".into(), ..Default::default() }), [id]);
}

#[test]
fn a_review_must_fit_its_report() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(2));
    scratch.config(HELD);
    let daemon = scratch.serve(&[]);
    let archive = zip(&[("a.txt", prose.text(90).as_bytes()), ("b.txt", prose.text(90).as_bytes())]);
    let id = daemon.submit(request(file("batch.zip", archive))).id;
    assert_eq!(review(&daemon, &id, Default::default()), Err("WRONG_STATE".into()));
    daemon.stop();

    scratch.config("");
    let daemon = scratch.serve(&[]);
    daemon.report(&id);
    for bad in [
        api::Review { member: 2, ..Default::default() },
        api::Review { verdict: 99, ..Default::default() },
        api::Review { dismissed_passage_ids: vec![1], ..Default::default() },
        api::Review { note: "n".repeat(10_001), ..Default::default() },
    ] {
        assert_eq!(review(&daemon, &id, bad), Err("INVALID_ARGUMENT".into()));
    }
    review(&daemon, &id, api::Review { member: 1, ..Default::default() }).unwrap();
    let reviews = review(&daemon, &id, Default::default()).unwrap();
    assert_eq!(reviews.iter().map(|review| review.member).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn a_recheck_names_what_arrived_since_and_never_the_stored_submission() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(3));
    let daemon = scratch.serve(&[]);
    let (early, late) = (prose.paragraph(3), prose.paragraph(3));
    daemon.add("early", &early);
    let essay = format!("{early}\n\n{}\n\n{late}", prose.text(90));
    let first =
        daemon.submit(request(api::CheckSubmissionRequest { add: Some(Default::default()), ..text(&essay) })).id;
    daemon.report(&first);
    let arrived = daemon.add("late", &late);

    let second = daemon.await_job(&daemon.recheck(&first).id);
    assert_eq!((&second.recheck_of, &second.new_source_ids), (&first, &vec![arrived.id]));
    let third = daemon.await_job(&daemon.recheck(&second.id).id);
    assert!(third.new_source_ids.is_empty());
    assert_eq!([&first, &second.id, &third.id].map(|id| daemon.report(id).sources.len()), [1, 2, 2]);
    assert_eq!(daemon.status().documents, 3);
}

#[test]
fn a_recheck_of_a_cancelled_job_stores_nothing_and_does_not_match_what_that_job_stored() {
    let (scratch, gate, mut prose) = (Scratch::new(), Gate::closed(), Prose::new(5));
    scratch.config(&format!("[jobs]\nworkers = 1\n{}", gate.settings()));
    let daemon = scratch.serve(&[]);
    let mut adding = || api::CheckSubmissionRequest { add: Some(Default::default()), ..text(&prose.text(90)) };
    let stored = daemon.submit(gate.request(adding())).id;
    gate.reached(1);
    let ids = [daemon.submit(request(adding())).id, stored];
    for id in &ids {
        call(daemon.jobs().cancel_job(api::CancelJobRequest { id: id.clone() }));
    }
    gate.open();
    assert_eq!(ids.map(|id| daemon.report(&daemon.recheck(&id).id).outcome()), [Outcome::NoMatches; 2]);
    assert_eq!(daemon.status().documents, 1);
}

#[test]
fn ended_jobs_go_after_the_retention_time_and_waiting_ones_stay() {
    let (scratch, mut prose) = (Scratch::on_sqlite(), Prose::new(4));
    let daemon = scratch.serve(&[]);
    let ids = [(); 2].map(|()| daemon.submit(request(text(&prose.text(90)))).id);
    assert_eq!(ids.each_ref().map(|id| daemon.report(id).outcome()), [Outcome::NoMatches; 2]);
    daemon.stop();
    scratch.config("[jobs]\nworkers = 0\nretention_days = 30");
    let waiting = scratch.serve(&[]).submit(request(text(&prose.text(90)))).id;
    edit_store(&scratch, "UPDATE jobs SET created = 0, ended = ended - iif(number = 1, 31, 29) * 86400000");

    let daemon = scratch.serve(&[]);
    crate::support::until("the old job to go", || daemon.list(Default::default()) == [waiting.as_str(), &ids[1]]);
    scratch.ok(&["verify"]);
}
