//! Takes jobs into the queue and out of it: submit, recheck and cancel.

use prost::Message;
use sha2::{Digest, Sha256};

use super::{Jobs, priority};
use crate::api::check_submission_request::Content;
use crate::api::{self, JobState};
use crate::archive::store::{Deed, JobNumber, JobReader, JobWriter, NewJob};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, random_id, time};

/// Ids and names come back in every listing, which must fit a message.
const MAX_FIELD_BYTES: usize = 1024;

/// A job that is ready to be stored.
struct Draft {
    job: api::Job,
    input: Vec<u8>,
    work: Vec<u8>,
    own_documents: Vec<String>,
    customer: String,
}

impl Draft {
    fn new(
        job: api::Job,
        check: &api::CheckSubmissionRequest,
        own_documents: Vec<String>,
        customer: String,
    ) -> Result<Self> {
        let fields = [
            ("request_id", &job.request_id),
            ("the file's name", &job.name),
            ("order_id", &job.order_id),
            ("author_id", &job.author_id),
        ];
        if let Some((field, _)) = fields.iter().find(|(_, value)| value.len() > MAX_FIELD_BYTES) {
            return Err(Error::invalid(format!("{field} is longer than {MAX_FIELD_BYTES} bytes; shorten it")));
        }
        let input = check.encode_to_vec();
        let work = Sha256::new().chain_update(&input).chain_update(job.follows()).finalize().to_vec();
        Ok(Self { job: api::Job { id: random_id()?, ..job }, input, work, own_documents, customer })
    }
}

impl Jobs {
    pub fn submit_job(&self, request: api::SubmitJobRequest, task: &Task) -> Result<api::SubmitJobResponse> {
        let request_id = request.request_id.clone();
        let number = match self.draft(request, task) {
            Ok(draft) => {
                task.proceed()?;
                self.store.change_jobs(|table| self.enqueue(table, &draft))?
            }
            // A late retry can name an upload that has expired, or a document that has gone.
            Err(error) if error.reason == Reason::NotFound => {
                self.store.read()?.jobs().by_request(&request_id)?.ok_or(error)?.0
            }
            Err(error) => return Err(error),
        };
        self.changed(number).map(|job| api::SubmitJobResponse { job: Some(job) })
    }

    /// Refuses now what is sure to fail later, and makes the check independent of uploads, which expire.
    fn draft(&self, request: api::SubmitJobRequest, task: &Task) -> Result<Draft> {
        let mut check = request.check.unwrap_or_default();
        let revised = Some(&request.revision_of).filter(|id| !id.is_empty());
        revised.map_or(Ok(()), |id| self.inherit(&mut check, id))?;
        self.corpus.validate_check(&check)?;
        check.options.get_or_insert_default().include_text = true;
        let (request_id, caller) = (request.request_id, task.actor().name().to_owned());
        let mut job = api::Job {
            request_id,
            caller,
            deadline: request.deadline,
            revision_of: request.revision_of,
            ..Default::default()
        };
        let mut defaults = check.add.as_ref().and_then(|add| add.metadata.clone());
        let mut own_documents = Vec::new();
        match &mut check.content {
            None | Some(Content::Text(_)) => "text".clone_into(&mut job.name),
            Some(Content::File(file)) => {
                self.inline(file)?;
                job.name.clone_from(&file.name);
            }
            Some(Content::DocumentId(id)) => {
                let (document, _) = self.store.read()?.document(id)?.ok_or_else(|| {
                    Error::new(Reason::NotFound, "there is no document with that document_id; check the id")
                })?;
                job.name = document.path[..document.path.floor_char_boundary(MAX_FIELD_BYTES)].to_owned();
                defaults = document.metadata;
                own_documents.push(document.id);
            }
        }
        check.templates.iter_mut().try_for_each(|template| self.inline(template))?;
        let defaults = defaults.unwrap_or_default();
        job.order_id = if check.order_id.is_empty() { defaults.order_id } else { check.order_id.clone() };
        job.author_id = if check.author_id.is_empty() { defaults.author_id } else { check.author_id.clone() };
        let customer = if check.customer_id.is_empty() { defaults.customer_id } else { check.customer_id.clone() };
        Draft::new(job, &check, own_documents, customer)
    }

    /// Gives a revision what it does not say itself, so that both rounds are judged alike.
    fn inherit(&self, check: &mut api::CheckSubmissionRequest, revised: &str) -> Result<()> {
        let reader = self.store.read()?.frozen()?;
        let (table, about) = (reader.jobs(), |error: Error| error.about("revision_of"));
        let number = table.number(revised).map_err(about)?;
        let earlier = table.job(number)?;
        if earlier.end_time.is_none() {
            return Err(about(Error::new(
                Reason::WrongState,
                "the job has not ended; wait for it, then send the revision",
            )));
        }
        let (then, own_documents) = match check_again(&table, number) {
            Err(error) if error.reason == Reason::Deleted => Default::default(),
            found => found?,
        };
        let stated = check.add.as_ref().and_then(|add| add.metadata.clone()).unwrap_or_default();
        let customer = table.customer(number)?;
        let fields = [
            (&mut check.customer_id, stated.customer_id, &customer),
            (&mut check.order_id, stated.order_id, &earlier.order_id),
            (&mut check.author_id, stated.author_id, &earlier.author_id),
        ];
        for (own, stated, earlier) in fields.into_iter().filter(|(own, ..)| own.is_empty()) {
            *own = if stated.is_empty() { earlier.clone() } else { stated };
        }
        if !earlier.order_id.is_empty() && check.order_id != earlier.order_id {
            let order = &earlier.order_id;
            return Err(Error::invalid(format!("the earlier check is of order {order}; a revision keeps its order")));
        }
        if check.templates.is_empty() {
            check.templates = then.templates;
        }
        // The earlier draft may be stored, and is no source for its own revision.
        let excluded = &mut check.options.get_or_insert(then.options.unwrap_or_default()).exclude_document_ids;
        let further = Vec::from_iter(own_documents.into_iter().filter(|id| !excluded.contains(id)));
        excluded.extend(further);
        Ok(())
    }

    fn inline(&self, file: &mut api::File) -> Result<()> {
        let name = file.name.clone();
        let content = self.corpus.uploads.bytes_of(std::mem::take(file))?;
        *file = api::File { name, content, ..Default::default() };
        Ok(())
    }

    fn enqueue(&self, table: &JobWriter, draft: &Draft) -> Result<JobNumber> {
        let Draft { job, input, work, own_documents, customer } = draft;
        if let Some((number, known_work)) = table.by_request(&job.request_id)? {
            // The earlier job's report would pass this text off as checked.
            if known_work != *work {
                return Err(Error::invalid("that request_id was used for a different check; send a new one"));
            }
            return Ok(number);
        }
        let turn = priority::turn(time::now_millis(), job.deadline.as_ref().map(time::to_millis), input.len());
        let new = NewJob { job, input, work, turn, own_documents, customer };
        if let Some(number) = table.join(&new)? {
            return Ok(number);
        }
        let (waiting, bytes) = table.queued()?;
        let settings = self.settings();
        let limit = if waiting >= settings.max_queued {
            "jobs.max_queued"
        } else if bytes + input.len() as u64 > settings.max_queued_bytes {
            "jobs.max_queued_bytes"
        } else {
            return table.insert(&new);
        };
        let message = format!("the queue is full, with {waiting} jobs waiting; try again later");
        Err(Error::new(Reason::Overloaded, message).hint(format!(", or raise {limit}")))
    }

    pub fn recheck_job(&self, request: api::RecheckJobRequest, task: &Task) -> Result<api::RecheckJobResponse> {
        task.proceed()?;
        // One transaction, so that a submission which is deleted meanwhile is not copied to safety.
        let number = self.store.change_jobs(|table| {
            let earlier_number = table.number(&request.id)?;
            let earlier = table.job(earlier_number)?;
            if earlier.end_time.is_none() {
                return Err(Error::new(Reason::WrongState, "the job has not ended; wait for it, then recheck it"));
            }
            let (check, own_documents) = check_again(table, earlier_number)?;
            let job = api::Job {
                request_id: request.request_id.clone(),
                name: earlier.name,
                order_id: earlier.order_id,
                author_id: earlier.author_id,
                recheck_of: earlier.id,
                caller: task.actor().name().to_owned(),
                ..Default::default()
            };
            self.enqueue(table, &Draft::new(job, &check, own_documents, table.customer(earlier_number)?)?)
        })?;
        self.changed(number).map(|job| api::RecheckJobResponse { job: Some(job) })
    }

    /// Whether a job has yet to end, and is to store its submission.
    pub fn will_store(&self, id: &str) -> Result<bool> {
        let reader = self.store.read()?.frozen()?;
        let number = reader.jobs().number(id)?;
        Ok(reader.jobs().job(number)?.end_time.is_none() && reader.jobs().input(number)?.add.is_some())
    }

    pub fn cancel_job(&self, request: api::CancelJobRequest, task: &Task) -> Result<api::CancelJobResponse> {
        task.proceed()?;
        let number = self.store.change_jobs(|table| {
            let number = table.number(&request.id)?;
            let job = table.job(number)?;
            if job.end_time.is_none() {
                table.end(number, JobState::Cancelled, None)?;
                table.note(task.actor(), Deed::on_job(api::Action::Cancel, &job, ""))?;
            }
            Ok(number)
        })?;
        if let Some(attempt) = self.running.lock().get(&number) {
            attempt.task.cancel();
        }
        self.changed(number).map(|job| api::CancelJobResponse { job: Some(job) })
    }

    /// Announces a change, and returns the job as it is now.
    pub(super) fn changed(&self, number: JobNumber) -> Result<api::Job> {
        self.bell.ring();
        self.describe(&self.store.read()?.jobs(), number)
    }
}

/// A job's check, to be run again, and the documents that hold its submission.
///
/// Running it again needs only the check scope, so it stores nothing; nor may it match what the job has stored.
pub(super) fn check_again(table: &JobReader, number: JobNumber) -> Result<(api::CheckSubmissionRequest, Vec<String>)> {
    let (mut check, own_documents) = (table.input(number)?, table.own_documents(number)?);
    let known = check.add.take().and_then(|add| add.metadata).unwrap_or_default();
    for (own, stored) in [
        (&mut check.order_id, known.order_id),
        (&mut check.author_id, known.author_id),
        (&mut check.customer_id, known.customer_id),
    ] {
        if own.is_empty() {
            *own = stored;
        }
    }
    let excluded = &mut check.options.get_or_insert_default().exclude_document_ids;
    let further: Vec<String> = own_documents.iter().filter(|id| !excluded.contains(id)).cloned().collect();
    excluded.extend(further);
    Ok((check, own_documents))
}

/// Without a key, a repeated attempt would store the submission twice and match it against itself.
pub(super) fn give_key(add: &mut api::AddAfterCheck, job_id: &str) {
    if add.key.is_empty() {
        add.key = format!("job-{job_id}");
    }
}
