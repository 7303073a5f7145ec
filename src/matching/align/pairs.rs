//! Pairs each sentence of a passage with its counterpart in the source, and grades the pair.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use super::ranges::extent;
use super::translations::is_translation;
use super::tuning::*;
use super::{Link, Match, Submission};
use crate::text::{Analysed, Term, Vector, cosine, same_words, sentence_similarity};

/// Text without stops is graded in pieces of this many words, since grading takes quadratic time.
const LONGEST_PIECE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Verbatim,
    Edited,
    Paraphrased,
    Translated,
}

/// A sentence of the submission, or the matched part of one, and its counterpart.
pub struct Pair {
    pub here: Range<usize>,
    pub there: Range<usize>,
    pub grade: Grade,
    pub score: f32,
    /// Whether the two say the same. If not, only the passage around them links them.
    pub has_counterpart: bool,
    /// The words that both have, or that translate each other: their places here and there. Empty for a verbatim pair.
    pub common: Vec<(usize, usize)>,
}

impl Submission {
    /// The pairs of a match, in order. Every word of the match here lies in one of them.
    pub fn pairs(&self, source: &Analysed, found: &Match) -> Vec<Pair> {
        let links = found.sorted_links();
        let linked = |words: &Range<usize>| {
            &links[links.partition_point(|link| link.here < words.start)
                ..links.partition_point(|link| link.here < words.end)]
        };
        let mut rough: Vec<(Range<usize>, Range<usize>)> = Vec::new();
        for sentence in self.text.by_sentence(found.here.clone()) {
            if let Some(there) = self.copied(source, &sentence, linked(&sentence)) {
                rough.push((sentence, there));
                continue;
            }
            for start in sentence.clone().step_by(LONGEST_PIECE) {
                let here = start..sentence.end.min(start + LONGEST_PIECE);
                let after = rough.last().map_or(found.there.start, |(_, there)| there.end);
                let there = self.counterpart(source, found, &here, linked(&here), after);
                rough.push((here, there));
            }
        }
        // A sentence that was split in two: each half gets its own part.
        for at in 1..rough.len() {
            let [first, second] = [at - 1, at].map(|at| extent(linked(&rough[at].0).iter().map(|link| link.there)));
            let whole = rough[at].1.clone();
            if rough[at - 1].1.end == whole.end
                && !first.is_empty()
                && first.end <= second.start
                && whole.contains(&first.end)
                && rough[at - 1].1.start < first.end
            {
                (rough[at - 1].1.end, rough[at].1.start) = (first.end, first.end);
            }
        }
        let weights = LazyCell::new(|| Weights::new(&self.text, source, found));
        let graded = rough.into_iter().map(|(here, there)| match is_translation(&self.text, &here, source, &there) {
            true => self.translated(linked(&here), here, there),
            false => self.grade(source, here, there, || &*weights),
        });
        graded.collect()
    }

    /// Its score is the share of its content words that have a counterpart.
    fn translated(&self, links: &[Link], here: Range<usize>, there: Range<usize>) -> Pair {
        let is_content = |word: &usize| self.text.terms()[*word].content;
        let paired = links.iter().filter(|link| there.contains(&link.there) && is_content(&link.here));
        let common: Vec<_> = paired.map(|link| (link.here, link.there)).collect();
        let score = (common.len() as f32 / here.clone().filter(is_content).count().max(1) as f32).min(0.99);
        Pair { here, there, grade: Grade::Translated, score, has_counterpart: true, common }
    }

    /// The source's words, if `sentence` is a copy of them.
    fn copied(&self, source: &Analysed, sentence: &Range<usize>, links: &[Link]) -> Option<Range<usize>> {
        let middle = links.get(links.len() / 2)?;
        let start = middle.there.checked_sub(middle.here - sentence.start)?;
        let there = start..start + sentence.len();
        same_words(&self.text.terms()[sentence.clone()], source.terms().get(there.clone())?).then_some(there)
    }

    /// The source's sentence that most of the links lead to, and its neighbours if many lead there too. With few
    /// links, the nearest in meaning of those that follow `after` or lie just before it.
    fn counterpart(
        &self,
        source: &Analysed,
        found: &Match,
        here: &Range<usize>,
        links: &[Link],
        after: usize,
    ) -> Range<usize> {
        // Only a part of a sentence is set beside a part of one.
        let is_part = self.text.sentence_at(here.start) != *here;
        let clip = |words: Range<usize>| {
            let part = words.start.max(found.there.start)..words.end.min(found.there.end);
            if !part.is_empty() && (is_part || 2 * part.len() > here.len()) { part } else { words }
        };
        let content = links.iter().filter(|link| self.text.terms()[link.here].content || links.len() == here.len());
        let mut theres: Vec<usize> =
            content.map(|link| link.there).filter(|there| found.there.contains(there)).collect();
        theres.sort_unstable();
        let votes: Vec<&[usize]> = theres.chunk_by(|a, b| source.sentence_at(*a).contains(b)).collect();
        let is_fragment = |words: &Range<usize>| words.len() < SHORTEST_PASSAGE && 3 * words.len() <= here.len();
        let whole = votes.iter().filter(|vote| !is_fragment(&source.sentence_at(vote[0])));
        let Some(best) = whole.max_by_key(|vote| vote.len()).filter(|vote| vote.len() > 1 || is_part) else {
            let after = after.clamp(found.there.start, found.there.end - 1);
            let start = source.sentence_at(after.saturating_sub(LONGEST_PIECE).max(found.there.start)).start;
            let near = start.max(after.saturating_sub(2 * LONGEST_PIECE))..found.there.end.min(after + LONGEST_PIECE);
            let meaning = meaning_of(&self.text.terms()[here.clone()]);
            let near = source
                .by_sentence(near)
                .map(|words| words.start..source.sentence_at(words.start).end.min(words.start + LONGEST_PIECE));
            let scored = near.map(|words| {
                let cosine = meaning.cosine(&meaning_of(&source.terms()[words.clone()]));
                (cosine - f32::from(is_fragment(&words)), words)
            });
            return scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(after..after + 1, |(_, words)| clip(words));
        };
        let mut there = source.sentence_at(best[0]);
        for vote in votes.iter().filter(|vote| vote.len() >= 3 && 3 * vote.len() >= best.len()) {
            let sentence = source.sentence_at(vote[0]);
            if sentence.end == there.start || sentence.start == there.end {
                there = there.start.min(sentence.start)..there.end.max(sentence.end);
            }
        }
        let middle = best[best.len() / 2];
        clip(there.start.max(middle.saturating_sub(LONGEST_PIECE))..there.end.min(middle + LONGEST_PIECE))
    }

    fn grade<'a>(
        &self,
        source: &Analysed,
        here: Range<usize>,
        there: Range<usize>,
        weights: impl Fn() -> &'a Weights,
    ) -> Pair {
        let (a, b) = (&self.text.terms()[here.clone()], &source.terms()[there.clone()]);
        if same_words(a, b) {
            return Pair { here, there, grade: Grade::Verbatim, score: 1.0, has_counterpart: true, common: Vec::new() };
        }
        let common: Vec<_> = common_words(a, b).into_iter().map(|(i, j)| (here.start + i, there.start + j)).collect();
        let kept = common.len() as f32 / a.len().max(b.len()) as f32;
        if kept >= EDITED_SHARE {
            return Pair { here, there, grade: Grade::Edited, score: kept, has_counterpart: true, common };
        }
        // The same words in another order are not the same sentence.
        let cosine = weights().cosine(a, b).min(0.99);
        let grey = (GREY_COSINE..CLEAR_COSINE).contains(&cosine);
        let meaning = (grey && a.len().min(b.len()) >= FEWEST_WORDS_FOR_MEANING).then(|| sentence_similarity(a, b));
        let score = match meaning {
            Some(meaning) if meaning >= SAME_MEANING => meaning.min(0.99),
            _ if grey => GREY_COSINE,
            _ => cosine,
        };
        let has_counterpart = score > GREY_COSINE || meaning_of(a).cosine(&meaning_of(b)) >= COUNTERPART_COSINE;
        Pair { here, there, grade: Grade::Paraphrased, score, has_counterpart, common }
    }
}

fn meaning_of(terms: &[Term]) -> Vector {
    Vector::sum(terms.iter().filter(|term| term.content).map(|term| (Vector::of(term), term.rarity().min(RAREST))))
}

/// The longest common subsequence.
pub fn common_words(a: &[Term], b: &[Term]) -> Vec<(usize, usize)> {
    let width = b.len() + 1;
    let mut longest = vec![0u16; (a.len() + 1) * width];
    for (i, x) in a.iter().enumerate().rev() {
        let (row, below) = longest[i * width..].split_at_mut(width);
        for (j, y) in b.iter().enumerate().rev() {
            row[j] = (below[j + 1] + u16::from(x.word == y.word)).max(below[j]).max(row[j + 1]);
        }
    }
    let (mut i, mut j, mut common) = (0, 0, Vec::new());
    while i < a.len() && j < b.len() {
        if a[i].word == b[j].word {
            common.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if longest[(i + 1) * width + j] >= longest[i * width + j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    common
}

/// How many sentences in and around a match hold each root.
struct Weights {
    holders: HashMap<u32, (u32, usize)>,
    sentences: usize,
}

impl Weights {
    /// The words taken in on each side of the match.
    const AROUND: usize = 100;
    /// Added to the number of sentences, so that a word has weight even when both texts are one sentence.
    const IMAGINED_SENTENCES: usize = 20;

    fn new(submission: &Analysed, source: &Analysed, found: &Match) -> Self {
        let mut weights = Self { holders: HashMap::with_capacity_and_hasher(512, Default::default()), sentences: 0 };
        for (text, words) in [(submission, &found.here), (source, &found.there)] {
            let around = words.start.saturating_sub(Self::AROUND)..(words.end + Self::AROUND).min(text.words.len());
            for sentence in text.by_sentence(around) {
                weights.sentences += 1;
                for term in text.terms()[sentence].iter().filter(|term| term.content) {
                    let (count, last) = weights.holders.entry(term.root).or_default();
                    *count += u32::from(std::mem::replace(last, weights.sentences) != weights.sentences);
                }
            }
        }
        weights
    }

    /// The cosine of two sentences' content words, each weighted by its inverse sentence frequency.
    fn cosine(&self, a: &[Term], b: &[Term]) -> f32 {
        cosine(a, b, |root| {
            let holders = self.holders.get(&root).map_or(1, |(count, _)| *count);
            ((self.sentences + Self::IMAGINED_SENTENCES) as f32 / holders as f32).ln()
        })
    }
}
