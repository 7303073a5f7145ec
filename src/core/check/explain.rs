//! Says why a text does or does not match one stored document.

use super::report::Findings;
use super::{Archive, Check};
use crate::api::{self, Diagnosis};
use crate::error::{Error, Result};
use crate::matching::text::{Analysed, CodePoints, Term, cosine};
use crate::model::{ByteSpan, Task, time};

/// A sentence that shares less than this is not worth showing.
const CLOSE_ENOUGH: f32 = 0.2;
/// More words than a sentence has say nothing about the closest one.
const SAMPLE_WORDS: usize = 200;
const MOST_CHOICES: usize = 50;

/// `check` holds a submission, `asked` is the place in it of the text in question, and `wanted` names the document.
/// `failed` are the unreadable files that it names.
pub fn explain(
    mut check: Check,
    asked: Option<ByteSpan>,
    wanted: &str,
    mut failed: Vec<api::FileProblem>,
    archive: &Archive,
    task: &Task,
) -> Result<api::ExplainMatchResponse> {
    let answer = |diagnosis: Diagnosis, explanation: String| api::ExplainMatchResponse {
        diagnosis: diagnosis.into(),
        explanation,
        ..Default::default()
    };
    let mut found = archive.store.find(wanted)?;
    let cause = |file: &api::FileProblem| Error::from(file.error.clone().unwrap_or_default()).without_hint();
    let damaged = Vec::from_iter(failed.extract_if(.., |file| file.earlier_text_matches && !found.is_empty()));
    if found.len() + failed.len() > 1 {
        return Ok(api::ExplainMatchResponse {
            choices: found.into_iter().map(|(document, _)| document).collect(),
            failed_choices: failed
                .iter()
                .take(MOST_CHOICES)
                .map(|file| format!("{}/{}", file.root, file.path))
                .collect(),
            ..answer(Diagnosis::SeveralDocuments, "Several documents fit that name. Choose one.".into())
        });
    }
    let Some((document, id)) = found.pop() else {
        return Ok(match failed.first() {
            Some(file) => answer(Diagnosis::Unreadable, format!("The file {} could not be read: {}", file.path, cause(file))),
            None => answer(Diagnosis::NotStored, "The archive holds no document with that id, key, order or path. Check the spelling, or add the document.".into()),
        });
    };
    let source = Analysed::new(archive.store.text(id)?.unwrap_or_default());
    let asked = asked.unwrap_or(ByteSpan::new(0, check.text().text().len()));
    let (words, place) = (check.text().words.within(asked), CodePoints::new(check.text().text()).span(asked));
    let closest = closest(&check.text().terms()[words], &source);

    // Many older holders of the same words may keep this one out of a report, so it is aligned in any case.
    check.search(archive, task)?;
    let listed =
        check.evidence.findings.iter().any(|finding| finding.holders.iter().any(|holder| holder.id == document.id));
    let is_selected = check.options.sources.as_ref().is_none_or(|filter| filter.selects(&document));
    if !listed && is_selected && !(archive.is_itself)(&document) {
        check.add_source(vec![document.clone()], &source);
    }
    let report = check.report();
    let here = |passages: &[api::Passage]| {
        passages.iter().filter_map(|p| p.submission).any(|span| span.start < place.end && place.start < span.end)
    };
    let is_wanted = |other: &Option<api::Document>| other.as_ref().is_some_and(|other| other.id == document.id);
    let aside = |named: bool| {
        report.set_aside.iter().find(|aside| {
            here(&aside.passages) && if named { is_wanted(&aside.document) } else { aside.document.is_none() }
        })
    };
    let damage = damaged.first().map(cause);
    let answer = if !archive.index.contains(id)? {
        answer(Diagnosis::NotIndexed, "The document is stored, but cannot be searched yet. Try again shortly.".into())
    } else if report.sources.iter().any(|source| is_wanted(&source.document) && here(&source.passages)) {
        let unlisted = if listed {
            ""
        } else {
            " A report may not list it, since it lists only so many holders of the same words."
        };
        answer(Diagnosis::Found, format!("The text matches this document, and the match counts.{unlisted}"))
    } else if !is_selected || (archive.is_itself)(&document) {
        answer(
            Diagnosis::SetAside,
            "This check leaves that document out: it is the submission itself, or a filter rules it out.".into(),
        )
    } else if let Some(lead) = report.leads.iter().find(|lead| is_wanted(&lead.document) && here(&lead.passages)) {
        answer(
            Diagnosis::UnderThreshold,
            format!("The document is a lead, and is not in the score. {}", lead.explanation),
        )
    } else if let Some(aside) = aside(true).or(aside(false)) {
        answer(Diagnosis::SetAside, format!("The match was found and set aside. {}", aside.explanation))
    } else if let Some(error) = damage {
        answer(
            Diagnosis::Unreadable,
            format!("The file can no longer be read, so only its earlier text is matched: {error}"),
        )
    } else if let Some(unread) = source.extracted.layout.unread.first() {
        answer(
            Diagnosis::Unreadable,
            format!("The text is not in the part of the document that could be read. {}", unread.explanation),
        )
    } else {
        let run = report.basis.map_or(0, |basis| basis.guaranteed_run);
        let explanation = format!(
            "The document is readable, but the two share no run of {run} words here, and too few uncommon words to rule out chance."
        );
        answer(Diagnosis::UnderThreshold, explanation)
    };
    Ok(api::ExplainMatchResponse { document: Some(document), closest_text: closest.unwrap_or_default(), ..answer })
}

/// The source's sentence that is most like these words.
fn closest(terms: &[Term], source: &Analysed) -> Option<String> {
    let sample = &terms[..terms.len().min(SAMPLE_WORDS)];
    let scored = source
        .by_sentence(0..source.words.len())
        .map(|words| (cosine(sample, &source.terms()[words.clone()], |_| 1.0), words));
    let (_, words) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score >= CLOSE_ENOUGH)?;
    Some(source.span_of(words).of(source.text()).to_owned())
}

/// Corrects an answer about today's archive by what a job's own report shows of the same text.
pub fn as_reported(
    today: api::ExplainMatchResponse,
    text: &str,
    findings: &Findings,
    job: &api::Job,
) -> api::ExplainMatchResponse {
    let report = findings.report;
    let (Some(document), Some(place), Diagnosis::Found) =
        (&today.document, find_loosely(&report.text, text), today.diagnosis())
    else {
        return today;
    };
    let place = CodePoints::new(&report.text).span(place).range();
    let is_here = |other: &std::ops::Range<usize>| other.start < place.end && place.start < other.end;
    let mut own =
        findings.matches.iter().filter(|found| found.source.document.as_ref().is_some_and(|own| own.id == document.id));
    let cells = Vec::from_iter(findings.cells.iter().filter(|cell| is_here(&cell.place)));
    let [changed, checked] = [document.update_time, job.create_time].map(|time| time.as_ref().map(time::to_millis));
    let (diagnosis, explanation) = if changed > checked && !own.any(|found| is_here(&found.range)) {
        (
            Diagnosis::ArrivedLater,
            "The document was stored or changed after this check. The text matches it now, so check again.",
        )
    } else if cells.is_empty() {
        (Diagnosis::ArrivedLater, "The archive has changed since this check. The match counts now, so check again.")
    } else if cells.iter().all(|cell| cell.dismissed) {
        (
            Diagnosis::Dismissed,
            "The match was found, and a reviewer dismissed it. Undo that in the report to count it again.",
        )
    } else {
        return today;
    };
    api::ExplainMatchResponse { diagnosis: diagnosis.into(), explanation: explanation.to_owned(), ..today }
}

/// Where `text` has `part`, whatever white space stands between its words.
pub fn find_loosely(text: &str, part: &str) -> Option<ByteSpan> {
    let words: Vec<String> = part.split_whitespace().take(500).map(regex::escape).collect();
    let found = regex::Regex::new(&words.join(r"\s+")).ok().filter(|_| !words.is_empty())?.find(text)?;
    Some(ByteSpan::new(found.start(), found.end()))
}
