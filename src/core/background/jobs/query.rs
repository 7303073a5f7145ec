//! Reads jobs: one, a page of them, or one as it changes.

use std::thread;
use std::time::Duration;

use prost::Message;

use super::Jobs;
use crate::api::check_submission_request::Content;
use crate::api::{self, JobState};
use crate::archive::store::{Deed, JobNumber, JobReader, Sorting};
use crate::check::{as_reported, report};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, paging};

/// How soon a watch notices that its caller has gone.
const WATCH_PATIENCE: Duration = Duration::from_millis(250);
/// On a busy queue a waiting job's place changes all the time, and counting it has a cost.
const POSITION_PAUSE: Duration = Duration::from_millis(50);

fn token((score, number): (i64, JobNumber)) -> String {
    format!("{score}:{}", number.0)
}

impl Jobs {
    /// A job without its result.
    pub fn job(&self, id: &str) -> Result<api::Job> {
        let reader = self.store.read()?;
        self.describe(&reader.jobs(), reader.jobs().number(id)?)
    }

    pub(super) fn describe(&self, table: &JobReader, number: JobNumber) -> Result<api::Job> {
        table.job(number).map(|job| self.with_stage(number, job))
    }

    fn with_stage(&self, number: JobNumber, mut job: api::Job) -> api::Job {
        if job.state() == JobState::Running {
            job.set_stage(self.running.lock().get(&number).map_or(api::Stage::Extracting, |attempt| attempt.stage));
        }
        job
    }

    pub fn get_job(&self, request: api::GetJobRequest, task: &Task) -> Result<api::GetJobResponse> {
        task.proceed()?;
        self.with_rounds(self.stored(&request.id)?)
    }

    /// A job with its result and reviews, and nothing of its other rounds.
    pub fn stored(&self, id: &str) -> Result<api::GetJobResponse> {
        let reader = self.store.read()?;
        let table = reader.jobs();
        let number = table.number(id)?;
        let job = self.describe(&table, number)?;
        let result = if job.state() == JobState::Done { table.result(number)? } else { None };
        Ok(api::GetJobResponse {
            job: Some(job),
            result,
            earlier_reviews: table.earlier_reviews(number)?,
            ..Default::default()
        })
    }

    /// A finished job's report as a file.
    pub fn render_report(&self, request: &api::RenderReportRequest, task: &Task) -> Result<Vec<u8>> {
        let job = self.get_job(api::GetJobRequest { id: request.id.clone() }, task)?;
        let file = report::render(&job, request, || self.original(&request.id, request.member, task))?;
        let format = request.format().as_str_name().trim_start_matches("REPORT_FORMAT_").replace("UNSPECIFIED", "HTML");
        let detail = if request.for_writer { format + ", the writer's copy" } else { format };
        let mut deed = Deed::on_report(api::Action::Download, &job.job.unwrap_or_default(), request.member, detail);
        deed.member.take_if(|_| request.format() == api::ReportFormat::Csv);
        self.store.note(task, deed).map(|()| file)
    }

    /// The file that a job was given, or one member of it. It is kept for as long as the job is.
    fn original<'a>(&'a self, id: &str, member: u32, task: &'a Task) -> Result<report::Original<'a>> {
        let reader = self.store.read()?;
        let content = match reader.jobs().input(reader.jobs().number(id)?) {
            Err(error) if error.reason == Reason::Deleted => None,
            input => input?.content,
        };
        drop(reader);
        let extractor = &self.corpus.extractor;
        let file = match content {
            Some(Content::File(file)) => extractor.member(&file.name, file.content, member as usize, task)?,
            _ => None,
        };
        Ok(report::Original { file, extractor, task })
    }

    /// Says why a text does or does not match, in the context of the job that the request names, if it names one.
    pub fn explain_match(&self, request: api::ExplainMatchRequest, task: &Task) -> Result<api::ExplainMatchResponse> {
        let reader = self.store.read()?;
        let (check, _) = super::submit::check_again(&reader.jobs(), reader.jobs().number(&request.job_id)?)?;
        drop(reader);
        let (today, stored) =
            (self.corpus.explain_match(request.clone(), Some(check), task)?, self.stored(&request.job_id)?);
        let (Ok((report, review)), Some(job)) = (report::member(&stored, request.member), &stored.job) else {
            return Ok(today);
        };
        Ok(as_reported(today, &request.text, &report::Findings::of(report, review), job))
    }

    pub fn list_jobs(&self, request: api::ListJobsRequest, task: &Task) -> Result<api::ListJobsResponse> {
        task.proceed()?;
        let size = paging::size(request.page_size);
        let after = paging::start(&request.page_token, |token| {
            let (score, number) = token.split_once(':')?;
            Some(Some((score.parse().ok()?, JobNumber(number.parse().ok()?))))
        })?;
        let reader = self.store.read()?.frozen()?;
        let places = reader.jobs().list(&request, Sorting::named(&request.order_by)?, after, size + 1)?;
        let numbers: Vec<JobNumber> = places.iter().take(size).map(|(_, number)| *number).collect();
        let (mut page, mut bytes) = (api::ListJobsResponse::default(), 0);
        for (job, &number) in reader.jobs().jobs(&numbers)?.into_iter().zip(&numbers) {
            bytes += job.encoded_len();
            page.jobs.push(self.with_stage(number, job));
            if bytes > paging::PAGE_BYTES {
                break;
            }
        }
        if places.len() > page.jobs.len()
            && let Some((score, number)) = places[..page.jobs.len()].last()
        {
            page.next_page_token = token((*score, *number));
        }
        if request.count {
            (page.total, page.total_reports) = reader.jobs().count(&request)?;
        }
        Ok(page)
    }

    /// The token of the page that begins after a job, in any list.
    pub fn page_after(&self, id: &str) -> Result<String> {
        let reader = self.store.read()?;
        reader.jobs().place(reader.jobs().number(id)?).map(token)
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
