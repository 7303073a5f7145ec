//! An unchanging view of a generation, and the look-up of keys in it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tantivy::columnar::Column;
use tantivy::directory::{CompositeFile, OwnedBytes};
use tantivy::fieldnorm::FieldNormReader;
use tantivy::positions::PositionReader;
use tantivy::postings::TermInfo;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{Directory, DocId, InvertedIndexReader, Searcher, SegmentReader};

use super::packed::Key;
use super::recipe::Layout;
use super::{Recipe, packed};
use crate::error::{Error, Reason, Result};
use crate::model::TextId;

/// tantivy packs postings in blocks of this many, and only the last is shorter.
const BLOCK_TEXTS: usize = 128;
const CACHE_LINE: usize = 64;
/// After this many, the processor fetches ahead by itself.
const TOUCHED_LINES: usize = 6;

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
    /// The stems, and the concepts if any text has some.
    roots: Vec<Arc<InvertedIndexReader>>,
    lengths: FieldNormReader,
    pairs: Keys,
    fingerprints: Keys,
}

/// One segment's field of keys.
struct Keys {
    inverted: Arc<InvertedIndexReader>,
    /// Read directly: a bucket's checks decode several times faster in one piece than text by text.
    positions: OwnedBytes,
    /// Only touched, to have them in the processor's cache before tantivy reads them.
    postings: OwnedBytes,
}

impl Keys {
    fn open(searcher: &Searcher, reader: &SegmentReader, field: Field) -> tantivy::Result<Self> {
        let part = |extension: &str| {
            // The reader has the file mapped, so the directory finds it even if a merge has removed it since.
            let name = format!("{}.{extension}", reader.segment_id().uuid_string());
            let file = CompositeFile::open(&searcher.index().directory().open_read(Path::new(&name))?)?;
            tantivy::Result::Ok(file.open_read(field).map_or(Ok(OwnedBytes::empty()), |slice| slice.read_bytes())?)
        };
        Ok(Self { inverted: reader.inverted_index(field)?, positions: part("pos")?, postings: part("idx")? })
    }

    /// Reads a byte from each of a bucket's first cache lines. Such reads overlap, where decoding waits for each in turn.
    fn touch(&self, info: &TermInfo) -> u8 {
        let lines = |bytes: &OwnedBytes, range: &Range<usize>| {
            let firsts = (range.start..range.end + CACHE_LINE).step_by(CACHE_LINE).take(TOUCHED_LINES);
            firsts.fold(0, |all, at| all ^ bytes.get(at).copied().unwrap_or(0))
        };
        lines(&self.postings, &info.postings_range) ^ lines(&self.positions, &info.positions_range)
    }
}

/// Looks keys up, and keeps its buffers from one to the next.
pub(super) struct Finder<'a> {
    segments: Vec<(&'a Segment, &'a Keys)>,
    buckets: Vec<(&'a Segment, &'a Keys, TermInfo)>,
    /// How many entries a bucket holds on average.
    usual: u32,
    checks: Vec<u32>,
    slots: Vec<Slot>,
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
            let concepts = layout.concepts.map(|field| reader.inverted_index(field)).transpose()?;
            let concepts = concepts.filter(|field| field.terms().num_terms() > 0);
            Ok(Segment {
                first,
                reader: reader.clone(),
                ids: reader.fast_fields().u64(&layout.file.fields.id.name)?,
                roots: std::iter::once(reader.inverted_index(layout.stems)?).chain(concepts).collect(),
                lengths: reader.get_fieldnorms_reader(layout.stems)?,
                pairs: Keys::open(&searcher, reader, layout.pairs)?,
                fingerprints: Keys::open(&searcher, reader, layout.fingerprints)?,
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

    /// Fills `found` with the live texts that have a stem, each with its coded length, unless over `most` do.
    pub(super) fn stem_holders(&self, stem: u32, most: u32, found: &mut Vec<(Slot, u8)>) -> Result<()> {
        found.clear();
        let mut lists = Vec::with_capacity(self.segments.len());
        let mut holders = 0;
        for (segment, field) in self.segments.iter().flat_map(|own| own.roots.iter().map(move |field| (own, field))) {
            let info = field.terms().get(packed::stem_term(stem)).map_err(unreadable)?;
            holders += info.as_ref().map_or(0, |info| info.doc_freq);
            if holders > most {
                return Ok(());
            }
            lists.extend(info.map(|info| (segment, field, info)));
        }
        for (segment, field, info) in lists {
            let list = field.read_block_postings_from_terminfo(&info, IndexRecordOption::Basic);
            let mut block = list.map_err(unreadable)?;
            while block.block_len() > 0 {
                let live = block
                    .docs()
                    .iter()
                    .filter(|&&doc| doc < segment.reader.max_doc() && !segment.reader.is_deleted(doc));
                found.extend(live.map(|&doc| (segment.first + doc, segment.lengths.fieldnorm_id(doc))));
                block.advance();
            }
        }
        Ok(())
    }

    /// The mean number of words in a text.
    pub(super) fn mean_length(&self) -> f32 {
        self.segments.iter().map(|segment| segment.roots[0].total_num_tokens()).sum::<u64>() as f32
            / self.slots().max(1) as f32
    }

    pub(super) fn finder(&self, field: KeyField) -> Finder<'_> {
        let segments = self.segments.iter().map(|segment| match field {
            KeyField::Pairs => (segment, &segment.pairs),
            KeyField::Fingerprints => (segment, &segment.fingerprints),
        });
        let segments: Vec<_> = segments.collect();
        let bits = match field {
            KeyField::Pairs => self.layout.file.fields.pairs.bucket_bits,
            KeyField::Fingerprints => self.layout.file.fields.fingerprints.bucket_bits,
        };
        let usual = (segments.iter().map(|(_, keys)| keys.inverted.total_num_tokens()).sum::<u64>() >> bits) as u32;
        Finder { segments, usual, buckets: Vec::new(), checks: Vec::new(), slots: Vec::new() }
    }
}

impl Finder<'_> {
    /// The live texts that hold a check that `accept`s in the key's bucket.
    /// A bucket with over `most` texts more than usual gives none.
    pub(super) fn holders(&mut self, key: Key, most: u32, accept: impl Fn(u32) -> bool) -> Result<&[Slot]> {
        self.slots.clear();
        self.buckets.clear();
        for &(segment, keys) in &self.segments {
            let info = keys.inverted.terms().get(packed::bucket_term(key)).map_err(unreadable)?;
            self.buckets.extend(info.map(|info| (segment, keys, info)));
        }
        if self.buckets.iter().map(|(_, _, info)| info.doc_freq).sum::<u32>() > most.saturating_add(self.usual) {
            return Ok(&[]);
        }
        std::hint::black_box(self.buckets.iter().fold(0, |all, (_, keys, info)| all ^ keys.touch(info)));
        for (segment, keys, info) in &self.buckets {
            let mut block = keys
                .inverted
                .read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs)
                .map_err(unreadable)?;
            let mut positions =
                PositionReader::open(keys.positions.slice(info.positions_range.clone())).map_err(unreadable)?;
            let mut offset = 0;
            while block.block_len() > 0 {
                self.checks.resize(block.freqs().iter().sum::<u32>() as usize, 0);
                positions.read(offset, &mut self.checks);
                offset += self.checks.len() as u64;
                let mut steps = self.checks.iter();
                for (&doc, &count) in block.docs().iter().zip(block.freqs()) {
                    // A text's positions are stored as steps from one to the next.
                    let sum = |(check, found): (u32, bool), step: &u32| {
                        (check.wrapping_add(*step), found | accept(check.wrapping_add(*step)))
                    };
                    let (_, found) = steps.by_ref().take(count as usize).fold((0, false), sum);
                    if found && doc < segment.reader.max_doc() && !segment.reader.is_deleted(doc) {
                        self.slots.push(segment.first + doc);
                    }
                }
                if block.block_len() < BLOCK_TEXTS {
                    break;
                }
                block.advance();
            }
        }
        Ok(&self.slots)
    }
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::IndexUnavailable, format!("the index cannot be read ({cause}); `corpusd reindex` rebuilds it"))
}
