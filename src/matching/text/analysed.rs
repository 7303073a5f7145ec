//! A text together with its words, and its sentences, quotations and citations once they are needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::citations::{Bibliography, is_citation_at};
use super::quotations::quotations;
use super::sentences::{Sentence, sentences};
use super::visible::Visible;
use super::{Term, Whole, Words};
use crate::model::{ByteSpan, Extracted};

#[derive(Clone)]
pub struct Analysed {
    pub extracted: Arc<Extracted>,
    pub words: Words,
    /// Set if this is only some pieces of a text.
    pub whole: Option<Arc<Whole>>,
    visible: OnceLock<String>,
    outline: OnceLock<Outline>,
    quotations: OnceLock<Vec<ByteSpan>>,
    bibliography: OnceLock<Bibliography>,
}

/// Which words form sentences and paragraphs.
#[derive(Clone)]
struct Outline {
    sentences: Vec<Sentence>,
    /// One for each sentence that has words.
    starts: Vec<Start>,
}

#[derive(Clone, Copy)]
struct Start {
    word: usize,
    span: ByteSpan,
    /// The first word of its paragraph.
    paragraph: usize,
}

impl Analysed {
    pub fn new(extracted: impl Into<Arc<Extracted>>) -> Self {
        Self::within(extracted.into(), None)
    }

    pub fn within(extracted: Arc<Extracted>, whole: Option<Arc<Whole>>) -> Self {
        Self {
            words: Words::of(&extracted),
            extracted,
            whole,
            visible: OnceLock::new(),
            outline: OnceLock::new(),
            quotations: OnceLock::new(),
            bibliography: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.extracted.text
    }

    pub fn terms(&self) -> &[Term] {
        self.words.terms()
    }

    pub fn sentences(&self) -> &[Sentence] {
        &self.outline().sentences
    }

    pub fn quotations(&self) -> &[ByteSpan] {
        self.quotations.get_or_init(|| quotations(&self.extracted, self.sentences()))
    }

    pub fn bibliography(&self) -> &Bibliography {
        self.bibliography.get_or_init(|| Bibliography::of(&self.extracted))
    }

    /// The text with its hidden parts as spaces.
    pub fn visible(&self) -> &str {
        if self.extracted.layout.hidden.is_empty() {
            return self.text();
        }
        self.visible.get_or_init(|| Visible::of(&self.extracted).all.into_owned())
    }

    /// How many of `words` a reader would count, to whom a contraction or a web address is one word.
    pub fn as_written(&self, words: Range<usize>) -> usize {
        let (spans, text) = (self.words.spans(), self.text());
        let gap = |at: usize| ByteSpan { start: spans[at - 1].end, end: spans[at].start }.of(text);
        let mut in_address = false;
        // An address may have begun a little before the first word.
        let continuing = (words.start.saturating_sub(20).max(1)..words.end).filter(|&at| {
            in_address = (in_address || gap(at) == "://" || spans[at - 1].of(text) == "www")
                && !gap(at).contains(char::is_whitespace);
            at > words.start && (in_address || (gap(at).is_empty() && !self.terms()[at].content))
        });
        words.len() - continuing.count()
    }

    /// The words of the citation in brackets that ends `words`, if one does.
    pub fn closing_citation(&self, words: Range<usize>) -> Option<Range<usize>> {
        let span = self.span_of(words.clone());
        let sentence = span.of(self.visible()).trim_end_matches(['.', ' ']);
        let bracket = sentence.ends_with([')', ']']).then(|| sentence.rfind(['(', '['])).flatten()?;
        let first = self.words.within(ByteSpan { start: span.start + bracket as u32, end: span.end }).start;
        (first > words.start && first < words.end && is_citation_at(sentence, bracket)).then_some(first..words.end)
    }

    /// How many of `words` stand in a quotation.
    pub fn quoted_words(&self, words: Range<usize>) -> usize {
        let Some(first) = self.words.spans().get(words.start) else { return 0 };
        let from = self.quotations().partition_point(|quotation| quotation.end <= first.start);
        let quoted = self.quotations()[from..].iter().map(|&quotation| self.words.within(quotation));
        let touching = quoted.take_while(|quoted| quoted.start < words.end);
        touching.map(|quoted| quoted.end.min(words.end).saturating_sub(quoted.start.max(words.start))).sum()
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            let (sentences, spans) = (sentences(&self.extracted), self.words.spans());
            let (mut starts, mut word, mut paragraph) = (Vec::new(), 0, 0);
            for &Sentence { span, starts_paragraph } in &sentences {
                let inside = spans[word..].iter().take_while(|next| span.range().contains(&(next.start as usize)));
                let count = inside.count();
                paragraph = if starts_paragraph { word } else { paragraph };
                starts.extend((count > 0).then_some(Start { word, span, paragraph }));
                word += count;
            }
            Outline { sentences, starts }
        })
    }

    /// The place in `starts` after the sentence that holds `word`.
    fn after(&self, word: usize) -> usize {
        self.outline().starts.partition_point(|start| start.word <= word)
    }

    fn start_of(&self, word: usize) -> Option<Start> {
        self.outline().starts.get(self.after(word).checked_sub(1)?).copied()
    }

    /// The words of the sentence that holds `word`.
    pub fn sentence_at(&self, word: usize) -> Range<usize> {
        let next = self.outline().starts.get(self.after(word));
        self.start_of(word).map_or(0, |start| start.word)..next.map_or(self.words.len(), |next| next.word)
    }

    /// The words of the paragraph that holds `word`.
    pub fn paragraph_at(&self, word: usize) -> Range<usize> {
        let (first, starts) = (self.start_of(word).map_or(0, |start| start.paragraph), &self.outline().starts);
        let next = starts.get(starts.partition_point(|start| start.paragraph <= first));
        first..next.map_or(self.words.len(), |next| next.word)
    }

    /// `words`, cut where sentences end.
    pub fn by_sentence(&self, words: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let piece = move |start: usize| {
            (start < words.end).then(|| start..self.sentence_at(start).end.clamp(start + 1, words.end))
        };
        std::iter::successors(piece(words.start), move |before| piece(before.end))
    }

    /// Where `words` lie. An end that is also a sentence's end takes in the punctuation there.
    pub fn span_of(&self, words: Range<usize>) -> ByteSpan {
        let Some(spans @ [first, .., last] | spans @ [first @ last]) = self.words.spans().get(words.clone()) else {
            return ByteSpan::default();
        };
        let mut span = ByteSpan { start: first.start, end: last.end };
        if let Some(start) = self.start_of(words.start).filter(|start| start.word == words.start) {
            span.start = span.start.min(start.span.start);
        }
        if let Some(start) = self.start_of(words.end - 1).filter(|_| self.sentence_at(words.end - 1).end == words.end) {
            span.end = span.end.max(start.span.end);
        }
        // Page furniture comes after the body in the words, and anywhere in the text.
        if words.end > self.words.body_len() && words.start < self.words.body_len() {
            span.end = spans.iter().map(|word| word.end).max().unwrap_or(span.end);
        }
        span
    }
}
