//! Says which order a file that could not be read would have belonged to.

use std::collections::HashMap;

use super::layout::Layouts;
use crate::archive::store::{PlacedProblem, Root};
use crate::config::IngestSettings;
use crate::error::Result;

/// Each problem with the order that its root's flags or layout give it. `roots` are in the order of their paths.
pub fn with_orders(
    problems: Vec<PlacedProblem>,
    roots: &[Root],
    settings: &IngestSettings,
) -> Result<Vec<(String, PlacedProblem)>> {
    let (mut layouts, mut found) = (HashMap::new(), Vec::new());
    for placed in problems {
        let Ok(at) = roots.binary_search_by(|root| root.path.as_os_str().cmp(placed.root.as_os_str())) else {
            continue;
        };
        if !layouts.contains_key(&roots[at].layout) {
            layouts.insert(&roots[at].layout, Layouts::parse(&roots[at].layout, settings)?);
        }
        let inferred = || layouts[&roots[at].layout].infer(&placed.root, &placed.file, &placed.problem.member);
        let flags = Some(roots[at].defaults.clone()).filter(|flags| !flags.order_id.is_empty());
        found.push((flags.or_else(inferred).unwrap_or_default().order_id, placed));
    }
    Ok(found)
}
