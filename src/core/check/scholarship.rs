//! What a reviewer should know of a text's citations and references.

use foldhash::HashSet;

use crate::api::{self, FlagKind};
use crate::matching::text::citations::{Link, Listed, plain};
use crate::matching::text::{Analysed, CodePoints};
use crate::model::numerals::count;
use crate::model::{ByteSpan, RegionKind};

pub fn flags(text: &Analysed, points: &CodePoints) -> Vec<api::Flag> {
    let bibliography = text.bibliography();
    let flag = |kind: FlagKind, spans: Vec<ByteSpan>, noun: &str, explain: fn(String) -> String| {
        let explanation = explain(count(spans.len(), noun));
        let spans: Vec<api::Span> = spans.into_iter().map(|span| points.span(span)).collect();
        (!spans.is_empty()).then_some(api::Flag { kind: kind.into(), explanation, spans })
    };
    let not_listed = bibliography
        .citations
        .iter()
        .filter(|citation| citation.link == Link::NotListed && !is_quoted(text, citation.span));
    // Journals date an issue ahead, so next year is not yet the future.
    let latest = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).year() as u16 + 1;
    let future = bibliography.works.iter().filter(|listed| listed.work.year > Some(latest));
    [
        flag(FlagKind::CitationNotListed, not_listed.map(|citation| citation.span).collect(), "citation", |found| {
            format!("The reference list has no work for {found}. Such a citation does not make a passage cited.")
        }),
        flag(FlagKind::UncitedReferences, uncited(text), "listed work", |found| {
            format!("The text never cites {found}.")
        }),
        flag(FlagKind::FutureReferences, future.map(|listed| listed.span).collect(), "listed work", |found| {
            format!("The year of {found} lies in the future.")
        }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A quoted author's citations are in that author's list. One that ends a block quotation is the writer's.
fn is_quoted(text: &Analysed, citation: ByteSpan) -> bool {
    let next = text.words.within(citation).end;
    let around = ByteSpan::holding(text.quotations(), citation.start);
    around.is_some_and(|around| around.start < citation.start && text.words.within(around).contains(&next))
}

/// The entries that nothing cites, and whose authors the text does not even mention.
fn uncited(text: &Analysed) -> Vec<ByteSpan> {
    let bibliography = text.bibliography();
    let cited: HashSet<usize> = bibliography.cited().into_iter().collect();
    // Without one citation that holds, the text cites in a way that was not understood.
    if cited.is_empty() {
        return Vec::new();
    }
    let mut is_listed = vec![false; text.words.len()];
    let lists = text.extracted.layout.regions.iter().filter(|region| region.kind == RegionKind::References);
    lists.for_each(|list| is_listed[text.words.within(list.span)].fill(true));
    let in_notes = bibliography.works.iter().filter(|listed| listed.is_in_note);
    in_notes.for_each(|listed| is_listed[text.words.within(listed.span)].fill(false));
    let words = text
        .words
        .spans()
        .iter()
        .zip(is_listed)
        .filter(|(_, is_listed)| !is_listed)
        .map(|(word, _)| word.of(text.text()));
    let names: HashSet<&str> = words.filter(|word| word.starts_with(char::is_uppercase)).collect();
    let mentioned: HashSet<String> = names.into_iter().map(plain).collect();
    let is_mentioned = |listed: &Listed| {
        let name = listed.work.authors.first().unwrap_or(&listed.work.title);
        name.split([' ', '-'])
            .filter(|word| word.len() > 3 || word.len() == name.len())
            .take(3)
            .any(|word| mentioned.contains(&plain(word)))
    };
    let open = bibliography.works.iter().enumerate().filter(|(at, listed)| !listed.is_in_note && !cited.contains(at));
    open.filter(|(_, listed)| !is_mentioned(listed)).map(|(_, listed)| listed.span).collect()
}

/// The text's works, each with its citations.
pub fn works(text: &Analysed, points: &CodePoints) -> Vec<api::Work> {
    let bibliography = text.bibliography();
    let described = bibliography.works.iter().map(|Listed { span, work, .. }| api::Work {
        span: Some(points.span(*span)),
        authors: work.authors.clone(),
        year: work.year.unwrap_or(0).into(),
        title: work.title.clone(),
        doi: work.doi.clone(),
        citations: Vec::new(),
    });
    let mut works: Vec<api::Work> = described.collect();
    for citation in &bibliography.citations {
        citation.link.works().iter().for_each(|&work| works[work].citations.push(points.span(citation.span)));
    }
    works
}
