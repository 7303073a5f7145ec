//! The second step of a check: weighs all the evidence together, and rules on each match.

mod copies;
mod first;
mod primary;
mod rivals;
mod stock;

use std::ops::Range;

use super::Check;
use super::gather::{Finding, Part};
use super::order::age_of;
use super::zones::{merged, overlapping, stretches};
use crate::api::{Confidence, SetAsideReason};
use crate::matching::align::{CERTAIN_RUN, COUNTING_SCORE, Match, STRONG_SCORE, WEAK_SCORE};
use first::Drafts;
use rivals::Rivals;

/// How many of the matches that fell just short a report lists.
const WEAK_MATCHES_LISTED: usize = 5;

/// What became of a check's evidence. Each list that is not said to be of words has an entry for each finding.
pub struct Judgement {
    pub rulings: Vec<Vec<Ruling>>,
    pub primary: Vec<bool>,
    /// The first finding that it is a near copy of, or itself.
    pub copies: Vec<usize>,
    /// The words that resemble many documents about equally, and no source.
    pub shared_subject: Vec<Range<usize>>,
    /// How many documents resemble those words.
    pub shared_by: usize,
    /// The words in stock phrases.
    pub stock: Vec<Range<usize>>,
}

/// A passage. Its score is what is left after its rivals were heard.
pub struct Ruling {
    pub found: Match,
    /// Why it does not count, whoever holds it.
    pub reason: Option<SetAsideReason>,
}

impl Ruling {
    pub fn confidence(&self) -> Confidence {
        if !self.found.enough {
            Confidence::Weak
        } else if self.found.longest_run() >= CERTAIN_RUN {
            Confidence::Certain
        } else if self.found.score >= STRONG_SCORE {
            Confidence::Strong
        } else {
            Confidence::Likely
        }
    }
}

impl Judgement {
    /// The passages that count towards the score, with their findings' numbers.
    fn counting<'a>(&'a self, findings: &'a [Finding]) -> impl Iterator<Item = (usize, &'a Match)> {
        let sources = self.rulings.iter().enumerate().filter(|(number, _)| findings[*number].part == Part::Source);
        sources.flat_map(|(number, own)| own.iter().filter(|r| r.reason.is_none()).map(move |r| (number, &r.found)))
    }
}

struct Judge<'a> {
    check: &'a Check,
    rivals: Option<Rivals<'a>>,
    stock: Vec<Range<usize>>,
    /// The words in quotations, if the request sets those aside.
    quoted: Vec<Range<usize>>,
}

impl Check {
    pub(super) fn judge(&self) -> Judgement {
        let findings = &self.evidence.findings;
        let copies = copies::near_copies(findings);
        let stock =
            self.sets_aside(SetAsideReason::StockPhrase).then(|| stock::phrases(&self.submission, findings, &copies));
        let quotations = if self.options.set_aside_quoted { self.text().quotations() } else { &[] };
        let judge = Judge {
            check: self,
            rivals: (self.evidence.subject.texts > 1 && self.sets_aside(SetAsideReason::SharedSubject))
                .then(|| Rivals::new(&self.submission, &self.evidence)),
            stock: stock.unwrap_or_default(),
            quoted: merged(quotations.iter().map(|&span| self.text().words.within(span))),
        };
        let drafts = Drafts::of(self);
        let rulings = findings.iter().enumerate().map(|(number, finding)| {
            let (all, held_first) =
                (finding.matches.iter().flat_map(|found| judge.rule(number, found)), drafts.before(self, finding));
            all.flat_map(|ruling| judge.without(ruling, &held_first, SetAsideReason::WrittenFirst)).collect()
        });
        let (rulings, primary, shared_subject) = (rulings.collect(), Vec::new(), Vec::new());
        let mut judgement = Judgement { rulings, primary, copies, shared_subject, shared_by: 0, stock: judge.stock };
        self.sift(&mut judgement);
        judgement.primary = self.primary(&judgement);
        judgement
    }

    /// The stretches of counted words that no counting match explains so far.
    pub fn unexplained(&self) -> Vec<Range<usize>> {
        let mut open = self.counted_words();
        self.judge().counting(&self.evidence.findings).for_each(|(_, found)| open[found.here.clone()].fill(false));
        stretches(&open).collect()
    }

    /// Drops the passages that would only be noise, and gathers those of a shared subject into one list.
    fn sift(&self, judgement: &mut Judgement) {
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
        let is_open = |words: &Range<usize>| 2 * covered(&counted, words) < words.len();
        let has = |ruling: &Ruling, reason| ruling.reason == Some(reason);

        let weak = judgement.rulings.iter().flatten().filter(|r| has(r, SetAsideReason::WeakEvidence));
        let mut scores: Vec<f32> = weak.filter(|r| is_open(&r.found.here)).map(|r| r.found.score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        scores.truncate(WEAK_MATCHES_LISTED);
        let mut shared = vec![false; self.text().words.len()];
        for own in &mut judgement.rulings {
            let lost = own.extract_if(.., |ruling| has(ruling, SetAsideReason::SharedSubject));
            let lost = lost.map(|ruling| ruling.found.here).filter(is_open);
            judgement.shared_by += usize::from(lost.map(|words| shared[words].fill(true)).count() > 0);
            own.retain_mut(|ruling| {
                if !has(ruling, SetAsideReason::WeakEvidence) {
                    return true;
                }
                ruling.reason = ruling.reason.filter(|reason| self.sets_aside(*reason));
                let listed =
                    scores.iter().position(|&score| score == ruling.found.score && is_open(&ruling.found.here));
                listed.map(|at| scores.swap_remove(at)).is_some()
            });
        }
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
        let sources: Vec<_> = by_age.iter().map(|&number| std::mem::take(&mut passages[number])).collect();
        let mut primary = vec![false; findings.len()];
        for (number, chosen) in by_age.into_iter().zip(primary::choose(&self.submission, &sources)) {
            primary[number] = chosen;
        }
        primary
    }
}

/// How many of `words` lie in the sorted `ranges`.
fn covered(ranges: &[Range<usize>], words: &Range<usize>) -> usize {
    overlapping(ranges, words).iter().map(Range::len).sum()
}

impl Judge<'_> {
    /// The passages that a match of this finding makes.
    fn rule(&self, finding: usize, found: &Match) -> Vec<Ruling> {
        let whole = |reason| if found.enough { vec![Ruling { found: found.clone(), reason }] } else { Vec::new() };
        match (self.check.evidence.findings[finding].part, self.check.zones.reason(found.here.start)) {
            (Part::Template, _) => return whole(Some(SetAsideReason::Template)),
            (Part::Draft, zone) | (_, zone @ Some(_)) => return whole(zone),
            _ => {}
        }
        let heard = self.hear(finding, found);
        if heard.enough {
            return self.without_exemptions(heard);
        }
        // A rewritten paragraph may adjoin one that only retells the set reading.
        let paragraphs = self.check.submission.by_paragraph(found).into_iter().map(|part| self.hear(finding, &part));
        let standing: Vec<Match> = paragraphs.filter(|part| part.enough).collect();
        if !standing.is_empty() {
            let taken: Vec<_> = standing.iter().map(|part| part.here.clone()).collect();
            let rest = found.without(&taken).into_iter().flat_map(|rest| self.guaranteed_runs(&rest));
            let mut parts: Vec<Match> = standing.into_iter().chain(rest).collect();
            parts.sort_by_key(|part| part.here.start);
            return parts.into_iter().flat_map(|part| self.without_exemptions(part)).collect();
        }
        let runs = self.guaranteed_runs(found).into_iter();
        let mut rulings: Vec<Ruling> = runs.flat_map(|run| self.without_exemptions(run)).collect();
        let reason = match (rulings.is_empty() && heard.score >= WEAK_SCORE, found.enough) {
            (true, _) => SetAsideReason::WeakEvidence,
            (false, true) => SetAsideReason::SharedSubject,
            (false, false) => return rulings,
        };
        rulings.push(Ruling { found: heard, reason: Some(reason) });
        rulings
    }

    /// The match with the score that its rivals leave it.
    fn hear(&self, finding: usize, found: &Match) -> Match {
        let mut heard = found.clone();
        let is_copy = found.enough && found.is_mostly_exact();
        if let Some(rivals) = self.rivals.as_ref().filter(|_| !is_copy) {
            heard.score = rivals.score(finding, found);
        }
        // With nothing said against it, a match keeps whatever made it enough.
        heard.enough = heard.score >= COUNTING_SCORE || (found.enough && heard.score >= found.score);
        heard
    }

    fn guaranteed_runs(&self, found: &Match) -> Vec<Match> {
        found.exact_parts(&self.check.submission).filter(|run| self.is_guaranteed(std::slice::from_ref(run))).collect()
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
        holes.is_empty() || self.is_guaranteed(&rest) || (left >= COUNTING_SCORE && !rest.is_empty())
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
        let aside = ruling.found.without(&between).into_iter().map(|found| Ruling { found, reason: Some(reason) });
        own.into_iter().map(|found| Ruling { found, reason: None }).chain(aside).collect()
    }

    /// Sets aside what is a stock phrase, quoted or too short, and the scraps that this leaves.
    fn without_exemptions(&self, found: Match) -> Vec<Ruling> {
        let (stock, quoted) = (overlapping(&self.stock, &found.here), overlapping(&self.quoted, &found.here));
        let reason = if !self.stands_without(&found, &stock) {
            SetAsideReason::StockPhrase
        } else if !self.stands_without(&found, &quoted) {
            SetAsideReason::Quoted
        } else if found.here.len() - covered(&quoted, &found.here) < self.check.options.shortest_match as usize {
            SetAsideReason::TooShort
        } else {
            return self.without(Ruling { found, reason: None }, &quoted, SetAsideReason::Quoted);
        };
        vec![Ruling { found, reason: Some(reason) }]
    }
}
