//! Groups a report's sources that are near copies of each other.

use foldhash::HashMap;

use crate::archive::duplicates::NEAR_COPY;
use crate::check::gather::Finding;
use crate::matching::text::{SKETCH_SHINGLES, jaccard_from};

/// For each finding, the first one that it is a near copy of, or itself.
pub fn near_copies(findings: &[Finding]) -> Vec<usize> {
    /// Near copies all but surely share one of their few least shingles.
    const PROBES: usize = 6;
    let mut leaders: HashMap<u64, Vec<usize>> = HashMap::default();
    let groups = findings.iter().enumerate().map(|(number, finding)| {
        let probes = finding.sketch.iter().take(PROBES);
        let mut known = probes.clone().filter_map(|shingle| leaders.get(shingle)).flatten();
        let leader = known.find(|&&other| are_alike(&finding.sketch, &findings[other].sketch, NEAR_COPY)).copied();
        leader.unwrap_or_else(|| {
            probes.for_each(|&shingle| leaders.entry(shingle).or_default().push(number));
            number
        })
    });
    groups.collect()
}

/// Whether two sketches have a Jaccard similarity of `least`, up to where the shorter-reaching one was cut.
pub fn are_alike(a: &[u64], b: &[u64], least: f64) -> bool {
    let cut_at = |sketch: &[u64]| sketch.get(SKETCH_SHINGLES - 1).copied().unwrap_or(u64::MAX);
    let limit = cut_at(a).min(cut_at(b));
    let [a, b] = [a, b].map(|sketch| &sketch[..sketch.partition_point(|&hash| hash <= limit)]);
    jaccard_from(a, b, least) >= least
}
