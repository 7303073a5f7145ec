//! An unchanging view of a generation.

use std::path::Path;
use std::sync::Arc;

use tantivy::columnar::Column;
use tantivy::directory::{CompositeFile, OwnedBytes};
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{Directory, DocId, InvertedIndexReader, Searcher, SegmentReader};

use super::Recipe;
use super::recipe::Layout;
use crate::error::{Error, Reason, Result};
use crate::model::TextId;

#[derive(Clone)]
pub struct Snapshot {
    pub(super) searcher: Searcher,
    pub(super) layout: Arc<Layout>,
    segments: Arc<[Segment]>,
}

pub(super) struct Segment {
    pub reader: SegmentReader,
    ids: Column<u64>,
    /// The stems, and the concepts if any text has some.
    pub roots: Vec<Lists>,
    pub lengths: FieldNormReader,
    pub pairs: Lists,
    pub fingerprints: Lists,
}

/// One field of one segment.
pub(super) struct Lists {
    pub inverted: Arc<InvertedIndexReader>,
    /// Read directly: a bucket's checks decode several times faster in one piece than text by text.
    pub positions: OwnedBytes,
    /// Only touched, to have them in the processor's cache before tantivy reads them.
    pub postings: OwnedBytes,
}

impl Lists {
    fn open(searcher: &Searcher, reader: &SegmentReader, field: Field) -> tantivy::Result<Self> {
        let part = |extension: &str| {
            // The reader has the file mapped, so the directory finds it even if a merge has removed it since.
            let name = format!("{}.{extension}", reader.segment_id().uuid_string());
            let file = CompositeFile::open(&searcher.index().directory().open_read(Path::new(&name))?)?;
            tantivy::Result::Ok(file.open_read(field).map_or(Ok(OwnedBytes::empty()), |slice| slice.read_bytes())?)
        };
        Ok(Self { inverted: reader.inverted_index(field)?, positions: part("pos")?, postings: part("idx")? })
    }
}

impl Segment {
    pub fn text(&self, doc: DocId) -> Option<TextId> {
        self.ids.first(doc).map(TextId)
    }
}

impl Snapshot {
    pub(super) fn new(searcher: Searcher, layout: Arc<Layout>) -> tantivy::Result<Self> {
        let segments = searcher.segment_readers().iter().map(|reader| {
            let lists = |field| Lists::open(&searcher, reader, field);
            let concepts = Some(lists(layout.concepts)?).filter(|field| field.inverted.terms().num_terms() > 0);
            Ok(Segment {
                reader: reader.clone(),
                ids: reader.fast_fields().u64(&layout.file.fields.id.name)?,
                roots: std::iter::once(lists(layout.stems)?).chain(concepts).collect(),
                lengths: reader.get_fieldnorms_reader(layout.stems)?,
                pairs: lists(layout.pairs)?,
                fingerprints: lists(layout.fingerprints)?,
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
        let of_segment =
            |segment: &Segment| segment.reader.doc_ids_alive().filter_map(|doc| segment.text(doc)).collect::<Vec<_>>();
        Ok(self.segments.iter().flat_map(of_segment).collect())
    }

    pub fn contains(&self, id: TextId) -> Result<bool> {
        let term = tantivy::Term::from_field_u64(self.layout.id, id.0);
        let query = tantivy::query::TermQuery::new(term, IndexRecordOption::Basic);
        Ok(self.searcher.search(&query, &tantivy::collector::Count).map_err(unreadable)? > 0)
    }

    pub(super) fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// The mean number of words in a text.
    pub(super) fn mean_length(&self) -> f32 {
        let words: u64 = self.segments.iter().map(|segment| segment.roots[0].inverted.total_num_tokens()).sum();
        words as f32 / self.segments.iter().map(|segment| segment.reader.max_doc()).sum::<u32>().max(1) as f32
    }
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::IndexUnavailable, "the index cannot be read")
        .hint(format!(" ({cause}); `corpusd reindex` rebuilds it"))
}
