//! Short forms of the JobService calls, and a way to keep a job running.

use std::sync::{Arc, RwLock};

use corpusd::api::check_submission_request::Content;
use corpusd::api::{self, JobState};

use crate::support::http::{Response, Server};
use crate::support::{Daemon, Scratch, call, drain, until};

/// Settings under which jobs only wait.
pub const HELD: &str = "[jobs]\nworkers = 0\n";

pub fn text(text: &str) -> api::CheckSubmissionRequest {
    api::CheckSubmissionRequest { content: Some(Content::Text(text.to_owned())), ..Default::default() }
}

pub fn file(name: &str, content: Vec<u8>) -> api::CheckSubmissionRequest {
    let file = api::File { name: name.to_owned(), content, ..Default::default() };
    api::CheckSubmissionRequest { content: Some(Content::File(file)), ..Default::default() }
}

pub fn request(check: api::CheckSubmissionRequest) -> api::SubmitJobRequest {
    api::SubmitJobRequest { check: Some(check), ..Default::default() }
}

pub fn seconds_from_now(seconds: i64) -> Option<prost_types::Timestamp> {
    Some(prost_types::Timestamp { seconds: jiff::Timestamp::now().as_second() + seconds, nanos: 0 })
}

/// Changes the store of a daemon that is not running, to stand for the passing of time.
pub fn edit_store(scratch: &Scratch, sql: &str) {
    rusqlite::Connection::open(scratch.data().join("store.sqlite")).unwrap().execute_batch(sql).unwrap();
}

impl Daemon {
    #[track_caller]
    pub fn submit(&self, request: api::SubmitJobRequest) -> api::Job {
        call(self.jobs().submit_job(request)).job.unwrap()
    }

    #[track_caller]
    pub fn get(&self, id: &str) -> api::GetJobResponse {
        call(self.jobs().get_job(api::GetJobRequest { id: id.to_owned() }))
    }

    #[track_caller]
    pub fn job(&self, id: &str) -> api::Job {
        self.get(id).job.unwrap()
    }

    #[track_caller]
    pub fn list(&self, request: api::ListJobsRequest) -> Vec<String> {
        call(self.jobs().list_jobs(request)).jobs.into_iter().map(|job| job.id).collect()
    }

    /// Follows a job to its end.
    #[track_caller]
    pub fn await_job(&self, id: &str) -> api::Job {
        drain(self.jobs().watch_job(api::WatchJobRequest { id: id.to_owned() })).unwrap().pop().unwrap().job.unwrap()
    }

    /// The report of a job that must succeed.
    #[track_caller]
    pub fn report(&self, id: &str) -> api::Report {
        let job = self.await_job(id);
        assert_eq!(job.state(), JobState::Done, "{job:?}");
        self.get(id).result.unwrap().report.unwrap()
    }

    #[track_caller]
    pub fn recheck(&self, id: &str) -> api::Job {
        call(self.jobs().recheck_job(api::RecheckJobRequest { id: id.to_owned(), ..Default::default() })).job.unwrap()
    }

    #[track_caller]
    pub fn delete(&self, target: api::delete_documents_request::Target) {
        call(
            self.corpus().delete_documents(api::DeleteDocumentsRequest { target: Some(target), ..Default::default() }),
        );
    }
}

/// A search provider that answers only while its gate is open. A job with a web check waits on it
/// after it has matched the archive.
pub struct Gate {
    provider: Server,
    open: Arc<RwLock<bool>>,
}

impl Gate {
    pub fn closed() -> Self {
        let open = Arc::new(RwLock::new(false));
        let seen = Arc::clone(&open);
        let provider = Server::start(move |request| {
            if request.query["q"].contains("to be or not") {
                return Response::ok("application/json", r#"{"results": [{"url": "http://127.0.0.1/"}]}"#);
            }
            until("the gate to open", || *seen.read().unwrap());
            Response::ok("application/json", r#"{"results": []}"#)
        });
        Self { provider, open }
    }

    pub fn open(&self) {
        *self.open.write().unwrap() = true;
    }

    pub fn settings(&self) -> String {
        format!(
            "[web]\nprovider = 'searxng'\nprovider_url = '{}'\nquery_interval_ms = 0\ntimeout_seconds = 300\n\
             only_hosts = ['127.0.0.1']\n",
            self.provider.url
        )
    }

    pub fn request(&self, mut check: api::CheckSubmissionRequest) -> api::SubmitJobRequest {
        check.options.get_or_insert_default().web = true;
        request(check)
    }

    /// Waits until this many attempts have come to the gate.
    pub fn reached(&self, attempts: usize) {
        until("a job to reach the gate", || self.provider.requests().len() >= attempts);
    }
}
