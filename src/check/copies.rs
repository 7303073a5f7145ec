//! Groups a report's sources that are near copies of each other, and puts the sources in order.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Finding;
use crate::api;
use crate::matching::text::jaccard;

/// Sources this alike are near copies, as for `corpusd duplicates`.
const NEAR_COPY: f64 = 0.8;

/// For each finding, the first one that it is a near copy of, or itself.
pub fn near_copies(findings: &[Finding]) -> Vec<usize> {
    /// Near copies all but surely share one of their few least shingles.
    const PROBES: usize = 6;
    let mut leaders: HashMap<u64, Vec<usize>> = HashMap::default();
    let groups = findings.iter().enumerate().map(|(number, finding)| {
        let probes = finding.sketch.iter().take(PROBES);
        let mut known = probes.clone().filter_map(|shingle| leaders.get(shingle)).flatten();
        let leader =
            known.find(|&&other| sketch_similarity(&finding.sketch, &findings[other].sketch) >= NEAR_COPY).copied();
        leader.unwrap_or_else(|| {
            probes.for_each(|&shingle| leaders.entry(shingle).or_default().push(number));
            number
        })
    });
    groups.collect()
}

/// The Jaccard similarity of the shingles up to where the shorter-reaching sketch was cut.
fn sketch_similarity(a: &[u64], b: &[u64]) -> f64 {
    let cut_at = |sketch: &[u64]| sketch.get(super::SKETCH_SHINGLES - 1).copied().unwrap_or(u64::MAX);
    let limit = cut_at(a).min(cut_at(b));
    jaccard(&a[..a.partition_point(|&hash| hash <= limit)], &b[..b.partition_point(|&hash| hash <= limit)])
}

/// Sorts oldest first, and documents without a date last.
pub fn age(document: &Option<api::Document>) -> impl Ord + '_ {
    document.as_ref().map(age_of)
}

pub fn age_of(document: &api::Document) -> (i64, i32, &str, &str) {
    let date = document.metadata.as_ref().and_then(|metadata| metadata.date.as_ref());
    (date.map_or(i64::MAX, |date| date.seconds), date.map_or(0, |date| date.nanos), &document.path, &document.id)
}

/// Orders the sources, and gives each group of near copies the id of its oldest document.
pub fn grouped(mut sources: Vec<(Option<usize>, api::Source)>) -> Vec<api::Source> {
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
    sources
}
