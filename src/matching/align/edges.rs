//! Settles where passages begin and end, by what their neighbouring sentences share in any order.

use std::ops::Range;

use super::Match;
use super::join::can_join;
use super::ranges::{extent, within};
use super::shared::{Shared, Side};
use super::translations::finish_sentences;
use super::tuning::*;
use crate::text::same_words;

pub fn settle(shared: &Shared, matches: &mut Vec<Match>) {
    grow_each(shared, matches, |found| found.enough, |_| true);
    let (strong, mut weak): (Vec<Match>, Vec<Match>) = matches.drain(..).partition(|found| found.enough);
    for next in strong {
        match matches.last_mut() {
            Some(last) if can_join(shared, last, &next, MERGE_GAP_HERE, MERGE_GAP_THERE) => last.absorb(next),
            _ => matches.push(next),
        }
    }
    weak.retain(|found| {
        let next = matches.partition_point(|other| other.here.end <= found.here.start);
        matches.get(next).is_none_or(|other| other.here.start >= found.here.end)
    });
    matches.extend(weak);
    matches.sort_by_key(|found| found.here.start);
    // A weak match may yet count, once its rivals have been heard.
    grow_each(shared, matches, |_| true, |found| !found.enough);
}

/// Grows the `chosen` matches, each as far as the nearest of those that are `firm`.
fn grow_each(shared: &Shared, matches: &mut [Match], firm: fn(&Match) -> bool, chosen: fn(&Match) -> bool) {
    let firm: Vec<usize> = (0..matches.len()).filter(|&at| firm(&matches[at])).collect();
    for (number, &at) in firm.iter().enumerate() {
        let room = shared.submission.room_at(matches[at].here.start);
        let start = number.checked_sub(1).map_or(0, |before| matches[firm[before]].here.end);
        let end = firm.get(number + 1).map_or(room.end, |&next| matches[next].here.start);
        if chosen(&matches[at]) {
            grow(shared, &mut matches[at], start.max(room.start)..end.min(room.end));
        }
    }
}

/// Drops the sentences at either end that are aligned far more thinly than the rest, as chance would align them.
pub fn trim(shared: &Shared, found: &mut Match) {
    let text = &shared.submission.text;
    let content = |words: Range<usize>| text.terms()[words].iter().filter(|term| term.content).count() as f32;
    let (mut links, mut runs) = (found.links.iter().peekable(), found.runs.iter().map(|(run, _)| run).peekable());
    let pieces = text.by_sentence(found.here.clone()).map(|words| {
        let linked = std::iter::from_fn(|| links.next_if(|link| link.here < words.end))
            .map(|link| content(link.here..link.here + 1))
            .sum();
        let mut piece = Piece { linked, exact: 0, content: content(words.clone()), words: words.clone() };
        while let Some(run) = runs.peek().filter(|run| run.start < words.end) {
            let part = run.start.max(words.start)..run.end.min(words.end);
            (piece.exact, piece.linked) = (piece.exact + part.len(), piece.linked + content(part));
            if runs.next_if(|run| run.end <= words.end).is_none() {
                break;
            }
        }
        piece
    });
    let pieces: Vec<Piece> = pieces.collect();
    let share = pieces.iter().map(|piece| piece.linked).sum::<f32>()
        / pieces.iter().map(|piece| piece.content).sum::<f32>().max(1.0);
    let least = EDGE_SHARE.max(EDGE_RELATIVE_SHARE * share * share);
    let paragraph_cost = |piece: &Piece, next: Option<&(&Piece, usize)>| {
        let apart = next.is_some_and(|(next, _)| !text.paragraph_at(piece.words.start).contains(&next.words.start));
        if apart { PARAGRAPH_COST } else { 0.0 }
    };
    // How many pieces to drop: as many as fall shortest of the least share together.
    let strays = |from_edge: &mut dyn Iterator<Item = &Piece>| {
        let (mut total, mut lowest, mut count) = (0.0, 0.0, 0);
        let mut rest = from_edge.zip(1..).peekable();
        while let Some((piece, number)) = rest.next().filter(|_| rest.peek().is_some()) {
            let sentence = text.sentence_at(piece.words.start);
            if piece.exact > STRAY_WORDS || piece.exact == sentence.len() {
                break;
            }
            total += if piece.exact > 0 {
                -1.0
            } else {
                let expected = least * content(sentence).min(piece.content + LONGEST_SENTENCE as f32 / 4.0);
                piece.linked - if found.runs.is_empty() { expected } else { expected.max(CHANCE_LINKS) }
            };
            let at_cut = total - paragraph_cost(piece, rest.peek());
            if at_cut <= lowest {
                (lowest, count) = (at_cut, number);
            }
        }
        count
    };
    // The best aligned piece always stays.
    let Some(core) = (0..pieces.len()).max_by(|&a, &b| pieces[a].linked.total_cmp(&pieces[b].linked)) else { return };
    let (first, last) =
        (strays(&mut pieces[..=core].iter()), pieces.len() - 1 - strays(&mut pieces[core..].iter().rev()));
    let kept = pieces[first].words.start..pieces[last].words.end;
    // Where a run has no word to spare, a line break must not make one of them a stray.
    if found.exact_words() == 0 || kept.len() >= shared.submission.settings.guaranteed_run as usize {
        found.keep(kept);
    }
}

/// The part of a sentence that lies in a match.
struct Piece {
    words: Range<usize>,
    /// How many of its words are in exact runs.
    exact: usize,
    /// How many are content words, and how many of those are aligned.
    content: f32,
    linked: f32,
}

impl Match {
    /// Narrows the match to what is aligned among these words of the submission.
    pub(super) fn keep(&mut self, words: Range<usize>) {
        self.links.retain(|link| words.contains(&link.here));
        self.runs.retain_mut(|(run, there)| {
            *there += words.start.saturating_sub(run.start);
            *run = run.start.max(words.start)..run.end.min(words.end);
            run.start < run.end
        });
        if words != self.here && self.all_links().next().is_some() {
            self.there = extent(self.all_links().map(|link| link.there));
            self.here = words;
        }
    }
}

fn grow(shared: &Shared, found: &mut Match, room: Range<usize>) {
    if shared.is_translation(found) {
        return finish_sentences(shared, found, room);
    }
    let (mut used_here, mut used_there): (Vec<usize>, Vec<usize>) =
        found.all_links().map(|link| (link.here, link.there)).unzip();
    used_here.sort_unstable();
    used_there.sort_unstable();
    let source = 0..shared.source.words.len();
    // A copy ends where its run does, unless the text beyond has evidence of its own.
    let terms = |side, words: &Range<usize>| &shared.text(side).terms()[words.clone()];
    let exact = found.is_mostly_exact() || same_words(terms(Side::Here, &found.here), terms(Side::There, &found.there));
    for _ in 0..2 {
        let reach = found.there.start.saturating_sub(EDGE_REACH)..(found.there.end + EDGE_REACH).min(source.end);
        let here = Growth { shared, side: Side::Here, other: reach, used: &used_there, exact }.of(&found.here, &room);
        let there = Growth { shared, side: Side::There, other: here.clone(), used: &used_here, exact }
            .of(&found.there, &source);
        if (&here, &there) == (&found.here, &found.there) {
            break;
        }
        (found.here, found.there) = (here, there);
    }
}

/// Widens one side of a passage over the sentences whose words the other side holds.
struct Growth<'a> {
    shared: &'a Shared<'a>,
    side: Side,
    other: Range<usize>,
    /// The other side's words that are aligned already, in order.
    used: &'a [usize],
    exact: bool,
}

impl Growth<'_> {
    fn of(&self, words: &Range<usize>, room: &Range<usize>) -> Range<usize> {
        let text = self.shared.text(self.side);
        let before = |end: usize| (end > room.start).then(|| text.sentence_at(end - 1).start.max(room.start)..end);
        let earlier = std::iter::successors(before(words.start), |piece| before(piece.start));
        let start = self.farthest(earlier, words.start).map_or(words.start, |piece| piece.start);
        start..self.farthest(text.by_sentence(words.end..room.end), words.end - 1).map_or(words.end, |piece| piece.end)
    }

    /// The piece up to which the evidence is greatest. `edge` is the passage's word next to the first piece.
    fn farthest(&self, pieces: impl Iterator<Item = Range<usize>>, edge: usize) -> Option<Range<usize>> {
        let text = self.shared.text(self.side);
        let (begun, paragraph) = (text.sentence_at(edge), text.paragraph_at(edge));
        let (mut total, mut best, mut farthest) = (0.0, 0.0, None);
        for piece in pieces.take(MOST_SENTENCES).take_while(|piece| piece.len() <= LONGEST_SENTENCE) {
            total += self.evidence(piece.clone());
            total += match (begun.contains(&piece.start), self.exact) {
                (true, false) => FINISH_GAIN,
                (true, true) => -SENTENCE_COST,
                (false, false) if paragraph.contains(&piece.start) => -SENTENCE_COST,
                (false, _) => -4.0 * SENTENCE_COST,
            };
            if total > best {
                (best, farthest) = (total, Some(piece));
            } else if total < best - LONGEST_FALL {
                break;
            }
        }
        farthest
    }

    fn evidence(&self, words: Range<usize>) -> f32 {
        let miss = if self.side == Side::Here { MISS_COST_HERE } else { MISS_COST_THERE };
        let places = (self.other.len().saturating_sub(self.used.len()).max(10) as f32).ln();
        let content = self.shared.text(self.side).terms()[words].iter().filter(|term| term.content);
        let of_word = content.map(|term| {
            let counterparts = within(self.shared.counterparts(self.side, term), &self.other);
            let free = counterparts.iter().take(8).any(|&place| self.used.binary_search(&(place as usize)).is_err());
            match (free, counterparts.is_empty()) {
                (true, _) => (self.shared.surprise_of(term) - places).max(LEAST_GAIN),
                (false, false) => 0.0,
                (false, true) => -miss,
            }
        });
        of_word.sum()
    }
}
