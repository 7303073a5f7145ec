//! Reads jobs: one, a page of them, or one as it changes.

use std::thread;
use std::time::Duration;

use prost::Message;

use super::Jobs;
use crate::api::{self, JobState};
use crate::archive::store::{JobNumber, JobReader};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, paging};

/// How soon a watch notices that its caller has gone.
const WATCH_PATIENCE: Duration = Duration::from_millis(250);
/// On a busy queue a waiting job's place changes all the time, and counting it has a cost.
const POSITION_PAUSE: Duration = Duration::from_millis(50);

impl Jobs {
    /// A job without its result.
    pub fn job(&self, id: &str) -> Result<api::Job> {
        let reader = self.store.read()?;
        self.describe(&reader.jobs(), reader.jobs().number(id)?)
    }

    pub(super) fn describe(&self, table: &JobReader, number: JobNumber) -> Result<api::Job> {
        let mut job = table.job(number)?;
        if job.state() == JobState::Running {
            job.set_stage(self.running.lock().get(&number).map_or(api::Stage::Extracting, |attempt| attempt.stage));
        }
        Ok(job)
    }

    pub fn get_job(&self, request: api::GetJobRequest, task: &Task) -> Result<api::GetJobResponse> {
        task.proceed()?;
        let reader = self.store.read()?;
        let table = reader.jobs();
        let number = table.number(&request.id)?;
        let job = self.describe(&table, number)?;
        let result = if job.state() == JobState::Done { table.result(number)? } else { None };
        Ok(api::GetJobResponse { job: Some(job), result })
    }

    pub fn list_jobs(&self, request: api::ListJobsRequest, task: &Task) -> Result<api::ListJobsResponse> {
        task.proceed()?;
        let size = paging::size(request.page_size);
        let before = match request.page_token.as_str() {
            "" => i64::MAX,
            token => token.parse().map_err(|_| Error::invalid("page_token is not one that ListJobs gave out"))?,
        };
        let reader = self.store.read()?;
        let mut page = api::ListJobsResponse::default();
        let mut bytes = 0;
        for number in reader.jobs().list(&request, JobNumber(before), size + 1)? {
            if page.jobs.len() == size || bytes > paging::PAGE_BYTES {
                page.next_page_token = (number.0 + 1).to_string();
                break;
            }
            match self.describe(&reader.jobs(), number) {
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
                thread::sleep(POSITION_PAUSE);
            }
            self.bell.wait(heard, WATCH_PATIENCE);
        }
    }
}
