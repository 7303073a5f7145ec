//! Finds the texts that are worth aligning with a submission.

use std::ops::Range;

use foldhash::HashMap;
use tantivy::DocId;
use tantivy::fieldnorm::FieldNormReader;

use super::keys::CONCEPTS_A_WORD;
use super::kin;
use super::lookup::{Clue, Holders};
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::matching::text::{Term, Words};
use crate::model::{Task, TextId, parallel};

/// Candidates are ranked for each stretch of this many words, so that one source cannot crowd out another.
const REGION_WORDS: usize = 150;
/// A long submission is looked up in blocks of this many regions, or of this many runs.
const BLOCK_REGIONS: usize = 40;
const BLOCK_RUNS: usize = 2_000;
/// The aligner finds every repeat of a shared run by itself, so only the first few places are named.
const PLACES_A_RUN: usize = 3;
/// A region lists at most this many texts.
const LISTED_A_REGION: usize = 1_000;
/// What a text's running score loses for each word without a hit, so that evidence must lie close together.
const LEAK: f32 = 0.15;
/// The index holds neighbours. A rewrite adds words, so the submission's words also pair up this far apart.
const WIDEST_PAIR: usize = 2;
/// What a hit costs, for the many chances that a text has to hold some pair nearby.
const HIT_COST: f32 = 4.0;
/// A pair's two words are counted alone too, so the pair adds only this share of its own rarity.
const PAIR_WEIGHT: f32 = 0.7;
/// The same cost for a single word, which is asked for if it is at least this rare in its language, in nats.
const WORD_COST: f32 = 2.5;
pub(super) const COMMONEST_WORD: f32 = 7.0;
/// The most that a word gains for being in a short text, so that scraps do not head every list.
const SHORT_TEXT_GAIN: f32 = 0.5;
/// A common pair keeps this share of its rarity, so that a much reused paragraph is still found when reworded.
const LEAST_SHARE: f32 = 0.15;
/// A pair that comes again within this many words is no new evidence.
const REPEAT_WORDS: usize = 200;
/// A pair or a word that more texts hold singles none of them out, and is slow to read.
const MOST_HOLDERS: u32 = 2_000;
/// In a large archive that leaves out nearly every word, so there one text in this many may hold it.
const TEXTS_A_HOLDER: u32 = 33;
/// An archive is large from this many texts.
const LARGE_ARCHIVE: u32 = TEXTS_A_HOLDER * MOST_HOLDERS;
/// For each nat of the number of texts.
const CHANCE_SCORE: f32 = 0.8;
/// Added to the number of texts, so that a pair weighs something even in a corpus of five.
const IMAGINED_TEXTS: u32 = 2_000;

/// A text that may hold part of the submission.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub text: TextId,
    /// The submission's words where the evidence lies.
    pub words: Range<usize>,
    pub score: f32,
}

#[derive(Clone, Copy, Default)]
struct Running {
    score: f32,
    /// The word of the last hit, and that of the first in this chain of hits.
    last: u32,
    first: u32,
    /// One more than the text's place in the region's list, if it has one.
    listed: u32,
}

/// The score of each text of a segment, as the submission is read from its start.
struct Tally {
    running: Vec<Running>,
    /// The highest score of each text that has had two hits close together in this region.
    peaks: Vec<(DocId, Running)>,
    /// In a small corpus, one hit is enough.
    few: bool,
}

impl Tally {
    #[inline]
    fn add(&mut self, doc: DocId, at: usize, gain: f32) {
        let text = &mut self.running[doc as usize];
        let carried = (text.score - LEAK * (at as u32 - text.last) as f32).max(0.0);
        let first = if carried > 0.0 { text.first } else { at as u32 };
        *text = Running { score: carried + gain, last: at as u32, first, listed: text.listed };
        if text.listed > 0 {
            let peak = &mut self.peaks[text.listed as usize - 1].1;
            if text.score > peak.score {
                *peak = *text;
            }
        } else if carried > 0.0 || self.few {
            self.peaks.push((doc, *text));
            text.listed = self.peaks.len() as u32;
        }
    }

    fn end_region(&mut self) -> Vec<(DocId, Running)> {
        self.peaks.iter().for_each(|(doc, _)| self.running[*doc as usize].listed = 0);
        std::mem::take(&mut self.peaks)
    }
}

impl Snapshot {
    /// Every text that may share a guaranteed run with `terms`, with the places of those runs. No text is cut.
    pub fn run_candidates(&self, terms: &[Term], task: &Task) -> Result<Vec<(TextId, Vec<Range<usize>>)>> {
        let length = self.layout.recipe.shortest_run as usize;
        let mut keys = self.layout.fingerprint_keys(terms);
        keys.sort_unstable_by_key(|&(at, key)| (key, at));
        let runs = Vec::from_iter(keys.chunk_by(|a, b| a.1 == b.1));
        let blocks = parallel::map(runs.chunks(BLOCK_RUNS), |block| {
            task.proceed()?;
            self.holders(&Vec::from_iter(block.iter().map(|same| Clue::Run(same[0].1))), |_| u32::MAX)
        });
        let mut places = HashMap::<TextId, Vec<Range<usize>>>::default();
        for (block, holders) in runs.chunks(BLOCK_RUNS).zip(blocks) {
            for holders in holders? {
                for (clue, same) in block.iter().enumerate() {
                    let words = same.iter().take(PLACES_A_RUN).map(|&(at, _)| at..at + length);
                    let texts = holders.of(clue).iter().filter_map(|&doc| holders.segment.text(doc));
                    texts.for_each(|text| places.entry(text).or_default().extend(words.clone()));
                }
            }
        }
        let mut found = Vec::from_iter(places);
        found.sort_unstable_by_key(|(text, _)| *text);
        Ok(found)
    }

    /// Whether it holds a text, and yet not the first, middle and last runs of these words in it.
    pub fn lacks_words(&self, text: TextId, words: &Words) -> Result<bool> {
        let keys = self.layout.fingerprint_keys(words.terms());
        let chosen = [keys.first(), keys.get(keys.len() / 2), keys.last()];
        let clues = Vec::from_iter(chosen.into_iter().flatten().map(|&(_, key)| Clue::Run(key)));
        let found = self.holders(&clues, |_| u32::MAX)?;
        let has = |clue| found.iter().any(|own| own.of(clue).iter().any(|&doc| own.segment.text(doc) == Some(text)));
        if (0..clues.len()).all(has) { Ok(false) } else { self.contains(text) }
    }

    /// Among so many texts, some reach this score in any region by chance.
    pub fn chance_score(&self) -> f32 {
        CHANCE_SCORE * (self.texts() as f32).ln()
    }

    /// For each region of `words`, the texts that share rare words and word pairs close together there, best first.
    ///
    /// A library has no crowds of essays on one subject, and is searched without the costly steps of a large archive.
    pub fn rewrite_candidates(&self, words: &Words, is_library: bool, task: &Task) -> Result<Vec<Vec<Candidate>>> {
        let pairs = (1..=WIDEST_PAIR).flat_map(|apart| self.layout.pair_keys(words, apart));
        let mut clues: Vec<(usize, Clue)> = pairs.map(|(at, key)| (at, Clue::Pair(key))).collect();
        for (at, term) in words.terms().iter().enumerate().filter(|(_, term)| term.content) {
            let rare = term.concepts().take(CONCEPTS_A_WORD).filter(|(_, rarity)| *rarity >= COMMONEST_WORD);
            clues.extend(rare.map(|(root, _)| (at, Clue::Word(root))));
        }
        clues.sort_by_key(|&(at, _)| at);
        let mut last_seen = HashMap::<Clue, usize>::default();
        clues.retain(|&(at, clue)| last_seen.insert(clue, at).is_none_or(|before| at - before >= REPEAT_WORDS));
        let regions = Vec::from_iter(clues.chunk_by(|a, b| a.0 / REGION_WORDS == b.0 / REGION_WORDS));
        let is_large = !is_library && self.texts() > LARGE_ARCHIVE;
        // Evidence runs on from one region into the next, so a block starts a region early.
        let blocks = parallel::map((0..regions.len()).step_by(BLOCK_REGIONS), |first| {
            task.proceed()?;
            let early = first.saturating_sub(1);
            let ranked = self.rank_regions(&regions[early..regions.len().min(first + BLOCK_REGIONS)], is_large);
            ranked.map(|ranked| ranked.into_iter().skip(first - early))
        });
        Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn rank_regions(&self, regions: &[&[(usize, Clue)]], is_large: bool) -> Result<Vec<Vec<Candidate>>> {
        let clues = Vec::from_iter(regions.iter().copied().flatten().map(|&(_, clue)| clue));
        let of_a_word = if is_large { self.texts() / TEXTS_A_HOLDER } else { MOST_HOLDERS };
        let most = |clue| if matches!(clue, Clue::Word(_)) { of_a_word } else { MOST_HOLDERS };
        let (found, texts) = (self.holders(&clues, most)?, self.texts() + IMAGINED_TEXTS);
        let holders = |clue: usize| found.iter().map(|own| own.of(clue).len()).sum::<usize>();
        let mut rarities = Vec::from_iter((0..clues.len()).map(|clue| (texts as f32 / holders(clue) as f32).ln()));
        if is_large {
            rarities.iter_mut().zip(kin::rarities(&found, &clues)).for_each(|(own, most)| *own = own.min(most));
        }
        let mut of_segments = parallel::map(&found, |own| self.tally(own, regions, &rarities).into_iter());
        let peaks = regions.iter().map(|_| Vec::from_iter(of_segments.iter_mut().filter_map(Iterator::next)));
        Ok(parallel::map(peaks, |peaks| ranked(&found, peaks)))
    }

    /// The peaks of one segment's texts in each region.
    fn tally(&self, holders: &Holders, regions: &[&[(usize, Clue)]], rarities: &[f32]) -> Vec<Vec<(DocId, Running)>> {
        // A long text holds more words by chance.
        let mean_length = self.mean_length();
        let length_costs: [f32; 256] = std::array::from_fn(|coded| {
            (FieldNormReader::id_to_fieldnorm(coded as u8) as f32 / mean_length).ln().max(-SHORT_TEXT_GAIN)
        });
        let running = vec![Running::default(); holders.segment.reader.max_doc() as usize];
        let mut tally = Tally { running, peaks: Vec::new(), few: self.texts() < IMAGINED_TEXTS };
        let mut of_clues = rarities.iter().enumerate().map(|(clue, &rarity)| (holders.of(clue), rarity));
        let of_region = |region: &&[(usize, Clue)]| {
            for (&(at, clue), (docs, rarity)) in region.iter().zip(of_clues.by_ref()) {
                if let Clue::Word(_) = clue {
                    for &doc in docs {
                        let length = holders.segment.lengths.fieldnorm_id(doc);
                        let gain = rarity - WORD_COST - length_costs[usize::from(length)];
                        if gain > 0.0 {
                            tally.add(doc, at, gain);
                        }
                    }
                } else {
                    let gain = PAIR_WEIGHT * (rarity - HIT_COST).max(LEAST_SHARE * rarity);
                    docs.iter().for_each(|&doc| tally.add(doc, at, gain));
                }
            }
            tally.end_region()
        };
        regions.iter().map(of_region).collect()
    }
}

/// One region's best texts, from the peaks of each segment.
fn ranked(segments: &[Holders], peaks: Vec<Vec<(DocId, Running)>>) -> Vec<Candidate> {
    let of_segment = |(segment, own): (usize, Vec<_>)| own.into_iter().map(move |(doc, peak)| (segment, doc, peak));
    let mut peaks: Vec<(usize, DocId, Running)> = peaks.into_iter().enumerate().flat_map(of_segment).collect();
    if peaks.len() > LISTED_A_REGION {
        peaks.select_nth_unstable_by(LISTED_A_REGION, |a, b| b.2.score.total_cmp(&a.2.score));
        peaks.truncate(LISTED_A_REGION);
    }
    let candidate = |(segment, doc, peak): (usize, DocId, Running)| {
        let words = peak.first as usize..peak.last as usize + 1;
        Some(Candidate { text: segments[segment].segment.text(doc)?, words, score: peak.score })
    };
    let mut ranked: Vec<Candidate> = peaks.into_iter().filter_map(candidate).collect();
    ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.text.cmp(&b.text)));
    ranked
}
