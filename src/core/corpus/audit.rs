//! Checks stored deliverables against older documents, by order and author.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::Corpus;
use crate::api;
use crate::archive::store::{AuditPlace, DocumentId};
use crate::check::{self, Archive, Check};
use crate::error::{Class, Error, Reason, Result};
use crate::matching::text::Analysed;
use crate::model::parallel::in_order;
use crate::model::{Task, cores, paging, time};

/// Files that were modified within an hour of each other were more likely copied together than written in that order.
const SAME_SITTING_MILLIS: i64 = 3_600_000;
/// How many documents an audit looks up at a time, since it lasts for as long as its reader takes.
const PAGE: usize = 1_000;
/// Sorts after every order, so that an audit goes on among the files that could not be read.
const UNREAD: &str = "\u{10ffff}";

/// Whether every date that `one` has had lies before every date of `other`.
pub(super) fn surely_before(one: &api::Document, other: &api::Document) -> bool {
    let last = one.last_date.as_ref().map_or(i64::MAX, time::to_millis);
    let margin = if one.date_stated || other.date_stated { 0 } else { SAME_SITTING_MILLIS };
    last.saturating_add(margin) < other.first_date.as_ref().map_or(i64::MIN, time::to_millis)
}

/// A stored document, and its check against others.
pub(super) struct Audited {
    pub document: api::Document,
    pub report: api::Report,
}

impl Audited {
    /// The sources that are surely older, or else those that may be the younger.
    pub fn sources(&self, older: bool) -> impl Iterator<Item = &api::Source> + Clone {
        let is_older =
            |source: &api::Source| source.document.as_ref().is_some_and(|source| surely_before(source, &self.document));
        self.report.sources.iter().filter(move |source| is_older(source) == older)
    }
}

fn token(order: &str, author: &str, id: &str) -> String {
    URL_SAFE_NO_PAD.encode(serde_json::json!([order, author, id]).to_string())
}

impl Corpus {
    pub fn audit(
        &self,
        request: api::AuditRequest,
        task: &Task,
        emit: &(dyn Fn(api::AuditResponse) + Sync),
    ) -> Result<()> {
        let after: AuditPlace = paging::start(&request.resume_token, |token| {
            serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token).ok()?).ok()
        })?;
        let reader = self.store.read()?;
        let mut last_unread = if after.0 == UNREAD { after.1.parse().unwrap_or(i64::MAX) } else { 0 };
        // Nobody knows the author or the date of a file that could not be read, so every audit lists it.
        let total = reader.count_works(&request, &AuditPlace::default())? + reader.count_failures()?;
        let remaining = reader.count_works(&request, &after)? + reader.count_failures_after(last_unread)?;
        drop(reader);
        if total == 0 {
            return Err(Error::new(
                Reason::WrongState,
                "no deliverable is selected; ingest some, or widen --since and --author",
            ));
        }
        let mut done = total.saturating_sub(remaining);
        let mut send = |row: Option<api::AuditResponse>| {
            done = total.min(done + 1);
            let progress = Some(api::Progress { stage: "auditing".to_owned(), done, total });
            row.into_iter().for_each(|row| emit(api::AuditResponse { progress: progress.clone(), ..row }));
        };
        let mut place = Some(after);
        while let Some(after) = place {
            let works;
            (works, place) = self.store.read()?.works(&request, &after, PAGE)?;
            let audit = |&id: &DocumentId| self.check_stored(id, true, task).map(|audited| audited.map(row));
            in_order(&works, cores(), audit, |row| row.map(&mut send))?;
        }
        loop {
            let unread = self.store.read()?.failures(last_unread, PAGE)?;
            let Some(last) = unread.last() else { return Ok(()) };
            last_unread = last.number;
            for file in unread {
                let api::FileProblem { root, path, error, .. } = file.to_api();
                let document = Some(api::Document { root, path, ..Default::default() });
                let (resume_token, outcome) =
                    (token(UNREAD, &file.number.to_string(), ""), api::Outcome::Incomplete.into());
                send(Some(api::AuditResponse { document, error, resume_token, outcome, ..Default::default() }));
            }
        }
    }

    /// Checks a document against those that may be older, or else against those that may be younger.
    ///
    /// Nothing for one that has been deleted meanwhile.
    pub(super) fn check_stored(&self, id: DocumentId, older: bool, task: &Task) -> Result<Option<Audited>> {
        task.proceed()?;
        let ((index, store), id) = (self.indexer.view()?, id.to_string());
        let (Some((document, _)), Some(text)) = (store.document(&id)?, store.extracted(&id)?) else { return Ok(None) };
        let api::Metadata { order_id, author_id, .. } = document.metadata.clone().unwrap_or_default();
        // An order is one work, also where nobody has said which of its files are drafts.
        let is_itself = |other: &api::Document| {
            let unclear = |known: &api::Metadata| {
                known.role() == api::Role::Unspecified && known.order_id == order_id && !order_id.is_empty()
            };
            other.id == id
                || (order_id.is_empty() && other.work() == document.work())
                || other.metadata.as_ref().is_some_and(unclear)
        };
        let admits = |other: &api::Document| {
            if older { !surely_before(&document, other) } else { !surely_before(other, &document) }
        };
        let options = Some(api::CheckOptions { include_text: true, ..Default::default() });
        let basis = api::Basis { order_id: order_id.clone(), author_id, options, ..Default::default() };
        let checked = Check::new(document.path.clone(), Arc::new(Analysed::new(text)), basis, &self.config.matching)
            .and_then(|mut check| {
                check.lists_drafts = false;
                check
                    .search(&Archive { index: &index, store: &store, is_itself: &is_itself, admits: &admits }, task)?;
                Ok(check.report())
            });
        let report = match checked {
            Err(error) if error.reason.class() == Class::Input => check::failed(&document.path, error),
            checked => checked?,
        };
        Ok(Some(Audited { document, report }))
    }
}

fn row(audited: Audited) -> api::AuditResponse {
    let words =
        |sources: &mut dyn Iterator<Item = &api::Source>| check::words_in(sources.flat_map(|source| &source.passages));
    let (matched_words, counted_words) =
        (words(&mut audited.sources(true)), audited.report.words.unwrap_or_default().counted);
    let known = audited.document.metadata.clone().unwrap_or_default();
    let first = |older| audited.sources(older).next().and_then(|source| source.document.clone());
    let same_author_words = words(&mut audited.sources(true).filter(|source| source.same_author && !source.same_order));
    let unclear_words = words(&mut audited.sources(false));
    api::AuditResponse {
        similarity: api::share(matched_words, counted_words),
        counted_words,
        matched_words,
        same_author_words,
        top_source: first(true),
        unclear_source: first(false),
        unclear_words,
        complete: audited.report.complete,
        outcome: audited.report.outcome,
        resume_token: token(&known.order_id, &known.author_id, &audited.document.id),
        error: audited.report.error,
        document: Some(audited.document),
        progress: None,
    }
}
