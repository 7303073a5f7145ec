//! The warnings that follow from the roles of a report's sources.

use crate::api::{self, FlagKind, Origin, Role, SetAsideReason};

/// An essay may repeat the question of its brief, which is shorter than this.
const LONG_STRETCH_WORDS: usize = 80;

fn metadata(document: &Option<api::Document>) -> api::Metadata {
    document.as_ref().and_then(|document| document.metadata.clone()).unwrap_or_default()
}

pub fn may_be_drafts(sources: &[api::Source]) -> Option<api::Flag> {
    let unclear =
        sources.iter().filter(|source| source.same_order && metadata(&source.document).role() == Role::Unspecified);
    let first =
        unclear.filter_map(|source| source.document.as_ref()).find(|document| document.origin() != Origin::Request)?;
    let explanation = format!(
        "Source {} belongs to the same order and has no role, so it counts, but it may be a draft. If it is, set its \
         role to deliverable, as on its order's page, and check again.",
        first.id
    );
    Some(api::Flag { kind: FlagKind::MayBeADraft.into(), explanation, spans: Vec::new() })
}

pub fn past_work_in_brief(set_aside: &[api::SetAside], order: &str) -> Option<api::Flag> {
    let hidden = || set_aside.iter().filter(|aside| aside.reason() == SetAsideReason::Template);
    let is_own_brief = |aside: &&api::SetAside| {
        let (known, sent) =
            (metadata(&aside.document), aside.document.as_ref().is_some_and(|sent| sent.origin() == Origin::Request));
        known.role() == Role::Template && (sent || (known.order_id == order && !order.is_empty()))
    };
    let briefs: Vec<_> = hidden()
        .filter(is_own_brief)
        .flat_map(|aside| &aside.passages)
        .filter_map(|passage| passage.submission)
        .collect();
    let in_brief = |span: &api::Span| briefs.iter().any(|brief| brief.start < span.end && span.start < brief.end);
    let spans = hidden()
        .filter(|aside| metadata(&aside.document).is_work() && metadata(&aside.document).order_id != order)
        .find_map(|aside| {
            let passages = || aside.passages.iter().filter(|passage| passage.submission.as_ref().is_some_and(in_brief));
            let sentences = passages().flat_map(|passage| &passage.sentences);
            let words: usize = sentences.map(|pair| pair.submission_text.split_whitespace().count()).sum();
            let spans: Vec<api::Span> = passages().filter_map(|passage| passage.submission).collect();
            (words >= LONG_STRETCH_WORDS).then_some(spans)
        })?;
    let explanation = "This order's brief holds a long stretch of another order's work, and so sets it aside. Check that the \
                       customer may use that text, and that the writer was meant to keep it.";
    Some(api::Flag { kind: FlagKind::BriefHoldsPastWork.into(), explanation: explanation.to_owned(), spans })
}
