//! Turns the verdicts on one text into passages that count, and passages that are set aside for a reason.

use std::ops::Range;

use super::verdicts::{COUNTS, Verdict, Verdicts};
use crate::api::{Confidence, SetAsideReason};
use crate::check::Check;
use crate::check::gather::{Finding, Part};
use crate::check::zones::{covered, merged, overlapping};
use crate::matching::align::{CERTAIN_RUN, FIRM_SCORE, Match, SHORTEST_PASSAGE};
use crate::matching::text::Analysed;

/// A passage is strong evidence from this probability.
const STRONG: f32 = 0.95;

pub struct Ruling {
    pub found: Match,
    pub probability: f32,
    /// Why it does not count, whoever holds it.
    pub reason: Option<SetAsideReason>,
}

impl Ruling {
    pub fn confidence(&self) -> Confidence {
        match self.probability {
            ..COUNTS => Confidence::Weak,
            _ if self.found.longest_run() >= CERTAIN_RUN => Confidence::Certain,
            // A copy counts without the model, and a short one may be a turn of phrase.
            STRONG.. if self.found.here.len() >= CERTAIN_RUN => Confidence::Strong,
            _ => Confidence::Likely,
        }
    }

    fn of(&self, found: Match, reason: Option<SetAsideReason>) -> Self {
        Self { found, probability: self.probability, reason }
    }
}

pub struct Judge<'a> {
    pub check: &'a Check,
    pub stock: Vec<Range<usize>>,
    /// The words in quotations, if the request sets those aside.
    pub quoted: Vec<Range<usize>>,
    /// The words of the customer's draft.
    pub customers: Vec<Range<usize>>,
}

impl Judge<'_> {
    /// `held_first` are the words that the submission's own order had before this text.
    pub fn rule(&self, finding: &Finding, verdicts: &[Verdicts], held_first: &[Range<usize>]) -> Vec<Ruling> {
        let zone = |words: &Range<usize>| match finding.part {
            Part::Template => Some(SetAsideReason::Template),
            _ => self.check.zones.reason(words.start),
        };
        let is_judged = |words: &Range<usize>| finding.part == Part::Source && zone(words).is_none();
        let is_table = |found: &&Match| found.is_table && zone(&found.here) == Some(SetAsideReason::TableCells);
        let unjudged = finding.matches.iter().filter(|found| found.enough && !is_judged(&found.here));
        let (tables, unjudged): (Vec<&Match>, Vec<&Match>) = unjudged.partition(is_table);
        let unjudged = unjudged.into_iter().map(|found| Ruling {
            found: found.clone(),
            probability: COUNTS,
            reason: zone(&found.here),
        });
        let (mut rulings, mut counted) = (Vec::from_iter(unjudged), Vec::new());
        for own in verdicts.iter().filter(|own| is_judged(&own.whole.likeness.words)) {
            let standing = self.standing(own);
            if !self.counts(&own.whole) && standing.iter().all(|(found, _)| found.is_mostly_exact()) {
                let lost = own.whole.likeness.pieces.iter().filter(|piece| piece.enough).cloned();
                let reason = Some(SetAsideReason::SharedSubject);
                rulings.extend(lost.map(|found| Ruling { found, probability: own.whole.probability, reason }));
            }
            counted.extend(standing);
        }
        if let Some(source) = counted.first().and_then(|_| finding.source()) {
            for (found, probability) in self.check.submission.follow(&source, counted) {
                let exempted = self.without_exemptions(Ruling { found, probability, reason: None }, &source);
                let exempted = exempted
                    .into_iter()
                    .flat_map(|own| self.without(own, &self.customers, SetAsideReason::CustomerDraft));
                let all = exempted.flat_map(|own| self.without(own, held_first, SetAsideReason::WrittenFirst));
                rulings.extend(all.map(|mut ruling| {
                    ruling.found.widen(&self.check.submission, &source);
                    ruling
                }));
            }
        }
        for found in tables.into_iter().cloned() {
            let is_short = found.here.len() < self.check.options.shortest_match as usize;
            let ruling = Ruling { found, probability: STRONG, reason: is_short.then_some(SetAsideReason::TooShort) };
            rulings.extend(self.without(ruling, held_first, SetAsideReason::WrittenFirst));
        }
        rulings.retain(|ruling| ruling.found.here.len() >= SHORTEST_PASSAGE);
        rulings
    }

    fn counts(&self, verdict: &Verdict) -> bool {
        let is_firm = || verdict.likeness.pieces.iter().any(|piece| piece.enough);
        verdict.probability >= COUNTS || (!self.check.sets_aside(SetAsideReason::SharedSubject) && is_firm())
    }

    /// What counts of a likeness, in order: all of it, or else its paragraphs that do, and every guaranteed run.
    fn standing(&self, own: &Verdicts) -> Vec<(Match, f32)> {
        let pieces = |verdict: &Verdict| {
            Vec::from_iter(verdict.likeness.pieces.iter().map(|piece| (piece.clone(), verdict.probability.max(COUNTS))))
        };
        if self.counts(&own.whole) {
            return pieces(&own.whole);
        }
        let mut standing = Vec::from_iter(own.paragraphs.iter().filter(|part| self.counts(part)).flat_map(pieces));
        let taken = merged(standing.iter().map(|(found, _)| found.here.clone()));
        for run in own.whole.likeness.pieces.iter().flat_map(|piece| piece.exact_parts(&self.check.submission)) {
            if self.is_guaranteed(std::slice::from_ref(&run)) {
                standing.extend(run.without(&overlapping(&taken, &run.here)).into_iter().map(|rest| (rest, COUNTS)));
            }
        }
        standing.sort_by_key(|(found, _)| found.here.start);
        standing
    }

    fn is_guaranteed(&self, pieces: &[Match]) -> bool {
        let exact = pieces.iter().flat_map(Match::exact_runs).map(|run| self.check.submission.length_as_run(run));
        exact.sum::<usize>() >= self.check.submission.settings.guaranteed_run as usize
    }

    /// Whether a match would still count without the words in `holes`. If not, they were all that it had.
    fn stands_without(&self, found: &Match, holes: &[Range<usize>]) -> bool {
        let marks = self.check.submission.marks(found);
        let lost = marks.iter().filter(|mark| covered(holes, &(mark.here as usize..mark.here as usize + 1)) > 0);
        let (left, rest) = (found.score - lost.map(|mark| mark.gain).sum::<f32>(), found.without(holes));
        holes.is_empty() || self.is_guaranteed(&rest) || (left >= FIRM_SCORE && !rest.is_empty())
    }

    /// Sets aside the words of a counting passage that lie in `holes`, or all of it if the rest would not count.
    fn without(&self, ruling: Ruling, holes: &[Range<usize>], reason: SetAsideReason) -> Vec<Ruling> {
        let holes = overlapping(holes, &ruling.found.here);
        if holes.is_empty() || ruling.reason.is_some() {
            return vec![ruling];
        }
        if !self.stands_without(&ruling.found, &holes) {
            return vec![Ruling { reason: Some(reason), ..ruling }];
        }
        let own = ruling.found.without(&holes);
        let between: Vec<Range<usize>> = own.iter().map(|piece| piece.here.clone()).collect();
        let aside = ruling.found.without(&between).into_iter().map(|found| ruling.of(found, Some(reason)));
        own.into_iter().map(|found| ruling.of(found, None)).chain(aside).collect()
    }

    /// Sets aside what is a stock phrase, quoted or too short, and the scraps that this leaves.
    fn without_exemptions(&self, ruling: Ruling, source: &Analysed) -> Vec<Ruling> {
        let found = &ruling.found;
        let (stock, quoted) = (overlapping(&self.stock, &found.here), overlapping(&self.quoted, &found.here));
        let both_quote = || merged(self.check.submission.quoted_in_both(source, found).into_iter());
        let reason = if !self.stands_without(found, &stock) {
            SetAsideReason::StockPhrase
        } else if self.check.sets_aside(SetAsideReason::SharedQuotation) && !self.outweighs(found, &both_quote()) {
            SetAsideReason::SharedQuotation
        } else if !self.stands_without(found, &quoted) {
            SetAsideReason::Quoted
        } else if found.here.len() - covered(&quoted, &found.here) < self.check.options.shortest_match as usize {
            SetAsideReason::TooShort
        } else {
            return self.without(ruling, &quoted, SetAsideReason::Quoted);
        };
        vec![Ruling { reason: Some(reason), ..ruling }]
    }

    /// Whether a passage is more than the quotations in it. A rewrite has little evidence to spare, and may hold one.
    /// Two writers seldom choose the same several quotations and tie them together alike.
    fn outweighs(&self, found: &Match, quotations: &[Range<usize>]) -> bool {
        let own = found.here.len() - covered(quotations, &found.here);
        2 * own > found.here.len() && !found.is_mostly_exact()
            || quotations.len() > 1 && own >= self.check.submission.settings.guaranteed_run as usize
            || self.stands_without(found, quotations)
    }
}
