//! Widens the dismissal of one passage to its stretch of the submission, for every source that holds it.

use std::collections::BTreeSet;

use super::findings::{Findings, Match, within};
use crate::api;
use crate::check::lies_in;
use crate::error::{Error, Result};

/// The dismissed passages once the stretch of passage `id` is dismissed, or counted again.
pub fn with_stretch(report: &api::Report, before: &[u32], id: u32, dismiss: bool) -> Result<Vec<u32>> {
    let matches = Findings::of(report, None).matches;
    let chosen = matches.iter().find(|found| found.passage.id == id);
    let chosen = chosen.ok_or_else(|| Error::invalid("the report has no such passage; open the report again"))?;
    let stretch: Vec<&Match> = matches.iter().filter(|other| goes_with(other, chosen)).collect();
    let mut ids: BTreeSet<u32> = before.iter().copied().collect();
    if dismiss {
        ids.extend(stretch.iter().map(|found| found.passage.id));
        return Ok(ids.into_iter().collect());
    }
    let stays =
        |found: &&Match| found.repeats.is_none() && ids.contains(&found.passage.id) && !goes_with(found, chosen);
    let staying: Vec<&Match> = matches.iter().filter(stays).collect();
    for found in stretch {
        // A holder that spans two stretches would bring the other one's words back too.
        if found.passage.id == id || !staying.iter().any(|other| goes_with(found, other)) {
            ids.remove(&found.passage.id);
        }
    }
    Ok(ids.into_iter().collect())
}

/// A hidden holder goes even if it reaches further, since the passages that are shown keep those words counted.
fn goes_with(other: &Match, chosen: &Match) -> bool {
    let [own, place] = [other, chosen].map(|found| within(found.passage.submission, usize::MAX));
    let shared = own.end.min(place.end).saturating_sub(own.start.max(place.start));
    let hidden_over_it = other.repeats.is_some() && 2 * shared >= own.len().min(place.len()).max(1);
    let repeats_it = other.repeats == Some(chosen.passage.id);
    other.passage.id == chosen.passage.id || repeats_it || hidden_over_it || lies_in(other.passage, &[place])
}
