//! Writes texts as one tantivy segment.
//!
//! tantivy's own writer looks each key up in a hash table. With a million buckets that waits for memory three times a
//! key, which would be over half of an ingest. Sorting the keys gives the same files.

use std::io;

use parking_lot::Mutex;
use tantivy::directory::TerminatingWrite;
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::{FieldNormReaders, FieldNormsSerializer, FieldNormsWriter};
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Field;
use tantivy::store::{Compressor, StoreWriter};
use tantivy::{DocId, Segment, TantivyDocument};

use super::packed::{self, BUCKET_CHARS, Key, STEM_CHARS};
use super::recipe::Layout;
use crate::matching::exhibits;
use crate::matching::text::Words;
use crate::model::parallel::in_order;
use crate::model::{Extracted, TextId};

/// Keys are first dealt into piles by this many leading bits, so that a pile is sorted within the processor's cache.
const PILE_BITS: u32 = 9;
/// Fewer keys than this are sorted sooner than a thread is started.
const KEYS_A_THREAD: usize = 100_000;

/// What any generation needs of a text.
pub struct Indexable {
    pub words: Words,
    exhibits: Vec<u32>,
}

impl Indexable {
    pub fn of(extracted: &Extracted) -> Self {
        Self { words: Words::of(extracted), exhibits: exhibits::keys(extracted) }
    }
}

/// A text, analysed for one generation.
pub struct Entry {
    pub(super) id: TextId,
    stems: Box<[u32]>,
    pairs: Box<[Key]>,
    fingerprints: Box<[Key]>,
    concepts: Box<[u32]>,
    exhibits: Box<[u32]>,
}

impl Entry {
    pub(super) fn new(layout: &Layout, id: TextId, Indexable { words, exhibits }: &Indexable) -> Self {
        let keys = |placed: &[(usize, Key)]| placed.iter().map(|&(_, key)| key).collect();
        Self {
            id,
            stems: words.bare_roots().into(),
            pairs: keys(&layout.pair_keys(words, 1)),
            fingerprints: keys(&layout.fingerprint_keys(words.terms())),
            concepts: layout.concept_keys(words).into(),
            exhibits: exhibits[..].into(),
        }
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<u32>() * (self.stems.len() + self.concepts.len() + self.exhibits.len())
            + size_of::<Key>() * (self.pairs.len() + self.fingerprints.len())
    }
}

/// `entries` are in the order of their ids.
pub(super) fn write(segment: &Segment, layout: &Layout, entries: &[Entry], threads: usize) -> tantivy::Result<()> {
    write_rows(segment, layout, entries)?;
    fail::fail_point!("index-segment");
    let lengths = FieldNormReaders::open(segment.open_read(SegmentComponent::FieldNorms)?)?;
    let mut files = InvertedIndexSerializer::open(segment)?;
    let mut ids = files.new_field(layout.id, entries.len() as u64, lengths.get_field(layout.id)?)?;
    for (entry, doc) in entries.iter().zip(0..) {
        ids.new_term_without_freq(tantivy::Term::from_field_u64(layout.id, entry.id.0).serialized_value_bytes())?;
        ids.write_doc(doc, 0, &[]);
        ids.close_term()?;
    }
    ids.close()?;

    let mut write = |field: Field, piles: Piles, chars: usize| {
        let kept = layout.schema.get_field_entry(field).field_type().index_record_option();
        let has_positions = kept.is_some_and(|kept| kept.has_positions());
        if piles.keys > 0 {
            let mut lists = files.new_field(field, piles.keys as u64, lengths.get_field(field)?)?;
            piles.each_term(threads, |term, postings| {
                lists.new_term(&packed::stem_term(term)[STEM_CHARS - chars..], postings.texts(), has_positions)?;
                postings.each_text(|doc, steps| lists.write_doc(doc, steps.len() as u32, steps));
                lists.close_term()
            })?;
            lists.close()?;
        }
        tantivy::Result::Ok(())
    };
    let keys =
        |of: fn(&Entry) -> &[Key]| Piles::of(entries, |entry| of(entry).iter().map(|key| (key.bucket, key.check)));
    let bare = |of: fn(&Entry) -> &[u32]| Piles::of(entries, |entry| of(entry).iter().map(|&stem| (stem, 0)));
    write(layout.stems, Piles::of(entries, |entry| entry.stems.iter().copied().zip(0..)), STEM_CHARS)?;
    write(layout.pairs, keys(|entry| &entry.pairs), BUCKET_CHARS)?;
    write(layout.fingerprints, keys(|entry| &entry.fingerprints), BUCKET_CHARS)?;
    write(layout.concepts, bare(|entry| &entry.concepts), STEM_CHARS)?;
    layout.exhibits.map_or(Ok(()), |field| write(field, bare(|entry| &entry.exhibits), STEM_CHARS))?;
    Ok(files.close()?)
}

/// The files that have a row for each text: its id, its length, and its stored fields, of which there are none.
fn write_rows(segment: &Segment, layout: &Layout, entries: &[Entry]) -> tantivy::Result<()> {
    let tokenizers = segment.index().fast_field_tokenizer().clone();
    let mut ids = FastFieldsWriter::from_schema_and_tokenizer_manager(&layout.schema, tokenizers)?;
    let mut lengths = FieldNormsWriter::for_schema(&layout.schema);
    let block_bytes = segment.index().settings().docstore_blocksize;
    let mut stored =
        StoreWriter::new(segment.open_write(SegmentComponent::Store)?, Compressor::None, block_bytes, false)?;
    for (entry, doc) in entries.iter().zip(0..) {
        let mut row = TantivyDocument::with_capacity(16);
        row.add_u64(layout.id, entry.id.0);
        ids.add_document(&row)?;
        stored.store(&row, &layout.schema)?;
        lengths.record(doc, layout.id, 1);
        lengths.record(doc, layout.stems, entry.stems.len() as u32);
    }
    let mut file = segment.open_write(SegmentComponent::FastFields)?;
    ids.serialize(&mut file, None)?;
    file.terminate()?;
    lengths.serialize(FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?, None)?;
    Ok(stored.close()?)
}

/// One field's keys. Each is a number that sorts by term, text and position; its pile gives the term's leading bits.
struct Piles {
    piles: Vec<(u32, Mutex<Vec<u64>>)>,
    keys: usize,
    doc_bits: u32,
    position_bits: u32,
}

/// The keys of one term, in order.
struct Postings<'a> {
    keys: &'a [u64],
    piles: &'a Piles,
    steps: &'a mut Vec<u32>,
}

fn low(bits: u32) -> u64 {
    (1 << bits) - 1
}

impl Piles {
    /// `keys` gives a text's terms, each with its position.
    fn of<'a, T, K: Iterator<Item = (u32, u32)>>(texts: &'a [T], keys: impl Fn(&'a T) -> K) -> Self {
        let width = |all: u32| u32::BITS - all.leading_zeros();
        let (terms, positions) = texts.iter().flat_map(&keys).fold((0, 0), |all, key| (all.0 | key.0, all.1 | key.1));
        let (doc_bits, position_bits) = (width(texts.len() as u32), width(positions));
        let term_bits = width(terms).saturating_sub(PILE_BITS).min(u64::BITS - doc_bits - position_bits);
        let mut sizes = vec![0; (terms >> term_bits) as usize + 1];
        texts.iter().flat_map(&keys).for_each(|(term, _)| sizes[(term >> term_bits) as usize] += 1);
        let mut piles = Vec::from_iter(sizes.iter().map(|&size| Vec::with_capacity(size)));
        for (text, doc) in texts.iter().zip(0..) {
            for (term, position) in keys(text) {
                let key = ((u64::from(term) & low(term_bits)) << doc_bits | doc) << position_bits | u64::from(position);
                piles[(term >> term_bits) as usize].push(key);
            }
        }
        let piles = piles.into_iter().zip(0..).map(|(pile, leading)| (leading << term_bits, Mutex::new(pile)));
        Self { piles: piles.collect(), keys: sizes.iter().sum(), doc_bits, position_bits }
    }

    /// In rising order. Other threads sort the next piles meanwhile.
    fn each_term(&self, threads: usize, mut take: impl FnMut(u32, Postings) -> io::Result<()>) -> io::Result<()> {
        let sorted = |(leading, pile): &(u32, Mutex<Vec<u64>>)| {
            let mut pile = std::mem::take(&mut *pile.lock());
            pile.sort_unstable();
            pile.dedup();
            (*leading, pile)
        };
        let (term, mut steps) = (|key: &u64| (key >> self.position_bits >> self.doc_bits) as u32, Vec::new());
        in_order(&self.piles, threads.min(self.keys / KEYS_A_THREAD), sorted, |(leading, pile)| {
            pile.chunk_by(|a, b| term(a) == term(b))
                .try_for_each(|keys| take(leading | term(&keys[0]), Postings { keys, piles: self, steps: &mut steps }))
        })
    }
}

impl Postings<'_> {
    /// Gives `each` a text and its positions, of which all but the first are steps from the one before.
    fn each_text(self, mut each: impl FnMut(DocId, &[u32])) {
        let Piles { doc_bits, position_bits, .. } = *self.piles;
        for own in self.keys.chunk_by(|a, b| a >> position_bits == b >> position_bits) {
            self.steps.clear();
            self.steps.push((own[0] & low(position_bits)) as u32);
            self.steps.extend(own.windows(2).map(|pair| (pair[1] - pair[0]) as u32));
            each((own[0] >> position_bits & low(doc_bits)) as DocId, self.steps);
        }
    }

    fn texts(&self) -> u32 {
        1 + self.keys.windows(2).filter(|pair| (pair[0] ^ pair[1]) >> self.piles.position_bits != 0).count() as u32
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_piles_give_each_key_once_and_in_order_however_wide_its_parts_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let (term_bits, position_bits) = (rng.u32(..=32), rng.u32(..=32));
            let (texts, keys) = if round == 0 { (3_000, 200) } else { (rng.usize(1..600), 6) };
            let mut text = || {
                let mut part = |bits| (rng.u64(..) & low(bits)) as u32;
                Vec::from_iter((0..part(16) % keys).map(|_| (part(term_bits), part(position_bits))))
            };
            let texts = Vec::from_iter((0..texts).map(|_| text()));
            let all = texts.iter().zip(0..).flat_map(|(own, doc)| own.iter().map(move |key| (key.0, doc, key.1)));
            let mut found = Vec::new();
            let read = Piles::of(&texts, |own| own.iter().copied()).each_term(2, |term, postings| {
                let mut holders = postings.texts();
                postings.each_text(|doc, steps| {
                    holders -= 1;
                    found.extend((1..=steps.len()).map(|end| (term, doc, steps[..end].iter().sum::<u32>())));
                });
                assert_eq!(holders, 0);
                Ok(())
            });
            assert!(read.is_ok() && found.into_iter().eq(BTreeSet::from_iter(all)), "round {round}");
        }
    }
}
