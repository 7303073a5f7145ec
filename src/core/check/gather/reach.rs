//! Reads a candidate, and aligns it, only as far as the index's evidence reaches.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::holdings::{Fetched, Holdings};
use crate::api;
use crate::archive::index::Snapshot;
use crate::archive::store::LONG_WORDS;
use crate::check::zones::merged;
use crate::error::Result;
use crate::matching::align::{Alignment, Match, SECOND_LOOK_SCORE, Submission};
use crate::matching::text::Analysed;
use crate::model::{Task, TextId, parallel};

/// A text is first aligned only this far on each side of the index's evidence. Most go no further.
const NEAR_WORDS: usize = 100;
/// The same beside a run that many texts share.
const BESIDE_WORDS: usize = 30;
/// A text that matches there is aligned again, with the whole of a submission up to this long.
const WHOLE_WORDS: usize = 4_000;
/// In a longer one, the second look goes this far on each side of what matched.
const FAR_WORDS: usize = 700;
/// Texts are read at one time until they have this many words.
const WORDS_AT_ONCE: usize = 1_000_000;
/// A text over this many times as long as the submission is read only around the places of the evidence.
const LONGER: usize = 3;
/// First this many words on each side, and this many times as far whenever a match comes near to where reading stopped.
const MARGIN_WORDS: usize = 200;
const WIDENING: usize = 4;
/// How near. A report shows 50 words around a passage.
const EDGE_WORDS: usize = 60;

/// A text to align: the documents that hold it, and the submission's words that led to it.
pub struct Lead {
    pub text: TextId,
    pub holders: Vec<api::Document>,
    pub evidence: Vec<Range<usize>>,
    /// The evidence is a shared run.
    pub sure: bool,
    /// Many texts share those runs, as when all quote one reading. That is no reason to look for more in this one.
    pub crowded: bool,
}

pub struct Reach<'a, S> {
    index: &'a Snapshot,
    store: &'a S,
    /// The submission's words that each text may have reworded, over all regions.
    reworded: HashMap<TextId, Vec<Range<usize>>>,
    stems: OnceLock<Vec<u32>>,
}

impl<'a, S: Holdings> Reach<'a, S> {
    pub fn new(index: &'a Snapshot, store: &'a S) -> Self {
        Self { index, store, reworded: HashMap::default(), stems: OnceLock::new() }
    }

    pub fn add(&mut self, text: TextId, words: Range<usize>) {
        self.reworded.entry(text).or_default().push(words);
    }

    /// The first text, and as many more as `WORDS_AT_ONCE` allows. One may have been deleted since the snapshot was taken.
    pub fn aligned<'l>(
        &self,
        submission: &Submission,
        leads: impl Iterator<Item = &'l Lead>,
        task: &Task,
    ) -> Result<HashMap<TextId, (Analysed, Alignment)>> {
        let (mut aligned, mut leads, mut margin) = (HashMap::default(), Vec::from_iter(leads), MARGIN_WORDS);
        while !leads.is_empty() {
            let (reworded, mut words) = (&self.reworded, 0);
            let texts = leads.into_iter().map_while(|lead| {
                let text = (words < WORDS_AT_ONCE).then(|| self.read(submission, lead, margin))?;
                words += text.iter().flatten().map(|text| text.words).sum::<usize>();
                Some((lead, text))
            });
            let texts = texts.filter_map(|(lead, text)| Some((lead, text.transpose()?)));
            let round = parallel::map(texts, |(lead, text)| {
                task.proceed()?;
                let source = text?.analyse()?;
                let alignment = align(submission, lead, reworded.get(&lead.text).map_or(&[], |own| own), &source);
                Result::Ok((lead, source, alignment))
            });
            (leads, margin) = (Vec::new(), margin * WIDENING);
            for (lead, source, alignment) in round.into_iter().collect::<Result<Vec<_>>>()? {
                match alignment {
                    Some(alignment) => _ = aligned.insert(lead.text, (source, alignment)),
                    None => leads.push(lead),
                }
            }
        }
        Ok(aligned)
    }

    fn read(&self, submission: &Submission, lead: &Lead, margin: usize) -> Result<Option<Fetched>> {
        match self.places(&submission.text, lead)? {
            Some(places) => self.store.text_around(lead.text, &places, margin),
            None => self.store.stored_text(lead.text),
        }
    }

    /// Where a long text has the evidence, in order. Nothing if the whole of it is to be read.
    fn places(&self, submission: &Analysed, lead: &Lead) -> Result<Option<Vec<usize>>> {
        let longest = LONG_WORDS.max(LONGER * submission.words.len());
        let Some(mut text) = self.index.places_in(lead.text)?.filter(|text| text.length() > longest) else {
            return Ok(None);
        };
        let (terms, stems) = (submission.terms(), self.stems.get_or_init(|| self.index.stems(&submission.words)));
        let (runs, guessed) = lead.evidence.split_at(if lead.sure { lead.evidence.len() } else { 0 });
        let mut places = Vec::new();
        for run in runs {
            // A shared table or reference list comes with no place.
            if run.len() > self.index.recipe().guaranteed_run as usize {
                return Ok(None);
            }
            places.extend(text.of_run(terms, stems, run.clone())?);
        }
        let reworded = merged(guessed.iter().chain(self.reworded.get(&lead.text).into_iter().flatten()).cloned());
        // Each stretch may come from a place of its own.
        for start in reworded.into_iter().flat_map(|words| words.step_by(NEAR_WORDS)) {
            let words = start..terms.len().min(start + NEAR_WORDS + NEAR_WORDS / 2);
            let Some(found) = text.of_rewrite(&terms[words.clone()], &stems[words])? else { return Ok(None) };
            places.extend(found);
        }
        places.sort_unstable();
        Ok(Some(places))
    }
}

/// Nothing if more of the source must be read.
fn align(submission: &Submission, lead: &Lead, reworded: &[Range<usize>], source: &Analysed) -> Option<Alignment> {
    let words = submission.text.words.len();
    let around = |place: &Range<usize>, margin| place.start.saturating_sub(margin)..words.min(place.end + margin);
    let own = lead.evidence.iter().map(|place| around(place, if lead.crowded { BESIDE_WORDS } else { NEAR_WORDS }));
    let near = merged(own.chain(reworded.iter().map(|place| around(place, NEAR_WORDS))));
    let is_promising = |found: &&Match| found.enough || found.score >= SECOND_LOOK_SCORE;
    // A shared run makes a match certain.
    let is_certain = lead.sure && !lead.crowded;
    let first = (!is_certain).then(|| submission.align(source, &near));
    let is_more = |found: &&Match| !lead.crowded || found.here.len() > found.exact_words() + BESIDE_WORDS;
    let matched = first.iter().flat_map(|first| &first.matches).filter(is_promising).filter(is_more);
    let matched = matched.map(|found| &found.here).chain(lead.evidence.iter().filter(|_| is_certain));
    let margin = if words <= WHOLE_WORDS { WHOLE_WORDS } else { FAR_WORDS };
    let far = merged(matched.map(|place| around(place, margin)).chain(near.iter().cloned()));
    let mut alignment = first.filter(|_| near == far).unwrap_or_else(|| submission.align(source, &far));
    let cut_off =
        Vec::from_iter(alignment.matches.extract_if(.., |found| source.is_cut_near(&found.there, EDGE_WORDS)));
    (!cut_off.iter().any(|found| is_promising(&found))).then(|| submission.describe(source, alignment))
}
