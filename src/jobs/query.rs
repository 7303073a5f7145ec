//! Reads jobs: one, a page of them, or one as it changes.

use std::time::Duration;

use prost::Message;
use rusqlite::Connection;

use super::Jobs;
use crate::api::{self, JobState};
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::store::jobs::{self as table, JobNumber};

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;
/// A page ends early at this size, well inside what a stock client accepts.
const PAGE_BYTES: usize = 2 << 20;
/// How soon a watch notices that its caller has gone.
const WATCH_PATIENCE: Duration = Duration::from_millis(250);
/// On a busy queue a waiting job's place changes all the time, and counting it has a cost.
const POSITION_PAUSE: Duration = Duration::from_millis(50);

impl Jobs {
    /// A job without its result.
    pub fn job(&self, id: &str) -> Result<api::Job> {
        let reader = self.corpus.store().read()?;
        self.describe(reader.connection(), table::number(reader.connection(), id)?)
    }

    pub(super) fn describe(&self, db: &Connection, number: JobNumber) -> Result<api::Job> {
        let mut job = table::job(db, number)?;
        if job.state() == JobState::Running {
            job.set_stage(self.running.lock().get(&number).map_or(api::Stage::Extracting, |attempt| attempt.stage));
        }
        Ok(job)
    }

    pub fn get_job(&self, request: api::GetJobRequest, task: &Task) -> Result<api::GetJobResponse> {
        task.proceed()?;
        let reader = self.corpus.store().read()?;
        let db = reader.connection();
        let number = table::number(db, &request.id)?;
        let job = self.describe(db, number)?;
        let result = if job.state() == JobState::Done { table::result(db, number)? } else { None };
        Ok(api::GetJobResponse { job: Some(job), result })
    }

    pub fn list_jobs(&self, request: api::ListJobsRequest, task: &Task) -> Result<api::ListJobsResponse> {
        task.proceed()?;
        let size = if request.page_size == 0 { DEFAULT_PAGE } else { MAX_PAGE.min(request.page_size as usize) };
        let before = match request.page_token.as_str() {
            "" => i64::MAX,
            token => token.parse().map_err(|_| Error::invalid("page_token is not one that ListJobs gave out"))?,
        };
        let reader = self.corpus.store().read()?;
        let mut page = api::ListJobsResponse::default();
        let mut bytes = 0;
        for number in table::list(reader.connection(), &request, JobNumber(before), size + 1)? {
            if page.jobs.len() == size || bytes > PAGE_BYTES {
                page.next_page_token = (number.0 + 1).to_string();
                break;
            }
            match self.describe(reader.connection(), number) {
                Ok(job) => {
                    bytes += job.encoded_len();
                    page.jobs.push(job);
                }
                // It expired a moment ago.
                Err(error) if error.reason == Reason::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(page)
    }

    /// Sends the job now and whenever it is seen to differ, until it ends.
    pub fn watch_job(
        &self,
        request: api::WatchJobRequest,
        task: &Task,
        emit: &(dyn Fn(api::WatchJobResponse) + Sync),
    ) -> Result<()> {
        let mut sent = None;
        loop {
            let heard = self.bell.rings();
            let job = self.job(&request.id)?;
            let (ended, waits) = (job.end_time.is_some(), job.state() == JobState::Queued);
            if sent.as_ref() != Some(&job) {
                sent = Some(job);
                emit(api::WatchJobResponse { job: sent.clone() });
            }
            if ended {
                return Ok(());
            }
            if self.stopping() {
                let message = "the daemon is stopping; the job is kept, so watch it again after the restart";
                return Err(Error::new(Reason::DaemonUnavailable, message));
            }
            task.proceed()?;
            if waits {
                std::thread::sleep(POSITION_PAUSE);
            }
            self.bell.wait(heard, WATCH_PATIENCE);
        }
    }
}
