//! Takes in the order system's export, whose facts belong to the orders and so to all their documents.

use super::{Ingester, Manifest, Tally, apply_facts};
use crate::api::{Change, Metadata};
use crate::archive::store::{Field, Rank, Record, Target};
use crate::error::Result;
use crate::model::TextId;

const ORDERS_A_TRANSACTION: usize = 2_000;

/// What an order's facts are after a row. An empty cell sets nothing.
pub(super) fn merged(known: Option<Metadata>, row: &Metadata) -> Metadata {
    let mut facts = Record { metadata: known.unwrap_or_default(), ..Record::new(TextId(0)) };
    Field::set_in(row).for_each(|field| field.assign(&mut facts, row, Rank::Export));
    facts.metadata
}

impl Ingester<'_> {
    pub(super) fn take_export(&self, export: &Manifest, tally: &mut Tally) -> Result<()> {
        let (rows, mut updated) = (Vec::from_iter(export.orders()), 0);
        for rows in rows.chunks(ORDERS_A_TRANSACTION) {
            self.task.proceed()?;
            self.store.change(self.task, |changes| {
                let erased = changes.barred_orders()?;
                for row in rows.iter().filter(|row| !erased.contains(&row.order_id)) {
                    let known = changes.order(&row.order_id)?;
                    let facts = merged(known.clone(), row);
                    if known.as_ref() == Some(&facts) {
                        continue;
                    }
                    changes.save_order(&facts)?;
                    for old in changes.records(Target::Order(&row.order_id))? {
                        let mut new = old.clone();
                        apply_facts(&mut new, Some(&facts));
                        updated += u32::from(changes.save(Some(&old), new)?.1 == Change::Updated);
                    }
                }
                Ok(())
            })?;
        }
        tally.counts.updated_by_export = updated;
        Ok(())
    }

    /// All or none, since a refused link shows that the whole column is wrong.
    pub(super) fn take_parents(&self, manifest: &Manifest) -> Result<()> {
        let parents = manifest.parents();
        if parents.is_empty() {
            return Ok(());
        }
        self.store.change(self.task, |changes| {
            let erased = changes.barred_orders()?;
            changes.link_orders(&parents.iter().copied().filter(|(order, _)| !erased.contains(*order)).collect())
        })
    }

    /// Counts the rows that have no files, and the orders that have no row.
    pub(super) fn count_unjoined(&self, export: &Manifest, tally: &mut Tally) -> Result<()> {
        let (reader, mut lonely) = (self.store.read()?, Vec::new());
        for row in export.orders().filter(|row| !tally.orders.values.contains(&row.order_id)) {
            lonely.extend((!reader.has_documents_of(&row.order_id)?).then_some(&row.order_id));
        }
        (tally.counts.rows_without_files, tally.counts.orders_without_rows) =
            (lonely.len() as u32, tally.without_facts.len() as u32);
        let examples = [
            ("orders of the export with no files", lonely.len(), lonely.into_iter().min()),
            ("orders with no row in the export", tally.without_facts.len(), tally.without_facts.iter().min()),
        ];
        let warnings =
            examples.map(|(what, count, example)| example.map(|id| format!("{what}: {count}, such as {id:?}")));
        tally.warnings.extend(warnings.into_iter().flatten());
        Ok(())
    }
}
