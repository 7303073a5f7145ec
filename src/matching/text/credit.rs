//! Says whether a citation credits some words of a text.

use std::ops::Range;

use super::Analysed;
use super::citations::{Citation, Link};
use crate::model::ByteSpan;

/// In a sentence without end, a citation reaches this many words.
const REACH: usize = 60;

impl Analysed {
    /// Whether one of the citations around `words` holds.
    pub fn is_cited(&self, words: &Range<usize>) -> bool {
        let near = self.citations_around(words);
        // A bare page is as good as the work that the sentence names.
        let names_unlisted = near.iter().any(|citation| citation.link == Link::NotListed);
        near.iter().any(|citation| match citation.link {
            Link::To(_) | Link::Open => true,
            Link::Earlier => !names_unlisted,
            Link::NotListed | Link::Doubtful => false,
        })
    }

    /// The citations in the sentence of `words`, right after it, or before a colon that leads up to it.
    /// The words of a quotation are also credited at its start and its end.
    pub fn citations_around(&self, words: &Range<usize>) -> Vec<&Citation> {
        let Some(first) = self.words.spans().get(words.start) else { return Vec::new() };
        let around = ByteSpan::holding(self.quotations(), first.start);
        let quoted =
            around.map(|quotation| self.words.within(quotation)).filter(|quoted| quoted.contains(&words.start));
        let edges = quoted.into_iter().flat_map(|quoted| [quoted.start..quoted.start + 1, quoted.end - 1..quoted.end]);
        edges.chain([words.clone()]).flat_map(|words| self.citations_near(&words)).collect()
    }

    /// Whether the sentence of a word is given a bare page, as a quotation from the work under discussion is.
    pub fn cites_a_page(&self, word: usize) -> bool {
        self.citations_near(&(word..word + 1)).iter().any(|citation| citation.link == Link::Earlier)
    }

    fn citations_near(&self, words: &Range<usize>) -> &[Citation] {
        let text = self.visible();
        let sentence_near = |word: usize| {
            let sentence = self.sentence_at(word);
            self.span_of(sentence.start.max(word.saturating_sub(REACH))..sentence.end.min(word + words.len() + REACH))
        };
        let mut span = sentence_near(words.start);
        let after = text[span.end as usize..].trim_start();
        let next = (text.len() - after.len()) as u32;
        // "Doe (2019) disagrees" starts a new sentence, and a case or a bracket closes this one.
        let closes = |citation: &Citation| {
            after.starts_with(['(', '[']) || next == span.end || !citation.span.of(text).contains('(')
        };
        let following = self.bibliography().within(ByteSpan { start: span.end, end: next + 1 }).first();
        if following.is_some_and(closes) {
            let bracket = after.bytes().take(200).position(|byte| byte == b')').filter(|_| after.starts_with('('));
            span.end = next + 1 + bracket.unwrap_or(0) as u32;
        }
        let lead = text[..span.start as usize].trim_end_matches(|c: char| c.is_whitespace() || c == '>');
        if words.start > 0 && lead.ends_with(':') {
            span.start = span.start.min(sentence_near(self.sentence_at(words.start).start.max(1) - 1).start);
        }
        self.bibliography().within(span)
    }
}
