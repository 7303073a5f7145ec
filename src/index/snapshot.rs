//! An unchanging view of a generation, and the look-up of keys in it.

use std::sync::Arc;

use tantivy::columnar::Column;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader, Searcher, SegmentReader, TERMINATED};

use super::keys::Key;
use super::recipe::Layout;
use super::{Recipe, packed};
use crate::error::{Error, Reason, Result};
use crate::model::TextId;

#[derive(Clone)]
pub struct Snapshot {
    pub(super) searcher: Searcher,
    pub(super) layout: Arc<Layout>,
    segments: Arc<[Segment]>,
}

struct Segment {
    /// The slot of its first document.
    first: Slot,
    reader: SegmentReader,
    ids: Column<u64>,
    pairs: Arc<InvertedIndexReader>,
    fingerprints: Arc<InvertedIndexReader>,
}

/// A text's number within one snapshot.
pub(super) type Slot = u32;

#[derive(Clone, Copy)]
pub(super) enum KeyField {
    Pairs,
    Fingerprints,
}

impl Snapshot {
    pub(super) fn new(searcher: Searcher, layout: Arc<Layout>) -> tantivy::Result<Self> {
        let mut next = 0;
        let segments = searcher.segment_readers().iter().map(|reader| {
            let first = next;
            next += reader.max_doc();
            Ok(Segment {
                first,
                reader: reader.clone(),
                ids: reader.fast_fields().u64(&layout.file.fields.id.name)?,
                pairs: reader.inverted_index(layout.pairs)?,
                fingerprints: reader.inverted_index(layout.fingerprints)?,
            })
        });
        Ok(Self { segments: segments.collect::<tantivy::Result<_>>()?, searcher, layout })
    }

    pub fn recipe(&self) -> &Recipe {
        &self.layout.recipe
    }

    pub fn texts(&self) -> u32 {
        self.searcher.num_docs() as u32
    }

    pub fn text_ids(&self) -> Result<Vec<TextId>> {
        let of_segment = |segment: &Segment| {
            segment.reader.doc_ids_alive().filter_map(|doc| segment.ids.first(doc)).map(TextId).collect::<Vec<_>>()
        };
        Ok(self.segments.iter().flat_map(of_segment).collect())
    }

    pub fn contains(&self, id: TextId) -> Result<bool> {
        let term = tantivy::Term::from_field_u64(self.layout.id, id.0);
        let query = tantivy::query::TermQuery::new(term, IndexRecordOption::Basic);
        Ok(self.searcher.search(&query, &tantivy::collector::Count).map_err(unreadable)? > 0)
    }

    pub(super) fn slots(&self) -> usize {
        self.segments.last().map_or(0, |last| (last.first + last.reader.max_doc()) as usize)
    }

    pub(super) fn text_at(&self, slot: Slot) -> Option<TextId> {
        let segment = self.segments.partition_point(|segment| segment.first <= slot).checked_sub(1)?;
        self.text_in(segment, slot - self.segments[segment].first)
    }

    pub(super) fn text_in(&self, segment: usize, doc: DocId) -> Option<TextId> {
        self.segments.get(segment)?.ids.first(doc).map(TextId)
    }

    /// Fills `slots` with the live texts that hold a check that `accept`s in the key's bucket.
    /// A bucket with more than `most` texts gives none.
    pub(super) fn holders(
        &self,
        (field, key): (KeyField, Key),
        most: u32,
        accept: impl Fn(u32) -> bool,
        slots: &mut Vec<Slot>,
    ) -> Result<()> {
        slots.clear();
        let mut buckets = Vec::with_capacity(self.segments.len());
        for segment in self.segments.iter() {
            let inverted = match field {
                KeyField::Pairs => &segment.pairs,
                KeyField::Fingerprints => &segment.fingerprints,
            };
            let info = inverted.terms().get(packed::bucket_term(key)).map_err(unreadable)?;
            buckets.extend(info.map(|info| (segment, inverted, info)));
        }
        if buckets.iter().map(|(_, _, info)| info.doc_freq).sum::<u32>() > most {
            return Ok(());
        }
        let mut checks = Vec::new();
        for (segment, inverted, info) in buckets {
            let mut postings = inverted
                .read_postings_from_terminfo(&info, IndexRecordOption::WithFreqsAndPositions)
                .map_err(unreadable)?;
            while postings.doc() != TERMINATED {
                postings.positions(&mut checks);
                let doc = postings.doc();
                if checks.iter().any(|&check| accept(check))
                    && doc < segment.reader.max_doc()
                    && !segment.reader.is_deleted(doc)
                {
                    slots.push(segment.first + doc);
                }
                postings.advance();
            }
        }
        Ok(())
    }
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::IndexUnavailable, format!("the index cannot be read ({cause}); `corpusd reindex` rebuilds it"))
}
