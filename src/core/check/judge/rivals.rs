//! Hears what the check's other candidates say at the place of a match, and gives that as features.
//!
//! A real source stands out from them. A shared subject fits many of them about equally.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::copies::are_alike;
use crate::check::gather::{Evidence, Finding, Part, Subject};
use crate::check::zones::covered;
use crate::matching::align::{FRAGMENT_SCORE, Likeness, Mark, PLACE_COST, RAREST, Submission, Trace};

/// One rival may be a second source; several are a subject.
const RIVALS: usize = 3;
/// The Jaccard similarity of two texts' roots. Honest essays on one reading reach about 0.3.
const ONE_PAPER: f64 = 0.4;
/// Traces are filed under each block of this many words that they touch.
const BLOCK_WORDS: usize = 64;
/// Enough voices to leave `RIVALS` when those that share a wording, an order or an author with the source have gone.
const VOICES_KEPT: usize = RIVALS + 9;

crate::matching::features! {
    /// How a match compares with its rivals.
    Hearing {
        /// How many other texts were aligned, or -1 where any number may have been.
        heard: up,
        /// How many rivals have a third of its evidence or more.
        rivals: down,
        /// The best rival's evidence, and the mean of the best few, as shares of its own.
        best_rival: down,
        mean_rival: down,
        /// By how much it beats that mean.
        lead: up,
        /// The evidence of its words, each divided among the rivals that align it too, and the share that is left.
        own_evidence: up,
        own_share: up,
        /// Its evidence if no word is rarer than it is among the candidates, and the share that this takes away.
        subject_evidence: up,
        subject_share: down,
        /// The evidence of the best other source at that place, as a share of its own.
        closer_source: down,
        /// How much of the rest of its text is on the submission's own subject, as the other candidates are not.
        kinship: free,
    }
}

impl Hearing {
    /// As in a comparison of two texts.
    pub fn alone(likeness: &Likeness) -> Self {
        let evidence = likeness.evidence();
        Self { lead: evidence, own_evidence: evidence, own_share: 1.0, subject_evidence: evidence, ..Self::default() }
    }

    /// As if the archive might hold any number of honest texts on the subject, none of which may be heard.
    pub fn blind(likeness: &Likeness) -> Self {
        Self { heard: -1.0, ..Self::alone(likeness) }
    }
}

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
    /// For each trace, whether its text is a source of those words.
    sources: Vec<bool>,
    /// Copies of one text match on the same words, and need not each rank all the others again.
    ranked: RefCell<HashMap<Range<usize>, [Vec<Voice>; 2]>>,
    one_paper: RefCell<HashMap<(usize, usize), bool>>,
}

impl<'a> Rivals<'a> {
    /// `sources` has, for each finding, the words of which it is a source beyond doubt.
    pub fn new(submission: &'a Submission, evidence: &'a Evidence, sources: &[Vec<Range<usize>>]) -> Self {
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
        let is_source =
            |(number, trace): &(usize, &Trace)| 2 * covered(&sources[*number], &trace.here) >= trace.here.len();
        let sources = traces.iter().map(is_source).collect();
        Self {
            submission,
            evidence,
            traces,
            wordings,
            blocks,
            sources,
            ranked: RefCell::default(),
            one_paper: RefCell::default(),
        }
    }

    pub fn hear(&self, finding: usize, likeness: &Likeness) -> Hearing {
        if self.evidence.texts <= 1 {
            return Hearing::alone(likeness);
        }
        let subject = self.evidence.subject_of(&self.evidence.findings[finding]);
        let (words, evidence) = (&likeness.words, likeness.evidence().max(1.0));
        let marks = |finding: usize| self.evidence.findings[finding].traces.iter().flat_map(|t| t.marks_within(words));
        let ranked = self.ranked.borrow_mut().entry(words.clone()).or_insert_with(|| self.rank(words)).clone();
        let [mut rivals, sources] = ranked.map(|voices| self.others(finding, words, voices));
        rivals.retain(|&(trace, _)| !self.are_one_paper(finding, self.traces[trace].0));
        let mean =
            rivals.iter().take(RIVALS).map(|(_, score)| score - FRAGMENT_SCORE).sum::<f32>().max(0.0) / RIVALS as f32;
        let mut holders = vec![1.0_f32; words.len()];
        let aligned = rivals.iter().flat_map(|&(trace, _)| marks(self.traces[trace].0));
        aligned.for_each(|mark| holders[mark.here as usize - words.start] += 1.0);
        let sum = |of: &dyn Fn(&Mark) -> f32| marks(finding).map(of).sum::<f32>();
        let own = sum(&|mark| mark.gain.max(0.0) / holders[mark.here as usize - words.start]);
        let (own_share, discount) =
            (own / sum(&|mark| mark.gain.max(0.0)).max(1.0), sum(&|mark| self.subject_discount(subject, mark)));
        Hearing {
            heard: subject.texts.saturating_sub(1) as f32,
            rivals: rivals.iter().filter(|(_, score)| 3.0 * score >= evidence).count() as f32,
            best_rival: rivals.first().map_or(0.0, |(_, score)| score / evidence),
            mean_rival: mean / evidence,
            lead: evidence - mean,
            own_evidence: evidence * own_share,
            own_share,
            subject_evidence: evidence - discount,
            subject_share: discount / evidence,
            closer_source: sources.first().map_or(0.0, |(_, score)| score / evidence),
            kinship: subject.kinship(&self.evidence.findings[finding]),
        }
    }

    /// What a word loses for being commoner among the candidates than in its language. A word that the archive's
    /// essays on the subject all use says little against a library's article either.
    fn subject_discount(&self, subject: &Subject, mark: &Mark) -> f32 {
        let term = &self.submission.text.terms()[mark.here as usize];
        let on_subject = -subject.rate(term.root).max(self.evidence.subject.rate(term.root)).ln();
        // A word that was common in the two texts has been given less already.
        let most = if term.content { (term.rarity().min(RAREST) - on_subject).max(0.0) } else { 0.0 };
        (mark.gain - (on_subject - PLACE_COST)).clamp(0.0, most)
    }

    /// Whether two texts have so much of their vocabulary in common that one is an edit or a rewrite of the other.
    fn are_one_paper(&self, one: usize, other: usize) -> bool {
        let [a, b] = [one, other].map(|finding| &self.evidence.findings[finding].vocabulary);
        let mut known = self.one_paper.borrow_mut();
        *known.entry((one.min(other), one.max(other))).or_insert_with(|| are_alike(a, b, ONE_PAPER))
    }

    /// The `voices` on `words` that are not this finding's own.
    fn others(&self, finding: usize, words: &Range<usize>, mut voices: Vec<Voice>) -> Vec<Voice> {
        let first = self.traces.partition_point(|(number, _)| *number < finding);
        let own = (first..self.traces.len()).take_while(|&at| self.traces[at].0 == finding);
        let own =
            own.filter(|&at| self.traces[at].1.here.start < words.end && words.start < self.traces[at].1.here.end);
        let own: HashSet<Tie> = own.flat_map(|at| self.ties(at)).collect();
        voices.retain(|(at, _)| !self.ties(*at).any(|tie| own.contains(&tie)));
        voices
    }

    /// The best trace of each of the best voices on `words`, best first: the rivals, and the sources.
    fn rank(&self, words: &Range<usize>) -> [Vec<Voice>; 2] {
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
        let mut voices: Vec<Voice> = of_texts.filter(|(_, score)| *score > 0.0).collect();
        voices.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut heard = HashSet::default();
        let is_new = |(at, _): &Voice| self.ties(*at).map(|tie| heard.insert(tie)).filter(|new| !new).count() == 0;
        let (sources, rivals): (Vec<Voice>, Vec<Voice>) = voices.into_iter().partition(|(at, _)| self.sources[*at]);
        let rivals = rivals.into_iter().filter(is_new).take(VOICES_KEPT).collect();
        let can_count = |(at, _): &Voice| self.evidence.findings[self.traces[*at].0].part == Part::Source;
        [rivals, sources.into_iter().filter(can_count).take(VOICES_KEPT).collect()]
    }

    fn ties(&self, trace: usize) -> impl Iterator<Item = Tie<'a>> + use<'a> {
        let number = self.traces[trace].0;
        let metadata = self.evidence.findings[number].holders.first().and_then(|holder| holder.metadata.as_ref());
        let order = metadata.filter(|known| !known.order_id.is_empty()).map(|known| Tie::Order(&known.order_id));
        let author = metadata.filter(|known| !known.author_id.is_empty()).map(|known| Tie::Author(&known.author_id));
        [Tie::Text(number), Tie::Wording(self.wordings[trace])].into_iter().chain(order).chain(author)
    }
}

fn blocks_of(words: &Range<usize>) -> std::ops::RangeInclusive<usize> {
    words.start / BLOCK_WORDS..=words.end / BLOCK_WORDS
}
