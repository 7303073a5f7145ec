//! Finds the exact runs that are long enough to count by themselves.

use std::ops::Range;

use foldhash::HashMap;

use super::tuning::*;
use super::{Match, Submission};
use crate::model::ByteSpan;
use crate::text::{Analysed, run_hashes};

/// Where the source has a run more than once, the longest match of this many places is taken.
const MOST_PLACES: usize = 4;

/// Covers every guaranteed run of the submission that the source holds, in time linear in the two texts.
pub fn find(submission: &Submission, source: &Analysed) -> Vec<Match> {
    let length = submission.settings.guaranteed_run as usize;
    let (a, b) = (submission.text.terms(), source.terms());
    // For the first place of a run here, its places there.
    let mut places: HashMap<usize, Vec<usize>> = HashMap::default();
    let mut hashes = Vec::with_capacity(b.len());
    hashes.extend(run_hashes(b, length));
    for (there, first) in submission.runs.first_places(&hashes) {
        let theres = places.entry(first).or_default();
        theres.extend((theres.len() < MOST_PLACES).then_some(there));
    }
    let seeds =
        places.iter().flat_map(|(&first, theres)| submission.runs.repeats(first).map(move |here| (here, theres)));
    let mut seeds: Vec<(usize, &Vec<usize>)> = seeds.collect();
    seeds.sort_unstable_by_key(|&(here, _)| here);

    let (mut found, mut reached) = (Vec::new(), 0);
    for (here, theres) in seeds {
        if here + length <= reached {
            continue;
        }
        let same = |there: usize| a[here..].iter().zip(&b[there..]).take_while(|(x, y)| x.word == y.word).count();
        let Some((same, there)) = theres.iter().rev().map(|&there| (same(there), there)).max_by_key(|&(same, _)| same)
        else {
            continue;
        };
        let mut start = here.max(reached);
        let guaranteed = submission.length_as_run(here..here + same) >= length
            || submission.text.as_written(here..here + same) >= length && is_running_text(source, there..there + same);
        let uncovered = here + same - start.min(here + same);
        while same >= length && start < here + same {
            let piece = start..submission.room_at(start).end.min(here + same);
            let there = there + (start - here);
            found.push(Match {
                there: there..there + piece.len(),
                score: submission.score_of_copy(piece.clone()),
                // What a wall leaves of a run must stand on its own evidence.
                enough: guaranteed && piece.len() >= length.min(uncovered),
                runs: vec![(piece.clone(), there)],
                links: Vec::new(),
                here: piece.clone(),
                earned: piece.clone(),
                is_table: false,
            });
            (start, reached) = (piece.end, piece.end);
        }
    }
    found
}

/// Whether the source has these words as prose, whatever list the submission has made of them.
fn is_running_text(source: &Analysed, words: Range<usize>) -> bool {
    let (text, spans) = (source.text(), &source.words.spans()[words]);
    let goes_on = |[word, next]: &&[ByteSpan; 2]| {
        ByteSpan { start: word.end, end: next.start }.of(text) == " " && next.of(text).starts_with(char::is_lowercase)
    };
    3 * spans.array_windows().filter(goes_on).count() >= 2 * spans.len()
}

impl Submission {
    /// The score that these words would have as an exact run.
    pub fn score_of_copy(&self, words: Range<usize>) -> f32 {
        words.map(|word| self.gain_in_run(word)).sum()
    }

    pub(super) fn gain_in_run(&self, word: usize) -> f32 {
        match &self.text.terms()[word] {
            _ if self.formulaic[word] => 0.0,
            term if term.content => term.rarity().min(RAREST) - PLACE_COST,
            _ => BESIDE_GAIN,
        }
    }

    /// How long these words are as a run: as a reader would count them, and with little for those of a formula.
    pub fn length_as_run(&self, words: Range<usize>) -> usize {
        let formulaic = self.formulaic[words.clone()].iter().filter(|&&marked| marked).count();
        self.text.as_written(words).saturating_sub(formulaic) + formulaic / FORMULAIC_WORDS_A_WORD
    }
}
