//! Gathers a report's documents into the sources that a reader counts: an order's drafts and final are one work.

use std::collections::HashMap;

use super::owners::{Owners, counted_words};
use crate::api;

/// One document, or all the versions of one order's work.
pub struct Work<'a> {
    /// The version that the report ranks first, which gives the work its name.
    pub lead: &'a api::Source,
    pub versions: Vec<&'a api::Source>,
}

/// A primary work, and the works that mostly repeat what it holds.
pub struct Group<'a> {
    pub primary: Work<'a>,
    pub others: Vec<Work<'a>>,
}

impl<'a> Work<'a> {
    pub fn sources(&self) -> impl Iterator<Item = &'a api::Source> {
        std::iter::once(self.lead).chain(self.versions.iter().copied())
    }

    pub fn is_among(&self, document_ids: &[String]) -> bool {
        self.sources().all(|source| source.document.as_ref().is_some_and(|known| document_ids.contains(&known.id)))
    }
}

/// Material attached to an order is someone else's work, and so stays a source of its own.
fn order_of(source: &api::Source) -> Option<&str> {
    let metadata = source.document.as_ref()?.metadata.as_ref()?;
    (metadata.is_work() && !metadata.order_id.is_empty()).then_some(&metadata.order_id)
}

pub fn works(sources: &[api::Source]) -> Vec<Work<'_>> {
    let (mut works, mut places) = (Vec::<Work>::new(), HashMap::new());
    for source in sources {
        let place = order_of(source).map_or(works.len(), |order| *places.entry(order).or_insert(works.len()));
        match works.get_mut(place) {
            Some(work) => work.versions.push(source),
            None => works.push(Work { lead: source, versions: Vec::new() }),
        }
    }
    works
}

/// Puts each work under the primary one that holds the most of its words, or under a library's text that holds half.
/// With none such, it stands alone.
pub fn fold(sources: &[api::Source]) -> Vec<Group<'_>> {
    let (mut groups, mut owners, mut public) = (Vec::<Group>::new(), Owners::default(), Owners::default());
    for work in works(sources) {
        let words: Vec<_> = work.sources().flat_map(|source| &source.passages).map(counted_words).collect();
        let all = || words.iter().cloned().flatten();
        let holder = || match public.of(all()) {
            (Some(article), elsewhere) if 2 * elsewhere <= all().count() => Some(article),
            _ => owners.of(all()).0,
        };
        match (!work.lead.primary).then(holder).flatten() {
            Some(group) => groups[group].others.push(work),
            None => {
                if work.lead.document.as_ref().is_some_and(|document| document.library.is_some()) {
                    words.iter().for_each(|words| public.give(words.clone(), groups.len()));
                }
                words.into_iter().for_each(|words| owners.give(words, groups.len()));
                groups.push(Group { primary: work, others: Vec::new() });
            }
        }
    }
    groups
}
