//! Finds clusters of copies and near copies: LSH over stored sketches, then exact confirmation.
//!
//! Work is linear in the number of texts. A text is compared with a bounded number of neighbours in
//! each bucket, never with one that is already in its cluster, and fails only a few confirmations.

mod sketch;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

pub use sketch::sketch;
use sketch::{BINS, Sketch, agreement};

use crate::archive::store::{Store, StoreReader};
use crate::error::Result;
use crate::matching::text::{self, Words};
use crate::model::{Task, TextId};

/// Texts whose shingles have this Jaccard similarity are near copies: about one word in fifty differs.
pub const NEAR_COPY: f64 = 0.8;

/// How many earlier texts of a bucket each text is compared with. Buckets are sorted so that like lies by like.
const NEIGHBOURS: usize = 48;
/// How far below the threshold an estimate may fall, in standard deviations: 1 true pair in 1,000 falls further.
const MARGIN: f64 = 3.1;
/// After this many failed confirmations, a text is tried only with partners that look closer than all of those.
const FREE_FAILURES: u8 = 16;
/// 32 MB of shingles are kept between confirmations.
const CACHED_SHINGLES: usize = 4 << 20;

pub struct Cluster {
    /// In ascending order. With one text, its holders are exact copies.
    pub texts: Vec<TextId>,
    /// The lowest similarity among the pairs that link them.
    pub similarity: f64,
}

impl Cluster {
    pub fn first(&self) -> TextId {
        self.texts.first().copied().unwrap_or(TextId(0))
    }
}

/// The clusters at a Jaccard threshold, in the order of their first texts.
pub fn find(store: &Store, threshold: f64, task: &Task) -> Result<Vec<Cluster>> {
    let reader = store.read()?;
    let held = reader.counters()?.texts as usize;
    let (mut ids, mut sketches) = (Vec::with_capacity(held), Vec::with_capacity(held));
    reader.sketches(|id, sketch| {
        if let Ok(sketch) = Sketch::try_from(sketch) {
            ids.push(id);
            sketches.push(sketch);
        }
    })?;
    let mut shingles = Shingles { reader: &reader, cache: HashMap::new(), cached: 0 };
    let mut forest = link(&sketches, threshold, task, |a, b| shingles.similarity(ids[a], ids[b]))?;

    let mut clusters: BTreeMap<TextId, Cluster> = BTreeMap::new();
    for (text, &id) in ids.iter().enumerate() {
        let root = forest.root(text);
        if root != text {
            let first = || Cluster { texts: vec![ids[root]], similarity: forest.weakest[root] };
            clusters.entry(ids[root]).or_insert_with(first).texts.push(id);
        }
    }
    for id in reader.shared_texts()? {
        let root = ids.binary_search(&id).map_or(id, |text| ids[forest.root(text)]);
        clusters.entry(root).or_insert_with(|| Cluster { texts: vec![id], similarity: 1.0 });
    }
    Ok(clusters.into_values().collect())
}

/// Joins the texts whose exact `similarity` reaches the threshold, asking for as few as it can.
fn link(
    sketches: &[Sketch],
    threshold: f64,
    task: &Task,
    mut similarity: impl FnMut(usize, usize) -> Result<f64>,
) -> Result<Forest> {
    // A pair at the threshold shares some band 996 times in 1,000 or more.
    let rows = if threshold >= 0.65 { 4 } else { 3 };
    let bins = BINS as f64;
    let least = (bins * threshold - MARGIN * (bins * threshold * (1.0 - threshold)).sqrt()) as u8;
    let mut forest = Forest::new(sketches.len());
    let mut failures = vec![Failures::default(); sketches.len()];
    let mut refuted = HashSet::new();
    let mut sorted: Vec<(u64, u32)> = Vec::with_capacity(sketches.len());
    for band in (0..=BINS - rows).step_by(rows) {
        // The band's bins lead the key, and the bins after them order the bucket.
        let key = |sketch: &Sketch| u64::from_be_bytes(std::array::from_fn(|at| sketch[(band + at) % BINS]));
        sorted.clear();
        sorted.extend(sketches.iter().map(key).zip(0..));
        sorted.sort_unstable();
        for bucket in sorted.chunk_by(|a, b| (a.0 ^ b.0) >> (64 - 8 * rows) == 0) {
            for (at, &(_, a)) in bucket.iter().enumerate().skip(1) {
                task.proceed()?;
                for &(_, b) in bucket[..at].iter().rev().take(NEIGHBOURS) {
                    let (pair, a, b) = ((a.min(b), a.max(b)), a as usize, b as usize);
                    let estimate = agreement(&sketches[a], &sketches[b]);
                    if estimate < least || forest.root(a) == forest.root(b) {
                        continue;
                    }
                    if !failures[a].allow(estimate) || !failures[b].allow(estimate) || refuted.contains(&pair) {
                        continue;
                    }
                    match similarity(a, b)? {
                        exact if exact >= threshold => forest.join(a, b, exact),
                        _ => {
                            refuted.insert(pair);
                            failures[a].note(estimate);
                            failures[b].note(estimate);
                        }
                    }
                }
            }
        }
    }
    Ok(forest)
}

/// One text's failed confirmations. Without a bound, thousands of texts just under the threshold cost their square.
#[derive(Clone, Copy, Default)]
struct Failures {
    count: u8,
    highest_estimate: u8,
}

impl Failures {
    fn allow(self, estimate: u8) -> bool {
        self.count < FREE_FAILURES || estimate > self.highest_estimate
    }

    fn note(&mut self, estimate: u8) {
        *self = Self { count: self.count.saturating_add(1), highest_estimate: self.highest_estimate.max(estimate) };
    }
}

/// Disjoint sets of texts. A set's root is its first text.
struct Forest {
    parents: Vec<u32>,
    /// For a root, the weakest link of its set.
    weakest: Vec<f64>,
}

impl Forest {
    fn new(texts: usize) -> Self {
        Self { parents: (0..texts as u32).collect(), weakest: vec![1.0; texts] }
    }

    fn root(&mut self, mut text: usize) -> usize {
        while self.parents[text] as usize != text {
            self.parents[text] = self.parents[self.parents[text] as usize];
            text = self.parents[text] as usize;
        }
        text
    }

    fn join(&mut self, a: usize, b: usize, similarity: f64) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b) as u32;
        self.weakest[a.min(b)] = similarity.min(self.weakest[a]).min(self.weakest[b]);
    }
}

/// The shingles of stored texts, through a cache that is emptied when it is full.
struct Shingles<'a> {
    reader: &'a StoreReader,
    cache: HashMap<TextId, Rc<[u64]>>,
    cached: usize,
}

impl Shingles<'_> {
    fn similarity(&mut self, a: TextId, b: TextId) -> Result<f64> {
        let (a, b) = (self.of(a)?, self.of(b)?);
        Ok(if a.is_empty() || b.is_empty() { 0.0 } else { text::jaccard(&a, &b) })
    }

    /// Empty for a text that has been deleted meanwhile.
    fn of(&mut self, id: TextId) -> Result<Rc<[u64]>> {
        if let Some(shingles) = self.cache.get(&id) {
            return Ok(Rc::clone(shingles));
        }
        let shingles: Rc<[u64]> =
            self.reader.text(id)?.map(|text| text::shingles(&Words::of(&text))).unwrap_or_default().into();
        if self.cached + shingles.len() > CACHED_SHINGLES {
            self.cache.clear();
            self.cached = 0;
        }
        self.cached += shingles.len();
        self.cache.insert(id, Rc::clone(&shingles));
        Ok(shingles)
    }
}

#[cfg(test)]
mod tests;
