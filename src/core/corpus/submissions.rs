//! Reads the content of a check request: text, a file, an archive's members or a stored document.

use std::collections::HashSet;
use std::sync::Arc;

use super::Corpus;
use super::adding::Label;
use super::burden::Burden;
use crate::api::{self, Stage, check_submission_request::Content};
use crate::archive::ingest::{distinct_name, role_in_delivery, validate_metadata};
use crate::archive::store::Deed;
use crate::check::web;
use crate::check::{self, Named};
use crate::error::{Error, Reason, Result};
use crate::extract::{self, Ocr, Outcome};
use crate::matching::text::Analysed;
use crate::model::{Extracted, Task, time};

/// A request whose content has been read.
pub(super) struct Submitted {
    pub request: api::CheckSubmissionRequest,
    pub name: String,
    /// The one text, or those of an archive's members.
    pub texts: Vec<Text>,
    pub is_archive: bool,
    pub skipped: Vec<String>,
    /// The bytes of a plain file that is to be stored.
    pub original: Option<Vec<u8>>,
    /// The id of a stored document that is being checked.
    pub stored: Option<String>,
    pub templates: Vec<(api::Document, Analysed)>,
    /// The request's own filter of sources, before `only_older` narrows it.
    pub filter: Option<api::DocumentFilter>,
}

pub(super) struct Text {
    pub name: String,
    /// Its path in an archive.
    pub member: String,
    /// What a member's name says of it.
    pub role: api::Role,
    pub extracted: Result<Arc<Extracted>>,
}

impl Corpus {
    /// Refuses a request that is sure to fail, before any work is done.
    pub fn validate_check(&self, request: &api::CheckSubmissionRequest) -> Result<()> {
        if request.options.as_ref().is_some_and(|options| options.web) {
            web::provider_of(&self.config.web)?;
        }
        let (order_id, author_id) = (request.order_id.clone(), request.author_id.clone());
        validate_metadata(&api::Metadata {
            order_id,
            author_id,
            customer_id: request.customer_id.clone(),
            ..Default::default()
        })?;
        let name = match (&request.content, &request.add) {
            (None, _) => return Err(Error::invalid("there is nothing to check; set text, file or document_id")),
            (Some(Content::DocumentId(_)), Some(_)) => {
                return Err(Error::invalid("a document named by document_id is stored already; leave add out"));
            }
            (Some(Content::DocumentId(_)), None) => "",
            _ if request.only_older => {
                return Err(Error::invalid("only_older needs document_id; or set options.sources.before"));
            }
            (Some(Content::File(file)), _) => &file.name,
            _ => "",
        };
        let Some(add) = &request.add else { return Ok(()) };
        let label = Label { key: &add.key, name, metadata: metadata_of(request), ..Label::default() };
        label.validate()?;
        self.claim_key(label.key, &label.metadata.order_id)
    }

    /// For a valid request. Content that cannot be read gives a text with its error.
    pub(super) fn read_submission(&self, request: api::CheckSubmissionRequest, task: &Task) -> Result<Submitted> {
        self.read_in_batch(request, &mut Burden::of_check(&self.config.limits, task), task)
    }

    pub(super) fn read_in_batch(
        &self,
        mut request: api::CheckSubmissionRequest,
        burden: &mut Burden,
        task: &Task,
    ) -> Result<Submitted> {
        task.enter(Stage::Extracting)?;
        let template = |file: api::File| {
            let name = if file.name.is_empty() { "template".to_owned() } else { file.name.clone() };
            burden.will_read(&file)?;
            let extracted = self.extractor.read_one(&name, &self.uploads.bytes_of(file)?, task)?;
            burden.hold(&extracted.text).map(|()| check::sent_template(Named { extracted, name }))
        };
        let templates = std::mem::take(&mut request.templates).into_iter().map(template).collect::<Result<_>>()?;
        let content = request.content.take();
        let (name, texts, skipped, original, stored) = Default::default();
        let filter = request.options.as_ref().and_then(|options| options.sources.clone());
        let filter = filter.filter(|filter| *filter != api::DocumentFilter::default());
        let mut submitted =
            Submitted { request, name, texts, is_archive: false, skipped, original, stored, templates, filter };
        match content {
            Some(Content::DocumentId(id)) => self.read_stored(&mut submitted, id, burden, task)?,
            Some(Content::Text(text)) => {
                let extracted = extract::plain(text, &self.config.limits).map_err(|error| error.about("the text"));
                extracted.iter().try_for_each(|extracted| burden.has_read(&extracted.text))?;
                submitted.push("", extracted)
            }
            Some(Content::File(file)) => self.read_file(&mut submitted, file, burden, task)?,
            None => {}
        }
        for text in submitted.texts.iter_mut().filter(|text| !text.member.is_empty()) {
            text.role = role_in_delivery(&text.member, &self.config.ingest);
        }
        Ok(submitted)
    }

    fn read_file(&self, submitted: &mut Submitted, file: api::File, burden: &mut Burden, task: &Task) -> Result<()> {
        let name = if file.name.is_empty() { "the file".to_owned() } else { file.name.clone() };
        submitted.name.clone_from(&file.name);
        burden.will_read(&file)?;
        let bytes = self.uploads.bytes_of(file)?;
        let mut paths = HashSet::new();
        self.extractor.read(&name, &bytes, Ocr::Now, task, &mut |mut member| {
            if !member.path.is_empty() {
                member.path = distinct_name(member.path, &mut paths);
            }
            submitted.is_archive |= !member.path.is_empty();
            let about = if member.path.is_empty() { name.clone() } else { format!("{name}/{}", member.path) };
            match member.outcome {
                Outcome::Read(extracted) => {
                    burden.has_read(&extracted.text).map_err(|error| error.about(&name))?;
                    submitted.push(&member.path, Ok(extracted));
                }
                Outcome::Skipped(error) if !member.path.is_empty() => {
                    submitted.push(&member.path, Err(error.about(about)));
                    submitted.skipped.push(member.path);
                }
                Outcome::Skipped(error) | Outcome::Failed(error) => {
                    submitted.push(&member.path, Err(error.about(about)))
                }
                Outcome::NeedsOcr => submitted.push(
                    &member.path,
                    Err(Error::new(Reason::NoText, "no text: it is a scan that OCR did not read").about(about)),
                ),
            }
            Ok(())
        })?;
        if submitted.texts.len() == submitted.skipped.len() {
            (submitted.is_archive, submitted.texts) = (false, Vec::new());
            submitted.push(
                "",
                Err(Error::new(
                    Reason::NoText,
                    "no text: the archive holds no document; send the documents themselves",
                )
                .about(name)),
            );
        }
        submitted.original = (submitted.request.add.is_some() && !submitted.is_archive).then_some(bytes);
        Ok(())
    }

    fn read_stored(&self, submitted: &mut Submitted, id: String, burden: &mut Burden, task: &Task) -> Result<()> {
        let store = self.store.read()?.frozen()?;
        let (Some((document, _)), Some(extracted)) = (store.document(&id)?, store.extracted(&id)?) else {
            return Err(Error::new(Reason::NotFound, "there is no such document; list the documents to see their ids")
                .about(id));
        };
        drop(store);
        burden.has_read(&extracted.text)?;
        let (request, metadata) = (&mut submitted.request, document.metadata.unwrap_or_default());
        let stored_order = metadata.order_id.clone();
        for (own, stored) in [(&mut request.order_id, metadata.order_id), (&mut request.author_id, metadata.author_id)]
        {
            if own.is_empty() {
                *own = stored;
            }
        }
        if request.only_older {
            let filter = request.options.get_or_insert_default().sources.get_or_insert_default();
            filter.before = filter.before.into_iter().chain(metadata.date).min_by_key(time::to_millis);
        }
        if request.options.as_ref().is_some_and(|options| options.include_text) {
            let (order_id, document_id) = (stored_order, document.id.clone());
            self.store.note(task, Deed { order_id, document_id, ..Deed::new(api::Action::Read) })?;
        }
        (submitted.name, submitted.stored) = (document.path, Some(document.id));
        submitted.push("", Ok(extracted));
        Ok(())
    }
}

impl Submitted {
    fn push(&mut self, member: &str, extracted: Result<Extracted>) {
        let name =
            [self.name.as_str(), member].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        self.texts.push(Text {
            name,
            member: member.to_owned(),
            role: api::Role::Unspecified,
            extracted: extracted.map(Arc::new),
        });
    }

    pub fn metadata(&self) -> api::Metadata {
        metadata_of(&self.request)
    }
}

/// The metadata that a submission would be stored with.
fn metadata_of(request: &api::CheckSubmissionRequest) -> api::Metadata {
    let given = request.add.as_ref().and_then(|add| add.metadata.clone()).unwrap_or_default();
    let or = |given: &String, own: &String| if given.is_empty() { own.clone() } else { given.clone() };
    api::Metadata {
        order_id: or(&given.order_id, &request.order_id),
        author_id: or(&given.author_id, &request.author_id),
        customer_id: or(&given.customer_id, &request.customer_id),
        role: if given.role == 0 && request.add.is_some() { api::Role::Deliverable.into() } else { given.role },
        ..given
    }
}
