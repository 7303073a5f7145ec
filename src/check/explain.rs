//! Says why a text does or does not match one stored document.

use super::{Archive, Check};
use crate::api::{self, Diagnosis};
use crate::error::Result;
use crate::matching::text::{Analysed, cosine};
use crate::model::Task;

/// A sentence that shares less than this is not worth showing.
const CLOSE_ENOUGH: f32 = 0.2;

/// `check` holds the text, and `wanted` is the document's id, key or path.
pub fn explain(mut check: Check, wanted: &str, archive: &Archive, task: &Task) -> Result<api::ExplainMatchResponse> {
    let answer = |diagnosis: Diagnosis, explanation: String| api::ExplainMatchResponse {
        diagnosis: diagnosis.into(),
        explanation,
        ..Default::default()
    };
    let Some((document, id)) = archive.store.find(wanted)? else {
        return Ok(match archive.store.failure(wanted)? {
            Some(error) => answer(Diagnosis::Unreadable, format!("The file could not be read: {error}")),
            None => answer(
                Diagnosis::NotStored,
                "The archive holds no document with that id, key or path. Check the spelling, or add the document."
                    .into(),
            ),
        });
    };
    let source = Analysed::new(archive.store.text(id)?.unwrap_or_default());
    let sentences = source.by_sentence(0..source.words.len());
    let sample = &check.text().terms()[..check.text().words.len().min(200)];
    let closest = sentences
        .map(|words| (cosine(sample, &source.terms()[words.clone()], |_| 1.0), words))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let closest = closest
        .filter(|(score, _)| *score >= CLOSE_ENOUGH)
        .map(|(_, words)| source.span_of(words).of(source.text()).to_owned());

    check.search(archive, task)?;
    let report = check.report();
    let is_wanted = |other: &Option<api::Document>| other.as_ref().is_some_and(|other| other.id == document.id);
    let aside = report.set_aside.iter().find(|aside| is_wanted(&aside.document));
    let answer = if !archive.index.contains(id)? {
        answer(
            Diagnosis::NotIndexed,
            "The document is stored, but the index does not hold it yet. Try again shortly, or reindex.".into(),
        )
    } else if report.sources.iter().any(|source| is_wanted(&source.document)) {
        answer(Diagnosis::Found, "The text matches this document, and the match counts.".into())
    } else if let Some(aside) = aside {
        let diagnosis = if aside.reason() == api::SetAsideReason::WeakEvidence {
            Diagnosis::UnderThreshold
        } else {
            Diagnosis::SetAside
        };
        answer(diagnosis, format!("The match was found and set aside. {}", aside.explanation))
    } else if let Some(unread) = source.extracted.layout.unread.first() {
        answer(
            Diagnosis::Unreadable,
            format!("The text is not in the part of the document that could be read. {}", unread.explanation),
        )
    } else {
        let run = report.basis.map_or(0, |basis| basis.guaranteed_run);
        let explanation = format!(
            "The document is indexed and readable, but the two share no run of {run} words, and too few uncommon words to rule out chance."
        );
        answer(Diagnosis::UnderThreshold, explanation)
    };
    Ok(api::ExplainMatchResponse { document: Some(document), closest_text: closest.unwrap_or_default(), ..answer })
}
