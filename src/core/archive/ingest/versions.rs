//! Keeps the text that a writer's document had before it was replaced, so that replacing it hides and erases nothing.

use foldhash::HashSet;

use crate::api::Role;
use crate::archive::store::{Changes, Field, Rank, Record, Target};
use crate::error::Result;
use crate::matching::text::{Words, run_hashes};

/// A word is still there if the newer text has a run of this many around it.
const KEPT_RUN: usize = 5;
/// Fewer lost words are corrections: in a row, and in all.
const LOST_RUN: usize = 8;
const LOST_WORDS: usize = 25;

/// Call it before `new` is saved in place of `old`.
pub fn keep_earlier_version(changes: &mut Changes, old: &Record, new: &Record) -> Result<()> {
    if !old.is_writers()
        || old.text == new.text
        || changes.records(Target::VersionsOf(old.id))?.iter().any(|version| version.text == old.text)
        || !loses_text(&Words::of(&changes.text(old.text)?), &Words::of(&changes.text(new.text)?))
    {
        return Ok(());
    }
    let mut version = Record {
        path: format!("{} (earlier version)", old.path).trim_start().to_owned(),
        metadata: old.metadata.clone(),
        first_date: old.first_date,
        last_date: old.last_date,
        format: old.format,
        properties: old.properties.clone(),
        // Its file is gone, so no later reader can read it again.
        extractor: u32::MAX,
        version_of: Some(old.id),
        ..Record::new(old.text)
    };
    version.metadata.set_role(Role::Deliverable);
    if old.root.is_none() || old.rank(Field::Date) >= Rank::Export {
        version.set_rank(Field::Date, Rank::Stated);
    }
    changes.save(None, version).map(drop)
}

fn loses_text(old: &Words, new: &Words) -> bool {
    let held = HashSet::from_iter(run_hashes(new.terms(), KEPT_RUN));
    let kept = run_hashes(old.terms(), KEPT_RUN).enumerate().filter(|(_, run)| held.contains(run));
    let (mut reached, mut all) = (0, 0);
    kept.map(|(start, _)| start).chain([old.len()]).any(|start| {
        let lost = start.saturating_sub(std::mem::replace(&mut reached, start + KEPT_RUN));
        all += lost;
        lost >= LOST_RUN || all >= LOST_WORDS
    })
}
