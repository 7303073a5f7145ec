//! What a text shows beside its wording: the works that it cites, the numbers in its tables, and its figures.
//!
//! Each becomes a few keys that survive a change of style or format. The index holds them, so any change to a key
//! needs a new schema version.

pub mod cells;
pub mod figures;
pub mod works;

use std::hash::Hasher;

use xxhash_rust::xxh3::Xxh3Default;

use crate::model::Extracted;
use crate::text::citations::listed_works;

/// The index keeps this many of a text's runs of cells: those with the least keys, on which copies agree.
const RUNS_KEPT: usize = 128;

/// The keys under which the index holds a text, sorted.
pub fn keys(extracted: &Extracted) -> Vec<u32> {
    let mut keys = cells::keys(extracted);
    keys.truncate(RUNS_KEPT);
    keys.extend(listed_works(extracted).iter().flat_map(|listed| works::keys(&listed.work)));
    keys.extend(extracted.figures.iter().flat_map(figures::keys));
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// `kind` keeps keys of different kinds apart.
fn key<Part: AsRef<[u8]>>(kind: &str, parts: impl IntoIterator<Item = Part>) -> u32 {
    let mut hasher = Xxh3Default::new();
    hasher.write(kind.as_bytes());
    for part in parts {
        hasher.write(b" ");
        hasher.write(part.as_ref());
    }
    hasher.finish() as u32
}
