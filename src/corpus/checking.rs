//! Runs checks against the corpus: of text, files, archives and stored documents, alone or as a batch.

use std::sync::Arc;

use super::Corpus;
use super::adding::Label;
use super::submissions::{Submitted, Text};
use crate::api::{self, Stage, check_submission_request::Content};
use crate::check::{self, Archive, Check};
use crate::error::{Class, Error, Result};
use crate::extract;
use crate::matching::text::Analysed;
use crate::model::{Extracted, Task};

/// Each text of a batch is aligned with every other, so the time grows with the square of this.
const LARGEST_BATCH: usize = 1_000;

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

    pub(super) fn check_stored(&self, document_id: &str, only_older: bool, task: &Task) -> Result<api::Report> {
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
        let archive = Archive { index: &self.indexer.snapshot()?, store: &self.store.read()?, is_itself: &|_| false };
        check::explain(check, request.document.trim(), &archive, task)
    }

    fn check_all(&self, batch: &[Submitted], peers: &[Peer], task: &Task) -> Result<Vec<api::CheckSubmissionResponse>> {
        let admission = batch.iter().any(|submitted| submitted.request.add.is_some()).then(|| self.admission.lock());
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
            .map(|(submitted, searched)| self.add_checked(submitted, searched, task))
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
            &Archive { index: &self.indexer.snapshot()?, store: &self.store.read()?.frozen()?, is_itself: &is_itself },
            task,
        )?;
        let filter = request.options.as_ref().and_then(|options| options.sources.as_ref());
        let selected = peers.iter().filter(|peer| filter.is_none_or(|filter| filter.selects(&peer.document)));
        for peer in selected.filter(|peer| !Arc::ptr_eq(&peer.text.extracted, &extracted)) {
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
        let web = self.web.check(&mut check, &self.extractor, task)?;
        task.enter(Stage::Reporting)?;
        let mut report = check.report();
        if let Some(failure) = &web.error {
            check::mark_incomplete(&mut report, api::FlagKind::WebNotChecked, failure.message.clone());
        }
        Ok(api::Report { web: Some(web), ..report })
    }

    fn add_checked(&self, submitted: &Submitted, searched: &[Searched], task: &Task) -> Result<Vec<api::Document>> {
        let Some(add) = &submitted.request.add else { return Ok(Vec::new()) };
        let checked = submitted
            .texts
            .iter()
            .zip(searched)
            .filter(|(_, searched)| !matches!(searched, Searched::Done(report) if report.error.is_some()));
        let stored = checked.map(|(text, searched)| {
            let extracted = Extracted::clone(&*text.extracted.clone()?);
            // Entering a stage is when a job learns that a delete has ended it.
            let next = if matches!(searched, Searched::WebToGo(_)) { Stage::Web } else { Stage::Reporting };
            let label = Label {
                key: &add.key,
                name: &submitted.name,
                member: &text.member,
                metadata: submitted.metadata(),
                still_wanted: Some(&|| task.enter(next)),
                ..Label::default()
            };
            Ok(self.add(&label, extracted, submitted.original.as_deref())?.0)
        });
        stored.collect()
    }
}
