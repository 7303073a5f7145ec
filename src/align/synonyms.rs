//! Adds hits between synonyms, around the fragments that equal words have already found.

use super::Match;
use super::chains::Hit;
use super::shared::Shared;
use super::tuning::*;
use crate::text::Sense;

/// How far from a fragment's words a synonym may stand, on each side.
const REACH: usize = 12;
/// Rarer senses make almost any two words synonyms.
const SENSES: usize = 4;

pub fn hits(shared: &Shared, fragments: &[Match], taken: &[bool]) -> Vec<Hit> {
    let (a, b) = (shared.submission.text.terms(), shared.source.terms());
    let mut hits = Vec::new();
    for fragment in fragments.iter().filter(|fragment| fragment.score >= SYNONYM_SEARCH_SCORE) {
        let mut linked: Vec<usize> = fragment.links.iter().map(|link| link.there).collect();
        linked.sort_unstable();
        let theres = fragment.there.start.saturating_sub(REACH)..(fragment.there.end + REACH).min(b.len());
        let mut senses: Vec<(Sense, usize)> = theres
            .filter(|there| b[*there].content && linked.binary_search(there).is_err())
            .flat_map(|there| b[there].senses().take(SENSES).map(move |sense| (sense, there)))
            .collect();
        senses.sort_unstable();

        let heres = fragment.here.start.saturating_sub(REACH).max(shared.focus.start)..(fragment.here.end + REACH).min(shared.focus.end);
        for here in heres.filter(|&here| a[here].content && !taken[here - shared.focus.start]) {
            let next = fragment.links.partition_point(|link| link.here < here);
            let beside = &fragment.links[next.saturating_sub(1)..fragment.links.len().min(next + 1)];
            if beside.iter().any(|link| link.here == here) {
                continue;
            }
            for (sense, link) in a[here].senses().take(SENSES).flat_map(|sense| beside.iter().map(move |link| (sense, link))) {
                let first = senses.partition_point(|&entry| entry < (sense, link.there.saturating_sub(REACH)));
                let near = senses[first..].iter().take_while(|&&entry| entry <= (sense, link.there + REACH));
                hits.extend(near.filter(|&&(_, there)| b[there].root != a[here].root).map(|&(_, there)| {
                    let surprise = shared.surprise_of(&a[here]).min(shared.surprise_of(&b[there]));
                    Hit { here: here as u32, there: there as u32, gain: SYNONYM_SHARE * (surprise - PLACE_COST) }
                }));
            }
        }
    }
    hits.sort_unstable_by_key(|hit| (hit.there, hit.here));
    hits.dedup_by_key(|hit| (hit.there, hit.here));
    hits
}
