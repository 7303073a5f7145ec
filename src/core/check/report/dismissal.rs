//! A dismissal is a stretch of the submission. Naming a passage dismisses its words, whichever sources hold them.

use std::collections::HashSet;

use super::cells::Dismissal;
use super::findings::Findings;
use super::owners::counted_words;
use crate::api;
use crate::error::{Error, Result};

/// The review once these passages are named in place of those that it names, with its stretches and its score.
pub fn with_dismissals(report: &api::Report, review: &api::Review, ids: Vec<u32>) -> api::Review {
    let named = HashSet::from_iter(ids.iter().copied());
    let restored = review.dismissed_passage_ids.iter().copied().filter(|id| !named.contains(id)).collect();
    let findings = Findings::after(report, &Dismissal { stretches: &review.dismissed_stretches, named, restored });
    api::Review {
        dismissed_passage_ids: ids,
        dismissed_stretches: findings.dismissed_stretches(),
        similarity: findings.figures.similarity,
        ..review.clone()
    }
}

/// A review that dismisses these stretches, and names the passages that they wholly cover.
pub fn carried_dismissals(report: &api::Report, stretches: Vec<api::Stretch>) -> api::Review {
    let review = api::Review { dismissed_stretches: stretches, ..Default::default() };
    let matches = Findings::of(report, Some(&review)).matches;
    let mut ids = Vec::from_iter(matches.iter().filter(|found| found.dismissed).map(|found| found.passage.id));
    ids.sort_unstable();
    with_dismissals(report, &review, ids)
}

/// The passages to name so that one more is dismissed, or counts again.
pub fn toggled(report: &api::Report, named: &[u32], id: u32, dismiss: bool) -> Result<Vec<u32>> {
    let chosen = report.passages().find(|passage| passage.id == id);
    let chosen =
        counted_words(chosen.ok_or_else(|| Error::invalid("the report has no such passage; open the report again"))?);
    let mut ids: std::collections::BTreeSet<u32> = named.iter().copied().collect();
    if dismiss {
        ids.insert(id);
        return Ok(ids.into_iter().collect());
    }
    // A passage that is dismissed through others counts again only with them.
    let was_named = ids.remove(&id);
    for passage in report.passages() {
        let own = counted_words(passage);
        let shared = own.end.min(chosen.end).saturating_sub(own.start.max(chosen.start));
        if shared > 0 && (!was_named || 2 * shared > own.len().min(chosen.len())) {
            ids.remove(&passage.id);
        }
    }
    Ok(ids.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::report::pieces::paragraphs;
    use crate::check::score;

    const WORDS: u32 = 120;

    /// Overlapping passages of several sources, in a text whose words are each one letter and a space.
    fn any_report(random: &mut fastrand::Rng) -> api::Report {
        let mut ids = 1..;
        let mut passage = |random: &mut fastrand::Rng| {
            let start = random.u32(..WORDS - 5);
            let end = random.u32(start + 5..=WORDS.min(start + 40));
            let (submission, counted_words) =
                (Some(api::Span { start: 2 * start, end: 2 * end - 1 }), Some(api::Span { start, end }));
            let (kind, quoted, cited) = (random.i32(1..5), random.bool(), random.bool());
            let sentences = vec![api::SentencePair { submission, counted_words, kind, ..Default::default() }];
            api::Passage {
                id: ids.next().unwrap(),
                submission,
                counted_words,
                kind,
                quoted,
                cited,
                sentences,
                ..Default::default()
            }
        };
        let sources = (0..random.usize(1..8)).map(|place| {
            let passages = (0..random.usize(1..4)).map(|_| passage(random)).collect();
            api::Source { passages, primary: place < 2, ..Default::default() }
        });
        let words = Some(api::WordCounts { total: WORDS, counted: WORDS, matched: 0 });
        let mut report =
            api::Report { text: "a ".repeat(WORDS as usize), words, sources: sources.collect(), ..Default::default() };
        score::total(&mut report);
        report
    }

    fn highlighted(findings: &Findings) -> u32 {
        let pieces = paragraphs(findings).into_iter().flat_map(|paragraph| paragraph.pieces);
        let counting = pieces.filter(|piece| piece.cell.is_some_and(|cell| !findings.cells[cell].dismissed));
        counting.flat_map(|piece| findings.slice(piece.range)).filter(|c| **c == 'a').count() as u32
    }

    #[test]
    fn the_words_that_count_are_those_that_are_highlighted_whatever_is_dismissed() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..400 {
            let (report, mut review) = (any_report(&mut random), api::Review::default());
            let shown =
                Vec::from_iter(Findings::of(&report, None).in_reading_order().iter().map(|found| found.passage.id));
            for _ in 0..6 {
                let (id, dismiss) = (*random.choice(&shown).unwrap(), random.bool());
                review = with_dismissals(
                    &report,
                    &review,
                    toggled(&report, &review.dismissed_passage_ids, id, dismiss).unwrap(),
                );
                let findings = Findings::of(&report, Some(&review));
                let (matched, split) = (findings.figures.words.matched, findings.figures.breakdown);
                assert_eq!((highlighted(&findings), review.similarity), (matched, api::share(matched, WORDS)));
                assert_eq!(split.verbatim + split.edited + split.paraphrased + split.translated, matched);
                assert_eq!(split.quoted_and_cited + split.quoted_only + split.cited_only + split.unattributed, matched);
                assert_eq!(findings.figures.sources() > 0, matched > 0);
                assert!(!dismiss || findings.matches.iter().any(|found| found.passage.id == id && found.dismissed));
                let carried = carried_dismissals(&report, review.dismissed_stretches.clone());
                assert_eq!(
                    (&carried.dismissed_stretches, carried.similarity),
                    (&review.dismissed_stretches, review.similarity)
                );
            }
            assert_eq!(with_dismissals(&report, &review, Vec::new()).similarity, report.similarity);
            assert_eq!(with_dismissals(&report, &review, shown).similarity, 0.0);
        }
    }
}
