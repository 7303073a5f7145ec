//! MinHash sketches: a few bytes for each text, from which Jaccard similarity can be estimated.
//!
//! One permutation fills all bins, so a sketch costs one multiplication a shingle. Sketches are stored,
//! so any change here needs a store migration.

/// With 128 bins an estimate is off by 0.035 at a similarity of 0.8, and by 0.044 at 0.5.
pub const BINS: usize = 128;

/// One byte of each bin's least hash. Unrelated bins agree once in 256 times, which hardly moves an estimate.
pub type Sketch = [u8; BINS];

/// The finaliser of SplitMix64.
fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// Nothing for a text without shingles, which is near no other.
pub fn sketch(shingles: &[u64]) -> Option<Sketch> {
    if shingles.is_empty() {
        return None;
    }
    let mut least = [None::<u64>; BINS];
    for &shingle in shingles {
        let hash = mix(shingle);
        let bin = &mut least[hash as usize % BINS];
        *bin = Some(bin.map_or(hash, |other| other.min(hash)));
    }
    // An empty bin of a short text takes a permutation of its own, which keeps the estimate unbiased.
    let own = |bin: usize| shingles.iter().map(|&shingle| mix(shingle ^ mix(bin as u64 + 1))).min();
    Some(std::array::from_fn(|bin| (least[bin].or_else(|| own(bin)).unwrap_or_default() >> 8) as u8))
}

/// In how many bins two sketches agree.
pub fn agreement(a: &Sketch, b: &Sketch) -> u8 {
    a.iter().zip(b).map(|(a, b)| u8::from(a == b)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_sketches_keep_their_meaning() {
        let start = |count: u64| sketch(&Vec::from_iter(0..count)).unwrap()[..6].to_vec();
        assert_eq!(
            [start(10), start(2000)],
            [[0, 139, 192, 175, 88, 135], [0, 221, 235, 80, 216, 227]],
            "changing sketches needs a store migration"
        );
    }

    #[test]
    fn agreement_estimates_jaccard_for_short_and_long_texts() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in [9, 90, 900, 9000] {
            let mean = (0..40).map(|_| {
                let all: Vec<u64> = (0..size * 10 / 9).map(|_| rng.u64(..)).collect();
                f64::from(agreement(&sketch(&all[..size]).unwrap(), &sketch(&all[size / 9..]).unwrap()))
            });
            let estimate = mean.sum::<f64>() / 40.0 / BINS as f64;
            assert!((estimate - 0.8).abs() < 0.03, "{size} shingles gave {estimate}");
        }
    }
}
