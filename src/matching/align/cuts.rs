//! Cuts the writer's own additions out of a passage.

use std::cell::LazyCell;
use std::ops::Range;

use super::shared::Shared;
use super::tuning::*;
use super::{Link, Match, Submission};
use crate::text::{Analysed, has_citation};

/// The pieces of a match, without inserted sentences and without the citations that the writer added.
pub fn without_additions(shared: &Shared, found: Match) -> Vec<Match> {
    let (text, links) = (&shared.submission.text, found.sorted_links());
    let source_cites =
        LazyCell::new(|| has_citation(shared.source.span_of(found.there.clone()).of(shared.source.text())));
    let (is_translation, mut own_until) = (shared.is_translation(&found), 0);
    let additions = text.by_sentence(found.here.clone()).filter_map(|sentence| {
        let paragraph = text.paragraph_at(sentence.start);
        if paragraph.start == sentence.start
            && !is_translation
            && paragraph.len() >= OWN_PARAGRAPH_WORDS
            && (found.here.start < paragraph.start && paragraph.end < found.here.end)
            && shared.share_held(paragraph.clone(), &found.there) <= OWN_PARAGRAPH_SHARE
        {
            own_until = paragraph.end;
        }
        if sentence.end <= own_until {
            return Some(sentence);
        }
        let next = links.partition_point(|link| link.here < sentence.start);
        if let (Some(before), Some(after)) = (links[..next].last(), links.get(next))
            && is_inserted(&sentence, before, after)
            && shared.share_held(sentence.clone(), &found.there) <= INSERTED_SHARE
        {
            return Some(sentence);
        }
        text.closing_citation(sentence).filter(|_| !*source_cites)
    });
    let additions: Vec<Range<usize>> = additions.collect();
    if additions.is_empty() { vec![found] } else { found.without(&additions) }
}

/// Whether the source runs straight on where the submission has this sentence.
fn is_inserted(sentence: &Range<usize>, before: &Link, after: &Link) -> bool {
    let skipped_there = after.there.checked_sub(before.there);
    sentence.len() >= INSERTED_WORDS
        && after.here >= sentence.end
        && skipped_there.is_some_and(|there| {
            there + sentence.len() * 2 / 3 <= after.here - before.here && 2 * there <= sentence.len() + 4
        })
}

impl Submission {
    /// A match's part in each of its paragraphs, with the score that it has by itself.
    pub(super) fn by_paragraph(&self, found: &Match) -> Vec<Match> {
        let next =
            |start: usize| (start < found.here.end).then(|| start..self.text.paragraph_at(start).end.max(start + 1));
        let paragraphs = std::iter::successors(next(found.here.start), |last| next(last.end));
        let cuts: Vec<Range<usize>> = paragraphs.skip(1).map(|paragraph| paragraph.start..paragraph.start).collect();
        let alone = |part: Match| {
            let score = self.marks(&part).iter().map(|mark| mark.gain).sum();
            Match { score, earned: part.here.clone(), ..part }
        };
        found.without(&cuts).into_iter().map(alone).collect()
    }

    /// The pieces of a match whose sentences are mostly aligned. Answers between a form's questions are not.
    pub fn close_parts(&self, found: Match) -> Vec<Match> {
        let (links, is_content) = (found.sorted_links(), |word: usize| self.text.terms()[word].content);
        let loose = self.text.by_sentence(found.here.clone()).filter(|sentence| {
            let within = links[links.partition_point(|link| link.here < sentence.start)..].iter();
            let linked = within.take_while(|link| link.here < sentence.end).filter(|link| is_content(link.here));
            2 * linked.count() < sentence.clone().filter(|&word| is_content(word)).count()
        });
        found.without(&loose.collect::<Vec<_>>())
    }
}

impl Match {
    /// A scrap of a copy takes in the equal words around it, so that it can be read and none of its own is lost.
    pub fn widen(&mut self, submission: &Submission, source: &Analysed) {
        let (a, b, room) = (submission.text.terms(), source.terms(), submission.room_at(self.here.start));
        let equal =
            |here: usize, there: usize| room.contains(&here) && b.get(there).is_some_and(|t| t.word == a[here].word);
        while self.here.len() < SHORTEST_PASSAGE {
            if equal(self.here.start.wrapping_sub(1), self.there.start.wrapping_sub(1)) {
                (self.here.start, self.there.start) = (self.here.start - 1, self.there.start - 1);
            } else if equal(self.here.end, self.there.end) {
                (self.here.end, self.there.end) = (self.here.end + 1, self.there.end + 1);
            } else {
                break;
            }
        }
    }

    /// Each of its exact runs, as a match of its own.
    pub fn exact_parts(&self, submission: &Submission) -> impl Iterator<Item = Self> {
        self.runs.iter().map(|(run, there)| Self {
            here: run.clone(),
            earned: run.clone(),
            there: *there..there + run.len(),
            score: submission.score_of_copy(run.clone()),
            runs: vec![(run.clone(), *there)],
            links: Vec::new(),
            ..*self
        })
    }

    /// The pieces between `holes`, which are in order.
    pub fn without(&self, holes: &[Range<usize>]) -> Vec<Self> {
        let starts = std::iter::once(self.here.start).chain(holes.iter().map(|hole| hole.end));
        let pieces = starts.zip(holes.iter().map(|hole| hole.start).chain([self.here.end])).map(|(start, end)| {
            // Only what lies near is copied, so that many holes take linear time.
            let links = &self.links[self.links.partition_point(|link| link.here < start)..];
            let runs = &self.runs[self.runs.partition_point(|(run, _)| run.end <= start)..];
            let mut piece = Self {
                links: links.iter().copied().take_while(|link| link.here < end).collect(),
                runs: runs.iter().take_while(|(run, _)| run.start < end).cloned().collect(),
                here: self.here.clone(),
                there: self.there.clone(),
                earned: self.earned.clone(),
                ..*self
            };
            piece.keep(start..end);
            piece
        });
        pieces.filter(|piece| !piece.runs.is_empty() || piece.links.len() >= FEWEST_LINKS).collect()
    }
}
