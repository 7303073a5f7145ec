//! Adds up the evidence for a passage, as far as the two texts alone give it.

use std::ops::Range;

use foldhash::HashSet;

use super::pairs::common_words;
use super::shared::Shared;
use super::tuning::*;
use super::{Match, Submission, translations};
use crate::matching::text::{Analysed, Language, same_words};

pub fn weigh(shared: &Shared, found: &mut Match) {
    if found.enough || !is_long_enough(shared.submission, found) {
        return;
    }
    if found.score + SAME_SENTENCE_GAIN >= COUNTING_SCORE {
        found.score += SAME_SENTENCE_GAIN * f32::from(is_same_sentence(shared, found));
        found.score += PARALLEL_GAIN * parallel_steps(shared, found) as f32;
    }
    found.score = found.score.max(short_run_score(shared, found));
    if found.score < BROKEN_RUN_SCORE && is_broken_run(shared, found) {
        found.score = BROKEN_RUN_SCORE;
    }
    found.score = found.score.min(translations::most_score(shared, found));
    if is_loose_without_table(shared, found) {
        found.score = 0.0;
    }
    found.enough = found.score >= COUNTING_SCORE;
}

/// Nothing says which words of such a language are common, so only a close edit is evidence.
fn is_loose_without_table(shared: &Shared, found: &Match) -> bool {
    let terms = &shared.submission.text.terms()[found.here.clone()];
    terms.get(terms.len() / 2).is_some_and(|term| term.language == Language::OTHER)
        && (found.all_links().count() as f32) < EDITED_SHARE * terms.len() as f32
}

/// Whether the match, with the equal words beside it, is more than a run too short to count.
pub fn is_long_enough(submission: &Submission, found: &Match) -> bool {
    submission.length_as_run(found.here.clone()) >= submission.settings.shortest_run as usize
}

/// Whether the sentences on both sides have nearly all of their content words in common, in any order.
/// Writing on one subject shares its key words; it seldom shares every word.
fn is_same_sentence(shared: &Shared, found: &Match) -> bool {
    let roots = |text: &Analysed, words: &Range<usize>| {
        let whole = text.sentence_at(words.start).start..text.sentence_at(words.end - 1).end;
        let content = text.terms()[whole].iter().take(LONGEST_SENTENCE).filter(|term| term.content);
        content.map(|term| term.root).collect::<HashSet<u32>>()
    };
    let (here, there) = (roots(&shared.submission.text, &found.here), roots(shared.source, &found.there));
    let common = here.intersection(&there).count();
    let roots = found.links.iter().map(|link| shared.submission.text.terms()[link.here].root);
    let synonyms = roots.filter(|root| here.contains(root) && !there.contains(root));
    let alike = common + synonyms.count();
    2 * common >= SAME_SENTENCE_WORDS
        && alike >= SAME_SENTENCE_WORDS
        && 2.0 * alike as f32 >= SAME_SENTENCE_SHARE * (here.len() + there.len()) as f32
}

/// Whether the match is a guaranteed run but for a changed word or two, however common its words are.
fn is_broken_run(shared: &Shared, found: &Match) -> bool {
    let fewest = shared.submission.settings.guaranteed_run as usize + BROKEN_RUN_WORDS;
    let longer = found.here.len().max(found.there.len());
    (fewest..LONGEST_SENTENCE).contains(&longer) && {
        let here = &shared.submission.text.terms()[found.here.clone()];
        let kept = common_words(here, &shared.source.terms()[found.there.clone()]).len();
        shared.submission.length_as_run(found.here.clone()) >= fewest
            && kept >= fewest
            && kept as f32 >= MOSTLY_EXACT * longer as f32
    }
}

/// How often both texts go on to their next sentence at the same point. A rewrite follows its source
/// sentence by sentence; chance words and a shared subject do not.
fn parallel_steps(shared: &Shared, found: &Match) -> usize {
    let is_next = |text: &Analysed, from: usize, to: usize| text.sentence_at(from).end == text.sentence_at(to).start;
    let steps = found.links.windows(2).filter(|step| {
        is_next(&shared.submission.text, step[0].here, step[1].here)
            && is_next(shared.source, step[0].there, step[1].there)
    });
    steps.count()
}

/// The score of a match that is one exact run, short of the guaranteed length: it counts if its words are rare.
fn short_run_score(shared: &Shared, found: &Match) -> f32 {
    let (here, there) =
        (&shared.submission.text.terms()[found.here.clone()], &shared.source.terms()[found.there.clone()]);
    let rarities_known = here.iter().all(|term| term.language != Language::OTHER);
    if same_words(here, there) && rarities_known { shared.submission.score_of_copy(found.here.clone()) } else { 0.0 }
}
