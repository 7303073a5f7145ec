//! Tells a store that has gone on from one that has gone back in time, as when an older copy is put in its place.

/// One state of one history of one corpus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub sequence: u64,
    pub corpus: i64,
    pub random: i64,
}

/// What a store is to whoever has seen it at some mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lineage {
    Own,
    /// It is the same corpus, and lacks changes that were seen.
    Behind,
    Foreign,
}

impl Lineage {
    /// `passed` is whether the store, which now holds `corpus`, has been at `seen`. The default mark has seen nothing.
    pub(super) fn of(seen: Mark, corpus: i64, passed: bool) -> Self {
        match seen.corpus == corpus {
            _ if seen == Mark::default() => Self::Own,
            true if passed => Self::Own,
            true => Self::Behind,
            false => Self::Foreign,
        }
    }
}
