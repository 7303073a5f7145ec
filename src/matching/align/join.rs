//! Gathers fragments that lie near each other in both texts into passages.

use std::ops::Range;

use super::Match;
use super::ranges::distance;
use super::shared::Shared;
use super::tuning::*;

/// `fragments` are in the submission's order.
pub fn gather(shared: &Shared, fragments: Vec<Match>) -> Vec<Match> {
    let mut passages: Vec<Match> = Vec::new();
    for fragment in fragments {
        passages.push(fragment);
        // A passage that has grown may now reach an earlier one.
        while let Some(at) = partner(shared, &passages) {
            let last = passages.pop();
            passages.truncate(at + 1);
            last.into_iter().for_each(|last| passages[at].absorb(last));
        }
    }
    passages
}

/// The earlier passage that the last one continues.
fn partner(shared: &Shared, passages: &[Match]) -> Option<usize> {
    let (last, earlier) = passages.split_last()?;
    for (at, passage) in earlier.iter().enumerate().rev().take(MOST_STRAYS + 1) {
        if can_join(shared, passage, last, JOIN_GAP_HERE, JOIN_GAP_THERE) {
            return Some(at);
        }
        if passage.enough || passage.score >= FIRM_SCORE {
            break;
        }
    }
    None
}

pub fn can_join(shared: &Shared, first: &Match, next: &Match, gap_here: usize, gap_there: usize) -> bool {
    let text = &shared.submission.text;
    let gap = first.here.end..next.here.start;
    if gap.len() > gap_here
        || distance(&first.there, &next.there) > gap_there
        || !shared.submission.room_at(first.here.start).contains(&next.here.start)
    {
        return false;
    }
    // The English around a copied foreign quotation is not part of that copy.
    if [(first, next), (next, first)].iter().any(|(copy, other)| copy.is_mostly_exact() && shared.is_translation(other))
    {
        return false;
    }
    let ends_exactly = first.runs.last().is_some_and(|(run, _)| run.end == first.here.end);
    let starts_exactly = next.runs.first().is_some_and(|(run, _)| run.start == next.here.start);
    let own = |piece: Range<usize>| {
        piece.len() >= OWN_SENTENCE
            && piece.len() + 2 >= text.sentence_at(piece.start).len()
            && !is_supported(shared, piece, first, next)
    };
    if ends_exactly && starts_exactly && text.by_sentence(gap).any(own) {
        return false;
    }
    // Each of two short copies may be a stock phrase, unless the source has them together too.
    let is_phrase = |found: &Match| found.is_mostly_exact() && found.here.len() < CERTAIN_RUN;
    let apart = distance(&first.there, &next.there) > OWN_SENTENCE + next.here.start.saturating_sub(first.here.end);
    let middle = |found: &Match| found.here.start.midpoint(found.here.end);
    let two_phrases = is_phrase(first) && is_phrase(next) && !text.sentence_at(middle(first)).contains(&middle(next));
    !(apart && two_phrases || repeats(first, next))
}

/// Whether the source has most of a sentence's content words in or between two matches.
fn is_supported(shared: &Shared, sentence: Range<usize>, first: &Match, next: &Match) -> bool {
    let between = first.there.end.min(next.there.end)..first.there.start.max(next.there.start);
    shared.share_held(sentence, &between) >= 0.5
}

/// Whether `next` uses the same words of the source again, which makes it a second use of them.
fn repeats(first: &Match, next: &Match) -> bool {
    const RECENT: usize = 200;
    if first.there.start.max(next.there.start) >= first.there.end.min(next.there.end) {
        return false;
    }
    let mut used: Vec<usize> = first.links.iter().rev().take(RECENT).map(|link| link.there).collect();
    used.sort_unstable();
    let is_used = |there: usize| {
        used.binary_search(&there).is_ok()
            || first
                .runs
                .iter()
                .rev()
                .take(RECENT / 10)
                .any(|(run, start)| (*start..start + run.len()).contains(&there))
    };
    let (again, all) = next
        .all_links()
        .take(RECENT)
        .fold((0, 0), |(again, all), link| (again + usize::from(is_used(link.there)), all + 1));
    3 * again > 2 * all
}
