//! Stops a scan that would give documents wrong order ids, before anything is stored.
//!
//! With wrong ids, an order's drafts accuse its final, and an erasure by order finds nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Ingester, Scan, layout};
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;

impl Ingester<'_> {
    /// `chosen` says that the operator has named a layout for this run.
    pub(super) fn guard_orders(&self, scan: &Scan, chosen: bool) -> Result<()> {
        let problem = match self.renaming(scan, chosen)? {
            None if !chosen && scan.root.documents == 0 && scan.root.layout.is_empty() => years_for_orders(scan),
            problem => problem,
        };
        problem.map_or(Ok(()), |problem| Err(Error::new(Reason::WrongState, problem).about(scan.root.path.display())))
    }

    fn renaming(&self, scan: &Scan, chosen: bool) -> Result<Option<String>> {
        let reader = self.store.read()?;
        let (mut changed, mut example, mut sources) = (0_usize, None, HashMap::new());
        // A new layout for a known root is how wrong ids are corrected, unless it loses an id or merges two.
        let mut corrects = chosen;
        for root in reader.roots()? {
            let Ok(prefix) = root.path.strip_prefix(&scan.root.path) else { continue };
            for (file, member, old) in reader.inferred_orders(root.id)? {
                self.task.proceed()?;
                let file: PathBuf = prefix.iter().chain(&file).collect();
                let is_scanned = scan.scopes.iter().any(|scope| file.starts_with(scope));
                // The root remembers a layout, so later scans apply it to all the rest.
                if !(is_scanned || chosen)
                    || (is_scanned && scan.rules.stated_order(&scan.root.path, &file, &member).is_some())
                {
                    continue;
                }
                let new = scan.rules.layouts.infer(&scan.root.path, &file, &member).unwrap_or_default().order_id;
                let merges = *sources.entry(new.clone()).or_insert_with(|| old.clone()) != old;
                corrects &= !merges;
                if new != old {
                    changed += 1;
                    corrects &= root.id == scan.root.id && !new.is_empty();
                    example.get_or_insert_with(|| (old, new, prefix.to_owned(), root.layout.clone()));
                }
            }
        }
        Ok(example.filter(|_| !corrects).map(|(old, new, prefix, layout)| {
            let inner = layout.lines().chain(self.config.ingest.layout.iter().map(String::as_str)).next();
            let pattern = "*/".repeat(prefix.iter().count()) + inner.unwrap_or_default();
            let new = if new.is_empty() { "none".to_owned() } else { format!("{new:?}") };
            let such_as =
                if prefix.as_os_str().is_empty() { String::new() } else { format!(", such as --layout '{pattern}'") };
            format!(
                "this would change the order of {}, as from {old:?} to {new}, so nothing was stored; ingest it with a \
                 layout that keeps them{such_as}, or with --change-orders if that is meant",
                count(changed, "stored document")
            )
        }))
    }
}

/// Whether the first folders are all years that would become orders, while names such as "Order 1042" lie below them.
fn years_for_orders(scan: &Scan) -> Option<String> {
    let root = &scan.root.path;
    let is_year = |name: &str| name.len() == 4 && name.parse().is_ok_and(|year: u32| (1970..2100).contains(&year));
    let below = |depth| WalkDir::new(root).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let tidy = |depth| below(depth).filter_entry(|entry| !super::walk::is_clutter(entry.file_name())).flatten();
    let mut first = tidy(1).filter(|entry| entry.file_type().is_dir());
    if !first.all(|folder| folder.file_name().to_str().is_some_and(is_year)) {
        return None;
    }
    tidy(usize::MAX).filter(|entry| entry.file_type().is_file()).find_map(|entry| {
        let file: &Path = entry.path().strip_prefix(root).ok()?;
        let order = scan.rules.order(root, file, "");
        let is_inferred = scan.rules.stated_order(root, file, "").is_none();
        let layout = layout::suggestion(&file.to_string_lossy(), &order).filter(|_| is_inferred && is_year(&order))?;
        Some(format!(
            "the year {order} would be taken for an order id, so nothing was stored; ingest it with --layout \
             '{layout}', or set ingest.layout to that"
        ))
    })
}
