//! Finds where a long text has a submission's words, from the positions of its stems, without reading the text.

use std::ops::Range;

use foldhash::HashMap;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, TERMINATED};

use super::candidates::COMMONEST_WORD;
use super::keys::CONCEPTS_A_WORD;
use super::packed;
use super::snapshot::{Lists, Segment, Snapshot, unreadable};
use crate::error::Result;
use crate::matching::align::RAREST;
use crate::matching::text::{Term, Words};
use crate::model::TextId;

/// Where a text repeats a run, this many of its places are read: those at which the run goes on furthest.
const PLACES_A_RUN: usize = 2;
/// The source of a rewrite is looked for within this many words.
const WINDOW_WORDS: u32 = 200;
/// The evidence, in nats, under which no place of a long text is worth reading. A reworded sentence has about this much.
const WORTH_READING: f32 = 12.0;
/// A text is in another language where the index has this many of the words only as translations.
const TRANSLATED_WORDS: usize = 4;

/// One text, and the positions of the stems that have been asked for so far.
pub struct Places<'a> {
    snapshot: &'a Snapshot,
    segment: &'a Segment,
    doc: DocId,
    positions: HashMap<u32, Vec<u32>>,
}

impl Snapshot {
    /// The root under which the index has each of these words.
    pub fn stems(&self, words: &Words) -> Vec<u32> {
        words.bare_roots()
    }

    pub fn places_in(&self, text: TextId) -> Result<Option<Places<'_>>> {
        let id = tantivy::Term::from_field_u64(self.layout.id, text.0);
        for segment in self.segments() {
            let ids = segment.reader.inverted_index(self.layout.id).map_err(unreadable)?;
            let doc = ids.read_postings(&id, IndexRecordOption::Basic).map_err(unreadable)?.map(|docs| docs.doc());
            if let Some(doc) = doc.filter(|&doc| doc != TERMINATED && !segment.reader.is_deleted(doc)) {
                return Ok(Some(Places { snapshot: self, segment, doc, positions: HashMap::default() }));
            }
        }
        Ok(None)
    }
}

impl Places<'_> {
    /// The text's length in words, to within an eighth.
    pub fn length(&self) -> usize {
        self.segment.lengths.fieldnorm(self.doc) as usize
    }

    fn postings(&self, field: &Lists, stem: u32, asked: IndexRecordOption) -> Result<Option<impl Postings + use<>>> {
        let Some(info) = field.inverted.terms().get(packed::stem_term(stem)).map_err(unreadable)? else {
            return Ok(None);
        };
        let mut postings = field.inverted.read_postings_from_terminfo(&info, asked).map_err(unreadable)?;
        Ok((postings.doc() <= self.doc && postings.seek(self.doc) == self.doc).then_some(postings))
    }

    fn of(&mut self, stem: u32) -> Result<&[u32]> {
        if !self.positions.contains_key(&stem) {
            let mut positions = Vec::new();
            let postings = self.postings(&self.segment.roots[0], stem, IndexRecordOption::WithFreqsAndPositions)?;
            postings.into_iter().for_each(|mut postings| postings.positions(&mut positions));
            self.positions.insert(stem, positions);
        }
        Ok(&self.positions[&stem])
    }

    /// Where the text has `run`, a stretch of the submission whose `terms` and `stems` these are.
    pub fn of_run(&mut self, terms: &[Term], stems: &[u32], run: Range<usize>) -> Result<Vec<usize>> {
        let mut rarest = Vec::from_iter(run.clone());
        rarest.sort_by_key(|&word| std::cmp::Reverse(terms[word].tenths()));
        // By how much the text's words are ahead of the submission's.
        let mut shifts =
            Vec::from_iter(self.of(stems[rarest[0]])?.iter().map(|&there| there.wrapping_sub(rarest[0] as u32)));
        let has = |positions: &[u32], word: usize, shift: u32| {
            positions.binary_search(&shift.wrapping_add(word as u32)).is_ok()
        };
        for &word in &rarest[1..] {
            if shifts.len() > 1 {
                let positions = self.of(stems[word])?;
                shifts.retain(|&shift| has(positions, word, shift));
            }
        }
        if shifts.len() > PLACES_A_RUN {
            let spare = (self.snapshot.recipe().guaranteed_run as usize).saturating_sub(run.len());
            let (before, after) =
                (run.start.saturating_sub(spare)..run.start, run.end..stems.len().min(run.end + spare));
            before.clone().chain(after.clone()).try_for_each(|word| self.of(stems[word]).map(drop))?;
            shifts.sort_by_cached_key(|&shift| {
                let goes_on = |word: &usize| has(&self.positions[&stems[*word]], *word, shift);
                std::cmp::Reverse(
                    before.clone().rev().take_while(goes_on).count() + after.clone().take_while(goes_on).count(),
                )
            });
        }
        Ok(shifts.iter().take(PLACES_A_RUN).map(|shift| shift.wrapping_add(rarest[0] as u32) as usize).collect())
    }

    /// The stretch that has most of these words close together, if one has enough. Nothing if the index cannot say:
    /// it has no positions for the English that a foreign text's words stand for.
    pub fn of_rewrite(&mut self, terms: &[Term], stems: &[u32]) -> Result<Option<Vec<usize>>> {
        let mut clues = Vec::new();
        for (term, &stem) in terms.iter().zip(stems).filter(|(term, _)| term.content) {
            clues.extend(term.concepts().take(CONCEPTS_A_WORD).chain([(stem, term.rarity())]));
        }
        clues.retain(|(_, rarity)| *rarity >= COMMONEST_WORD);
        clues.sort_by_key(|(stem, _)| *stem);
        clues.dedup_by_key(|(stem, _)| *stem);
        let (length, mut hits, mut gains, mut translated) = (self.length() as f32, Vec::new(), Vec::new(), 0);
        for (clue, &(stem, rarity)) in clues.iter().enumerate() {
            let positions = self.of(stem)?;
            let gain = rarity.min(RAREST).min((length / positions.len() as f32).ln()) - (WINDOW_WORDS as f32).ln();
            hits.extend(positions.iter().filter(|_| gain > 0.0).map(|&position| (position, clue)));
            gains.push(gain);
            if positions.is_empty()
                && let Some(concepts) = self.segment.roots.get(1)
            {
                translated += usize::from(self.postings(concepts, stem, IndexRecordOption::Basic)?.is_some());
            }
        }
        hits.sort_unstable();
        let (mut counts, mut first, mut score, mut best) =
            (vec![0_u32; clues.len()], 0, 0.0, (WORTH_READING, Vec::new()));
        for &(position, clue) in &hits {
            score += if counts[clue] == 0 { gains[clue] } else { 0.0 };
            counts[clue] += 1;
            while hits[first].0 + WINDOW_WORDS < position {
                let left = hits[first].1;
                counts[left] -= 1;
                score -= if counts[left] == 0 { gains[left] } else { 0.0 };
                first += 1;
            }
            if score > best.0 {
                best = (score, vec![hits[first].0 as usize, position as usize]);
            }
        }
        Ok((translated < TRANSLATED_WORDS).then_some(best.1))
    }
}
