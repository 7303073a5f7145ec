//! The second step of a check: weighs all the evidence together, and rules on each match.

mod copies;
mod first;
#[cfg(feature = "fitting")]
mod fitting;
mod leads;
mod model;
mod primary;
mod rivals;
mod rulings;
mod stock;
mod verdicts;

use std::ops::Range;

use super::Check;
use super::gather::{Finding, Part};
use super::order::age_of;
use super::zones::{covered, merged, overlapping, stretches};
use crate::api::SetAsideReason;
use crate::matching::align::Match;
use crate::model::parallel;
use first::Drafts;
use rulings::Judge;
pub use rulings::Ruling;

/// What became of a check's evidence. `rulings`, `primary` and `copies` have an entry for each finding.
pub struct Judgement {
    pub rulings: Vec<Vec<Ruling>>,
    pub primary: Vec<bool>,
    pub leads: Vec<leads::Lead>,
    /// The first finding that it is a near copy of, or itself.
    pub copies: Vec<usize>,
    /// The words that resemble many documents about equally, and no source.
    pub shared_subject: Vec<Range<usize>>,
    /// How many documents resemble those words.
    pub shared_by: usize,
    /// The words in stock phrases.
    pub stock: Vec<Range<usize>>,
}

impl Judgement {
    /// The passages that count towards the score, with their findings' numbers.
    fn counting<'a>(&'a self, findings: &'a [Finding]) -> impl Iterator<Item = (usize, &'a Match)> {
        let sources = self.rulings.iter().enumerate().filter(|(number, _)| findings[*number].part == Part::Source);
        sources.flat_map(|(number, own)| own.iter().filter(|r| r.reason.is_none()).map(move |r| (number, &r.found)))
    }
}

impl Check {
    pub(super) fn judge(&self) -> Judgement {
        let findings = &self.evidence.findings;
        let copies = copies::near_copies(findings);
        let stock =
            self.sets_aside(SetAsideReason::StockPhrase).then(|| stock::phrases(&self.submission, findings, &copies));
        let quotations = if self.options.set_aside_quoted { self.text().quotations() } else { &[] };
        let quoted = merged(quotations.iter().map(|&span| self.text().words.within(span)));
        let judge = Judge { check: self, stock: stock.unwrap_or_default(), quoted, customers: self.customers_words() };
        let (drafts, verdicts) = (Drafts::of(self), verdicts::of(self));
        let rule = |(finding, own): (&Finding, &Vec<_>)| judge.rule(finding, own, &drafts.before(self, finding));
        let rulings = parallel::map(findings.iter().zip(&verdicts), rule);
        let (primary, leads, shared_subject) = Default::default();
        let mut judgement =
            Judgement { rulings, primary, leads, copies, shared_subject, shared_by: 0, stock: judge.stock };
        self.sift(&mut judgement, &verdicts);
        judgement.primary = self.primary(&judgement);
        judgement
    }

    /// The stretches of counted words that no counting match explains so far.
    pub fn unexplained(&self) -> Vec<Range<usize>> {
        let mut open = self.counted_words();
        self.judge().counting(&self.evidence.findings).for_each(|(_, found)| open[found.here.clone()].fill(false));
        stretches(&open).collect()
    }

    /// Drops the passages that would only be noise, picks the leads, and gathers the rest into one shared subject.
    fn sift(&self, judgement: &mut Judgement, verdicts: &[Vec<verdicts::Verdicts>]) {
        let findings = &self.evidence.findings;
        let mut counted = merged(judgement.counting(findings).map(|(_, found)| found.here.clone()));
        if counted.iter().map(Range::len).sum::<usize>() < self.basis.shortest_run as usize {
            judgement.rulings.iter_mut().for_each(|own| {
                own.retain(|ruling| {
                    ruling.reason.is_some()
                        || counted.is_empty()
                        || overlapping(&counted, &ruling.found.here).is_empty()
                })
            });
            counted.clear();
        }
        let is_lost = |ruling: &Ruling| ruling.reason == Some(SetAsideReason::SharedSubject);
        let sources = || (0..findings.len()).filter(|&number| findings[number].part == Part::Source);
        let ruled = sources().flat_map(|number| &judgement.rulings[number]).filter(|ruling| !is_lost(ruling));
        let zoned = self.counted_words().into_iter().map(|open| !open).collect::<Vec<_>>();
        let settled = merged(ruled.map(|ruling| ruling.found.here.clone()).chain(stretches(&zoned)));
        let uncounted = sources().filter(|&number| judgement.rulings[number].iter().all(|own| own.reason.is_some()));
        judgement.leads = leads::choose(uncounted.map(|number| (number, &verdicts[number][..])), &settled);
        if !self.sets_aside(SetAsideReason::WeakEvidence) {
            for (number, passages) in judgement.leads.drain(..) {
                let weak = passages.into_iter().map(|found| Ruling { found, probability: 0.0, reason: None });
                judgement.rulings[number].extend(weak);
            }
        }

        let mut shared = vec![false; self.text().words.len()];
        for own in &mut judgement.rulings {
            let lost = own.extract_if(.., |ruling| is_lost(ruling)).map(|ruling| ruling.found.here);
            let lost = lost.filter(|words| 2 * covered(&counted, words) < words.len());
            judgement.shared_by += usize::from(lost.map(|words| shared[words].fill(true)).count() > 0);
        }
        judgement.leads.iter().flat_map(|lead| &lead.1).for_each(|found| shared[found.here.clone()].fill(false));
        judgement.counting(findings).for_each(|(_, found)| shared[found.here.clone()].fill(false));
        let long_enough = |words: &Range<usize>| words.len() >= self.basis.shortest_run as usize;
        judgement.shared_subject = stretches(&shared).filter(long_enough).collect();
    }

    fn primary(&self, judgement: &Judgement) -> Vec<bool> {
        let findings = &self.evidence.findings;
        let mut passages = vec![Vec::new(); findings.len()];
        judgement.counting(findings).for_each(|(number, found)| passages[number].push(found));
        let mut by_age: Vec<usize> = (0..findings.len()).filter(|&number| !passages[number].is_empty()).collect();
        by_age.sort_by_key(|&number| findings[number].holders.iter().find(|holder| !self.is_draft(holder)).map(age_of));
        let is_public = |number: &usize| findings[*number].holders.iter().any(|holder| holder.library.is_some());
        by_age.sort_by_key(|number| !is_public(number));
        let public = by_age.partition_point(is_public);
        let sources: Vec<_> = by_age.iter().map(|&number| std::mem::take(&mut passages[number])).collect();
        let mut primary = vec![false; findings.len()];
        for (number, chosen) in by_age.into_iter().zip(primary::choose(&self.submission, &sources, public)) {
            primary[number] = chosen;
        }
        primary
    }
}
