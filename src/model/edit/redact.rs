//! Makes the copy of a report that may go to the writer.
//!
//! Every message is built again field by field, so a field added later fails to compile here, or
//! stays out, until someone decides that the writer may see it.

use std::collections::HashMap;

use crate::api;

/// Begins the stand-in for an order, which keeps a draft and its final together as one source.
pub const WITHHELD: &str = "(withheld) ";

pub fn report(report: &api::Report) -> api::Report {
    let mut aliases = Aliases::default();
    let sources = report.sources.iter().map(|source| api::Source {
        document: source.document.as_ref().map(|d| with_own_order(document(d, &mut aliases), source)),
        passages: passages(&source.passages, source.document.as_ref()),
        matched_words: source.matched_words,
        submission_share: source.submission_share,
        same_author: source.same_author,
        same_order: source.same_order,
        same_customer: source.same_customer,
        primary: source.primary,
        duplicate_group: aliases.of(&source.duplicate_group),
        ..Default::default()
    });
    let sources = sources.collect();
    let set_aside = report.set_aside.iter().map(|aside| api::SetAside {
        reason: aside.reason,
        document: aside.document.as_ref().map(|d| document(d, &mut aliases)),
        passages: passages(&aside.passages, aside.document.as_ref()),
        ..Default::default()
    });
    api::Report {
        outcome: report.outcome,
        complete: report.complete,
        similarity: report.similarity,
        words: report.words,
        sources,
        set_aside: set_aside.collect(),
        flags: report.flags.iter().map(flag).collect(),
        name: report.name.clone(),
        error: report.error.clone(),
        similarity_unattributed: report.similarity_unattributed,
        breakdown: report.breakdown,
        text: report.text.clone(),
        regions: report.regions.clone(),
        format: report.format.clone(),
        properties: report.properties.clone(),
        basis: report.basis.clone().map(|basis| api::Basis {
            options: basis.options.map(|options| api::CheckOptions {
                set_aside_quoted: options.set_aside_quoted,
                shortest_match: options.shortest_match,
                count_anyway: options.count_anyway,
                ..Default::default()
            }),
            customer_id: String::new(),
            linked_order_ids: Vec::new(),
            ..basis
        }),
        draft_changes: report.draft_changes,
        web: report.web.clone(),
        languages: report.languages.clone(),
        unlisted_holders: report.unlisted_holders,
        // A lead is no finding to put to the writer, and the summary names another order.
        leads: Vec::new(),
        summary: String::new(),
    }
}

/// The internal note is written for colleagues, and may name other orders.
pub fn review(review: &api::Review) -> api::Review {
    api::Review {
        member: review.member,
        verdict: review.verdict,
        dismissed_passage_ids: review.dismissed_passage_ids.clone(),
        dismissed_stretches: review.dismissed_stretches.clone(),
        similarity: review.similarity,
        update_time: review.update_time,
        verdict_time: review.verdict_time,
        writer_note: review.writer_note.clone(),
        passage_notes: review.passage_notes.clone(),
        ..Default::default()
    }
}

/// A writer may know which of their own orders they repeat.
fn with_own_order(mut redacted: api::Document, source: &api::Source) -> api::Document {
    let known = source.document.as_ref().and_then(|document| document.metadata.as_ref());
    if let (Some(shown), Some(known)) =
        (&mut redacted.metadata, known.filter(|known| source.same_author && known.is_work()))
    {
        shown.order_id.clone_from(&known.order_id);
    }
    redacted
}

/// Stand-ins for ids, which keep copies grouped.
#[derive(Default)]
struct Aliases(HashMap<String, usize>);

impl Aliases {
    fn of(&mut self, id: &str) -> String {
        if id.is_empty() {
            return String::new();
        }
        let next = self.0.len();
        self.0.entry(id.to_owned()).or_insert(next).to_string()
    }
}

fn is_public(document: &api::Document) -> bool {
    matches!(document.origin(), api::Origin::Web | api::Origin::Library)
}

fn document(document: &api::Document, aliases: &mut Aliases) -> api::Document {
    let public = is_public(document);
    let metadata = document.metadata.as_ref().map(|known| {
        let is_order = known.is_work() && !known.order_id.is_empty();
        let alias = is_order.then(|| WITHHELD.to_owned() + &aliases.of(&format!("order {}", known.order_id)));
        api::Metadata { date: known.date, order_id: alias.unwrap_or_default(), ..Default::default() }
    });
    api::Document {
        id: aliases.of(&document.id),
        origin: document.origin,
        metadata,
        url: if public { document.url.clone() } else { String::new() },
        title: if public { document.title.clone() } else { String::new() },
        library: document.library.clone(),
        fetch_time: document.fetch_time.filter(|_| public),
        ..Default::default()
    }
}

fn passages(passages: &[api::Passage], document: Option<&api::Document>) -> Vec<api::Passage> {
    if document.is_some_and(is_public) {
        return passages.to_vec();
    }
    let sentence = |pair: &api::SentencePair| api::SentencePair {
        submission: pair.submission,
        kind: pair.kind,
        score: pair.score,
        counted_words: pair.counted_words,
        ..Default::default()
    };
    let passage = |passage: &api::Passage| api::Passage {
        id: passage.id,
        submission: passage.submission,
        quoted: passage.quoted,
        cited: passage.cited,
        sentences: passage.sentences.iter().map(sentence).collect(),
        kind: passage.kind,
        confidence: passage.confidence,
        explanation: passage.explanation.clone(),
        counted_words: passage.counted_words,
        submission_page: passage.submission_page,
        submission_language: passage.submission_language.clone(),
        source_language: passage.source_language.clone(),
        ..Default::default()
    };
    passages.iter().map(passage).collect()
}

fn flag(flag: &api::Flag) -> api::Flag {
    match flag.kind() {
        api::FlagKind::TextDeleted | api::FlagKind::MayBeADraft => api::Flag { kind: flag.kind, ..Default::default() },
        _ => flag.clone(),
    }
}
