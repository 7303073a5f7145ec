//! Finds the texts that are worth aligning with a submission.

use std::ops::Range;

use foldhash::HashMap;

use super::keys::Key;
use super::snapshot::{KeyField, Slot, Snapshot};
use crate::error::Result;
use crate::matching::text::Term;
use crate::model::{Task, TextId};

/// Candidates are ranked for each stretch of this many words, so that one source cannot crowd out another.
const REGION_WORDS: usize = 500;
/// A region lists at most this many texts.
const LISTED_A_REGION: usize = 1_000;
/// What a text's running score loses for each word without a hit, so that evidence must lie close together.
const LEAK: f32 = 0.035;
/// The index holds neighbours. A rewrite adds words, so the submission's words also pair up this far apart.
const WIDEST_PAIR: usize = 2;
/// What a hit costs, for the many chances that a text has to hold some pair nearby.
const HIT_COST: f32 = 4.0;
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
            // One range for all repeats keeps a submission of one repeated sentence cheap.
            let words = same[0].0..same[same.len() - 1].0 + length;
            for &slot in slots {
                places.entry(slot).or_default().push(words.clone());
            }
        }
        let mut found: Vec<_> = places.into_iter().filter_map(|(slot, at)| Some((self.text_at(slot)?, at))).collect();
        found.sort_unstable_by_key(|(text, _)| *text);
        Ok(found)
    }

    /// For each region of `terms`, the texts that share word pairs close together there, best first.
    pub fn rewrite_candidates(&self, terms: &[Term], task: &Task) -> Result<Vec<Vec<Candidate>>> {
        let texts = self.texts() + IMAGINED_TEXTS;
        let commonest = (texts / COMMONEST_SHARE).max(IMAGINED_TEXTS);
        let mut keys: Vec<(usize, Key)> =
            (1..=WIDEST_PAIR).flat_map(|apart| self.layout.pair_keys(terms, apart)).collect();
        keys.sort_by_key(|&(at, _)| at);
        let mut running = vec![Running::default(); self.slots()];
        let (mut last_seen, mut finder) = (HashMap::<Key, usize>::default(), self.finder(KeyField::Pairs));
        let mut regions = Vec::new();
        for region in keys.chunk_by(|a, b| a.0 / REGION_WORDS == b.0 / REGION_WORDS) {
            task.proceed()?;
            let mut peaks: Vec<(Slot, Running)> = Vec::new();
            for &(at, key) in region {
                if last_seen.insert(key, at).is_some_and(|before| at - before < REPEAT_WORDS) {
                    continue;
                }
                let slots = finder.holders(key, commonest, |check| check == key.check)?;
                let rarity = (texts as f32 / slots.len() as f32).ln();
                let gain = (rarity - HIT_COST).max(LEAST_SHARE * rarity);
                for &slot in slots {
                    let text = &mut running[slot as usize];
                    let carried = (text.score - LEAK * (at as u32 - text.last) as f32).max(0.0);
                    let first = if carried > 0.0 { text.first } else { at as u32 };
                    *text = Running { score: carried + gain, last: at as u32, first, listed: text.listed };
                    if text.listed > 0 {
                        let peak = &mut peaks[text.listed as usize - 1].1;
                        if text.score > peak.score {
                            *peak = *text;
                        }
                    } else if carried > 0.0 || texts < 2 * IMAGINED_TEXTS {
                        peaks.push((slot, *text));
                        text.listed = peaks.len() as u32;
                    }
                }
            }
            for (slot, _) in &peaks {
                running[*slot as usize].listed = 0;
            }
            regions.push(self.ranked(peaks));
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
