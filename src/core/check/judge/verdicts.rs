//! Gives each likeness its probability. What must always hold stands here, outside the model:
//!
//! - A copy or a close edit counts. So do the same words in another order, unless they have a rival.
//! - Names and numbers alone make no translation.
//! - A passage that is convincing without hearing any rival stays so, whatever else the archive holds.
//! - Such a passage's text is a source, and so no rival. Copies and rewrites of a source thus never speak against it.
//! - A text that shares the submission's rare references needs less evidence in its wording.

use std::ops::Range;

use super::model;
use super::rivals::{Hearing, Rivals};
use crate::check::Check;
use crate::matching::align::Likeness;
use crate::model::parallel;

/// A passage counts from this probability.
pub const COUNTS: f32 = 0.5;
/// From this one, reached without hearing its rivals, it is convincing.
const CONVINCING: f32 = 0.97;
/// Any other passage has no source if three unrelated texts have this share of its evidence, on average.
const EQUAL_RIVALS: f32 = 0.75;
/// Shared references multiply a passage's odds by this, so that one in five is enough to count. No text that the model
/// was fitted on has a reference list, so it cannot learn this weight. The weight is kept low, since two honest texts
/// on the same reading also say more of the same.
const SHARED_REFERENCES_ODDS: f32 = 4.0;

/// A likeness or one of its paragraphs, and how likely it is to be reuse.
#[derive(Clone, Copy)]
pub struct Verdict<'a> {
    pub likeness: &'a Likeness,
    pub probability: f32,
}

/// The verdict on a whole likeness, and those on its paragraphs.
pub struct Verdicts<'a> {
    pub whole: Verdict<'a>,
    pub paragraphs: Vec<Verdict<'a>>,
}

impl<'a> Verdicts<'a> {
    fn blind(likeness: &'a Likeness) -> Self {
        let blind = |likeness: &'a Likeness| {
            let probability =
                if likeness.is_close() { 1.0 } else { model::probability(likeness, Hearing::blind(likeness)) };
            Verdict { likeness, probability }
        };
        Self { whole: blind(likeness), paragraphs: likeness.paragraphs.iter().map(blind).collect() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Verdict<'a>> {
        std::iter::once(&self.whole).chain(&self.paragraphs)
    }
}

/// For each finding, the verdicts on its likenesses.
pub fn of(check: &Check) -> Vec<Vec<Verdicts<'_>>> {
    let findings = &check.evidence.findings;
    let mut verdicts: Vec<Vec<Verdicts>> =
        parallel::map(findings, |finding| finding.likenesses.iter().map(Verdicts::blind).collect());
    let convincing = |own: &Vec<Verdicts>| {
        let sure = own.iter().flat_map(Verdicts::all).filter(|verdict| verdict.probability >= CONVINCING);
        crate::check::merged(sure.map(|verdict| verdict.likeness.words.clone()))
    };
    let sources: Vec<Vec<Range<usize>>> = verdicts.iter().map(convincing).collect();
    let rivals = Rivals::new(&check.submission, &check.evidence, &sources);
    #[cfg(feature = "fitting")]
    super::fitting::record(check, &rivals);
    for (finding, own) in verdicts.iter_mut().enumerate() {
        let all = own.iter_mut().flat_map(|own| std::iter::once(&mut own.whole).chain(&mut own.paragraphs));
        for verdict in all.filter(|verdict| verdict.probability < CONVINCING) {
            let (likeness, hearing) = (verdict.likeness, rivals.hear(finding, verdict.likeness));
            let least = if likeness.is_reshuffled && hearing.rivals == 0.0 { COUNTS } else { 0.0 };
            let stands_out = hearing.mean_rival < EQUAL_RIVALS;
            verdict.probability = if stands_out { model::probability(likeness, hearing).max(least) } else { 0.0 };
        }
    }
    let sharers = check.sharers_of_references();
    for (finding, own) in findings.iter().zip(&mut verdicts) {
        if finding.holders.iter().any(|holder| sharers.contains(&holder)) {
            for verdict in own.iter_mut().flat_map(|own| std::iter::once(&mut own.whole).chain(&mut own.paragraphs)) {
                let raised = SHARED_REFERENCES_ODDS * verdict.probability;
                verdict.probability = raised / (raised + 1.0 - verdict.probability);
            }
        }
    }
    verdicts
}
