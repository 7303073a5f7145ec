//! What a document filter means.

use crate::api;
use crate::model::time;

/// Every field that is set must hold; within a list, any entry will do.
pub fn selects(filter: &api::DocumentFilter, document: &api::Document) -> bool {
    fn allows<T: PartialEq>(list: &[T], value: &T) -> bool {
        list.is_empty() || list.contains(value)
    }
    let unknown = api::Metadata::default();
    let metadata = document.metadata.as_ref().unwrap_or(&unknown);
    let date = metadata.date.as_ref().map(time::to_millis);
    allows(&filter.order_ids, &metadata.order_id)
        && allows(&filter.author_ids, &metadata.author_id)
        && allows(&filter.roles, &metadata.role)
        && (filter.labels.is_empty() || metadata.labels.iter().any(|label| filter.labels.contains(label)))
        && filter.since.as_ref().is_none_or(|since| date.is_some_and(|date| date >= time::to_millis(since)))
        && filter.before.as_ref().is_none_or(|before| date.is_some_and(|date| date < time::to_millis(before)))
        && document.path.starts_with(&filter.path_prefix)
}
