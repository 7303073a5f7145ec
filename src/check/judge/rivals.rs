//! Weighs a match against what the check's other candidates say at the same place.
//!
//! A real source stands out from them. A shared subject fits many of them about equally.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::check::gather::{Evidence, Finding, Part};
use crate::matching::align::{FRAGMENT_SCORE, Mark, Match, PLACE_COST, RAREST, Submission, Trace};

/// One rival may be a second source; several are a subject.
const RIVALS: usize = 3;
/// How much of the rivals' mean a match loses. It is over 1, since the best of many lookalikes exceeds that mean.
const RIVAL_WEIGHT: f32 = 1.5;
/// The candidates were chosen for holding the submission's words, so they overstate how common those are.
const SUBJECT_WEIGHT: f32 = 0.5;
/// A match is a lookalike, and not a source, where another source scores this many times as much.
const LOOKALIKE_RATIO: f32 = 1.5;
/// In nats, as are the costs below. Without it, half as many deep rewrites of a paragraph are found.
const SUBJECT_MARGIN: f32 = 20.0;
const TEXTS_FOR_HALF_THE_MARGIN: f32 = 8.0;
/// Over these lengths a match goes from a sentence to a paragraph.
const PARAGRAPH_WORDS: Range<usize> = 20..70;
/// A text of up to this many words, which is a school essay, pays nothing for its length.
const ORDINARY_WORDS: f32 = 600.0;
/// For each factor of e by which a text is longer. It keeps honest term papers apart.
const LENGTH_COST: f32 = 3.5;
/// Two reports on one experiment agree thinly for pages, so each word beyond a long paragraph must earn this.
const THIN_COST: f32 = 0.1;
const THIN_FROM_WORDS: usize = 200;
/// Traces are filed under each block of this many words that they touch.
const BLOCK_WORDS: usize = 64;
/// Enough voices to leave `RIVALS` when those that share a wording, an order or an author with the source have gone.
const VOICES_KEPT: usize = RIVALS + 5;

/// What makes traces one voice: any one of these in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tie<'a> {
    Text(usize),
    /// The first trace of a group that are copies of each other.
    Wording(usize),
    Order(&'a str),
    Author(&'a str),
}

/// A trace, by its place in `Rivals::traces`, and its score on some words.
type Voice = (usize, f32);

pub struct Rivals<'a> {
    submission: &'a Submission,
    evidence: &'a Evidence,
    /// Each trace and its finding's number, in that order.
    traces: Vec<(usize, &'a Trace)>,
    wordings: Vec<usize>,
    blocks: Vec<Vec<usize>>,
    /// Copies of one text match on the same words, and need not each rank all the others again.
    ranked: RefCell<HashMap<Range<usize>, Vec<Voice>>>,
}

impl<'a> Rivals<'a> {
    pub fn new(submission: &'a Submission, evidence: &'a Evidence) -> Self {
        // A draft holds whatever the submission does, so it says nothing about the subject.
        let speaks = |(_, finding): &(usize, &Finding)| finding.part != Part::Draft;
        let findings = evidence.findings.iter().enumerate().filter(speaks);
        let traces: Vec<_> = findings.flat_map(|(number, own)| own.traces.iter().map(move |t| (number, t))).collect();
        let mut blocks = vec![Vec::new(); submission.text.words.len() / BLOCK_WORDS + 1];
        let mut first_holders: HashMap<u64, usize> = HashMap::default();
        let mut wordings = Vec::with_capacity(traces.len());
        for (at, (_, trace)) in traces.iter().enumerate() {
            blocks[blocks_of(&trace.here)].iter_mut().for_each(|block| block.push(at));
            let group = trace.wording.iter().filter_map(|run| first_holders.get(run)).min().copied().unwrap_or(at);
            trace.wording.iter().for_each(|&run| _ = first_holders.entry(run).or_insert(group));
            wordings.push(group);
        }
        Self { submission, evidence, traces, wordings, blocks, ranked: RefCell::default() }
    }

    /// What a match is worth once the other candidates have been heard.
    pub fn score(&self, finding: usize, found: &Match) -> f32 {
        let words = &found.earned;
        let own = &self.evidence.findings[finding];
        let marks = || own.traces.iter().flat_map(|trace| trace.marks_within(words));
        let voices = self.ranked.borrow_mut().entry(words.clone()).or_insert_with(|| self.rank(words)).clone();
        let closer = LOOKALIKE_RATIO * found.score.max(marks().map(|mark| mark.gain).sum());
        let is_source = |trace: usize| self.evidence.findings[self.traces[trace].0].part == Part::Source;
        if voices.first().is_some_and(|&(trace, score)| score > closer && is_source(trace)) {
            return 0.0;
        }
        // A better source does not refute a good one, which it may have copied itself.
        let rivals = self.others(finding, words, voices).take(RIVALS);
        let above_chance: f32 = rivals.map(|score| (score.min(found.score) - FRAGMENT_SCORE).max(0.0)).sum();
        // Within another language a rewrite needs no allowance, and two reports of one event would pass with it.
        let has_english =
            own.traces.iter().any(|trace| trace.has_english && trace.marks_within(words).next().is_some());
        found.score + if has_english { self.allowance(words) } else { 0.0 }
            - RIVAL_WEIGHT * above_chance / RIVALS as f32
            - marks().map(|mark| self.subject_discount(mark)).sum::<f32>()
            - length_cost(self.submission.text.words.len())
            - length_cost(own.words)
            - THIN_COST * words.len().saturating_sub(THIN_FROM_WORDS) as f32
    }

    /// The counting score has a margin for a subject that nobody has measured. Hearing many texts measures it.
    ///
    /// A single sentence gets none of the margin back: honest writers often arrive at the same one.
    fn allowance(&self, words: &Range<usize>) -> f32 {
        let heard = self.evidence.subject.texts as f32;
        let length = words.len().saturating_sub(PARAGRAPH_WORDS.start) as f32 / PARAGRAPH_WORDS.len() as f32;
        SUBJECT_MARGIN * length.min(1.0) * heard / (heard + TEXTS_FOR_HALF_THE_MARGIN)
    }

    /// What a word loses for being commoner among the candidates than in its language.
    fn subject_discount(&self, mark: &Mark) -> f32 {
        let term = &self.submission.text.terms()[mark.here as usize];
        let on_subject = -(SUBJECT_WEIGHT * self.evidence.subject.rate(term.root)).ln();
        // A word that was common in the two texts has been given less already.
        let most = if term.content { (term.rarity().min(RAREST) - on_subject).max(0.0) } else { 0.0 };
        (mark.gain - (on_subject - PLACE_COST)).clamp(0.0, most)
    }

    /// The scores of the `voices` on `words` that are not this finding's own.
    fn others(&self, finding: usize, words: &Range<usize>, voices: Vec<Voice>) -> impl Iterator<Item = f32> {
        let first = self.traces.partition_point(|(number, _)| *number < finding);
        let own = (first..self.traces.len()).take_while(|&at| self.traces[at].0 == finding);
        let own =
            own.filter(|&at| self.traces[at].1.here.start < words.end && words.start < self.traces[at].1.here.end);
        let own: HashSet<Tie> = own.flat_map(|at| self.ties(at)).collect();
        voices.into_iter().filter(move |(at, _)| !self.ties(*at).any(|tie| own.contains(&tie))).map(|(_, score)| score)
    }

    /// The best trace of each of the best voices on `words`, best first.
    fn rank(&self, words: &Range<usize>) -> Vec<Voice> {
        let mut near: Vec<usize> = self.blocks[blocks_of(words)].concat();
        near.sort_unstable();
        near.dedup();
        let scored: Vec<Voice> = near.into_iter().map(|at| (at, self.traces[at].1.score_within(words))).collect();
        // A rival may say the same things in another order, so its further traces add to its best.
        let of_texts = scored.chunk_by(|a, b| self.traces[a.0].0 == self.traces[b.0].0).filter_map(|own| {
            let &(best, most) = own.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
            let others = own.iter().filter(|(at, _)| *at != best).map(|(_, score)| (score - FRAGMENT_SCORE).max(0.0));
            Some((best, most + others.sum::<f32>()))
        });
        let mut voices: Vec<Voice> = of_texts.collect();
        voices.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut heard = HashSet::default();
        let is_new = |(at, _): &Voice| self.ties(*at).map(|tie| heard.insert(tie)).filter(|new| !new).count() == 0;
        voices.into_iter().filter(is_new).take(VOICES_KEPT).collect()
    }

    fn ties(&self, trace: usize) -> impl Iterator<Item = Tie<'a>> + use<'a> {
        let number = self.traces[trace].0;
        let metadata = self.evidence.findings[number].holders.first().and_then(|holder| holder.metadata.as_ref());
        let order = metadata.filter(|known| !known.order_id.is_empty()).map(|known| Tie::Order(&known.order_id));
        let author = metadata.filter(|known| !known.author_id.is_empty()).map(|known| Tie::Author(&known.author_id));
        [Tie::Text(number), Tie::Wording(self.wordings[trace])].into_iter().chain(order).chain(author)
    }
}

/// Long texts have more chances to agree by accident.
fn length_cost(words: usize) -> f32 {
    LENGTH_COST * (words as f32 / ORDINARY_WORDS).ln().max(0.0)
}

fn blocks_of(words: &Range<usize>) -> std::ops::RangeInclusive<usize> {
    words.start / BLOCK_WORDS..=words.end / BLOCK_WORDS
}
