//! What a document filter means.

impl crate::DocumentFilter {
    /// Every field that is set must hold; within a list, any entry will do.
    #[doc(hidden)]
    pub fn selects(&self, document: &crate::Document) -> bool {
        fn allows<T: PartialEq>(list: &[T], value: &T) -> bool {
            list.is_empty() || list.contains(value)
        }
        let unknown = crate::Metadata::default();
        let metadata = document.metadata.as_ref().unwrap_or(&unknown);
        let millis = |time: &prost_types::Timestamp| (time.seconds, time.nanos / 1_000_000);
        let date = metadata.date.as_ref().map(millis);
        allows(&self.order_ids, &metadata.order_id)
            && allows(&self.author_ids, &metadata.author_id)
            && allows(&self.customer_ids, &metadata.customer_id)
            && allows(&self.roles, &metadata.role)
            && (self.labels.is_empty() || metadata.labels.iter().any(|label| self.labels.contains(label)))
            && self.since.as_ref().is_none_or(|since| date.is_some_and(|date| date >= millis(since)))
            && self.before.as_ref().is_none_or(|before| date.is_some_and(|date| date < millis(before)))
            && document.path.starts_with(&self.path_prefix)
    }
}
