//! Questions about finished reports that several parts ask.

use crate::api;

impl api::CheckSubmissionResponse {
    /// The reports that a reviewer reads: an archive's members, or else the one report.
    pub(crate) fn reports(&self) -> &[api::Report] {
        if self.members.is_empty() { self.report.as_slice() } else { &self.members }
    }
}

impl api::Report {
    /// Tells whether a report is of the same text as a stored document.
    pub(crate) fn text_hash(&self) -> i64 {
        xxhash_rust::xxh3::xxh3_64(self.text.as_bytes()) as i64
    }

    /// The counted words of the passages that have these ids.
    pub(crate) fn counted_words_of(&self, ids: &[u32]) -> Vec<std::ops::Range<usize>> {
        let ids: foldhash::HashSet<&u32> = ids.iter().collect();
        let named = self.passages().filter(|passage| ids.contains(&passage.id));
        named.filter_map(|passage| passage.counted_words).map(api::Span::range).collect()
    }

    /// The passages that count.
    pub(crate) fn passages(&self) -> impl Iterator<Item = &api::Passage> + Clone {
        self.sources.iter().flat_map(|source| &source.passages)
    }
}

impl api::Metadata {
    /// Whether the document may be a writer's work: a deliverable, or one whose role nobody knows.
    pub(crate) fn is_work(&self) -> bool {
        matches!(self.role(), api::Role::Deliverable | api::Role::Unspecified)
    }
}

impl api::Span {
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}
