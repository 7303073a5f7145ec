//! Finds summaries: paragraphs that draw their wording from places far apart in one source.

use std::ops::Range;

use foldhash::HashSet;

use super::Match;
use super::ranges::within;
use super::shared::{Shared, Side};
use super::tuning::*;

/// Replaces the matches within each paragraph that is a summary by one match.
pub fn gather(shared: &Shared, matches: &mut Vec<Match>) {
    let text = &shared.submission.text;
    let mut rest = std::mem::take(matches).into_iter().peekable();
    while let Some(first) = rest.next() {
        let paragraph = text.paragraph_at(first.here.start);
        let mut group = vec![first];
        group.extend(std::iter::from_fn(|| rest.next_if(|next| next.here.start < paragraph.end)));
        // An earlier match may have run on into this paragraph.
        let free = paragraph.start.max(matches.last().map_or(0, |last| last.here.end))..paragraph.end;
        match summary(shared, free, &group) {
            Some(found) => matches.push(found),
            None => matches.extend(group),
        }
    }
}

fn summary(shared: &Shared, paragraph: Range<usize>, group: &[Match]) -> Option<Match> {
    let room = shared.submission.room_at(paragraph.start);
    let score = group.iter().map(|found| found.score - SUMMARY_JOIN_COST).sum::<f32>() + SUMMARY_JOIN_COST;
    let exact: usize = group.iter().map(Match::exact_words).sum();
    let aligned: usize = group.iter().map(|found| found.here.len()).sum();
    if !SUMMARY_WORDS.contains(&paragraph.len())
        || score < SUMMARY_SCORE
        || room.end < paragraph.end
        || group.last()?.here.end > paragraph.end
        || exact as f32 >= MOSTLY_EXACT * aligned as f32
    {
        return None;
    }
    let mut whole = group.iter().cloned().reduce(|mut all, next| {
        all.absorb(next);
        all
    })?;
    let longest = MOST_SHRUNK * paragraph.len();
    let slack = longest.checked_sub(whole.there.len())? / 2;
    let around = whole.there.start.saturating_sub(slack)..(whole.there.end + slack).min(shared.source.words.len());
    if shared.share_held(paragraph.clone(), &around) < SUMMARY_SHARE {
        return None;
    }
    for sentence in shared.source.by_sentence(around) {
        if evidence(shared, sentence.clone(), &paragraph) >= SUMMARY_SENTENCE_SCORE {
            whole.there = whole.there.start.min(sentence.start)..whole.there.end.max(sentence.end);
        }
    }
    // The writer's own sentences at either end of the paragraph stay out.
    let drawn = |sentence: &Range<usize>| shared.share_held(sentence.clone(), &whole.there) >= SUMMARY_EDGE_SHARE;
    for sentence in shared.submission.text.by_sentence(paragraph).filter(drawn).collect::<Vec<_>>() {
        whole.here = whole.here.start.min(sentence.start)..whole.here.end.max(sentence.end);
    }
    (whole.here.len() as f32 <= SUMMARY_LENGTH * whole.there.len() as f32).then_some(Match {
        score,
        enough: true,
        ..whole
    })
}

/// How surprising it is that a sentence of the source has these words in common with the paragraph.
fn evidence(shared: &Shared, sentence: Range<usize>, paragraph: &Range<usize>) -> f32 {
    let mut seen = HashSet::default();
    let held = shared.source.terms()[sentence].iter().filter(|term| {
        term.content && !within(shared.counterparts(Side::There, term), paragraph).is_empty() && seen.insert(term.root)
    });
    held.map(|term| (shared.surprise_of(term) - (paragraph.len() as f32).ln()).max(0.0)).sum()
}
