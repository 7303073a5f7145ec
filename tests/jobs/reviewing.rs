//! The work list, verdicts that are never lost, signed links, and the history of it all.

use corpusd::api::{self, Action, Verdict};

use super::client::{request, text};
use crate::support::http::{Response, Server};
use crate::support::{Daemon, Prose, Scratch, call, reason, until, wait};

fn review(daemon: &Daemon, id: &str, review: api::Review, seen_revision: Option<u32>) -> Result<api::Review, String> {
    let request = api::ReviewJobRequest { id: id.to_owned(), review: Some(review), seen_revision };
    let answer = wait(daemon.jobs().review_job(request)).map_err(|status| reason(&status))?;
    Ok(answer.into_inner().job.unwrap().reviews.remove(0))
}

fn verdict(verdict: Verdict) -> api::Review {
    api::Review { verdict: verdict.into(), reviewer: "r1".into(), ..Default::default() }
}

/// A clean job, a whole copy and half a copy.
fn three_jobs(daemon: &Daemon) -> [String; 3] {
    let [old, own] = [1, 2].map(|seed| Prose::new(seed).text(200));
    daemon.add("old", &old);
    [own.clone(), old.clone(), format!("{old}\n\n{own}")]
        .map(|essay| daemon.await_job(&daemon.submit(request(text(&essay))).id).id)
}

#[test]
fn the_work_list_sorts_and_filters_page_by_page() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let [clean, whole, half] = three_jobs(&daemon);
    let mut asked = api::ListJobsRequest {
        awaiting_verdict: true,
        order_by: "similarity desc".into(),
        page_size: 1,
        count: true,
        ..Default::default()
    };
    for id in [&whole, &half, &clean] {
        let page = call(daemon.jobs().list_jobs(asked.clone()));
        assert_eq!((&page.jobs[0].id, page.total), (id, 3));
        asked.page_token = page.next_page_token;
    }
    review(&daemon, &whole, verdict(Verdict::Rejected), None).unwrap();
    assert_eq!(daemon.list(api::ListJobsRequest { page_size: 9, ..asked }), [half, clean.clone()]);
    assert_eq!(daemon.list(api::ListJobsRequest { verdict: Verdict::Rejected.into(), ..Default::default() }), [whole]);
    assert_eq!(
        daemon.list(api::ListJobsRequest { outcome: api::Outcome::NoMatches.into(), ..Default::default() }),
        [clean]
    );
}

#[test]
fn a_verdict_is_never_lost_and_has_a_webhook_call_of_its_own() {
    let (scratch, receiver) = (Scratch::new(), Server::start(|_| Response::status(410)));
    scratch.config(&format!(
        "[jobs]\nwebhook_url = '{}'\nwebhook_secret = 'whsec_MDEyMzQ1Njc4OWFiY2RlZg=='",
        receiver.url
    ));
    let daemon = scratch.serve(&[]);
    let [_, id, _] = three_jobs(&daemon);
    let first = review(&daemon, &id, verdict(Verdict::Rejected), Some(0)).unwrap();
    assert_eq!(review(&daemon, &id, verdict(Verdict::Accepted), Some(0)).unwrap_err(), "WRONG_STATE");
    let dismissed =
        review(&daemon, &id, api::Review { dismissed_passage_ids: vec![1], ..first.clone() }, Some(1)).unwrap();
    assert_eq!((first.caller.as_str(), dismissed.verdict_time), ("operator", first.verdict_time));
    assert_eq!(daemon.get(&id).earlier_reviews, [first]);
    let history =
        call(daemon.admin().list_history(api::ListHistoryRequest { job_id: id.clone(), ..Default::default() })).entries;
    assert_eq!(
        Vec::from_iter(history.iter().map(|entry| (entry.action(), entry.on_behalf_of.as_str()))),
        [(Action::Dismiss, "r1"), (Action::Verdict, "r1")]
    );

    until("the calls", || receiver.requests().len() == 4);
    let body: serde_json::Value = serde_json::from_str(&receiver.requests()[3].body).unwrap();
    assert_eq!((body.get("job"), &body["review"]["verdict"]), (None, &"VERDICT_REJECTED".into()));
    assert_eq!(daemon.await_job(&daemon.recheck(&id).id).reviews[0].similarity, 0.0, "the dismissal carries over");
    let second = review(&daemon, &id, api::Review { reviewer: "r2".into(), ..dismissed }, None).unwrap();
    assert_eq!((&*second.reviewer, &second.also_signed_by[..]), ("r1", &["r2 (signed in as operator)".to_owned()][..]));
}

#[needs(curl)]
#[test]
fn a_signed_link_opens_its_own_report_and_nothing_else() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let [other, id, _] = three_jobs(&daemon);
    let asked = api::CreateReportLinkRequest { id: id.clone(), for_writer: true, ..Default::default() };
    let path = call(daemon.jobs().create_report_link(asked)).path;
    for (path, status) in
        [(path.replace(&id, &other), "403"), (path.replace("writer", "reviewer"), "403"), (path, "200")]
    {
        let curl = ["-qs", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", &format!("{}{path}", daemon.url)];
        assert_eq!(std::process::Command::new("curl").args(curl).output().unwrap().stdout, status.as_bytes());
    }
}
