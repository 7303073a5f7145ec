//! Jobs that fail, run too long, or lose their daemon.

use corpusd::api::JobState;

use super::client::{Gate, file, request, text};
use crate::support::{Prose, Scratch, docx};

#[test]
fn an_unreadable_file_fails_at_once_with_its_reason() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let mut cut_off = docx(&Prose::new(1).text(200));
    cut_off.truncate(40);
    let job = daemon.await_job(&daemon.submit(request(file("cut.docx", cut_off))).id);
    assert_eq!((job.state(), job.attempts, job.complete), (JobState::Failed, 1, false));
    assert_eq!(job.error.unwrap().reason, "CORRUPT_FILE");
}

#[test]
fn a_graceful_stop_costs_no_attempt_and_a_kill_costs_one() {
    let (scratch, gate) = (Scratch::new(), Gate::closed());
    scratch.config(&gate.settings());
    let daemon = scratch.serve(&[]);
    let id = daemon.submit(gate.request(text(&Prose::new(2).text(90)))).id;
    gate.reached(1);
    daemon.stop();

    let daemon = scratch.serve(&[]);
    gate.reached(2);
    assert_eq!(daemon.job(&id).attempts, 1);
    daemon.kill();

    gate.open();
    let daemon = scratch.serve(&[]);
    assert!(daemon.report(&id).complete);
    assert_eq!(daemon.job(&id).attempts, 2);
}

#[test]
fn a_job_that_keeps_dying_with_the_daemon_is_set_aside_without_its_neighbour() {
    let (scratch, gate, mut prose) = (Scratch::new(), Gate::closed(), Prose::new(3));
    scratch.config(&format!("[jobs]\nmax_attempts = 2\n{}", gate.settings()));
    let daemon = scratch.serve(&[]);
    let ids = [(); 2].map(|()| daemon.submit(gate.request(text(&prose.text(90)))).id);
    gate.reached(2);
    daemon.kill();
    let daemon = scratch.serve(&[]);
    gate.reached(3);
    daemon.kill();

    gate.open();
    let daemon = scratch.serve(&[]);
    let mut jobs = ids.map(|id| daemon.await_job(&id));
    jobs.sort_by_key(|job| job.state);
    assert_eq!(jobs.each_ref().map(|job| job.state()), [JobState::Done, JobState::Failed]);
    assert!(jobs[1].error.as_ref().unwrap().message.starts_with("set aside after attempt 2: the daemon died"));
    assert!(daemon.report(&daemon.recheck(&jobs[1].id).id).complete);
}

#[test]
fn a_web_check_that_would_outlast_the_budget_still_gives_the_archives_result() {
    let (scratch, gate, mut prose) = (Scratch::new(), Gate::closed(), Prose::new(4));
    scratch.config(&format!("[jobs]\ntime_budget_seconds = 5\nmax_attempts = 10\n{}", gate.settings()));
    let daemon = scratch.serve(&[]);
    let copied = prose.paragraph(3);
    daemon.add("source", &copied);
    let report = daemon.report(&daemon.submit(gate.request(text(&format!("{copied}\n\n{}", prose.text(90))))).id);
    assert_eq!((report.sources.len(), report.complete), (1, false));
    assert_eq!(report.web.unwrap().error.unwrap().reason, "DEADLINE_EXCEEDED");
}

#[cfg(feature = "failpoints")]
mod failpoints {
    use corpusd::api::{self, Outcome};

    use super::*;
    use crate::support::Daemon;

    fn serve(scratch: &Scratch, failpoints: &str) -> Daemon {
        let mut command = scratch.serve_command(&[]);
        command.env("FAILPOINTS", failpoints);
        Daemon::start(command)
    }

    #[test]
    fn a_job_over_its_time_budget_is_tried_again_and_then_set_aside() {
        let scratch = Scratch::new();
        scratch.config("[jobs]\ntime_budget_seconds = 1\nmax_attempts = 2");
        let daemon = serve(&scratch, "job-started=sleep(1100)");
        let job = daemon.await_job(&daemon.submit(request(text(&Prose::new(5).text(90)))).id);
        assert_eq!((job.state(), job.attempts), (JobState::Failed, 2));
        let error = job.error.unwrap();
        assert!(error.reason == "DEADLINE_EXCEEDED" && error.message.contains("jobs.time_budget_seconds"), "{error:?}");
    }

    #[test]
    fn an_attempt_that_crashes_after_storing_its_submission_does_not_make_it_match_itself() {
        let scratch = Scratch::new();
        let daemon = serve(&scratch, "job-checked=1*panic");
        let check = api::CheckSubmissionRequest { add: Some(Default::default()), ..text(&Prose::new(6).text(90)) };
        let job = daemon.await_job(&daemon.submit(request(check)).id);
        assert_eq!((job.outcome(), job.attempts, daemon.status().documents), (Outcome::NoMatches, 2, 1));
    }
}
