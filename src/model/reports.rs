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

    /// The counted words that only the passages with these ids hold.
    pub(crate) fn counted_words_of(&self, ids: &[u32]) -> Vec<std::ops::Range<usize>> {
        let ids: foldhash::HashSet<&u32> = ids.iter().collect();
        let mut gone = vec![false; self.words.map_or(0, |words| words.counted as usize)];
        for named in [true, false] {
            let passages = self.passages().filter(|passage| ids.contains(&passage.id) == named);
            let spans = passages.filter_map(|passage| passage.counted_words);
            spans.for_each(|span| gone.get_mut(span.range()).unwrap_or_default().fill(named));
        }
        let mut end = 0;
        let stretches = gone.chunk_by(|a, b| a == b).filter_map(|same| {
            end += same.len();
            same[0].then(|| end - same.len()..end)
        });
        stretches.collect()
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
