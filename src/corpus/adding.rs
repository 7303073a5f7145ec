//! Stores documents that callers send, under their keys.

use std::collections::{HashMap, HashSet};

use super::Corpus;
use crate::api::add_document_request::Content as Sent;
use crate::api::{self, Change};
use crate::archive::ingest::{Content, distinct_name, validate_metadata};
use crate::archive::reindex::Help;
use crate::archive::store::{Record, Target};
use crate::archive::uploads::Upload;
use crate::error::{Error, Reason, Result};
use crate::extract::{self, Ocr, Outcome};
use crate::model::{Extracted, Task, time};

/// Above the length of any real address or path.
const LONGEST_NAME: usize = 8192;

/// What the caller says about a document.
#[derive(Clone, Default)]
pub(super) struct Label<'a> {
    /// Without one or a request id, the document is a new one.
    pub key: &'a str,
    pub request: &'a str,
    pub name: &'a str,
    /// Its path in the archive that was sent.
    pub member: &'a str,
    pub url: &'a str,
    pub metadata: api::Metadata,
    /// Asked under the store's lock, so that no delete can come between its answer and the write.
    pub still_wanted: Option<&'a dyn Fn() -> Result<()>>,
}

impl Label<'_> {
    fn validate(&self) -> Result<()> {
        for (field, value) in [("key", self.key), ("request_id", self.request), ("name", self.name), ("url", self.url)]
        {
            if value.len() > LONGEST_NAME {
                return Err(Error::invalid(format!("{field} is over {LONGEST_NAME} bytes; send a shorter one")));
            }
        }
        validate_metadata(&self.metadata)
    }

    /// A member is known by its archive's key or name, and its own path.
    fn extend(&self, base: &str) -> Option<String> {
        (!base.is_empty())
            .then(|| if self.member.is_empty() { base.to_owned() } else { format!("{base}/{}", self.member) })
    }
}

impl Corpus {
    pub fn begin_upload(&self) -> Result<Upload> {
        self.uploads.begin()
    }

    pub fn add_document(&self, request: api::AddDocumentRequest, task: &Task) -> Result<api::AddDocumentResponse> {
        let metadata = request.metadata.unwrap_or_default();
        let label = Label { key: &request.key, request: &request.request_id, metadata, ..Label::default() };
        label.validate()?;
        match request.content {
            Some(Sent::Text(text)) => {
                let extracted = extract::plain(text, &self.config.limits).map_err(|error| error.about("the text"))?;
                task.proceed()?;
                let (document, change) = self.add(&label, extracted, None)?;
                Ok(api::AddDocumentResponse { document: Some(document), change: change.into(), members: Vec::new() })
            }
            Some(Sent::File(file)) => {
                let name = file.name.clone();
                self.add_file(&Label { name: &name, ..label }, &self.uploads.bytes_of(file)?, task)
            }
            Some(Sent::Url(_)) | None => Err(Error::invalid("there is nothing to store; set text, file or url")),
        }
    }

    /// Stores what has been read already, and makes it match.
    pub(super) fn add(
        &self,
        label: &Label,
        extracted: Extracted,
        original: Option<&[u8]>,
    ) -> Result<(api::Document, Change)> {
        label.validate()?;
        let content = Content::new(extracted)?;
        let (document, change, record) = self.keep(label, &content, original)?;
        self.indexer.publish(Help { words: Some(&HashMap::from([(record.text, content.words)])), pool: None })?;
        Ok((document, change))
    }

    fn add_file(&self, label: &Label, bytes: &[u8], task: &Task) -> Result<api::AddDocumentResponse> {
        label.validate()?;
        let mut response = api::AddDocumentResponse::default();
        let mut names = HashSet::new();
        let read = self.extractor.read(label.name, bytes, Ocr::Now, task, &mut |member| {
            let outcome = match member.outcome {
                Outcome::Read(extracted) => Ok(extracted),
                Outcome::Skipped(error) => Err((Change::Skipped, error)),
                Outcome::Failed(error) => Err((Change::Failed, error)),
                Outcome::NeedsOcr => {
                    Err((Change::Failed, Error::new(Reason::NoText, "it is a scan that OCR did not read")))
                }
            };
            if member.path.is_empty() && response.members.is_empty() {
                let name = if label.name.is_empty() { "the file" } else { label.name };
                let (document, change) =
                    self.add(label, outcome.map_err(|(_, error)| error.about(name))?, Some(bytes))?;
                (response.document, response.change) = (Some(document), change.into());
                return Ok(());
            }
            let path = distinct_name(member.path, &mut names);
            let (change, document, error) = match outcome {
                Ok(extracted) => {
                    let label = Label { member: &path, ..label.clone() };
                    let (document, change, _) = self.keep(&label, &Content::new(extracted)?, None)?;
                    (change, Some(document), None)
                }
                Err((change, error)) => (change, None, Some(error.into())),
            };
            response.members.push(api::MemberOutcome { path, change: change.into(), document, error });
            Ok(())
        });
        // One commit for all members, also for those that were stored before a failure.
        let published = if response.members.is_empty() { Ok(()) } else { self.indexer.publish(Help::default()) };
        read.and(published).map(|()| response)
    }

    /// Puts a document in the store, in place of the one with its key.
    fn keep(
        &self,
        label: &Label,
        content: &Content,
        original: Option<&[u8]>,
    ) -> Result<(api::Document, Change, Record)> {
        let key = label.extend(label.key);
        let request = label.extend(label.request).filter(|_| key.is_none());
        self.store.change(|changes| {
            label.still_wanted.map_or(Ok(()), |ask| ask())?;
            let target = key.as_deref().map(Target::Key).or(request.as_deref().map(Target::Request));
            let old = target.map(|target| changes.records(target)).transpose()?.and_then(|mut records| records.pop());
            if let Some(old) = old.as_ref().filter(|_| request.is_some()) {
                return Ok((changes.document(old.id)?, Change::Unchanged, old.clone()));
            }
            let mut new = content.record(changes, None)?;
            let same_text = old.as_ref().filter(|old| old.text == new.text);
            let date = label.metadata.date.or(same_text.and_then(|old| old.metadata.date));
            let date = time::from_millis(date.as_ref().map_or(changes.now, time::to_millis));
            new.metadata = api::Metadata { date: Some(date), ..label.metadata.clone() };
            new.path = label.extend(label.name).or(key.clone()).unwrap_or_else(|| label.member.to_owned());
            (new.key, new.request) = (key.clone(), request.clone());
            (new.member, new.url) = (label.member.to_owned(), label.url.to_owned());
            new.fetched = (!label.url.is_empty()).then_some(changes.now);
            if let Some(bytes) = original {
                changes.keep_original(&mut new, bytes)?;
            }
            let (id, change) = changes.save(old.as_ref(), new.clone())?;
            Ok((changes.document(id)?, change, new))
        })
    }
}
