//! Where each run of words stands in a submission, by its hash.
//!
//! Nearly every run is distinct, and nearly every look-up misses. A chained table with a filter in each
//! bucket does both without a branch that the processor cannot foresee.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub struct RunTable {
    /// For each place: the hash of its run, and the next place in the same bucket.
    runs: Vec<(u64, u32)>,
    /// A power of two of them.
    buckets: Vec<Bucket>,
    /// Run hashes are the same everywhere, so a text could be made to fill one bucket.
    scatter: RandomState,
}

#[derive(Clone, Copy)]
struct Bucket {
    /// One bit is set for each hash that it holds.
    filter: u32,
    first: u32,
}

fn filter_bit(hash: u64) -> u32 {
    1 << (hash >> 59)
}

impl RunTable {
    pub fn new(hashes: impl Iterator<Item = u64>) -> Self {
        let mut runs = Vec::with_capacity(hashes.size_hint().1.unwrap_or(0));
        runs.extend(hashes.map(|hash| (hash, NONE)));
        let buckets = vec![Bucket { filter: 0, first: NONE }; runs.len().next_power_of_two()];
        let mut table = Self { runs, buckets, scatter: RandomState::default() };
        for place in (0..table.runs.len()).rev() {
            let hash = table.runs[place].0;
            let at = table.bucket_of(hash);
            let bucket = &mut table.buckets[at];
            bucket.filter |= filter_bit(hash);
            table.runs[place].1 = std::mem::replace(&mut bucket.first, place as u32);
        }
        table
    }

    fn bucket_of(&self, hash: u64) -> usize {
        self.scatter.hash_one(hash) as usize & (self.buckets.len() - 1)
    }

    /// The places of `hash` in the chain that starts at `from`, in rising order.
    fn places(&self, from: u32, hash: u64) -> impl Iterator<Item = usize> {
        let at = |place: u32| self.runs.get(place as usize).map(|&(hash, next)| (place as usize, hash, next));
        let chain = std::iter::successors(at(from), move |&(_, _, next)| at(next));
        chain.filter(move |&(_, held, _)| held == hash).map(|(place, _, _)| place)
    }

    /// For each of `hashes` that it holds: the hash's number, and its first place.
    pub fn first_places(&self, hashes: &[u64]) -> impl Iterator<Item = (usize, usize)> {
        // Reads in a loop of their own overlap, which matters once the table outgrows the cache.
        let buckets: Vec<Bucket> = hashes.iter().map(|&hash| self.buckets[self.bucket_of(hash)]).collect();
        let passed = hashes
            .iter()
            .zip(buckets)
            .enumerate()
            .filter(|(_, (hash, bucket))| bucket.filter & filter_bit(**hash) != 0);
        passed.filter_map(|(number, (&hash, bucket))| Some((number, self.places(bucket.first, hash).next()?)))
    }

    /// `place`, and the later places of the same run.
    pub fn repeats(&self, place: usize) -> impl Iterator<Item = usize> {
        self.places(place as u32, self.runs[place].0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_places_that_a_scan_gives() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let values: Vec<u64> = (0..40).map(|_| rng.u64(..)).collect();
            let hashes: Vec<u64> = (0..length).map(|_| values[rng.usize(..30)]).collect();
            let table = RunTable::new(hashes.iter().copied());
            for value in values {
                let found =
                    table.first_places(&[value]).flat_map(|(_, first)| table.repeats(first)).collect::<Vec<_>>();
                assert!(found.into_iter().eq((0..length).filter(|&place| hashes[place] == value)));
            }
        }
    }
}
