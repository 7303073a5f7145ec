//! Full-text search: the documents that hold a query's words, each with a snippet.

use std::ops::Range;

use crate::api;
use crate::archive::index::{Query, Snapshot};
use crate::archive::store::StoreReader;
use crate::error::Result;
use crate::matching::text::{CodePoints, Words, same_words};
use crate::model::{ByteSpan, Task, TextId};

pub const DEFAULT_HITS: usize = 20;
/// The index finds any form of a quoted phrase's words. This many of its texts are read to count the exact ones.
const MOST_READ: usize = 2000;
const SNIPPET_WORDS: usize = 32;
/// The words shown before a snippet's first highlight.
const LEAD_WORDS: usize = 6;

/// The hits numbered `wanted`. A page's token is the number of its first hit.
pub fn page(
    index: &Snapshot,
    store: &StoreReader,
    request: &api::SearchDocumentsRequest,
    wanted: Range<usize>,
    task: &Task,
) -> Result<api::SearchDocumentsResponse> {
    let query = Query::parse(&request.query)?;
    // The index knows no metadata, so a filter may need more of its texts than a page holds.
    let (mut found, mut seen, mut depth) = (Vec::new(), 0, wanted.end + 1);
    while found.len() <= wanted.end {
        let texts = index.search(&query, depth)?;
        for &(text, score) in texts.iter().skip(seen) {
            task.proceed()?;
            if !holds_exactly(store, text, &query)? {
                continue;
            }
            let holders = store.holders(text)?.into_iter();
            let selected = holders.filter(|holder| request.filter.as_ref().is_none_or(|filter| filter.selects(holder)));
            found.extend(selected.map(|holder| (text, score, holder)));
            if found.len() > wanted.end {
                break;
            }
        }
        if texts.len() < depth {
            break;
        }
        (seen, depth) = (depth, depth * 8);
    }
    let next_page_token = if found.len() > wanted.end { wanted.end.to_string() } else { String::new() };
    let (total_texts, total_is_upper_bound) = if next_page_token.is_empty() && request.filter.is_none() {
        (found.chunk_by(|a, b| a.0 == b.0).count() as u32, false)
    } else {
        total(index, store, &query, task)?
    };
    let hits = found.into_iter().take(wanted.end).skip(wanted.start).map(|(text, score, document)| {
        task.proceed()?;
        let extracted = store.text(text)?.unwrap_or_default();
        let (snippet, highlights, place) = snippet(&extracted.text, &Words::of(&extracted), &query);
        Ok(api::SearchHit { document: Some(document), score: score.into(), snippet, highlights, place })
    });
    Ok(api::SearchDocumentsResponse {
        hits: hits.collect::<Result<_>>()?,
        next_page_token,
        total_texts,
        total_is_upper_bound,
    })
}

fn holds_exactly(store: &StoreReader, text: TextId, query: &Query) -> Result<bool> {
    Ok(query.exact.is_empty() || store.text(text)?.is_some_and(|stored| query.is_exactly_in(&Words::of(&stored))))
}

/// How many texts fit, and whether some of them were counted unread.
fn total(index: &Snapshot, store: &StoreReader, query: &Query, task: &Task) -> Result<(u32, bool)> {
    let all = index.count(query)?;
    if query.exact.is_empty() {
        return Ok((all as u32, false));
    }
    let mut others = 0;
    for (text, _) in index.search(query, MOST_READ)? {
        task.proceed()?;
        others += usize::from(!holds_exactly(store, text, query)?);
    }
    Ok((all.saturating_sub(others) as u32, all > MOST_READ))
}

/// Each place of a wanted word or phrase in the body, with its number in the query, in order.
fn occurrences(words: &Words, query: &Query) -> Vec<(Range<usize>, usize)> {
    let (roots, mut places) = (words.bare_roots(), Vec::new());
    for (number, phrase) in query.wanted.iter().enumerate() {
        let (own, is_exact) = (phrase.bare_roots(), query.exact.iter().any(|exact| exact == phrase.terms()));
        let fits = |place: &Range<usize>| match is_exact {
            true => same_words(&words.terms()[place.clone()], phrase.terms()),
            false => roots[place.clone()] == own,
        };
        let windows = (own.len()..=words.body_len()).map(|end| end - own.len()..end);
        places.extend(windows.filter(fits).map(|place| (place, number)));
    }
    places.sort_by_key(|(place, _)| place.start);
    places
}

/// Every place of a query's words in a text, in code points and in order.
pub fn places(text: &str, query: &str) -> Result<Vec<Range<usize>>> {
    let (words, points) = (Words::of_text(text), CodePoints::new(text));
    let span = |place: Range<usize>| ByteSpan {
        start: words.spans()[place.start].start,
        end: words.spans()[place.end - 1].end,
    };
    let spans = occurrences(&words, &Query::parse(query)?).into_iter().map(|(place, _)| span(place));
    Ok(ByteSpan::merged(spans.collect()).into_iter().map(|span| points.span(span).range()).collect())
}

/// The stretch of the body with the most of the query's phrases, and their places in it.
fn snippet(text: &str, words: &Words, query: &Query) -> (String, Vec<api::Span>, Option<api::Span>) {
    let (spans, places) = (words.spans(), occurrences(words, query));
    let near = |first: usize| {
        let limit = places[first].0.start + SNIPPET_WORDS - LEAD_WORDS;
        places[first..].iter().take_while(move |(place, _)| place.start < limit)
    };
    let variety = |&first: &usize| near(first).map(|(_, number)| number).collect::<foldhash::HashSet<_>>().len();
    let best = (0..places.len()).rev().max_by_key(variety);
    let shown: Vec<&Range<usize>> = best.into_iter().flat_map(near).map(|(place, _)| place).collect();
    let start = shown.first().map_or(0, |first| first.start.saturating_sub(LEAD_WORDS));
    let end = shown.iter().map(|place| place.end).fold(start + SNIPPET_WORDS, usize::max).min(words.body_len());
    if start >= end {
        return Default::default();
    }
    let offset = spans[start].start;
    let snippet = ByteSpan { start: offset, end: spans[end - 1].end }.of(text);
    let (points, place) =
        (CodePoints::new(snippet), CodePoints::new(text).span(ByteSpan { start: offset, end: spans[end - 1].end }));
    let in_snippet = |place: &&Range<usize>| ByteSpan {
        start: spans[place.start].start - offset,
        end: spans[place.end - 1].end - offset,
    };
    let highlights = ByteSpan::merged(shown.iter().map(in_snippet).collect());
    let highlights = highlights.into_iter().map(|span| points.span(span)).collect();
    (snippet.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect(), highlights, Some(place))
}
