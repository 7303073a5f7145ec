//! Recognises the files of erased documents, wherever they are now, so that a scan does not bring them back.

use std::collections::{HashMap, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::walk::Seen;
use super::{Ingester, Scan};
use crate::archive::store::{FileRow, Tombstone, name_hash};
use crate::error::Result;

impl Ingester<'_> {
    /// The tombstones of the files that were seen, by the files' numbers.
    ///
    /// A file is known by its identity; else by its size and time, at its place or with the same bytes; and only
    /// then by its place alone. So a renamed file stays buried, and a new one can take its old name.
    pub(super) fn buried(
        &self,
        scan: &Scan,
        seen: &[Seen],
        known: &HashMap<PathBuf, FileRow>,
    ) -> Result<HashMap<usize, Vec<Tombstone>>> {
        let stones = self.store.read()?.tombstones()?;
        let mut buried: HashMap<usize, Vec<Tombstone>> = HashMap::new();
        if stones.is_empty() {
            return Ok(buried);
        }
        let places: Vec<i64> =
            seen.iter().map(|seen| name_hash(scan.absolute(&seen.path).as_os_str().as_bytes())).collect();
        let by_place: HashMap<i64, usize> = places.iter().copied().zip(0..).collect();
        let (mut by_identity, mut by_stamp) =
            (HashMap::<i64, Vec<usize>>::new(), HashMap::<(i64, i64), Vec<usize>>::new());
        for (number, file) in seen.iter().enumerate() {
            file.identity.inspect(|&identity| by_identity.entry(identity).or_default().push(number));
            by_stamp.entry((file.stamp.size, file.stamp.modified)).or_default().push(number);
        }
        let mut moves = Vec::new();
        for stone in stones {
            let itself =
                stone.marks.identity.and_then(|identity| by_identity.get(&identity)).map_or(&[][..], Vec::as_slice);
            let alike = by_stamp.get(&(stone.size, stone.modified)).map_or(&[][..], Vec::as_slice);
            let at_place = by_place.get(&stone.place);
            let has_its_bytes = |number: &&usize| {
                let bytes = || self.extractor.load(&scan.absolute(&seen[**number].path));
                !known.contains_key(&seen[**number].path)
                    && bytes().is_ok_and(|bytes| xxh3_64(&bytes) as i64 == stone.marks.digest)
            };
            let sure = (at_place.filter(|number| itself.contains(number)).or(itself.first()))
                .or(at_place.filter(|number| alike.contains(number)))
                .or_else(|| alike.iter().find(has_its_bytes));
            let Some(&number) = sure.or(at_place) else { continue };
            let Seen { stamp, identity, .. } = seen[number];
            let differs = (places[number], stamp.size, stamp.modified, identity)
                != (stone.place, stone.size, stone.modified, stone.marks.identity);
            // A look at part of the root cannot tell an edit from a rename and a new file.
            moves.extend((differs && (sure.is_some() || scan.is_whole())).then_some((
                stone,
                places[number],
                stamp,
                identity,
            )));
            buried.entry(number).or_default().push(stone);
        }
        if scan.restore_deleted && !scan.dry {
            self.store.change(self.task, |changes| {
                buried.values().flatten().try_for_each(|stone| changes.remove_tombstone(stone))
            })?;
        } else if !moves.is_empty() && !scan.dry {
            self.store.change(self.task, |changes| {
                moves.iter().try_for_each(|(stone, place, stamp, identity)| {
                    changes.move_tombstone(stone, *place, *stamp, *identity)
                })
            })?;
        }
        Ok(buried)
    }
}

/// Which parts of one file stay out.
#[derive(Clone, Default)]
pub(super) struct Barred {
    pub whole: bool,
    members: HashSet<i64>,
}

impl Barred {
    pub fn by<'a>(stones: impl IntoIterator<Item = &'a Tombstone>) -> Self {
        let members: Vec<Option<i64>> = stones.into_iter().map(|stone| stone.member).collect();
        Self { whole: members.contains(&None), members: members.into_iter().flatten().collect() }
    }

    pub fn covers(&self, member: &str) -> bool {
        self.whole || (!self.members.is_empty() && self.members.contains(&name_hash(member.as_bytes())))
    }

    pub fn members(&self) -> usize {
        self.members.len()
    }
}
