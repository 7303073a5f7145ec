//! Finishes the move from an earlier store format, where that takes more than SQL. Each step can be repeated.

use super::infer_role;
use crate::api::Role;
use crate::archive::store::{DocumentId, Store, Target};
use crate::config::IngestSettings;
use crate::error::{Reason, Result};
use crate::model::Task;

pub fn upgrade(store: &Store, settings: &IngestSettings) -> Result<()> {
    while store.read()?.jobs().any_unlisted()? {
        store.change_jobs(|table| table.list_unlisted())?;
    }
    if !store.read()?.counters()?.upgrade_due {
        return Ok(());
    }
    let task = &Task::default();
    // Format 1 kept the names of deleted files, as problems.
    store.change(task, |changes| {
        let deleted =
            changes.all_problems()?.into_iter().filter(|placed| placed.problem.error.reason == Reason::Deleted);
        deleted.map(|placed| placed.problem).try_for_each(|problem| changes.bury(problem.file, &problem.member))
    })?;
    let mut after = Some(DocumentId::default());
    while let Some(last) = after {
        after = store.change(task, |changes| {
            let records = changes.records(Target::After(last))?;
            for old in &records {
                let mut new = old.clone();
                if old.metadata.role() == Role::Unspecified && changes.jobs().stored(&old.id.to_string())? {
                    new.metadata.set_role(Role::Deliverable);
                }
                infer_role(&mut new, settings);
                changes.save(Some(old), new)?;
            }
            Ok(records.last().map(|record| record.id))
        })?;
    }
    store.change(task, |changes| changes.end_upgrade())
}
