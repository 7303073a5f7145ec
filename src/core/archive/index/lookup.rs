//! Finds the texts that hold each of many keys, in all segments at once.

use std::hint::black_box;
use std::io;
use std::ops::Range;

use tantivy::DocId;
use tantivy::directory::OwnedBytes;
use tantivy::positions::PositionReader;
use tantivy::postings::TermInfo;
use tantivy::schema::IndexRecordOption;

use super::packed::{self, Key};
use super::snapshot::{Lists, Segment, Snapshot, unreadable};
use crate::error::Result;
use crate::model::parallel;

/// tantivy packs postings in blocks of this many, and only the last is shorter.
const BLOCK_TEXTS: usize = 128;
const CACHE_LINE: usize = 64;
/// After this many, the processor fetches ahead by itself.
const TOUCHED_LINES: usize = 6;
/// More lists than this do not wait for memory together any better.
const TOUCHED_LISTS: usize = 16;

/// What the index is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Clue {
    Run(Key),
    Pair(Key),
    /// A deep rewrite breaks up the pairs, and keeps the names and terms.
    Word(u32),
}

/// The list in which a clue's holders stand.
struct Place<'a> {
    clue: usize,
    field: &'a Lists,
    info: TermInfo,
}

/// The live texts of one segment that hold each clue.
pub(super) struct Holders<'a> {
    pub segment: &'a Segment,
    docs: Vec<DocId>,
    of_clue: Vec<Range<usize>>,
}

impl Holders<'_> {
    pub fn of(&self, clue: usize) -> &[DocId] {
        &self.docs[self.of_clue[clue].clone()]
    }
}

impl Lists {
    fn find(&self, clue: usize, term: &[u8]) -> io::Result<Option<Place<'_>>> {
        Ok(self.inverted.terms().get(term)?.map(|info| Place { clue, field: self, info }))
    }
}

/// Reads a byte from each of a list's first cache lines. Such reads overlap, where decoding waits for each in turn.
fn touch(bytes: &OwnedBytes, range: &Range<usize>) -> u8 {
    let list = bytes.get(range.clone()).unwrap_or_default();
    list.iter().step_by(CACHE_LINE).take(TOUCHED_LINES).chain(list.last()).fold(0, |all, byte| all ^ byte)
}

/// tantivy writes the number of full blocks, the bit width of each, the blocks, and then the rest. That number and
/// each of the rest take seven bits a byte, and end in a byte whose top bit is set.
fn count_positions(list: &[u8]) -> Option<usize> {
    let (number, list) = list.split_at(list.iter().take(4).position(|&byte| byte >= 0x80)? + 1);
    let blocks = number.iter().rev().fold(0, |blocks, &byte| blocks << 7 | usize::from(byte & 0x7f));
    let (widths, list) = list.split_at_checked(blocks)?;
    let rest = list.get(widths.iter().map(|&bits| usize::from(bits)).sum::<usize>() * BLOCK_TEXTS / 8..)?;
    Some(blocks * BLOCK_TEXTS + rest.iter().map(|&byte| usize::from(byte >> 7)).sum::<usize>())
}

impl Place<'_> {
    /// Adds a bucket's checks to `steps`. Each of a text's checks after its first is the step from the one before.
    fn read_steps(&self, steps: &mut Vec<u32>) -> io::Result<()> {
        let (list, start) = (self.field.positions.slice(self.info.positions_range.clone()), steps.len());
        steps.resize(start + count_positions(&list).ok_or(io::ErrorKind::InvalidData)?, 0);
        PositionReader::open(list)?.read(0, &mut steps[start..]);
        Ok(())
    }

    /// Nearly always each text has one check, and then the texts need reading only if one is accepted.
    fn may_hold(&self, steps: &[u32], accept: impl Fn(u32) -> bool) -> bool {
        steps.len() != self.info.doc_freq as usize || steps.iter().fold(false, |any, &check| any | accept(check))
    }

    /// Gives `each` the texts of each block, and how many positions they have if that is `asked` for.
    fn blocks(&self, asked: IndexRecordOption, mut each: impl FnMut(&[DocId], &[u32])) -> io::Result<()> {
        let mut block = self.field.inverted.read_block_postings_from_terminfo(&self.info, asked)?;
        each(block.docs(), block.freqs());
        while block.block_len() == BLOCK_TEXTS {
            block.advance();
            each(block.docs(), block.freqs());
        }
        Ok(())
    }

    /// Adds the texts of a bucket that have a check which is accepted.
    fn read(&self, steps: &[u32], accept: impl Fn(u32) -> bool, found: &mut Vec<DocId>) -> io::Result<()> {
        let (has_one_each, mut steps) = (steps.len() == self.info.doc_freq as usize, steps.iter());
        if has_one_each {
            return self.blocks(IndexRecordOption::Basic, |docs, _| {
                // No branch on whether a check is accepted could be foreseen.
                let (mut kept, mut count) = ([0; BLOCK_TEXTS], 0);
                for (&doc, &check) in docs.iter().zip(steps.by_ref()) {
                    kept[count % BLOCK_TEXTS] = doc;
                    count += usize::from(accept(check));
                }
                found.extend(&kept[..count]);
            });
        }
        let sum = |(check, any): (u32, bool), step: &u32| {
            (check.wrapping_add(*step), any | accept(check.wrapping_add(*step)))
        };
        self.blocks(IndexRecordOption::WithFreqs, |docs, counts| {
            for (&doc, &count) in docs.iter().zip(counts) {
                found.extend(steps.by_ref().take(count as usize).fold((0, false), sum).1.then_some(doc));
            }
        })
    }
}

impl Snapshot {
    /// Each segment's holders of the clues. A clue whose lists have over `most` texts more than usual gets none.
    pub(super) fn holders(&self, clues: &[Clue], most: impl Fn(Clue) -> u32) -> Result<Vec<Holders<'_>>> {
        let places = parallel::map(self.segments(), |segment| segment.places(clues));
        let mut places = places.into_iter().collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
        let mut lengths = vec![0; clues.len()];
        places.iter().flatten().for_each(|place| lengths[place.clue] += place.info.doc_freq);
        let pairs = self.segments().iter().map(|segment| segment.pairs.inverted.total_num_tokens()).sum::<u64>();
        let usual = (pairs >> self.layout.file.fields.pairs.bucket_bits) as u32;
        let others = |clue: usize| if matches!(clues[clue], Clue::Pair(_)) { usual } else { 0 };
        for own in &mut places {
            own.retain(|place| lengths[place.clue].saturating_sub(others(place.clue)) <= most(clues[place.clue]));
        }
        let found = parallel::map(self.segments().iter().zip(&places), |(segment, own)| self.read(segment, own, clues));
        found.into_iter().collect::<io::Result<_>>().map_err(unreadable)
    }

    fn read<'a>(&self, segment: &'a Segment, places: &[Place], clues: &[Clue]) -> io::Result<Holders<'a>> {
        let (mut docs, mut of_clue) = (Vec::new(), vec![0..0; clues.len()]);
        let (mut steps, mut open, mut list) = (Vec::new(), Vec::new(), Vec::new());
        let is_run = |key: Key| move |check| self.layout.fingerprints_agree(check, key.check);
        let is_pair = |key: Key| move |check| check == key.check;
        for some in places.chunks(TOUCHED_LISTS) {
            let buckets = some.iter().filter(|place| !matches!(clues[place.clue], Clue::Word(_)));
            black_box(buckets.fold(0, |all, place| all ^ touch(&place.field.positions, &place.info.positions_range)));
            steps.clear();
            for place in some {
                let start = steps.len();
                let is_open = match clues[place.clue] {
                    Clue::Run(key) => {
                        place.read_steps(&mut steps).map(|()| place.may_hold(&steps[start..], is_run(key)))?
                    }
                    Clue::Pair(key) => {
                        place.read_steps(&mut steps).map(|()| place.may_hold(&steps[start..], is_pair(key)))?
                    }
                    Clue::Word(_) => true,
                };
                open.extend(is_open.then_some((place, start..steps.len())));
            }
            black_box(
                open.iter().fold(0, |all, (place, _)| all ^ touch(&place.field.postings, &place.info.postings_range)),
            );
            for (place, own) in open.drain(..) {
                match clues[place.clue] {
                    Clue::Run(key) => place.read(&steps[own], is_run(key), &mut list)?,
                    Clue::Pair(key) => place.read(&steps[own], is_pair(key), &mut list)?,
                    Clue::Word(_) => place.blocks(IndexRecordOption::Basic, |docs, _| list.extend(docs))?,
                }
                let start = docs.len() - of_clue[place.clue].len();
                segment.keep_live(&mut list);
                docs.append(&mut list);
                of_clue[place.clue] = start..docs.len();
            }
        }
        Ok(Holders { segment, docs, of_clue })
    }
}

impl Segment {
    /// In the order of the clues.
    fn places(&self, clues: &[Clue]) -> io::Result<Vec<Place<'_>>> {
        let mut places = Vec::with_capacity(clues.len());
        for (number, &clue) in clues.iter().enumerate() {
            match clue {
                Clue::Run(key) => places.extend(self.fingerprints.find(number, &packed::bucket_term(key))?),
                Clue::Pair(key) => places.extend(self.pairs.find(number, &packed::bucket_term(key))?),
                Clue::Word(stem) => {
                    for field in &self.roots {
                        places.extend(field.find(number, &packed::stem_term(stem))?);
                    }
                }
            }
        }
        Ok(places)
    }

    /// A damaged list can name texts beyond the last.
    fn keep_live(&self, docs: &mut Vec<DocId>) {
        let end = self.reader.max_doc();
        if self.reader.has_deletes() || docs.iter().max().is_some_and(|&last| last >= end) {
            docs.retain(|&doc| doc < end && !self.reader.is_deleted(doc));
        }
    }
}

#[cfg(test)]
mod tests {
    use tantivy::positions::PositionSerializer;

    use super::count_positions;

    #[test]
    fn it_counts_the_positions_that_tantivy_wrote() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in (0..300).chain([16_383, 16_384, 40_000]) {
            let (mut list, most) = (Vec::new(), 1 << rng.u32(..24));
            let mut serializer = PositionSerializer::new(&mut list);
            serializer.write_positions_delta(&Vec::from_iter((0..count).map(|_| rng.u32(..most))));
            serializer.close_term().and_then(|()| serializer.close()).unwrap();
            assert_eq!(count_positions(&list), Some(count));
        }
    }
}
