//! Finds the texts that are worth aligning with a submission.

use std::ops::Range;

use foldhash::HashMap;
use tantivy::fieldnorm::FieldNormReader;

use super::keys::CONCEPTS_A_WORD;
use super::packed::Key;
use super::snapshot::{KeyField, Slot, Snapshot};
use crate::error::Result;
use crate::matching::text::{Term, Words};
use crate::model::{Task, TextId, cores, parallel};

/// Candidates are ranked for each stretch of this many words, so that one source cannot crowd out another.
const REGION_WORDS: usize = 150;
/// A long submission is looked up in blocks of this many regions, on all cores.
const BLOCK_REGIONS: usize = 40;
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
const COMMONEST_WORD: f32 = 7.0;
/// The most that a word gains for being in a short text, so that scraps do not head every list.
const SHORT_TEXT_GAIN: f32 = 0.5;
/// A common pair keeps this share of its rarity, so that a much reused paragraph is still found when reworded.
const LEAST_SHARE: f32 = 0.15;
/// A pair that comes again within this many words is no new evidence.
const REPEAT_WORDS: usize = 200;
/// A pair in a larger share of the texts says little, and is slow to read.
const COMMONEST_SHARE: u32 = 100;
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

/// What the index is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Clue {
    Pair(Key),
    /// A deep rewrite breaks up the pairs, and keeps the names and terms.
    Word(u32),
}

/// Each text's score as the submission is read from its start.
struct Tally {
    running: Vec<Running>,
    /// The highest score of each text that has had two hits close together in this region.
    peaks: Vec<(Slot, Running)>,
    /// In a small corpus, one hit is enough.
    few: bool,
}

impl Tally {
    #[inline]
    fn add(&mut self, slot: Slot, at: usize, gain: f32) {
        let text = &mut self.running[slot as usize];
        let carried = (text.score - LEAK * (at as u32 - text.last) as f32).max(0.0);
        let first = if carried > 0.0 { text.first } else { at as u32 };
        *text = Running { score: carried + gain, last: at as u32, first, listed: text.listed };
        if text.listed > 0 {
            let peak = &mut self.peaks[text.listed as usize - 1].1;
            if text.score > peak.score {
                *peak = *text;
            }
        } else if carried > 0.0 || self.few {
            self.peaks.push((slot, *text));
            text.listed = self.peaks.len() as u32;
        }
    }

    fn end_region(&mut self) -> Vec<(Slot, Running)> {
        self.peaks.iter().for_each(|(slot, _)| self.running[*slot as usize].listed = 0);
        std::mem::take(&mut self.peaks)
    }
}

impl Snapshot {
    /// Every text that may share a guaranteed run with `terms`, with the places of those runs. No text is cut.
    pub fn run_candidates(&self, terms: &[Term], task: &Task) -> Result<Vec<(TextId, Vec<Range<usize>>)>> {
        let length = self.layout.recipe.shortest_run as usize;
        let mut keys = self.layout.fingerprint_keys(terms);
        keys.sort_unstable_by_key(|&(at, key)| (key, at));
        let (mut places, mut finder) =
            (HashMap::<Slot, Vec<Range<usize>>>::default(), self.finder(KeyField::Fingerprints));
        for same in keys.chunk_by(|a, b| a.1 == b.1) {
            task.proceed()?;
            let key = same[0].1;
            let agrees = |check| self.layout.fingerprints_agree(check, key.check);
            let slots = finder.holders(key, u32::MAX, agrees)?;
            let words = same.iter().take(PLACES_A_RUN).map(|&(at, _)| at..at + length);
            slots.iter().for_each(|&slot| places.entry(slot).or_default().extend(words.clone()));
        }
        let mut found: Vec<_> = places.into_iter().filter_map(|(slot, at)| Some((self.text_at(slot)?, at))).collect();
        found.sort_unstable_by_key(|(text, _)| *text);
        Ok(found)
    }

    /// Whether it holds a text, and yet not the first, middle and last runs of these words in it.
    pub fn lacks_words(&self, text: TextId, words: &Words) -> Result<bool> {
        let (keys, mut finder) = (self.layout.fingerprint_keys(words.terms()), self.finder(KeyField::Fingerprints));
        for &(_, key) in [keys.first(), keys.get(keys.len() / 2), keys.last()].into_iter().flatten() {
            let holders = finder.holders(key, u32::MAX, |check| check == key.check)?;
            if !holders.iter().any(|&slot| self.text_at(slot) == Some(text)) {
                return self.contains(text);
            }
        }
        Ok(false)
    }

    /// For each region of `words`, the texts that share rare words and word pairs close together there, best first.
    pub fn rewrite_candidates(&self, words: &Words, task: &Task) -> Result<Vec<Vec<Candidate>>> {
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
        // Evidence runs on from one region into the next, so a block starts a region early.
        let look_up = |&first: &usize| {
            let early = first.saturating_sub(1);
            let ranked = self.rank_regions(&regions[early..regions.len().min(first + BLOCK_REGIONS)], task);
            ranked.map(|ranked| ranked.into_iter().skip(first - early))
        };
        let (firsts, mut ranked) = (Vec::from_iter((0..regions.len()).step_by(BLOCK_REGIONS)), Vec::new());
        parallel::in_order(&firsts, cores(), look_up, |block| block.map(|block| ranked.extend(block)))?;
        Ok(ranked)
    }

    fn rank_regions(&self, clues: &[&[(usize, Clue)]], task: &Task) -> Result<Vec<Vec<Candidate>>> {
        let texts = self.texts() + IMAGINED_TEXTS;
        let commonest = (texts / COMMONEST_SHARE).max(IMAGINED_TEXTS);
        // A long text holds more words by chance.
        let mean_length = self.mean_length();
        let length_costs: [f32; 256] = std::array::from_fn(|coded| {
            (FieldNormReader::id_to_fieldnorm(coded as u8) as f32 / mean_length).ln().max(-SHORT_TEXT_GAIN)
        });
        let mut tally = Tally {
            running: vec![Running::default(); self.slots()],
            peaks: Vec::new(),
            few: texts < 2 * IMAGINED_TEXTS,
        };
        let (mut finder, mut regions, mut holders) = (self.finder(KeyField::Pairs), Vec::new(), Vec::new());
        for &region in clues {
            task.proceed()?;
            for &(at, clue) in region {
                match clue {
                    Clue::Pair(key) => {
                        let slots = finder.holders(key, commonest, |check| check == key.check)?;
                        let rarity = (texts as f32 / slots.len() as f32).ln();
                        let gain = PAIR_WEIGHT * (rarity - HIT_COST).max(LEAST_SHARE * rarity);
                        slots.iter().for_each(|&slot| tally.add(slot, at, gain));
                    }
                    Clue::Word(stem) => {
                        self.stem_holders(stem, commonest, &mut holders)?;
                        let rarity = (texts as f32 / holders.len() as f32).ln() - WORD_COST;
                        for &(slot, length) in &holders {
                            let gain = rarity - length_costs[usize::from(length)];
                            if gain > 0.0 {
                                tally.add(slot, at, gain);
                            }
                        }
                    }
                }
            }
            regions.push(self.ranked(tally.end_region()));
        }
        Ok(regions)
    }

    fn ranked(&self, mut peaks: Vec<(Slot, Running)>) -> Vec<Candidate> {
        if peaks.len() > LISTED_A_REGION {
            peaks.select_nth_unstable_by(LISTED_A_REGION, |a, b| b.1.score.total_cmp(&a.1.score));
            peaks.truncate(LISTED_A_REGION);
        }
        let candidate = |(slot, peak): (Slot, Running)| {
            Some(Candidate {
                text: self.text_at(slot)?,
                words: peak.first as usize..peak.last as usize + 1,
                score: peak.score,
            })
        };
        let mut ranked: Vec<Candidate> = peaks.into_iter().filter_map(candidate).collect();
        ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.text.cmp(&b.text)));
        ranked
    }
}
