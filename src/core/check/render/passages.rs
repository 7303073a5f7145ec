//! Turns the matcher's word ranges into the passages of a report.

use std::borrow::Cow;
use std::ops::Range;

use super::reasons::{self, Holders, kind};
use crate::api::{self, Confidence, MatchKind};
use crate::matching::align::{Grade, Match, Pair, SHORTEST_PASSAGE, Submission};
use crate::matching::text::{Analysed, CodePoints};
use crate::model::ByteSpan;

/// The share of a passage's words that must stand in quotation marks; a few words may lead into the quotation.
const QUOTED_SHARE: f64 = 0.8;
/// The source's words shown on each side of a passage.
const CONTEXT_WORDS: usize = 50;

/// A passage, and its words on each side.
pub struct Found {
    pub passage: api::Passage,
    pub words: Range<usize>,
    pub source_words: Range<usize>,
}

struct Side<'a> {
    text: &'a Analysed,
    points: Cow<'a, CodePoints<'a>>,
}

/// The submission and one source.
pub struct Sides<'a> {
    submission: &'a Submission,
    here: Side<'a>,
    there: Side<'a>,
    counted_before: &'a [u32],
    holders: &'a Holders,
    include_text: bool,
}

impl<'a> Sides<'a> {
    /// `counted_before` has, for each of the submission's words, how many counted words come before it.
    pub fn new(
        submission: &'a Submission,
        points: &'a CodePoints<'a>,
        source: &'a Analysed,
        counted_before: &'a [u32],
        holders: &'a Holders,
        include_text: bool,
    ) -> Self {
        let here = Side { text: &submission.text, points: Cow::Borrowed(points) };
        let there = Side { text: source, points: Cow::Owned(source.code_points()) };
        Self { submission, here, there, counted_before, holders, include_text }
    }

    pub fn passages(&self, whole: &Match, confidence: Confidence) -> Vec<Found> {
        let pairs = self.submission.pairs(self.there.text, whole);
        let parts = self.parts(&pairs);
        let of_part = |part: &&[Pair]| {
            let mut there = source_extent(part);
            if parts.len() == 1 {
                there = there.start.min(whole.there.start)..there.end.max(whole.there.end);
            }
            self.passage(part, there, confidence)
        };
        parts.iter().map(of_part).collect()
    }

    /// Cuts a match where a reviewer would judge its parts differently: at a quotation that the writer
    /// marked, and between paragraphs that differ in kind or citation.
    fn parts<'p>(&self, pairs: &'p [Pair]) -> Vec<&'p [Pair]> {
        let marked = |pair: &Pair| {
            pair.grade < Grade::Paraphrased && self.here.is_quoted(&pair.here) && !self.there.is_quoted(&pair.there)
        };
        let judged = |part: &[Pair]| (kind(part) >= Grade::Paraphrased, self.is_cited(part));
        let pieces = pairs.chunk_by(|a, b| {
            !self.here.blank_line_before(b.here.start)
                && (marked(a) == marked(b) || a.grade.max(b.grade) >= Grade::Paraphrased)
        });
        let mut parts: Vec<Range<usize>> = Vec::new();
        for piece in pieces {
            let start = parts.last().map_or(0, |last| last.end);
            let alike = |before: &[Pair]| {
                let before = &before[before.len().saturating_sub(8)..];
                let both_reworded = kind(before) != Grade::Verbatim && kind(piece) != Grade::Verbatim;
                before.iter().all(marked) == piece.iter().all(marked)
                    && before.last().is_some_and(marked) == marked(&piece[0])
                    && (both_reworded || judged(before) == judged(piece))
            };
            let is_scrap = |part: &[Pair]| part[part.len() - 1].here.end - part[0].here.start < SHORTEST_PASSAGE;
            match parts.last_mut() {
                Some(last) if is_scrap(piece) || is_scrap(&pairs[last.clone()]) || alike(&pairs[last.clone()]) => {
                    last.end += piece.len()
                }
                _ => parts.push(start..start + piece.len()),
            }
        }
        parts.into_iter().map(|part| &pairs[part]).collect()
    }

    /// A citation that was copied along with the text credits nobody for the copy, unless that is quoted.
    fn is_cited(&self, pairs: &[Pair]) -> bool {
        [pairs.first(), pairs.last()].into_iter().flatten().any(|pair| {
            self.here.text.is_cited(&pair.here)
                && (self.here.is_quoted(&pair.here) || self.there.text.citations_around(&pair.there).is_empty())
        })
    }

    fn passage(&self, pairs: &[Pair], there: Range<usize>, confidence: Confidence) -> Found {
        let here = pairs.first().map_or(0, |first| first.here.start)..pairs.last().map_or(0, |last| last.here.end);
        let (here_span, there_span) = (self.here.text.span_of(here.clone()), self.there.text.span_of(there.clone()));
        let changed = pairs.iter().filter(|pair| pair.grade != Grade::Verbatim);
        let translated = pairs.iter().filter(|pair| pair.grade == Grade::Translated).max_by_key(|pair| pair.here.len());
        let languages = translated.and_then(|pair| {
            self.here.text.words.language_of(&pair.here).zip(self.there.text.words.language_of(&pair.there))
        });
        let passage = api::Passage {
            submission_language: languages.map_or("", |(here, _)| here.code()).to_owned(),
            source_language: languages.map_or("", |(_, there)| there.code()).to_owned(),
            submission: Some(self.here.points.span(here_span)),
            source: Some(self.there.points.span(there_span)),
            quoted: self.here.is_quoted(&here),
            cited: self.is_cited(pairs),
            sentences: pairs.iter().map(|pair| self.sentence_pair(pair)).collect(),
            kind: api_kind(kind(pairs)).into(),
            confidence: confidence.into(),
            explanation: reasons::of_passage(pairs, confidence, languages, self.holders.at(&here)),
            counted_words: Some(counted(&here, self.counted_before)),
            submission_differences: self.here.others(
                changed.clone().map(|pair| pair.here.clone()),
                changed.clone().flat_map(|pair| &pair.common).map(|common| common.0),
            ),
            source_differences: self.there.others(
                changed.clone().map(|pair| pair.there.clone()),
                changed.flat_map(|pair| &pair.common).map(|common| common.1),
            ),
            submission_page: self.here.page(here_span),
            source_page: self.there.page(there_span),
            source_excerpt: self.include_text.then(|| self.there.excerpt(&there, there_span)),
            id: 0,
        };
        Found { passage, words: here, source_words: there }
    }

    fn sentence_pair(&self, pair: &Pair) -> api::SentencePair {
        let (here, there) = (self.here.text.span_of(pair.here.clone()), self.there.text.span_of(pair.there.clone()));
        let link = |&(here, there): &(usize, usize)| api::WordLink {
            submission: Some(self.here.points.span(self.here.text.words.spans()[here])),
            source: Some(self.there.points.span(self.there.text.words.spans()[there])),
        };
        api::SentencePair {
            submission: Some(self.here.points.span(here)),
            source: Some(self.there.points.span(there)),
            kind: api_kind(pair.grade).into(),
            score: (f64::from(pair.score) * 1000.0).round() / 1000.0,
            submission_text: here.of(self.here.text.text()).to_owned(),
            source_text: there.of(self.there.text.text()).to_owned(),
            counted_words: Some(counted(&pair.here, self.counted_before)),
            word_links: pair.common.iter().filter(|_| pair.grade == Grade::Translated).map(link).collect(),
        }
    }
}

impl Side<'_> {
    fn is_quoted(&self, words: &Range<usize>) -> bool {
        self.text.quoted_words(words.clone()) as f64 >= QUOTED_SHARE * words.len().max(1) as f64
    }

    fn blank_line_before(&self, word: usize) -> bool {
        let spans = self.text.words.spans();
        let gap = ByteSpan { start: spans[word.saturating_sub(1)].end, end: spans[word].start };
        gap.of(self.text.text()).matches('\n').count() > 1 && self.text.paragraph_at(word).start == word
    }

    fn page(&self, span: ByteSpan) -> u32 {
        self.text.extracted.layout.pages.partition_point(|&start| start <= span.start) as u32
    }

    /// The spans of the words in `ranges` that are not among `common`, with neighbours joined.
    fn others(
        &self,
        ranges: impl Iterator<Item = Range<usize>>,
        common: impl Iterator<Item = usize>,
    ) -> Vec<api::Span> {
        let (mut words, mut common): (Vec<usize>, Vec<usize>) = (ranges.flatten().collect(), common.collect());
        common.sort_unstable();
        words.sort_unstable();
        words.dedup();
        words.retain(|word| common.binary_search(word).is_err());
        let spans = self.text.words.spans();
        let joined = words.chunk_by(|&a, &b| a + 1 == b && spans[a].end <= spans[b].start);
        joined
            .map(|run| self.points.span(ByteSpan { start: spans[run[0]].start, end: spans[run[run.len() - 1]].end }))
            .collect()
    }

    fn excerpt(&self, words: &Range<usize>, passage: ByteSpan) -> api::Excerpt {
        let around =
            words.start.saturating_sub(CONTEXT_WORDS)..(words.end + CONTEXT_WORDS).min(self.text.words.body_len());
        let context = if words.end <= around.end { self.text.span_of(around) } else { passage };
        let span = ByteSpan { start: context.start.min(passage.start), end: context.end.max(passage.end) };
        api::Excerpt { start: self.points.offset(span.start), text: span.of(self.text.text()).to_owned() }
    }
}

/// `words`, numbered among the counted words only.
pub fn counted(words: &Range<usize>, counted_before: &[u32]) -> api::Span {
    api::Span { start: counted_before[words.start], end: counted_before[words.end] }
}

fn source_extent(pairs: &[Pair]) -> Range<usize> {
    pairs.iter().map(|pair| pair.there.start).min().unwrap_or(0)
        ..pairs.iter().map(|pair| pair.there.end).max().unwrap_or(0)
}

fn api_kind(grade: Grade) -> MatchKind {
    match grade {
        Grade::Verbatim => MatchKind::Verbatim,
        Grade::Edited => MatchKind::Edited,
        Grade::Paraphrased => MatchKind::Paraphrased,
        Grade::Translated => MatchKind::Translated,
    }
}
