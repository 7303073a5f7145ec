//! Adds hits between synonyms, around the fragments that equal words have already found.

use super::Match;
use super::chains::Hit;
use super::shared::Shared;
use super::tuning::*;
use crate::matching::text::{Sense, Term};

fn meanings(term: &Term) -> impl Iterator<Item = Sense> {
    term.senses().take(SYNONYM_SENSES).chain(term.senses().take(HYPERNYM_SENSES).filter_map(Sense::hypernym))
}

pub fn hits(shared: &Shared, fragments: &[Match], taken: &[bool]) -> Vec<Hit> {
    let (a, b) = (shared.submission.text.terms(), shared.source.terms());
    let mut hits = Vec::new();
    for fragment in fragments.iter().filter(|fragment| fragment.score >= SYNONYM_SEARCH_SCORE) {
        let mut linked: Vec<usize> = fragment.links.iter().map(|link| link.there).collect();
        linked.sort_unstable();
        let theres =
            fragment.there.start.saturating_sub(SYNONYM_REACH)..(fragment.there.end + SYNONYM_REACH).min(b.len());
        let mut senses: Vec<(Sense, usize)> = theres
            .filter(|there| b[*there].content && linked.binary_search(there).is_err())
            .flat_map(|there| meanings(&b[there]).map(move |sense| (sense, there)))
            .collect();
        senses.sort_unstable();

        let heres = fragment.here.start.saturating_sub(SYNONYM_REACH).max(shared.focus.start)
            ..(fragment.here.end + SYNONYM_REACH).min(shared.focus.end);
        for here in heres
            .filter(|&here| a[here].content && !shared.submission.numbering[here] && !taken[here - shared.focus.start])
        {
            let next = fragment.links.partition_point(|link| link.here < here);
            let beside = &fragment.links[next.saturating_sub(1)..fragment.links.len().min(next + 1)];
            if beside.iter().any(|link| link.here == here) {
                continue;
            }
            for (sense, link) in meanings(&a[here]).flat_map(|sense| beside.iter().map(move |link| (sense, link))) {
                let first = senses.partition_point(|&entry| entry < (sense, link.there.saturating_sub(SYNONYM_REACH)));
                let near = senses[first..].iter().take_while(|&&entry| entry <= (sense, link.there + SYNONYM_REACH));
                hits.extend(near.filter(|&&(_, there)| b[there].root != a[here].root).map(|&(_, there)| {
                    let surprise = shared.surprise_of(&a[here]).min(shared.surprise_of(&b[there]));
                    Hit { here: here as u32, there: there as u32, gain: surprise - PLACE_COST }
                }));
            }
        }
    }
    hits.sort_unstable_by_key(|hit| (hit.there, hit.here));
    hits.dedup_by_key(|hit| (hit.there, hit.here));
    hits
}
