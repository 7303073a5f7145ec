//! Revisions and rechecks: what became of each passage, and what carries over.

use corpusd::api::{self, FollowUpState as State};

use super::client::{file, request, text};
use crate::support::{Daemon, Prose, Scratch, call, reason, slice, wait, zip};

fn dismiss(daemon: &Daemon, id: &str, dismissed_passage_ids: Vec<u32>) -> api::Review {
    let review = Some(api::Review { dismissed_passage_ids, ..Default::default() });
    let request = api::ReviewJobRequest { id: id.to_owned(), review, ..Default::default() };
    call(daemon.jobs().review_job(request)).job.unwrap().reviews.remove(0)
}

fn revise(daemon: &Daemon, id: &str, check: api::CheckSubmissionRequest) -> api::GetJobResponse {
    let job = daemon.submit(api::SubmitJobRequest { revision_of: id.to_owned(), ..request(check) });
    daemon.get(&daemon.await_job(&job.id).id)
}

fn awaiting(daemon: &Daemon) -> Vec<String> {
    daemon.list(api::ListJobsRequest { awaiting_verdict: true, ..Default::default() })
}

#[test]
fn a_revision_says_what_became_of_each_passage() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(30));
    let daemon = scratch.serve(&[]);
    let copied = [(); 7].map(|()| prose.paragraph(3));
    for (number, paragraph) in copied.iter().enumerate() {
        daemon.add(&format!("source {number}"), paragraph);
    }
    let (own, afresh) = ([(); 7].map(|()| prose.paragraph(3)), prose.paragraph(3));
    let [kept, reworded, attributed, removed, dismissed, moved, added] = copied.each_ref().map(String::as_str);
    let essay =
        |parts: [&str; 7]| Vec::from_iter(own.iter().zip(parts).flat_map(|(own, part)| [own, part])).join("\n\n");
    let draft = text(&essay([moved, kept, reworded, attributed, removed, dismissed, ""]));
    let first = daemon.submit(request(api::CheckSubmissionRequest { order_id: "7".into(), ..draft })).id;
    let report = daemon.report(&first);
    let id_of = |report: &api::Report, paragraph: &str| {
        report.passages().find(|passage| paragraph.contains(&slice(&report.text, passage.submission))).unwrap().id
    };
    dismiss(&daemon, &first, vec![id_of(&report, dismissed)]);

    let quoted = format!("“{attributed}” (Marsh, 2019).");
    let second = revise(&daemon, &first, text(&essay([added, kept, &afresh, &quoted, "", dismissed, moved])));
    let (job, now) = (second.job.unwrap(), second.result.unwrap().report.unwrap());
    let follow_up =
        |paragraph| second.follow_ups.iter().find(|own| own.earlier_passage_id == id_of(&report, paragraph)).unwrap();
    assert_eq!(
        [kept, reworded, attributed, removed, dismissed, moved].map(|paragraph| follow_up(paragraph).state()),
        [State::Unchanged, State::Reworded, State::Attributed, State::Removed, State::Dismissed, State::Unchanged]
    );
    assert_eq!(slice(&now.text, follow_up(reworded).submission) + ".", afresh);
    assert_eq!(Vec::from_iter(second.new_passages.iter().map(|new| new.passage_id)), [id_of(&now, added)]);
    assert_eq!((&*job.order_id, &job.reviews[0].dismissed_passage_ids), ("7", &vec![id_of(&now, dismissed)]));
    assert_eq!(Vec::from_iter(daemon.get(&first).rounds.into_iter().map(|round| round.id)), [first.as_str(), &job.id]);
    assert_eq!((daemon.job(&first).superseded_by, awaiting(&daemon)), (job.id.clone(), vec![job.id]));

    let other = api::CheckSubmissionRequest { order_id: "8".into(), ..text(kept) };
    for (revision_of, refusal) in [(first, "INVALID_ARGUMENT"), ("none".to_owned(), "NOT_FOUND")] {
        let answer = wait(daemon.jobs().submit_job(api::SubmitJobRequest { revision_of, ..request(other.clone()) }));
        assert_eq!(reason(&answer.unwrap_err()), refusal);
    }
}

#[test]
fn a_recheck_against_an_unchanged_archive_changes_nothing() {
    let (scratch, mut prose, mut random) = (Scratch::new(), Prose::new(31), fastrand::Rng::with_seed(31));
    let daemon = scratch.serve(&[]);
    let sentences = [(); 16].map(|()| prose.sentence());
    for number in 0..12 {
        let start = random.usize(..14);
        daemon.add(
            &format!("source {number}"),
            &format!("{} {}", sentences[start..16.min(start + random.usize(1..5))].join(" "), prose.paragraph(3)),
        );
    }
    let mut id = daemon.submit(request(text(&sentences.join(" ")))).id;
    let report = daemon.report(&id);
    for _ in 0..8 {
        let before = dismiss(
            &daemon,
            &id,
            report.passages().map(|passage| passage.id).filter(|&id| id == 1 || random.u8(..5) == 0).collect(),
        );
        id = daemon.await_job(&daemon.recheck(&id).id).id;
        let after = daemon.get(&id);
        let review = &after.job.unwrap().reviews[0];
        assert_eq!((review.similarity, &review.dismissed_stretches), (before.similarity, &before.dismissed_stretches));
        assert!(after.new_passages.is_empty());
        assert!(after.follow_ups.iter().all(|own| matches!(own.state(), State::Unchanged | State::Dismissed)));
    }
    let primary = report.sources.iter().filter(|source| source.primary).flat_map(|source| &source.passages);
    assert_eq!(dismiss(&daemon, &id, primary.map(|passage| passage.id).collect()).similarity, 0.0);
    assert_eq!(awaiting(&daemon), [id]);
}

#[test]
fn the_revision_of_one_member_leaves_the_others_awaiting_their_verdict() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(32));
    let daemon = scratch.serve(&[]);
    let [copied, own, other] = [(); 3].map(|()| prose.paragraph(4));
    daemon.add("source", &copied);
    let members = zip(&[("a.txt", other.as_bytes()), ("b.txt", format!("{own}\n\n{copied}").as_bytes())]);
    let first = daemon.await_job(&daemon.submit(request(file("batch.zip", members))).id).id;
    let second = revise(&daemon, &first, file("mended.txt", own.into_bytes()));
    assert_eq!(
        Vec::from_iter(second.follow_ups.iter().map(|own| (own.earlier_member, own.state()))),
        [(1, State::Removed)]
    );
    assert_eq!(awaiting(&daemon).len(), 2);
}
