//! Questions about finished reports that several parts ask.

impl crate::CheckSubmissionResponse {
    /// The reports that a reviewer reads: an archive's members, or else the one report.
    #[doc(hidden)]
    pub fn reports(&self) -> &[crate::Report] {
        if self.members.is_empty() { self.report.as_slice() } else { &self.members }
    }
}

impl crate::Report {
    /// Tells whether a report is of the same text as a stored document.
    #[doc(hidden)]
    pub fn text_hash(&self) -> i64 {
        xxhash_rust::xxh3::xxh3_64(self.text.as_bytes()) as i64
    }

    /// Every document that it names or quotes.
    #[doc(hidden)]
    pub fn documents(&self) -> impl Iterator<Item = &crate::Document> {
        let counted = self.sources.iter().map(|source| &source.document);
        let set_aside = self.set_aside.iter().map(|aside| &aside.document);
        counted.chain(set_aside).chain(self.leads.iter().map(|lead| &lead.document)).flatten()
    }

    /// Each list of passages, those that count first.
    #[doc(hidden)]
    pub fn passage_lists(&mut self) -> impl DoubleEndedIterator<Item = &mut Vec<crate::Passage>> {
        let counted = self.sources.iter_mut().map(|source| &mut source.passages);
        let set_aside = self.set_aside.iter_mut().map(|aside| &mut aside.passages);
        counted.chain(set_aside).chain(self.leads.iter_mut().map(|lead| &mut lead.passages))
    }

    /// The passages that count.
    #[doc(hidden)]
    pub fn passages(&self) -> impl Iterator<Item = &crate::Passage> + Clone {
        self.sources.iter().flat_map(|source| &source.passages)
    }
}

impl crate::Review {
    /// The counted words that are dismissed. A review from before stretches were kept has only its passages' ids.
    #[doc(hidden)]
    pub fn dismissed_words(&self, report: &crate::Report) -> Vec<std::ops::Range<usize>> {
        let ids: foldhash::HashSet<&u32> = self.dismissed_passage_ids.iter().collect();
        let named = report.passages().filter(|passage| ids.contains(&passage.id)).map(|passage| passage.counted_words);
        let stretches = self.dismissed_stretches.iter().map(|stretch| stretch.counted_words);
        stretches.chain(named).flatten().map(crate::Span::range).collect()
    }
}

impl crate::Job {
    /// The id of the job that this one revises or checks again; empty for a first round.
    #[doc(hidden)]
    pub fn follows(&self) -> &str {
        if self.recheck_of.is_empty() { &self.revision_of } else { &self.recheck_of }
    }

    #[doc(hidden)]
    pub fn review_of(&self, member: u32) -> Option<&crate::Review> {
        self.reviews.iter().find(|review| review.member == member)
    }

    /// Whether it checked an archive, whose reports are named after its members.
    #[doc(hidden)]
    pub fn is_archive(&self) -> bool {
        let is_member = |name: &str| name.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with('/'));
        self.reports.len() > 1 || self.reports.iter().any(|report| is_member(&report.name))
    }
}

impl crate::FlagKind {
    /// Whether a reviewer should look into it. The others are notes, or say how the report came about.
    #[doc(hidden)]
    pub fn is_warning(self) -> bool {
        !matches!(
            self,
            Self::Ocr | Self::ReportCut | Self::TextDeleted | Self::UncitedReferences | Self::FutureReferences
        )
    }
}

impl crate::Metadata {
    /// Whether the document may be a writer's work: a deliverable, or one whose role nobody knows.
    #[doc(hidden)]
    pub fn is_work(&self) -> bool {
        matches!(self.role(), crate::Role::Deliverable | crate::Role::Unspecified)
    }
}

impl crate::Span {
    #[doc(hidden)]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}
