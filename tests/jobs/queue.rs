//! Submitting, ordering, listing and cancelling jobs.

use corpusd::api::{self, JobState, Outcome, Stage};
use tonic::Code;

use super::client::{Gate, HELD, edit_store, file, request, seconds_from_now, text};
use crate::support::{Prose, Scratch, call, docx, drain, reason, wait};

#[test]
fn a_job_gives_the_report_of_a_direct_check_with_its_text() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(1));
    let daemon = scratch.serve(&[]);
    let copied = prose.paragraph(4);
    let source = daemon.add("source", &copied);
    let essay = format!("{}\n\n{copied}", prose.text(200));
    let id = daemon.submit(request(text(&essay))).id;

    let (report, direct, job) = (daemon.report(&id), daemon.check(&essay), daemon.job(&id));
    assert_eq!(report.sources[0].document.as_ref().unwrap().id, source.id);
    assert_eq!((report.words, &report.text), (direct.words, &essay));
    assert_eq!(
        (job.outcome(), job.similarity, job.complete, job.attempts),
        (Outcome::Matches, direct.similarity, true, 1)
    );
}

#[test]
fn the_same_request_id_three_times_gives_one_job_one_document_and_no_match_against_itself() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let check = api::CheckSubmissionRequest { add: Some(Default::default()), ..text(&Prose::new(2).text(200)) };
    let submit = |request_id: &str| {
        let id = daemon.submit(api::SubmitJobRequest { request_id: request_id.into(), ..request(check.clone()) }).id;
        (daemon.report(&id).outcome(), id)
    };
    let first = submit("r1");
    assert_eq!(first.0, Outcome::NoMatches);
    assert_eq!([submit("r1"), submit("r1")], [first.clone(), first.clone()]);
    assert_eq!((daemon.list(Default::default()), daemon.status().documents), (vec![first.1], 1));
    assert_eq!(submit("r2").0, Outcome::Matches);
}

#[test]
fn a_request_id_cannot_pass_off_another_text_as_checked() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let with_id = |seed| api::SubmitJobRequest { request_id: "r".into(), ..request(text(&Prose::new(seed).text(90))) };
    daemon.submit(with_id(1));
    assert_eq!(wait(daemon.jobs().submit_job(with_id(2))).unwrap_err().code(), Code::InvalidArgument);
}

#[test]
fn the_same_work_joins_the_waiting_job_which_takes_the_sooner_deadline() {
    let scratch = Scratch::new();
    scratch.config(HELD);
    let daemon = scratch.serve(&[]);
    let essay = Prose::new(3).text(90);
    let submit = |request_id: &str, deadline| api::SubmitJobRequest {
        request_id: request_id.into(),
        deadline,
        ..request(text(&essay))
    };
    let other_order = daemon.submit(request(api::CheckSubmissionRequest { order_id: "7".into(), ..text(&essay) }));
    let first = daemon.submit(submit("a", None));
    assert_eq!([other_order.queue_position, daemon.status().queued_jobs], [1, 2]);

    let soon = seconds_from_now(60);
    daemon.submit(submit("b", soon));
    let joined = daemon.submit(submit("c", seconds_from_now(6000)));
    assert_eq!((&joined.id, joined.deadline, joined.queue_position), (&first.id, soon, 1));
    daemon.stop();

    scratch.config("");
    let daemon = scratch.serve(&[]);
    daemon.report(&first.id);
    assert_eq!(daemon.submit(submit("b", soon)).id, first.id);
    assert_ne!(daemon.submit(submit("d", soon)).id, first.id);
}

#[test]
fn jobs_run_by_age_deadline_and_size() {
    let (scratch, mut prose) = (Scratch::on_sqlite(), Prose::new(4));
    scratch.config(HELD);
    let old = scratch.serve(&[]).submit(request(text(&prose.text(300)))).id;
    edit_store(&scratch, "UPDATE jobs SET turn = turn - 33 * 60000, created = created - 33 * 60000");

    let daemon = scratch.serve(&[]);
    let mut submit = |bytes: usize, deadline| {
        let essay = prose.text(300) + &" ".repeat(bytes);
        daemon.submit(api::SubmitJobRequest { deadline, ..request(text(&essay)) }).id
    };
    let large = submit(2_000_000, None);
    let small = submit(0, None);
    let tomorrow = submit(0, seconds_from_now(86_400));
    let late = submit(0, seconds_from_now(-60));
    let expected = [old, late, tomorrow, small, large];
    assert_eq!(expected.each_ref().map(|id| daemon.job(id).queue_position), [1, 2, 3, 4, 5]);
    daemon.kill();

    scratch.config("[jobs]\nworkers = 1");
    let daemon = scratch.serve(&[]);
    let ends = expected.map(|id| daemon.await_job(&id).end_time.map(|end| (end.seconds, end.nanos)));
    assert!(ends.is_sorted(), "{ends:?}");
}

#[test]
fn a_full_queue_refuses_new_work_but_not_a_retry() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(5));
    scratch.config("[jobs]\nworkers = 0\nmax_queued = 2\nmax_queued_bytes = 5000");
    let daemon = scratch.serve(&[]);
    let refusal = |essay: &str| {
        let status = wait(daemon.jobs().submit_job(request(text(essay)))).unwrap_err();
        assert_eq!(status.code(), Code::ResourceExhausted);
        status.message().rsplit(' ').next().unwrap().to_owned()
    };
    assert_eq!(refusal(&prose.text(2000)), "jobs.max_queued_bytes");
    let essays = [prose.text(90), prose.text(90), prose.text(90)];
    let first = daemon.submit(request(text(&essays[0]))).id;
    daemon.submit(request(text(&essays[1])));
    assert_eq!(refusal(&essays[2]), "jobs.max_queued");
    assert_eq!(daemon.submit(request(text(&essays[0]))).id, first);

    call(daemon.jobs().cancel_job(api::CancelJobRequest { id: first }));
    assert_eq!(daemon.submit(request(text(&essays[2]))).state(), JobState::Queued);
}

#[test]
fn a_running_job_shows_its_stage_and_cancelling_frees_its_worker() {
    let (scratch, gate, mut prose) = (Scratch::new(), Gate::closed(), Prose::new(6));
    scratch.config(&format!("[jobs]\nworkers = 1\n{}", gate.settings()));
    let daemon = scratch.serve(&[]);
    let stuck = daemon.submit(gate.request(text(&prose.text(90)))).id;
    gate.reached(1);
    let next = daemon.submit(request(text(&prose.text(90)))).id;
    let status = daemon.status();
    assert_eq!((status.queued_jobs, status.running_jobs), (1, 1));

    let mut watch = call(daemon.jobs().watch_job(api::WatchJobRequest { id: stuck.clone() }));
    let mut seen = || wait(watch.message()).unwrap().and_then(|news| news.job).map(|job| (job.state(), job.stage()));
    assert_eq!(seen(), Some((JobState::Running, Stage::Web)));
    call(daemon.jobs().cancel_job(api::CancelJobRequest { id: stuck.clone() }));
    assert_eq!([seen(), seen()], [Some((JobState::Cancelled, Stage::Unspecified)), None]);

    daemon.report(&next);
    assert_eq!((daemon.job(&stuck).state(), daemon.get(&stuck).result), (JobState::Cancelled, None));
    assert_eq!(call(daemon.jobs().cancel_job(api::CancelJobRequest { id: next })).job.unwrap().state(), JobState::Done);
}

#[test]
fn an_upload_is_kept_with_its_job_across_a_restart() {
    let scratch = Scratch::new();
    scratch.config(HELD);
    let daemon = scratch.serve(&[]);
    let essay = Prose::new(7).paragraph(6);
    let pieces = tokio_stream::once(api::UploadFileRequest { chunk: docx(&essay) });
    let upload_id = call(daemon.corpus().upload_file(pieces)).upload_id;
    let upload = api::File { name: "essay.docx".into(), upload_id, ..Default::default() };
    let content = Some(api::check_submission_request::Content::File(upload));
    let job = daemon.submit(request(api::CheckSubmissionRequest { content, ..Default::default() }));
    daemon.kill();

    scratch.config("");
    assert_eq!((job.name.as_str(), scratch.serve(&[]).report(&job.id).text.trim()), ("essay.docx", essay.as_str()));
}

#[test]
fn jobs_are_listed_newest_first_in_pages_and_by_filter() {
    let (scratch, mut prose) = (Scratch::new(), Prose::new(8));
    scratch.config(HELD);
    let daemon = scratch.serve(&[]);
    let ids = [("Élan.txt", "1"), ("100%.txt", "2"), ("c.txt", "2")].map(|(name, order)| {
        let check = api::CheckSubmissionRequest { order_id: order.into(), ..file(name, prose.text(90).into()) };
        daemon.submit(request(check)).id
    });
    call(daemon.jobs().cancel_job(api::CancelJobRequest { id: ids[2].clone() }));

    let page = call(daemon.jobs().list_jobs(api::ListJobsRequest { page_size: 2, ..Default::default() }));
    assert_eq!(page.jobs.iter().map(|job| &job.id).collect::<Vec<_>>(), [&ids[2], &ids[1]]);
    let rest = api::ListJobsRequest { page_size: 1, page_token: page.next_page_token, ..Default::default() };
    let rest = call(daemon.jobs().list_jobs(rest));
    assert_eq!((&rest.jobs[0].id, rest.next_page_token.as_str()), (&ids[0], ""));

    let by_query = |query: &str| daemon.list(api::ListJobsRequest { query: query.into(), ..Default::default() });
    assert_eq!([by_query("éLAN"), by_query("%")], [&ids[..1], &ids[1..2]]);
    let states = vec![JobState::Queued.into()];
    assert_eq!(daemon.list(api::ListJobsRequest { order_id: "2".into(), states, ..Default::default() }), &ids[1..2]);
}

#[test]
fn bad_requests_are_refused_at_once() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let refusal = |check| reason(&wait(daemon.jobs().submit_job(request(check))).unwrap_err());
    let options = Some(api::CheckOptions { web: true, ..Default::default() });
    let content = Some(api::check_submission_request::Content::DocumentId("d404".into()));
    assert_eq!(refusal(Default::default()), "INVALID_ARGUMENT");
    assert_eq!(refusal(file(&"n".repeat(2000), b"text".into())), "INVALID_ARGUMENT");
    assert_eq!(refusal(api::CheckSubmissionRequest { options, ..text("some text") }), "WEB_DISABLED");
    assert_eq!(refusal(api::CheckSubmissionRequest { content, ..Default::default() }), "NOT_FOUND");
    assert_eq!(reason(&drain(daemon.jobs().watch_job(api::WatchJobRequest::default())).unwrap_err()), "NOT_FOUND");
    let listing = api::ListJobsRequest { page_token: "x".into(), ..Default::default() };
    assert_eq!(reason(&wait(daemon.jobs().list_jobs(listing)).unwrap_err()), "INVALID_ARGUMENT");
    assert!(daemon.list(Default::default()).is_empty());
}
