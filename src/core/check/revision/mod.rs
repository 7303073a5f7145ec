//! Compares a report with that of the round before: what became of each passage, what is new, and what stays dismissed.

mod drafts;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use drafts::Drafts;

use super::report::{Findings, carried_dismissals};
use crate::api::{self, FollowUpState};
use crate::matching::text::{Words, cosine};

/// The share of a passage's words that stand in an unchanged one, and that are dismissed in a dismissed one.
const NEARLY_ALL: f32 = 0.9;
/// A passage with this many words that did not count before is new, however long it is.
const NEW_WORDS: usize = 8;

/// The places of the earlier and the later reports that are of one document.
///
/// Members of archives go by their names. Of the rest, a lone document goes with the one that it is most like.
pub fn pairs(then: &[api::Report], now: &[api::Report]) -> Vec<(u32, u32)> {
    fn with_text(reports: &[api::Report]) -> impl Iterator<Item = (u32, &api::Report)> {
        (0..).zip(reports).filter(|(_, report)| !report.text.is_empty())
    }
    let file_name = |report: &api::Report| report.name.rsplit('/').next().unwrap_or_default().to_owned();
    let in_archive = |report: &api::Report| report.name.split_once('/').unwrap_or_default().1.to_owned();
    let (mut old, mut new, mut pairs) = (Vec::from_iter(with_text(then)), Vec::from_iter(with_text(now)), Vec::new());
    for name in [|report: &api::Report| report.name.clone(), in_archive, file_name] {
        let mut named: HashMap<String, u32> = old.iter().rev().map(|(at, report)| (name(report), *at)).collect();
        named.remove("");
        new.retain(|(at, report)| named.remove(&name(report)).map(|earlier| pairs.push((earlier, *at))).is_none());
        let paired: HashSet<u32> = pairs.iter().map(|(earlier, _)| *earlier).collect();
        old.retain(|(at, _)| !paired.contains(at));
    }
    if old.len().min(new.len()) == 1 {
        let read = |(at, report): (u32, &api::Report)| (at, Words::of_text(&report.text));
        let (old, new) = (Vec::from_iter(old.into_iter().map(read)), Vec::from_iter(new.into_iter().map(read)));
        let all = old.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
        let scored = all.map(|(old, new)| (cosine(old.1.terms(), new.1.terms(), |_| 1.0), (old.0, new.0)));
        pairs.extend(scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pair)| pair));
    }
    pairs.sort_unstable_by_key(|(_, member)| *member);
    pairs
}

pub struct Revision<'a> {
    then: Findings<'a>,
    now: &'a api::Report,
    drafts: Drafts,
    /// For each word of the earlier draft.
    dismissed: Vec<bool>,
}

fn count(mask: &[bool], words: &Range<usize>) -> usize {
    mask[words.clone()].iter().filter(|set| **set).count()
}

fn is_nearly_all(part: usize, whole: usize) -> bool {
    part as f32 >= NEARLY_ALL * whole.max(1) as f32
}

impl<'a> Revision<'a> {
    pub fn of(then: &'a api::Report, review: Option<&'a api::Review>, now: &'a api::Report) -> Self {
        let (drafts, then) = (Drafts::of(&then.text, &now.text), Findings::of(then, review));
        let dismissed = drafts.old.mask(then.dismissed_stretches().into_iter().map(|stretch| stretch.submission));
        Self { then, now, drafts, dismissed }
    }

    /// One for each counted passage of the earlier report's primary sources, in the order of its text.
    pub fn follow_ups(&self) -> Vec<api::FollowUp> {
        let primary = self.then.report.sources.iter().filter(|source| source.primary);
        let mut passages = Vec::from_iter(primary.flat_map(|source| &source.passages));
        passages.sort_by_key(|passage| passage.submission.map(|span| span.start));
        // For each word of the later draft, whether it is quoted and whether it is cited.
        let matched = self.now.passages().chain(self.now.set_aside.iter().flat_map(|aside| &aside.passages));
        let [quoted, cited] = [|passage: &&api::Passage| passage.quoted, |passage: &&api::Passage| passage.cited]
            .map(|has| self.drafts.new.mask(matched.clone().filter(has).map(|passage| passage.submission)));
        let follow = |passage: &api::Passage| {
            let words = self.drafts.old.words_in(passage.submission);
            let place = self.drafts.place(&words);
            let gained = |now: &[bool], then: bool, place: &Range<usize>| {
                i8::from(2 * count(now, place) > place.len()) - i8::from(then)
            };
            let kept = |place: &Range<usize>| {
                self.drafts.was[place.clone()].iter().flatten().filter(|word| words.contains(word)).count()
            };
            let state = match &place {
                _ if is_nearly_all(count(&self.dismissed, &words), words.len()) => FollowUpState::Dismissed,
                None => FollowUpState::Removed,
                Some(place)
                    if gained(&quoted, passage.quoted, place) + gained(&cited, passage.cited, place) > 0
                        && self.now.text != self.then.report.text =>
                {
                    FollowUpState::Attributed
                }
                Some(place) if is_nearly_all(kept(place), words.len().max(place.len())) => FollowUpState::Unchanged,
                Some(_) => FollowUpState::Reworded,
            };
            api::FollowUp {
                earlier_passage_id: passage.id,
                state: state.into(),
                submission: place.and_then(|place| self.drafts.new.span_of(&place)),
                ..Default::default()
            }
        };
        passages.into_iter().map(follow).collect()
    }

    /// The ids of the passages whose words neither counted before, nor stand in the place of some that did.
    pub fn new_passages(&self, follow_ups: &[api::FollowUp]) -> Vec<u32> {
        let Drafts { old, new, was, .. } = &self.drafts;
        let counted = old.mask(self.then.report.passages().map(|passage| passage.submission));
        let mut known = new.mask(follow_ups.iter().map(|follow_up| follow_up.submission));
        known.iter_mut().zip(was).for_each(|(known, was)| *known |= was.is_some_and(|word| counted[word]));
        let is_new = |passage: &&api::Passage| {
            let words = new.words_in(passage.submission);
            words.len() - count(&known, &words) >= NEW_WORDS.min(words.len() / 2).max(1)
        };
        self.now.passages().filter(is_new).map(|passage| passage.id).collect()
    }

    /// The later report's first review, if anything carries over. A verdict never does.
    pub fn carried_review(&self) -> Option<api::Review> {
        let (then, earlier) = (self.then.report, self.then.review?);
        let counted = |report: &api::Report| report.words.map(|words| words.counted);
        let is_same = then.text == self.now.text && counted(then) == counted(self.now);
        let stretches = if is_same { self.then.dismissed_stretches() } else { self.dismissed_sentences() };
        let mut review = carried_dismissals(self.now, stretches);
        // Notes for the writer are about one draft.
        if is_same {
            let again = |note: &api::PassageNote| {
                let place = then.passages().find(|passage| passage.id == note.passage_id)?.counted_words;
                let same = self.now.passages().filter(|passage| passage.counted_words == place);
                let passage_id = same.map(|passage| passage.id).min_by_key(|id| id.abs_diff(note.passage_id))?;
                Some(api::PassageNote { passage_id, note: note.note.clone() })
            };
            review.passage_notes = earlier.passage_notes.iter().filter_map(again).collect();
            review.passage_notes.sort_by_key(|note| note.passage_id);
            review.writer_note.clone_from(&earlier.writer_note);
        }
        let is_empty =
            review.dismissed_stretches.is_empty() && review.passage_notes.is_empty() && review.writer_note.is_empty();
        (!is_empty).then(|| api::Review {
            caller: earlier.caller.clone(),
            reviewer: earlier.reviewer.clone(),
            changed_by: earlier.changed_by.clone(),
            update_time: earlier.update_time,
            revision: 1,
            ..review
        })
    }

    /// The later report's sentences that are mostly dismissed words of the earlier draft, and hardly any others of it.
    fn dismissed_sentences(&self) -> Vec<api::Stretch> {
        let is_dismissed = |pair: &&api::SentencePair| {
            let words = self.drafts.new.words_in(pair.submission);
            let kept = self.drafts.was[words.clone()].iter().flatten();
            let dismissed = kept.clone().filter(|word| self.dismissed[**word]).count();
            2 * dismissed > words.len() && 5 * dismissed >= 4 * kept.count()
        };
        let sentences = self.now.passages().flat_map(|passage| &passage.sentences).filter(is_dismissed);
        sentences.map(|pair| api::Stretch { submission: pair.submission, counted_words: pair.counted_words }).collect()
    }
}
