//! Runs checks against the corpus: of text, files, archives and stored documents, alone or as a batch.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Corpus;
use crate::api::{self, Stage, check_submission_request::Content};
use crate::check::{self, Archive, Check, Named};
use crate::error::{Class, Error, Reason, Result};
use crate::extract::{self, Ocr, Outcome};
use crate::model::{Extracted, Task, time};
use crate::text::Analysed;

/// Each text of a batch is aligned with every other, so the time grows with the square of this.
const LARGEST_BATCH: usize = 1_000;

/// Held from the search to the add of a check-then-add, so that two copies cannot pass each other.
static ADMISSION: Mutex<()> = Mutex::new(());

/// A request whose content has been read.
struct Submitted {
    request: api::CheckSubmissionRequest,
    name: String,
    /// The one text, or those of an archive's members.
    texts: Vec<Text>,
    is_archive: bool,
    skipped: Vec<String>,
    /// The bytes of a plain file that is to be stored.
    original: Option<Vec<u8>>,
    /// The id of a stored document that is being checked.
    stored: Option<String>,
    templates: Vec<(api::Document, Analysed)>,
}

struct Text {
    name: String,
    /// Its path in an archive.
    member: String,
    extracted: Result<Arc<Extracted>>,
}

/// A text of the batch, as a source for the others.
struct Peer {
    document: api::Document,
    text: Arc<Analysed>,
}

/// A text's check once the archive has been searched.
enum Searched {
    Done(Box<api::Report>),
    WebToGo(Box<Check>),
}

impl Corpus {
    pub fn check_submission(
        &self,
        request: api::CheckSubmissionRequest,
        task: &Task,
    ) -> Result<api::CheckSubmissionResponse> {
        let submitted = self.read_submission(request, task)?;
        let response = self.check_all(&[submitted], &[], task)?.pop().unwrap_or_default();
        match response.report.as_ref().and_then(|report| report.error.clone()) {
            Some(failure) => Err(failure.into()),
            None => Ok(response),
        }
    }

    pub fn check_batch(&self, request: api::CheckBatchRequest, task: &Task) -> Result<api::CheckBatchResponse> {
        let too_many = || Error::invalid(format!("a batch holds at most {LARGEST_BATCH} documents; split it"));
        let (mut batch, mut peers) = (Vec::new(), Vec::new());
        for request in request.submissions {
            let submitted = self.read_submission(request, task)?;
            for (text, extracted) in
                submitted.texts.iter().filter_map(|text| Some((text, text.extracted.as_ref().ok()?)))
            {
                let analysed = Arc::new(Analysed::new(Arc::clone(extracted)));
                let name =
                    if text.name.is_empty() { format!("submission {}", batch.len() + 1) } else { text.name.clone() };
                // A stored document is found through the index.
                if submitted.stored.is_none() {
                    peers.push(Peer {
                        document: check::sent_document(&name, &analysed, submitted.metadata()),
                        text: analysed,
                    });
                }
            }
            batch.push(submitted);
            if batch.len().max(peers.len()) > LARGEST_BATCH {
                return Err(too_many());
            }
        }
        Ok(api::CheckBatchResponse { results: self.check_all(&batch, &peers, task)? })
    }

    pub fn check_stored(&self, document_id: &str, only_older: bool, task: &Task) -> Result<api::Report> {
        let content = Some(Content::DocumentId(document_id.to_owned()));
        let request = api::CheckSubmissionRequest { content, only_older, ..Default::default() };
        Ok(self.check_submission(request, task)?.report.unwrap_or_default())
    }

    pub fn explain_match(&self, request: api::ExplainMatchRequest, task: &Task) -> Result<api::ExplainMatchResponse> {
        let text = Arc::new(Analysed::new(
            extract::plain(request.text, &self.config.limits).map_err(|error| error.about("the text"))?,
        ));
        let basis = api::Basis { order_id: request.order_id, ..Default::default() };
        let check = Check::new(String::new(), text, basis, &self.config.matching)?;
        let archive = Archive { index: &self.snapshot()?, store: &self.store.read()?, is_itself: &|_| false };
        check::explain(check, request.document.trim(), &archive, task)
    }

    fn check_all(&self, batch: &[Submitted], peers: &[Peer], task: &Task) -> Result<Vec<api::CheckSubmissionResponse>> {
        let admission = batch.iter().any(|submitted| submitted.request.add.is_some()).then(|| ADMISSION.lock());
        let search = |submitted: &Submitted| {
            submitted
                .texts
                .iter()
                .map(|text| match self.search(submitted, text, peers, task) {
                    Err(error) if error.reason.class() == Class::Input => {
                        Ok(Searched::Done(Box::new(check::failed(&text.name, error))))
                    }
                    searched => searched,
                })
                .collect::<Result<Vec<_>>>()
        };
        let searched = batch.iter().map(search).collect::<Result<Vec<_>>>()?;
        let added = batch
            .iter()
            .zip(&searched)
            .map(|(submitted, searched)| self.add_checked(submitted, searched))
            .collect::<Result<Vec<_>>>()?;
        drop(admission);

        let responses = batch.iter().zip(searched).zip(added).map(|((submitted, searched), added)| {
            let mut members =
                searched.into_iter().map(|searched| self.finish(searched, task)).collect::<Result<Vec<_>>>()?;
            let report = if submitted.is_archive {
                Some(check::roll_up(submitted.name.clone(), &members))
            } else {
                members.pop()
            };
            Ok(api::CheckSubmissionResponse { report, members, skipped_members: submitted.skipped.clone(), added })
        });
        responses.collect()
    }

    fn search(&self, submitted: &Submitted, text: &Text, peers: &[Peer], task: &Task) -> Result<Searched> {
        let (request, extracted) = (&submitted.request, text.extracted.clone()?);
        let basis = api::Basis {
            options: request.options.clone(),
            order_id: request.order_id.clone(),
            author_id: request.author_id.clone(),
            ..Default::default()
        };
        let mut check = Check::new(
            text.name.clone(),
            Arc::new(Analysed::new(Arc::clone(&extracted))),
            basis,
            &self.config.matching,
        )?;
        for (document, template) in &submitted.templates {
            check.add_template(document.clone(), template);
        }
        let key = request.add.as_ref().map(|add| add.key.as_str()).filter(|key| !key.is_empty());
        let has_key = |own: &str, key: &str| {
            own == key || (submitted.is_archive && own.strip_prefix(key).is_some_and(|rest| rest.starts_with('/')))
        };
        let is_itself = |document: &api::Document| {
            submitted.stored.as_ref() == Some(&document.id) || key.is_some_and(|key| has_key(&document.key, key))
        };
        check.search(
            &Archive { index: &self.snapshot()?, store: &self.store.read()?.frozen()?, is_itself: &is_itself },
            task,
        )?;
        for peer in peers.iter().filter(|peer| !Arc::ptr_eq(&peer.text.extracted, &extracted)) {
            task.proceed()?;
            check.add_source(vec![peer.document.clone()], &peer.text);
        }
        if request.options.as_ref().is_some_and(|options| options.web) {
            return Ok(Searched::WebToGo(Box::new(check)));
        }
        task.enter(Stage::Reporting)?;
        Ok(Searched::Done(Box::new(check.report())))
    }

    fn finish(&self, searched: Searched, task: &Task) -> Result<api::Report> {
        let mut check = match searched {
            Searched::Done(report) => return Ok(*report),
            Searched::WebToGo(check) => check,
        };
        let web = self.check_web(&mut check, task)?;
        task.enter(Stage::Reporting)?;
        let mut report = check.report();
        if let Some(failure) = &web.error {
            check::mark_incomplete(&mut report, api::FlagKind::WebNotChecked, failure.message.clone());
        }
        Ok(api::Report { web: Some(web), ..report })
    }

    fn add_checked(&self, submitted: &Submitted, searched: &[Searched]) -> Result<Vec<api::Document>> {
        let Some(add) = &submitted.request.add else { return Ok(Vec::new()) };
        let checked = submitted
            .texts
            .iter()
            .zip(searched)
            .filter(|(_, searched)| !matches!(searched, Searched::Done(report) if report.error.is_some()));
        let stored = checked.map(|(text, _)| {
            let key = if add.key.is_empty() || text.member.is_empty() {
                add.key.clone()
            } else {
                format!("{}/{}", add.key, text.member)
            };
            let extracted = Extracted::clone(&*text.extracted.clone()?);
            Ok(self.add_extracted(&key, &text.name, extracted, submitted.original.as_deref(), submitted.metadata())?.0)
        });
        stored.collect()
    }

    /// Fails for a wrong request. Content that cannot be read gives a text with its error.
    fn read_submission(&self, mut request: api::CheckSubmissionRequest, task: &Task) -> Result<Submitted> {
        if request.options.as_ref().is_some_and(|options| options.web) {
            crate::web::provider_of(&self.config.web)?;
        }
        task.enter(Stage::Extracting)?;
        let template = |file: api::File| {
            let name = if file.name.is_empty() { "template".to_owned() } else { file.name.clone() };
            Ok(check::sent_template(&Named {
                extracted: self.extractor.read_one(&name, &self.file_bytes(file)?, task)?,
                name,
            }))
        };
        let templates = std::mem::take(&mut request.templates).into_iter().map(template).collect::<Result<_>>()?;
        let content = request.content.take();
        let (name, texts, skipped, original, stored) = Default::default();
        let mut submitted = Submitted { request, name, texts, is_archive: false, skipped, original, stored, templates };
        match content {
            Some(Content::DocumentId(id)) => self.read_stored(&mut submitted, id)?,
            _ if submitted.request.only_older => {
                return Err(Error::invalid("only_older needs document_id; or set options.sources.before"));
            }
            Some(Content::Text(text)) => {
                submitted.push("", extract::plain(text, &self.config.limits).map_err(|error| error.about("the text")))
            }
            Some(Content::File(file)) => self.read_file(&mut submitted, file, task)?,
            None => return Err(Error::invalid("there is nothing to check; set text, file or document_id")),
        }
        Ok(submitted)
    }

    fn read_file(&self, submitted: &mut Submitted, file: api::File, task: &Task) -> Result<()> {
        let name = if file.name.is_empty() { "the file".to_owned() } else { file.name.clone() };
        submitted.name.clone_from(&file.name);
        let bytes = self.file_bytes(file)?;
        self.extractor.read(&name, &bytes, Ocr::Now, task, &mut |member| {
            submitted.is_archive |= !member.path.is_empty();
            let about = if member.path.is_empty() { name.clone() } else { format!("{name}/{}", member.path) };
            match member.outcome {
                Outcome::Read(extracted) => submitted.push(&member.path, Ok(extracted)),
                Outcome::Skipped(_) if !member.path.is_empty() => submitted.skipped.push(member.path),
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
        if submitted.texts.is_empty() {
            submitted.is_archive = false;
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

    fn read_stored(&self, submitted: &mut Submitted, id: String) -> Result<()> {
        if submitted.request.add.is_some() {
            return Err(Error::invalid("a document named by document_id is stored already; leave add out"));
        }
        let store = self.store.read()?.frozen()?;
        let (Some((document, _)), Some(extracted)) = (store.document(&id)?, store.extracted(&id)?) else {
            return Err(Error::new(Reason::NotFound, "there is no such document; list the documents to see their ids")
                .about(id));
        };
        let (request, metadata) = (&mut submitted.request, document.metadata.unwrap_or_default());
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
        (submitted.name, submitted.stored) = (document.path, Some(document.id));
        submitted.push("", Ok(extracted));
        Ok(())
    }
}

impl Submitted {
    fn push(&mut self, member: &str, extracted: Result<Extracted>) {
        let name =
            [self.name.as_str(), member].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        self.texts.push(Text { name, member: member.to_owned(), extracted: extracted.map(Arc::new) });
    }

    /// The metadata that it would be stored with.
    fn metadata(&self) -> api::Metadata {
        let given = self.request.add.as_ref().and_then(|add| add.metadata.clone()).unwrap_or_default();
        let or = |given: &String, own: &String| if given.is_empty() { own.clone() } else { given.clone() };
        api::Metadata {
            order_id: or(&given.order_id, &self.request.order_id),
            author_id: or(&given.author_id, &self.request.author_id),
            ..given
        }
    }
}

impl Corpus {
    pub fn search_documents(
        &self,
        request: api::SearchDocumentsRequest,
        task: &Task,
    ) -> Result<api::SearchDocumentsResponse> {
        let start = super::paging::start(&request.page_token, |token| token.parse::<u32>().ok())? as usize;
        let size =
            if request.page_size == 0 { crate::search::DEFAULT_HITS } else { super::paging::size(request.page_size) };
        crate::search::page(&self.snapshot()?, &self.store.read()?.frozen()?, &request, start..start + size, task)
    }
}
