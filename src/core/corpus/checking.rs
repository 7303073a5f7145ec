//! Runs checks against the corpus: of text, files, archives and stored documents, alone or as a batch.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Corpus;
use super::adding::Label;
use super::burden::{Burden, MOST_CHECKED};
use super::submissions::{Submitted, Text};
use crate::api::{self, Role, Stage};
use crate::archive::ingest::Content;
use crate::archive::reindex::Help;
use crate::archive::store::{Changes, DocumentId, Record, StoreReader};
use crate::check::{self, Archive, Check, Peer, Peers};
use crate::error::{Class, Error, Reason, Result};
use crate::extract;
use crate::matching::text::Analysed;
use crate::model::{Extracted, Task};

/// A text's check once the archive has been searched.
enum Searched {
    Done(Box<api::Report>),
    WebToGo(Box<Check>),
}

/// What a call has stored, when it searches a second time.
#[derive(Default)]
struct Stored {
    own: HashSet<String>,
    /// Its newest new document. Whoever stored a later one finds this call's, and not the other way round.
    newest: Option<DocumentId>,
    /// What each submission has replaced, which still shows what its order held first.
    replaced: HashMap<usize, Vec<(api::Document, Analysed)>>,
}

struct Batch<'a> {
    submissions: &'a [Submitted],
    peers: Peers,
    task: &'a Task,
}

impl Corpus {
    pub fn check_submission(
        &self,
        request: api::CheckSubmissionRequest,
        task: &Task,
    ) -> Result<api::CheckSubmissionResponse> {
        self.validate_check(&request)?;
        let response = self.check_all(&[self.read_submission(request, task)?], task)?.pop().unwrap_or_default();
        match response.report.as_ref().and_then(|report| report.error.clone()) {
            Some(failure) => Err(failure.into()),
            None => Ok(response),
        }
    }

    pub fn check_batch(&self, request: api::CheckBatchRequest, task: &Task) -> Result<api::CheckBatchResponse> {
        if request.submissions.len() > MOST_CHECKED {
            return Err(Error::invalid(format!("a batch holds at most {MOST_CHECKED} documents; split it")));
        }
        request.submissions.iter().try_for_each(|submission| self.validate_check(submission))?;
        let mut burden = Burden::of_check(&self.config.limits, task);
        let batch = request.submissions.into_iter().map(|request| self.read_in_batch(request, &mut burden, task));
        let batch = batch.collect::<Result<Vec<_>>>()?;
        Ok(api::CheckBatchResponse { results: self.check_all(&batch, task)? })
    }

    /// `context` is the check of the job that the request names.
    pub fn explain_match(
        &self,
        request: api::ExplainMatchRequest,
        context: Option<api::CheckSubmissionRequest>,
        task: &Task,
    ) -> Result<api::ExplainMatchResponse> {
        let submitted = context.map(|check| self.read_submission(check, task)).transpose()?;
        let in_job = submitted.as_ref().and_then(|submitted| {
            let text = submitted.texts.get(request.member as usize)?;
            Some((submitted, text, check::find_loosely(&text.extracted.as_ref().ok()?.text, &request.text)?))
        });
        let failed = self.failed_files_named(request.document.trim())?;
        let (index, store) = self.indexer.view()?;
        let (check, place) = match in_job {
            Some((submitted, text, place)) => (self.begin_check(submitted, text, &store)?, Some(place)),
            None if submitted.is_some() => {
                return Err(Error::new(
                    Reason::NotFound,
                    "that text is not in this report's submission; copy it from the report",
                ));
            }
            None => {
                let text =
                    extract::plain(request.text, &self.config.limits).map_err(|error| error.about("the text"))?;
                let basis = api::Basis { order_id: request.order_id, ..Default::default() };
                (Check::new(String::new(), Arc::new(Analysed::new(text)), basis, &self.config.matching)?, None)
            }
        };
        let stored = submitted.as_ref().and_then(|submitted| submitted.stored.as_ref());
        let excluded = submitted
            .as_ref()
            .and_then(|submitted| submitted.request.options.as_ref())
            .map(|options| &options.exclude_document_ids);
        let is_itself = |document: &api::Document| {
            stored.is_some_and(|id| document.is(id)) || excluded.is_some_and(|ids| ids.contains(&document.id))
        };
        let archive = Archive { index: &index, store: &store, is_itself: &is_itself, admits: &|_| true };
        check::explain(check, place, request.document.trim(), failed, &archive, task)
    }

    /// Stores one text of a check's submission, unchecked. `link` runs in the same transaction.
    pub fn store_submission(
        &self,
        request: api::CheckSubmissionRequest,
        member: u32,
        task: &Task,
        link: &dyn Fn(&Changes, &api::Document) -> Result<()>,
    ) -> Result<api::Document> {
        self.validate_check(&request)?;
        let submitted = self.read_submission(request, task)?;
        let text =
            submitted.texts.get(member as usize).ok_or_else(|| Error::invalid("the submission has no such member"))?;
        let content = Content::new(Extracted::clone(&*text.extracted.clone()?))?;
        let document = self.store.change(task, |changes| {
            let document =
                self.keep(changes, &label(&submitted, text), &content.storable, submitted.original.as_deref())?.0;
            link(changes, &document).map(|()| document)
        })?;
        self.publish(Help::default());
        Ok(document)
    }

    /// No lock is held from the search to the add. If another write came between them, the search is repeated
    /// after the add, so that of two copies that arrive together the later finds the earlier, on any node.
    fn check_all(&self, submissions: &[Submitted], task: &Task) -> Result<Vec<api::CheckSubmissionResponse>> {
        let batch = Batch {
            submissions,
            peers: Peers::new(peers(submissions), self.config.matching.guaranteed_run as usize),
            task,
        };
        let adds = submissions.iter().any(|submitted| submitted.request.add.is_some());
        let before = if adds { self.store.read()?.counters()?.sequence } else { 0 };
        let mut searched = self.search_all(&batch, &Stored::default())?;
        let mut added = vec![Vec::new(); submissions.len()];
        if adds {
            fail::fail_point!("check-before-add");
            let (stored, sequence) = self.add_checked(&batch, &searched, &mut added)?;
            if sequence != before {
                searched = self.search_all(&batch, &stored)?;
            }
        }
        let responses = submissions.iter().zip(searched).zip(added).map(|((submitted, searched), added)| {
            let mut members =
                searched.into_iter().map(|searched| self.finish(searched, task)).collect::<Result<Vec<_>>>()?;
            let report = if submitted.is_archive {
                Some(check::roll_up(submitted.name.clone(), &members))
            } else {
                members.pop()
            };
            Ok(api::CheckSubmissionResponse {
                report,
                members,
                skipped_members: submitted.skipped.clone(),
                added,
                omitted_members: 0,
            })
        });
        responses.collect()
    }

    fn search_all(&self, batch: &Batch, stored: &Stored) -> Result<Vec<Vec<Searched>>> {
        let of_submission = |(number, submitted): (usize, &Submitted)| {
            let of_text = |text: &Text| match self.search(batch, number, text, stored) {
                Err(error) if error.reason.class() == Class::Input => {
                    Ok(Searched::Done(Box::new(check::failed(&text.name, error))))
                }
                searched => searched,
            };
            submitted.texts.iter().map(of_text).collect()
        };
        batch.submissions.iter().enumerate().map(of_submission).collect()
    }

    fn begin_check(&self, submitted: &Submitted, text: &Text, store: &StoreReader) -> Result<Check> {
        let (request, known) = (&submitted.request, submitted.metadata());
        let or = |own: &String, stored: String| if own.is_empty() { stored } else { own.clone() };
        let (order_id, author_id) = (or(&request.order_id, known.order_id), or(&request.author_id, known.author_id));
        let customer_id = or(&request.customer_id, known.customer_id);
        let basis =
            api::Basis { options: request.options.clone(), order_id, author_id, customer_id, ..Default::default() };
        let mut check = Check::new(
            text.name.clone(),
            Arc::new(Analysed::new(text.extracted.clone()?)),
            basis,
            &self.config.matching,
        )?;
        for (document, template) in &submitted.templates {
            check.add_template(document.clone(), template);
        }
        check.replaces = replaced_by(submitted, store)?.iter().map(|record| record.id.to_string()).collect();
        Ok(check)
    }

    fn search(&self, batch: &Batch, number: usize, text: &Text, stored: &Stored) -> Result<Searched> {
        let (submitted, task, extracted) = (&batch.submissions[number], batch.task, text.extracted.clone()?);
        let (index, store) = self.indexer.view()?;
        let mut check = self.begin_check(submitted, text, &store)?;
        if let Some(replaced) = stored.replaced.get(&number) {
            replaced.iter().for_each(|(document, text)| check.add_source(vec![document.clone()], text));
        }
        let is_itself = |document: &api::Document| {
            submitted.stored.as_ref().is_some_and(|id| document.is(id))
                || stored.own.contains(&document.id)
                || stored.newest.is_some_and(|newest| DocumentId::parse(&document.id) > Some(newest))
        };
        check.search(&Archive { index: &index, store: &store, is_itself: &is_itself, admits: &|_| true }, task)?;
        let options = submitted.request.options.as_ref();
        // Within one archive, only its readings are sources, and only for its other members.
        let is_reading =
            |peer: &Peer| peer.document.metadata.as_ref().is_some_and(|known| known.role() == Role::Material);
        let admitted = |peer: &Peer| {
            !Arc::ptr_eq(&peer.text.extracted, &extracted)
                && (peer.submission != number || (is_reading(peer) && text.role != Role::Material))
                && options
                    .and_then(|options| options.sources.as_ref())
                    .is_none_or(|filter| filter.selects(&peer.document))
        };
        if let Some(filter) = submitted.filter.as_ref().filter(|_| !batch.peers.any(admitted)) {
            let excluded = options.map_or(&[][..], |options| &options.exclude_document_ids);
            let is_source = |document: &api::Document| {
                !(is_itself(document) || excluded.contains(&document.id) || check.replaces.contains(&document.id))
            };
            let others = excluded.len() + check.replaces.len() + stored.own.len() + 1;
            if !store.list(filter, DocumentId::default(), others + 1, task)?.iter().any(is_source) {
                let explanation = "The filter of sources selects no document, so nothing in the archive was searched. \
                                   Check its ids and dates.";
                check.coverage.miss(api::FlagKind::NothingSearched, explanation.to_owned());
            }
        }
        drop(store);
        check.consult(&self.libraries()?, task)?;
        batch.peers.add_to(&mut check, admitted, task)?;
        if options.is_some_and(|options| options.web) {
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
        self.web.share_with(self.store.count_live_nodes()?);
        let web = self.web.check(&mut check, &self.extractor, task)?;
        task.enter(Stage::Reporting)?;
        if let Some(failure) = &web.error {
            check.coverage.miss(api::FlagKind::WebNotChecked, failure.message.clone());
        }
        Ok(api::Report { web: Some(web), ..check.report() })
    }

    /// Stores all or nothing. Also gives the number of the last change before its own.
    fn add_checked(
        &self,
        batch: &Batch,
        searched: &[Vec<Searched>],
        added: &mut [Vec<api::Document>],
    ) -> Result<(Stored, u64)> {
        let (mut contents, mut stored, mut next) = (Vec::new(), Stored::default(), Stage::Reporting);
        for (number, submitted) in
            batch.submissions.iter().enumerate().filter(|(_, submitted)| submitted.request.add.is_some())
        {
            for (text, searched) in submitted.texts.iter().zip(&searched[number]) {
                match searched {
                    Searched::Done(report) if report.error.is_some() => continue,
                    Searched::WebToGo(_) => next = Stage::Web,
                    Searched::Done(_) => {}
                }
                contents.push((number, text, Content::new(Extracted::clone(&*text.extracted.clone()?))?));
            }
            let reader = self.store.read()?.frozen()?;
            for record in replaced_by(submitted, &reader)? {
                let (document, text) = (reader.document(&record.id.to_string())?, reader.text(record.text)?);
                stored
                    .replaced
                    .entry(number)
                    .or_default()
                    .extend(document.zip(text).map(|((document, _), text)| (document, Analysed::new(text))));
            }
        }
        let mut words = HashMap::new();
        let sequence = self.store.change(batch.task, |changes| {
            // Entering a stage is when a job learns that a delete has ended it, and no delete can come in between here.
            batch.task.enter(next)?;
            for (number, text, content) in contents {
                let submitted = &batch.submissions[number];
                let (document, change, id) =
                    self.keep(changes, &label(submitted, text), &content.storable, submitted.original.as_deref())?;
                stored.newest =
                    stored.newest.max(DocumentId::parse(&document.id).filter(|_| change == api::Change::Added));
                stored.own.insert(document.id.clone());
                words.insert(id, content.words);
                added[number].push(document);
            }
            changes.sequence()
        })?;
        self.publish(Help { words: Some(&words), ..Help::default() });
        Ok((stored, sequence))
    }
}

/// The documents that are stored under a submission's key.
fn replaced_by(submitted: &Submitted, store: &StoreReader) -> Result<Vec<Record>> {
    submitted
        .request
        .add
        .as_ref()
        .filter(|add| !add.key.is_empty())
        .map_or(Ok(Vec::new()), |add| store.under_key(&add.key))
}

fn label<'a>(submitted: &'a Submitted, text: &'a Text) -> Label<'a> {
    let key = submitted.request.add.as_ref().map_or("", |add| &add.key);
    Label { key, name: &submitted.name, member: &text.member, metadata: submitted.metadata(), ..Label::default() }
}

/// The texts that can be sources for others of the batch. A stored document is found through the index.
fn peers(submissions: &[Submitted]) -> Vec<Peer> {
    let sent = submissions.iter().enumerate().filter(|(_, submitted)| submitted.stored.is_none());
    let texts = sent.flat_map(|(number, submitted)| submitted.texts.iter().map(move |text| (number, submitted, text)));
    let peer = |(submission, submitted, text): (usize, &Submitted, &Text)| {
        let is_reading = text.role == Role::Material;
        let analysed =
            Arc::new(Analysed::new(text.extracted.clone().ok().filter(|_| is_reading || submissions.len() > 1)?));
        let name = if text.name.is_empty() { format!("submission {}", submission + 1) } else { text.name.clone() };
        let known = submitted.metadata();
        let metadata = if is_reading {
            api::Metadata { role: text.role.into(), author_id: String::new(), ..known }
        } else {
            known
        };
        Some(Peer { document: check::sent_document(&name, &analysed, metadata), text: analysed, submission })
    };
    texts.filter_map(peer).collect()
}
