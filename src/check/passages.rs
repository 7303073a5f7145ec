//! Turns the matcher's word ranges into the passages of a report.

use std::ops::Range;

use crate::api::{self, Confidence, MatchKind};
use crate::matching::align::{Grade, Match, Pair, Submission};
use crate::matching::text::{Analysed, CodePoints, has_citation};
use crate::model::ByteSpan;

/// The share of a passage's words that must stand in quotation marks; a few words may lead into the quotation.
const QUOTED_SHARE: f64 = 0.8;
/// The source's words shown on each side of a passage.
const CONTEXT_WORDS: usize = 50;

/// A passage, with what the verdict needs beside it. Until then its `counted_words` number all words.
#[derive(Clone)]
pub struct Found {
    pub passage: api::Passage,
    pub words: Range<usize>,
    pub source_words: Range<usize>,
    pub score: f32,
}

struct Side<'a> {
    text: &'a Analysed,
    points: CodePoints<'a>,
}

pub fn of(submission: &Submission, source: &Analysed, matches: &[Match], include_text: bool) -> Vec<Found> {
    let sides = Sides { here: Side::new(&submission.text), there: Side::new(source), include_text };
    let mut found = Vec::new();
    for whole in matches {
        let pairs = submission.pairs(source, whole);
        let parts = sides.parts(&pairs);
        for part in &parts {
            let mut there = source_extent(part);
            if parts.len() == 1 {
                there = there.start.min(whole.there.start)..there.end.max(whole.there.end);
            }
            found.push(sides.passage(whole, part, there));
        }
    }
    found
}

struct Sides<'a> {
    here: Side<'a>,
    there: Side<'a>,
    include_text: bool,
}

impl Sides<'_> {
    /// Cuts a match where a reviewer would judge its parts differently: at a quotation that the writer
    /// marked, and between paragraphs that differ in kind or citation.
    fn parts<'p>(&self, pairs: &'p [Pair]) -> Vec<&'p [Pair]> {
        let marked = |pair: &Pair| {
            pair.grade != Grade::Paraphrased && self.here.is_quoted(&pair.here) && !self.there.is_quoted(&pair.there)
        };
        let judged = |part: &[Pair]| (kind(part) == Grade::Paraphrased, self.is_cited(part));
        let pieces = pairs.chunk_by(|a, b| {
            !self.here.blank_line_before(b.here.start)
                && (marked(a) == marked(b) || a.grade.max(b.grade) == Grade::Paraphrased)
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
            match parts.last_mut() {
                Some(last) if alike(&pairs[last.clone()]) => last.end += piece.len(),
                _ => parts.push(start..start + piece.len()),
            }
        }
        parts.into_iter().map(|part| &pairs[part]).collect()
    }

    /// A citation that was copied along with the text credits nobody for the copy, unless that is quoted.
    fn is_cited(&self, pairs: &[Pair]) -> bool {
        [pairs.first(), pairs.last()].into_iter().flatten().any(|pair| {
            self.here.cites_at(&pair.here) && (self.here.is_quoted(&pair.here) || !self.there.cites_at(&pair.there))
        })
    }

    fn passage(&self, whole: &Match, pairs: &[Pair], there: Range<usize>) -> Found {
        let here = pairs.first().map_or(0, |first| first.here.start)..pairs.last().map_or(0, |last| last.here.end);
        let (here_span, there_span) = (self.here.text.span_of(here.clone()), self.there.text.span_of(there.clone()));
        let changed = pairs.iter().filter(|pair| pair.grade != Grade::Verbatim);
        let passage = api::Passage {
            submission: Some(self.here.points.span(here_span)),
            source: Some(self.there.points.span(there_span)),
            quoted: self.here.is_quoted(&here),
            cited: self.is_cited(pairs),
            sentences: pairs.iter().map(|pair| self.sentence_pair(pair)).collect(),
            kind: api_kind(kind(pairs)).into(),
            confidence: whole.confidence().into(),
            explanation: explanation(pairs, whole.confidence()),
            counted_words: Some(word_range(&here)),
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
        Found { passage, words: here, source_words: there, score: whole.score }
    }

    fn sentence_pair(&self, pair: &Pair) -> api::SentencePair {
        let (here, there) = (self.here.text.span_of(pair.here.clone()), self.there.text.span_of(pair.there.clone()));
        api::SentencePair {
            submission: Some(self.here.points.span(here)),
            source: Some(self.there.points.span(there)),
            kind: api_kind(pair.grade).into(),
            score: (f64::from(pair.score) * 1000.0).round() / 1000.0,
            submission_text: here.of(self.here.text.text()).to_owned(),
            source_text: there.of(self.there.text.text()).to_owned(),
            counted_words: Some(word_range(&pair.here)),
        }
    }
}

impl<'a> Side<'a> {
    fn new(text: &'a Analysed) -> Self {
        Self { text, points: CodePoints::new(text.text()) }
    }

    fn is_quoted(&self, words: &Range<usize>) -> bool {
        self.text.quoted_words(words.clone()) as f64 >= QUOTED_SHARE * words.len().max(1) as f64
    }

    fn blank_line_before(&self, word: usize) -> bool {
        let spans = self.text.words.spans();
        let gap = ByteSpan { start: spans[word.saturating_sub(1)].end, end: spans[word].start };
        gap.of(self.text.text()).matches('\n').count() > 1 && self.text.paragraph_at(word).start == word
    }

    /// Whether the sentence of `words` holds a citation, or one in brackets follows it, or one leads up to it with a colon.
    fn cites_at(&self, words: &Range<usize>) -> bool {
        const REACH: usize = 60;
        let text = self.text.visible();
        let sentence_near = |word: usize| {
            let sentence = self.text.sentence_at(word);
            self.text
                .span_of(sentence.start.max(word.saturating_sub(REACH))..sentence.end.min(word + words.len() + REACH))
        };
        let span = sentence_near(words.start);
        let after = text[span.end as usize..].trim_start();
        let bracketed = after[..after.floor_char_boundary(200)].split_inclusive([')', ']']).next().unwrap_or_default();
        let led_in = words.start > 0
            && text[..span.start as usize].trim_end_matches(|c: char| c.is_whitespace() || c == '>').ends_with(':');
        has_citation(span.of(text))
            || self.text.points_to_citing_note(span)
            || (after.starts_with(['(', '[']) && has_citation(bracketed))
            || (led_in && has_citation(sentence_near(words.start - 1).of(text)))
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

fn word_range(words: &Range<usize>) -> api::Span {
    api::Span { start: words.start as u32, end: words.end as u32 }
}

fn source_extent(pairs: &[Pair]) -> Range<usize> {
    pairs.iter().map(|pair| pair.there.start).min().unwrap_or(0)
        ..pairs.iter().map(|pair| pair.there.end).max().unwrap_or(0)
}

/// Verbatim only if every sentence is; otherwise paraphrased if most words are, and else edited.
fn kind(pairs: &[Pair]) -> Grade {
    let words =
        |grade: Grade| pairs.iter().filter(|pair| pair.grade == grade).map(|pair| pair.here.len()).sum::<usize>();
    match (words(Grade::Verbatim), words(Grade::Edited), words(Grade::Paraphrased)) {
        (_, 0, 0) => Grade::Verbatim,
        (verbatim, edited, paraphrased) if paraphrased >= verbatim + edited => Grade::Paraphrased,
        _ => Grade::Edited,
    }
}

fn api_kind(grade: Grade) -> MatchKind {
    match grade {
        Grade::Verbatim => MatchKind::Verbatim,
        Grade::Edited => MatchKind::Edited,
        Grade::Paraphrased => MatchKind::Paraphrased,
    }
}

fn explanation(pairs: &[Pair], confidence: Confidence) -> String {
    let words: usize = pairs.iter().map(|pair| pair.here.len()).sum();
    let kept: usize =
        pairs.iter().map(|pair| if pair.grade == Grade::Verbatim { pair.here.len() } else { pair.common.len() }).sum();
    let evidence = match kind(pairs) {
        Grade::Verbatim => format!("All {words} words are the same as in the source."),
        Grade::Edited => format!("{kept} of {words} words are the same as in the source, in the same order."),
        Grade::Paraphrased => format!(
            "The wording differs, but the same uncommon words stand together in both texts; {kept} of {words} words are the same and in order."
        ),
    };
    let weight = match confidence {
        Confidence::Certain => "A run this long does not arise by chance.",
        Confidence::Strong => "Independent writing hardly ever shares this much.",
        Confidence::Likely => "That is unlikely by chance; read both sides before acting.",
        _ => "That could be chance or a shared subject.",
    };
    format!("{evidence} {weight}")
}
