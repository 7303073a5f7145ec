//! The order in which a report lists documents.

use std::cmp::Reverse;

use crate::api;

/// Sorts oldest first, and documents without a date last.
pub fn age(document: &Option<api::Document>) -> impl Ord + '_ {
    document.as_ref().map(age_of)
}

pub fn age_of(document: &api::Document) -> (i64, i32, &str, &str) {
    let date = document.metadata.as_ref().and_then(|metadata| metadata.date.as_ref());
    (date.map_or(i64::MAX, |date| date.seconds), date.map_or(0, |date| date.nanos), &document.path, &document.id)
}

/// Orders the sources, primary ones first, and gives each group of near copies the id of its oldest document.
pub fn grouped(mut sources: Vec<(usize, api::Source)>) -> Vec<api::Source> {
    sources.sort_by(|a, b| (a.0, age(&a.1.document)).cmp(&(b.0, age(&b.1.document))));
    for group in sources.chunk_by_mut(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        let oldest = group[0].1.document.as_ref().map(|document| document.id.clone()).unwrap_or_default();
        group.iter_mut().for_each(|(_, source)| source.duplicate_group.clone_from(&oldest));
    }
    let mut sources: Vec<api::Source> = sources.into_iter().map(|(_, source)| source).collect();
    // Holders of one passage differ by the odd chance word at its edge, and must still come oldest first.
    sources.sort_by_key(|source| Reverse(source.matched_words));
    let mut rest = sources.as_mut_slice();
    while let Some(most) = rest.first().map(|source| source.matched_words) {
        let (alike, others) =
            rest.split_at_mut(rest.partition_point(|source| source.matched_words >= most - most / 10));
        alike.sort_by(|a, b| age(&a.document).cmp(&age(&b.document)));
        rest = others;
    }
    sources.sort_by_key(|source| !source.primary);
    sources
}
