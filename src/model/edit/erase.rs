//! Takes deleted text and names out of a result. Scores, spans and ids stay, so a verdict keeps its grounds.
//!
//! Every message is built again from what may stay, so a field added later fails to compile here, or
//! is erased, until someone decides that it holds nothing of the deleted text.

use std::collections::HashSet;

use crate::api::{self, FlagKind};

const SOURCE_DELETED: &str =
    "A source was deleted after this check, and its name and text were removed from the report.";
const SUBMISSION_DELETED: &str =
    "The submission was deleted after this check, and its text was removed from the report.";
/// An explanation can quote words, so it goes with the text.
pub const DETAILS_REMOVED: &str = "The details were removed with the deleted text.";
/// Lists and pages need some name to show.
pub const NAME_REMOVED: &str = "deleted submission";

/// What has been deleted.
#[derive(Clone, Copy)]
pub struct Erasure<'a> {
    /// The ids of documents that the result may quote.
    pub sources: &'a HashSet<String>,
    /// The submission's text.
    pub submission: bool,
    /// Whatever says whose the submission was.
    pub names: bool,
}

fn unless<T: Default>(erased: bool, value: T) -> T {
    if erased { T::default() } else { value }
}

/// A path, a key and a label can all name a person, and a later delete of that person could not find them here.
fn only_id(document: api::Document) -> api::Document {
    api::Document { id: document.id, ..Default::default() }
}

impl Erasure<'_> {
    pub fn of(self, result: api::CheckSubmissionResponse) -> api::CheckSubmissionResponse {
        api::CheckSubmissionResponse {
            report: result.report.map(|report| self.report(report)),
            members: result.members.into_iter().map(|report| self.report(report)).collect(),
            omitted_members: result.omitted_members,
            skipped_members: unless(self.names, result.skipped_members),
            added: result.added.into_iter().map(|own| if self.submission { only_id(own) } else { own }).collect(),
        }
    }

    fn report(self, report: api::Report) -> api::Report {
        let source_deleted = report.documents().any(|document| self.sources.contains(&document.id));
        let mut flags: Vec<_> = report.flags.into_iter().map(|flag| self.flag(flag)).collect();
        for (applies, explanation) in [(source_deleted, SOURCE_DELETED), (self.submission, SUBMISSION_DELETED)] {
            if applies && !flags.iter().any(|flag| flag.explanation == explanation) {
                let kind = FlagKind::TextDeleted.into();
                flags.push(api::Flag { kind, explanation: explanation.to_owned(), spans: Vec::new() });
            }
        }
        let sources = report.sources.into_iter().map(|source| api::Source {
            passages: self.passages(source.passages, &source.document),
            document: self.document(source.document),
            matched_words: source.matched_words,
            submission_share: source.submission_share,
            source_share: source.source_share,
            cosine: source.cosine,
            same_author: source.same_author,
            same_order: source.same_order,
            same_customer: source.same_customer,
            primary: source.primary,
            duplicate_group: source.duplicate_group,
        });
        let set_aside = report.set_aside.into_iter().map(|aside| api::SetAside {
            reason: aside.reason,
            explanation: aside.explanation,
            passages: self.passages(aside.passages, &aside.document),
            document: self.document(aside.document),
        });
        let leads = report.leads.into_iter().map(|lead| self.lead(lead));
        api::Report {
            leads: leads.collect(),
            summary: unless(source_deleted || self.names, report.summary),
            outcome: report.outcome,
            complete: report.complete,
            similarity: report.similarity,
            words: report.words,
            sources: sources.collect(),
            set_aside: set_aside.collect(),
            flags,
            name: if self.names { NAME_REMOVED.to_owned() } else { report.name },
            error: report.error.map(|failure| api::Failure {
                reason: failure.reason,
                message: if self.names { DETAILS_REMOVED.to_owned() } else { failure.message },
                operator_hint: unless(self.names, failure.operator_hint),
            }),
            similarity_unattributed: report.similarity_unattributed,
            breakdown: report.breakdown,
            unlisted_holders: report.unlisted_holders,
            text: unless(self.submission, report.text),
            regions: unless(self.submission, report.regions),
            format: report.format,
            properties: unless(self.submission, report.properties),
            basis: report.basis.map(|basis| api::Basis {
                order_id: unless(self.names, basis.order_id),
                author_id: unless(self.names, basis.author_id),
                customer_id: unless(self.names, basis.customer_id),
                linked_order_ids: unless(self.names, basis.linked_order_ids),
                ..basis
            }),
            draft_changes: report.draft_changes,
            web: report.web,
            languages: report.languages,
        }
    }

    /// The two sides of a shared work or picture are alike, so both go when either is deleted.
    fn lead(self, lead: api::Lead) -> api::Lead {
        let erased = self.submission || self.deletes(&lead.document);
        api::Lead {
            kind: lead.kind,
            explanation: if erased { DETAILS_REMOVED.to_owned() } else { lead.explanation },
            references: unless(erased, lead.references),
            figures: unless(erased, lead.figures),
            passages: self.passages(lead.passages, &lead.document),
            document: self.document(lead.document),
        }
    }

    fn flag(self, flag: api::Flag) -> api::Flag {
        // A flag with spans can quote the text, and an archive's summary names its members.
        if (self.submission && !flag.spans.is_empty()) || (self.names && flag.kind() != FlagKind::TextDeleted) {
            return api::Flag { kind: flag.kind, explanation: DETAILS_REMOVED.to_owned(), ..Default::default() };
        }
        flag
    }

    fn deletes(self, document: &Option<api::Document>) -> bool {
        document.as_ref().is_some_and(|document| self.sources.contains(&document.id))
    }

    fn document(self, document: Option<api::Document>) -> Option<api::Document> {
        let sent = document.as_ref().is_some_and(|document| document.origin() == api::Origin::Request);
        if self.deletes(&document) || (self.names && sent) { document.map(only_id) } else { document }
    }

    /// A source's side goes with the submission too: it reads like the submission, and may be another member of it.
    fn passages(self, passages: Vec<api::Passage>, source: &Option<api::Document>) -> Vec<api::Passage> {
        if !self.submission && !self.deletes(source) {
            return passages;
        }
        let sentence = |pair: api::SentencePair| api::SentencePair {
            submission: pair.submission,
            source: pair.source,
            kind: pair.kind,
            score: pair.score,
            submission_text: unless(self.submission, pair.submission_text),
            counted_words: pair.counted_words,
            ..Default::default()
        };
        let passage = |passage: api::Passage| api::Passage {
            id: passage.id,
            submission: passage.submission,
            source: passage.source,
            quoted: passage.quoted,
            cited: passage.cited,
            sentences: passage.sentences.into_iter().map(sentence).collect(),
            kind: passage.kind,
            confidence: passage.confidence,
            explanation: DETAILS_REMOVED.to_owned(),
            counted_words: passage.counted_words,
            submission_differences: unless(self.submission, passage.submission_differences),
            submission_page: passage.submission_page,
            source_page: passage.source_page,
            submission_language: passage.submission_language,
            source_language: passage.source_language,
            ..Default::default()
        };
        passages.into_iter().map(passage).collect()
    }
}
