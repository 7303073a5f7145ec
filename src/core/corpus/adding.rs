//! Stores documents that callers send, under their keys.

use std::collections::{HashMap, HashSet};

use super::Corpus;
use super::burden::Burden;
use crate::api::add_document_request::Content as Sent;
use crate::api::{self, Change};
use crate::archive::ingest::{
    Content, Storable, apply_facts, distinct_name, infer_role, keep_earlier_version, note_late_text, validate_metadata,
};
use crate::archive::reindex::Help;
use crate::archive::store::{Changes, Record, Target};
use crate::archive::uploads::Upload;
use crate::error::{Error, Reason, Result};
use crate::extract::{self, Ocr, Outcome};
use crate::model::{Extracted, Task, TextId, time};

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
}

impl Label<'_> {
    pub fn validate(&self) -> Result<()> {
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

fn may_replace(old: &Record, order: &str) -> Result<()> {
    let owner = &old.metadata.order_id;
    if owner.is_empty() || owner == order {
        return Ok(());
    }
    let message = format!(
        "the key {:?} holds a document of order {owner:?}, which only that order can replace; use a key that no other \
         order does, such as ORDER/NAME",
        old.key.as_deref().unwrap_or_default()
    );
    Err(Error::new(Reason::WrongState, message))
}

impl Corpus {
    pub fn begin_upload(&self) -> Result<Upload> {
        self.uploads.begin()
    }

    /// Refuses a key that another order's document, or a member of its archive, has.
    pub(super) fn claim_key(&self, key: &str, order: &str) -> Result<()> {
        let held = if key.is_empty() { Vec::new() } else { self.store.read()?.under_key(key)? };
        held.iter().try_for_each(|old| may_replace(old, order))
    }

    pub fn add_document(&self, request: api::AddDocumentRequest, task: &Task) -> Result<api::AddDocumentResponse> {
        let metadata = request.metadata.unwrap_or_default();
        let label = Label { key: &request.key, request: &request.request_id, metadata, ..Label::default() };
        label.validate()?;
        self.claim_key(label.key, &label.metadata.order_id)?;
        let mut burden = Burden::of_add(&self.config.limits, task);
        match request.content {
            Some(Sent::Text(text)) => {
                let extracted = extract::plain(text, &self.config.limits).map_err(|error| error.about("the text"))?;
                burden.has_read(&extracted.text).and_then(|()| task.proceed())?;
                self.add(&label, extracted, None, task)
            }
            Some(Sent::File(file)) => {
                let name = file.name.clone();
                burden.will_read(&file)?;
                self.add_file(&Label { name: &name, ..label }, &self.uploads.bytes_of(file)?, &mut burden, task)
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
        task: &Task,
    ) -> Result<api::AddDocumentResponse> {
        label.validate()?;
        let Content { words, storable, .. } = Content::new(extracted)?;
        let (document, change, text) =
            self.store.change(task, |changes| self.keep(changes, label, &storable, original))?;
        self.publish(Help { words: Some(&HashMap::from([(text, words)])), ..Help::default() });
        Ok(api::AddDocumentResponse { document: Some(document), change: change.into(), ..Default::default() })
    }

    /// What is stored stays stored, so a failure here is not the call's. Checks are refused until the index has it.
    pub(super) fn publish(&self, help: Help) {
        if let Err(error) = self.indexer.publish(help) {
            tracing::error!(%error, "the index could not take in a stored document");
        }
    }

    fn add_file(
        &self,
        label: &Label,
        bytes: &[u8],
        burden: &mut Burden,
        task: &Task,
    ) -> Result<api::AddDocumentResponse> {
        label.validate()?;
        let (mut plain, mut members, mut names) = (None, Vec::new(), HashSet::new());
        self.extractor.read(label.name, bytes, Ocr::Now, task, &mut |member| {
            let outcome = match member.outcome {
                Outcome::Read(extracted) => Ok(burden.has_read(&extracted.text).map(|()| extracted)?),
                Outcome::Skipped(error) => Err((Change::Skipped, error)),
                Outcome::Failed(error) => Err((Change::Failed, error)),
                Outcome::NeedsOcr => {
                    Err((Change::Failed, Error::new(Reason::NoText, "it is a scan that OCR did not read")))
                }
            };
            if member.path.is_empty() && members.is_empty() {
                let name = if label.name.is_empty() { "the file" } else { label.name };
                plain = Some(outcome.map_err(|(_, error)| error.about(name))?);
                return Ok(());
            }
            let storable = match outcome {
                Ok(extracted) => Ok(Content::new(extracted)?.storable),
                Err(refusal) => Err(refusal),
            };
            members.push((distinct_name(member.path, &mut names), storable));
            Ok(())
        })?;
        if let Some(extracted) = plain {
            return self.add(label, extracted, Some(bytes), task);
        }
        let members = self.store.change(task, |changes| {
            let outcome = |(path, storable): (String, Result<Storable, (Change, Error)>)| {
                let (change, document, error) = match storable {
                    Ok(storable) => {
                        let (document, change, _) =
                            self.keep(changes, &Label { member: &path, ..label.clone() }, &storable, None)?;
                        (change, Some(document), None)
                    }
                    Err((change, error)) => (change, None, Some(error.into())),
                };
                Ok(api::MemberOutcome { path, change: change.into(), document, error })
            };
            members.into_iter().map(outcome).collect()
        })?;
        self.publish(Help::default());
        Ok(api::AddDocumentResponse { members, ..Default::default() })
    }

    /// Puts a document in the store, in place of the one with its key.
    pub(super) fn keep(
        &self,
        changes: &mut Changes,
        label: &Label,
        content: &Storable,
        original: Option<&[u8]>,
    ) -> Result<(api::Document, Change, TextId)> {
        let key = label.extend(label.key);
        let retry = label.extend(label.request).map(|request| (request, key.clone().unwrap_or_default()));
        if retry.as_ref().map_or(Ok(false), |(request, key)| changes.request_was_erased(request, key))? {
            let message = "the document that this request_id stored has been erased; to store it again, send a new id";
            return Err(Error::new(Reason::Deleted, message));
        }
        let request = label.extend(label.request).filter(|_| key.is_none());
        let target = key.as_deref().map(Target::Key).or(request.as_deref().map(Target::Request));
        let old = target.map(|target| changes.records(target)).transpose()?.and_then(|mut records| records.pop());
        match &old {
            Some(old) if request.is_some() => return Ok((changes.document(old.id)?, Change::Unchanged, old.text)),
            Some(old) if !label.member.is_empty() && old.member != label.member => {
                let message = format!(
                    "another document has the key {:?}, which a member would take; send another key",
                    key.unwrap_or_default()
                );
                return Err(Error::invalid(message));
            }
            _ => {}
        }
        old.iter().try_for_each(|old| may_replace(old, &label.metadata.order_id))?;
        let mut new = content.record(changes, None)?;
        let same_text = old.as_ref().filter(|old| old.text == new.text);
        let date = label.metadata.date.or(same_text.and_then(|old| old.metadata.date));
        let date = time::from_millis(date.as_ref().map_or(changes.now, time::to_millis));
        new.metadata = api::Metadata { date: Some(date), ..label.metadata.clone() };
        let earlier = old.as_ref().filter(|_| label.metadata.date.is_none());
        new.first_date = earlier.and_then(|old| {
            old.first_date.or(old.metadata.date.as_ref().map(time::to_millis).filter(|_| old.text != new.text))
        });
        new.path = label.extend(label.name).or(key.clone()).unwrap_or_else(|| label.member.to_owned());
        (new.key, new.request) = (key, request);
        (new.member, new.url) = (label.member.to_owned(), label.url.to_owned());
        new.fetched = (!label.url.is_empty()).then_some(changes.now);
        infer_role(&mut new, &self.config.ingest);
        let facts = changes.order(&new.metadata.order_id)?;
        apply_facts(&mut new, facts.as_ref());
        match same_text {
            Some(old) => new.last_date = old.last_date.filter(|_| label.metadata.date.is_none()),
            None => note_late_text(&mut new, changes.now, changes)?,
        }
        if let Some(bytes) = original {
            changes.keep_original(&mut new, bytes)?;
        }
        old.iter().try_for_each(|old| keep_earlier_version(changes, old, &new))?;
        let text = new.text;
        let (id, change) = changes.save(old.as_ref(), new)?;
        retry.map_or(Ok(()), |(request, key)| changes.note_request(&request, &key, id))?;
        Ok((changes.document(id)?, change, text))
    }
}
